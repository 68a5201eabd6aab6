//! The workgroup size of a kernel. The compiler and the runtime both ask here.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use spirel_dialects::gpu;
use spirel_ir::builtin::ModuleOp;
use spirel_ir::{Attr, OpRef, Result, Trait};
use spirel_spirv::{ENTRY_POINT_ABI, EntryPointAbi};

/// The threads along x, y and z.
pub type WorkgroupSize = [u32; 3];

type Sizes = SmallVec<[WorkgroupSize; 1]>;

/// The constant workgroup sizes with which a program launches each kernel.
#[derive(Default)]
pub struct Launches {
    /// By the names of the `gpu.module` and the kernel.
    sizes: FxHashMap<[Attr; 2], Sizes>,
}

impl Launches {
    /// Those of the host functions in `top`, and in the modules in it.
    pub fn of(top: OpRef) -> Self {
        let mut launches = Self::default();
        launches.search(top);
        launches
    }

    /// The sizes to compile `kernel` for, at least one: its own, or else those of its launches.
    /// `module` is the name of the `gpu.module` that it is in.
    pub fn workgroup_sizes(&self, module: Attr, kernel: gpu::Func) -> Result<Sizes> {
        if let Some(stated) = stated_size(kernel) {
            let size = to_size(stated.iter().copied().map(Some))
                .ok_or_else(|| kernel.error("needs 1 to 3 positive numbers as its workgroup size"));
            return Ok(smallvec![size?]);
        }
        if let Some(launched) = self.sizes.get(&[module, kernel.sym_name()]) {
            return Ok(launched.clone());
        }
        if asks_for_its_place(kernel) {
            return Err(kernel.error(format!(
                "`{}` has no workgroup size; give it `known_block_size`, or pass --workgroup-size",
                kernel.cx().show_symbol(kernel.sym_name())
            )));
        }
        Ok(smallvec![[1; 3]])
    }

    fn search(&mut self, op: OpRef) {
        if let Some(module) = op.cast::<ModuleOp>() {
            for member in module.contents().block().ops() {
                self.search(member);
            }
        } else if op.has(Trait::FunctionLike) {
            op.walk_deep(&mut |op| {
                if let Some(launch) = op.cast() {
                    self.add(launch);
                }
            });
        }
    }

    fn add(&mut self, launch: gpu::LaunchFunc) {
        let numbers = launch.block_size().map(|size| launch.body.constant_int(size));
        let Some(size) = to_size(numbers.into_iter()) else { return };
        let &[module, kernel] = launch.kernel() else { return };
        let sizes = self.sizes.entry([module, kernel]).or_default();
        if !sizes.contains(&size) {
            sizes.push(size);
        }
    }
}

/// The size of a kernel that `--spirel-gather-kernels` has settled it for.
pub(crate) fn settled_size(abi: EntryPointAbi) -> Option<WorkgroupSize> {
    to_size(abi.workgroup_size()?.iter().copied().map(Some))
}

/// The workgroup size that `kernel` has whatever launches it, as it is written.
pub fn stated_size<'a>(kernel: gpu::Func<'a>) -> Option<&'a [i64]> {
    let cx = kernel.cx();
    let abi = kernel.attr(ENTRY_POINT_ABI).and_then(|abi| EntryPointAbi::get(cx, abi));
    abi.and_then(EntryPointAbi::workgroup_size)
        .filter(|size| !size.is_empty())
        .or(kernel.known_block_size())
        .or_else(|| kernel.attr("gpu.known_block_size")?.as_dense_array(cx))
}

/// Whether the size of the workgroup can change what a thread computes.
fn asks_for_its_place(kernel: gpu::Func) -> bool {
    let mut asks = false;
    kernel.walk_deep(&mut |op| {
        asks |= matches!(op.kind(), gpu::ThreadId::KIND | gpu::BlockDim::KIND | gpu::LaneId::KIND);
    });
    asks
}

/// Up to three known, positive numbers that fit an `i32`. Those left out are 1.
fn to_size(numbers: impl Iterator<Item = Option<i64>>) -> Option<WorkgroupSize> {
    let mut size = [1; 3];
    for (axis, number) in numbers.enumerate() {
        let number = i32::try_from(number?).ok().filter(|&number| number > 0)?;
        *size.get_mut(axis)? = number as u32;
    }
    Some(size)
}
