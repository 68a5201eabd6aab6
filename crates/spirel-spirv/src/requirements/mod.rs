//! The version, capabilities and extensions that ops and types need.

mod of_ops;
mod of_types;

use spirel_ir::grammar::{Capability, Kind, Version};

pub use self::of_ops::{def_requirement, has_varying_requirements, op_requirements};
pub use self::of_types::type_requirements;

/// One capability out of several, and a version or else one extension out of several.
pub type Requirement = spirel_ir::grammar::Availability;

/// Receives each requirement in turn.
pub type Require<'a> = dyn FnMut(&Requirement) + 'a;

/// Any one of these capabilities.
pub const fn capability(capabilities: &'static [Capability]) -> Requirement {
    Requirement { capabilities, ..Requirement::ALWAYS }
}

/// Any one of these capabilities, and any one of these extensions.
pub const fn extension(
    extensions: &'static [&'static str],
    capabilities: &'static [Capability],
) -> Requirement {
    Requirement { since: None, until: None, capabilities, extensions }
}

/// This version, or a later one.
pub const fn version(first: Version) -> Requirement {
    Requirement { since: Some(first), ..Requirement::ALWAYS }
}

/// Asks for what an enumerant needs, or each flag of a set.
pub fn enumerant_requirements(kind: Kind, value: u32, require: &mut Require) {
    kind.enumerants_of(value).for_each(|enumerant| require(enumerant.availability));
}

/// The capabilities that come with one, directly or not, the nearest first.
pub fn implied_capabilities(capability: Capability) -> Vec<Capability> {
    let (mut all, mut at) = (vec![capability], 0);
    while let Some(next) = all.get(at) {
        all.extend(next.info().map_or(&[][..], |info| info.availability.capabilities));
        at += 1;
    }
    all.split_off(1)
}
