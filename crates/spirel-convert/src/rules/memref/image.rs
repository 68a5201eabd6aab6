//! Texels. The last index of the memref is x.

use smallvec::SmallVec;
use spirel_ir::TypeData;
use spirel_ir::grammar::Opcode;

use crate::prelude::*;
use crate::types::{lanes, width};

/// An old memref that is an image. To make one builds nothing.
pub struct Image {
    memref: Value,
    /// The image type, without its sampler.
    ty: Type,
    has_sampler: bool,
    /// What the lanes of its texels are read as.
    pub sampled_type: Type,
    /// Which index gives each part of a coordinate, from x on.
    axes: SmallVec<[usize; 3]>,
}

impl Image {
    fn new(lw: &mut Lowering, memref: Value) -> Lowered<Self> {
        let cx = lw.cx;
        let handle = lw.lay_out(memref)?.cell;
        let ty = match *handle.data(cx) {
            TypeData::SampledImage(image) => image,
            _ => handle,
        };
        let sampled_type = spirv::types::as_image(cx, ty).expect("it is an image").element;
        lw.conversion.check_native(cx, sampled_type, None)?;
        let Some(axes) = axes(lw, memref) else {
            refuse!("the layout of an image can only permute its dimensions");
        };
        Ok(Self { memref, ty, has_sampler: ty != handle, sampled_type, axes })
    }

    pub fn for_writing(lw: &mut Lowering, memref: Value) -> Lowered<Self> {
        let image = Self::new(lw, memref)?;
        if image.has_sampler {
            refuse!(
                "this pass makes sampled images, which cannot be written; `spirel compile` can"
            );
        }
        Ok(image)
    }

    fn coordinate(&self, lw: &mut Lowering, indices: &[Value]) -> Value {
        let parts: Values = self.axes.iter().map(|&axis| lw.operand(indices[axis])).collect();
        let ty = with_lanes(lw, lw.index_type(), parts.len() as i64);
        lw.construct(ty, &parts)
    }

    /// The pointer that atomic instructions take.
    pub fn texel_pointer(&self, lw: &mut Lowering, indices: &[Value]) -> Value {
        let variable = lw.operand(self.memref);
        let coordinate = self.coordinate(lw, indices);
        let sample = lw.int(Type::I32, 0);
        let ty = lw.cx.pointer_type(self.sampled_type, StorageClass::Image);
        // MLIR has no op for this instruction. Each unit stands for the next operand.
        let opcode = Opcode::ImageTexelPointer.0.into();
        let operands = [variable, coordinate, sample];
        let inputs = [Attr::UNIT; 3];
        let op = spirv::extended::AnyOp::build(lw, Some(ty), &operands, opcode, &inputs, None);
        lw.op(op).result(0)
    }
}

fn axes(lw: &Lowering, memref: Value) -> Option<SmallVec<[usize; 3]>> {
    let cx = lw.cx;
    let memref = lw.old.ty(memref).as_memref(cx)?;
    let Some(layout) = memref.layout else { return Some((0..memref.rank()).rev().collect()) };
    let results = &layout.as_map(cx)?.results;
    let axes = results.iter().rev().map(|result| Some(result.as_dim(cx)? as usize));
    axes.collect::<Option<_>>().filter(|_| results.len() == memref.rank())
}

fn with_lanes(lw: &Lowering, scalar: Type, count: i64) -> Type {
    if count == 1 { scalar } else { lw.cx.vector_type(&[count], scalar) }
}

/// Converts the lanes of a texel between the memref's element and the image's sampled type.
fn convert_texel(lw: &mut Lowering, texel: Value, ty: Type, extension: Extension) -> Value {
    let cx = lw.cx;
    if ty.scalar(cx).is_float(cx) {
        return lw.convert(spirv::FConvert::DEF, ty, texel);
    }
    // `OpUConvert` gives only unsigned types, and narrowing is the same either way.
    let narrows = width(cx, ty) < width(cx, lw.ty(texel));
    lw.resize(texel, ty, if narrows { Extension::Sign } else { extension })
}

pub fn load(lw: &mut Lowering, memref: Value, indices: &[Value], ty: Type) -> Lowered {
    let image = Image::new(lw, memref)?;
    let variable = lw.operand(memref);
    let coordinate = image.coordinate(lw, indices);
    let handle = lw.load(variable);
    let handle = lw.convert(spirv::Image::DEF, image.ty, handle);
    // Both instructions give four lanes, whatever the format.
    let four = with_lanes(lw, image.sampled_type, 4);
    let all = if lw.usage.of_memref(memref).is_written {
        spirv::ImageRead::build(lw, four, handle, coordinate, &[])
    } else {
        spirv::ImageFetch::build(lw, four, handle, coordinate, &[])
    };
    let texel = match lanes(lw.cx, ty) {
        1 => lw.lane(all, 0),
        2 => lw.shuffle(with_lanes(lw, image.sampled_type, 2), all, all, &[0, 1]),
        _ => all,
    };
    Ok(convert_texel(lw, texel, ty, Extension::Any))
}

pub fn store(lw: &mut Lowering, texel: Value, memref: Value, indices: &[Value]) -> Lowered<()> {
    let image = Image::for_writing(lw, memref)?;
    // A number outside the range of the format would not simply wrap.
    let is_unsigned = lw.old.ty(texel).scalar(lw.cx).is_unsigned_int(lw.cx);
    let extension = if is_unsigned { Extension::Zero } else { Extension::Sign };
    let texel = lw.extended(texel, extension);
    let texel = convert_texel(lw, texel, lw.shaped_like(texel, image.sampled_type), extension);
    let variable = lw.operand(memref);
    let coordinate = image.coordinate(lw, indices);
    let handle = lw.load(variable);
    spirv::ImageWrite::build(lw, handle, coordinate, texel, &[]);
    Ok(())
}
