//! The program holds the finished binary, and none of the compiler.

static BINARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/saxpy.spv"));
static REFLECTION: &str = include_str!(concat!(env!("OUT_DIR"), "/saxpy.json"));

fn main() {
    print!("{} bytes of SPIR-V for:\n{REFLECTION}", BINARY.len());
}
