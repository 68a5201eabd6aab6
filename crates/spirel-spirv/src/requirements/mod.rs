//! The version, capabilities and extensions that ops and types need.

mod of_ops;
mod of_types;

use spirel_ir::grammar::{Capability, Kind, Version};
use spirel_ir::{Attr, Context};

pub use self::of_ops::{def_requirement, needs_vary_with_operands, op_requirements};
pub use self::of_types::type_requirements;
use crate::extended::{Expected, InstructionId, word_of};

/// One capability out of several, and a version or else one extension out of several.
pub type Requirement = spirel_ir::grammar::Availability;

/// Receives each requirement in turn.
pub type Require<'a> = dyn FnMut(&Requirement) + 'a;

/// Any one of these capabilities.
pub const fn capability(capabilities: &'static [Capability]) -> Requirement {
    Requirement { capabilities, ..Requirement::ALWAYS }
}

/// Any one of these capabilities, and any one of these extensions.
pub const fn extension(
    extensions: &'static [&'static str],
    capabilities: &'static [Capability],
) -> Requirement {
    Requirement { since: None, until: None, capabilities, extensions }
}

/// This version, or a later one.
pub const fn version(first: Version) -> Requirement {
    Requirement { since: Some(first), ..Requirement::ALWAYS }
}

/// Asks for what an enumerant needs, or each flag of a set.
pub fn enumerant_requirements(kind: Kind, value: u32, require: &mut Require) {
    for enumerant in kind.enumerants_of(value) {
        require(enumerant.availability());
        // It takes an `OpDecorateId`.
        if kind == Kind::Decoration
            && enumerant.parameters().iter().any(|it| it.kind == Kind::IdRef)
        {
            require(&Requirement {
                extensions: &["SPV_GOOGLE_hlsl_functionality1"],
                ..version(Version::V1_2)
            });
        }
    }
}

/// The extensions that meet a requirement before its version does. The grammar may list them
/// only with its capability.
pub fn providers(needs: &Requirement) -> &'static [&'static str] {
    let of_capability =
        needs.capabilities.first().and_then(|one| one.info()).map(|info| info.availability());
    match of_capability {
        Some(own)
            if needs.extensions.is_empty() && needs.since.is_some() && own.since == needs.since =>
        {
            own.extensions
        }
        _ => needs.extensions,
    }
}

/// Asks for what an instruction that has no op or type of its own needs, with its arguments.
fn instruction_requirements(
    cx: &Context,
    id: InstructionId,
    arguments: &[Attr],
    require: &mut Require,
) {
    id.info(cx).iter().for_each(|info| require(info.availability()));
    if id.set.and_then(|set| set.as_str(cx)).is_some_and(|set| set.starts_with("NonSemantic.")) {
        require(&Requirement {
            since: Some(Version::V1_6),
            ..extension(&["SPV_KHR_non_semantic_info"], &[])
        });
    }
    let mut expected = Expected::new(id.inputs(cx));
    for &argument in arguments {
        let Some(kind) = expected.take() else { return };
        if let Some(word) = word_of(cx, kind, argument) {
            expected.follow(kind, word);
            enumerant_requirements(kind, word, require);
        }
    }
}

/// The capabilities that come with one, directly or not, the nearest first.
pub fn implied_capabilities(capability: Capability) -> Vec<Capability> {
    let mut all = vec![capability];
    let mut at = 0;
    while let Some(next) = all.get(at) {
        all.extend(next.info().map_or(&[][..], |info| info.availability().capabilities));
        at += 1;
    }
    all.split_off(1)
}
