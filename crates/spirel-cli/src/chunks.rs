//! What `opt` and `translate` share: their files, and the inputs within one file.

use std::ops::Range;
use std::path::PathBuf;

use spirel_bytecode::{NEWEST_VERSION, WriteOptions};
use spirel_compiler::REGISTRY;
use spirel_ir::text::{ParseOptions, PrintLimits, PrintOptions};
use spirel_ir::{Context, Module, Source};

use crate::expectations;
use crate::failure::Failure;
use crate::output::{self, Output, Outputs};

const MARKER: &str = "// -----";

#[derive(clap::Args)]
pub struct ToolFlags {
    /// The input; standard input if it is `-` or left out
    pub file: Option<PathBuf>,
    /// The output; standard output if it is `-` or left out
    #[arg(short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Treat each part between two marker lines as an input of its own
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = MARKER)]
    pub split_input_file: Option<String>,
    /// What to write between the outputs of those parts
    #[arg(long, value_name = "MARKER", default_value = MARKER)]
    pub output_split_marker: String,
    /// Succeed if the errors are those that `expected-error` comments announce
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all", value_parser = ["all", "only-expected"])]
    pub verify_diagnostics: Option<String>,
    /// Put no `builtin.module` around the input
    #[arg(long)]
    pub no_implicit_module: bool,
    /// Accept ops, types and attributes of unknown dialects, in generic form
    #[arg(long)]
    pub allow_unregistered_dialect: bool,
    /// Write MLIR bytecode in place of text
    #[arg(long)]
    pub emit_bytecode: bool,
    /// Write an older version of bytecode [default: 6, the newest]
    #[arg(long, value_name = "N", requires = "emit_bytecode", value_parser = clap::value_parser!(u64).range(..=NEWEST_VERSION))]
    pub emit_bytecode_version: Option<u64>,
    /// Print all ops in generic form
    #[arg(long)]
    pub mlir_print_op_generic: bool,
    /// Print locations
    #[arg(long)]
    pub mlir_print_debuginfo: bool,
    /// Print maps, sets and locations where they are used, with no aliases
    #[arg(long)]
    pub mlir_print_local_scope: bool,
    /// Print `dense_resource<__elided__>` for a constant of more than N elements
    #[arg(long, value_name = "N")]
    pub mlir_elide_elementsattrs_if_larger: Option<u64>,
    /// Leave out the bytes of a resource that take more than N characters
    #[arg(long, value_name = "N")]
    pub mlir_elide_resource_strings_if_larger: Option<u64>,
    /// Print a constant of more than N elements in hex; -1 for none [default: 100]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub mlir_print_elementsattrs_with_hex_if_larger: Option<i64>,
    /// Accepted for MLIR's sake; an error shows its line, and never the op
    #[arg(long, hide = true)]
    pub mlir_print_op_on_diagnostic: bool,
    /// Accepted for MLIR's sake; an error never has a stack trace
    #[arg(long, hide = true)]
    pub mlir_print_stacktrace_on_diagnostic: bool,
    /// Accepted for MLIR's sake; printing never verifies
    #[arg(long, hide = true)]
    pub mlir_print_assume_verified: bool,
    /// Use one thread
    #[arg(long)]
    pub mlir_disable_threading: bool,
}

impl ToolFlags {
    pub fn context(&self) -> Context {
        Context::with_threads(
            &REGISTRY,
            self.mlir_disable_threading.then_some(std::num::NonZeroUsize::MIN),
        )
    }

    pub fn print_limits(&self) -> PrintLimits {
        let usual = PrintLimits::default();
        let decimal_elements = self.mlir_print_elementsattrs_with_hex_if_larger;
        PrintLimits {
            decimal_elements: decimal_elements
                .map_or(usual.decimal_elements, |most| most.try_into().unwrap_or(u64::MAX)),
            elements: self.mlir_elide_elementsattrs_if_larger.unwrap_or(usual.elements),
            resource_characters: self
                .mlir_elide_resource_strings_if_larger
                .unwrap_or(usual.resource_characters),
        }
    }

    pub fn print_options<'a>(&self, source: &'a Source) -> PrintOptions<'a> {
        PrintOptions {
            generic: self.mlir_print_op_generic,
            local_scope: self.mlir_print_local_scope,
            locations: self.mlir_print_debuginfo.then_some(source),
            written_locations: false,
            limits: self.print_limits(),
        }
    }

    /// Refuses to write bytecode to a terminal.
    pub fn check_output(&self) -> Result<(), Failure> {
        if self.emit_bytecode && output::is_terminal(self.output.as_deref()) {
            return Err(Failure::usage("bytecode is of no use on a terminal; give -o FILE"));
        }
        Ok(())
    }

    /// Writes `module` as bytecode. An op with no `loc(...)` gets its place in `source`.
    pub fn write_bytecode(
        &self,
        module: &Module,
        source: Option<&Source>,
        output: &mut Output,
    ) -> spirel_ir::Result {
        let version = self.emit_bytecode_version.unwrap_or(NEWEST_VERSION);
        let bytecode = spirel_bytecode::encode(module.op(), &WriteOptions { version, source })?;
        bytecode.write_to(output).expect("an output keeps its failure for the end");
        Ok(())
    }

    /// Has `process` write the output of each input in `source`. The output is among those returned,
    /// which the caller commits.
    pub fn for_each_input(
        &self,
        source: &Source,
        mut process: impl FnMut(&Context, &ParseOptions, &mut Output) -> spirel_ir::Result,
    ) -> Result<Outputs, Failure> {
        let mut output = Output::new(self.output.as_deref());
        let mut errors = String::new();
        for (number, range) in self.ranges(source.text()).into_iter().enumerate() {
            let options = ParseOptions {
                allow_unregistered: self.allow_unregistered_dialect,
                no_implicit_module: self.no_implicit_module,
                range: Some(range.clone()),
            };
            let cx = self.context();
            if number > 0 {
                output.add(format!("{}\n", self.output_split_marker).as_bytes());
            }
            let outcome = process(&cx, &options, &mut output);
            let problems = match self.verify_diagnostics.as_deref() {
                Some(which) => {
                    expectations::check(&cx, source, range, outcome.as_ref().err(), which == "all")
                }
                None => outcome
                    .as_ref()
                    .err()
                    .map(|error| error.render(&cx, source))
                    .unwrap_or_default(),
            };
            errors += &problems;
        }
        // The parts that worked are shown, but no file gets half a result.
        let mut outputs = Outputs::default();
        if errors.is_empty() || self.output.is_none() {
            outputs.stage(output)?;
        }
        if errors.is_empty() { Ok(outputs) } else { Err(Failure::rendered(errors)) }
    }

    /// Frees `module`, unless the process is about to end, which frees it all at once.
    pub fn release(&self, module: Module) {
        if self.split_input_file.is_none() {
            std::mem::forget(module);
        }
    }

    fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        let mut start = 0;
        for (at, marker) in self
            .split_input_file
            .iter()
            .filter(|marker| !marker.is_empty())
            .flat_map(|marker| text.match_indices(marker.as_str()))
        {
            // A longer rule of dashes is a comment.
            if !text[at + marker.len()..].starts_with('-') {
                ranges.push(start..at);
                start = at + marker.len();
            }
        }
        ranges.push(start..text.len());
        ranges
    }
}
