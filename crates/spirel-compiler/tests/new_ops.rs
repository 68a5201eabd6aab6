//! Ops that no pass has heard of go through the compiler on the strength of their interfaces.

use spirel_compiler::PASSES;
use spirel_ir::interfaces::{Slice, ViewLike, ViewMap};
use spirel_ir::pass::Pipeline;
use spirel_ir::prelude::*;
use spirel_ir::text::{ParseOptions, PrintOptions, parse, print};
use spirel_ir::{Dialect, Mixed, Registry, Source};

ops! {
    family VIEWS;

    shape {
        operands { source: ANY }
        results { result: ANY }
        with { traits: [Pure], syntax: "$source attr-dict `:` type($source) `to` type($result)" }
    }
    /// The elements at odd indices.
    op Odd = "new.odd" { view_like: &ViewLike::new(odd_map) }
    /// A matrix with its rows and columns swapped.
    op Flip = "new.flip" { view_like: &ViewLike::new(|_| ViewMap::Permute([1, 0][..].into())) }
}

fn odd_map(op: OpRef) -> ViewMap {
    let list = |number| [Mixed::Static(number)][..].into();
    let length = op.result_type().shape(op.cx()).unwrap()[0];
    ViewMap::Slice(Slice {
        offsets: list(1),
        sizes: list(length),
        strides: list(2),
        kept: [0][..].into(),
    })
}

static NEW: Dialect = Dialect { families: &[VIEWS], ..Dialect::named("new") };
static REGISTRY: Registry =
    Registry::new(&[spirel_dialects::DIALECTS, &[&spirel_spirv::DIALECT, &NEW]]);

fn run(passes: &str, text: &str) -> String {
    let cx = Context::new(&REGISTRY);
    let source = Source::new("test.mlir", text);
    let mut module = parse(&cx, &source, &ParseOptions::default()).unwrap();
    let pipeline = Pipeline::parse(PASSES, &format!("builtin.module({passes})")).unwrap();
    pipeline.run(&mut module, true, None).unwrap();
    print(module.op(), &PrintOptions::default())
}

/// A kernel that copies one element of a view of `%in`, which the ops `views` define as `%view`.
fn kernel(input: &str, views: &str, indices: &str, view: &str) -> String {
    format!(
        "gpu.module @kernels {{
          gpu.func @main(%in: {input}, %out: memref<f32>) kernel {{
            %c1 = arith.constant 1 : index
            %c2 = arith.constant 2 : index
            {views}
            %x = memref.load %view[{indices}] : {view}
            memref.store %x, %out[] : memref<f32>
            gpu.return
          }}
        }}"
    )
}

const TWICE_ODD: &str = "
    %half = new.odd %in : memref<16xf32> to memref<8xf32, strided<[2], offset: 1>>
    %view = new.odd %half : memref<8xf32, strided<[2], offset: 1>> to memref<4xf32, strided<[4], offset: 3>>";

fn odd_kernel() -> String {
    kernel("memref<16xf32>", TWICE_ODD, "%c2", "memref<4xf32, strided<[4], offset: 3>>")
}

fn flip_kernel() -> String {
    let view = "memref<5x3xf32, strided<[1, 5]>>";
    let flip = format!("%view = new.flip %in : memref<3x5xf32> to {view}");
    kernel("memref<3x5xf32>", &flip, "%c1, %c2", view)
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part) && !text.contains("new."), "expected `{part}` in\n{text}");
}

#[test]
fn a_new_view_folds_into_its_users() {
    assert_has(&run("fold-memref-alias-ops", &odd_kernel()), "memref.load %arg0[%c11]");
    assert_has(&run("fold-memref-alias-ops", &flip_kernel()), "memref.load %arg0[%c2, %c1]");
}

#[test]
fn a_new_view_is_flattened_in_a_kernel() {
    let flatten = "gpu.module(gpu.func(spirel-lower-interface,spirel-flatten-memrefs,cse))";
    // 3 + 2 * 4, and 2 * 5 + 1.
    for kernel in [odd_kernel(), flip_kernel()] {
        assert_has(&run(flatten, &kernel), "memref.load %arg0[%c11]");
    }
}

#[test]
fn a_new_view_of_a_tensor_is_bufferized() {
    let flipped = run(
        "spirel-bufferize",
        "func.func @flip(%in: tensor<3x5xf32>) -> tensor<5x3xf32> {
          %out = new.flip %in : tensor<3x5xf32> to tensor<5x3xf32>
          return %out : tensor<5x3xf32>
        }",
    );
    assert_has(&flipped, "memref.load %arg0[%arg2, %arg1] : memref<3x5xf32>");
    assert_has(&flipped, "%alloc[%arg1, %arg2] : memref<5x3xf32>");
}
