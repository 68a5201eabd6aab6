//! Has the linker put the functions that short commands run side by side.
//!
//! They are a tenth of the code. Spread over all of it, they cost a small compile a hundred page
//! faults. A list that is out of date does no harm; `cargo benchmark startup` writes a new one.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=startup.ld");
    let setting = |name| env::var(name).unwrap_or_default();
    // LLD and GNU ld take the script, and a linker of the user's choice may not.
    let has_usual_linker =
        setting("RUSTC_LINKER").is_empty() && !setting("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if setting("TARGET").ends_with("-linux-gnu")
        && setting("PROFILE") == "release"
        && has_usual_linker
    {
        println!("cargo::rustc-link-arg-bins=-T{}/startup.ld", setting("CARGO_MANIFEST_DIR"));
    }
}
