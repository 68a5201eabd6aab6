//! Scalar replacement of aggregates: a variable for each part of one that is only used in parts.

use rustc_hash::FxHashMap;
use spirel_ir::pass::Pass;
use spirel_ir::{Body, Builder, Context, Op};

pub static SROA: Pass = Pass::new(
    "sroa",
    "Splits each `memref.alloca` or `spirv.Variable` that is only used at constant indices into a variable for each part.",
    |run| {
        run.body().for_each_body(&|cx, body| {
            split_variables(cx, body);
            Ok(())
        })
    },
);

fn split_variables(cx: &Context, body: &mut Body) {
    let mut variables = body.all_ops();
    variables.retain(|&op| body.op(op).def().local_variable.is_some());
    while let Some(variable) = variables.pop() {
        // A part may have parts of its own.
        variables.extend(
            split(&mut Builder::before(cx, body, variable), variable).into_iter().flatten(),
        );
    }
}

/// Returns the variables that replace `variable`.
fn split(b: &mut Builder, variable: Op) -> Option<Vec<Op>> {
    let interface = b.op(variable).def().local_variable?;
    let whole = b.op(variable).result(0);
    let uses = b.users(whole).map(|user| Some(((interface.part_used)(user, whole)?, user.id)));
    let mut uses: Vec<(u64, Op)> = uses.collect::<Option<_>>()?;
    uses.sort_unstable();

    let mut parts = FxHashMap::default();
    let mut new_variables = Vec::new();
    for (number, user) in uses {
        let part = *parts.entry(number).or_insert_with(|| {
            b.go_before(variable);
            let part = (interface.build_part)(b, variable, number);
            new_variables.extend(b.defining_op(part).map(|op| op.id));
            part
        });
        b.go_before(user);
        (interface.redirect)(b, user, part);
    }
    b.erase(variable);
    Some(new_variables)
}
