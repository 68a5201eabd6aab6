//! Types, merged by the words and decorations that they encode.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_ir::grammar::{Decoration, FPEncoding, Opcode, StorageClass};
use spirel_ir::prelude::*;
use spirel_ir::types::{ImageType, StructType};
use spirel_ir::{FloatKind, Signedness};
use spirel_spirv::extended::AnyType;
use spirel_spirv::types::{JointMatrix, NvCoopMatrix};

use super::Writer;
use super::section::{Section, Words, push_text};
use crate::kinds::{
    FLOAT_ENCODINGS, any_pointer, descriptor_element, for_each_inner_type, holds_blocks, is_block,
};
use crate::notes;

const MAX_MEMBERS: usize = 16_383;
const MAX_PARAMETERS: usize = 255;

/// What recursive structs and implied `Block`s need.
#[derive(Default)]
pub(super) struct Structs {
    /// The named structs whose members are being declared.
    open: Vec<Type>,
    /// Pointers that are declared forward, to be defined once no struct is open.
    forward: Vec<(u32, StorageClass, Type)>,
    /// Struct ids, with whether one may still become a `Block`: it is none yet, and no member.
    may_be_block: FxHashMap<u32, bool>,
}

fn without_arrays(cx: &Context, mut ty: Type) -> Type {
    while let TypeData::Array { element, .. } | TypeData::RuntimeArray { element, .. } = ty.data(cx)
    {
        ty = *element;
    }
    ty
}

/// The types that the module wants written as others.
pub(super) fn encodings(module: OpRef) -> FxHashMap<Type, Type> {
    let cx = module.cx();
    let pairs = module.attr(notes::ENCODINGS).and_then(|pairs| pairs.as_array(cx));
    let pair = |pair: &Attr| match pair.as_array(cx)? {
        [ty, encoded] => ty.as_type(cx).zip(encoded.as_type(cx)),
        _ => None,
    };
    pairs.unwrap_or_default().iter().filter_map(pair).collect()
}

impl Writer<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Result<u32> {
        match self.types.get(ty.index()) {
            Some(id) => Ok(id),
            None => self.new_type(ty),
        }
    }

    #[cold]
    fn new_type(&mut self, ty: Type) -> Result<u32> {
        let encoded = self.encodings.get(&ty).copied().unwrap_or(ty);
        let id = self.nested(|writer| writer.declare_type(encoded))?;
        self.types.set(ty.index(), id);
        if self.structs.open.is_empty() {
            while let Some((pointer, class, pointee)) = self.structs.forward.pop() {
                let pointee = self.pointee(pointee, class)?;
                self.out.globals.add(Opcode::TypePointer, [pointer, class.0, pointee]);
            }
        }
        Ok(id)
    }

    /// The id of a type or constant, and whether it is new. Its id goes at `id_at` among
    /// `operands`. It is merged only with one whose `identity` is the same too.
    pub(super) fn declare(
        &mut self,
        opcode: Opcode,
        id_at: usize,
        operands: &[u32],
        identity: &[u32],
    ) -> Result<(u32, bool)> {
        let mut key = Words::from_slice(&[opcode.0.into(), operands.len() as u32]);
        key.extend_from_slice(operands);
        key.extend_from_slice(identity);
        if let Some(&id) = self.declared.get(&key) {
            return Ok((id, false));
        }
        let id = self.new_id();
        let mut words = Words::from_slice(operands);
        words.insert(id_at, id);
        self.out.home_of(opcode).add_any(opcode, &words, self.loc)?;
        self.declared.insert(key, id);
        Ok((id, true))
    }

    /// The id of an `OpString` or an `OpExtInstImport`.
    pub(super) fn named_declaration(&mut self, opcode: Opcode, text: &[u8]) -> Result<u32> {
        let mut words = Words::new();
        push_text(&mut words, text, self.loc)?;
        self.plain_type(opcode, &words)
    }

    pub(super) fn plain_type(&mut self, opcode: Opcode, operands: &[u32]) -> Result<u32> {
        self.decorated_type(opcode, operands, &[])
    }

    fn decorated_type(
        &mut self,
        opcode: Opcode,
        operands: &[u32],
        annotations: &[u32],
    ) -> Result<u32> {
        let (id, is_new) = self.declare(opcode, 0, operands, annotations)?;
        if is_new {
            self.out.annotations.add_for(annotations, id);
        }
        Ok(id)
    }

    fn declare_type(&mut self, ty: Type) -> Result<u32> {
        let cx = self.cx;
        let (opcode, operands): (_, &[u32]) = match *ty.data(cx) {
            TypeData::None => (Opcode::TypeVoid, &[]),
            TypeData::Int { width: 1, .. } => (Opcode::TypeBool, &[]),
            TypeData::Int { width: width @ 2..=64, sign } => {
                (Opcode::TypeInt, &[width, (sign == Signedness::Signed).into()])
            }
            TypeData::Float(kind) => return self.float_type(ty, kind),
            TypeData::Vector { ref shape, scalable: 0, element }
                if matches!(shape[..], [2..=0xFFFF]) =>
            {
                (Opcode::TypeVector, &[self.ty(element)?, shape[0] as u32])
            }
            TypeData::Matrix { column, columns } => {
                (Opcode::TypeMatrix, &[self.ty(column)?, columns])
            }
            TypeData::SampledImage(image) => (Opcode::TypeSampledImage, &[self.ty(image)?]),
            TypeData::ArmTensor { ref shape, element } => return self.tensor_type(element, shape),
            TypeData::Image(image) => return self.image_type(image),
            TypeData::CoopMatrix(matrix) => {
                let sizes = [matrix.scope.0, matrix.rows, matrix.columns, matrix.usage.0];
                return self.type_of_constants(
                    Opcode::TypeCooperativeMatrixKHR,
                    matrix.element,
                    &sizes,
                );
            }
            TypeData::Array { element, length, stride } => {
                let operands = [self.ty(element)?, self.word_constant(length)?];
                return self.array_type(Opcode::TypeArray, &operands, stride);
            }
            TypeData::RuntimeArray { element, stride } => {
                let operands = [self.ty(element)?];
                return self.array_type(Opcode::TypeRuntimeArray, &operands, stride);
            }
            TypeData::Pointer { pointee, class } => {
                return self.pointer_type(ty, pointee, class, &[]);
            }
            TypeData::Struct(ref body) => return self.struct_type(body, None),
            TypeData::NamedStruct(name) => return self.named_struct_type(ty, name),
            TypeData::Function(ref function) if function.results.len() <= 1 => {
                self.limit(function.inputs.len(), MAX_PARAMETERS, "parameters of a function")?;
                let result = function.results.first().unwrap_or(&Type::NONE);
                let parts = self.types([result].into_iter().chain(&function.inputs).copied())?;
                return self.plain_type(Opcode::TypeFunction, &parts);
            }
            _ => return self.record_type(ty),
        };
        self.plain_type(opcode, operands)
    }

    pub(super) fn types(&mut self, types: impl Iterator<Item = Type>) -> Result<Words> {
        types.map(|ty| self.ty(ty)).collect()
    }

    fn unsupported(&self, ty: Type) -> Diagnostic {
        self.loc.error(format!("SPIR-V has no type {}", self.cx.show(ty)))
    }

    fn float_type(&mut self, ty: Type, kind: FloatKind) -> Result<u32> {
        let found = FLOAT_ENCODINGS.iter().find(|entry| entry.0 == kind);
        let &(_, encoding) = found.ok_or_else(|| self.unsupported(ty))?;
        let encoding = encoding.map(|FPEncoding(number)| number);
        self.plain_type(
            Opcode::TypeFloat,
            &[kind.width()].into_iter().chain(encoding).collect::<Words>(),
        )
    }

    fn image_type(&mut self, image: ImageType) -> Result<u32> {
        let ImageType { element, dim, depth, arrayed, multisampled, sampled, format } = image;
        let element = self.ty(element)?;
        let operands =
            [element, dim.0, depth, arrayed.into(), multisampled.into(), sampled, format.0];
        self.plain_type(Opcode::TypeImage, &operands)
    }

    /// A type whose operands are an element type and the ids of `numbers`.
    fn type_of_constants(&mut self, opcode: Opcode, element: Type, numbers: &[u32]) -> Result<u32> {
        let mut operands = Words::from_slice(&[self.ty(element)?]);
        for &number in numbers {
            operands.push(self.word_constant(number)?);
        }
        self.plain_type(opcode, &operands)
    }

    fn array_type(&mut self, opcode: Opcode, operands: &[u32], stride: u32) -> Result<u32> {
        let mut annotations = Section::default();
        if stride != 0 {
            annotations.add(Opcode::Decorate, [0, Decoration::ArrayStride.0, stride]);
        }
        self.decorated_type(opcode, operands, &annotations)
    }

    fn pointer_type(
        &mut self,
        ty: Type,
        pointee: Type,
        class: StorageClass,
        annotations: &[u32],
    ) -> Result<u32> {
        if self.closes_cycle(pointee) {
            let id = self.new_id();
            self.out.globals.add(Opcode::TypeForwardPointer, [id, class.0]);
            self.out.annotations.add_for(annotations, id);
            self.structs.forward.push((id, class, pointee));
            return Ok(id);
        }
        let pointee = self.pointee(pointee, class)?;
        // The pointee may have held this very pointer.
        match self.types.get(ty.index()) {
            Some(id) => Ok(id),
            None => self.decorated_type(Opcode::TypePointer, &[class.0, pointee], annotations),
        }
    }

    /// Whether `pointee` is a struct that leads to one whose members are being declared.
    fn closes_cycle(&self, pointee: Type) -> bool {
        let cx = self.cx;
        if self.structs.open.is_empty() || pointee.as_struct(cx).is_none() {
            return false;
        }
        let mut seen = FxHashSet::default();
        let mut pending = vec![pointee];
        while let Some(ty) = pending.pop() {
            if self.structs.open.contains(&ty) {
                return true;
            }
            if self.types.get(ty.index()).is_none() && seen.insert(ty) {
                for_each_inner_type(cx, ty, |part| pending.push(part));
            }
        }
        false
    }

    fn pointee(&mut self, pointee: Type, class: StorageClass) -> Result<u32> {
        let id = self.ty(pointee)?;
        self.imply_block(id, class);
        Ok(id)
    }

    /// Makes the struct in an array of descriptors a `Block`.
    pub(super) fn imply_descriptor_block(&mut self, pointer: Type) -> Result {
        let Some((pointee, class)) = pointer.as_pointer(self.cx) else { return Ok(()) };
        descriptor_element(self.cx, pointee)
            .map_or(Ok(()), |element| self.pointee(element, class).map(drop))
    }

    fn imply_block(&mut self, id: u32, class: StorageClass) {
        if self.implies_blocks
            && holds_blocks(class)
            && self.structs.may_be_block.get_mut(&id).is_some_and(std::mem::take)
        {
            self.out.annotations.add(Opcode::Decorate, [id, Decoration::Block.0]);
        }
    }

    fn named_struct_type(&mut self, ty: Type, name: Attr) -> Result<u32> {
        let shown = || self.cx.show(name);
        ensure!(!self.structs.open.contains(&ty), self.loc, "the struct {} holds itself", shown());
        let Some(body) = ty.as_struct(self.cx) else {
            return Err(self
                .loc
                .error(format!("the members of the struct {} are not given", shown())));
        };
        self.structs.open.push(ty);
        let id = self.struct_type(body, Some(name))?;
        self.structs.open.pop();
        self.name_struct(id, name).map(|()| id)
    }

    fn name_struct(&mut self, id: u32, identifier: Attr) -> Result {
        let cx = self.cx;
        let all = self.module.attr(notes::STRUCT_NAMES);
        let names = all.and_then(|all| all.entry(cx, identifier.as_str(cx)?));
        let entry = |key| names.and_then(|names| names.entry(cx, key));
        self.name(id, None, entry("name").unwrap_or(identifier))?;
        let members = entry("members").and_then(|members| members.as_array(cx)).unwrap_or_default();
        let named = (0..).zip(members).filter(|(_, name)| name.as_bytes(cx).is_some());
        named.into_iter().try_for_each(|(member, &name)| self.name(id, Some(member), name))
    }

    fn struct_type(&mut self, body: &StructType, name: Option<Attr>) -> Result<u32> {
        self.limit(body.members.len(), MAX_MEMBERS, "members in a struct")?;
        let members = self.types(body.members.iter().copied())?;
        for &member in &body.members {
            let inner = self.ty(without_arrays(self.cx, member))?;
            self.structs.may_be_block.remove(&inner);
        }
        let mut annotations = Section::default();
        for (member, &offset) in (0..).zip(&body.offsets) {
            annotations.add(Opcode::MemberDecorate, [0, member, Decoration::Offset.0, offset]);
        }
        for entry in &body.decorations {
            let value = entry.value.unwrap_or(Attr::UNIT);
            self.annotate(&mut annotations, entry.member, entry.decoration, value)?;
        }
        // A handle's number only tells names apart here. It does not reach the binary.
        let name = name.map(Attr::bits);
        let identity: Words = annotations.iter().copied().chain(name).collect();
        let (id, is_new) = self.declare(Opcode::TypeStruct, 0, &members, &identity)?;
        if is_new {
            self.out.annotations.add_for(&annotations, id);
            self.structs.may_be_block.insert(id, !is_block(body));
        }
        Ok(id)
    }

    fn record_type(&mut self, ty: Type) -> Result<u32> {
        let cx = self.cx;
        if let Some(any) = AnyType::get(cx, ty) {
            return self.any_type(ty, any);
        }
        if let Some(matrix) = NvCoopMatrix::get(cx, ty) {
            let numbers = [matrix.scope().0, matrix.rows() as u32, matrix.columns() as u32];
            return self.type_of_constants(
                Opcode::TypeCooperativeMatrixNV,
                matrix.element(),
                &numbers,
            );
        }
        let matrix = JointMatrix::get(cx, ty).ok_or_else(|| self.unsupported(ty))?;
        let numbers = [
            matrix.rows() as u32,
            matrix.columns() as u32,
            matrix.layout().bits(),
            matrix.scope().0,
        ];
        self.type_of_constants(Opcode::TypeJointMatrixINTEL, matrix.element(), &numbers)
    }

    fn any_type(&mut self, ty: Type, any: AnyType) -> Result<u32> {
        let cx = self.cx;
        let instruction = any.instruction();
        let annotations = self.annotations_of(any.decorations())?;
        let opcode = instruction.opcode();
        let inputs = instruction.inputs(cx);
        if let Some((Some(pointee), class)) = any_pointer(cx, ty) {
            return self.pointer_type(ty, pointee, class, &annotations);
        }
        let mut operands = Words::new();
        self.push_arguments(&mut operands, inputs, any.arguments(), &[])?;
        self.decorated_type(opcode, &operands, &annotations)
    }

    /// `OpTypeTensorARM`: with no rank, with a rank alone, or with all sizes.
    pub(super) fn tensor_type(&mut self, element: Type, shape: &[i64]) -> Result<u32> {
        let mut operands = Words::from_slice(&[self.ty(element)?]);
        let rank = shape.len() as u32;
        if rank > 0 {
            operands.push(self.word_constant(rank)?);
        }
        if rank > 0 && !shape.contains(&DYNAMIC) {
            let list = self.ty(self.cx.intern_type(TypeData::Array {
                element: Type::I32,
                length: rank,
                stride: 0,
            }))?;
            let sizes: Result<Words> =
                shape.iter().map(|&size| self.word_constant(size as u32)).collect();
            operands.push(self.typed_declaration(Opcode::ConstantComposite, list, &sizes?)?);
        }
        self.plain_type(Opcode::TypeTensorARM, &operands)
    }
}
