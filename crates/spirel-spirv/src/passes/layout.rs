//! Offsets and strides for the structs that a Vulkan client sees, by the rules of std430.

use crate::{self as spirv, types};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_ir::MAX_NESTING;
use spirel_ir::grammar::{Decoration, StorageClass};
use spirel_ir::pass::{Pass, PassRun};
use spirel_ir::prelude::*;
use spirel_ir::types::{StructDecoration, StructType};

pub static DECORATE_LAYOUT: Pass = Pass::new(
    "decorate-spirv-composite-type-layout",
    "Gives offsets and strides to the struct of each uniform, storage or push-constant variable that has none.",
    |run: &mut PassRun| run.body().for_each_body(&decorate_variables),
);

/// A type with its layout, and the room that it takes in bytes.
#[derive(Clone, Copy)]
struct Placed {
    ty: Type,
    size: u32,
    alignment: u32,
    /// The distance between columns, for a matrix or arrays of them.
    column_stride: Option<u32>,
}

impl Placed {
    fn stride(self) -> Option<u32> {
        self.size.checked_next_multiple_of(self.alignment)
    }
}

pub(super) struct Layouts<'a> {
    cx: &'a Context,
    known: FxHashMap<Type, Option<Placed>>,
}

impl<'a> Layouts<'a> {
    pub fn new(cx: &'a Context) -> Self {
        Self { cx, known: FxHashMap::default() }
    }

    /// `pointer`, with a layout for its struct if its storage class needs one and it has none.
    pub fn of_pointer(&mut self, op: OpRef, pointer: Type) -> Result<Type> {
        use StorageClass as Class;
        let cx = self.cx;
        let Some((pointee, class)) = pointer.as_pointer(cx) else { return Ok(pointer) };
        let is_seen = matches!(
            class,
            Class::Uniform
                | Class::StorageBuffer
                | Class::PushConstant
                | Class::PhysicalStorageBuffer
        );
        if !is_seen
            || pointee.as_struct(cx).is_none_or(|body| body.offsets.len() == body.members.len())
        {
            return Ok(pointer);
        }
        let placed = self.place(pointee, 0).ok_or_else(|| {
            op.error(format!(
                "cannot lay out {}: it has an opaque part, or takes over 4 GiB",
                cx.show(pointee)
            ))
        })?;
        Ok(cx.pointer_type(placed.ty, class))
    }

    fn place(&mut self, ty: Type, depth: usize) -> Option<Placed> {
        if !self.known.contains_key(&ty) && depth < MAX_NESTING {
            let placed = self.place_anew(ty, depth + 1);
            self.known.insert(ty, placed);
        }
        *self.known.get(&ty)?
    }

    fn place_anew(&mut self, ty: Type, depth: usize) -> Option<Placed> {
        let cx = self.cx;
        let plain = |size, alignment| Some(Placed { ty, size, alignment, column_stride: None });
        match *ty.data(cx) {
            TypeData::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => plain(8, 8),
            TypeData::Matrix { column, columns } => {
                let column = self.place(column, depth)?;
                Some(Placed {
                    ty,
                    size: column.stride()? * columns,
                    column_stride: column.stride(),
                    ..column
                })
            }
            TypeData::Array { element, length, stride } => {
                let element = self.place(element, depth)?;
                let stride = if stride == 0 { element.stride()? } else { stride };
                let ty = cx.intern_type(TypeData::Array { element: element.ty, length, stride });
                Some(Placed { ty, size: stride.checked_mul(length)?, ..element })
            }
            TypeData::RuntimeArray { element, stride } => {
                let element = self.place(element, depth)?;
                let stride = if stride == 0 { element.stride()? } else { stride };
                let ty = cx.intern_type(TypeData::RuntimeArray { element: element.ty, stride });
                Some(Placed { ty, size: 0, ..element })
            }
            TypeData::Struct(_) | TypeData::NamedStruct(_) => {
                self.place_struct(ty.as_struct(cx)?, depth)
            }
            _ => {
                let bytes = ty.scalar(cx).bit_width(cx)?.div_ceil(8).max(1);
                let count = types::component_count(cx, ty);
                plain(bytes * count, bytes * count.next_power_of_two().min(4))
            }
        }
    }

    fn place_struct(&mut self, old: &StructType, depth: usize) -> Option<Placed> {
        let mut new = old.clone();
        let mut end = 0_u32;
        let mut alignment = 1;
        for (at, &member) in old.members.iter().enumerate() {
            let placed = self.place(member, depth)?;
            if old.offsets.is_empty() {
                new.offsets.push(end.checked_next_multiple_of(placed.alignment)?);
            }
            new.members[at] = placed.ty;
            end = end.max(new.offsets[at].checked_add(placed.size)?);
            alignment = placed.alignment.max(alignment);
            if let Some(stride) = placed.column_stride {
                self.describe_matrix(&mut new, at as u32, stride);
            }
        }
        new.decorations.sort_by_key(|entry| (entry.member, entry.decoration));
        let ty = self.cx.intern_type(TypeData::Struct(new));
        let size = end.checked_next_multiple_of(alignment)?;
        Some(Placed { ty, size, alignment, column_stride: None })
    }

    fn describe_matrix(&self, body: &mut StructType, member: u32, stride: u32) {
        let mut add = |unless: &[Decoration], value| {
            let member = Some(member);
            if !body
                .decorations
                .iter()
                .any(|old| old.member == member && unless.contains(&old.decoration))
            {
                body.decorations.push(StructDecoration { member, decoration: unless[0], value });
            }
        };
        add(&[Decoration::ColMajor, Decoration::RowMajor], None);
        add(&[Decoration::MatrixStride], Some(self.cx.int(Type::I64, stride.into())));
    }
}

fn decorate_variables(cx: &Context, module: &mut Body) -> Result {
    let mut layouts = Layouts::new(cx);
    let mut changed = FxHashMap::default();
    for id in module.all_ops() {
        let Some(variable) = module.op(id).cast::<spirv::GlobalVariable>() else { continue };
        let ty = layouts.of_pointer(variable.0, variable.ty())?;
        if ty != variable.ty() {
            changed.insert(variable.sym_name(), ty);
            module.set_prop(id, spirv::GlobalVariable::PROPS.ty, ty);
        }
    }
    for (_, function) in module.nested_bodies_mut().filter(|_| !changed.is_empty()) {
        for id in function.all_ops() {
            let Some(address) = function.op(id).cast::<spirv::AddressOf>() else { continue };
            if let Some(&ty) = changed.get(&address.variable()) {
                let pointer = address.pointer();
                retype_pointer(cx, function, pointer, ty);
            }
        }
    }
    Ok(())
}

/// Gives `pointer` a type that differs only in layout, and so too the access chains from it.
/// Any other op that uses one of these gets a cast to the old type.
pub(super) fn retype_pointer(cx: &Context, body: &mut Body, pointer: Value, ty: Type) {
    let mut pending = vec![(pointer, ty)];
    while let Some((pointer, ty)) = pending.pop() {
        let old = body.ty(pointer);
        if old == ty {
            continue;
        }
        body.set_type(pointer, ty);
        for used in body.uses(pointer).collect::<SmallVec<[_; 8]>>() {
            if let Some(chain) = body.op(used.op).cast::<spirv::AccessChain>() {
                pending.extend(chain_type(chain).map(|ty| (chain.component_ptr(), ty)));
            } else {
                let cast =
                    spirv::Bitcast::build(&mut Builder::before(cx, body, used.op), old, pointer);
                body.set_operand(used.op, used.index, cast);
            }
        }
    }
}

/// The type that follows from the base and the indices of an access chain.
fn chain_type(chain: spirv::AccessChain) -> Option<Type> {
    let cx = chain.cx();
    let (whole, class) = chain.operand_type(0).as_pointer(chain.cx())?;
    let step =
        |ty, &index| types::member_type(cx, ty, chain.body.constant_int(index).unwrap_or(0) as u32);
    Some(cx.pointer_type(chain.indices().iter().try_fold(whole, step)?, class))
}
