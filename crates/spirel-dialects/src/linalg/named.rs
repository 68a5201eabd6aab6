//! The named ops, each described by its [`Indices`] and by what it computes.

use spirel_ir::OpKind;
use spirel_ir::prelude::*;

use super::contraction::verify_matmul;
use super::indices::Indices;
use super::payload::Payload::{self, *};
use super::structured::STRUCTURED;
use super::syntax::{parse_named, print_named};
use super::verify::{verify_fill, verify_named, verify_structured};
use super::{ElementwiseKind as Kind, TypeFn};
use crate::rules::SHAPED;

/// The loops of a named op are those of its indices. The ones that its output lacks are reductions.
#[derive(Clone, Copy)]
pub(super) struct Description {
    pub indices: Indices,
    pub payload: Payload,
}

/// Declares the ops, and `description`.
macro_rules! named_ops {
    ($(
        options $options:tt verified by $verify:ident;
        $(#[doc = $doc:literal] $view:ident = $name:literal, $indices:literal, $payload:expr;)+
    )+) => {
        ops! {
            family NAMED;
            $(
                shape {
                    operands { inputs: [ANY], outputs: [SHAPED] }
                    options $options
                    results { result_tensors: [TENSOR] }
                    regions { contents: ONE_BLOCK }
                    with {
                        structured: &STRUCTURED,
                        parse: parse_named,
                        print: print_named,
                        verify: $verify,
                        verify_regions: verify_structured,
                    }
                }
                $(#[doc = $doc] op $view = $name;)+
            )+
        }

        /// Panics for an op that is not in this table.
        pub(super) fn description(kind: OpKind) -> Description {
            let (indices, payload) = match kind {
                $($($view::KIND => ($indices, $payload),)+)+
                _ => unreachable!("only a named op has a description"),
            };
            Description { indices: Indices::new(indices), payload }
        }
    };
}

named_ops! {
    options {} verified by verify_fill;
    /// Sets all elements to one value.
    Fill = "linalg.fill", " -> *", Identity;

    options {} verified by verify_named;
    /// Fills a matrix with pseudo-random numbers, given their least, their greatest and a seed.
    FillRng2D = "linalg.fill_rng_2d", ",, -> ij", Random;
    /// A matrix times a vector, added to the output.
    Matvec = "linalg.matvec", "mk,k -> m", MultiplyAdd;
    /// A vector times a matrix, added to the output.
    Vecmat = "linalg.vecmat", "k,kn -> n", MultiplyAdd;
    /// A matrix times a vector for each entry of a batch, added to the output.
    BatchMatvec = "linalg.batch_matvec", "bmk,bk -> bm", MultiplyAdd;
    /// A vector times a matrix for each entry of a batch, added to the output.
    BatchVecmat = "linalg.batch_vecmat", "bk,bkn -> bn", MultiplyAdd;
    /// The inner product, added to the output.
    Dot = "linalg.dot", "k,k -> ", MultiplyAdd;
    /// A product of matrices that each have a zero point.
    QuantizedMatmul = "linalg.quantized_matmul", "mk,kn,, -> mn", QuantizedMultiplyAdd;
    /// A product of matrices that each have a zero point, for each entry of a batch.
    QuantizedBatchMatmul = "linalg.quantized_batch_matmul", "bmk,bkn,, -> bmn", QuantizedMultiplyAdd;
    /// A product of tiled matrices, of which the second is transposed.
    Mmt4D = "linalg.mmt4d", "MNKmnk: MKmk,NKnk -> MNmn", MultiplyAdd;
    /// A product of tiled matrices, of which the second is transposed, for each entry of a batch.
    BatchMmt4D = "linalg.batch_mmt4d", "bMNKmnk: bMKmk,bNKnk -> bMNmn", MultiplyAdd;
    /// A convolution of one channel in one dimension.
    Conv1D = "linalg.conv_1d", "(wx),x -> w", MultiplyAdd;
    /// A convolution of one channel in two dimensions.
    Conv2D = "linalg.conv_2d", "(hy)(wx),yx -> hw", MultiplyAdd;
    /// A convolution of one channel in three dimensions.
    Conv3D = "linalg.conv_3d", "(dz)(hy)(wx),zyx -> dhw", MultiplyAdd;
    /// Adds the elements at each position.
    Add = "linalg.add", "*,* -> *", Apply(Kind::Add);
    /// Subtracts the elements at each position.
    Sub = "linalg.sub", "*,* -> *", Apply(Kind::Sub);
    /// Multiplies the elements at each position.
    Mul = "linalg.mul", "*,* -> *", Apply(Kind::Mul);
    /// Divides the elements at each position.
    Div = "linalg.div", "*,* -> *", Apply(Kind::Div);
    /// Divides the elements at each position, read as unsigned.
    DivUnsigned = "linalg.div_unsigned", "*,* -> *", Apply(Kind::DivUnsigned);
    /// The greater of the elements at each position.
    Max = "linalg.max", "*,* -> *", Apply(Kind::MaxSigned);
    /// The lesser of the elements at each position.
    Min = "linalg.min", "*,* -> *", Apply(Kind::MinSigned);
    /// The first element at each position, raised to the second.
    PowF = "linalg.powf", "*,* -> *", Apply(Kind::PowF);
    /// The second or the third element at each position, as the first chooses.
    Select = "linalg.select", "*,*,* -> *", Apply(Kind::Select);
    /// The magnitude of each element.
    Abs = "linalg.abs", "* -> *", Apply(Kind::Abs);
    /// The negation of each element.
    NegF = "linalg.negf", "* -> *", Apply(Kind::NegF);
    /// The exponential of each element.
    Exp = "linalg.exp", "* -> *", Apply(Kind::Exp);
    /// The natural logarithm of each element.
    Log = "linalg.log", "* -> *", Apply(Kind::Log);
    /// The square root of each element.
    Sqrt = "linalg.sqrt", "* -> *", Apply(Kind::Sqrt);
    /// One over the square root of each element.
    Rsqrt = "linalg.rsqrt", "* -> *", Apply(Kind::Rsqrt);
    /// The square of each element.
    Square = "linalg.square", "* -> *", Apply(Kind::Square);
    /// One over each element.
    Reciprocal = "linalg.reciprocal", "* -> *", Apply(Kind::Reciprocal);
    /// The hyperbolic tangent of each element.
    Tanh = "linalg.tanh", "* -> *", Apply(Kind::Tanh);
    /// The error function of each element.
    Erf = "linalg.erf", "* -> *", Apply(Kind::Erf);
    /// Rounds each element up.
    Ceil = "linalg.ceil", "* -> *", Apply(Kind::Ceil);
    /// Rounds each element down.
    Floor = "linalg.floor", "* -> *", Apply(Kind::Floor);
    /// Rounds each element to the nearest integer, and halves away from zero.
    Round = "linalg.round", "* -> *", Apply(Kind::Round);

    options { cast: Option<TypeFn> } verified by verify_named;
    /// Copies all elements, and converts them to the type of the output.
    CopyOp = "linalg.copy", "* -> *", Convert;

    options { indexing_maps: Option<prop::Array>, cast: Option<TypeFn> } verified by verify_matmul;
    /// A product of matrices, added to the output. Its own maps may transpose or repeat them.
    Matmul = "linalg.matmul", "mk,kn -> mn", MultiplyAdd;
    /// A product of matrices for each entry of a batch, added to the output.
    BatchMatmul = "linalg.batch_matmul", "bmk,bkn -> bmn", MultiplyAdd;
    /// The products of a batch of matrices, all added to the output.
    BatchReduceMatmul = "linalg.batch_reduce_matmul", "bmnk: bmk,bkn -> mn", MultiplyAdd;

    options { strides: Option<prop::Constant>, dilations: Option<prop::Constant> } verified by verify_named;
    /// A 1-D convolution, channels last.
    Conv1DNwcWcf = "linalg.conv_1d_nwc_wcf", "n(wx)c,xcf -> nwf", MultiplyAdd;
    /// A 1-D convolution, channels first.
    Conv1DNcwFcw = "linalg.conv_1d_ncw_fcw", "nc(wx),fcx -> nfw", MultiplyAdd;
    /// A 2-D convolution, channels last.
    Conv2DNhwcHwcf = "linalg.conv_2d_nhwc_hwcf", "n(hy)(wx)c,yxcf -> nhwf", MultiplyAdd;
    /// A 2-D convolution, channels last, with zero points.
    Conv2DNhwcHwcfQ = "linalg.conv_2d_nhwc_hwcf_q", "n(hy)(wx)c,yxcf,, -> nhwf", QuantizedMultiplyAdd;
    /// A 2-D convolution, channels last and filters first.
    Conv2DNhwcFhwc = "linalg.conv_2d_nhwc_fhwc", "n(hy)(wx)c,fyxc -> nhwf", MultiplyAdd;
    /// A 2-D convolution, channels last and filters first, with zero points.
    Conv2DNhwcFhwcQ = "linalg.conv_2d_nhwc_fhwc_q", "n(hy)(wx)c,fyxc,, -> nhwf", QuantizedMultiplyAdd;
    /// A 2-D convolution, channels first.
    Conv2DNchwFchw = "linalg.conv_2d_nchw_fchw", "nc(hy)(wx),fcyx -> nfhw", MultiplyAdd;
    /// A 2-D convolution, channels first, with zero points.
    Conv2DNchwFchwQ = "linalg.conv_2d_nchw_fchw_q", "nc(hy)(wx),fcyx,, -> nfhw", QuantizedMultiplyAdd;
    /// A 2-D convolution in groups, channels first.
    Conv2DNgchwGfchw = "linalg.conv_2d_ngchw_gfchw", "ngc(hy)(wx),gfcyx -> ngfhw", MultiplyAdd;
    /// A 2-D convolution in groups, channels first, with zero points.
    Conv2DNgchwGfchwQ = "linalg.conv_2d_ngchw_gfchw_q", "ngc(hy)(wx),gfcyx,, -> ngfhw", QuantizedMultiplyAdd;
    /// A 2-D convolution in groups, channels first and filters before groups.
    Conv2DNgchwFgchw = "linalg.conv_2d_ngchw_fgchw", "ngc(hy)(wx),fgcyx -> ngfhw", MultiplyAdd;
    /// A 2-D convolution in groups, channels last.
    Conv2DNhwgcGfhwc = "linalg.conv_2d_nhwgc_gfhwc", "n(hy)(wx)gc,gfyxc -> nhwgf", MultiplyAdd;
    /// A 2-D convolution in groups, channels last, with zero points.
    Conv2DNhwgcGfhwcQ = "linalg.conv_2d_nhwgc_gfhwc_q", "n(hy)(wx)gc,gfyxc,, -> nhwgf", QuantizedMultiplyAdd;
    /// A 3-D convolution, channels last.
    Conv3DNdhwcDhwcf = "linalg.conv_3d_ndhwc_dhwcf", "n(dz)(hy)(wx)c,zyxcf -> ndhwf", MultiplyAdd;
    /// A 3-D convolution, channels last, with zero points.
    Conv3DNdhwcDhwcfQ = "linalg.conv_3d_ndhwc_dhwcf_q", "n(dz)(hy)(wx)c,zyxcf,, -> ndhwf", QuantizedMultiplyAdd;
    /// A 3-D convolution, channels first.
    Conv3DNcdhwFcdhw = "linalg.conv_3d_ncdhw_fcdhw", "nc(dz)(hy)(wx),fczyx -> nfdhw", MultiplyAdd;
    /// A 1-D convolution of each channel alone, channels last.
    DepthwiseConv1DNwcWc = "linalg.depthwise_conv_1d_nwc_wc", "n(wx)c,xc -> nwc", MultiplyAdd;
    /// A 1-D convolution of each channel alone, channels first.
    DepthwiseConv1DNcwCw = "linalg.depthwise_conv_1d_ncw_cw", "nwcx: nc(wx),cx -> ncw", MultiplyAdd;
    /// Several 1-D convolutions of each channel alone, channels last.
    DepthwiseConv1DNwcWcm = "linalg.depthwise_conv_1d_nwc_wcm", "n(wx)c,xcm -> nwcm", MultiplyAdd;
    /// A 2-D convolution of each channel alone, channels last.
    DepthwiseConv2DNhwcHwc = "linalg.depthwise_conv_2d_nhwc_hwc", "n(hy)(wx)c,yxc -> nhwc", MultiplyAdd;
    /// A 2-D convolution of each channel alone, channels last, with zero points.
    DepthwiseConv2DNhwcHwcQ = "linalg.depthwise_conv_2d_nhwc_hwc_q", "n(hy)(wx)c,yxc,, -> nhwc", QuantizedMultiplyAdd;
    /// A 2-D convolution of each channel alone, channels first.
    DepthwiseConv2DNchwChw = "linalg.depthwise_conv_2d_nchw_chw", "nhwcyx: nc(hy)(wx),cyx -> nchw", MultiplyAdd;
    /// Several 2-D convolutions of each channel alone, channels last.
    DepthwiseConv2DNhwcHwcm = "linalg.depthwise_conv_2d_nhwc_hwcm", "n(hy)(wx)c,yxcm -> nhwcm", MultiplyAdd;
    /// Several 2-D convolutions of each channel alone, channels last, with zero points.
    DepthwiseConv2DNhwcHwcmQ = "linalg.depthwise_conv_2d_nhwc_hwcm_q", "n(hy)(wx)c,yxcm,, -> nhwcm", QuantizedMultiplyAdd;
    /// A 3-D convolution of each channel alone, channels last.
    DepthwiseConv3DNdhwcDhwc = "linalg.depthwise_conv_3d_ndhwc_dhwc", "ndhwzyxc: n(dz)(hy)(wx)c,zyxc -> ndhwc", MultiplyAdd;
    /// A 3-D convolution of each channel alone, channels first.
    DepthwiseConv3DNcdhwCdhw = "linalg.depthwise_conv_3d_ncdhw_cdhw", "ndhwzyxc: nc(dz)(hy)(wx),czyx -> ncdhw", MultiplyAdd;
    /// Several 3-D convolutions of each channel alone, channels last.
    DepthwiseConv3DNdhwcDhwcm = "linalg.depthwise_conv_3d_ndhwc_dhwcm", "ndhwmzyxc: n(dz)(hy)(wx)c,zyxcm -> ndhwcm", MultiplyAdd;
    /// The sum of each 1-D window, channels last.
    PoolingNwcSum = "linalg.pooling_nwc_sum", "n(wx)c,x -> nwc", Pool(Kind::Add);
    /// The greatest of each 1-D window, channels last.
    PoolingNwcMax = "linalg.pooling_nwc_max", "n(wx)c,x -> nwc", Pool(Kind::MaxSigned);
    /// The least of each 1-D window, channels last.
    PoolingNwcMin = "linalg.pooling_nwc_min", "n(wx)c,x -> nwc", Pool(Kind::MinSigned);
    /// The unsigned greatest of each 1-D window, channels last.
    PoolingNwcMaxUnsigned = "linalg.pooling_nwc_max_unsigned", "n(wx)c,x -> nwc", Pool(Kind::MaxUnsigned);
    /// The unsigned least of each 1-D window, channels last.
    PoolingNwcMinUnsigned = "linalg.pooling_nwc_min_unsigned", "n(wx)c,x -> nwc", Pool(Kind::MinUnsigned);
    /// The sum of each 1-D window, channels first.
    PoolingNcwSum = "linalg.pooling_ncw_sum", "nc(wx),x -> ncw", Pool(Kind::Add);
    /// The greatest of each 1-D window, channels first.
    PoolingNcwMax = "linalg.pooling_ncw_max", "nc(wx),x -> ncw", Pool(Kind::MaxSigned);
    /// The sum of each 2-D window, channels last.
    PoolingNhwcSum = "linalg.pooling_nhwc_sum", "n(hy)(wx)c,yx -> nhwc", Pool(Kind::Add);
    /// The greatest of each 2-D window, channels last.
    PoolingNhwcMax = "linalg.pooling_nhwc_max", "n(hy)(wx)c,yx -> nhwc", Pool(Kind::MaxSigned);
    /// The least of each 2-D window, channels last.
    PoolingNhwcMin = "linalg.pooling_nhwc_min", "n(hy)(wx)c,yx -> nhwc", Pool(Kind::MinSigned);
    /// The unsigned greatest of each 2-D window, channels last.
    PoolingNhwcMaxUnsigned = "linalg.pooling_nhwc_max_unsigned", "n(hy)(wx)c,yx -> nhwc", Pool(Kind::MaxUnsigned);
    /// The unsigned least of each 2-D window, channels last.
    PoolingNhwcMinUnsigned = "linalg.pooling_nhwc_min_unsigned", "n(hy)(wx)c,yx -> nhwc", Pool(Kind::MinUnsigned);
    /// The sum of each 2-D window, channels first.
    PoolingNchwSum = "linalg.pooling_nchw_sum", "nc(hy)(wx),yx -> nchw", Pool(Kind::Add);
    /// The greatest of each 2-D window, channels first.
    PoolingNchwMax = "linalg.pooling_nchw_max", "nc(hy)(wx),yx -> nchw", Pool(Kind::MaxSigned);
    /// The sum of each 3-D window, channels last.
    PoolingNdhwcSum = "linalg.pooling_ndhwc_sum", "n(dz)(hy)(wx)c,zyx -> ndhwc", Pool(Kind::Add);
    /// The greatest of each 3-D window, channels last.
    PoolingNdhwcMax = "linalg.pooling_ndhwc_max", "n(dz)(hy)(wx)c,zyx -> ndhwc", Pool(Kind::MaxSigned);
    /// The least of each 3-D window, channels last.
    PoolingNdhwcMin = "linalg.pooling_ndhwc_min", "n(dz)(hy)(wx)c,zyx -> ndhwc", Pool(Kind::MinSigned);
}
