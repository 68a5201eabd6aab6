//! Where a thread is in its grid, and how large that is.

use spirel_ir::prelude::*;

use super::Dimension;
use crate::syntax::mnemonic;

ops! {
    family IDS;

    shape {
        props { dimension: Dimension }
        options { upper_bound: Option<prop::Index> }
        results { result: INDEX }
        with {
            traits: [Pure, KernelOnly],
            syntax: "$dimension (`upper_bound` $upper_bound^)? attr-dict",
            names: name_with_axis,
        }
    }
    /// The thread's place in its block.
    op ThreadId = "gpu.thread_id";
    /// The block's place in the grid.
    op BlockId = "gpu.block_id";
    /// The thread's place in the grid.
    op GlobalId = "gpu.global_id";
    /// The number of threads in a block.
    op BlockDim = "gpu.block_dim";
    /// The number of blocks in the grid.
    op GridDim = "gpu.grid_dim";
    /// The cluster's place in the grid.
    op ClusterId = "gpu.cluster_id";
    /// The number of clusters in the grid.
    op ClusterDim = "gpu.cluster_dim";
    /// The block's place in its cluster.
    op ClusterBlockId = "gpu.cluster_block_id";
    /// The number of blocks in a cluster.
    op ClusterDimBlocks = "gpu.cluster_dim_blocks";

    shape {
        options { upper_bound: Option<prop::Index> }
        results { result: INDEX }
        with {
            traits: [Pure, KernelOnly],
            syntax: "(`upper_bound` $upper_bound^)? attr-dict `:` type($result)",
        }
    }
    /// The thread's place in its subgroup.
    op LaneId = "gpu.lane_id" { syntax: "(`upper_bound` $upper_bound^)? attr-dict" }
    /// The subgroup's place in its block.
    op SubgroupId = "gpu.subgroup_id";
    /// The number of subgroups in a block.
    op NumSubgroups = "gpu.num_subgroups";
    /// The number of threads in a subgroup.
    op SubgroupSize = "gpu.subgroup_size";
}

fn name_with_axis(namer: &mut Namer, op: OpRef) {
    let axis = Dimension::DEF.name_of(ThreadId(op).dimension().bits()).unwrap_or_default();
    namer.name(op.result(0), format_args!("{}_{axis}", mnemonic(op)));
}
