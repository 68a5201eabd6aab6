//! Every schedule of the programs in `tests/schedules`, against the interpreter.
//!
//! The device runs those for its own kind and those for the other. A program's `ARGS:` line has the
//! shape of each argument, and its type unless that is `f32`.

use std::fs;
use std::path::Path;
use std::time::Duration;

use half::f16;
use libtest_mimic::{Failed, Trial};
use spirel::run::{Argument, Array, Device, Scalar, Tuner};
use spirel::{Compiler, DeviceKind, Module};

pub fn trials() -> Vec<Trial> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/schedules");
    let mut trials = Vec::new();
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        for kind in [DeviceKind::Cpu, DeviceKind::DiscreteGpu] {
            let name =
                format!("schedules::{} [{kind:?}]", path.file_stem().unwrap_or_default().display());
            let path = path.clone();
            trials.push(crate::on_vulkan(name, move || try_all(&path, kind)));
        }
    }
    trials
}

fn try_all(path: &Path, kind: DeviceKind) -> Result<(), Failed> {
    let text = fs::read_to_string(path)?;
    let shapes =
        text.lines().find_map(|line| line.strip_prefix("// ARGS: ")).ok_or("it has no ARGS")?;
    let mut random = fastrand::Rng::with_seed(1);
    let arguments = shapes
        .split(' ')
        .map(|shape| argument(shape, &mut random))
        .collect::<Result<Vec<_>, _>>()?;
    let target = Device::Vulkan(0).open()?.target().ok_or("a Vulkan device has a target")?;
    // Where a driver caps loops, a sum of dynamic length is split, and may have only one schedule.
    let may_have_one = text.contains('?') && target.to_json().contains("loop_iterations");
    let tuned = Tuner::new()
        .compiler(Compiler::new().target_description(target.kind(kind)))
        .budget(Duration::MAX)
        .check(true)
        .tune(&Module::open(path)?, "main", &arguments)?;
    assert!((tuned.tried > 1 || may_have_one) && tuned.untried == 0, "{tuned:?}");
    Ok(())
}

/// Random numbers of a shape such as `3x4xi8`.
fn argument(text: &str, random: &mut fastrand::Rng) -> Result<Argument, Failed> {
    let shape: Vec<usize> = text.split('x').map_while(|size| size.parse().ok()).collect();
    let mut bytes = Vec::new();
    let scalar = match text.rsplit('x').next() {
        Some("f16") => Scalar::Float(16),
        Some("i8") => Scalar::Signed(8),
        Some("i32") => Scalar::Signed(32),
        _ => Scalar::Float(32),
    };
    for _ in 0..shape.iter().product() {
        let float = random.f32() * 4.0 - 2.0;
        match scalar {
            Scalar::Float(16) => bytes.extend(f16::from_f32(float).to_le_bytes()),
            Scalar::Signed(8) => bytes.push(random.u8(..)),
            Scalar::Signed(32) => bytes.extend(random.i32(..).to_le_bytes()),
            _ => bytes.extend(float.to_le_bytes()),
        }
    }
    Ok(Array::new(scalar, &shape, bytes)?.into())
}
