//! Reading, writing and sampling images.

use grammar::{Dim, ImageOperands, Kind};
use spirel_ir::def::constraint::Derivation;
use spirel_ir::types::ImageType;

use crate::prelude::*;
use crate::syntax::FLAGS;

/// The syntax of an access, around its operands and their types.
macro_rules! access {
    ($first:literal $(, $other:literal)* $(=> $result:literal)?) => {
        concat!(
            "$", $first, $(" `,` $", $other,)*
            " custom<Flags>($image_operands) (`,` $operand_arguments^)? attr-dict `:` type($", $first, ")",
            $(" `,` type($", $other, ")",)*
            " (`,` type($operand_arguments)^)?", $(" `->` type($", $result, ")")?
        )
    };
}

const IMAGE_IN: Derivation = Derivation {
    what: "the image type of",
    derive: |cx, ty| if let TypeData::SampledImage(image) = *ty.data(cx) { Some(image) } else { None },
};

ops! {
    family IMAGE_OPS;

    shape {
        operands { sampled_image: SAMPLED_IMAGE }
        results { result: IMAGE }
    }
    /// The image in a sampled image.
    op Image = "spirv.Image" {
        opcode: Opcode::Image,
        traits: [Pure],
        types: &[Derived("result", "sampled_image", IMAGE_IN)],
        syntax: "$sampled_image attr-dict `:` type($sampled_image)",
    }

    shape {
        operands { image: IMAGE }
        results { result: INTS }
    }
    /// The size of an image along each axis, then its number of layers.
    op ImageQuerySize = "spirv.ImageQuerySize" {
        opcode: Opcode::ImageQuerySize,
        traits: [Pure],
        syntax: "$image attr-dict `:` type($image) `->` type($result)",
        verify: verify_query_size,
    }

    shape {
        operands { image: IMAGE, coordinate: INTS, operand_arguments: [VALUE] }
        options { image_operands: Option<ImageOperands> }
        results { result: FOUR_NUMBERS }
    }
    /// Reads one texel of an image that is meant for a sampler.
    op ImageFetch = "spirv.ImageFetch" {
        opcode: Opcode::ImageFetch,
        syntax: access!("image", "coordinate" => "result"),
        directives: &[FLAGS],
        verify: verify_fetch,
    }

    shape {
        operands { image: IMAGE, coordinate: NUMBERS, operand_arguments: [VALUE] }
        options { image_operands: Option<ImageOperands> }
        results { result: NUMBERS }
    }
    /// Reads one texel of a storage image.
    op ImageRead = "spirv.ImageRead" {
        opcode: Opcode::ImageRead,
        syntax: access!("image", "coordinate" => "result"),
        directives: &[FLAGS],
        verify: |_, op| check_storage(op, op.result_type()),
    }

    shape {
        operands { image: IMAGE, coordinate: NUMBERS, texel: NUMBERS, operand_arguments: [VALUE] }
        options { image_operands: Option<ImageOperands> }
    }
    /// Writes one texel of a storage image.
    op ImageWrite = "spirv.ImageWrite" {
        opcode: Opcode::ImageWrite,
        syntax: access!("image", "coordinate", "texel"),
        directives: &[FLAGS],
        verify: verify_write,
    }

    shape {
        operands { sampled_image: SAMPLED_IMAGE, coordinate: FLOATS, operand_arguments: [VALUE] }
        options { image_operands: Option<ImageOperands> }
        results { result: FOUR_NUMBERS }
    }
    /// Samples an image at the level of detail that neighbouring fragments imply.
    op ImageSampleImplicitLod = "spirv.ImageSampleImplicitLod" {
        opcode: Opcode::ImageSampleImplicitLod,
        syntax: access!("sampled_image", "coordinate" => "result"),
        directives: &[FLAGS],
        verify: |_, op| check_sampling(op, Level::Implicit),
    }

    shape {
        operands { sampled_image: SAMPLED_IMAGE, coordinate: NUMBERS, operand_arguments: [VALUE] }
        props { image_operands: ImageOperands }
        results { result: FOUR_NUMBERS }
    }
    /// Samples an image at a level of detail that `Lod` or `Grad` gives.
    op ImageSampleExplicitLod = "spirv.ImageSampleExplicitLod" {
        opcode: Opcode::ImageSampleExplicitLod,
        syntax: access!("sampled_image", "coordinate" => "result"),
        directives: &[FLAGS],
        verify: verify_explicit,
    }

    shape {
        operands {
            sampled_image: SAMPLED_IMAGE,
            coordinate: NUMBERS,
            dref: SINGLE,
            operand_arguments: [VALUE],
        }
        options { image_operands: Option<ImageOperands> }
        results { result: NUMBER }
    }
    /// Compares `dref` with the depth at a projected coordinate.
    op ImageSampleProjDrefImplicitLod = "spirv.ImageSampleProjDrefImplicitLod" {
        opcode: Opcode::ImageSampleProjDrefImplicitLod,
        syntax: access!("sampled_image", "coordinate", "dref" => "result"),
        directives: &[FLAGS],
        verify: |_, op| check_sampling(op, Level::Implicit),
    }

    shape {
        operands {
            sampled_image: SAMPLED_IMAGE,
            coordinate: FLOATS,
            dref: SINGLE,
            operand_arguments: [VALUE],
        }
        options { image_operands: Option<ImageOperands> }
        results { result: FOUR_NUMBERS }
    }
    /// Compares `dref` with the depths of the four nearest texels.
    op ImageDrefGather = "spirv.ImageDrefGather" {
        opcode: Opcode::ImageDrefGather,
        traits: [Pure],
        syntax: access!("sampled_image", "coordinate", "dref" => "result"),
        directives: &[FLAGS],
        verify: verify_gather,
    }
}

/// How an access finds its level of detail.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Implicit,
    Explicit,
    /// By an integer, if at all.
    Numbered,
    Base,
}

fn image_of(op: OpRef<'_>) -> &ImageType {
    types::as_image(op.cx(), op.operand_type(0)).expect("the first operand is an image")
}

fn flags_of(op: OpRef) -> ImageOperands {
    op.props()[0].and_then(|attr| attr.as_enum(op.cx())).unwrap_or_default()
}

fn has_levels(dim: Dim) -> bool {
    matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube)
}

fn check_dim(op: OpRef, fits: impl Fn(Dim) -> bool) -> Result {
    let dim = image_of(op).dim;
    ensure!(fits(dim), op, "cannot work on a `{}` image", Dim::DEF.name_of(dim.0).unwrap_or_default());
    Ok(())
}

fn verify_query_size(v: &Verifier, op: OpRef) -> Result {
    let image = image_of(op);
    check_dim(op, |dim| has_levels(dim) || matches!(dim, Dim::Buffer | Dim::Rect))?;
    let has_one_size = !has_levels(image.dim) || image.multisampled || image.sampled != 1;
    ensure!(has_one_size, op, "cannot tell which level of a `SingleSampled`, `NeedSampler` image is meant");
    let axes = match image.dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim3D => 3,
        _ => 2,
    };
    expect_count(op, "sizes", axes + u32::from(image.arrayed), types::component_count(v.cx, op.result_type()))
}

fn verify_fetch(_: &Verifier, op: OpRef) -> Result {
    check_dim(op, |dim| dim != Dim::Cube)?;
    ensure!(image_of(op).sampled == 1, op, "needs a `NeedSampler` image");
    check_access(op, op.result_type(), Level::Numbered)
}

fn check_storage(op: OpRef, texel: Type) -> Result {
    ensure!(image_of(op).sampled != 1, op, "needs a `NoSampler` or `SamplerUnknown` image");
    check_access(op, texel, Level::Base)
}

fn verify_write(_: &Verifier, op: OpRef) -> Result {
    check_dim(op, |dim| dim != Dim::SubpassData)?;
    check_storage(op, op.operand_type(2))
}

fn check_sampling(op: OpRef, level: Level) -> Result {
    check_dim(op, |dim| dim != Dim::Buffer)?;
    ensure!(!image_of(op).multisampled, op, "needs a `SingleSampled` image");
    check_access(op, op.result_type(), level)
}

fn verify_explicit(_: &Verifier, op: OpRef) -> Result {
    let [lod, grad] = [ImageOperands::Lod, ImageOperands::Grad].map(|flag| flags_of(op).contains(flag));
    ensure!(lod != grad, op, "needs just one of the image operands `Lod` and `Grad`");
    check_sampling(op, Level::Explicit)
}

fn verify_gather(_: &Verifier, op: OpRef) -> Result {
    check_dim(op, |dim| matches!(dim, Dim::Dim2D | Dim::Cube | Dim::Rect))?;
    check_sampling(op, Level::Base)
}

/// Checks the type of the texel, and the image operands with their arguments.
fn check_access(op: OpRef, texel: Type, level: Level) -> Result {
    let element = image_of(op).element;
    let flags = || Kind::ImageOperands.enumerants_of(flags_of(op).0);
    if element != Type::NONE {
        expect_type(op, "the component of its texel", element, texel.scalar(op.cx()))?;
    }
    let mut arguments = op.operand_group(op.def().operands.len() - 1);
    let wanted = flags().map(|flag| flag.parameters().len() as u32).sum();
    expect_count(op, "arguments of its image operands", wanted, arguments.len() as u32)?;
    for flag in flags() {
        let own = arguments.split_off(..flag.parameters().len()).unwrap_or_default();
        own.iter().try_for_each(|&value| check_argument(op, ImageOperands(flag.value), op.ty(value), level))?;
    }
    Ok(())
}

fn check_argument(op: OpRef, flag: ImageOperands, ty: Type, level: Level) -> Result {
    let cx = op.cx();
    let image = image_of(op);
    let constraint = match (flag, level) {
        (ImageOperands::Bias, Level::Implicit) | (ImageOperands::Lod, Level::Explicit) => REAL,
        (ImageOperands::Lod, Level::Numbered) => INTEGER,
        (ImageOperands::Grad, Level::Explicit) => FLOATS,
        (ImageOperands::Bias | ImageOperands::Lod | ImageOperands::Grad, _) => {
            return Err(op.error(format!("cannot take the image operand `{flag:?}`")));
        }
        _ => return Ok(()),
    };
    ensure!((constraint.accepts)(cx, ty), op, "needs {} for `{flag:?}`, not {}", constraint.what, cx.show(ty));
    ensure!(!image.multisampled, op, "needs a `SingleSampled` image for `{flag:?}`");
    if flag == ImageOperands::Grad {
        let axes = types::component_count(cx, op.operand_type(1)) - u32::from(image.arrayed);
        return expect_count(op, "components of a gradient", axes, types::component_count(cx, ty));
    }
    ensure!(has_levels(image.dim), op, "takes `{flag:?}` only for a 1-D, 2-D, 3-D or cube image");
    Ok(())
}
