//! Conversion to the SPIR-V dialect.
//!
//! Internal to spirel: its API may change in any release.
