//! `spirel tune`.

use std::path::PathBuf;
use std::time::Duration;

use spirel::run::{Device, Tuner};

use crate::compile::CompileFlags;
use crate::failure::{Failure, say};
use crate::progress::StatusLine;
use crate::run::{parse_device, read_argument};
use crate::{files, output};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  spirel tune model.mlir --arg x.npy -o tuning.json
  spirel run model.mlir --arg x.npy --tuning tuning.json")]
pub struct Tune {
    /// The MLIR file; standard input if it is `-` or left out
    file: Option<PathBuf>,
    /// The tuning file; standard output if it is `-` or left out
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The host function
    #[arg(long, value_name = "NAME", default_value = "main")]
    entry: String,
    /// The next argument: a .npy or .png file, a number, true, false, or zeros
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    arguments: Vec<PathBuf>,
    /// About how long to try schedules
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    budget: Duration,
    /// One of `spirel devices` [default: 0]
    #[arg(long, value_name = "N", value_parser = parse_device)]
    device: Option<Device>,
    /// Compare the results of each schedule with the interpreter's
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    flags: CompileFlags,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds")
}

impl Tune {
    pub fn run(self) -> Result<(), Failure> {
        let file = self.file.as_deref();
        let module = self.flags.parse(file, files::read(file)?)?;
        let arguments =
            self.arguments.iter().enumerate().map(read_argument).collect::<Result<Vec<_>, _>>()?;
        let status = StatusLine::new();
        status.say("timing the usual schedules");
        let tuned = Tuner::new()
            .compiler(self.flags.compiler())
            .device(self.device.unwrap_or_default())
            .budget(self.budget)
            .check(self.check)
            .on_progress(&|progress| status.report(progress))
            .tune(&module, &self.entry, &arguments)?;
        status.clear();
        let [before, after] = [tuned.before, tuned.after].map(|time| time.as_secs_f64() * 1e3);
        say(&format!(
            "note: tried {} of {} schedules; the launches of a call take {after:.3} ms, and took {before:.3} ms\n",
            tuned.tried,
            tuned.tried + tuned.untried,
        ));
        output::write(self.output.as_deref(), tuned.tuning.to_json().as_bytes())
    }
}
