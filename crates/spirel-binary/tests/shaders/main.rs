//! Shaders from glslang compute the same on Vulkan after binary -> text -> binary, and after the general passes.
//!
//! `SPIREL_SEEDS=N` tries N random shaders. Without glslang, SPIRV-Tools or a device, the tests are
//! ignored, except in CI.

mod generate;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use spirel_binary::{ReadOptions, WriteOptions};
use spirel_ir::pass::{Catalog, Pipeline};
use spirel_ir::text::{ParseOptions, PrintOptions, parse, print};
use spirel_ir::{Context, Diagnostic, Registry, Source};
use spirel_vulkan::{Bound, Device, Dispatch, Options};
use spirel_words::shader::Shader;

static REGISTRY: Registry = Registry::new(&[&[&spirel_spirv::DIALECT]]);

static CATALOG: Catalog = Catalog(&[spirel_transforms::PASSES]);

const PASSES: &str = "inline,sroa,mem2reg,sccp,canonicalize,cse";
const INVOCATIONS: u32 = 256;
/// Flags for `spirv-opt`. The last keeps the returns and the dead blocks that `-O` takes away.
const OPTIMIZATIONS: [&[&str]; 3] =
    [&[], &["-O"], &["--ssa-rewrite", "--redundancy-elimination", "--merge-blocks"]];

fn main() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/binary/shaders");
    let written = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        Some((entry.file_name().into_string().ok()?, fs::read_to_string(entry.path()).ok()?))
    });
    let seeds = env::var("SPIREL_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(4);
    let random = (0..seeds).map(|seed| (format!("seed {seed}"), generate::shader(seed)));
    let is_installed = |program| Command::new(program).arg("--version").output().is_ok();
    let can_run = ["glslang", "spirv-opt", "spirv-val"].into_iter().all(is_installed)
        && spirel_vulkan::adapters().is_ok_and(|all| !all.is_empty());
    let ignored = !can_run && env::var_os("CI").is_none();
    let trials = written
        .chain(random)
        .map(|(name, glsl)| Trial::test(name, move || check(&glsl)).with_ignored_flag(ignored));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn check(glsl: &str) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let tool = |program: &str, arguments: &[&str]| -> Result<(), Failed> {
        let output = Command::new(program).args(arguments).current_dir(&folder).output()?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() {
            Ok(())
        } else {
            Err(format!("{program}: {said}\n{glsl}").into())
        }
    };
    fs::write(folder.path().join("in.comp"), glsl)?;
    tool("glslang", &["--target-env", "vulkan1.1", "in.comp", "-o", "plain.spv"])?;
    for flags in OPTIMIZATIONS {
        tool("spirv-opt", &[flags, &["plain.spv", "-o", "before.spv"]].concat())?;
        let before = fs::read(folder.path().join("before.spv"))?;
        let expected = results(&before)?;
        for passes in ["", PASSES] {
            // The second trip reads what the writer made of the first one's flags.
            let after = round_trip(&before, passes).and_then(|once| round_trip(&once, ""));
            let context = format!("with {flags:?} and `{passes}`\n{glsl}");
            let after = after.map_err(|error| format!("{}, {context}", error.message()))?;
            fs::write(folder.path().join("after.spv"), &after)?;
            tool("spirv-val", &["--target-env", "vulkan1.1", "after.spv"])?;
            if results(&after)? != expected {
                return Err(format!("the results differ, {context}").into());
            }
        }
    }
    Ok(())
}

fn round_trip(binary: &[u8], passes: &str) -> Result<Vec<u8>, Diagnostic> {
    let read = spirel_binary::read(&Context::new(&REGISTRY), binary, &ReadOptions::default())?;
    let source = Source::new("imported", print(read.op(), &PrintOptions::default()));
    let options = ParseOptions { no_implicit_module: true, ..ParseOptions::default() };
    let mut parsed = parse(&Context::new(&REGISTRY), &source, &options)?;
    spirel_ir::verify(parsed.op())?;
    let pipeline = Pipeline::parse(CATALOG, passes).expect("the passes exist");
    pipeline.run(&mut parsed, true, None)?;
    Ok(spirel_binary::to_bytes(&spirel_binary::write(parsed.op(), &WriteOptions::default())?))
}

/// The buffer after a launch.
fn results(binary: &[u8]) -> Result<Vec<u8>, Failed> {
    let words: Vec<_> = binary.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let shader = Shader::decode(&words)?;
    // Every buffer goes the way that it would on a discrete GPU.
    let device = Device::open(0, Options { always_stage: true, ..Options::default() })?;
    let inputs: Vec<_> = (0..INVOCATIONS).map(|at| at.wrapping_mul(2_654_435_761) >> 12).collect();
    let mut bytes = spirel_binary::to_bytes(&inputs);
    let buffer = device.buffer(&bytes)?;
    let bound = Bound {
        set: 0,
        binding: 0,
        resource: buffer.clone(),
        bytes: 0..bytes.len(),
        is_written: true,
    };
    device.dispatch(Dispatch {
        pipeline: device.pipeline(&shader, &shader.entry_points[0], &Default::default())?,
        groups: [INVOCATIONS / 64, 1, 1],
        resources: [bound].into_iter().collect(),
        push_constants: Default::default(),
        times: None,
    })?;
    device.read(&buffer, &mut bytes)?;
    Ok(bytes)
}
