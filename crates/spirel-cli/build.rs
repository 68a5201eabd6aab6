//! Links the command at a fixed address where that is simple, so that it starts sooner.
//!
//! The op declarations and the grammar hold about 30,000 pointers. At a random address the loader
//! must patch them all, which takes as long as compiling a small kernel does.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting =
        |name: &str| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if setting("OS") == "linux"
        && setting("ENV") == "gnu"
        && !setting("FEATURE").contains("crt-static")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
