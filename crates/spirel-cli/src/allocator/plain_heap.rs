//! The system's heap as it is, where the C library is not glibc.

pub fn start() {}

pub fn note(_block: *mut u8, _bytes: usize) {}

pub fn resizes_well(_old_bytes: usize, _new_bytes: usize) -> bool {
    true
}
