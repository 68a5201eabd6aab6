//! Names and decorations, found by their target and turned into attributes.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use spirel_ir::NamedAttr;
use spirel_ir::attrs::{AttrList, Location};
use spirel_ir::grammar::{
    Decoration, FPFastMathMode, FPRoundingMode, Kind, LinkageType, LoadCacheControl, Opcode,
    StoreCacheControl,
};
use spirel_ir::prelude::*;
use spirel_spirv as spirv;

use super::Reader;
use super::binary::{Binary, Index, Inst};
use super::outline::Outline;

/// One use of a decoration.
#[derive(Clone, Copy)]
pub(super) struct Applied<'a> {
    pub inst: &'a Inst<'a>,
    pub member: Option<u32>,
    pub decoration: Decoration,
    pub parameters: &'a [u32],
}

pub(super) type AppliedList<'a> = SmallVec<[Applied<'a>; 2]>;

/// Such a list with nothing of its target: the member, the decoration and the parameters of each.
pub(super) type Decorations<'a> = SmallVec<[(Option<u32>, Decoration, &'a [u32]); 2]>;

#[derive(Clone, Default)]
pub(super) struct Annotations<'a> {
    pub names: FxHashMap<Index, Attr>,
    pub member_names: FxHashMap<Index, Vec<(u32, Attr)>>,
    /// By instruction, one more than the place of its last decoration in `applied`.
    last: Vec<u32>,
    /// Each with the place, plus one, of the previous decoration of its target.
    applied: Vec<(Applied<'a>, u32)>,
}

impl<'a> Annotations<'a> {
    pub fn collect(cx: &Context, binary: &'a Binary, outline: &Outline) -> Result<Self> {
        let mut all = Self { last: vec![0; binary.insts.len()], ..Self::default() };
        for inst in outline.annotations.iter().map(|&index| &binary.insts[index]) {
            let ([target], rest) = inst.split()?;
            let target = binary.definition(inst, target)?;
            match inst.opcode {
                Opcode::Name => _ = all.names.insert(target, cx.byte_string(&inst.text(rest)?.0)),
                Opcode::MemberName => {
                    let ([_, member], rest) = inst.split()?;
                    let name = cx.byte_string(&inst.text(rest)?.0);
                    all.member_names.entry(target).or_default().push((member, name));
                }
                Opcode::GroupDecorate | Opcode::GroupMemberDecorate => {
                    all.spread(binary, inst, target, rest)?
                }
                Opcode::MemberDecorate
                | Opcode::MemberDecorateString
                | Opcode::MemberDecorateIdEXT => {
                    let ([_, member, decoration], parameters) = inst.split()?;
                    all.add(
                        target,
                        Applied {
                            inst,
                            member: Some(member),
                            decoration: Decoration(decoration),
                            parameters,
                        },
                    );
                }
                _ => {
                    let ([_, decoration], parameters) = inst.split()?;
                    all.add(
                        target,
                        Applied {
                            inst,
                            member: None,
                            decoration: Decoration(decoration),
                            parameters,
                        },
                    );
                }
            }
        }
        Ok(all)
    }

    fn add(&mut self, target: Index, applied: Applied<'a>) {
        self.applied.push((applied, self.last[target]));
        self.last[target] = self.applied.len() as u32;
    }

    /// Gives the decorations of a group to each of `targets`.
    fn spread(&mut self, binary: &Binary, inst: &Inst, group: Index, targets: &[u32]) -> Result {
        let shared = self.of(group);
        let step = if inst.opcode == Opcode::GroupDecorate { 1 } else { 2 };
        let fits = self.applied.len() + shared.len() * targets.len()
            <= 64 * binary.insts.len() + 8 * targets.len();
        ensure!(fits, inst, "the group gives more decorations than a module of this size can need");
        for target in targets.chunks_exact(step) {
            let index = binary.definition(inst, target[0])?;
            let member = target.get(1).copied();
            shared.iter().for_each(|&applied| self.add(index, Applied { member, ..applied }));
        }
        Ok(())
    }

    #[inline]
    pub fn is_decorated(&self, target: Index) -> bool {
        self.last[target] != 0
    }

    /// The decorations of `target`, in the binary's order.
    pub fn of(&self, target: Index) -> AppliedList<'a> {
        let at = |place: u32| self.applied.get((place as usize).checked_sub(1)?);
        let entries = std::iter::successors(at(self.last[target]), |entry| at(entry.1));
        let mut list: AppliedList = entries.map(|entry| entry.0).collect();
        list.reverse();
        list
    }

    pub fn forget(&mut self, target: Index) {
        self.last[target] = 0;
    }
}

impl<'a> Reader<'a> {
    /// The decorations of an instruction's result, as attributes.
    #[inline]
    pub(super) fn decorations(&mut self, target: Index) -> Result<Attr> {
        if !self.annotations.is_decorated(target) {
            return Ok(Attr::EMPTY_DICT);
        }
        let list = self.annotations.of(target);
        let key: Decorations =
            list.iter().map(|it| (it.member, it.decoration, it.parameters)).collect();
        if let Some(&known) = self.dictionaries.get(&key) {
            return Ok(known);
        }
        let dict = self.dictionary(list)?;
        Ok(*self.dictionaries.entry(key).or_insert(dict))
    }

    fn dictionary(&mut self, list: AppliedList<'a>) -> Result<Attr> {
        let mut entries = SmallVec::<[NamedAttr; 4]>::new();
        for (applied, value) in self.decoration_values(list)? {
            ensure!(applied.member.is_none(), applied.inst, "its target is no struct");
            let name = spirv::decoration_attr_name(applied.decoration);
            entries.push(self.cx.named(&name, value));
        }
        Ok(self.cx.dict(entries))
    }

    /// One value for each decoration of each member, in order of member and of decoration.
    pub(super) fn decoration_values(
        &mut self,
        mut list: AppliedList<'a>,
    ) -> Result<Vec<(Applied<'a>, Attr)>> {
        let key = |applied: &Applied<'a>| (applied.member, applied.decoration, applied.parameters);
        list.sort_by_key(key);
        list.dedup_by_key(|applied| key(applied));
        let same = list.chunk_by(|a, b| (a.member, a.decoration) == (b.member, b.decoration));
        same.map(|uses| Ok((uses[0], self.decoration_value(uses)?))).collect()
    }

    fn decoration_value(&mut self, uses: &[Applied<'a>]) -> Result<Attr> {
        let cx = self.cx;
        let mut lists: SmallVec<[AttrList; 1]> = smallvec![];
        for applied in uses {
            let unknown =
                || applied.inst.error(format!("SPIR-V has no decoration {}", applied.decoration.0));
            let parameters = applied.decoration.info().ok_or_else(unknown)?.parameters();
            lists.push(self.arguments(applied.inst, parameters, applied.parameters)?);
        }
        if let Some(value) = mlir_value(cx, uses, &lists) {
            return Ok(value);
        }
        Ok(match &lists[..] {
            [only] if only.is_empty() => Attr::UNIT,
            [only] if only.len() == 1 => only[0],
            [only] => cx.array(only.iter().copied()),
            _ => cx.array(lists.into_iter().map(|list| cx.array(list))),
        })
    }

    /// The place of an instruction, with its name unless that is `implied`, and its line.
    #[inline]
    pub(super) fn loc_of(&self, index: Index, implied: Option<Attr>, line: Option<Attr>) -> Loc {
        let name =
            self.annotations.names.get(&index).copied().filter(|&name| Some(name) != implied);
        let child = line.unwrap_or(Attr::UNKNOWN_LOCATION);
        let named = name
            .map(|name| self.cx.intern_attr(AttrData::Location(Location::Name { name, child })));
        let loc = self.inst(index).loc;
        named.or(line).map_or(loc, |attr| loc.with_attr(self.cx, attr))
    }
}

/// The value of a decoration for which MLIR has a form of its own.
fn mlir_value(cx: &Context, uses: &[Applied], arguments: &[AttrList]) -> Option<Attr> {
    let caches = |make: &dyn Fn(i64, u32) -> Option<Attr>| {
        let all = uses.iter().map(|one| make(one.parameters[0].into(), one.parameters[1]));
        all.collect::<Option<AttrList>>().map(|all| cx.array(all))
    };
    let only = match uses {
        [only] => only.parameters.last().copied(),
        _ => None,
    };
    match (uses[0].decoration, only) {
        (Decoration::CacheControlLoadINTEL, _) => caches(&|level, control| {
            Some(spirv::CacheControlLoad::make(cx, level, known(LoadCacheControl(control))?))
        }),
        (Decoration::CacheControlStoreINTEL, _) => caches(&|level, control| {
            Some(spirv::CacheControlStore::make(cx, level, known(StoreCacheControl(control))?))
        }),
        (Decoration::FPFastMathMode, Some(word)) => {
            Some(cx.enum_attr(known(FPFastMathMode(word))?))
        }
        (Decoration::FPRoundingMode, Some(word)) => {
            Some(cx.enum_attr(known(FPRoundingMode(word))?))
        }
        (Decoration::LinkageAttributes, Some(word)) => {
            Some(spirv::Linkage::make(cx, arguments[0][0], known(LinkageType(word))?))
        }
        (decoration, Some(word)) if decoration.info()?.parameters().len() == 1 => {
            let is_literal = decoration.info()?.parameters()[0].kind == Kind::LiteralInteger;
            (is_literal && arguments[0].len() == 1).then(|| cx.int(Type::I32, word.into()))
        }
        _ => None,
    }
}

/// `value`, if the text form has a name for it.
pub(super) fn known<E: Enumeration>(value: E) -> Option<E> {
    E::DEF.is_valid(value.bits()).then_some(value)
}
