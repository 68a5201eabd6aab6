//! `spirel compile`, and the flags that `spirel run` shares with it.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use spirel::reflect::Reflection;
use spirel::{Binary, Compiler, Module, ReadOptions, Target, TargetDescription, Tuning};
use spirel_ir::Input;

use crate::failure::Failure;
use crate::files;
use crate::output::{Output, Outputs};
use crate::progress::StatusLine;
use crate::trace::{Trace, TraceFlags};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  spirel compile examples/matmul.mlir -o matmul.spv
  spirel compile examples/saxpy.mlir -o saxpy.spv --target vulkan1.1 --reflect saxpy.json
  spirel compile examples/saxpy.mlir --emit mlir
  spirel compile examples/classifier.mlir --emit program -o classifier.mlirbc")]
pub struct Compile {
    /// The MLIR file; standard input if it is `-` or left out
    file: Option<PathBuf>,
    /// The output; standard output if it is `-` or left out
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write
    #[arg(long, default_value = "spv")]
    emit: Emit,
    /// Also write, as JSON, all that a host needs to launch the kernels
    #[arg(long, value_name = "FILE")]
    reflect: Option<PathBuf>,
    #[command(flatten)]
    flags: CompileFlags,
    #[command(flatten)]
    trace: TraceFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Emit {
    /// A SPIR-V binary
    Spv,
    /// The same module in the SPIR-V dialect
    Mlir,
    /// The same as MLIR bytecode
    Bytecode,
    /// The source of a shader for a browser; the target is then webgpu
    Wgsl,
    /// Host code, kernels and weights in one file, which `spirel run` runs without compiling
    Program,
}

#[derive(clap::Args)]
pub struct CompileFlags {
    /// vulkan1.0 to vulkan1.4, opencl1.2 to opencl2.2, webgpu, or a file from `spirel devices --json` [default: the module's, or vulkan1.3]
    #[arg(long, value_name = "ENV|FILE", value_parser = parse_target)]
    pub target: Option<TargetDescription>,
    /// Only this kernel
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,
    /// The workgroup size, whatever the module says
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_triple)]
    pub workgroup_size: Option<[u32; 3]>,
    /// -O0 turns optimization off
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=3))]
    pub level: u8,
    /// Put lines and names in the binary: those of each `loc(...)`, or else of FILE
    #[arg(short = 'g')]
    pub debug_info: bool,
    /// Treat all float ops as if they had fastmath<fast>
    #[arg(long)]
    pub fast_math: bool,
    /// Compute f64 in f32 within kernels; buffers keep their layout
    #[arg(long)]
    pub f64_as_f32: bool,
    /// Pass scalar arguments in push constants, and not in a buffer each
    #[arg(long)]
    pub push_constants: bool,
    /// Take the schedules of kernels from this file of `spirel tune`
    #[arg(long, value_name = "FILE", value_parser = read_tuning)]
    pub tuning: Option<Tuning>,
    /// The most threads to compile with [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

fn parse_target(name: &str) -> Result<TargetDescription, String> {
    name.parse().map_err(|error: spirel::Error| error.message().to_owned())
}

fn read_tuning(path: &str) -> Result<Tuning, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read it: {error}"))?;
    // PowerShell saves the output of a command as UTF-16, with a byte order mark.
    let (json, _, _) = encoding_rs::UTF_8.decode(&bytes);
    Tuning::from_json(&json).map_err(|error| format!("it is no tuning file: {}", error.message()))
}

/// One to three positive numbers; those left out are 1.
pub fn parse_triple(text: &str) -> Result<[u32; 3], String> {
    let mut triple = [1; 3];
    let mut parts = text.split(',');
    for (slot, part) in triple.iter_mut().zip(&mut parts) {
        *slot = part
            .trim()
            .parse()
            .ok()
            .filter(|&size| size > 0)
            .ok_or(format!("`{part}` is no positive number"))?;
    }
    if parts.next().is_none() {
        Ok(triple)
    } else {
        Err("there are at most three numbers".to_owned())
    }
}

impl CompileFlags {
    pub fn compiler(&self) -> Compiler {
        let mut compiler = Compiler::new()
            .optimize(self.level > 0)
            .debug_info(self.debug_info)
            .fast_math(self.fast_math)
            .f64_as_f32(self.f64_as_f32)
            .push_constants(self.push_constants);
        compiler = self.target.iter().cloned().fold(compiler, Compiler::target_description);
        compiler = self.workgroup_size.into_iter().fold(compiler, Compiler::workgroup_size);
        compiler = self.tuning.iter().cloned().fold(compiler, Compiler::tuning);
        self.kernel.iter().fold(compiler, Compiler::kernel)
    }

    /// The module in `input`, which was read from `path`.
    pub fn parse(&self, path: Option<&Path>, input: Input) -> Result<Module, Failure> {
        let options = ReadOptions::default().name(files::input_name(path));
        Ok(Module::parse_input(
            input,
            &self.threads.into_iter().fold(options, ReadOptions::threads),
        )?)
    }
}

impl Compile {
    pub fn run(self) -> Result<(), Failure> {
        let file = self.file.as_deref();
        let output = self.output.as_deref();
        let is_text = matches!(self.emit, Emit::Mlir | Emit::Wgsl);
        if !is_text && output.is_none() && std::io::stdout().is_terminal() {
            return Err(Failure::usage(
                "a binary is of no use on a terminal; give -o FILE, or --emit mlir",
            ));
        }
        if self.emit == Emit::Program && (self.reflect.is_some() || self.flags.kernel.is_some()) {
            return Err(Failure::usage(
                "a program holds all its kernels and their reflection, so it takes neither --kernel nor --reflect",
            ));
        }
        let trace = Arc::new(Trace::new(self.trace, Default::default())?);
        let mut compiler = self.flags.compiler();
        if self.emit == Emit::Wgsl && self.flags.target.is_none() {
            compiler = compiler.target(Target::WebGpu);
        }
        if trace.is_on() {
            compiler = compiler.observer(trace.clone());
        }

        let start = Instant::now();
        let input = files::read_briefly(file)?;
        if self.emit == Emit::Program {
            return write_program(&self.flags, file, input, &compiler, &trace, output);
        }
        let module = self.flags.parse(file, input)?;
        trace.add_time("Parser", start.elapsed());
        let product = match self.emit {
            Emit::Spv => Product::Binary(compiler.compile(module)?),
            Emit::Mlir => {
                let (module, reflection) = compiler.lower(module)?;
                Product::Bytes(module.to_string().into_bytes(), reflection)
            }
            Emit::Bytecode => {
                let (module, reflection) = compiler.lower(module)?;
                let mut bytes = Vec::new();
                module.write_bytecode(&mut bytes)?;
                Product::Bytes(bytes, reflection)
            }
            Emit::Wgsl => {
                let wgsl = compiler.compile(module)?.to_wgsl()?;
                Product::Bytes(wgsl.text.into_bytes(), wgsl.reflection)
            }
            Emit::Program => unreachable!("a program has been written"),
        };
        // What no step took went into reflection, verifying and writing.
        trace.add_time("Output", start.elapsed().saturating_sub(trace.total()));
        trace.finish();

        let json = self.reflect.as_deref().map(|path| (path, product.reflection().to_json()));
        let mut all: Vec<_> =
            json.iter().map(|(path, json)| (Some(*path), json.as_bytes())).collect();
        all.push((output, product.bytes()));
        // Standard output comes last, since it cannot be taken back.
        all.sort_by_key(|&(path, _)| files::file(path).is_none());
        let mut outputs = Outputs::default();
        all.into_iter().try_for_each(|(path, bytes)| outputs.write(path, bytes))?;
        outputs.commit()
    }
}

/// What a compile leaves to write.
enum Product {
    Binary(Binary),
    Bytes(Vec<u8>, Reflection),
}

impl Product {
    fn bytes(&self) -> &[u8] {
        match self {
            // A binary may have either byte order, so its words need no copy.
            Self::Binary(binary) => bytemuck::cast_slice(binary.words()),
            Self::Bytes(bytes, _) => bytes,
        }
    }

    fn reflection(&self) -> &Reflection {
        match self {
            Self::Binary(binary) => binary.reflection(),
            Self::Bytes(_, reflection) => reflection,
        }
    }
}

/// It streams the weights, which may be gigabytes.
fn write_program(
    flags: &CompileFlags,
    file: Option<&Path>,
    input: Input,
    compiler: &Compiler,
    trace: &Trace,
    output: Option<&Path>,
) -> Result<(), Failure> {
    let status = StatusLine::new();
    if trace.is_on() {
        status.clear();
    }
    let start = Instant::now();
    status.say("reading");
    let module = flags.parse(file, input)?;
    trace.add_time("Parser", start.elapsed());
    status.say("compiling");
    let program = compiler.program(module)?;
    status.say("writing");
    let mut output = Output::new(output);
    program.write_bytecode(&mut output)?;
    trace.add_time("Output", start.elapsed().saturating_sub(trace.total()));
    trace.finish();
    output.finish()
}
