//! Texels. The last index of the memref is x.

use spirel_ir::TypeData;
use spirel_ir::grammar::Opcode;

use crate::prelude::*;
use crate::types::{lanes, width};

/// The image type of an old memref, and the numbers that its texels are read as.
fn image_type(lw: &mut Lowering, memref: Value) -> Lowered<(Type, Type)> {
    let mut ty = lw.layout(memref)?.cell;
    if let TypeData::SampledImage(image) = *ty.data(lw.cx) {
        ty = image;
    }
    Ok((ty, spirv::types::as_image(lw.cx, ty).ok_or(Refusal::NoRule)?.element))
}

fn coordinate(lw: &mut Lowering, memref: Value, indices: &[Value]) -> Lowered {
    let cx = lw.cx;
    let mut parts = lw.operands(indices)?;
    if let Some(layout) = lw.old.ty(memref).as_memref(cx).and_then(|memref| memref.layout) {
        let results = layout.as_map(cx).into_iter().flat_map(|map| &map.results);
        let permuted = results.map(|result| parts.get(result.as_dim(cx)? as usize).copied());
        match permuted.collect::<Option<Values>>() {
            Some(permuted) if permuted.len() == parts.len() => parts = permuted,
            _ => refuse!("the layout of an image can only permute its dimensions"),
        }
    }
    parts.reverse();
    Ok(lw.construct(with_lanes(lw, lw.settings.index, parts.len() as i64), &parts))
}

fn with_lanes(lw: &Lowering, scalar: Type, count: i64) -> Type {
    if count == 1 { scalar } else { lw.cx.vector_type(&[count], scalar) }
}

/// Converts the lanes of a texel between the memref's element and the image's sampled type.
fn convert_texel(lw: &mut Lowering, texel: Value, ty: Type, reading: Reading) -> Value {
    let cx = lw.cx;
    if ty.scalar(cx).is_float(cx) {
        return lw.convert(spirv::FConvert::DEF, ty, texel);
    }
    // `OpUConvert` gives only unsigned types, and narrowing is the same either way.
    let narrows = width(cx, ty) < width(cx, lw.ty(texel));
    lw.resize(texel, ty, if narrows { Reading::Signed } else { reading })
}

pub fn load(lw: &mut Lowering, op: OpRef, memref: Value, indices: &[Value]) -> Lowered {
    let ty = lw.result_type(op)?;
    let (image_type, number) = image_type(lw, memref)?;
    lw.settings.check_native(lw.cx, number, None)?;
    let pointer = lw.operand(memref)?;
    let coordinate = coordinate(lw, memref, indices)?;
    let image = lw.load(pointer);
    let image = lw.convert(spirv::Image::DEF, image_type, image);
    let four = with_lanes(lw, number, 4);
    let all = if lw.survey.usage(memref).written {
        spirv::ImageRead::build(lw, four, image, coordinate, &[])
    } else {
        spirv::ImageFetch::build(lw, four, image, coordinate, &[])
    };
    let texel = match lanes(lw.cx, ty) {
        1 => lw.lane(all, 0),
        2 => lw.shuffle(with_lanes(lw, number, 2), all, all, &[0, 1]),
        _ => all,
    };
    Ok(convert_texel(lw, texel, ty, Reading::Bits))
}

pub fn store(lw: &mut Lowering, texel: Value, memref: Value, indices: &[Value]) -> Lowered<()> {
    if !lw.is_exact() {
        refuse!("this pass makes sampled images, which cannot be written; `spirel compile` can");
    }
    // A number outside the range of the format would not simply wrap.
    let is_unsigned = lw.old.ty(texel).scalar(lw.cx).is_unsigned_int(lw.cx);
    let reading = if is_unsigned { Reading::Unsigned } else { Reading::Signed };
    let texel = lw.read(texel, reading)?;
    let (_, number) = image_type(lw, memref)?;
    let texel = convert_texel(lw, texel, lw.like(texel, number), reading);
    let pointer = lw.operand(memref)?;
    let coordinate = coordinate(lw, memref, indices)?;
    let image = lw.load(pointer);
    spirv::ImageWrite::build(lw, image, coordinate, texel, &[]);
    Ok(())
}

pub fn texel_pointer(lw: &mut Lowering, memref: Value, indices: &[Value]) -> Lowered {
    let cx = lw.cx;
    let (_, number) = image_type(lw, memref)?;
    if !lw.is_exact() || lw.old.ty(memref).element(cx) != Some(Type::I32) {
        refuse!("only `spirel compile` updates texels atomically, and only 32-bit integers");
    }
    let operands = [lw.operand(memref)?, coordinate(lw, memref, indices)?, lw.int(Type::I32, 0)];
    let ty = cx.pointer_type(number, StorageClass::Image);
    let opcode = Opcode::ImageTexelPointer.0.into();
    // MLIR has no op for this instruction.
    let op = spirv::extended::AnyOp::build(lw, Some(ty), &operands, opcode, &[Attr::UNIT; 3], None);
    Ok(lw.op(op).result(0))
}
