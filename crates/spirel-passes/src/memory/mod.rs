//! Passes on views, layouts and transfers.

pub mod metadata;
pub mod normalize;
pub mod transfers;
