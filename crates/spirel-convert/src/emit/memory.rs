//! Variables and pointers.

use crate::driver::Global;
use crate::prelude::*;

impl Lowering<'_> {
    pub fn load(&mut self, pointer: Value) -> Value {
        let ty = self.ty(pointer).pointee(self.cx).expect("only a pointer is loaded from");
        spirv::Load::build(self, ty, pointer)
    }

    /// A variable that belongs to the function.
    pub fn variable(&mut self, pointee: Type, initializer: Option<Value>) -> Value {
        let ty = self.cx.pointer_type(pointee, StorageClass::Function);
        spirv::Variable::build(self, ty, initializer, StorageClass::Function)
    }

    /// The type of a variable for the old value `memref`, if a kernel can have one.
    pub fn check_allocation(&mut self, memref: Value) -> Lowered<Type> {
        if self.old.ty(memref).element_count(self.cx).is_none() {
            refuse!("its size is dynamic, but a variable's size is fixed before the kernel runs");
        }
        let layout = self.lay_out(memref)?;
        match layout.class {
            StorageClass::Function => {}
            StorageClass::Workgroup => self.require_module()?,
            class => {
                refuse!("a kernel allocates in Workgroup or Function memory, not in {class:?}")
            }
        }
        Ok(layout.variable)
    }

    /// A variable of the type that `check_allocation` gave.
    pub fn allocate(&mut self, ty: Type) -> Value {
        self.in_prologue(|lw| match ty.as_pointer(lw.cx) {
            Some((pointee, StorageClass::Function)) => lw.variable(pointee, None),
            _ => lw.address_of(Global::Workgroup, ty),
        })
    }

    /// `offset` plus the old `indices` times their strides.
    pub fn linearize(&mut self, indices: &[Value], strides: &[i64], offset: i64) -> Value {
        let mut sum = self.int(self.index_type(), offset);
        for (&index, &stride) in indices.iter().zip(strides) {
            let index = self.operand(index);
            let term = self.fold_with(IntOp::Mul, index, stride);
            sum = self.fold(IntOp::Add, term, sum);
        }
        sum
    }
}
