//! A hand-written shader that Vulkan would not take is refused, and one that it takes is described.

use spirel::{Binary, Compiler, Module};

fn compile(members: &str, body: &str) -> spirel::Result<Binary> {
    let text = format!(
        r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader], []> {{
             {members}
             spirv.func @main() "None" {{
               {body}
               spirv.Return
             }}
             spirv.EntryPoint "GLCompute" @main
           }}"#
    );
    Compiler::new().compile(Module::parse(&text).unwrap())
}

/// A shader that copies a variable onto itself if it `writes`, and otherwise only names it.
fn with_variable(ty: &str, class: &str, writes: bool) -> spirel::Result<Binary> {
    let place = match class {
        "StorageBuffer" | "Uniform" | "UniformConstant" => "bind(0, 0)",
        "Input" => r#"built_in("WorkgroupId")"#,
        _ => "",
    };
    let pointer = format!("!spirv.ptr<{ty}, {class}>");
    let mut body = format!("%p = spirv.mlir.addressof @v : {pointer}\n");
    if writes {
        body +=
            &format!("%x = spirv.Load {class:?} %p : {ty}\nspirv.Store {class:?} %p, %x : {ty}");
    }
    compile(&format!("spirv.GlobalVariable @v {place} : {pointer}"), &body)
}

#[track_caller]
fn assert_refused(compiled: spirel::Result<Binary>, reason: &str) {
    let error = compiled.expect_err(reason);
    assert!(error.message().contains(reason), "{error}");
}

#[test]
fn a_block_has_vulkans_layout() {
    let check = |members: &str, class: &str| {
        with_variable(&format!("!spirv.struct<({members}), Block>"), class, false)
    };
    for (members, reason) in [
        ("i32", "need offsets"),
        ("i32 [2]", "a multiple of 4"),
        ("vector<2xi32> [12]", "a multiple of 16"),
        ("vector<2xi32> [0], i32 [4]", "overlaps"),
        ("!spirv.array<4 x i32> [0]", "a stride of at least 4"),
        ("!spirv.rtarray<i32, stride=4> [0], i32 [16]", "not the last"),
        ("i1 [0]", "boolean"),
    ] {
        assert_refused(check(members, "StorageBuffer"), reason);
    }
    let packed = "i32 [0], vector<3xi32> [4], !spirv.array<4 x i32, stride=4> [16]";
    assert_refused(check(packed, "Uniform"), "a stride of at least 16");
    let binary = check(packed, "PushConstant").unwrap();
    assert_eq!(binary.reflection().kernels[0].push_constant_bytes, 32);
}

#[test]
fn a_variable_fits_its_storage_class() {
    let block = "!spirv.struct<(i32 [0]), Block>";
    for (ty, class, reason) in [
        ("i32", "StorageBuffer", "needs a struct"),
        ("i32", "UniformConstant", "needs an image or a sampler"),
        ("i32", "CrossWorkgroup", "which Vulkan lacks"),
        ("i32", "Input", "needs vector<3xi32>"),
        ("!spirv.struct<(i32)>", "Output", "needs a `location`"),
        ("!spirv.array<4 x i32, stride=4>", "Workgroup", "has offsets or strides"),
        ("!spirv.struct<(i32 [0])>", "Private", "has offsets or strides"),
        (block, "Uniform", "can only read"),
        (block, "PushConstant", "can only read"),
    ] {
        assert_refused(with_variable(ty, class, true), reason);
    }
    with_variable(block, "StorageBuffer", true).unwrap();
}

#[test]
fn code_is_structured_and_stays_in_its_workgroup() {
    let call = "spirv.FunctionCall @f() : () -> ()";
    let choice =
        "%c = spirv.Constant true\nspirv.BranchConditional %c, ^a, ^b\n^a: spirv.Return\n^b:";
    for (body, reason) in [
        (call, "is recursive"),
        ("spirv.Kill\n^rest:", "only for a fragment shader"),
        ("spirv.ControlBarrier <Device>, <Device>, <None>", "execution scope Device"),
        ("spirv.MemoryBarrier <CrossDevice>, <None>", "CrossDevice"),
        ("spirv.Branch ^a\n^a: spirv.Branch ^a\n^rest:", "no `spirv.mlir.loop`"),
        (choice, "header of a `spirv.mlir.selection`"),
    ] {
        let function = format!("spirv.func @f() \"None\" {{\n{body}\nspirv.Return\n}}");
        assert_refused(compile(&function, call), reason);
    }
}
