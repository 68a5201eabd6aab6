//! Types: interned values of one closed enum.

mod float;
mod memref;
mod query;
mod rules;
mod spirv;

use std::cell::Cell;

use smallvec::SmallVec;

pub use self::float::FloatKind;
pub use self::memref::{MemRefType, Strides, row_major_strides};
pub use self::rules::{Container, MAX_INT_WIDTH, MAX_VECTOR_RANK};
pub use self::spirv::{CoopMatrixType, ImageType, StructDecoration, StructType};
use crate::def::RecordDef;
use crate::grammar::StorageClass;
use crate::intern::{Summary, handle};
use crate::{Attr, Context};

/// Stands for `?` in shapes, strides, offsets and static index lists, as in MLIR.
pub const DYNAMIC: i64 = i64::MIN;

pub type Shape = SmallVec<[i64; 4]>;
pub type TypeList = SmallVec<[Type; 4]>;

handle! {
    /// A type, equal to another exactly when the two are the same type.
    Type, pub index
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub inputs: TypeList,
    pub results: TypeList,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeData {
    Int {
        width: u32,
        sign: Signedness,
    },
    Index,
    Float(FloatKind),
    None,
    Complex(Type),
    Tuple(TypeList),
    Function(FunctionType),
    /// Bit K of `scalable` is set where dimension K is scalable.
    Vector {
        shape: Shape,
        scalable: u64,
        element: Type,
    },
    Tensor {
        shape: Shape,
        element: Type,
        encoding: Option<Attr>,
    },
    UnrankedTensor(Type),
    MemRef(MemRefType),
    UnrankedMemRef {
        element: Type,
        space: Option<Attr>,
    },

    // The SPIR-V dialect parses and prints these.
    Pointer {
        pointee: Type,
        class: StorageClass,
    },
    /// A `stride` of 0 is no stride.
    Array {
        element: Type,
        length: u32,
        stride: u32,
    },
    RuntimeArray {
        element: Type,
        stride: u32,
    },
    Struct(StructType),
    /// Its members are set afterwards, since they may refer to it.
    NamedStruct(Attr),
    Image(ImageType),
    SampledImage(Type),
    Matrix {
        column: Type,
        columns: u32,
    },
    CoopMatrix(CoopMatrixType),
    /// An empty `shape` is an unknown rank.
    ArmTensor {
        shape: Shape,
        element: Type,
    },

    /// Any other type of a known dialect, declared with `records!`.
    Record(&'static RecordDef, Box<[Option<Attr>]>),
    /// A type of an unknown dialect: all that follows its `!`.
    Opaque(Box<str>),
}

macro_rules! fixed_types {
    ($($name:ident = $data:expr,)*) => {
        #[allow(clippy::upper_case_acronyms)]
        enum Fixed { $($name),* }

        impl Type {
            $(pub const $name: Type = Type::at(Fixed::$name as u32);)*

            pub(crate) fn intern_fixed(cx: &Context) {
                $(cx.intern_type($data);)*
            }
        }

        /// What those types are, known without a look into the context.
        static FIXED: &[TypeData] = &[$($data),*];
    };
}

const fn signless(width: u32) -> TypeData {
    TypeData::Int { width, sign: Signedness::Signless }
}

fixed_types! {
    I1 = signless(1),
    I8 = signless(8),
    I16 = signless(16),
    I32 = signless(32),
    I64 = signless(64),
    INDEX = TypeData::Index,
    F16 = TypeData::Float(FloatKind::F16),
    BF16 = TypeData::Float(FloatKind::BF16),
    F32 = TypeData::Float(FloatKind::F32),
    F64 = TypeData::Float(FloatKind::F64),
    NONE = TypeData::None,
}

impl Type {
    #[inline]
    pub fn data(self, cx: &Context) -> &TypeData {
        FIXED.get(self.index()).unwrap_or_else(|| &cx.0.types.get(self.index()).0)
    }

    /// Whether it is one of the scalars, or `none`, that have a constant here.
    #[inline]
    pub fn is_fixed(self) -> bool {
        self.index() <= Type::NONE.index()
    }

    /// Refuses it, at `loc`, if it is too deep or too large to print and to walk.
    pub fn check_size(self, cx: &Context, loc: crate::Loc) -> crate::Result {
        self.summary(cx).check_size(loc)
    }

    pub(crate) fn summary(self, cx: &Context) -> Summary {
        match cx.0.types.get(self.index()) {
            // It is written with its members, so it is as large as they are.
            (TypeData::NamedStruct(_), own) => {
                self.struct_body(cx).map_or(*own, |body| body.summary(cx))
            }
            (_, summary) => *summary,
        }
    }

    /// How deep other types nest in this one; a scalar has depth 1.
    pub fn depth(self, cx: &Context) -> usize {
        self.summary(cx).depth.into()
    }
}

impl TypeData {
    /// Calls `ty` and `attr` on each direct part, in the order in which they are printed.
    pub fn for_each_part(&self, mut ty: impl FnMut(Type), attr: impl FnMut(Attr)) {
        use TypeData::*;
        match self {
            Int { .. } | Index | Float(_) | None | NamedStruct(_) | Opaque(_) => {}
            Complex(part) | UnrankedTensor(part) | SampledImage(part) => ty(*part),
            Vector { element, .. } | Array { element, .. } | RuntimeArray { element, .. } => {
                ty(*element)
            }
            Pointer { pointee: part, .. }
            | Matrix { column: part, .. }
            | ArmTensor { element: part, .. } => ty(*part),
            Image(ImageType { element, .. }) | CoopMatrix(CoopMatrixType { element, .. }) => {
                ty(*element)
            }
            Tuple(parts) | Struct(StructType { members: parts, .. }) => {
                parts.iter().copied().for_each(ty)
            }
            Function(function) => {
                function.inputs.iter().chain(&function.results).copied().for_each(ty)
            }
            Tensor { element, encoding: extra, .. } | UnrankedMemRef { element, space: extra } => {
                ty(*element);
                extra.iter().copied().for_each(attr);
            }
            MemRef(memref) => {
                ty(memref.element);
                memref.layout.into_iter().chain(memref.space).for_each(attr);
            }
            Record(_, fields) => fields.iter().flatten().copied().for_each(attr),
        }
    }

    /// Whether the printer names this type at the top of the file, as MLIR does a long tuple.
    pub(crate) fn has_alias(&self) -> bool {
        matches!(self, TypeData::Tuple(parts) if parts.len() > 16)
    }
}

impl Context {
    pub fn intern_type(&self, data: TypeData) -> Type {
        let make = |data: TypeData| {
            if data.has_alias() {
                self.note_alias();
            }
            let summary = Cell::new(Summary { aliased: data.has_alias(), ..Summary::LEAF });
            let include = |part| summary.update(|all| all.with(part));
            data.for_each_part(|ty| include(ty.summary(self)), |attr| include(attr.summary(self)));
            if summary.get().aliased {
                self.note_aliased_type();
            }
            (data, summary.get())
        };
        Type::at(self.0.types.intern(data, TypeData::eq, make))
    }

    /// The signless integer type of `width` bits.
    pub fn int_type(&self, width: u32) -> Type {
        match width {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.intern_type(signless(width)),
        }
    }

    pub fn vector_type(&self, shape: &[i64], element: Type) -> Type {
        self.intern_type(TypeData::Vector { shape: Shape::from_slice(shape), scalable: 0, element })
    }

    pub fn tensor_type(&self, shape: &[i64], element: Type) -> Type {
        self.intern_type(TypeData::Tensor {
            shape: Shape::from_slice(shape),
            element,
            encoding: None,
        })
    }

    pub fn function_type(&self, inputs: &[Type], results: &[Type]) -> Type {
        let inputs = TypeList::from_slice(inputs);
        let results = TypeList::from_slice(results);
        self.intern_type(TypeData::Function(FunctionType { inputs, results }))
    }

    pub fn pointer_type(&self, pointee: Type, class: StorageClass) -> Type {
        self.intern_type(TypeData::Pointer { pointee, class })
    }
}
