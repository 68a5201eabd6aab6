//! The flags of `mlir-runner`, which `spirel run` takes too.

use std::ffi::OsString;

use spirel::run::{Array, Scalar};

use crate::failure::Failure;
use crate::results;

#[derive(clap::Args)]
pub struct RunnerFlags {
    /// Expect one result of this type, or none, and print it as `mlir-runner` does
    #[arg(long, value_name = "TYPE", conflicts_with = "groups")]
    entry_point_result: Option<ResultType>,
    /// Accepted for MLIR's sake; the functions of its runner libraries are built in
    #[arg(long, value_name = "FILES", hide = true)]
    shared_libs: Vec<OsString>,
    /// Accepted for MLIR's sake; a module at the top is never wrapped in another
    #[arg(long, hide = true)]
    no_implicit_module: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ResultType {
    F32,
    I32,
    I64,
    Void,
}

/// Respells the flags that LLVM's tools take with either number of dashes.
pub fn normalize(arguments: &mut [OsString]) {
    for word in arguments.iter_mut().take_while(|word| *word != "--") {
        let Some(flag) = word.to_str().and_then(|word| word.strip_prefix('-')) else { continue };
        let flag = flag.trim_start_matches('-');
        match flag.split('=').next() {
            Some("entry-point-result" | "shared-libs" | "no-implicit-module") => {
                *word = format!("--{flag}").into()
            }
            Some("e" | "O0" | "O1" | "O2" | "O3") => *word = format!("-{flag}").into(),
            _ => {}
        }
    }
}

impl RunnerFlags {
    /// What to print of the `results` of `entry`. `are_saved` says that they go to files.
    pub fn render(
        &self,
        entry: &str,
        results: &[Array],
        are_saved: bool,
    ) -> Result<String, Failure> {
        let Some(wanted) = self.entry_point_result else {
            return Ok(if are_saved { String::new() } else { results::render(results) });
        };
        let only = match results {
            [only] if only.shape().is_empty() => Some(only),
            _ => None,
        };
        match (wanted, only.map(|only| (only, only.scalar()))) {
            (ResultType::Void, _) if results.is_empty() => Ok(String::new()),
            (ResultType::F32, Some((only, Scalar::Float(32)))) => {
                Ok(scientific(only.to_vec()?[0]) + "\n")
            }
            (ResultType::I32, Some((_, Scalar::Signed(32))))
            | (ResultType::I64, Some((_, Scalar::Signed(64)))) => Ok(results::render(results)),
            _ => Err(Failure::input(format!(
                "@{entry} does not return what --entry-point-result says"
            ))),
        }
    }
}

/// C's `%e`, whose exponent has a sign and two digits.
fn scientific(number: f32) -> String {
    let text = format!("{number:.6e}");
    match text
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => text.to_lowercase(),
    }
}
