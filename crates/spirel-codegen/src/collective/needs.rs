//! The subgroups that a kernel is written for, and whether the target has them.

use spirel_dialects::gpu::{self, BroadcastType};
use spirel_ir::grammar::Capability;
use spirel_ir::{Attr, Body, Context, Op, OpDef, OpRef, Result, Trait, Type, Value};
use spirel_spirv::{ENTRY_POINT_ABI, EntryPointAbi, TargetEnv};
use spirel_target::{SubgroupChoice, Subgroups};
use spirel_words::reflect::SubgroupNeeds;

use crate::numbers::Widths;

/// The attribute of a kernel that holds the fields of its [`SubgroupNeeds`].
pub const SUBGROUPS: &str = "spirel.subgroups";

/// What MLIR takes a subgroup to have, where nothing says.
const USUAL_SIZE: i64 = 32;

/// Where a kernel runs.
pub(super) struct Site<'a> {
    pub target: &'a TargetEnv,
    pub subgroups: Subgroups,
    pub threads: i64,
    /// Whether the device's subgroups may not be runs of threads in their linear order.
    pub is_ragged: bool,
}

pub(super) fn is_about_subgroups(def: &OpDef) -> bool {
    matches!(
        def.kind,
        gpu::LaneId::KIND
            | gpu::SubgroupId::KIND
            | gpu::NumSubgroups::KIND
            | gpu::SubgroupSize::KIND
            | gpu::Shuffle::KIND
            | gpu::Rotate::KIND
            | gpu::SubgroupBroadcast::KIND
            | gpu::SubgroupReduce::KIND
    )
}

pub(super) fn stated_size(kernel: gpu::Func) -> Result<Option<u32>> {
    let abi = kernel.attr(ENTRY_POINT_ABI).and_then(|abi| EntryPointAbi::get(kernel.cx(), abi));
    let check = |size: i64| {
        let size = u32::try_from(size).ok().filter(|size| size.is_power_of_two());
        size.ok_or_else(|| kernel.error("needs a power of two as its `subgroup_size`"))
    };
    abi.and_then(EntryPointAbi::subgroup_size).map(check).transpose()
}

impl Site<'_> {
    /// For a kernel with these collective `ops`, which may have `stated` a size.
    pub fn plan(&self, body: &Body, ops: &[Op], stated: Option<u32>) -> SubgroupNeeds {
        let ops = || ops.iter().map(|&op| body.op(op)).filter(|&op| is_about_subgroups(op.def()));
        let least = least_size(ops(), self.threads);
        let choice = self.subgroups.choose(stated, least, self.threads as u64);
        let has_them = choice != SubgroupChoice::Impossible
            && ops().all(|op| !self.is_ragged && self.has_instructions_for(op));

        let mut needs = SubgroupNeeds::default();
        if has_them {
            needs.size = stated;
            needs.min_size = Some(least).filter(|&least| least > 1 && stated.is_none());
        } else {
            let usual = self.subgroups.size.unwrap_or(USUAL_SIZE as u32);
            needs.emulated_size = Some(stated.unwrap_or(least.max(usual)));
        }
        needs
    }

    fn has_instructions_for(&self, op: OpRef) -> bool {
        let has = |capability| self.target.allows(capability);
        match op.kind() {
            gpu::Shuffle::KIND | gpu::Rotate::KIND => has(Capability::GroupNonUniformShuffle),
            gpu::SubgroupBroadcast::KIND => {
                let is_named =
                    gpu::SubgroupBroadcast(op).broadcast_type() == BroadcastType::SpecificLane;
                has(Capability::GroupNonUniformShuffle)
                    && (is_named || has(Capability::GroupNonUniformArithmetic))
            }
            gpu::SubgroupReduce::KIND => {
                let number = op.result_type().scalar(op.cx());
                has(Capability::GroupNonUniformArithmetic)
                    && !Widths::of(self.target).splits(op.cx(), number)
            }
            _ => has(Capability::GroupNonUniform),
        }
    }
}

/// The size of the subgroups that `kernel` gets in workgroups of so many `threads`, where they
/// have the `usual` one otherwise. It is a `gpu.func`, or a `gpu.launch`.
pub fn subgroup_size(kernel: OpRef, threads: i64, usual: u32) -> u32 {
    let stated = kernel.cast().and_then(|kernel| stated_size(kernel).ok()?);
    stated.unwrap_or_else(|| {
        let mut size = usual;
        kernel.walk_deep(&mut |op| size = size.max(least_size([op].into_iter(), threads)));
        size
    })
}

fn least_size<'a>(ops: impl Iterator<Item = OpRef<'a>>, threads: i64) -> u32 {
    // No thread can tell that lanes are missing beyond the end of its workgroup.
    let reach = ops.map(reach).max().unwrap_or(1).min(threads).clamp(1, 1 << 30);
    (reach as u32).next_power_of_two()
}

/// The lanes that `op` takes its subgroup to have.
fn reach(op: OpRef) -> i64 {
    let body = op.body;
    match op.kind() {
        gpu::Shuffle::KIND => {
            let width = gpu::Shuffle(op).width();
            let unknown = || if follows_the_device(body, width, 8) { 1 } else { USUAL_SIZE };
            body.constant_int(width).unwrap_or_else(unknown)
        }
        gpu::Rotate::KIND => gpu::Rotate(op).width(),
        gpu::SubgroupBroadcast::KIND => {
            let lane = gpu::SubgroupBroadcast(op).lane().and_then(|lane| body.constant_int(lane));
            lane.map_or(1, |lane| lane + 1)
        }
        gpu::SubgroupReduce::KIND => {
            let reduce = gpu::SubgroupReduce(op);
            reduce.cluster_size().map_or(1, |size| size.saturating_mul(reduce.cluster_stride()))
        }
        _ => 1,
    }
}

/// Whether `value` is worked out from `gpu.subgroup_size`, within `depth` ops.
fn follows_the_device(body: &Body, value: Value, depth: u32) -> bool {
    let Some(op) = body.defining_op(value).filter(|_| depth > 0) else { return false };
    op.kind() == gpu::SubgroupSize::KIND
        || op.has(Trait::Elementwise)
            && op.operands().iter().any(|&operand| follows_the_device(body, operand, depth - 1))
}

/// None for a kernel that needs nothing.
pub(super) fn subgroups_attr(cx: &Context, needs: SubgroupNeeds) -> Option<Attr> {
    let fields = [
        ("size", needs.size),
        ("min_size", needs.min_size),
        ("emulated_size", needs.emulated_size),
    ];
    let entry =
        |(name, size): (_, Option<u32>)| Some(cx.named(name, cx.int(Type::I32, size?.into())));
    Some(cx.dict(fields.into_iter().filter_map(entry))).filter(|&dict| dict != Attr::EMPTY_DICT)
}

/// The needs of the kernel whose attributes are `attrs`.
pub fn describe_subgroups(cx: &Context, attrs: Attr) -> SubgroupNeeds {
    let mut needs = SubgroupNeeds::default();
    let Some(fields) = attrs.entry(cx, SUBGROUPS) else { return needs };
    let field = |name| u32::try_from(fields.entry(cx, name)?.as_int(cx)?).ok();
    needs.size = field("size");
    needs.min_size = field("min_size");
    needs.emulated_size = field("emulated_size");
    needs
}
