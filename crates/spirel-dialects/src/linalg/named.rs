//! The named ops, each described by its indices and by what it computes.

use spirel_ir::OpKind;
use spirel_ir::prelude::*;

use super::TypeFn;
use super::generic::SHAPED;
use super::payload::Payload::{self, *};
use super::structured::{STRUCTURED, verify_structured};
use super::syntax::{parse_named, print_named};
use crate::{arith, math};

/// Declares the ops, and `description`. In `"inputs -> output"`, each letter is a loop, a comma
/// separates operands, and `*` is all dimensions of the output. `(hy)` is an index into a window:
/// `h * stride + y * dilation`. The loops that the output lacks are reductions.
macro_rules! named_ops {
    ($(
        options $options:tt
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
                        verify_regions: verify_structured,
                    }
                }
                $(#[doc = $doc] op $view = $name;)+
            )+
        }

        pub(super) fn description(kind: OpKind) -> Option<(&'static str, Payload)> {
            match kind {
                $($($view::KIND => Some(($indices, $payload)),)+)+
                _ => None,
            }
        }
    };
}

named_ops! {
    options {}
    /// Sets all elements to one value.
    Fill = "linalg.fill", " -> *", Convert;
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
    /// A convolution of one channel in one dimension.
    Conv1D = "linalg.conv_1d", "(wx),x -> w", MultiplyAdd;
    /// A convolution of one channel in two dimensions.
    Conv2D = "linalg.conv_2d", "(hy)(wx),yx -> hw", MultiplyAdd;
    /// Adds the elements at each position.
    Add = "linalg.add", "*,* -> *", Binary(arith::AddF::DEF, arith::AddI::DEF);
    /// Subtracts the elements at each position.
    Sub = "linalg.sub", "*,* -> *", Binary(arith::SubF::DEF, arith::SubI::DEF);
    /// Multiplies the elements at each position.
    Mul = "linalg.mul", "*,* -> *", Binary(arith::MulF::DEF, arith::MulI::DEF);
    /// Divides the elements at each position.
    Div = "linalg.div", "*,* -> *", Binary(arith::DivF::DEF, arith::DivSI::DEF);
    /// The greater of the elements at each position.
    Max = "linalg.max", "*,* -> *", Binary(arith::MaximumF::DEF, arith::MaxSI::DEF);
    /// The lesser of the elements at each position.
    Min = "linalg.min", "*,* -> *", Binary(arith::MinimumF::DEF, arith::MinSI::DEF);
    /// The magnitude of each element.
    Abs = "linalg.abs", "* -> *", Unary(math::AbsF::DEF);
    /// The negation of each element.
    NegF = "linalg.negf", "* -> *", Unary(arith::NegF::DEF);
    /// The exponential of each element.
    Exp = "linalg.exp", "* -> *", Unary(math::Exp::DEF);
    /// The natural logarithm of each element.
    Log = "linalg.log", "* -> *", Unary(math::Log::DEF);
    /// The square root of each element.
    Sqrt = "linalg.sqrt", "* -> *", Unary(math::Sqrt::DEF);
    /// The hyperbolic tangent of each element.
    Tanh = "linalg.tanh", "* -> *", Unary(math::Tanh::DEF);

    options { cast: Option<TypeFn> }
    /// Copies all elements, and converts them to the type of the output.
    CopyOp = "linalg.copy", "* -> *", Convert;

    options { indexing_maps: Option<prop::Array>, cast: Option<TypeFn> }
    /// A product of matrices, added to the output. Its own maps may transpose or repeat them.
    Matmul = "linalg.matmul", "mk,kn -> mn", MultiplyAdd;
    /// A product of matrices for each entry of a batch, added to the output.
    BatchMatmul = "linalg.batch_matmul", "bmk,bkn -> bmn", MultiplyAdd;

    options { strides: Option<prop::Constant>, dilations: Option<prop::Constant> }
    /// A 1-D convolution, channels last.
    Conv1DNwcWcf = "linalg.conv_1d_nwc_wcf", "n(wx)c,xcf -> nwf", MultiplyAdd;
    /// A 1-D convolution, channels first.
    Conv1DNcwFcw = "linalg.conv_1d_ncw_fcw", "nc(wx),fcx -> nfw", MultiplyAdd;
    /// A 2-D convolution, channels last.
    Conv2DNhwcHwcf = "linalg.conv_2d_nhwc_hwcf", "n(hy)(wx)c,yxcf -> nhwf", MultiplyAdd;
    /// A 2-D convolution, channels last, with the filters one after the other.
    Conv2DNhwcFhwc = "linalg.conv_2d_nhwc_fhwc", "n(hy)(wx)c,fyxc -> nhwf", MultiplyAdd;
    /// A 2-D convolution, channels first.
    Conv2DNchwFchw = "linalg.conv_2d_nchw_fchw", "nc(hy)(wx),fcyx -> nfhw", MultiplyAdd;
    /// A 2-D convolution in groups of channels.
    Conv2DNgchwGfchw = "linalg.conv_2d_ngchw_gfchw", "ngc(hy)(wx),gfcyx -> ngfhw", MultiplyAdd;
    /// A 2-D convolution of each channel alone, channels last.
    DepthwiseConv2DNhwcHwc = "linalg.depthwise_conv_2d_nhwc_hwc", "n(hy)(wx)c,yxc -> nhwc", MultiplyAdd;
    /// Several 2-D convolutions of each channel alone, channels last.
    DepthwiseConv2DNhwcHwcm = "linalg.depthwise_conv_2d_nhwc_hwcm", "n(hy)(wx)c,yxcm -> nhwcm", MultiplyAdd;
    /// A 2-D convolution of each channel alone, channels first.
    DepthwiseConv2DNchwChw = "linalg.depthwise_conv_2d_nchw_chw", "nc(hy)(wx),cyx -> nchw", MultiplyAdd;
    /// The sum of each window, channels last.
    PoolingNhwcSum = "linalg.pooling_nhwc_sum", "n(hy)(wx)c,yx -> nhwc", Pool(arith::AddF::DEF, arith::AddI::DEF);
    /// The greatest of each window, channels last.
    PoolingNhwcMax = "linalg.pooling_nhwc_max", "n(hy)(wx)c,yx -> nhwc", Pool(arith::MaximumF::DEF, arith::MaxSI::DEF);
    /// The least of each window, channels last.
    PoolingNhwcMin = "linalg.pooling_nhwc_min", "n(hy)(wx)c,yx -> nhwc", Pool(arith::MinimumF::DEF, arith::MinSI::DEF);
    /// The greatest of each window, read as unsigned.
    PoolingNhwcMaxUnsigned = "linalg.pooling_nhwc_max_unsigned", "n(hy)(wx)c,yx -> nhwc", Pool(arith::MaximumF::DEF, arith::MaxUI::DEF);
    /// The least of each window, read as unsigned.
    PoolingNhwcMinUnsigned = "linalg.pooling_nhwc_min_unsigned", "n(hy)(wx)c,yx -> nhwc", Pool(arith::MinimumF::DEF, arith::MinUI::DEF);
    /// The sum of each window, channels first.
    PoolingNchwSum = "linalg.pooling_nchw_sum", "nc(hy)(wx),yx -> nchw", Pool(arith::AddF::DEF, arith::AddI::DEF);
    /// The greatest of each window, channels first.
    PoolingNchwMax = "linalg.pooling_nchw_max", "nc(hy)(wx),yx -> nchw", Pool(arith::MaximumF::DEF, arith::MaxSI::DEF);
}
