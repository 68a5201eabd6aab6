//! From a binary to WGSL, through naga.

use naga::back::wgsl::{WriterFlags, write_string};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use rustc_hash::FxHashSet;

use crate::reflect::Reflection;
use crate::{Binary, Error, ErrorKind, Result};

/// The text of a shader for a browser, and how to launch its kernels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wgsl {
    /// The source, for `createShaderModule`.
    pub text: String,
    /// That of the binary, but with another name for each entry point that WGSL cannot call so.
    pub reflection: Reflection,
}

impl Binary {
    /// The same kernels in WGSL. The binary must be one for [`Target::WebGpu`](crate::Target::WebGpu).
    ///
    /// ```
    /// use spirel::{Compiler, Module, Target};
    ///
    /// let module = Module::parse("gpu.module @kernels { gpu.func @idle2() kernel { gpu.return } }")?;
    /// let wgsl = Compiler::new().target(Target::WebGpu).compile(module)?.to_wgsl()?;
    /// assert!(wgsl.text.contains("fn idle2()"));
    /// # Ok::<(), spirel::Error>(())
    /// ```
    pub fn to_wgsl(&self) -> Result<Wgsl> {
        if !self.is_for_webgpu {
            let error = Error::new("only the target `webgpu` can be written as WGSL");
            return Err(error.with_kind(ErrorKind::Argument));
        }
        let words = self.words().iter().copied();
        let frontend = naga::front::spv::Frontend::new(words, &Default::default());
        let mut module = frontend.parse().map_err(|error| refusal(&error))?;
        // naga would rename an entry point that ends in a digit, so it is given other names.
        for (number, entry_point) in module.entry_points.iter_mut().enumerate() {
            entry_point.name = stand_in(number);
        }
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
        let info = validator.validate(&module).map_err(|error| refusal(error.as_inner()))?;
        let text = write_string(&module, &info, WriterFlags::empty());
        Ok(with_names(&text.map_err(|error| refusal(&error))?, self.reflection().clone()))
    }
}

const STAND_IN: &str = "spirel_entry_point_";

fn stand_in(number: usize) -> String {
    format!("{STAND_IN}{number}x")
}

/// Gives each entry point in `text` the name that it has in `reflection`, or one close to that.
fn with_names(text: &str, mut reflection: Reflection) -> Wgsl {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut taken: FxHashSet<String> =
        text.split(|letter| !is_in_name(letter)).map(str::to_owned).collect();
    for kernel in &mut reflection.kernels {
        let mut name = kernel.entry_point.replace(|letter| !is_in_name(letter), "_");
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            name.insert_str(0, "kernel_");
        }
        while naga::keywords::wgsl::RESERVED.contains(&&*name) || !taken.insert(name.clone()) {
            name.push('_');
        }
        kernel.entry_point = name;
    }

    let mut pieces = text.split(STAND_IN);
    let mut named = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let numbered = piece.split_once('x').and_then(|(number, rest)| {
            Some((reflection.kernels.get(number.parse::<usize>().ok()?)?, rest))
        });
        match numbered {
            Some((kernel, rest)) => named.extend([&*kernel.entry_point, rest]),
            None => named.extend([STAND_IN, piece]),
        }
    }
    Wgsl { text: named, reflection }
}

fn refusal(error: &dyn std::error::Error) -> Error {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    let causes: String = causes.map(|cause| format!(": {cause}")).collect();
    Error::new(format!("naga cannot translate the binary: {error}{causes}"))
        .with_kind(ErrorKind::Compile)
}
