//! The `gpu` dialect. The driver converts its modules and functions.

mod barrier;
mod group;
pub mod ids;
pub mod lanes;
mod matrix;
pub mod printf;
pub mod reduce;

use spirel_dialects::gpu;
use spirel_ir::grammar::BuiltIn;

use super::func::leave_function;
use crate::driver::Table;
use crate::prelude::*;

pub static GPU: Table = Table { lower, structure: &[gpu::Module::KIND, gpu::Func::KIND] };

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    rules! { lw, op,
        gpu::ThreadId => ids::along(lw, BuiltIn::LocalInvocationId, op.dimension()),
        gpu::BlockId => ids::along(lw, BuiltIn::WorkgroupId, op.dimension()),
        gpu::GlobalId => ids::along(lw, BuiltIn::GlobalInvocationId, op.dimension()),
        gpu::GridDim => ids::along(lw, BuiltIn::NumWorkgroups, op.dimension()),
        gpu::BlockDim => ids::workgroup_size(lw, op.dimension()),
        gpu::LaneId => ids::subgroup_index(lw, BuiltIn::SubgroupLocalInvocationId),
        gpu::SubgroupId => ids::subgroup_index(lw, BuiltIn::SubgroupId),
        gpu::NumSubgroups => ids::subgroup_index(lw, BuiltIn::NumSubgroups),
        gpu::SubgroupSize => ids::subgroup_index(lw, BuiltIn::SubgroupSize),

        gpu::Return => leave_function(lw, op.values()),
        gpu::Barrier => barrier::for_all_memory(lw),
        gpu::Printf => printf::opencl_printf(lw, op),

        gpu::AllReduce => reduce::all_reduce(lw, op),
        gpu::SubgroupReduce => reduce::subgroup_reduce(lw, op),
        gpu::Shuffle => lanes::shuffle(lw, op),
        gpu::Rotate => lanes::rotate(lw, op),
        gpu::SubgroupBroadcast => lanes::broadcast(lw, op),

        gpu::SubgroupMmaLoadMatrix => matrix::load(lw, op),
        gpu::SubgroupMmaStoreMatrix => matrix::store(lw, op),
        gpu::SubgroupMmaCompute => matrix::multiply_add(lw, op),
        gpu::SubgroupMmaConstantMatrix => lw.one_to_one(*op, spirv::CompositeConstruct::DEF),
        gpu::SubgroupMmaElementwise => matrix::elementwise(lw, op),
        gpu::SubgroupMmaExtractThreadLocal => matrix::extract(lw, op),
        gpu::SubgroupMmaInsertThreadLocal => matrix::insert(lw, op),
    }
}
