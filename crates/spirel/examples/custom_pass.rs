//! A pass of one's own: fuses each `a * b + c` whose product has no other use.

use spirel::Module;
use spirel::ir::Rewriter;

fn fuse(rewriter: &mut Rewriter) -> spirel::Result<()> {
    let sum = rewriter.op();
    let ("arith.addf", &[product, c]) = (sum.name(), &sum.operands()[..]) else { return Ok(()) };
    let Some(multiply) = sum.definition_of(product).filter(|op| op.name() == "arith.mulf") else {
        return Ok(());
    };
    let (Some(ty), 1) = (sum.type_of(product), sum.users_of(product).len()) else { return Ok(()) };
    let operands = [multiply.operands(), vec![c]].concat();
    let fused = rewriter.insert("math.fma", &operands, &[&ty], &[])?;
    rewriter.replace(&fused)
}

fn main() -> spirel::Result<()> {
    let mut module = Module::parse(
        "func.func @axpy(%a: f32, %x: f32, %y: f32) -> f32 {
           %ax = arith.mulf %a, %x : f32
           %sum = arith.addf %ax, %y : f32
           return %sum : f32
         }",
    )?;
    module.rewrite(fuse)?;
    module.run_passes("canonicalize")?;
    let text = module.to_string();
    assert!(text.contains("math.fma") && !text.contains("arith.mulf"));
    print!("{text}");
    Ok(())
}
