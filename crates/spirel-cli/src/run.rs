//! `spirel run`.

use std::fmt::Display;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use spirel::reflect::Reflection;
use spirel::run::{Argument, Device, Outcome, Runner};
use spirel_ir::grammar::MAGIC;

use crate::compile::{CompileFlags, parse_triple};
use crate::failure::{Failure, say};
use crate::progress::StatusLine;
use crate::runner_flags::RunnerFlags;
use crate::{files, npy, output, picture, profile};

/// Timed launches cannot overlap, so a host function is timed in only its last runs.
const TIMED_RUNS: NonZeroUsize = NonZeroUsize::new(5).unwrap();

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  spirel run program.mlir
  spirel run examples/saxpy.mlir --groups 16 --arg 2.0 --arg x.npy --arg y.npy --out-dir out
  spirel run kernel.mlir --groups 4,4 --arg in.png --arg zeros --check")]
pub struct Run {
    /// The MLIR file, compiled program or SPIR-V binary; standard input if it is `-` or left out
    file: Option<PathBuf>,
    /// Launch one kernel on this many workgroups; without it, a host function runs
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_triple)]
    groups: Option<[u32; 3]>,
    /// The host function
    #[arg(long, short, value_name = "NAME", default_value = "main", conflicts_with = "groups")]
    entry: String,
    /// The next argument: a .npy or .png file, a number, true, false, or zeros
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    arguments: Vec<PathBuf>,
    /// Write memref argument K to DIR/argK.npy, and result K to DIR/resultK.npy
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Set a specialization constant
    #[arg(long, value_name = "ID=VALUE", value_parser = parse_constant)]
    spec: Vec<(u32, String)>,
    /// One of `spirel devices` [default: 0, or opencl for that target, or the interpreter if there is no device]
    #[arg(long, value_name = "N|opencl[:N]|interpreter", value_parser = parse_device)]
    device: Option<Device>,
    /// Also run the interpreter, and report out-of-bounds accesses, races and differing results
    #[arg(long)]
    check: bool,
    /// Run N times, and print each kernel's median time and its share
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroUsize>,
    /// For a binary: what `spirel compile --reflect` wrote of it
    #[arg(long, value_name = "FILE", requires = "groups")]
    reflection: Option<PathBuf>,
    #[command(flatten)]
    flags: CompileFlags,
    #[command(flatten)]
    runner_flags: RunnerFlags,
}

fn parse_constant(text: &str) -> Result<(u32, String), &'static str> {
    let constant =
        text.split_once('=').and_then(|(id, value)| Some((id.parse().ok()?, value.to_owned())));
    constant.ok_or("expected a number, `=` and a value, as in 7=true")
}

pub fn parse_device(text: &str) -> Result<Device, String> {
    text.parse().map_err(|error: spirel::Error| error.message().to_owned())
}

impl Run {
    pub fn run(self) -> Result<(), Failure> {
        let input = files::read(self.file.as_deref())?;
        let arguments =
            self.arguments.iter().enumerate().map(read_argument).collect::<Result<Vec<_>, _>>()?;
        let status = StatusLine::new();
        let must_finish = self.check || self.out_dir.is_some();
        let mut stdout = Stdout { status: &status, must_finish, is_closed: false };
        let outcome = match self.execute(input, &arguments, &status, &mut stdout) {
            Err(_) if stdout.is_closed => return Ok(()),
            outcome => outcome?,
        };
        status.clear();
        outcome.notes.iter().for_each(|note| say(&format!("note: {note}\n")));
        let results =
            self.runner_flags.render(&self.entry, &outcome.results, self.out_dir.is_some())?;
        output::write(None, results.as_bytes())?;
        if self.repeat.is_some() {
            output::write(None, profile::render(&outcome.timings).as_bytes())?;
        }
        self.out_dir.as_deref().map_or(Ok(()), |directory| save(directory, &arguments, &outcome))
    }

    fn execute(
        &self,
        input: spirel_ir::Input,
        arguments: &[Argument],
        status: &StatusLine,
        output: &mut dyn Write,
    ) -> Result<Outcome, Failure> {
        let report = |progress| status.report(progress);
        let mut runner = Runner::new()
            .compiler(self.flags.compiler())
            .device(self.device.unwrap_or_default())
            .check(self.check)
            .time_launches(self.repeat.is_some())
            .on_progress(&report)
            .print_to(output);
        if self.groups.is_none() {
            runner = runner.timed_runs(TIMED_RUNS);
        }
        if let Some(times) = self.repeat {
            runner = runner.repeat(times);
        }
        for (id, value) in &self.spec {
            runner = runner.specialize(*id, value);
        }
        status.say("reading");
        let parse = |text| {
            self.flags.parse(self.file.as_deref(), text).inspect(|_| status.say("compiling"))
        };
        Ok(match (words(&input), self.groups) {
            (Some(words), Some(groups)) => match self.reflection.as_deref() {
                Some(path) => {
                    runner.launch_reflected(&words, &read_reflection(path)?, groups, arguments)?
                }
                None => runner.launch_binary(&words, groups, arguments)?,
            },
            (None, _) if self.reflection.is_some() => {
                return Err(Failure::usage(
                    "--reflection is for a SPIR-V binary, and this is none",
                ));
            }
            (Some(_), None) => {
                return Err(Failure::usage("a binary has no host function; give --groups"));
            }
            (None, Some(groups)) => runner.launch(parse(input)?, groups, arguments)?,
            (None, None) => runner.call(parse(input)?, &self.entry, arguments)?,
        })
    }
}

/// The words of a SPIR-V binary in either byte order; `None` for anything else.
fn words(bytes: &[u8]) -> Option<Vec<u32>> {
    let (words, _) = bytes.as_chunks();
    let read = [u32::from_le_bytes, u32::from_be_bytes]
        .into_iter()
        .find(|read| words.first().copied().map(read) == Some(MAGIC))?;
    Some(words.iter().copied().map(read).collect())
}

fn read_reflection(path: &Path) -> Result<Reflection, Failure> {
    let unreadable = |problem: &dyn Display| {
        Failure::input(format!("cannot read {}: {problem}", path.display()))
    };
    let json = std::fs::read_to_string(path).map_err(|error| unreadable(&error))?;
    Reflection::from_json(json.trim_start_matches('\u{FEFF}'))
        .map_err(|error| unreadable(&error.message()))
}

pub fn read_argument((position, path): (usize, &PathBuf)) -> Result<Argument, Failure> {
    match path.to_str() {
        Some("zeros") => return Ok(Argument::Zeros),
        Some(text)
            if text.parse::<f64>().is_ok()
                || text.parse::<bool>().is_ok()
                || text.starts_with("0x") && !path.exists() =>
        {
            return Ok(Argument::Literal(text.to_owned()));
        }
        _ => {}
    }
    let argument = match std::fs::read(path) {
        Ok(file) if file.starts_with(npy::MAGIC) => npy::decode(&file).map(Argument::Array),
        Ok(file) if file.starts_with(picture::MAGIC) => {
            picture::decode(&file).map(Argument::Picture).map_err(|error| error.to_string())
        }
        Ok(_) => Err("it is neither a .npy nor a PNG file".to_owned()),
        Err(error) => Err(error.to_string()),
    };
    argument.map_err(|problem| {
        Failure::input(format!(
            "cannot read argument {position} from {}: {problem}",
            path.display()
        ))
    })
}

/// If any argument was a picture, those given as one or as zeros are saved as pictures too.
fn save(directory: &Path, given: &[Argument], outcome: &Outcome) -> Result<(), Failure> {
    std::fs::create_dir_all(directory).map_err(|error| {
        Failure::input(format!("cannot create {}: {error}", directory.display()))
    })?;
    let mut outputs = output::Outputs::default();
    let mut write =
        |name: String, bytes: Vec<u8>| outputs.write(Some(&directory.join(name)), &bytes);
    let has_pictures = given.iter().any(|argument| matches!(argument, Argument::Picture(_)));
    for (&position, array) in &outcome.arguments {
        write(format!("arg{position}.npy"), npy::encode(array))?;
        if has_pictures
            && !matches!(given[position], Argument::Array(_))
            && let Ok(pixels) = array.to_picture()
        {
            let png = picture::encode(&pixels).map_err(|error| {
                Failure::input(format!("cannot write argument {position} as PNG: {error}"))
            })?;
            write(format!("arg{position}.png"), png)?;
        }
    }
    outcome.results.iter().enumerate().try_for_each(|(position, array)| {
        write(format!("result{position}.npy"), npy::encode(array))
    })?;
    outputs.commit()
}

/// Standard output, which a reader such as `head` may close early.
struct Stdout<'a> {
    status: &'a StatusLine,
    /// The run has another purpose than to print, and so goes on without a reader.
    must_finish: bool,
    /// The run was stopped for want of a reader.
    is_closed: bool,
}

impl Write for Stdout<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.status.clear();
        match io::stdout().write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.is_closed = !self.must_finish;
                if self.must_finish { Ok(bytes.len()) } else { Err(error) }
            }
            result => result,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
