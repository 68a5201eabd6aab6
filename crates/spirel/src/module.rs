//! A module of MLIR: reading, printing and running passes.

use std::fmt;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use spirel_bytecode::WriteOptions;
use spirel_ir::pass::Pipeline;
use spirel_ir::text::{self, ParseOptions};
use spirel_ir::{Context, Diagnostic, Input, Source};

use crate::{Error, ErrorKind, Result};
use spirel_compiler::{PASSES, REGISTRY};

/// Verified IR, with the source that its errors point into.
///
/// ```
/// let mut module = spirel::Module::parse("func.func @f(%x: i32) -> i32 { return %x : i32 }")?;
/// module.run_passes("func.func(cse)")?;
/// assert!(module.to_string().contains("return %arg0 : i32"));
/// # Ok::<(), spirel::Error>(())
/// ```
#[derive(Clone)]
pub struct Module {
    pub(crate) ir: spirel_ir::Module,
    pub(crate) source: Arc<Source>,
}

/// How to read a [`Module`].
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    name: Option<String>,
    allow_unregistered_dialects: bool,
    threads: Option<NonZeroUsize>,
}

/// How to print a [`Module`].
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    generic: bool,
    locations: bool,
}

impl ReadOptions {
    /// The file name in errors; `<input>` by default.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Accepts ops, types and attributes of unknown dialects, in generic form.
    #[must_use]
    pub fn allow_unregistered_dialects(self, allow: bool) -> Self {
        Self { allow_unregistered_dialects: allow, ..self }
    }

    /// The most threads for all work on the module; by default, one for each core.
    /// Small modules start none, and no result depends on their number.
    #[must_use]
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    pub(crate) fn context(&self) -> Context {
        Context::with_threads(&REGISTRY, self.threads)
    }
}

impl PrintOptions {
    /// Prints all ops in generic form.
    #[must_use]
    pub fn generic(self, generic: bool) -> Self {
        Self { generic, ..self }
    }

    /// Prints each op's location.
    #[must_use]
    pub fn locations(self, locations: bool) -> Self {
        Self { locations, ..self }
    }
}

impl Module {
    /// Reads and verifies MLIR text.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_with(text, &ReadOptions::default())
    }

    /// Reads and verifies a file of MLIR text or bytecode.
    ///
    /// On Unix, a file of 16 MiB or more is mapped, so that its weights take no memory. While the
    /// module or anything made from it lives, such a file may be removed or renamed over, but must
    /// not be edited in place. Where it might be, read it and use [`Module::parse_with`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ReadOptions::default())
    }

    /// The same with options. Errors call the file by its path, unless the options have a name.
    pub fn open_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        let input = Input::open(path).map_err(|error| {
            Error::new(format!("cannot read {}: {error}", path.display())).with_kind(ErrorKind::Io)
        })?;
        let mut options = options.clone();
        options.name.get_or_insert_with(|| path.display().to_string());
        Self::parse_input(input, &options)
    }

    /// Reads and verifies MLIR bytecode, or text in UTF-8 or in what its byte order mark says.
    pub fn parse_with(bytes: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<Self> {
        Self::parse_input(bytes.into().into(), options)
    }

    /// For the command line, which looks at an input before it knows it for MLIR.
    #[doc(hidden)]
    pub fn parse_input(input: Input, options: &ReadOptions) -> Result<Self> {
        let cx = options.context();
        let unread = Source::new(options.name.as_deref().unwrap_or("<input>"), "");
        let source = Source::decode(unread.name(), input)
            .map_err(|error| Error::at(&error, &cx, &unread).with_kind(ErrorKind::Parse))?;
        let reading = ParseOptions {
            allow_unregistered: options.allow_unregistered_dialects,
            ..ParseOptions::default()
        };
        let ir = spirel_bytecode::read_module(&cx, &source, &reading)
            .map_err(|error| Error::at(&error, &cx, &source).with_kind(ErrorKind::Parse))?;
        Self::verified(ir, Arc::new(source))
    }

    /// Imports a SPIR-V binary of either byte order, as a `spirv.module`. A binary has no lines, so
    /// errors in it have no [location](Error::location).
    pub fn import(bytes: &[u8]) -> Result<Self> {
        let cx = ReadOptions::default().context();
        let ir = spirel_binary::read(&cx, bytes, &Default::default())
            .map_err(|error| Error::new(error.message()).with_kind(ErrorKind::Parse))?;
        Ok(Self { ir, source: Arc::new(Source::new("<binary>", "")) })
    }

    /// Writes the binary of a module that is one `spirv.module`, or holds just one. To get
    /// there from a kernel, use a [`Compiler`](crate::Compiler).
    pub fn serialize(&self) -> Result<Vec<u32>> {
        let top = self.ir.op();
        let mut modules = [top]
            .into_iter()
            .chain(top.region(0).blocks().flat_map(|block| block.ops()))
            .filter(|op| op.kind() == spirel_spirv::Module::KIND);
        match (modules.next(), modules.next()) {
            (Some(only), None) => spirel_binary::write(only, &Default::default())
                .map_err(|error| self.error(&error).with_kind(ErrorKind::Compile)),
            _ => Err(Error::new("only a module with exactly one `spirv.module` can be serialized")
                .with_kind(ErrorKind::Argument)),
        }
    }

    pub(crate) fn verified(ir: spirel_ir::Module, source: Arc<Source>) -> Result<Self> {
        let module = Self { ir, source };
        spirel_ir::verify(module.ir.op())
            .map_err(|error| module.error(&error).with_kind(ErrorKind::Invalid))?;
        Ok(module)
    }

    /// Runs passes, given as for `spirel opt --pass-pipeline`. If that fails, nothing has changed.
    pub fn run_passes(&mut self, pipeline: &str) -> Result<()> {
        let pipeline = Pipeline::parse(PASSES, pipeline)
            .map_err(|problem| Error::new(problem).with_kind(ErrorKind::Argument))?;
        let mut ir = self.ir.clone();
        pipeline
            .anchored_in(ir.op().name())
            .run(&mut ir, true, None)
            .map_err(|error| self.error(&error).with_kind(ErrorKind::Compile))?;
        self.ir = ir;
        Ok(())
    }

    /// The module as text. [`ToString::to_string`] gives the same with default options.
    pub fn print(&self, options: &PrintOptions) -> String {
        let locations = options.locations.then_some(&*self.source);
        text::print(
            self.ir.op(),
            &text::PrintOptions { generic: options.generic, locations, ..Default::default() },
        )
    }

    /// Writes the module as MLIR bytecode, with its locations and resources. Weights are streamed.
    ///
    /// ```
    /// # use spirel::{Module, ReadOptions};
    /// let module = Module::parse("func.func private @f(i32)")?;
    /// let mut bytes = Vec::new();
    /// module.write_bytecode(&mut bytes)?;
    /// let again = Module::parse_with(bytes, &ReadOptions::default())?;
    /// assert_eq!(again.to_string(), module.to_string());
    /// # Ok::<(), spirel::Error>(())
    /// ```
    pub fn write_bytecode(&self, out: &mut impl Write) -> Result<()> {
        let options = WriteOptions { source: Some(&self.source), ..WriteOptions::default() };
        let bytecode = spirel_bytecode::encode(self.ir.op(), &options)
            .map_err(|error| self.error(&error).with_kind(ErrorKind::Argument))?;
        bytecode.write_to(out).map_err(|error| {
            Error::new(format!("cannot write the bytecode: {error}")).with_kind(ErrorKind::Io)
        })
    }

    pub(crate) fn error(&self, diagnostic: &Diagnostic) -> Error {
        Error::at(diagnostic, self.ir.cx(), &self.source)
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.print(&PrintOptions::default()))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Module").field("name", &self.source.name()).finish_non_exhaustive()
    }
}
