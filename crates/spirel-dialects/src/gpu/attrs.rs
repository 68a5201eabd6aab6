//! Enumerations, and the attributes that map loops to hardware.

use rustc_hash::FxHashSet;
use spirel_ir::def::Fields;
use spirel_ir::prelude::*;
use spirel_ir::prop_types;

use crate::rules::check_count;

enums! {
    /// Which threads share a buffer.
    enum AddressSpace = "gpu.address_space", Bracketed {
        Global = "global" 1, Workgroup = "workgroup" 2, Private = "private" 3,
    }

    /// An axis of the grid.
    enum Dimension = "gpu.dim", Bare { X = "x" 0, Y = "y" 1, Z = "z" 2 }

    /// How a reduction combines the values of two threads.
    enum AllReduceOperation = "gpu.all_reduce_op", Bare {
        Add = "add" 0, Mul = "mul" 1, MinUI = "minui" 2, MinSI = "minsi" 3, MinNumF = "minnumf" 4,
        MaxUI = "maxui" 5, MaxSI = "maxsi" 6, MaxNumF = "maxnumf" 7, And = "and" 8, Or = "or" 9,
        Xor = "xor" 10, MinimumF = "minimumf" 11, MaximumF = "maximumf" 12,
    }

    /// Which lane a broadcast reads.
    enum BroadcastType = "gpu.broadcast", Bare {
        FirstActiveLane = "first_active_lane" 0, SpecificLane = "specific_lane" 1,
    }

    /// How a shuffle finds the lane to read, from its own and an offset.
    enum ShuffleMode = "gpu.shuffle_mode", Bare {
        Xor = "xor" 0, Down = "down" 1, Up = "up" 2, Idx = "idx" 3,
    }

    /// What is done to each element of a matrix.
    enum MMAElementwiseOp = "gpu.mma_element_wise", Bare {
        AddF = "addf" 0, MulF = "mulf" 1, SubF = "subf" 2, MaxF = "maxf" 3, MinF = "minf" 4,
        DivF = "divf" 5, AddI = "addi" 6, MulI = "muli" 7, SubI = "subi" 8, DivS = "divs" 9,
        DivU = "divu" 10, NegateF = "negatef" 11, NegateS = "negates" 12, ExtF = "extf" 13,
    }

    /// What runs the iterations of a parallel loop.
    enum Processor = "gpu.processor", Bare {
        BlockX = "block_x" 0, BlockY = "block_y" 1, BlockZ = "block_z" 2, ThreadX = "thread_x" 3,
        ThreadY = "thread_y" 4, ThreadZ = "thread_z" 5, Sequential = "sequential" 6,
    }

    /// The memory that a mapped loop keeps its data in.
    enum MemorySpaceMapping = "gpu.memory_space", Bracketed {
        Global = "global" 1, Workgroup = "workgroup" 2, Private = "private" 3,
    }
}

impl AllReduceOperation {
    /// The same combination, as the `vector` dialect names it.
    pub fn combining_kind(self) -> crate::vector::CombiningKind {
        Enumeration::from_bits(self.bits())
    }
}

const MAPPING_IDS: &[(&str, u32)] = &[
    ("x", 0),
    ("y", 1),
    ("z", 2),
    ("linear_dim_0", 3),
    ("linear_dim_1", 4),
    ("linear_dim_2", 5),
    ("linear_dim_3", 6),
    ("linear_dim_4", 7),
    ("linear_dim_5", 8),
    ("linear_dim_6", 9),
    ("linear_dim_7", 10),
    ("linear_dim_8", 11),
    ("linear_dim_9", 12),
];
const FIRST_LINEAR_ID: u32 = 3;

macro_rules! mappings {
    ($($ty:ident = $name:literal,)*) => {
        $(
            #[doc = concat!("`#", $name, "<x>`: axis 0, 1 or 2, or from 3 on a linear dimension.")]
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct $ty(pub u32);

            spirel_ir::enumeration!(
                $ty, $name, Bracketed, None, Own(MAPPING_IDS), |id: $ty| id.0, $ty
            );
        )*

        fn mapping_id(cx: &Context, attr: Attr) -> Option<u32> {
            None$(.or(attr.as_enum::<$ty>(cx).map(|id| id.0)))*
        }
    };
}

mappings! {
    BlockMapping = "gpu.block",
    WarpgroupMapping = "gpu.warpgroup",
    WarpMapping = "gpu.warp",
    ThreadMapping = "gpu.thread",
    LaneMapping = "gpu.lane",
}

prop_types! {
    /// The size of a block, grid or cluster along each axis.
    Sizes<'a>: &'a [i64] = "an `array<i32>` of three sizes", Numbers(Type::I32),
        three_sizes, |cx, sizes| cx.dense_array(Type::I32, sizes);
}

records! {
    /// Maps one dimension of `scf.parallel` to hardware.
    attr LoopDimMap = "gpu.loop_dim_map" { processor: Processor, map: prop::Map, bound: prop::Map }
        with { parse: parse_loop_dim_map, print: print_loop_dim_map };

    /// The threads that take part in a mapped loop, as bits.
    attr MappingMask = "gpu.mask" { mask: prop::I64 }
        with { parse: parse_wrapped, print: print_wrapped };

    /// Picks the target that a module is launched on.
    attr SelectObject = "gpu.select_object" { target: Option<prop::Any> }
        with { parse: parse_wrapped, print: print_select_object };
}

pub(super) fn three_sizes(cx: &Context, attr: Attr) -> Option<&[i64]> {
    match attr.data(cx) {
        AttrData::DenseArray(Type::I32, sizes) if sizes.len() == 3 => Some(sizes),
        _ => None,
    }
}

fn parse_wrapped(p: &mut Parser, fields: &mut Fields) -> Result {
    fields[0] = p.at("<").then(|| p.between("<", ">", Parser::attr)).transpose()?;
    Ok(())
}

fn print_wrapped(p: &mut Printer, fields: &Fields) {
    if let Some(only) = fields[0] {
        p.text("<").bare_attr(only).text(">");
    }
}

fn print_select_object(p: &mut Printer, fields: &Fields) {
    if let Some(target) = SelectObject(p.cx, fields).target() {
        p.text("<").attr(target).text(">");
    }
}

fn parse_loop_dim_map(p: &mut Parser, fields: &mut Fields) -> Result {
    p.list("<", ">", |p| {
        let at = LoopDimMap::DEF.fields.iter().position(|field| p.eat(field.name));
        let at = at.ok_or_else(|| p.expected("`processor`, `map` or `bound`"))?;
        p.expect("=")?;
        fields[at] = Some(match at {
            0 => p.cx.enum_attr(p.enumerant::<Processor>()?),
            _ => p.cx.map_attr(p.affine_map()?),
        });
        Ok(())
    })
}

fn print_loop_dim_map(p: &mut Printer, fields: &Fields) {
    let this = LoopDimMap(p.cx, fields);
    p.text("<processor = ").enumerant(this.processor()).text(", map = ").affine_map(this.map());
    p.text(", bound = ").affine_map(this.bound()).text(">");
}

/// Checks the `mapping` of a loop nest that has `rank` dimensions.
pub(crate) fn check_mapping(op: OpRef, mapping: &[Attr], rank: usize) -> Result {
    let cx = op.cx();
    let masks = mapping.iter().filter(|&&entry| MappingMask::get(cx, entry).is_some()).count();
    let is_space = |entry: Attr| entry.as_enum::<MemorySpaceMapping>(cx).is_some();
    let dims =
        mapping.iter().filter(|&&entry| mapping_id(cx, entry).is_some() || is_space(entry)).count();
    ensure!(
        masks + dims == mapping.len(),
        op,
        "needs attributes such as `#gpu.thread<x>` in `mapping`"
    );
    ensure!(masks <= 1, op, "may have only one mask in `mapping`");
    let linear: FxHashSet<bool> = mapping
        .iter()
        .filter_map(|&entry| Some(mapping_id(cx, entry)? >= FIRST_LINEAR_ID))
        .collect();
    ensure!(
        masks == 0 || !linear.contains(&false),
        op,
        "has a mask, so it needs linear dimensions"
    );
    check_count(op, "dimensions in `mapping`", dims, rank)
}
