//! A common op is read in a quick way, unless it has a dictionary. Both ways must agree.

use spirel::Module;

/// Each has a `@` where its dictionary goes, and says whether it is right.
const OPS: [(&str, bool); 16] = [
    ("%r = arith.addi %x, %1 @ : i32", true),
    ("%r = arith.addi %x, %1 overflow<nsw> @ : i32 loc(\"here\")", true),
    ("%r = arith.addi %2#1, %2 @ : i32", true),
    ("%r = arith.cmpi slt, %x, %1 @ : i32", true),
    ("%r = arith.constant @ 7 : i32", true),
    ("%r = memref.load %m[%i, %i] @ : memref<4x4xi32>", true),
    ("%r = spirv.IAdd %x, %1 @ : i32", true),
    ("%r = arith.addi %x, %i @ : i32", false),
    ("%r = arith.addi %x, %1 @ : i64", false),
    ("%r = arith.addi %x, %2#2 @ : i32", false),
    ("%r = arith.addi %x, %01 @ : i32", false),
    ("%r = arith.addi %x @ : i32", false),
    ("%r = memref.load %m[%i, %x] @ : memref<4x4xi32>", false),
    ("%r = memref.load %m[%i, ] @ : memref<4x4xi32>", false),
    ("%r = spirv.IAdd %x, %1, %1 @ : i32", false),
    (
        "%r = spirv.PtrAccessChain %p[%x, %x] @ : !spirv.ptr<!spirv.array<4 x i32>, CrossWorkgroup>, i32 -> !spirv.ptr<i32, CrossWorkgroup>",
        false,
    ),
];

fn read(op: &str) -> Result<String, String> {
    let text = format!(
        "func.func @f(%x: i32, %i: index, %m: memref<4x4xi32>, %p: !spirv.ptr<!spirv.array<4 x i32>, CrossWorkgroup>) {{
           %1 = arith.constant 1 : i32
           %2:2 = arith.mului_extended %x, %x : i32
           {op}
           return
         }}"
    );
    Module::parse(&text)
        .map(|module| module.to_string())
        .map_err(|error| error.message().to_owned())
}

#[test]
fn an_empty_dictionary_changes_nothing() {
    for (op, is_right) in OPS {
        let plain = read(&op.replace('@', ""));
        assert_eq!(plain.is_ok(), is_right, "{op}: {plain:?}");
        if is_right {
            assert_eq!(plain, read(&op.replace('@', "{}")), "{op}");
        } else {
            assert!(read(&op.replace('@', "{}")).is_err(), "{op}");
        }
    }
}
