//! The attribute that makes a module a compiled program.

use spirel_ir::{Attr, Module, OpRef, Result, Type, ensure};

const PROGRAM_ATTR: &str = "spirel.program";

/// What holds for all of a compiled program.
pub struct Header {
    /// A `#spirv.vce` with all that its kernels need.
    pub requires: Attr,
    /// The threads in a subgroup, if its kernels count on their number.
    pub subgroup_size: Option<u32>,
}

impl Header {
    /// The version of the format that this release writes, and the newest that it reads.
    pub const VERSION: i64 = 1;

    /// That of `top`, if it is a compiled program.
    pub fn of(top: OpRef) -> Result<Option<Self>> {
        let cx = top.cx();
        let Some(dict) = top.attr(PROGRAM_ATTR) else { return Ok(None) };
        let field = |name| dict.as_dict(cx).and_then(|_| dict.entry(cx, name));
        let malformed = || top.error(format!("has a malformed `{PROGRAM_ATTR}`"));

        let version = field("version").and_then(|version| version.as_int(cx));
        let version = version.filter(|&version| version > 0).ok_or_else(malformed)?;
        ensure!(
            version <= Self::VERSION,
            top.loc(),
            "this program has version {version}, but this release of spirel runs up to {}",
            Self::VERSION
        );
        let size = |size: Attr| size.as_int(cx).and_then(|size| u32::try_from(size).ok());
        let subgroup_size = field("subgroup_size").map(|found| size(found).ok_or_else(malformed));
        Ok(Some(Self {
            requires: field("requires").ok_or_else(malformed)?,
            subgroup_size: subgroup_size.transpose()?,
        }))
    }

    pub fn attach_to(&self, module: &mut Module) {
        let cx = module.cx();
        let version = cx.named("version", cx.int(Type::I64, Self::VERSION));
        let requires = cx.named("requires", self.requires);
        let subgroup_size = self
            .subgroup_size
            .map(|size| cx.named("subgroup_size", cx.int(Type::I64, size.into())));
        let dict = cx.dict([version, requires].into_iter().chain(subgroup_size));
        module.body.set_attr(module.op().id, PROGRAM_ATTR, Some(dict));
    }
}
