//! An op that is being put together.

use smallvec::{SmallVec, smallvec};

use super::{Block, Body, Region, Value};
use crate::builtin::Unregistered;
use crate::def::Layout;
use crate::def::group::Members;
use crate::def::prop::{Prop, PropType};
use crate::{Attr, Context, Loc, NamedAttr, OpDef, OpRef, Result, Type, ensure};

/// The parts of an op whose caller has them all at hand, by their declared groups.
pub struct OpParts<'a> {
    pub results: &'a [&'a [Type]],
    pub operands: &'a [&'a [Value]],
    /// Those that are left out at the end are absent.
    pub props: &'a [Option<Attr>],
    pub successors: &'a [&'a [Block]],
}

/// The parts of an op before it exists. It lives on the stack, and allocates only for long lists.
pub struct OpState {
    pub def: &'static OpDef,
    pub loc: Loc,
    pub operands: SmallVec<[Value; 8]>,
    /// The length of each operand group, where several can vary.
    pub segments: SmallVec<[u32; 4]>,
    pub results: SmallVec<[Type; 4]>,
    /// One for each that `def` declares.
    pub props: SmallVec<[Option<Attr>; 8]>,
    /// The dictionary of attributes that are not properties.
    pub attrs: Attr,
    /// Missing ones are added empty. An isolated op has its regions in `nested` instead.
    pub regions: SmallVec<[Region; 4]>,
    pub nested: Option<Box<Body>>,
    pub successors: SmallVec<[Block; 4]>,
}

impl OpState {
    #[inline]
    pub fn new(def: &'static OpDef, loc: Loc) -> Self {
        Self {
            def,
            loc,
            operands: SmallVec::new(),
            segments: SmallVec::new(),
            results: SmallVec::new(),
            props: match def.props.len() {
                count @ ..=8 => SmallVec::from_buf_and_len([None; 8], count),
                count => smallvec![None; count],
            },
            attrs: Attr::EMPTY_DICT,
            regions: SmallVec::new(),
            nested: None,
            successors: SmallVec::new(),
        }
    }

    /// The op that an input calls `name`.
    pub fn named(cx: &Context, name: &[u8], allow_unregistered: bool, loc: Loc) -> Result<Self> {
        let registry = cx.registry();
        let name =
            str::from_utf8(name).ok().filter(|name| !name.is_empty() && !name.contains('\0'));
        let name = name.ok_or_else(|| loc.error("this is no valid name for an op"))?;
        if let Some(def) = registry.op(name) {
            return Ok(Self::new(def, loc));
        }
        let is_foreign = name
            .split_once('.')
            .is_none_or(|(prefix, _)| registry.complete_dialect(prefix).is_none());
        if !(is_foreign && allow_unregistered) {
            return Err(registry.unknown_op(name, loc));
        }
        let mut state = Self::new(Unregistered::DEF, loc);
        state.set(cx, Unregistered::PROPS.op_name, cx.string(name));
        Ok(state)
    }

    /// The parts of `op`, but for its regions.
    pub fn of(op: OpRef) -> Self {
        Self {
            operands: SmallVec::from_slice(op.operands()),
            segments: SmallVec::from_slice(op.segments()),
            results: op.result_types().collect(),
            props: SmallVec::from_slice(op.props()),
            attrs: op.attrs(),
            successors: SmallVec::from_slice(op.successors()),
            ..Self::new(op.def(), op.loc())
        }
    }

    /// Appends the next group of operands: a value, an `Option` of one, or a slice.
    #[inline]
    pub fn add_group(&mut self, members: impl Members<Value>) {
        let members = members.as_list();
        self.operands.extend(members.iter().copied());
        if self.def.operand_layout == Layout::Segmented {
            self.segments.push(members.len() as u32);
        }
    }

    #[inline]
    pub fn set<T: PropType>(&mut self, cx: &Context, prop: Prop<T>, value: T::Value<'_>) {
        self.props[prop.index] = T::encode(cx, value);
    }

    /// Sets the property that an input's `entry` names, and says whether there is one.
    pub fn set_property(&mut self, cx: &Context, entry: NamedAttr, loc: Loc) -> Result<bool> {
        let def = self.def;
        let name = entry.name.as_str(cx).unwrap_or_default();
        if def.kind == Unregistered::KIND {
            return Ok(false);
        }
        if matches!(name, "operandSegmentSizes" | "operand_segment_sizes")
            && def.operand_layout == Layout::Segmented
        {
            let sizes = entry
                .value
                .as_dense_array(cx)
                .and_then(|all| all.iter().map(|&n| n.try_into().ok()).collect());
            self.segments = sizes
                .ok_or_else(|| loc.error(format!("`{name}` must be an `array<i32>` of sizes")))?;
            return Ok(true);
        }
        let Some(index) = def.prop_index(name) else { return Ok(false) };
        ensure!(self.props[index].is_none(), loc, "`{}` is given its `{name}` twice", def.name);
        self.props[index] = def.props[index].kind.normalize(cx, entry.value);
        Ok(true)
    }

    /// Sets the property that MLIR calls `name`, or else an attribute of that name.
    pub fn set_named(&mut self, cx: &Context, name: &str, value: Attr) {
        match self.def.prop_index(name) {
            Some(index) => self.props[index] = self.def.props[index].kind.normalize(cx, value),
            None => self.attrs = self.attrs.with_entry(cx, name, Some(value)),
        }
    }
}
