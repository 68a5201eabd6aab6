//! `spirel translate`.

use spirel_binary::{ReadOptions, WriteOptions};
use spirel_bytecode::read_module;
use spirel_ir::text::{ParseOptions, PrintOptions, print_to};
use spirel_ir::{Context, Module, Source, builtin, ensure};

use crate::chunks::ToolFlags;
use crate::failure::Failure;
use crate::files;
use crate::output::Output;

#[derive(clap::Args)]
#[command(
    args_override_self = true,
    after_help = "\
Examples:
  spirel translate --no-implicit-module --serialize-spirv module.mlir -o module.spv
  spirel translate --deserialize-spirv shader.spv"
)]
pub struct Translate {
    #[command(flatten)]
    direction: Direction,
    /// When reading a binary, build `spirv.mlir.selection` and `spirv.mlir.loop`
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_value = "true", default_missing_value = "true", value_parser = clap::builder::BoolishValueParser::new())]
    spirv_structurize_control_flow: std::primitive::bool,
    /// When writing a binary, add an `OpLine` for each op
    #[arg(long)]
    spirv_emit_lines: bool,
    /// Also write each binary to a file whose name begins with this
    #[arg(long, value_name = "PREFIX")]
    spirv_save_validation_files_with_prefix: Option<String>,
    #[command(flatten)]
    tool: ToolFlags,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Direction {
    /// Write a `spirv.module` as a binary
    #[arg(long, conflicts_with = "emit_bytecode")]
    serialize_spirv: bool,
    /// Read a binary, and print it as a `spirv.module`
    #[arg(long)]
    deserialize_spirv: bool,
    /// Write a `spirv.module` as a binary, read that, and print it
    #[arg(long)]
    test_spirv_roundtrip: bool,
    /// The same, with `OpLine`s in the binary
    #[arg(long)]
    test_spirv_roundtrip_debug: bool,
}

impl Translate {
    pub fn run(self) -> Result<(), Failure> {
        self.tool.check_output()?;
        let path = self.tool.file.as_deref();
        if self.direction.deserialize_spirv {
            let mut output = Output::new(self.tool.output.as_deref());
            self.import(&files::read_briefly(path)?, &mut output).map_err(|error| {
                Failure::rendered(format!(
                    "{}: error: {}\n",
                    files::input_name(path),
                    error.message()
                ))
            })?;
            return output.finish();
        }
        let source = files::read_source(path)?;
        let mut saved = Vec::new();
        let mut outputs = self.tool.for_each_input(&source, |cx, options, output| {
            let words = self.export(cx, &source, options)?;
            let binary: &[u8] = bytemuck::cast_slice(&words);
            if let Some(prefix) = &self.spirv_save_validation_files_with_prefix {
                saved.push((format!("{prefix}{}.spv", saved.len()), binary.to_vec()));
            }
            if !self.direction.serialize_spirv {
                return self.import(binary, output);
            }
            output.add(binary);
            Ok(())
        })?;
        for (name, binary) in &saved {
            outputs.write(Some(name.as_ref()), binary)?;
        }
        outputs.commit()
    }

    fn export(
        &self,
        cx: &Context,
        source: &Source,
        options: &ParseOptions,
    ) -> spirel_ir::Result<Vec<u32>> {
        let module = read_module(cx, source, options)?;
        spirel_ir::verify(module.op())?;
        let wants_lines = self.spirv_emit_lines || self.direction.test_spirv_roundtrip_debug;
        let options = WriteOptions { lines: wants_lines.then_some(source), unnamed: false };
        let words = spirel_binary::write(only_member(&module)?, &options)?;
        self.tool.release(module);
        Ok(words)
    }

    fn import(&self, binary: &[u8], output: &mut Output) -> spirel_ir::Result {
        let options = ReadOptions { structurize: self.spirv_structurize_control_flow };
        let module = spirel_binary::read(&self.tool.context(), binary, &options)?;
        let style = PrintOptions {
            generic: self.tool.mlir_print_op_generic,
            local_scope: true,
            written_locations: true,
            locations: None,
            limits: self.tool.print_limits(),
        };
        if self.tool.emit_bytecode {
            self.tool.write_bytecode(&module, None, output)?;
        } else {
            print_to(module.op(), &style, &mut |text| output.add(text));
        }
        self.tool.release(module);
        Ok(())
    }
}

/// The op inside any `builtin.module`s, each of which must hold just one.
fn only_member(module: &Module) -> spirel_ir::Result<spirel_ir::OpRef<'_>> {
    let mut op = module.op();
    while op.kind() == builtin::ModuleOp::KIND {
        let contents = op.region(0).block();
        let first = contents
            .first()
            .ok_or_else(|| op.loc().error("there is no `spirv.module` to write"))?;
        let last = contents.last().unwrap_or(first);
        ensure!(
            first.id == last.id,
            last,
            "follows another op, but one binary holds one `spirv.module`"
        );
        op = first;
    }
    Ok(op)
}
