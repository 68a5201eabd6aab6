//! A module with one kernel, so that each is compiled alone, and a driver reads only its code.

use rustc_hash::FxHashSet;
use spirel_dialects::gpu;
use spirel_ir::{
    Body, Builder, Mapping, Module, OpRef, OpState, Position, SymbolTable, for_each_reference,
};

use crate::{Catalog, Code, Kernel};

impl Catalog<'_> {
    /// A copy of the program's target, and of `kernel` with all that it refers to. There is none
    /// of a kernel that is compiled already.
    pub fn isolate(&self, kernel: &Kernel) -> Option<Module> {
        let Code::Source { function, parent, symbols } = &kernel.code else { return None };
        let cx = self.top.cx();
        let source = parent.contents().body;
        let mut contents = Body::new(cx);
        let root = contents.add_root();
        let block = contents.add_block(root);
        for member in reached_from(*function, symbols) {
            contents.copy_op(
                Some(source),
                member.id,
                Position::end(block),
                &mut Mapping::default(),
            );
        }
        let mut state = OpState::of(parent.0);
        state.nested = Some(Box::new(contents));

        let mut module = Module::empty(cx);
        module.body.set_attrs(module.op().id, self.top.attrs());
        let body = module.contents_mut();
        let block = body.entry().expect("a module has its block").id;
        Builder::at_end(cx, body, block).insert(&mut state);
        Some(module)
    }
}

/// `function`, and the members of its module that it refers to by way of any others.
fn reached_from<'a>(function: gpu::Func<'a>, symbols: &SymbolTable) -> Vec<OpRef<'a>> {
    let cx = function.cx();
    let mut reached = vec![function.0];
    let mut seen = FxHashSet::from_iter([function.id]);
    let mut next = 0;
    while let Some(&member) = reached.get(next) {
        next += 1;
        member.walk_deep(&mut |op| {
            for &property in op.props().iter().flatten() {
                for_each_reference(cx, property, &mut |path| {
                    let found = symbols.lookup(function.body, path[0]);
                    reached.extend(found.filter(|found| seen.insert(found.id)));
                });
            }
        });
    }
    reached
}
