//! Writing and reading SPIR-V binaries.
//!
//! Internal to spirel: its API may change in any release.
