//! The section "Offset and Stride Assignment", for a struct that a host sees.

use rustc_hash::FxHashMap;
use spirel_ir::grammar::Decoration;
use spirel_ir::types::StructType;
use spirel_ir::{Context, MAX_NESTING, Type, TypeData};

/// What is wrong, as the end of "a struct in which".
type Checked<T> = Result<T, String>;

/// The room that a type takes, in bytes.
#[derive(Clone, Copy)]
struct Room {
    size: u64,
    alignment: u64,
    is_unbounded: bool,
}

/// What a member says of the matrices in it.
#[derive(Clone, Copy, Default)]
struct Matrices {
    stride: u64,
    is_row_major: bool,
}

struct Checker<'a> {
    cx: &'a Context,
    /// The least alignment of an array, a struct or a matrix.
    least: u64,
    is_relaxed: bool,
    structs: FxHashMap<Type, Room>,
}

pub(super) fn check(cx: &Context, block: Type, is_uniform: bool, is_relaxed: bool) -> Checked<()> {
    let least = if is_uniform { 16 } else { 1 };
    let mut checker = Checker { cx, least, is_relaxed, structs: FxHashMap::default() };
    checker.room(block, Matrices::default(), 0).map(drop)
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Checked<()> {
    if holds { Ok(()) } else { Err(fault()) }
}

fn vector_room(lanes: u64, scalar: u64) -> Room {
    Room {
        size: lanes * scalar,
        alignment: lanes.next_power_of_two() * scalar,
        is_unbounded: false,
    }
}

impl Checker<'_> {
    fn room(&mut self, ty: Type, matrices: Matrices, depth: usize) -> Checked<Room> {
        let cx = self.cx;
        require(depth < MAX_NESTING, || "the types nest too deeply".to_owned())?;
        if let Some(block) = ty.as_struct(cx) {
            if !self.structs.contains_key(&ty) {
                let room = self.members(block, depth)?;
                self.structs.insert(ty, room);
            }
            return Ok(self.structs[&ty]);
        }
        let lanes = |ty: Type| ty.element_count(cx).unwrap_or(1) as u64;
        let bytes = |ty: Type| ty.scalar(cx).bit_width(cx).map(|bits| u64::from(bits / 8));
        match *ty.data(cx) {
            TypeData::Array { element, length, stride } => {
                let one = self.room(element, matrices, depth + 1)?;
                self.repeat(ty, one, length.into(), stride.into())
            }
            TypeData::RuntimeArray { element, stride } => {
                let one = self.room(element, matrices, depth + 1)?;
                Ok(Room { is_unbounded: true, ..self.repeat(ty, one, 0, stride.into())? })
            }
            TypeData::Matrix { column, columns } => {
                let sizes = (lanes(column), u64::from(columns));
                let (along, count) = if matrices.is_row_major { (sizes.1, sizes.0) } else { sizes };
                self.repeat(
                    ty,
                    vector_room(along, bytes(column).unwrap_or(4)),
                    count,
                    matrices.stride,
                )
            }
            TypeData::Pointer { .. } => Ok(vector_room(1, 8)),
            _ => match bytes(ty) {
                Some(0) => Err("a boolean lies, which has no size".to_owned()),
                Some(bytes) => Ok(vector_room(lanes(ty), bytes)),
                // A type that the dialect has no syntax for is not judged.
                None => Ok(Room { size: 0, alignment: 1, is_unbounded: false }),
            },
        }
    }

    fn repeat(&self, ty: Type, one: Room, count: u64, stride: u64) -> Checked<Room> {
        let alignment = one.alignment.max(self.least);
        let is_right = stride >= one.size.max(1) && stride.is_multiple_of(alignment);
        require(is_right, || {
            let least = one.size.max(1).next_multiple_of(alignment);
            let ty = self.cx.show(ty);
            format!("{ty} needs a stride of at least {least} that is a multiple of {alignment}")
        })?;
        require(!one.is_unbounded, || "an array holds a runtime array".to_owned())?;
        let size = count.checked_sub(1).map_or(0, |rest| (rest * stride).saturating_add(one.size));
        Ok(Room { size: size.min(u32::MAX.into()), alignment, is_unbounded: false })
    }

    fn members(&mut self, block: &StructType, depth: usize) -> Checked<Room> {
        let cx = self.cx;
        require(block.offsets.len() == block.members.len(), || {
            "the members need offsets; --decorate-spirv-composite-type-layout gives them".to_owned()
        })?;
        let mut order: Vec<usize> = (0..block.members.len()).collect();
        order.sort_by_key(|&member| block.offsets[member]);

        let mut whole = Room { size: 0, alignment: self.least, is_unbounded: false };
        let mut free = 0;
        for member in order {
            let ty = block.members[member];
            let offset = u64::from(block.offsets[member]);
            let room = self.room(ty, matrices_of(cx, block, member), depth + 1)?;
            let is_vector = matches!(ty.data(cx), TypeData::Vector { .. });
            let needed = if is_vector && self.is_relaxed {
                relaxed_alignment(cx, ty, room, offset)
            } else {
                room.alignment
            };
            require(offset.is_multiple_of(needed), || {
                format!("member {member} needs an offset that is a multiple of {needed}")
            })?;
            require(offset >= free, || format!("member {member} overlaps the one before it"))?;
            require(!room.is_unbounded || member + 1 == block.members.len(), || {
                format!("member {member} is a runtime array, but not the last")
            })?;

            whole.size = offset + room.size;
            whole.alignment = whole.alignment.max(room.alignment);
            whole.is_unbounded |= room.is_unbounded;
            let is_padded =
                matches!(ty.data(cx), TypeData::Array { .. }) || ty.as_struct(cx).is_some();
            free = if is_padded { whole.size.next_multiple_of(room.alignment) } else { whole.size };
        }
        Ok(whole)
    }
}

/// That of its numbers, unless the vector then crosses a multiple of 16 bytes that it need not.
fn relaxed_alignment(cx: &Context, vector: Type, room: Room, offset: u64) -> u64 {
    let crosses = offset % 16 + room.size > 16;
    if crosses { 16 } else { room.size / vector.element_count(cx).unwrap_or(1) as u64 }
}

fn matrices_of(cx: &Context, block: &StructType, member: usize) -> Matrices {
    let own = || block.decorations.iter().filter(|one| one.member == Some(member as u32));
    let stride = own().find(|one| one.decoration == Decoration::MatrixStride);
    Matrices {
        stride: stride.and_then(|one| one.value?.as_int(cx)).map_or(0, |it| (it as u32).into()),
        is_row_major: own().any(|one| one.decoration == Decoration::RowMajor),
    }
}
