//! What threads do together, for subgroups of any size, against the interpreter.

use libtest_mimic::{Failed, Trial};
use spirel::Module;
use spirel::run::{Argument, Device, Runner};

/// Each makes `%r` of the thread's `%x`. All threads of a subgroup must reach the first ones.
const WITH_ALL_LANES: [&str; 7] = [
    "%r, %valid = gpu.shuffle xor %x, %five, %sixteen : i32",
    "%y, %valid = gpu.shuffle down %x, %five, %sixteen : i32
     %r = arith.select %valid, %y, %five : i32",
    "%r, %valid = gpu.rotate %x, 3, 16 : i32",
    "%r = gpu.subgroup_broadcast %x, specific_lane %five : i32",
    "%r = gpu.subgroup_reduce add %x cluster(size = 16) : (i32) -> i32",
    "%r = gpu.subgroup_reduce xor %x cluster(size = 4, stride = 2) : (i32) -> i32",
    "%long = arith.extsi %x : i32 to i64
     %sum = gpu.subgroup_reduce mul %long : (i64) -> i64
     %r = arith.trunci %sum : i64 to i32",
];
const WITH_ANY_LANES: [&str; 6] = [
    "%r = gpu.subgroup_reduce add %x : (i32) -> i32",
    "%r = gpu.subgroup_broadcast %x, first_active_lane : i32",
    "%r = gpu.all_reduce maxsi %x {} : (i32) -> i32",
    "%r = gpu.all_reduce %x {
     ^combine(%a: i32, %b: i32):
       %sum = arith.addi %a, %b : i32
       gpu.yield %sum : i32
     } : (i32) -> i32",
    "%lane = gpu.lane_id\n%r = arith.index_cast %lane : index to i32",
    "%count = gpu.num_subgroups : index
     %own = gpu.subgroup_id : index
     %left = arith.subi %count, %own : index
     %r = arith.index_cast %left : index to i32",
];

/// Each runs `OP` for some threads or for all, and stores `%r`.
const PLAIN: &str = "OP";
const IN_ONE_WORKGROUP: &str = "%is_first = arith.cmpi eq, %group, %c0 : index
    scf.if %is_first { OP }";
const IN_SOME_THREADS: &str = "%rest = arith.remui %thread, %c3 : index
    %is_in = arith.cmpi ne, %rest, %c0 : index
    scf.if %is_in { OP }";
const IN_UNEVEN_LOOPS: &str = "%rounds = arith.remui %thread, %c3 : index
    scf.for %round = %c0 to %rounds step %c1 { OP }";

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for stated in [None, Some(16), Some(32)] {
        let mut add = |ops: &'static [&str], flow: (&str, &'static str), size: [u32; 2]| {
            let (name, flow) = flow;
            let lanes = stated.map_or("the device's".to_owned(), |lanes: u32| lanes.to_string());
            let name = format!("{} collectives {name} of {size:?} with {lanes} lanes", ops.len());
            trials.push(crate::on_vulkan(name, move || check(ops, flow, size, stated)));
        };
        // A shuffle says how many lanes take part, and the others have no result.
        let threads = if stated == Some(16) { 48 } else { 16 };
        add(&WITH_ALL_LANES, ("in one workgroup", IN_ONE_WORKGROUP), [threads, 1]);
        add(&WITH_ANY_LANES, ("in all threads", PLAIN), [37, 1]);
        add(&WITH_ANY_LANES, ("in all threads", PLAIN), [7, 5]);
        add(&WITH_ANY_LANES[..2], ("in some threads", IN_SOME_THREADS), [37, 1]);
        add(&WITH_ANY_LANES[..2], ("in uneven loops", IN_UNEVEN_LOOPS), [37, 1]);
    }
    trials
}

/// A check compares each launch with the interpreter's, at the size of subgroups that it gets.
fn check(ops: &[&str], flow: &str, [x, y]: [u32; 2], stated: Option<u32>) -> Result<(), Failed> {
    let threads = x * y;
    let lanes = stated.map(|lanes| format!(", subgroup_size = {lanes}")).unwrap_or_default();
    let mut runner = Runner::new().device(Device::Vulkan(0)).check(true);
    for op in ops {
        let stored = format!("{op}\nmemref.store %r, %out[%group, %thread] : !out");
        let code = flow.replace("OP", &stored);
        let module = Module::parse(&format!(
            "!out = memref<2x{threads}xi32>
             gpu.module @m {{
               gpu.func @k(%out: !out) kernel attributes {{
                   spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [{x}, {y}, 1]{lanes}>}} {{
                 %c0 = arith.constant 0 : index
                 %c1 = arith.constant 1 : index
                 %c3 = arith.constant 3 : index
                 %five = arith.constant 5 : i32
                 %sixteen = arith.constant 16 : i32
                 %group = gpu.block_id x
                 %column = gpu.thread_id x
                 %row = gpu.thread_id y
                 %thread = affine.apply affine_map<(x, y) -> (x + y * {x})>(%column, %row)
                 %number = affine.apply affine_map<(i, g) -> (i * 14 + g * 1000 + 1)>(%thread, %group)
                 %x = arith.index_cast %number : index to i32
                 {code}
                 gpu.return
               }}
             }}"
        ))?;
        let launched = runner.launch(module, [2, 1, 1], &[Argument::Zeros]);
        launched.map_err(|error| format!("{op}\n{error}"))?;
    }
    Ok(())
}
