//! Devices, buffers, images and dispatch on Vulkan.
//!
//! Internal to spirel: its API may change in any release.
