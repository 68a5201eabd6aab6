//! Reading the types of the dialect.

use spirel_ir::def::Fields;
use spirel_ir::grammar::{Decoration, Scope};
use spirel_ir::prelude::*;
use spirel_ir::types::{CoopMatrixType, ImageType, Shape, StructDecoration, StructType};

use super::{as_vector, can_be_sampled, is_any_float, is_number, is_scalar, is_valid};
use crate::{ImageArrayed, ImageDepth, ImageSamplerUse, ImageSampling, MatrixLayout};

pub(crate) fn parse(p: &mut Parser, mnemonic: &str) -> Result<Option<Type>> {
    let read: fn(&mut Parser) -> Result<TypeData> = match mnemonic {
        "ptr" => |p| Ok(TypeData::Pointer { pointee: part(p)?, class: after_comma(p)? }),
        "array" => array,
        "rtarray" => |p| Ok(TypeData::RuntimeArray { element: part(p)?, stride: stride(p)? }),
        "struct" => structure,
        "image" => image,
        "sampled_image" => sampled_image,
        "matrix" => matrix,
        "coopmatrix" => coop_matrix,
        "arm.tensor" => arm_tensor,
        _ => return Ok(None),
    };
    p.between("<", ">", read).map(|data| Some(p.cx.intern_type(data)))
}

/// A type that `accepts` holds for; `what` says which those are.
fn type_that(p: &mut Parser, what: &str, accepts: impl Fn(&Context, Type) -> bool) -> Result<Type> {
    let loc = p.loc();
    let ty = p.ty()?;
    ensure!(accepts(p.cx, ty), loc, "expected {what}, but found {}", p.cx.show(ty));
    Ok(ty)
}

fn part(p: &mut Parser) -> Result<Type> {
    type_that(p, "a type that SPIR-V has", is_valid)
}

fn after_comma<E: Enumeration>(p: &mut Parser) -> Result<E> {
    p.expect(",")?;
    p.enumerant()
}

/// `4 x `, or `4x8x`: `what` names the `N` sizes.
fn sizes<const N: usize>(p: &mut Parser, what: &str) -> Result<[u32; N]> {
    let loc = p.loc();
    let shape = p.shape()?;
    let shape: [i64; N] =
        shape[..].try_into().map_err(|_| loc.error(format!("expected {what}")))?;
    let fits = shape.iter().all(|&size| (1..=u32::MAX.into()).contains(&size));
    ensure!(fits, loc, "{what} must be from 1 to {}", u32::MAX);
    Ok(shape.map(|size| size as u32))
}

fn stride(p: &mut Parser) -> Result<u32> {
    if !p.eat(",") {
        return Ok(0);
    }
    p.expect("stride")?;
    p.expect("=")?;
    let loc = p.loc();
    let bytes = p.integer()?;
    ensure!(bytes > 0, loc, "a stride must be at least 1");
    Ok(bytes)
}

fn array(p: &mut Parser) -> Result<TypeData> {
    let [length] = sizes(p, "the length of the array")?;
    Ok(TypeData::Array { length, element: part(p)?, stride: stride(p)? })
}

fn structure(p: &mut Parser) -> Result<TypeData> {
    if p.at("(") {
        return struct_body(p).map(TypeData::Struct);
    }
    let cx = p.cx;
    let loc = p.loc();
    let name = p.word_or_string("`(` or the name of the struct")?;
    let ty = cx.intern_type(TypeData::NamedStruct(name));
    let is_open = p.open_structs.contains(&ty);
    if p.eat(",") {
        ensure!(!is_open, loc, "a struct around this one is called {} too", cx.show(name));
        p.open_structs.push(ty);
        let body = struct_body(p);
        p.open_structs.pop();
        let agrees = ty.set_struct_body(cx, body?);
        ensure!(agrees, loc, "the struct {} had other members before", cx.show(name));
    } else {
        ensure!(
            is_open,
            loc,
            "the struct {} may go without its members only inside itself",
            cx.show(name)
        );
    }
    Ok(TypeData::NamedStruct(name))
}

fn struct_body(p: &mut Parser) -> Result<StructType> {
    let loc = p.loc();
    let mut body = StructType::default();
    p.list("(", ")", |p| {
        let member = Some(body.members.len() as u32);
        body.members.push(p.ty()?);
        let mut is_first = true;
        if !p.at("[") {
            return Ok(());
        }
        p.list("[", "]", |p| {
            if std::mem::take(&mut is_first) && p.at_number() {
                body.offsets.push(p.integer()?);
            } else {
                body.decorations.push(decoration(p, member)?);
            }
            Ok(())
        })
    })?;
    let is_whole = body.offsets.is_empty() || body.offsets.len() == body.members.len();
    ensure!(is_whole, loc, "either all members of a struct have an offset, or none");
    while p.eat(",") {
        body.decorations.push(decoration(p, None)?);
    }
    body.decorations.sort_by_key(|entry| (entry.member, entry.decoration));
    Ok(body)
}

fn decoration(p: &mut Parser, member: Option<u32>) -> Result<StructDecoration> {
    let decoration: Decoration = p.enumerant()?;
    let value = if p.eat("=") { Some(p.attr()?) } else { None };
    Ok(StructDecoration { member, decoration, value })
}

fn image(p: &mut Parser) -> Result<TypeData> {
    Ok(TypeData::Image(ImageType {
        element: type_that(p, "a scalar type or `none`", |cx, ty| {
            ty == Type::NONE || is_scalar(cx, ty)
        })?,
        dim: after_comma(p)?,
        depth: after_comma::<ImageDepth>(p)?.bits(),
        arrayed: after_comma::<ImageArrayed>(p)? == ImageArrayed::Arrayed,
        multisampled: after_comma::<ImageSampling>(p)? == ImageSampling::MultiSampled,
        sampled: after_comma::<ImageSamplerUse>(p)?.bits(),
        format: after_comma(p)?,
    }))
}

fn sampled_image(p: &mut Parser) -> Result<TypeData> {
    type_that(p, "an image that is no `SubpassData` and no `Buffer`", can_be_sampled)
        .map(TypeData::SampledImage)
}

fn matrix(p: &mut Parser) -> Result<TypeData> {
    let loc = p.loc();
    let [columns] = sizes(p, "the number of columns")?;
    ensure!((2..=4).contains(&columns), loc, "a matrix has 2 to 4 columns, not {columns}");
    let is_column = |cx: &Context, ty| {
        as_vector(cx, ty).is_some_and(|(element, rows)| is_any_float(element) && rows <= 4)
    };
    Ok(TypeData::Matrix { columns, column: type_that(p, "a vector of 2 to 4 floats", is_column)? })
}

fn matrix_shape(p: &mut Parser) -> Result<([u32; 2], Type)> {
    Ok((sizes(p, "the numbers of rows and columns")?, type_that(p, "a number type", is_number)?))
}

fn coop_matrix(p: &mut Parser) -> Result<TypeData> {
    let ([rows, columns], element) = matrix_shape(p)?;
    let scope = after_comma(p)?;
    let usage = after_comma(p)?;
    Ok(TypeData::CoopMatrix(CoopMatrixType { element, rows, columns, scope, usage }))
}

fn vendor_matrix(p: &mut Parser, fields: &mut Fields, has_layout: bool) -> Result {
    p.between("<", ">", |p| {
        let cx = p.cx;
        let (sizes, element) = matrix_shape(p)?;
        fields[..2].copy_from_slice(&sizes.map(|size| Some(cx.int(Type::I64, size.into()))));
        fields[2] = Some(cx.type_attr(element));
        if has_layout {
            fields[3] = Some(cx.enum_attr(after_comma::<MatrixLayout>(p)?));
        }
        fields[fields.len() - 1] = Some(cx.enum_attr(after_comma::<Scope>(p)?));
        Ok(())
    })
}

pub(super) fn nv_matrix(p: &mut Parser, fields: &mut Fields) -> Result {
    vendor_matrix(p, fields, false)
}

pub(super) fn joint_matrix(p: &mut Parser, fields: &mut Fields) -> Result {
    vendor_matrix(p, fields, true)
}

fn arm_tensor(p: &mut Parser) -> Result<TypeData> {
    let loc = p.loc();
    let mut shape = Shape::new();
    if p.eat("*") {
        p.expect_x()?;
    } else {
        shape = p.shape()?;
        ensure!(!shape.is_empty(), loc, "a tensor needs a dimension, or `*`");
        ensure!(!shape.contains(&0), loc, "a tensor cannot have a size of 0");
        let is_alike = shape.iter().all(|&size| (size == DYNAMIC) == (shape[0] == DYNAMIC));
        ensure!(is_alike, loc, "either all sizes of a tensor are `?`, or none");
    }
    Ok(TypeData::ArmTensor { shape, element: type_that(p, "a scalar type", is_scalar)? })
}
