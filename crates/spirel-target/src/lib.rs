//! A target as data: what an environment or one device offers.
//!
//! Internal to spirel: its API may change in any release, but the JSON of a [`Description`] is a
//! stored format. A description comes from a name, a `spirv.target_env`, a JSON file or a live
//! device, and the compiler cannot tell which.

mod description;
mod json;
mod named;

pub use self::description::{
    Api, Description, DeviceKind, FloatControls, Limits, MatrixShape, SubgroupChoice, Subgroups,
    capability_named,
};
pub use self::json::FORMAT_VERSION;
pub use self::named::{ENVIRONMENTS, Environment};
