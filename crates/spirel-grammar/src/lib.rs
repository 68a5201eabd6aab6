//! SPIR-V's instructions, operand kinds and enumerants, as static tables.
//!
//! Internal to spirel: its API may change in any release. `cargo xtask grammar` regenerates the
//! tables. Enumerations are open, so that a value from a newer grammar is still a value.
//!
//! An entry names its text and its lists by their positions in pools. Pointers would have to be
//! patched by the loader each time that a program starts.

use std::fmt;

/// Declares the type of one enumeration; the generated code adds its constants.
macro_rules! enumeration {
    (ValueEnum $name:ident) => {
        #[doc = concat!("A value of the operand kind `", stringify!($name), "`.")]
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
        pub struct $name(pub u32);

        impl $name {
            pub const KIND: Kind = Kind::$name;

            /// The grammar's entry for exactly this value.
            pub fn info(self) -> Option<&'static Enumerant> {
                Self::KIND.enumerant(self.0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                Self::KIND.write_value(self.0, f)
            }
        }
    };
    (BitEnum $name:ident) => {
        enumeration!(ValueEnum $name);

        impl $name {
            /// Whether every bit of `other` is set.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}

#[rustfmt::skip]
#[allow(non_upper_case_globals)]
mod generated {
    pub mod instructions;
    pub mod kinds;
    pub mod names;
    pub mod pools;
}

pub use generated::instructions::EXTENDED_SETS;
pub use generated::names::*;
use generated::pools::{ALIASES, AVAILABILITIES, OPERANDS, TEXT};

/// The first word of every binary.
pub const MAGIC: u32 = 0x0723_0203;

/// A version of SPIR-V: the minor number of 1.x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Version(pub u8);

impl Version {
    pub const V1_0: Self = Self(0);
    pub const V1_1: Self = Self(1);
    pub const V1_2: Self = Self(2);
    pub const V1_3: Self = Self(3);
    pub const V1_4: Self = Self(4);
    pub const V1_5: Self = Self(5);
    pub const V1_6: Self = Self(6);
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

/// The number of a core instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub u16);

/// The number of an instruction of `GLSL.std.450`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Glsl(pub u32);

/// The number of an instruction of `OpenCL.std`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpenCl(pub u32);

/// What a module must declare to use an instruction or an enumerant.
#[derive(Debug, PartialEq, Eq)]
pub struct Availability {
    /// The first version that has it without an extension, if any has.
    pub since: Option<Version>,
    /// The last version that has it, if it was removed.
    pub until: Option<Version>,
    /// Any one of these enables it. For a capability, these are the ones that it implies.
    pub capabilities: &'static [Capability],
    /// Any one of these provides it before `since`.
    pub extensions: &'static [&'static str],
}

impl Availability {
    pub const ALWAYS: Self = needs(Some(Version::V1_0), None, &[], &[]);
}

/// How often an operand occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    One,
    Optional,
    Many,
}

/// The start and the length of a name in the pool of text.
#[derive(Clone, Copy, Debug)]
struct Text(u32, u8);

impl Text {
    #[inline]
    fn get(self) -> &'static str {
        &TEXT[self.0 as usize..][..self.1.into()]
    }

    /// It reads the text only if the lengths agree.
    #[inline]
    fn is(self, name: &str) -> bool {
        usize::from(self.1) == name.len() && self.get() == name
    }
}

/// The start and the length of a list in its pool.
#[derive(Clone, Copy, Debug)]
struct Run(u16, u8);

impl Run {
    #[inline]
    fn of<T>(self, pool: &[T]) -> &[T] {
        &pool[self.0.into()..][..self.1.into()]
    }
}

#[derive(Debug)]
pub struct Operand {
    pub kind: Kind,
    pub quantifier: Quantifier,
    name: Text,
}

impl Operand {
    pub const fn unnamed(kind: Kind, quantifier: Quantifier) -> Self {
        operand(kind, quantifier, Text(0, 0))
    }

    /// The specification's name for it; often empty.
    pub fn name(&self) -> &'static str {
        self.name.get()
    }
}

#[derive(Debug)]
pub struct Instruction {
    pub number: u32,
    name: Text,
    class: Text,
    operands: Run,
    availability: u16,
}

impl Instruction {
    /// The name, with `Op` in front for a core instruction.
    #[inline]
    pub fn name(&self) -> &'static str {
        self.name.get()
    }

    /// The section of the specification; empty in extended sets.
    #[inline]
    pub fn class(&self) -> &'static str {
        self.class.get()
    }

    #[inline]
    pub fn operands(&self) -> &'static [Operand] {
        self.operands.of(&OPERANDS)
    }

    #[inline]
    pub fn availability(&self) -> &'static Availability {
        &AVAILABILITIES[usize::from(self.availability)]
    }
}

#[derive(Debug)]
pub struct Enumerant {
    pub value: u32,
    name: Text,
    aliases: Run,
    parameters: Run,
    availability: u16,
}

impl Enumerant {
    #[inline]
    pub fn name(&self) -> &'static str {
        self.name.get()
    }

    pub fn aliases(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.aliases.of(&ALIASES).iter().map(|alias| alias.get())
    }

    /// The operands that follow it in an instruction.
    #[inline]
    pub fn parameters(&self) -> &'static [Operand] {
        self.parameters.of(&OPERANDS)
    }

    #[inline]
    pub fn availability(&self) -> &'static Availability {
        &AVAILABILITIES[usize::from(self.availability)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    BitEnum,
    ValueEnum,
    Id,
    Literal,
    Composite,
}

#[derive(Debug)]
pub struct KindInfo {
    pub name: &'static str,
    pub category: Category,
    /// In order of value.
    pub enumerants: &'static [Enumerant],
}

#[derive(Debug)]
pub struct ExtendedSet {
    /// The name in `OpExtInstImport`. Reflection sets add a version to it there.
    pub name: &'static str,
    /// In order of number.
    pub instructions: &'static [Instruction],
}

/// Every core instruction, in order of opcode.
pub fn instructions() -> &'static [Instruction] {
    generated::instructions::CORE
}

/// The instructions of `SPV_INTEL_joint_matrix`, which are in use but not in Khronos's grammar.
pub fn retired_instructions() -> &'static [Instruction] {
    generated::instructions::RETIRED
}

fn numbered(table: &'static [Instruction], number: u32) -> Option<&'static Instruction> {
    table.binary_search_by_key(&number, |entry| entry.number).ok().map(|at| &table[at])
}

impl Opcode {
    /// One of the [`retired_instructions`].
    #[allow(non_upper_case_globals)]
    pub const TypeJointMatrixINTEL: Self = Self(6119);

    pub fn info(self) -> Option<&'static Instruction> {
        numbered(instructions(), self.0.into())
            .or_else(|| numbered(retired_instructions(), self.0.into()))
    }
}

impl Glsl {
    pub fn info(self) -> Option<&'static Instruction> {
        numbered(generated::instructions::GLSL, self.0)
    }
}

impl OpenCl {
    pub fn info(self) -> Option<&'static Instruction> {
        numbered(generated::instructions::OPENCL, self.0)
    }
}

impl ExtendedSet {
    pub fn instruction(&self, number: u32) -> Option<&'static Instruction> {
        numbered(self.instructions, number)
    }
}

impl Kind {
    pub fn info(self) -> &'static KindInfo {
        &generated::kinds::KINDS[self as usize]
    }

    pub fn enumerant(self, value: u32) -> Option<&'static Enumerant> {
        let all = self.info().enumerants;
        all.binary_search_by_key(&value, |entry| entry.value).ok().map(|at| &all[at])
    }

    /// The enumerant that has this name, or else this alias.
    pub fn enumerant_named(self, name: &str) -> Option<&'static Enumerant> {
        let all = self.info().enumerants;
        let by_alias = || all.iter().find(|entry| entry.aliases().any(|alias| alias == name));
        all.iter().find(|entry| entry.name.is(name)).or_else(by_alias)
    }

    /// The enumerants that make up `value`: one for each set bit, or the value itself.
    pub fn enumerants_of(self, value: u32) -> impl Iterator<Item = &'static Enumerant> {
        let is_mask = self.info().category == Category::BitEnum;
        let mut rest = Some(value).filter(|&value| !is_mask || value != 0);
        std::iter::from_fn(move || {
            let value = rest?;
            let part = if is_mask { 1 << value.trailing_zeros() } else { value };
            rest = Some(value & !part).filter(|&bits| bits != 0);
            Some(part)
        })
        .filter_map(move |part| self.enumerant(part))
    }

    fn write_value(self, value: u32, f: &mut fmt::Formatter) -> fmt::Result {
        match self.enumerant(value) {
            Some(enumerant) => f.write_str(enumerant.name()),
            None => write!(f, "{self:?}({value:#x})"),
        }
    }
}

// Constructors that keep the generated tables to one line an entry.

const fn needs(
    since: Option<Version>,
    until: Option<Version>,
    capabilities: &'static [Capability],
    extensions: &'static [&'static str],
) -> Availability {
    Availability { since, until, capabilities, extensions }
}

const fn operand(kind: Kind, quantifier: Quantifier, name: Text) -> Operand {
    Operand { kind, quantifier, name }
}

const fn instruction(
    name: Text,
    number: u32,
    class: Text,
    operands: Run,
    availability: u16,
) -> Instruction {
    Instruction { number, name, class, operands, availability }
}

const fn enumerant(
    name: Text,
    value: u32,
    aliases: Run,
    parameters: Run,
    availability: u16,
) -> Enumerant {
    Enumerant { value, name, aliases, parameters, availability }
}

const fn kind(
    name: &'static str,
    category: Category,
    enumerants: &'static [Enumerant],
) -> KindInfo {
    KindInfo { name, category, enumerants }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opcode_leads_to_its_requirements() {
        let dot = Opcode::SDot.info().unwrap();
        assert_eq!((dot.name(), dot.availability().since), ("OpSDot", Some(Version::V1_6)));
        assert_eq!(dot.availability().capabilities, [Capability::DotProduct]);
    }

    #[test]
    fn a_mask_splits_into_its_bits() {
        let mask = MemoryAccess::Volatile | MemoryAccess::Nontemporal;
        let names: Vec<_> = Kind::MemoryAccess.enumerants_of(mask.0).map(|e| e.name()).collect();
        assert_eq!(names, ["Volatile", "Nontemporal"]);
        assert_eq!(Kind::MemoryAccess.enumerants_of(0).count(), 0);
        assert_eq!(
            Kind::Scope.enumerants_of(3).map(|e| e.name()).collect::<Vec<_>>(),
            ["Subgroup"]
        );
    }
}
