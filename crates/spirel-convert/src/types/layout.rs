//! How a memref's elements lie in a SPIR-V variable.

use smallvec::smallvec;
use spirel_ir::grammar::{Capability, Decoration, StorageClass};
use spirel_ir::types::{MemRefType, StructDecoration, StructType};
use spirel_ir::{Context, DYNAMIC, Type, TypeData};

use super::{Usage, array_type, lanes, width};
use crate::refusal::{Lowered, refuse};
use crate::settings::Settings;

/// What the variable's pointer points to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Container {
    /// A struct around the array of cells.
    Struct,
    Array,
    /// The first cell.
    Cell,
    Image,
}

/// A memref as an array of cells. A cell holds one element, one lane of one, or several.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The pointer type that the memref becomes.
    pub variable: Type,
    pub class: StorageClass,
    pub container: Container,
    pub cell: Type,
    pub cell_pointer: Type,
    /// The bits of each number, where several share a cell.
    pub packed_bits: Option<u32>,
    /// Whether each lane of a vector element is stored on its own.
    pub splits_lanes: bool,
    /// Whether the only index is the position of the element.
    pub is_identity: bool,
}

/// What is stored for each element, before the size of the array is known.
struct Cells {
    ty: Type,
    /// The bits of one element.
    element_bits: i64,
    packed_bits: Option<u32>,
    splits_lanes: bool,
}

pub fn storage_class(cx: &Context, memref: &MemRefType) -> Lowered<StorageClass> {
    match memref.space.and_then(|space| space.as_enum(cx)) {
        Some(class) => Ok(class),
        None => refuse!("a memref needs a `#spirv.storage_class` as its memory space"),
    }
}

fn has_explicit_layout(class: StorageClass) -> bool {
    use StorageClass as Class;
    [Class::StorageBuffer, Class::Uniform, Class::PushConstant, Class::PhysicalStorageBuffer]
        .contains(&class)
}

fn bits_of(cx: &Context, cell: Type) -> i64 {
    i64::from(width(cx, cell)) * lanes(cx, cell)
}

impl Settings<'_> {
    pub fn layout(&self, cx: &Context, ty: Type, usage: Usage) -> Lowered<Layout> {
        let Some(memref) = ty.as_memref(cx) else {
            refuse!("{} has no static rank", cx.show(ty));
        };
        let mut class =
            if usage.table { StorageClass::Function } else { storage_class(cx, memref)? };
        if class == StorageClass::Image {
            return self.image_layout(cx, memref, usage);
        }
        if self.is_exact() {
            class = exact_class(cx, memref, class);
        }
        let cells = if self.is_exact() {
            self.exact_cells(cx, memref.element, class, usage)?
        } else {
            self.mlir_cells(cx, memref.element, class)?
        };
        // A store into a shared word reads the rest of it.
        let usage = Usage { read: usage.read || cells.packed_bits.is_some(), ..usage };
        let (container, pointee) = self.container(cx, memref, &cells, class, usage)?;
        Ok(Layout {
            variable: cx.pointer_type(pointee, class),
            class,
            container,
            cell: cells.ty,
            cell_pointer: cx.pointer_type(cells.ty, class),
            packed_bits: cells.packed_bits,
            splits_lanes: cells.splits_lanes,
            is_identity: memref.layout.is_none() && memref.rank() == 1,
        })
    }

    /// MLIR's cells: the element as the storage class allows it.
    fn mlir_cells(&self, cx: &Context, element: Type, class: StorageClass) -> Lowered<Cells> {
        let element = match element {
            Type::I1 if self.bool_bits == 8 => Type::I8,
            Type::I1 => refuse!("a boolean is stored in 8 bits, not {}", self.bool_bits),
            _ => element,
        };
        let ty = self.convert_element(cx, element, Some(class))?;
        let bits = match element.scalar(cx).bit_width(cx) {
            Some(bits) if element.scalar(cx) != Type::INDEX => bits,
            _ => width(cx, ty),
        };
        if bits == 1 {
            refuse!("a vector of booleans has no size in bytes");
        }
        let packed_bits = (bits < width(cx, ty)).then_some(bits);
        let element_bits = i64::from(bits) * lanes(cx, ty);
        Ok(Cells { ty, element_bits, packed_bits, splits_lanes: false })
    }

    /// Cells that give each element the same bytes on every target.
    fn exact_cells(
        &self,
        cx: &Context,
        element: Type,
        class: StorageClass,
        usage: Usage,
    ) -> Lowered<Cells> {
        let value = self.convert_type(cx, element)?;
        let is_private = class == StorageClass::Function;
        let is_atomic = !is_private && (usage.other_atomic || usage.atomic_float_add);
        let whole = |ty| Cells {
            ty,
            element_bits: bits_of(cx, ty),
            packed_bits: None,
            splits_lanes: false,
        };
        if !is_atomic && (is_private || class == StorageClass::Workgroup) {
            return Ok(whole(value));
        }
        let number = match element.scalar(cx) {
            Type::I1 => Type::I8,
            number if number == Type::INDEX || !number.is_scalar(cx) => value.scalar(cx),
            number => number,
        };
        let bits = width(cx, number);
        let count = lanes(cx, value);
        let is_native = [None, Some(class)]
            .into_iter()
            .all(|place| self.check_native(cx, number, place).is_ok());
        let is_packed = bits < 32 && (is_atomic || !is_native);
        let adds_natively = !usage.other_atomic && self.adds_atomically(number, class);
        let ty = match () {
            () if is_packed => Type::I32,
            () if is_atomic && number.is_float(cx) && !adds_natively => cx.int_type(bits),
            () => number,
        };
        // Three lanes would be aligned like four, and booleans are not stored as what they are.
        let splits_lanes = count > 1 && (count == 3 || ty != value.scalar(cx) || is_packed);
        if count > 1 && !splits_lanes {
            return Ok(whole(value));
        }
        let element_bits = i64::from(bits) * count;
        Ok(Cells { ty, element_bits, packed_bits: is_packed.then_some(bits), splits_lanes })
    }

    /// Whether the target has an atomic addition for the float type `ty`.
    pub fn adds_atomically(&self, ty: Type, class: StorageClass) -> bool {
        // For workgroup memory Vulkan has a separate feature, which no capability stands for.
        class != StorageClass::Workgroup
            && self.target.allows_extension("SPV_EXT_shader_atomic_float_add")
            && match ty {
                Type::F32 => self.allows(Capability::AtomicFloat32AddEXT),
                Type::F64 => self.allows(Capability::AtomicFloat64AddEXT),
                _ => false,
            }
    }

    fn container(
        &self,
        cx: &Context,
        memref: &MemRefType,
        cells: &Cells,
        class: StorageClass,
        usage: Usage,
    ) -> Lowered<(Container, Type)> {
        let is_parameter = self.is_exact() && class == StorageClass::CrossWorkgroup;
        if self.opencl && (is_parameter || !memref.has_static_shape()) {
            return Ok((Container::Cell, cells.ty));
        }
        let cell_bits = bits_of(cx, cells.ty).max(1);
        let stride = if has_explicit_layout(class) { cell_bits as u32 / 8 } else { 0 };
        let array = if memref.has_static_shape() {
            let Some(bits) = extent(cx, memref).and_then(|n| n.checked_mul(cells.element_bits))
            else {
                refuse!("a memref of static shape needs static strides, and a size that fits");
            };
            // An empty buffer is never accessed, but its variable needs a type.
            let least = i64::from(self.is_exact());
            let length = (bits / cell_bits + i64::from(bits % cell_bits != 0)).max(least);
            array_type(cx, cells.ty, length, stride)?
        } else {
            cx.intern_type(TypeData::RuntimeArray { element: cells.ty, stride })
        };
        if self.opencl || self.is_exact() && stride == 0 {
            return Ok((Container::Array, array));
        }
        let is_decorated = self.is_exact() && class == StorageClass::StorageBuffer;
        let block = StructType {
            members: smallvec![array],
            offsets: if stride == 0 { smallvec![] } else { smallvec![0] },
            decorations: if is_decorated { access_decorations(usage) } else { Vec::new() },
        };
        Ok((Container::Struct, cx.intern_type(TypeData::Struct(block))))
    }
}

/// The class of a variable that Vulkan accepts for this memref.
fn exact_class(cx: &Context, memref: &MemRefType, class: StorageClass) -> StorageClass {
    match class {
        // With calls inlined, nothing tells the two apart.
        StorageClass::Private => StorageClass::Function,
        // A uniform buffer has a static size, and pads each element to 16 bytes.
        StorageClass::Uniform
            if !memref.has_static_shape()
                || width(cx, memref.element) != 32
                || lanes(cx, memref.element) != 4 =>
        {
            StorageClass::StorageBuffer
        }
        _ => class,
    }
}

/// The number of elements from the start of the memory to the end of the memref.
fn extent(cx: &Context, memref: &MemRefType) -> Option<i64> {
    let layout = memref.strides(cx)?;
    let mut span = i64::from(memref.rank() == 0);
    let mut last = 0_i64;
    for (&size, &stride) in memref.shape.iter().zip(&layout.strides) {
        let stride = Some(stride).filter(|&stride| stride != DYNAMIC)?;
        span = span.max(size.checked_mul(stride)?);
        last = last.checked_add((size - 1).checked_mul(stride.max(0))?)?;
    }
    if !memref.shape.contains(&0) {
        span = span.max(last.checked_add(1)?);
    }
    span.checked_add(Some(layout.offset).filter(|&offset| offset != DYNAMIC)?)
}

fn access_decorations(usage: Usage) -> Vec<StructDecoration> {
    let all = [
        (Decoration::Coherent, usage.exchanged),
        (Decoration::NonWritable, !usage.written),
        (Decoration::NonReadable, usage.written && !usage.read),
    ];
    let decorate = |(decoration, _)| StructDecoration { member: Some(0), decoration, value: None };
    all.into_iter().filter(|&(_, holds)| holds).map(decorate).collect()
}
