//! Writing the types of the dialect.

use spirel_ir::def::Fields;
use spirel_ir::prelude::*;
use spirel_ir::types::{ImageType, StructDecoration, StructType};

use crate::{ImageArrayed, ImageDepth, ImageSamplerUse, ImageSampling};

pub(crate) fn print(p: &mut Printer, ty: Type) {
    p.text("!spirv.");
    match *ty.data(p.cx) {
        TypeData::Pointer { pointee, class } => after_comma(p.text("ptr<").ty(pointee), class),
        TypeData::Array { element, length, stride } => {
            with_stride(p.text("array<").number(length).text(" x ").ty(element), stride);
        }
        TypeData::RuntimeArray { element, stride } => {
            with_stride(p.text("rtarray<").ty(element), stride)
        }
        TypeData::Struct(ref body) => struct_body(p.text("struct<"), body),
        TypeData::NamedStruct(name) => named_struct(p.text("struct<").word_or_string(name), ty),
        TypeData::Image(ref parts) => image(p.text("image<"), parts),
        TypeData::SampledImage(image) => _ = p.text("sampled_image<").ty(image),
        TypeData::Matrix { column, columns } => {
            _ = p.text("matrix<").number(columns).text(" x ").ty(column)
        }
        TypeData::CoopMatrix(matrix) => {
            p.text("coopmatrix<").shape(&[matrix.rows.into(), matrix.columns.into()]);
            after_comma(p.ty(matrix.element), matrix.scope);
            after_comma(p, matrix.usage);
        }
        TypeData::ArmTensor { ref shape, element } => {
            p.text(if shape.is_empty() { "arm.tensor<*x" } else { "arm.tensor<" })
                .shape(shape)
                .ty(element);
        }
        _ => unreachable!("the printer hands over only the types of this dialect"),
    }
    p.text(">");
}

fn after_comma(p: &mut Printer, value: impl Enumeration) {
    p.text(", ").enumerant(value);
}

fn with_stride(p: &mut Printer, stride: u32) {
    if stride != 0 {
        p.text(", stride=").number(stride);
    }
}

fn named_struct(p: &mut Printer, ty: Type) {
    if let Some(body) = ty.as_struct(p.cx).filter(|_| !p.open_structs.contains(&ty)) {
        p.open_structs.push(ty);
        struct_body(p.text(", "), body);
        p.open_structs.pop();
    }
}

fn struct_body(p: &mut Printer, body: &StructType) {
    let mut of_members = body.decorations.iter().filter(|entry| entry.member.is_some()).peekable();
    p.text("(");
    for (at, &member) in body.members.iter().enumerate() {
        p.text(if at > 0 { ", " } else { "" }).ty(member);
        let mut opener = " [";
        if let Some(&offset) = body.offsets.get(at) {
            p.text(std::mem::replace(&mut opener, ", ")).number(offset);
        }
        while let Some(entry) = of_members.next_if(|entry| entry.member == Some(at as u32)) {
            decoration(p.text(std::mem::replace(&mut opener, ", ")), entry);
        }
        p.text(if opener == ", " { "]" } else { "" });
    }
    p.text(")");
    for entry in body.decorations.iter().filter(|entry| entry.member.is_none()) {
        decoration(p.text(", "), entry);
    }
}

fn decoration(p: &mut Printer, entry: &StructDecoration) {
    p.enumerant(entry.decoration);
    if let Some(value) = entry.value {
        p.text("=").untyped_attr(value);
    }
}

fn image(p: &mut Printer, image: &ImageType) {
    after_comma(p.ty(image.element), image.dim);
    after_comma(p, ImageDepth::from_bits(image.depth));
    after_comma(p, ImageArrayed::from_bits(image.arrayed.into()));
    after_comma(p, ImageSampling::from_bits(image.multisampled.into()));
    after_comma(p, ImageSamplerUse::from_bits(image.sampled));
    after_comma(p, image.format);
}

/// Two sizes, an element type, then enumerants.
pub(super) fn vendor_matrix(p: &mut Printer, fields: &Fields) {
    p.text("<");
    for field in fields.iter().flatten() {
        match *field.data(p.cx) {
            AttrData::Int(_, size) => p.shape(&[size]),
            AttrData::Enum(def, bits) => p.text(", ").enum_cases(def, bits),
            _ => p.attr(*field),
        };
    }
    p.text(">");
}
