//! Declarations: what an op, an enumeration or a dialect is, as static data.

pub mod constraint;
mod enums;
pub mod group;
mod macros;
pub mod prop;
mod record;
mod registry;
mod spirv_enums;

use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use self::constraint::{Blocks, Constraint, Derivation};
pub use self::enums::{Cases, EnumDef, EnumStyle, Enumeration};
pub use self::group::{Arity, Layout, Slot};
use self::prop::PropDef;
pub use self::record::{Fields, RecordDef};
pub use self::registry::{ConstantFn, Dialect, Family, Registry};
pub use self::spirv_enums::SPIRV_ENUMS;
use crate::affine::AffineMap;
use crate::grammar::{Availability, Glsl, Opcode, OpenCl};
use crate::interfaces::{
    AccessDef, Call, EffectTable, FunctionExit, LocalVariable, LoopLike, RegionBranch,
    StructuredLike, ViewLike,
};
use crate::text::format::{Compiled, Plan, Rule};
use crate::text::{Directive, Namer, Parser, Printer};
use crate::{Attr, Body, Builder, Op, OpRef, OpState, Result, Value, Verifier};

/// The most groups of operands and results, together, that an op may declare.
pub(crate) const MAX_GROUPS: usize = 16;

/// The most kinds of op that a program may use.
pub const MAX_KINDS: usize = 1024;

/// An [`OpDef`] that is built when it is first used. A reference to it serves as one to that.
///
/// A definition is mostly pointers. In a static, the loader would patch those of all ops each time
/// that a program starts.
pub type LazyDef = LazyLock<&'static OpDef>;

/// Identifies an op in a `match`. A hash of the op's name, so no list has to number them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpKind(pub(crate) u32);

impl OpKind {
    #[inline]
    pub const fn of(name: &str) -> Self {
        const fn mix(hash: u64, word: u64) -> u64 {
            (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        }
        let mut rest = name.as_bytes();
        let mut hash = name.len() as u64;
        while let Some((word, after)) = rest.split_first_chunk() {
            (hash, rest) = (mix(hash, u64::from_le_bytes(*word)), after);
        }
        match name.as_bytes().last_chunk() {
            Some(last) => hash = mix(hash, u64::from_le_bytes(*last)),
            None => {
                while let [byte, after @ ..] = rest {
                    (hash, rest) = (mix(hash, *byte as u64), after);
                }
            }
        }
        Self((hash >> 32) as u32)
    }

    /// Its place in a table of `slots` entries, a power of two.
    #[inline]
    pub const fn slot(self, slots: usize) -> usize {
        (self.0 >> 16) as usize % slots
    }
}

/// A property of all ops of one kind. An op with none of the effect traits may do anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    /// No effect, and safe to run where it would not have run. Implies `NoEffect`.
    Pure,
    /// No effect, but undefined for some operands.
    NoEffect,
    /// These three follow from `reads`, `writes`, `frees` and `allocates`, which say what is meant.
    Reads,
    Writes,
    Allocates,
    /// Does more than the effects that it declares: it prints, waits or orders other accesses.
    SideEffects,
    /// Works together with the other threads that reach it, so it must stay where it is.
    Convergent,
    /// Asks about the thread or the workgroup that runs it, so it means nothing on the host.
    KernelOnly,
    /// Has the effects of the ops in its regions.
    RecursiveEffects,
    Commutative,
    /// Yields its first property.
    ConstantLike,
    /// Works on each element alone; its vector and tensor operands and results share a shape.
    Elementwise,
    Terminator,
    /// Hands its operands to the op around it.
    ReturnLike,
    /// Its blocks need no terminator.
    NoTerminator,
    /// Its regions use no outer value, and live in a [`Body`] of their own.
    Isolated,
    /// Values in its regions may be used before they are defined.
    GraphRegions,
    NoRegionArguments,
    /// Its regions may be given more blocks, as those of a function may.
    FreeControlFlow,
    /// The blocks of its regions have roles by their positions, so none may be removed.
    PositionalBlocks,
    /// Its regions run elsewhere, so the constants in them must not move out.
    KeepsConstants,
    /// The ops directly in it are its description, which no pass may fold, merge or move.
    Sealed,
    /// Is named by `sym_name`.
    DefinesSymbol,
    HoldsSymbols,
    /// Has a `function_type`, and a first region that is the function's body.
    FunctionLike,
    /// Values defined directly in it are symbols for affine ops.
    AffineScope,
    /// Frees what `memref.alloca` allocates in it.
    AllocationScope,
    /// May be wrapped by `spirv.SpecConstantOperation`.
    UsableInSpecConstant,
    /// Reads its integer operands as signed.
    SignedOp,
    /// Reads its integer operands as unsigned.
    UnsignedOp,
}

/// A relation between the types of named operands and results. The verifier checks it, and the
/// parser uses it for the types that a syntax string leaves out.
#[derive(Debug)]
pub enum TypeRule {
    /// These, separated by spaces, have one type.
    Same(&'static str),
    /// The first has the type that follows from the second's.
    Derived(&'static str, &'static str, Derivation),
    /// This result has the type of this property.
    TypeOfProp(&'static str, &'static str),
}

/// The instruction that an op is in a SPIR-V binary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Core(Opcode),
    Glsl(Glsl),
    OpenCl(OpenCl),
}

/// What an op with one result can be replaced by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folded {
    Value(Value),
    Constant(Attr),
}

pub type VerifyFn = fn(&Verifier, OpRef) -> Result;

/// A typed view of an op, as `ops!` declares it. Its accessors assume a well-formed op.
pub trait View<'a>: Copy {
    const KIND: OpKind;

    fn wrap(op: OpRef<'a>) -> Self;
}

const fn dialect_of(name: &str) -> &str {
    let mut length = 0;
    while length < name.len() && name.as_bytes()[length] != b'.' {
        length += 1;
    }
    name.split_at(length).0
}

/// Declares the fields of [`OpDef`] that an op may set, each with a `const` setter of its name.
macro_rules! op_def {
    (
        optional { $($(#[$doc:meta])* $hook:ident: $hook_type:ty,)* }
        lists { $($(#[$list_doc:meta])* $list:ident: $item:ty,)* }
    ) => {
        /// All that is known of one kind of op.
        ///
        /// What is asked of every op comes first, and shares few cache lines.
        #[repr(C, align(64))]
        pub struct OpDef {
            pub kind: OpKind,
            number: u16,
            pub operand_layout: Layout,
            pub result_layout: Layout,
            /// Which of its properties is `sym_name`.
            pub(crate) name_prop: Option<u8>,
            traits: u64,
            pub(crate) effects: EffectTable,
            $($(#[$list_doc])* pub $list: &'static [$item],)*
            $($(#[$doc])* pub $hook: Option<$hook_type>,)*
            pub name: &'static str,
            dialect: &'static str,
            pub(crate) compiled: Compiled,
            pub accesses: [Option<AccessDef>; 2],
            pub structured: Option<&'static StructuredLike>,
            pub destination_group: Option<usize>,
            pub doc: &'static str,
        }

        impl OpDef {
            #[doc(hidden)]
            pub const fn new(name: &'static str, doc: &'static str) -> Self {
                Self {
                    name,
                    kind: OpKind::of(name),
                    dialect: dialect_of(name),
                    doc,
                    operand_layout: Layout::Fixed,
                    result_layout: Layout::Fixed,
                    compiled: Compiled::new(),
                    number: 0,
                    traits: 0,
                    name_prop: None,
                    effects: EffectTable::EMPTY,
                    accesses: [None; 2],
                    structured: None,
                    destination_group: None,
                    $($hook: None,)*
                    $($list: &[],)*
                }
            }

            $($(#[$doc])* pub const fn $hook(&mut self, value: $hook_type) -> &mut Self {
                self.$hook = Some(value);
                self
            })*

            $($(#[$list_doc])* pub const fn $list(&mut self, value: &'static [$item]) -> &mut Self {
                self.$list = value;
                assert!(self.operands.len() + self.results.len() <= MAX_GROUPS);
                self.operand_layout = Layout::of(self.operands);
                self.result_layout = Layout::of(self.results);
                self
            })*
        }
    };
}

op_def! {
    optional {
        /// Checks what the declaration cannot say, before the ops in its regions are checked.
        verify: VerifyFn,
        /// Finds an existing value or a constant for its only result.
        fold: fn(OpRef) -> Option<Folded>,
        encoding: Encoding,
        /// The custom form, in the notation of MLIR's `assemblyFormat`.
        syntax: &'static str,
        /// Reads a custom form that no syntax string can express.
        parse: fn(&mut Parser, &mut OpState) -> Result,
        /// Writes all of that form that follows the op's name.
        print: fn(&mut Printer, OpRef),
        /// Adds the result types that neither the syntax string nor a type rule gives.
        infer: fn(&Body, &mut OpState) -> Result,
        /// Suggests names for results and for the arguments of its regions.
        names: fn(&mut Namer, OpRef),
        /// The dialect whose prefix ops directly in its regions may drop.
        default_dialect: &'static str,
        /// The terminator that the custom form leaves out where it has no operands.
        implicit_terminator: &'static str,
        /// The operands that become the arguments of a successor.
        successor_operands: fn(OpRef, usize) -> Range<usize>,
        /// The map that makes the indices of its access from the operands that stand for them.
        access_map: fn(OpRef<'_>) -> &AffineMap,
        /// Its result is the memory of the global that has this name.
        global: fn(OpRef) -> Attr,
        /// Its results are views of its operands.
        view_like: &'static ViewLike,
        /// It may run its regions many times.
        loop_like: &'static LoopLike,
        /// How control and values flow through its regions.
        region_branch: &'static RegionBranch,
        /// The operands that it hands to the op around it, if it is not `ReturnLike`.
        forwards: fn(OpRef<'_>) -> &[Value],
        /// Which way it goes when its first operand is this constant: the number of a successor,
        /// or of one of the points that a region branch may go to from here.
        chooses: fn(OpRef, Attr) -> Option<usize>,
        /// Its result is memory that may become values.
        local_variable: &'static LocalVariable,
        /// It calls a function.
        call: fn(OpRef<'_>) -> Call<'_>,
        /// It leaves its function.
        function_exit: FunctionExit,
        /// Checks more, after the ops in its regions are checked.
        verify_regions: VerifyFn,
        /// Rewrites it to a simpler form, and says whether it did. The builder stands before it.
        canonicalize: fn(&mut Builder, Op) -> bool,
        /// Its requirements, where they are not those that the grammar gives its encoding.
        availability: &'static Availability,
    }
    lists {
        props: PropDef,
        operands: Slot<Constraint>,
        results: Slot<Constraint>,
        regions: Slot<Blocks>,
        /// The ops that it may be directly in; any, if empty.
        parents: &'static str,
        successors: Slot<()>,
        types: TypeRule,
        /// What `custom<...>` in the syntax string may name.
        directives: Directive,
    }
}

impl OpDef {
    /// The definition that `declare` fills in. It is kept for the rest of the program.
    #[doc(hidden)]
    #[inline(never)]
    pub fn keep(name: &'static str, doc: &'static str, declare: fn(&mut Self)) -> &'static Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        assert!(number < MAX_KINDS, "there are too many kinds of op");
        let def = Box::leak(Box::new(Self::new(name, doc)));
        declare(def);
        def.number = number as u16;
        def.name_prop = def.prop_index("sym_name").map(|index| index as u8);
        def
    }

    /// A number below [`MAX_KINDS`], for dense side tables. It varies from run to run.
    #[inline]
    pub fn index(&self) -> usize {
        usize::from(self.number) % MAX_KINDS
    }

    /// Adds traits to those that it has.
    pub const fn traits<const N: usize>(&mut self, traits: [Trait; N]) -> &mut Self {
        let mut at = 0;
        while at < N {
            self.traits |= 1 << traits[at] as u32;
            at += 1;
        }
        if self.has(Trait::Pure) {
            self.traits |= 1 << Trait::NoEffect as u32;
        }
        self
    }

    pub const fn opcode(&mut self, opcode: Opcode) -> &mut Self {
        self.encoding(Encoding::Core(opcode))
    }

    pub const fn glsl(&mut self, instruction: Glsl) -> &mut Self {
        self.encoding(Encoding::Glsl(instruction))
    }

    pub const fn opencl(&mut self, instruction: OpenCl) -> &mut Self {
        self.encoding(Encoding::OpenCl(instruction))
    }

    #[inline]
    pub const fn has(&self, wanted: Trait) -> bool {
        self.traits & 1 << wanted as u32 != 0
    }

    #[inline]
    pub fn dialect(&self) -> &'static str {
        self.dialect
    }

    /// A group of operands, or of results, which are numbered after those.
    #[inline]
    pub fn group(&self, number: usize) -> &'static Slot<Constraint> {
        self.operands.get(number).unwrap_or_else(|| &self.results[number - self.operands.len()])
    }

    /// The number of the group of operands or results that is called `name`.
    /// A declaration that names no such group does not compile.
    pub(crate) const fn group_number(&self, name: &str) -> usize {
        let mut number = 0;
        while number < self.operands.len() + self.results.len() {
            let slot = match number.checked_sub(self.operands.len()) {
                Some(result) => &self.results[result],
                None => &self.operands[number],
            };
            // `==` on strings is not `const`.
            if OpKind::of(slot.name).0 == OpKind::of(name).0 {
                return number;
            }
            number += 1;
        }
        panic!("the op has no group of that name")
    }

    /// The position of the property that MLIR calls `name`.
    #[inline(always)]
    pub fn prop_index(&self, name: &str) -> Option<usize> {
        self.props.iter().position(|prop| prop.name == name)
    }

    /// The compiled syntax string. Panics if the declaration is at fault.
    #[inline]
    pub fn plan(&'static self) -> &'static Plan {
        self.compiled.plan.get_or_init(|| Plan::compile(self))
    }

    #[inline]
    pub(crate) fn rules(&'static self) -> &'static [Rule] {
        self.compiled.rules.get_or_init(|| Rule::compile(self))
    }
}

impl std::fmt::Debug for OpDef {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// Makes references to a kind of static declaration compare and hash by address.
macro_rules! identity_by_address {
    ($def:ty) => {
        impl PartialEq for $def {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $def {}

        impl std::hash::Hash for $def {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }
    };
}

identity_by_address!(EnumDef);
identity_by_address!(RecordDef);
