//! Compiled programs: stored, loaded, refused, and run from their launch plan.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use spirel::run::plan::{Binding, Contents, LaunchPlan, Slice, Step};
use spirel::run::{Array, Device, OpenDevice, Progress, Runner};
use spirel::{Compiler, ErrorKind, Module, ReadOptions, TargetDescription};
use spirel_vulkan as vulkan;
use spirel_words::shader::Shader;

use crate::message;

/// Looks rows up in a table, and then takes three steps that each need all of the one before.
const MODEL: &str = r#"
    #same = affine_map<(i, j) -> (i, j)>
    func.func @main(%ids: tensor<?xi32>) -> tensor<?x2xi32> {
      %table = arith.constant dense_resource<table> : tensor<2x2xi32>
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %zero = arith.constant 0 : i32
      %count = tensor.dim %ids, %c0 : tensor<?xi32>
      %empty = tensor.empty(%count) : tensor<?x2xi32>
      %rows = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, #same], iterator_types = ["parallel", "parallel"]}
          ins(%ids : tensor<?xi32>) outs(%empty : tensor<?x2xi32>) {
      ^bb0(%id: i32, %unused: i32):
        %row = arith.index_cast %id : i32 to index
        %is_known = arith.cmpi ult, %row, %c2 : index
        cf.assert %is_known, "no such row"
        %column = linalg.index 1 : index
        %x = tensor.extract %table[%row, %column] : tensor<2x2xi32>
        linalg.yield %x : i32
      } -> tensor<?x2xi32>
      %zeros = linalg.fill ins(%zero : i32) outs(%empty : tensor<?x2xi32>) -> tensor<?x2xi32>
      %once = linalg.matmul ins(%rows, %table : tensor<?x2xi32>, tensor<2x2xi32>) outs(%zeros : tensor<?x2xi32>) -> tensor<?x2xi32>
      %twice = linalg.matmul ins(%once, %table : tensor<?x2xi32>, tensor<2x2xi32>) outs(%zeros : tensor<?x2xi32>) -> tensor<?x2xi32>
      return %twice : tensor<?x2xi32>
    }
    {-# dialect_resources: { builtin: { table: "0x0400000001000000020000000300000004000000" } } #-}"#;

/// The rows of the table's cube.
const ROWS: [[i32; 2]; 2] = [[37, 54], [81, 118]];

fn ids(numbers: &[i32]) -> Array {
    Array::from_slice(&[numbers.len()], numbers).unwrap()
}

fn compiled(text: &str) -> Module {
    Compiler::new().program(Module::parse(text).unwrap()).unwrap()
}

/// None on a machine that has none, except in CI.
fn gpu() -> Option<OpenDevice> {
    let opened = Device::Vulkan(0).open();
    (opened.is_ok() || std::env::var_os("CI").is_some()).then(|| opened.unwrap())
}

/// A compiler that counts how often a step of the host's, and one of the kernels', has run.
fn counting() -> (Compiler, [Arc<AtomicUsize>; 2]) {
    let counts = [(); 2].map(|()| Arc::new(AtomicUsize::new(0)));
    let mut compiler = Compiler::new();
    for (step, count) in ["spirel-bufferize", "spirel-simplify"].into_iter().zip(counts.clone()) {
        compiler = compiler.pass_after(step, move |_| {
            count.fetch_add(1, Ordering::Relaxed);
            Ok(())
        });
    }
    (compiler, counts)
}

#[test]
fn a_stored_program_runs_with_no_step_of_the_compiler() {
    let Some(device) = gpu() else { return };
    let mut file = Vec::new();
    compiled(MODEL).write_bytecode(&mut file).unwrap();
    let (compiler, counts) = counting();
    let stored = Module::parse_with(file, &ReadOptions::default()).unwrap();
    let program = device.load(stored, &compiler).unwrap();
    // Later calls get the buffers and the recordings of earlier ones.
    for row in [0, 1, 1, 0, 0, 1] {
        let results = program.call("main", &[&ids(&[row, 1])]).unwrap();
        let expected = [ROWS[row as usize], ROWS[1]].concat();
        assert_eq!(results[0].read().unwrap().to_vec::<i32>().unwrap(), expected);
    }
    assert_eq!(counts.map(|count| count.load(Ordering::Relaxed)), [0, 0]);
}

#[test]
fn a_stored_program_hands_back_memrefs_but_no_tensors() {
    if gpu().is_none() {
        return;
    }
    let text = "func.func @main(%x: tensor<2xi32>, %y: memref<2xi32>) {
                  %squares = arith.muli %x, %x : tensor<2xi32>
                  bufferization.materialize_in_destination %squares in writable %y : (tensor<2xi32>, memref<2xi32>) -> ()
                  return
                }";
    let arguments = [ids(&[3, 4]).into(), ids(&[0, 0]).into()];
    let outcome = Runner::new().call(compiled(text), "main", &arguments).unwrap();
    assert_eq!(outcome.arguments, [(1, ids(&[9, 16]))].into());
}

#[test]
fn later_runs_start_from_the_arguments_although_those_stay_on_the_device() {
    if gpu().is_none() {
        return;
    }
    let text = r#"func.func @main(%step: memref<512xi32>, %sum: memref<512xi32>) {
                    linalg.add ins(%sum, %step : memref<512xi32>, memref<512xi32>) outs(%sum : memref<512xi32>)
                    %first = affine.load %sum[0] : memref<512xi32>
                    %three = arith.constant 3 : i32
                    %is_fresh = arith.cmpi eq, %first, %three : i32
                    cf.assert %is_fresh, "an earlier run shows"
                    return
                  }"#;
    let arguments = [ids(&[1; 512]).into(), ids(&[2; 512]).into()];
    let mut runner = Runner::new().repeat(6.try_into().unwrap()).timed_runs(2.try_into().unwrap());
    let outcome = runner.call(Module::parse(text).unwrap(), "main", &arguments).unwrap();
    assert_eq!(outcome.timings[0].launches.len(), 2);
}

#[test]
fn each_step_runs_once_on_the_way_to_a_device() {
    let Some(device) = gpu() else { return };
    let text = "func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
                  %y = arith.muli %x, %x : tensor<2xi32>
                  return %y : tensor<2xi32>
                }";
    let (compiler, counts) = counting();
    let program = device.load(Module::parse(text).unwrap(), &compiler).unwrap();
    program.call("main", &[&ids(&[1, 2])]).unwrap();
    assert_eq!(counts.map(|count| count.load(Ordering::Relaxed)), [1, 1]);
}

#[test]
fn a_newer_program_is_refused_by_its_number() {
    let newer = Module::parse("module attributes {spirel.program = {version = 2}} {}").unwrap();
    let expected = "this program has version 2, but this release of spirel runs up to 1";
    let interpreter = Device::Interpreter.open().unwrap();
    assert_eq!(message(interpreter.load(newer.clone(), &Compiler::new())), expected);
    assert_eq!(message(Runner::new().call(newer.clone(), "main", &[])), expected);
    assert_eq!(message(LaunchPlan::new(newer, "main", &[])), expected);
}

#[test]
fn a_damaged_kernel_never_reaches_the_driver() {
    let Some(device) = gpu() else { return };
    let damaged = compiled(MODEL).to_string().replacen(r"\03\02#\07\00", r"\03\02#\07\01", 1);
    let error = device.load(Module::parse(&damaged).unwrap(), &Compiler::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Parse);
    assert!(error.message().contains("is damaged"), "{error}");
}

#[test]
fn a_device_that_lacks_what_a_program_needs_is_named_when_it_loads() {
    let Some(device) = gpu() else { return };
    let kernel = |threads: u32| {
        format!(
            "gpu.module @kernels {{
               gpu.func @sum(%data: memref<f32>) kernel attributes {{known_block_size = array<i32: {threads}, 1, 1>}} {{
                 %x = memref.load %data[] : memref<f32>
                 %sum = gpu.subgroup_reduce add %x : (f32) -> f32
                 memref.store %sum, %data[] : memref<f32>
                 gpu.return
               }}
             }}"
        )
    };
    let refusal = |program: Module| {
        let error = device.load(program, &Compiler::new()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        error.message().to_owned()
    };
    assert!(refusal(compiled(&kernel(1 << 20))).contains("the workgroup size along x is 1048576"));

    let mut json: serde_json::Value = device.target().unwrap().to_json().parse().unwrap();
    json["subgroups"] = serde_json::json!({"size": 2, "min_size": 2, "max_size": 2});
    let other = TargetDescription::from_json(&json.to_string()).unwrap();
    let program =
        Compiler::new().target_description(other).program(Module::parse(&kernel(2)).unwrap());
    assert!(refusal(program.unwrap()).ends_with("lacks subgroups of 2 threads"));
}

#[test]
fn progress_reaches_all_kernels_and_all_weights() {
    if gpu().is_none() {
        return;
    }
    let reports = Mutex::new(Vec::new());
    let report = |progress| reports.lock().unwrap().push(progress);
    let module = Module::parse(MODEL).unwrap();
    Runner::new().on_progress(&report).call(module, "main", &[ids(&[0]).into()]).unwrap();
    let reports = reports.into_inner().unwrap();
    let is_last_kernel =
        |it: &Progress| matches!(it, Progress::Kernels { done, total } if done == total);
    assert!(reports.iter().any(is_last_kernel), "{reports:?}");
    assert!(matches!(reports.last(), Some(Progress::Weights { done, total }) if done == total));
}

/// Follows `plan` as a host would, and returns the bytes of each buffer.
fn follow(plan: &LaunchPlan, argument: &Array) -> Vec<Vec<u8>> {
    let device = vulkan::Device::open(0, vulkan::Options::default()).unwrap();
    let mut buffers = Vec::new();
    for storage in &plan.buffers {
        let fill = |bytes: &mut [u8]| match &storage.contents {
            Contents::Zeros => bytes.fill(0),
            Contents::Argument(0) => bytes.copy_from_slice(argument.bytes()),
            Contents::Constant(constant) => constant.copy_to(bytes),
            _ => bytes.fill(0xAB),
        };
        buffers.push(device.buffer_with(storage.bytes, fill).unwrap());
    }
    let region = |slice: &Slice| vulkan::Region {
        buffer: Arc::clone(&buffers[slice.buffer]),
        offset: slice.bytes.start,
    };
    let bind = |binding: &Binding| vulkan::Bound {
        set: binding.set,
        binding: binding.binding,
        resource: Arc::clone(&buffers[binding.slice.buffer]),
        bytes: binding.slice.bytes.clone(),
        is_written: binding.is_written,
    };
    for step in &plan.steps {
        match step {
            Step::Dispatch(dispatch) => {
                let kernel = &plan.kernels[dispatch.kernel];
                let shader = Shader::decode(&kernel.words).unwrap();
                let entry = shader.entry_point(&kernel.reflection.entry_point).unwrap();
                device.dispatch(vulkan::Dispatch {
                    pipeline: device.pipeline(&shader, entry, &BTreeMap::new()).unwrap(),
                    groups: dispatch.groups,
                    resources: dispatch.bindings.iter().map(bind).collect(),
                    push_constants: dispatch.push_constants[..].into(),
                    times: None,
                })
            }
            Step::Copy { to, from } => device.copy(region(to), region(from), from.bytes.len()),
            _ => unreachable!("there is no other step"),
        }
        .unwrap();
    }
    let read = |(buffer, storage): (_, &spirel::run::plan::Storage)| {
        let mut bytes = vec![0; storage.bytes];
        device.read(buffer, &mut bytes).unwrap();
        bytes
    };
    buffers.iter().zip(&plan.buffers).map(read).collect()
}

#[test]
fn a_host_that_follows_the_plan_gets_the_results_and_the_failures() {
    let plan = LaunchPlan::new(compiled(MODEL), "main", &[ids(&[0; 3]).into()]).unwrap();
    let ([result], [check]) = (&plan.results[..], &plan.checks[..]) else { panic!("{plan:?}") };
    assert_eq!(result.shape, [3, 2]);
    if gpu().is_none() {
        return;
    }
    let status =
        |buffers: &[Vec<u8>]| u32::from_le_bytes(buffers[check.buffer][..].try_into().unwrap());

    let buffers = follow(&plan, &ids(&[1, 0, 1]));
    let expected = Array::from_slice(&[3, 2], &[ROWS[1], ROWS[0], ROWS[1]].concat()).unwrap();
    assert_eq!(buffers[result.buffer], expected.bytes());
    assert_eq!(status(&buffers), 0);
    assert_eq!(check.failures[&status(&follow(&plan, &ids(&[1, 2, 1])))], "no such row");
}

#[test]
fn there_is_no_plan_where_the_host_needs_the_numbers() {
    let text = "func.func @main(%x: tensor<2xi32>) -> i32 {
                  %c0 = arith.constant 0 : index
                  %first = tensor.extract %x[%c0] : tensor<2xi32>
                  return %first : i32
                }";
    let refusal = message(LaunchPlan::new(compiled(text), "main", &[ids(&[1, 2]).into()]));
    assert!(
        refusal.contains("host code needs numbers that only the device will have"),
        "{refusal}"
    );
}
