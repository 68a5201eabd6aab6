//! `spirel opt`.

use std::time::Instant;

use spirel_bytecode::read_module;
use spirel_compiler::{PASSES, REGISTRY};
use spirel_ir::pass::Pipeline;
use spirel_ir::text::print_to;

use crate::chunks::ToolFlags;
use crate::failure::{Failure, say};
use crate::trace::{Trace, TraceFlags};
use crate::{files, output, roundtrip};

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Opt {
    #[command(flatten)]
    tool: ToolFlags,
    /// The passes to run, as in `builtin.module(func.func(canonicalize, cse))`
    #[arg(long, short = 'p', value_name = "PIPELINE")]
    pass_pipeline: Option<String>,
    /// Verify the IR after each pass
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_value = "true", default_missing_value = "true", value_parser = clap::builder::BoolishValueParser::new())]
    verify_each: std::primitive::bool,
    /// Check that the input reads back as it was from both forms of text, and from bytecode
    #[arg(long)]
    verify_roundtrip: bool,
    /// Print the pipeline on standard error before it runs
    #[arg(long)]
    dump_pass_pipeline: bool,
    /// Print the IR as a pass that fails has left it
    #[arg(long)]
    mlir_print_ir_after_failure: bool,
    /// Print the whole module before and after a pass, and not only the op that it runs on
    #[arg(long)]
    mlir_print_ir_module_scope: bool,
    /// List the passes, and stop
    #[arg(long)]
    list_passes: bool,
    /// List the known dialects, and stop
    #[arg(long)]
    show_dialects: bool,
    #[command(flatten)]
    trace: TraceFlags,
}

impl Opt {
    /// `flagged` holds the passes that were given as flags.
    pub fn run(self, flagged: Pipeline) -> Result<(), Failure> {
        if self.show_dialects {
            let mut names: Vec<_> = REGISTRY.dialects().map(|dialect| dialect.name).collect();
            names.sort_unstable();
            return output::write(
                None,
                format!("Available Dialects: {}\n", names.join(",")).as_bytes(),
            );
        }
        if self.list_passes {
            return output::write(None, crate::mlir_flags::pass_help().as_bytes());
        }
        let pipeline = match &self.pass_pipeline {
            Some(_) if !flagged.is_empty() => {
                return Err(Failure::usage("give passes either as flags or in --pass-pipeline"));
            }
            Some(text) => Pipeline::parse(PASSES, text).map_err(Failure::usage)?,
            None => flagged,
        };
        if self.dump_pass_pipeline {
            say(&(pipeline.to_text("builtin.module") + "\n"));
        }
        self.tool.check_output()?;
        let source = files::read_source(self.tool.file.as_deref())?;
        let printing = self.tool.print_options(&source);
        let trace =
            Trace::new(self.trace, printing)?.print_failures(self.mlir_print_ir_after_failure);
        let outcome = self.tool.for_each_input(&source, |cx, reading, output| {
            let start = Instant::now();
            let mut module = read_module(cx, &source, reading)?;
            spirel_ir::verify(module.op())?;
            trace.add_time("Parser", start.elapsed());
            if self.verify_roundtrip {
                roundtrip::verify(&module, reading)?;
            }
            if self.mlir_print_ir_module_scope {
                trace.run_at_module_scope(&pipeline, &mut module, self.verify_each)?;
            } else {
                pipeline.run(&mut module, self.verify_each, trace.observer())?;
            }
            let start = Instant::now();
            if self.tool.emit_bytecode {
                self.tool.write_bytecode(&module, Some(&source), output)?;
            } else {
                print_to(module.op(), &printing, &mut |text| output.add(text));
                output.add(b"\n");
            }
            trace.add_time("Output", start.elapsed());
            self.tool.release(module);
            Ok(())
        });
        trace.finish();
        outcome?.commit()
    }
}
