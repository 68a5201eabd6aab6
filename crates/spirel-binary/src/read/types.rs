//! Types: MLIR's where it has one that says it all, and else `!spirv.type`.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_ir::attrs::AttrList;
use spirel_ir::grammar::{
    CooperativeMatrixUse, Decoration, Dim, FPEncoding, ImageFormat, Opcode, Scope, StorageClass,
};
use spirel_ir::prelude::*;
use spirel_ir::types::{CoopMatrixType, ImageType, Shape, StructDecoration, StructType, TypeList};
use spirel_ir::{MAX_NESTING, NamedAttr, Signedness};
use spirel_spirv::extended::{AnyType, inputs};
use spirel_spirv::types::{JointMatrix, NvCoopMatrix};
use spirel_spirv::{self as spirv, MatrixLayout};

use super::Reader;
use super::annotations::known;
use super::arguments::UniqueNames;
use super::binary::{Binary, Index, Inst};
use super::outline::{Outline, declares_type};
use crate::kinds::{
    FLOAT_ENCODINGS, any_pointer, descriptor_element, for_each_inner_type, holds_blocks, is_block,
};

/// A type's level takes up to three of the text's, and the regions around it need some.
const MAX_DEPTH: usize = MAX_NESTING / 4;
/// The text repeats a type's parts at each use, so a few words could fill any memory.
const MAX_WRITTEN_PARTS: usize = 1 << 16;
/// The text has a `?` for each dimension of a tensor.
const MAX_RANK: i64 = 64;

#[derive(Clone, Default)]
pub(super) struct Types {
    by_index: Vec<Option<Type>>,
    depth: usize,
    identifiers: UniqueNames,
    literal_structs: FxHashSet<Type>,
    /// For each of MLIR's types that has constants among its operands, how it is encoded.
    encoded_as: FxHashMap<Type, Type>,
    /// Those that the writer would encode otherwise, each as a pair.
    pub encodings: Vec<Attr>,
    pub struct_names: Vec<NamedAttr>,
}

impl Types {
    pub fn new(binary: &Binary, outline: &Outline) -> Self {
        let end = outline.types.last().map_or(0, |last| last + 1);
        Self { by_index: vec![None; end.min(binary.insts.len())], ..Self::default() }
    }
}

/// Takes the parts of `ty` as they are written out from `budget`; false if that runs out.
fn fits_text(cx: &Context, ty: Type, around: &mut Vec<Type>, budget: &mut usize) -> bool {
    if *budget == 0 || around.len() > MAX_DEPTH {
        return false;
    }
    *budget -= 1;
    let mut fits = true;
    if !around.contains(&ty) {
        around.push(ty);
        for_each_inner_type(cx, ty, |part| fits = fits && fits_text(cx, part, around, budget));
        around.pop();
    }
    fits
}

impl<'a> Reader<'a> {
    pub(super) fn declare_types(&mut self) -> Result {
        for inst in self.outline.types.iter().map(|&index| &self.binary.insts[index]) {
            let ty = self.ty(inst, inst.id)?;
            let fits = fits_text(self.cx, ty, &mut Vec::new(), &mut MAX_WRITTEN_PARTS.clone());
            ensure!(
                fits,
                inst,
                "the type nests over {MAX_DEPTH} deep, or has over {MAX_WRITTEN_PARTS} parts"
            );
        }
        Ok(())
    }

    /// Whether the writer would add `Block` to a struct that is none.
    pub(super) fn has_plain_interface_struct(&self) -> bool {
        let cx = self.cx;
        let pointers = self.types.by_index.iter().flatten().filter_map(|&ty| any_pointer(cx, ty));
        let mut pointees =
            pointers.filter(|&(_, class)| holds_blocks(class)).filter_map(|(pointee, _)| pointee);
        pointees.any(|pointee| {
            let pointee = descriptor_element(cx, pointee).unwrap_or(pointee);
            pointee.as_struct(cx).is_some_and(|body| !is_block(body))
        })
    }

    #[inline]
    pub(super) fn ty(&mut self, user: &Inst, id: u32) -> Result<Type> {
        let index = self.binary.definition(user, id)?;
        match self.types.by_index.get(index) {
            Some(&Some(ty)) => Ok(ty),
            _ => self.new_type(user, index),
        }
    }

    #[cold]
    fn new_type(&mut self, user: &Inst, index: Index) -> Result<Type> {
        let inst = self.inst(index);
        let is_type = declares_type(inst.opcode) && !self.outline.is_in_function(index);
        ensure!(is_type, user, "%{} is no type", inst.id);
        ensure!(
            self.types.depth < MAX_DEPTH,
            inst,
            "the type holds itself, or nests over {MAX_DEPTH} deep"
        );
        self.types.depth += 1;
        let ty = match inst.opcode {
            Opcode::TypeStruct => self.struct_type(index)?,
            _ => self.other_type(index)?,
        };
        self.types.depth -= 1;
        Ok(*self.types.by_index[index].get_or_insert(ty))
    }

    fn types_of(&mut self, inst: &Inst, ids: &[u32]) -> Result<TypeList> {
        ids.iter().map(|&id| self.ty(inst, id)).collect()
    }

    fn other_type(&mut self, index: Index) -> Result<Type> {
        let cx = self.cx;
        let inst = self.inst(index);
        let decorations = self.decorations(index)?;
        if inst.opcode == Opcode::TypeTensorARM
            && decorations == Attr::EMPTY_DICT
            && let Some(ty) = self.tensor_type(inst)?
        {
            return Ok(ty);
        }
        let arguments = self.arguments(inst, inputs(inst.info()), inst.inputs)?;
        let any = AnyType::make(cx, inst.opcode.0.into(), &arguments, decorations);
        let Some(ty) = native_type(cx, inst, &arguments, decorations) else { return Ok(any) };
        let mut constants = arguments
            .iter()
            .filter_map(|argument| argument.ty(cx))
            .filter(|_| has_constants(inst.opcode));
        if *self.types.encoded_as.entry(ty).or_insert(any) != any {
            return Ok(any);
        }
        if constants.any(|constant| constant != Type::I32) {
            self.types.encodings.push(cx.array([cx.type_attr(ty), cx.type_attr(any)]));
        }
        Ok(ty)
    }

    /// The positive 32-bit constant that `id` is, if it is one.
    fn size(&mut self, user: &Inst, id: u32) -> Result<Option<i64>> {
        let constant = self.scalar(self.inst(self.binary.definition(user, id)?), false)?;
        let word = constant.filter(|constant| constant.ty(self.cx) == Some(Type::I32));
        Ok(word.and_then(|word| word.as_int(self.cx)).filter(|&size| size > 0))
    }

    /// A `!spirv.arm.tensor`, if the rank and the sizes that the instruction has are constants.
    fn tensor_type(&mut self, inst: &Inst) -> Result<Option<Type>> {
        let ([element], rest) = inst.split()?;
        let cx = self.cx;
        let element = self.ty(inst, element)?;
        let shape = match *rest {
            [] => Some(Shape::new()),
            [rank] => self
                .size(inst, rank)?
                .filter(|&rank| rank <= MAX_RANK)
                .map(|rank| Shape::from_elem(DYNAMIC, rank as usize)),
            [rank, sizes] => {
                let list = self.inst(self.binary.definition(inst, sizes)?);
                if list.opcode != Opcode::ConstantComposite
                    || self.size(inst, rank)? != Some(list.inputs.len() as i64)
                {
                    return Ok(None);
                }
                list.inputs.iter().map(|&id| self.size(list, id)).collect::<Result<_>>()?
            }
            _ => None,
        };
        Ok(shape
            .filter(|_| element.is_scalar(cx))
            .map(|shape| cx.intern_type(TypeData::ArmTensor { shape, element })))
    }

    fn struct_type(&mut self, index: Index) -> Result<Type> {
        let cx = self.cx;
        let inst = self.inst(index);
        let has_names = self.annotations.names.contains_key(&index)
            || self.annotations.member_names.contains_key(&index);
        // A struct that may hold a pointer to itself needs its name before its members.
        let named =
            (has_names || self.outline.has_forward_pointers).then(|| self.named_struct(index));
        self.types.by_index[index] = named;
        let body = self.struct_body(index)?;
        let ty = match named {
            Some(named) => named,
            None => match cx.intern_type(TypeData::Struct(body.clone())) {
                literal if self.types.literal_structs.insert(literal) => return Ok(literal),
                // Two structs that look alike are still two types.
                _ => self.named_struct(index),
            },
        };
        ensure!(!body.members.contains(&ty), inst, "the struct holds itself");
        ensure!(ty.set_struct_body(cx, body), inst, "the struct's name is taken");
        Ok(ty)
    }

    /// A named struct with no members yet. Names that its identifier does not give are noted.
    fn named_struct(&mut self, index: Index) -> Type {
        let cx = self.cx;
        let inst = self.inst(index);
        let name = self.annotations.names.get(&index).copied();
        let wanted = match name.and_then(|name| name.as_bytes(cx)).unwrap_or_default() {
            [] => format!("struct_{}", inst.id),
            text => identifier(text),
        };
        let type_named = |identifier| cx.intern_type(TypeData::NamedStruct(identifier));
        let is_defined = |identifier| type_named(identifier).as_struct(cx).is_some();
        let identifier = self.types.identifiers.take(cx, cx.string(&wanted), is_defined);
        let members = self.annotations.member_names.get(&index).map(|names| {
            let mut all = AttrList::from_elem(Attr::UNIT, inst.inputs.len());
            for &(member, name) in
                names.iter().filter(|(member, _)| (*member as usize) < inst.inputs.len())
            {
                all[member as usize] = name;
            }
            cx.named("members", cx.array(all))
        });
        let name = name.filter(|&name| name != identifier).map(|name| cx.named("name", name));
        if name.is_some() || members.is_some() {
            let value = cx.dict(name.into_iter().chain(members));
            self.types.struct_names.push(NamedAttr { name: identifier, value });
        }
        type_named(identifier)
    }

    fn struct_body(&mut self, index: Index) -> Result<StructType> {
        let cx = self.cx;
        let inst = self.inst(index);
        let mut body =
            StructType { members: self.types_of(inst, inst.inputs)?, ..StructType::default() };
        let is_member = |&member: &Type| spirv::types::is_valid(cx, member);
        ensure!(body.members.iter().all(is_member), inst, "a member is void or a function");
        for (applied, value) in self.decoration_values(self.annotations.of(index))? {
            let has_member =
                applied.member.is_none_or(|member| (member as usize) < body.members.len());
            ensure!(has_member, applied.inst, "the struct has no such member");
            let value = match *value.data(cx) {
                AttrData::Unit => None,
                // MLIR can write only numbers here.
                AttrData::String(_) if applied.decoration == Decoration::BuiltIn => {
                    Some(cx.int(Type::I64, applied.parameters[0].into()))
                }
                AttrData::Int(Type::I32, number) => Some(cx.int(Type::I64, (number as u32).into())),
                _ => Some(value),
            };
            body.decorations.push(StructDecoration {
                member: applied.member,
                decoration: applied.decoration,
                value,
            });
        }
        let offset = |entry: &StructDecoration| {
            let is_offset = entry.decoration == Decoration::Offset && entry.member.is_some();
            Some(entry.value.filter(|_| is_offset)?.as_int(cx)? as u32)
        };
        if body.decorations.iter().filter_map(offset).count() == body.members.len() {
            body.offsets = body.decorations.iter().filter_map(offset).collect();
            body.decorations.retain(|entry| offset(entry).is_none());
        }
        Ok(body)
    }
}

/// `name` with only what the text form allows in a struct's identifier.
fn identifier(name: &[u8]) -> String {
    let allowed = |&byte: &u8| {
        if byte.is_ascii_alphanumeric() || byte == b'.' { char::from(byte) } else { '_' }
    };
    let needs_prefix = name.first().is_some_and(|&first| first.is_ascii_digit() || first == b'.');
    needs_prefix.then_some('_').into_iter().chain(name.iter().map(allowed)).collect()
}

/// Whether MLIR's type has numbers where the instruction has the ids of constants.
fn has_constants(opcode: Opcode) -> bool {
    !matches!(
        opcode,
        Opcode::TypeInt
            | Opcode::TypeFloat
            | Opcode::TypeVector
            | Opcode::TypeMatrix
            | Opcode::TypeImage
            | Opcode::TypePointer
    )
}

/// MLIR's type for an instruction with these arguments, if it has one that loses nothing.
fn native_type(cx: &Context, inst: &Inst, arguments: &[Attr], decorations: Attr) -> Option<Type> {
    let part =
        |at: usize| arguments.get(at)?.as_type(cx).filter(|&ty| spirv::types::is_valid(cx, ty));
    let size = |at: usize| u32::try_from(arguments.get(at)?.as_int(cx)?).ok();
    let extent = |at: usize| size(at).filter(|&size| size > 0);
    let number = |at: usize| part(at).filter(|&ty| spirv::types::is_number(cx, ty));
    let stride = match (inst.opcode, decorations.as_dict(cx)?) {
        (_, []) => 0,
        (Opcode::TypeArray | Opcode::TypeRuntimeArray, [_]) => {
            let stride = decorations.entry(cx, "array_stride")?.as_int(cx)?;
            u32::try_from(stride).ok().filter(|&stride| stride > 0)?
        }
        _ => return None,
    };
    let data = match (inst.opcode, inst.inputs) {
        (Opcode::TypeVoid, _) => return Some(Type::NONE),
        (Opcode::TypeBool, _) => return Some(Type::I1),
        (Opcode::TypeFunction, _) => {
            let types: TypeList =
                arguments.iter().map(|argument| argument.as_type(cx)).collect::<Option<_>>()?;
            return Some(
                cx.function_type(&types[1..], &types[..usize::from(types[0] != Type::NONE)]),
            );
        }
        (Opcode::TypeInt, &[width @ 2..=64, signed @ 0..=1]) => TypeData::Int {
            width,
            sign: if signed == 1 { Signedness::Signed } else { Signedness::Signless },
        },
        (Opcode::TypeFloat, &[width, ref encoding @ ..]) => {
            let encoding = encoding.first().copied().map(FPEncoding);
            TypeData::Float(
                FLOAT_ENCODINGS
                    .iter()
                    .find(|entry| (entry.0.width(), entry.1) == (width, encoding))?
                    .0,
            )
        }
        (Opcode::TypeVector, &[_, count @ 2..=16]) => {
            let element = part(0).filter(|element| element.is_scalar(cx))?;
            cx.vector_type(&[count.into()], element).data(cx).clone()
        }
        (Opcode::TypeMatrix, &[_, columns @ 2..=4]) => {
            let is_column =
                |ty: &Type| matches!(ty.shape(cx), Some([2..=4])) && ty.scalar(cx).is_float(cx);
            TypeData::Matrix { column: part(0).filter(is_column)?, columns }
        }
        (Opcode::TypeArray, _) => TypeData::Array { element: part(0)?, length: extent(1)?, stride },
        (Opcode::TypeRuntimeArray, _) => TypeData::RuntimeArray { element: part(0)?, stride },
        (Opcode::TypePointer, &[class, _]) => {
            TypeData::Pointer { pointee: part(1)?, class: known(StorageClass(class))? }
        }
        (
            Opcode::TypeImage,
            &[_, dim, depth @ 0..=2, arrayed @ 0..=1, samples @ 0..=1, sampled @ 0..=2, format],
        ) => TypeData::Image(ImageType {
            element: arguments[0].as_type(cx).filter(|&ty| ty == Type::NONE || ty.is_scalar(cx))?,
            dim: known(Dim(dim))?,
            depth,
            arrayed: arrayed == 1,
            multisampled: samples == 1,
            sampled,
            format: known(ImageFormat(format))?,
        }),
        (Opcode::TypeSampledImage, _) => TypeData::SampledImage(
            part(0).filter(|&ty| spirel_spirv::types::can_be_sampled(cx, ty))?,
        ),
        (Opcode::TypeCooperativeMatrixKHR, _) => TypeData::CoopMatrix(CoopMatrixType {
            element: number(0)?,
            scope: known(Scope(size(1)?))?,
            rows: extent(2)?,
            columns: extent(3)?,
            usage: known(CooperativeMatrixUse(size(4)?))?,
        }),
        (Opcode::TypeCooperativeMatrixNV, _) => {
            let element = number(0)?;
            let scope = known(Scope(size(1)?))?;
            return Some(NvCoopMatrix::make(
                cx,
                extent(2)?.into(),
                extent(3)?.into(),
                element,
                scope,
            ));
        }
        (Opcode::TypeJointMatrixINTEL, _) => {
            let layout = size(3)
                .filter(|&bits| MatrixLayout::DEF.is_valid(bits))
                .map(MatrixLayout::from_bits)?;
            let element = number(0)?;
            let scope = known(Scope(size(4)?))?;
            return Some(JointMatrix::make(
                cx,
                extent(1)?.into(),
                extent(2)?.into(),
                element,
                layout,
                scope,
            ));
        }
        _ => return None,
    };
    Some(cx.intern_type(data)).filter(|&ty| spirv::types::is_valid(cx, ty))
}
