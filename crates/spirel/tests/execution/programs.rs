//! Programs that are loaded once and called many times, in the interpreter and on devices.

use std::thread;

use libtest_mimic::{Failed, Trial};
use spirel::run::{Array, Buffer, Device, OpenDevice, Program, Runner};
use spirel::{Compiler, ErrorKind, Module, Target};

use crate::hosts::Host;
use crate::on_vulkan;

type Test = fn(&OpenDevice) -> Result<(), Failed>;

const TESTS: [(&str, Test); 8] = [
    ("a memref is updated in place", a_memref_is_updated_in_place),
    ("threads share a program", threads_share_a_program),
    ("results share nothing", results_share_nothing),
    ("globals keep their values", globals_keep_their_values),
    ("a converted buffer is updated too", a_converted_buffer_is_updated_too),
    ("one buffer given twice aliases", one_buffer_given_twice_aliases),
    ("a buffer outlives its device", a_buffer_outlives_its_device),
    ("errors have kinds", errors_have_kinds),
];

const SOURCE: &str = r#"
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @add(%data: memref<?xi32>, %term: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
      %i = gpu.global_id x
      %old = memref.load %data[%i] : memref<?xi32>
      %new = arith.addi %old, %term : i32
      memref.store %new, %data[%i] : memref<?xi32>
      gpu.return
    }
    gpu.func @negate(%data: memref<2xindex>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
      %i = gpu.global_id x
      %zero = arith.constant 0 : index
      %old = memref.load %data[%i] : memref<2xindex>
      %new = arith.subi %zero, %old : index
      memref.store %new, %data[%i] : memref<2xindex>
      gpu.return
    }
  }
  memref.global constant @table : memref<2xi32> = dense<[10, 20]>
  memref.global @state : memref<2xi32> = dense<[0, 100]>

  func.func @add(%data: memref<?xi32>, %term: i32) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %size = memref.dim %data, %zero : memref<?xi32>
    gpu.launch_func @kernels::@add blocks in (%size, %one, %one) threads in (%one, %one, %one)
      args(%data : memref<?xi32>, %term : i32)
    return
  }
  func.func @add_to_each(%first: memref<?xi32>, %second: memref<?xi32>) {
    %unit = arith.constant 1 : i32
    func.call @add(%first, %unit) : (memref<?xi32>, i32) -> ()
    func.call @add(%second, %unit) : (memref<?xi32>, i32) -> ()
    return
  }
  func.func @aliases(%data: memref<2xi32>) -> (memref<2xi32>, memref<2xi32>, memref<2xi32>, memref<2xi32>) {
    %table = memref.get_global @table : memref<2xi32>
    %fresh = memref.alloc() : memref<2xi32>
    memref.copy %data, %fresh : memref<2xi32> to memref<2xi32>
    return %data, %table, %fresh, %fresh : memref<2xi32>, memref<2xi32>, memref<2xi32>, memref<2xi32>
  }
  func.func @count() -> memref<2xi32> {
    %unit = arith.constant 1 : i32
    %state = memref.get_global @state : memref<2xi32>
    %any = memref.cast %state : memref<2xi32> to memref<?xi32>
    func.call @add(%any, %unit) : (memref<?xi32>, i32) -> ()
    return %state : memref<2xi32>
  }
  func.func @insist(%holds: i1) -> i1 {
    cf.assert %holds, "it must hold"
    vector.print %holds : i1
    return %holds : i1
  }
  func.func @hoard(%size: index) {
    %all = memref.alloc(%size) : memref<?xf64>
    return
  }
}"#;

/// It has no globals, so its calls overlap.
const PURE: &str = "
func.func @step(%x: tensor<3xi32>) -> tensor<3xi32> {
  %weights = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %empty = tensor.empty() : tensor<3xi32>
  %y = linalg.add ins(%x, %weights : tensor<3xi32>, tensor<3xi32>) outs(%empty : tensor<3xi32>) -> tensor<3xi32>
  return %y : tensor<3xi32>
}";

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (name, test) in TESTS {
        for host in [Host::Interpreter, Host::Vulkan, Host::OpenCl] {
            trials.push(
                host.trial(format!("program: {name},"), move || test(&host.device().open()?)),
            );
        }
    }
    trials.push(on_vulkan(
        "program: errors of devices have kinds".into(),
        errors_of_devices_have_kinds,
    ));
    trials.push(on_vulkan(
        "program: a buffer moves between devices".into(),
        a_buffer_moves_between_devices,
    ));
    trials.push(on_vulkan("program: each repeat starts afresh".into(), each_repeat_starts_afresh));
    trials
}

fn load(device: &OpenDevice, source: &str) -> spirel::Result<Program> {
    device.load(Module::parse(source)?, &Compiler::new())
}

fn upload(device: &OpenDevice, numbers: &[i32]) -> spirel::Result<Buffer> {
    device.upload(&Array::from_slice(&[numbers.len()], numbers)?)
}

fn read(buffer: &Buffer) -> spirel::Result<Vec<i32>> {
    buffer.read()?.to_vec()
}

#[track_caller]
fn kind<T: std::fmt::Debug>(result: spirel::Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}

fn a_memref_is_updated_in_place(device: &OpenDevice) -> Result<(), Failed> {
    let program = load(device, SOURCE)?;
    let data = upload(device, &[1, 2, 3])?;
    program.call("add", &[&data, &10])?;
    assert_eq!(read(&data)?, [11, 12, 13]);
    program.launch("add", [2, 1, 1], &[&data, &100])?;
    assert_eq!(read(&data)?, [111, 112, 13]);
    Ok(())
}

fn threads_share_a_program(device: &OpenDevice) -> Result<(), Failed> {
    let program = &load(device, PURE)?;
    let shared = &upload(device, &[0, 0, 0])?;
    let count_to = |steps: i32| {
        let mut x = shared.clone();
        for step in 1..=steps {
            x = program.call("step", &[&x])?.remove(0);
            if step % 16 == 0 {
                assert_eq!(read(&x)?, [step, 2 * step, 3 * step]);
            }
        }
        read(&x)
    };
    let counts = [40, 50, 60, 70];
    let results = thread::scope(|scope| {
        let threads = counts.map(|steps| scope.spawn(move || count_to(steps)));
        threads.map(|thread| thread.join().unwrap())
    });
    for (result, steps) in results.into_iter().zip(counts) {
        assert_eq!(result?, [steps, 2 * steps, 3 * steps]);
    }
    assert_eq!(read(shared)?, [0, 0, 0]);
    Ok(())
}

fn results_share_nothing(device: &OpenDevice) -> Result<(), Failed> {
    let program = load(device, SOURCE)?;
    let data = upload(device, &[1, 2])?;
    for _ in 0..2 {
        let results = program.call("aliases", &[&data])?;
        for result in &results {
            program.call("add", &[result, &5])?;
        }
        let found: Vec<_> = results.iter().map(read).collect::<Result<_, _>>()?;
        assert_eq!(found, [[6, 7], [15, 25], [6, 7], [6, 7]]);
    }
    assert_eq!(read(&data)?, [1, 2]);
    Ok(())
}

fn globals_keep_their_values(device: &OpenDevice) -> Result<(), Failed> {
    let program = load(device, SOURCE)?;
    let count = || read(&program.call("count", &[])?[0]);
    let mut seen = thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(count));
        threads.map(|thread| thread.join().unwrap().unwrap())
    });
    seen.sort();
    assert_eq!(seen, [[1, 101], [2, 102], [3, 103], [4, 104]]);
    Ok(())
}

fn a_converted_buffer_is_updated_too(device: &OpenDevice) -> Result<(), Failed> {
    let program = load(device, SOURCE)?;
    // `index` has 64 bits on the host, and 32 in a kernel.
    let narrow = upload(device, &[1, -2])?;
    let wide = device.upload(&Array::from_slice(&[2], &[3_i64, -4])?)?;
    program.launch("negate", [1, 1, 1], &[&narrow])?;
    program.launch("kernels::negate", [1, 1, 1], &[&wide])?;
    assert_eq!(read(&narrow)?, [-1, 2]);
    assert_eq!(wide.read()?.to_vec::<i64>()?, [-3, 4]);
    Ok(())
}

fn one_buffer_given_twice_aliases(device: &OpenDevice) -> Result<(), Failed> {
    let data = upload(device, &[1, 2])?;
    load(device, SOURCE)?.call("add_to_each", &[&data, &data.clone()])?;
    assert_eq!(read(&data)?, [3, 4]);
    Ok(())
}

fn a_buffer_outlives_its_device(like: &OpenDevice) -> Result<(), Failed> {
    let device = if like.target().is_some() { Device::Vulkan(0) } else { Device::Interpreter };
    let x = Array::from_slice(&[3], &[1, 1, 1])?;
    let y = load(&device.open()?, PURE)?.call("step", &[&x])?.remove(0);
    assert_eq!(thread::spawn(move || read(&y)).join().unwrap()?, [2, 3, 4]);
    Ok(())
}

fn errors_have_kinds(device: &OpenDevice) -> Result<(), Failed> {
    let program = load(device, SOURCE)?;
    let floats = device.upload(&Array::from_slice(&[1], &[1.0_f32])?)?;
    assert_eq!(kind(program.call("missing", &[])), ErrorKind::Argument);
    assert_eq!(kind(program.launch("missing", [1, 1, 1], &[])), ErrorKind::Argument);
    assert_eq!(kind(program.call("add", &[&1])), ErrorKind::Argument);
    assert_eq!(kind(program.call("add", &[&floats, &1])), ErrorKind::Argument);
    assert_eq!(kind(program.call("hoard", &[&(1_i64 << 40)])), ErrorKind::OutOfMemory);
    assert_eq!(
        kind(load(device, "func.func @f(%x: i128) { return }")?.call("f", &[&1])),
        ErrorKind::Unsupported
    );

    let failed = program.call("insist", &[&false]).unwrap_err();
    assert_eq!(failed.kind(), ErrorKind::Execution);
    let line = SOURCE.lines().position(|line| line.contains("cf.assert")).unwrap() + 1;
    assert_eq!(failed.location().unwrap().line, line);

    // The program is none the worse for all that.
    let mut printed = Vec::new();
    let results = program.call_printing("insist", &[&true], &mut printed)?;
    assert_eq!(results[0].read()?.bytes(), [1]);
    assert_eq!(printed, b"1\n");
    Ok(())
}

fn errors_of_devices_have_kinds() -> Result<(), Failed> {
    assert_eq!(kind(Device::Vulkan(999).open()), ErrorKind::NoDevice);
    let device = Device::Vulkan(0).open()?;
    let data = upload(&device, &[0])?;
    let too_many = [1, u32::MAX, 1];
    assert_eq!(
        kind(load(&device, SOURCE)?.launch("add", too_many, &[&data, &1])),
        ErrorKind::Unsupported
    );

    let for_opencl =
        device.load(Module::parse(SOURCE)?, &Compiler::new().target(Target::OpenCl2_2))?;
    assert_eq!(kind(for_opencl.call("add", &[&data, &1])), ErrorKind::Unsupported);

    let refused =
        "gpu.module @kernels { gpu.func @wide(%x: memref<1xi128>) kernel { gpu.return } }";
    assert_eq!(kind(load(&device, refused)), ErrorKind::Compile);
    assert_eq!(kind(Runner::new().launch_binary(&[1, 2, 3], [1, 1, 1], &[])), ErrorKind::Parse);
    Ok(())
}

fn a_buffer_moves_between_devices() -> Result<(), Failed> {
    let data = upload(&Device::Vulkan(0).open()?, &[0])?;
    for device in [Device::Vulkan(0), Device::Interpreter, Device::Vulkan(0)] {
        load(&device.open()?, SOURCE)?.call("add", &[&data, &1])?;
    }
    assert_eq!(read(&data)?, [3]);
    Ok(())
}

fn each_repeat_starts_afresh() -> Result<(), Failed> {
    let checked = SOURCE.replace(
        "    return %state :",
        "    %zero = arith.constant 0 : index
             %count = memref.load %state[%zero] : memref<2xi32>
             %is_first = arith.cmpi eq, %count, %unit : i32
             cf.assert %is_first, \"an earlier run has left its state\"
             return %state :",
    );
    let mut runner = Runner::new().device(Device::Vulkan(0)).repeat(3.try_into()?);
    let outcome = runner.call(Module::parse(&checked)?, "count", &[])?;
    assert_eq!(outcome.results[0].to_vec::<i32>()?, [1, 101]);
    assert_eq!(outcome.timings[0].launches.len(), 3);
    Ok(())
}
