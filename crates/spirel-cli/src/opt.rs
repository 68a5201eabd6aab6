//! `spirel opt`.

use std::time::Instant;

use spirel_bytecode::read_module;
use spirel_compiler::{PASSES, REGISTRY};
use spirel_ir::pass::Pipeline;
use spirel_ir::text::print_to;

use crate::chunks::ToolFlags;
use crate::failure::Failure;
use crate::trace::{Trace, TraceFlags};
use crate::{files, output};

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
        let pipeline = match &self.pass_pipeline {
            Some(_) if !flagged.is_empty() => {
                return Err(Failure::usage("give passes either as flags or in --pass-pipeline"));
            }
            Some(text) => Pipeline::parse(PASSES, text).map_err(Failure::usage)?,
            None => flagged,
        };
        self.tool.check_output()?;
        let source = files::read_source(self.tool.file.as_deref())?;
        let printing = self.tool.print_options(&source);
        let trace = Trace::new(self.trace, printing)?;
        let outcome = self.tool.for_each_input(&source, |cx, reading, output| {
            let start = Instant::now();
            let mut module = read_module(cx, &source, reading)?;
            spirel_ir::verify(module.op())?;
            trace.add_time("Parser", start.elapsed());
            pipeline.run(&mut module, self.verify_each, trace.observer())?;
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
