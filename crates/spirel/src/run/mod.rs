//! Running kernels and whole programs, on a Vulkan device or in the built-in interpreter.
//!
//! To compile once and call many times, [open](Device::open) a device and [load](OpenDevice::load)
//! a [`Program`]. Its arguments and results stay on the device as [`Buffer`]s. For a single run,
//! with checks and timings, use a [`Runner`].
//!
//! ```
//! use spirel::run::{Array, Device};
//! use spirel::{Compiler, Module};
//!
//! let module = Module::parse(
//!     "func.func @double(%x: tensor<4xf32>) -> tensor<4xf32> {
//!        %empty = tensor.empty() : tensor<4xf32>
//!        %y = linalg.add ins(%x, %x : tensor<4xf32>, tensor<4xf32>)
//!                        outs(%empty : tensor<4xf32>) -> tensor<4xf32>
//!        return %y : tensor<4xf32>
//!      }",
//! )?;
//! let device = Device::Any.open()?;
//! let program = device.load(module, &Compiler::new())?;
//! let mut x = device.upload(&Array::from_slice(&[4], &[1.0_f32, 2.0, 3.0, 4.0])?)?;
//! for _ in 0..3 {
//!     x = program.call("double", &[&x])?.remove(0);
//! }
//! assert_eq!(x.read()?.to_vec::<f32>()?, [8.0, 16.0, 24.0, 32.0]);
//! # Ok::<(), spirel::Error>(())
//! ```

mod array;
mod compiler;
mod device;
mod errors;
mod function;
mod interrupt;
mod outcome;
pub mod plan;
mod program;
mod reflected;
mod runner;
mod tuner;
mod view;

pub use self::array::{Argument, Array, Primitive, Scalar};
pub use self::device::{Device, DeviceInfo, OpenDevice, devices, opencl_devices};
pub use self::function::Function;
pub use self::interrupt::interruptible;
pub use self::outcome::{Outcome, Progress, Timing};
pub use self::program::{Buffer, Input, Program};
pub use self::runner::Runner;
pub use self::tuner::{Tuned, Tuner};
pub use self::view::ArrayView;
