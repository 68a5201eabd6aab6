//! The pass manager, and the passes that are not conversions to SPIR-V.
//!
//! Internal to spirel: its API may change in any release.
