//! Links a release of the command so that it starts soon. Of a small compile, most is the start.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=startup.ld");
    let setting = |name| env::var(name).unwrap_or_default();
    // LLD and GNU ld take these flags, and a linker of the user's choice may not.
    let has_usual_linker =
        setting("RUSTC_LINKER").is_empty() && !setting("CARGO_ENCODED_RUSTFLAGS").contains("link");
    let is_linux_release =
        setting("TARGET").ends_with("-linux-gnu") && setting("PROFILE") == "release";
    if !(has_usual_linker && is_linux_release) {
        return;
    }
    let link = |flag: &str| println!("cargo::rustc-link-arg-bins={flag}");
    // The functions that short commands run stand together, and so take fewer page faults. A list
    // that is out of date does no harm; `cargo benchmark startup` writes a new one.
    link(&format!("-T{}/startup.ld", setting("CARGO_MANIFEST_DIR")));
    // Each shared library takes a twentieth of such a command to load. These two are hardly used.
    link("-Wl,--push-state,--whole-archive,-lgcc_eh,--pop-state");
    link("-Wl,--wrap=pow");
}
