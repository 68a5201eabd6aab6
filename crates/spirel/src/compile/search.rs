//! Finding what there is to compile in a module, and the sizes that its kernels are launched with.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_dialects::gpu;
use spirel_ir::builtin::ModuleOp;
use spirel_ir::{Attr, Body, Op, OpRef, Result, Trait};
use spirel_spirv::{self as spirv, ENTRY_POINT_ABI, EntryPointAbi, TARGET_ENV};

pub(super) type Size = [u32; 3];

/// A `gpu.module` or a `spirv.module`, taken out of the ops around it.
pub(super) struct Unit {
    pub module: spirel_ir::Module,
    /// The nearest `spirv.target_env`.
    pub target: Option<Attr>,
}

/// What a module holds.
#[derive(Default)]
pub(super) struct Contents {
    pub units: Vec<Unit>,
    /// The constant workgroup sizes of the launches of each kernel, by its module and name.
    launches: FxHashMap<[Attr; 2], SmallVec<[Size; 1]>>,
}

impl Contents {
    pub fn take_from(body: &mut Body) -> Self {
        let mut contents = Self::default();
        contents.search(body, None);
        contents
    }

    fn search(&mut self, body: &mut Body, outer_target: Option<Attr>) {
        let ops: Vec<Op> =
            body.entry().into_iter().flat_map(|block| block.ops()).map(|op| op.id).collect();
        for id in ops {
            let op = body.op(id);
            let attached = op
                .attr("targets")
                .and_then(|targets| targets.as_array(op.cx()))
                .unwrap_or_default();
            let attached = attached
                .iter()
                .copied()
                .find(|&attr| spirv::TargetEnvAttr::get(op.cx(), attr).is_some());
            let target = op.attr(TARGET_ENV).or(attached).or(outer_target);
            match op.kind() {
                gpu::Module::KIND | spirv::Module::KIND => {
                    self.units.push(Unit { module: body.lend(id), target })
                }
                ModuleOp::KIND => self.search(body.nested_mut(id), target),
                _ if op.has(Trait::FunctionLike) => op.walk_deep(&mut |op| self.note_launch(op)),
                _ => {}
            }
        }
    }

    fn note_launch(&mut self, op: OpRef) {
        let Some(launch) = op.cast::<gpu::LaunchFunc>() else { return };
        let numbers = launch.block_size().map(|size| op.body.constant_int(size));
        if let (&[module, name], Some(size)) = (launch.kernel(), to_size(numbers.into_iter())) {
            let sizes = self.launches.entry([module, name]).or_default();
            sizes.extend(Some(size).filter(|size| !sizes.contains(size)));
        }
    }

    /// The workgroup sizes to compile a kernel for: its own, or else those of its launches.
    pub fn workgroup_sizes(&self, module: Attr, kernel: gpu::Func) -> Result<SmallVec<[Size; 1]>> {
        let cx = kernel.cx();
        let abi = kernel
            .attr(ENTRY_POINT_ABI)
            .and_then(|abi| EntryPointAbi::get(cx, abi)?.workgroup_size());
        let discardable = || kernel.attr("gpu.known_block_size")?.as_dense_array(cx);
        if let Some(stated) =
            abi.filter(|size| !size.is_empty()).or(kernel.known_block_size()).or_else(discardable)
        {
            let size = to_size(stated.iter().copied().map(Some));
            return Ok([size.ok_or_else(|| {
                kernel.error("needs 1 to 3 positive numbers as its workgroup size")
            })?]
            .into());
        }
        if let Some(launched) = self.launches.get(&[module, kernel.sym_name()]) {
            return Ok(launched.clone());
        }
        let mut tells_threads_apart = false;
        kernel.walk_deep(&mut |op| {
            tells_threads_apart |=
                matches!(op.kind(), gpu::ThreadId::KIND | gpu::BlockDim::KIND | gpu::LaneId::KIND);
        });
        if !tells_threads_apart {
            Ok([[1; 3]].into())
        } else {
            Err(kernel.error(format!(
                "`{}` has no workgroup size; give it `known_block_size`, or pass --workgroup-size",
                cx.show_symbol(kernel.sym_name())
            )))
        }
    }
}

fn to_size(mut numbers: impl Iterator<Item = Option<i64>>) -> Option<Size> {
    let mut size = [1; 3];
    for (slot, number) in size.iter_mut().zip(&mut numbers) {
        *slot = u32::try_from(number?)
            .ok()
            .filter(|&number| (1..=i32::MAX as u32).contains(&number))?;
    }
    numbers.next().is_none().then_some(size)
}
