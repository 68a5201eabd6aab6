//! Module-level variables. A function asks for them; they are named and declared in source order.

use rustc_hash::FxHashMap;
use spirel_ir::def::Enumeration;
use spirel_ir::grammar::BuiltIn;
use spirel_ir::{Attr, Builder, Op, Position, Type, Value};
use spirel_spirv as spirv;

use super::isolated::Converted;
use super::{Lowering, Symbols};
use crate::refusal::{Lowered, refuse};

#[derive(Clone, Copy)]
pub enum Global {
    BuiltIn(BuiltIn),
    Workgroup,
    /// The bytes of this string and a zero, for OpenCL's `printf`.
    Format(Attr),
}

pub struct Request {
    global: Global,
    /// The `spirv.mlir.addressof` that waits for the variable's name.
    pub user: Op,
}

impl Lowering<'_> {
    /// Refuses unless `address_of` can be used.
    pub fn require_module(&self) -> Lowered<()> {
        if self.module.is_none() {
            refuse!("it needs a global variable, and no module is around its function");
        }
        Ok(())
    }

    /// The address of a variable of the pointer type `ty`, which the module will declare.
    pub fn address_of(&mut self, global: Global, ty: Type) -> Value {
        debug_assert!(self.module.is_some(), "a rule calls `require_module` first");
        let unnamed = self.cx.string("");
        let address = spirv::AddressOf::build(self, ty, unnamed);
        let user = self.definition(address);
        self.requests.push(Request { global, user });
        address
    }

    /// The op that gives the new value `result`.
    pub fn definition(&self, result: Value) -> Op {
        self.defining_op(result).expect("the value is a result").id
    }
}

/// The variables that one module has been given so far.
pub struct Declarations<'a> {
    old: &'a Symbols<'a>,
    built_ins: FxHashMap<BuiltIn, Attr>,
    variables: usize,
    formats: usize,
}

impl<'a> Declarations<'a> {
    pub fn new(old: &'a Symbols<'a>) -> Self {
        let mut declarations =
            Self { old, built_ins: FxHashMap::default(), variables: 0, formats: 0 };
        let ops = old.body.entry().into_iter().flat_map(|block| block.ops());
        for variable in ops.filter_map(|op| op.cast::<spirv::GlobalVariable>()) {
            declarations.variables += 1;
            let name = variable.built_in().and_then(|name| name.as_str(variable.cx()));
            if let Some(number) = name.and_then(|name| BuiltIn::DEF.value_of(name)) {
                declarations.built_ins.insert(BuiltIn(number), variable.sym_name());
            }
        }
        declarations
    }

    /// Adds a function, and at the start of its module the variables that it asks for.
    pub fn place(&mut self, b: &mut Builder, mut function: Converted) -> Op {
        let op = b.insert(&mut function.state);
        for Request { global, user } in function.requests {
            let address = b.nested_mut(op).op(user);
            let ty = address.result_type();
            b.loc = address.loc();
            let start = Position::start(b, b.position.block);
            let name = b.at(start, |b| self.declare(b, global, ty));
            b.nested_mut(op).set_prop(user, spirv::AddressOf::PROPS.variable, name);
        }
        op
    }

    fn declare(&mut self, b: &mut Builder, global: Global, ty: Type) -> Attr {
        let name = match global {
            Global::BuiltIn(built_in) => match self.built_ins.get(&built_in) {
                Some(&name) => return name,
                None => format!("__builtin__{built_in:?}__"),
            },
            Global::Workgroup => format!("__workgroup_mem__{}", self.variables),
            Global::Format(_) => format!("printfMsg{}", self.formats),
        };
        let cx = b.cx;
        let name = self.unused_name(b, name);
        let initializer = match global {
            Global::Format(text) => Some(self.declare_bytes(b, name, text, ty)),
            _ => None,
        };
        let variable = spirv::GlobalVariable::build(b, ty, name);
        self.variables += 1;
        if let Global::BuiltIn(built_in) = global {
            b.set_attr(variable, "built_in", Some(cx.string(&format!("{built_in:?}"))));
            self.built_ins.insert(built_in, name);
        }
        if let Some(initializer) = initializer {
            b.set(variable, spirv::GlobalVariable::PROPS.initializer, Some(initializer));
            b.set_attr(variable, "Constant", Some(Attr::UNIT));
            self.formats += 1;
        }
        name
    }

    fn unused_name(&self, b: &Builder, mut name: String) -> Attr {
        while self.old.table.get(b.cx.string(&name)).is_some() {
            name.push('_');
        }
        b.cx.string(&name)
    }

    /// The dialect lets only specialization constants initialize a variable.
    fn declare_bytes(&self, b: &mut Builder, variable: Attr, text: Attr, pointer: Type) -> Attr {
        let cx = b.cx;
        let stem = variable.as_str(cx).expect("the name was made from text");
        let bytes = text.as_bytes(cx).expect("a format is a string").iter().chain(&[0]);
        let declare_byte = |(index, &byte): (usize, &u8)| {
            let name = self.unused_name(b, format!("{stem}_sc{index}"));
            spirv::SpecConstant::build(b, name, cx.int(Type::I8, byte.into()));
            name
        };
        let parts = bytes.enumerate().map(declare_byte).collect();
        let name = self.unused_name(b, format!("{stem}_scc"));
        let array = pointer.pointee(cx).expect("a variable has a pointer type");
        spirv::SpecConstantComposite::build(b, array, name, parts);
        name
    }
}
