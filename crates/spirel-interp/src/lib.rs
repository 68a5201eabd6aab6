//! The reference interpreter.
//!
//! Internal to spirel: its API may change in any release.
