//! Dialects, and the set of them that a context knows.

use super::{EnumDef, LazyDef, OpDef, OpKind, RecordDef, VerifyFn};
use crate::text::{Parser, Printer};
use crate::{Attr, Builder, Context, Loc, NamedAttr, OpRef, Result, Type, Value};

/// The ops of one `ops!`.
pub type Family = &'static [(OpKind, &'static LazyDef)];

/// Reads the type with this mnemonic, or returns `None` if the dialect has no such type.
pub type ParseTypeFn = fn(&mut Parser, &str) -> Result<Option<Type>>;
/// Builds a constant of this value and type, or returns `None` if the dialect has no op for it.
pub type ConstantFn = fn(&mut Builder, Attr, Type) -> Option<Value>;
/// Checks an attribute on a function's argument or result, which has this type.
pub type VerifySignatureAttrFn = fn(OpRef, Type, NamedAttr, bool) -> Result;

pub struct Dialect {
    pub name: &'static str,
    pub families: &'static [Family],
    pub enums: &'static [&'static EnumDef],
    pub attrs: &'static [&'static RecordDef],
    pub types: &'static [&'static RecordDef],
    /// For types that have a variant of their own in `TypeData`.
    pub parse_type: Option<ParseTypeFn>,
    pub print_type: Option<fn(&mut Printer, Type)>,
    /// Builds the constant that one of its ops folded to.
    pub constant: Option<ConstantFn>,
    /// Checks any op that has an attribute with this dialect's prefix.
    pub verify_attrs: Option<VerifyFn>,
    /// Checks an attribute with this dialect's prefix on a function's argument or result.
    pub verify_signature_attr: Option<VerifySignatureAttrFn>,
    /// Ops that are gone, with what to write instead.
    pub renamed: &'static [(&'static str, &'static str)],
    /// Only a few of its ops are declared. Its other ops, and all its types and attributes, count as
    /// those of a dialect that is not registered.
    pub is_partial: bool,
}

impl Dialect {
    /// A dialect with nothing in it, to complete with `..`.
    pub const fn named(name: &'static str) -> Self {
        Self {
            name,
            families: &[],
            enums: &[],
            attrs: &[],
            types: &[],
            parse_type: None,
            print_type: None,
            constant: None,
            verify_attrs: None,
            verify_signature_attr: None,
            renamed: &[],
            is_partial: false,
        }
    }

    pub fn ops(&self) -> impl Iterator<Item = &'static OpDef> + use<> {
        self.families.iter().flat_map(|family| family.iter().map(|&(_, def)| **def))
    }
}

/// Over twice the number of ops.
const OP_SLOTS: usize = 2048;

pub struct Registry {
    groups: &'static [&'static [&'static Dialect]],
    /// A hash table with linear probing, which is filled when spirel is compiled.
    ops: [Option<&'static LazyDef>; OP_SLOTS],
}

impl Registry {
    /// The builtin dialect, and those in `groups`.
    pub const fn new(groups: &'static [&'static [&'static Dialect]]) -> Self {
        let mut registry = Self { groups, ops: [None; OP_SLOTS] };
        registry.add(&crate::builtin::DIALECT);
        let mut groups = groups;
        while let [group, later @ ..] = groups {
            let mut dialects = *group;
            while let [dialect, later @ ..] = dialects {
                registry.add(dialect);
                dialects = later;
            }
            groups = later;
        }
        registry
    }

    const fn add(&mut self, dialect: &Dialect) {
        let mut families = dialect.families;
        while let [family, later @ ..] = families {
            let mut ops = *family;
            while let [(kind, def), later @ ..] = ops {
                let mut slot = kind.slot(OP_SLOTS);
                while self.ops[slot].is_some() {
                    slot = (slot + 1) % OP_SLOTS;
                }
                self.ops[slot] = Some(def);
                ops = later;
            }
            families = later;
        }
    }

    pub fn dialects(&self) -> impl Iterator<Item = &'static Dialect> + use<> {
        let others = self.groups.iter().flat_map(|group| group.iter().copied());
        [&crate::builtin::DIALECT].into_iter().chain(others)
    }

    pub fn dialect(&self, name: &str) -> Option<&'static Dialect> {
        self.dialects().find(|dialect| dialect.name == name)
    }

    /// The dialect of this name, unless it [`is_partial`](Dialect::is_partial).
    pub fn complete_dialect(&self, name: &str) -> Option<&'static Dialect> {
        self.dialect(name).filter(|dialect| !dialect.is_partial)
    }

    #[inline]
    pub fn op(&self, name: &str) -> Option<&'static OpDef> {
        let kind = OpKind::of(name);
        let mut slot = kind.slot(OP_SLOTS);
        loop {
            let def = **self.ops[slot]?;
            if def.kind == kind {
                return crate::text::is_same(def.name, name).then_some(def);
            }
            slot = (slot + 1) % OP_SLOTS;
        }
    }

    /// The error for the type or attribute `name` of a dialect that is not complete here.
    pub(crate) fn unknown_dialect(&self, prefix: &str, name: &str, loc: Loc) -> crate::Diagnostic {
        if self.dialect(prefix).is_some() {
            return loc.error(format!(
                "spirel has only a few ops of the dialect `{prefix}`, and no `{name}`"
            ));
        }
        let advice = how_to_remove(prefix).map_or(String::new(), |advice| format!("; {advice}"));
        loc.error(format!("spirel has no dialect `{prefix}`, which `{name}` is of{advice}"))
    }

    /// The error for an op that no dialect declares.
    pub(crate) fn unknown_op(&self, name: &str, loc: Loc) -> crate::Diagnostic {
        let (prefix, rest) = name.split_once('.').unwrap_or((name, ""));
        let renamed =
            self.dialects().flat_map(|dialect| dialect.renamed).find(|(old, _)| *old == name);
        let all = self.dialects().flat_map(Dialect::ops).map(|def| def.name);
        let advice = if let Some((_, new)) = renamed {
            format!("; it is now written {new}")
        } else if prefix == "spv" {
            format!("; the dialect is now called `spirv`, so write `spirv.{rest}`")
        } else if let Some(advice) = how_to_remove(prefix) {
            format!(": spirel has no dialect `{prefix}`; {advice}")
        } else if self.dialect(prefix).is_some_and(|dialect| dialect.is_partial) {
            let known = all.filter(|name| name.split('.').next() == Some(prefix));
            format!(
                ": of this dialect, spirel has only `{}`",
                known.collect::<Vec<_>>().join("`, `")
            )
        } else if let Some(nearest) = crate::nearest_name(name, all) {
            format!("; did you mean `{nearest}`?")
        } else if self.dialect(prefix).is_none() && !rest.is_empty() {
            format!(": spirel has no dialect `{prefix}`")
        } else {
            String::new()
        };
        loc.error(format!("unknown op `{name}`{advice}"))
    }
}

/// Which upstream passes rewrite a dialect of the front ends into those that spirel reads.
fn how_to_remove(dialect: &str) -> Option<&'static str> {
    Some(match dialect {
        "tosa" => {
            "remove it with `mlir-opt --tosa-to-linalg-pipeline --tosa-to-arith --tosa-to-tensor \
             --tosa-to-scf`"
        }
        "stablehlo" => "remove it with `stablehlo-opt --stablehlo-legalize-to-linalg`",
        "chlo" => {
            "remove it with `stablehlo-opt --chlo-legalize-to-stablehlo \
             --stablehlo-legalize-to-linalg`"
        }
        "torch" | "torch_c" => {
            "remove it with `torch-mlir-opt --torch-backend-to-linalg-on-tensors-backend-pipeline`, \
             or export with `output_type=\"linalg-on-tensors\"`"
        }
        "async" => {
            "`mlir-opt --async-to-async-runtime --convert-async-to-llvm` removes it, but only for \
             a CPU, so take the IR from before the pass that adds it, such as `--async-parallel-for`"
        }
        _ => return None,
    })
}

impl Context {
    /// The dialect whose name and a dot begin the string `name`.
    pub(crate) fn dialect_of_attr(&self, name: Attr) -> Option<&'static Dialect> {
        let name = name.as_str(self)?;
        self.registry().dialect(&name[..name.bytes().position(|byte| byte == b'.')?])
    }
}
