//! Ops, regions and blocks.

use std::mem::{replace, take};

use smallvec::SmallVec;

use super::Printer;
use super::aliases::Aliased;
use super::names::Label;
use crate::builtin::Unregistered;
use crate::def::Layout;
use crate::def::prop::{Presence, Prop, PropType};
use crate::{Attr, Block, BlockRef, Loc, NamedAttr, OpRef, RegionRef, Trait, Type, Value};

type Entries<'a> = SmallVec<[(&'a [u8], NamedAttr); 8]>;

#[derive(Clone, Copy)]
pub struct RegionStyle {
    /// Write the entry block's label if it has arguments.
    pub entry_label: bool,
    /// Write the terminator even where it is the op's implicit one, and says nothing.
    pub implicit_terminator: bool,
}

impl RegionStyle {
    pub const LABELLED: Self = Self { entry_label: true, implicit_terminator: false };
    /// For an op whose own syntax shows the arguments.
    pub const UNLABELLED: Self = Self { entry_label: false, implicit_terminator: false };
}

impl<'a> Printer<'a> {
    #[inline]
    pub fn value(&mut self, value: Value) -> &mut Self {
        let label = self.label(value);
        self.name(label);
        label.index.iter().fold(self, |p, &index| p.text("#").number(index))
    }

    #[inline]
    fn label(&self, value: Value) -> Label {
        self.names.values.get(value.index()).copied().unwrap_or_default()
    }

    #[inline]
    fn name(&mut self, label: Label) -> &mut Self {
        if label.name.is_empty() {
            return self.text("%<unknown>");
        }
        self.names.pool.write(label.name, &mut self.out);
        self
    }

    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        self.separated(values.iter().copied(), Self::value)
    }

    pub fn successor(&mut self, block: Block) -> &mut Self {
        let number = self.names.blocks.get(block.index()).copied().unwrap_or(0);
        self.text("^bb").number(number)
    }

    /// Successor number `index` of `op`, as `^bb1` or `^bb1(%0 : i32)`.
    pub fn successor_with_operands(&mut self, op: OpRef, index: usize) -> &mut Self {
        self.successor(op.successors()[index]);
        match op.successor_operands(index) {
            [] => self,
            passed => {
                self.text("(").values(passed).text(" : ").types(op.types_of(passed)).text(")")
            }
        }
    }

    /// One property of `op`, as a syntax string would write it.
    pub fn prop<T: PropType>(&mut self, op: OpRef, prop: Prop<T>) -> &mut Self {
        self.short_attr(&T::KIND, op.props()[prop.index])
    }

    /// A space and a dictionary of the properties and attributes that are not `elided`, if any.
    pub fn attr_dict(&mut self, op: OpRef, elided: &[&str]) -> &mut Self {
        self.remaining_attrs(op, false, 0, elided);
        self
    }

    /// The same after ` attributes`.
    pub fn attr_dict_with_keyword(&mut self, op: OpRef, elided: &[&str]) -> &mut Self {
        self.remaining_attrs(op, true, 0, elided);
        self
    }

    #[inline]
    pub(in crate::text) fn remaining_attrs(
        &mut self,
        op: OpRef,
        keyword: bool,
        placed: u64,
        elided: &[&str],
    ) {
        let is_done =
            |(at, value): (usize, &Option<Attr>)| value.is_none() || placed & 1 << at != 0;
        if op.attrs() != Attr::EMPTY_DICT || !op.props().iter().enumerate().all(is_done) {
            self.due_attrs(op, keyword, placed, elided);
        }
    }

    fn due_attrs(&mut self, op: OpRef, keyword: bool, placed: u64, elided: &[&str]) {
        let cx = self.cx;
        let mut entries = Entries::new();
        for (at, (prop, &value)) in op.def().props.iter().zip(op.props()).enumerate() {
            let is_due = |&attr: &Attr| {
                placed & 1 << at == 0
                    && !elided.contains(&prop.name)
                    && !prop.kind.is_default(cx, attr)
            };
            if let Some(value) = value.filter(is_due) {
                entries.push((prop.name.as_bytes(), cx.named(prop.name, value)));
            }
        }
        if op.attrs() != Attr::EMPTY_DICT {
            let is_due =
                |(name, _): &(&[u8], _)| !elided.iter().any(|other| other.as_bytes() == *name);
            entries.extend(self.keyed(op.attrs()).filter(is_due));
        }
        if !entries.is_empty() {
            self.text(if keyword { " attributes " } else { " " }).sorted_entries(entries);
        }
    }

    fn keyed(&self, dict: Attr) -> impl Iterator<Item = (&'a [u8], NamedAttr)> + use<'a> {
        let cx = self.cx;
        dict.as_dict(cx)
            .unwrap_or_default()
            .iter()
            .map(move |&entry| (entry.name.as_bytes(cx).unwrap_or_default(), entry))
    }

    fn sorted_entries(&mut self, mut entries: Entries) -> &mut Self {
        entries.sort_unstable_by_key(|entry| entry.0);
        self.entries(entries.into_iter().map(|entry| entry.1))
    }

    /// A space and a dictionary, unless that is empty.
    pub fn optional_dict(&mut self, dict: Attr) -> &mut Self {
        if dict == Attr::EMPTY_DICT { self } else { self.text(" ").attr(dict) }
    }

    #[inline]
    fn location_attr(&self, loc: Loc) -> Option<Attr> {
        match self.options.locations {
            Some(source) => Some(self.location_in(source, loc)),
            None => self.options.written_locations.then(|| loc.attr(self.cx))?,
        }
    }

    fn location_in(&self, source: &crate::Source, loc: Loc) -> Attr {
        let cx = self.cx;
        let in_source = loc.offset(cx).map(|offset| source.line_and_column(offset));
        let in_source = || {
            in_source.map(|(line, column)| {
                cx.file_location(cx.string(source.name()), line as u32, column as u32)
            })
        };
        loc.attr(cx).or_else(in_source).unwrap_or(Attr::UNKNOWN_LOCATION)
    }

    /// ` loc(...)` for a block's argument, if locations are being written.
    pub fn argument_location(&mut self, loc: Loc) -> &mut Self {
        match self.location_attr(loc) {
            Some(attr) if self.aliases.is_collecting() => self.attr(attr),
            Some(attr) => self.text(" ").attr_itself(attr, super::attrs::Suffix::Always),
            None => self,
        }
    }

    /// `%name: type`, with a dictionary and a location, for an argument of `block`.
    pub fn argument(&mut self, block: BlockRef, value: Value, attrs: Attr) -> &mut Self {
        self.value(value).text(": ").ty(block.body.ty(value)).optional_dict(attrs);
        self.argument_location(block.body.value_loc(value))
    }

    /// Runs `write` with the names of the values in `op`'s regions, which differ if it is isolated.
    pub fn inside(&mut self, op: OpRef, write: impl FnOnce(&mut Self)) -> &mut Self {
        let inner = op.nested().and_then(|_| self.names.nested.get_mut(&op.id)).map(take);
        let outer = inner.map(|inner| replace(&mut self.names, inner.completed(op)));
        write(self);
        if let Some(outer) = outer {
            let inner = replace(&mut self.names, outer);
            self.names.nested.insert(op.id, inner);
        }
        self
    }

    /// The `(%arg0: i32 {attrs}) -> f32` of a function-like op.
    pub fn signature(&mut self, op: OpRef) -> &mut Self {
        let Some(signature) = op.signature() else { return self };
        self.text("(").inside(op, |p| {
            p.separated(signature.inputs.iter().enumerate(), |p, (at, &ty)| {
                match op.region(0).entry() {
                    Some(entry) => p.argument(entry, entry.arguments()[at], op.argument_attrs(at)),
                    None => p.ty(ty).optional_dict(op.argument_attrs(at)),
                }
            });
        });
        let dicts =
            op.attr("res_attrs").and_then(|attr| attr.as_array(self.cx)).unwrap_or_default();
        if signature.results.is_empty() {
            self.text(")")
        } else if dicts.iter().all(|&dict| dict == Attr::EMPTY_DICT) {
            self.text(") -> ").result_types(signature.results.iter().copied())
        } else {
            let results = signature.results.iter().zip(dicts);
            self.text(") -> (")
                .separated(results, |p, (&ty, &dict)| p.ty(ty).optional_dict(dict))
                .text(")")
        }
    }

    /// `{ ... }` for a region of `owner`.
    pub fn region(&mut self, owner: OpRef, region: RegionRef, style: RegionStyle) -> &mut Self {
        let outer = replace(&mut self.default_dialect, owner.def().default_dialect.unwrap_or(""));
        self.text("{").inside(owner, |p| p.blocks(owner, region, style));
        self.default_dialect = outer;
        self.newline().text("}")
    }

    fn blocks(&mut self, owner: OpRef, region: RegionRef, style: RegionStyle) {
        // Each edge as its target and its source.
        let mut edges = SmallVec::<[(Block, Block); 8]>::new();
        for block in region.blocks() {
            block.successors().iter().for_each(|&next| edges.push((next, block.id)));
        }
        edges.sort_by_key(|edge| edge.0);
        let is_implied = |op: &OpRef| {
            let says_nothing = op.operands().is_empty()
                && op.attrs() == Attr::EMPTY_DICT
                && op.has(Trait::Terminator);
            !style.implicit_terminator && owner.def().implicit_terminator.is_some() && says_nothing
        };
        for block in region.blocks() {
            let shows_emptiness =
                style.implicit_terminator && style.entry_label && block.first().is_none();
            if block.prev().is_some()
                || style.entry_label && !block.arguments().is_empty()
                || shows_emptiness
            {
                let from = &edges[edges.partition_point(|edge| edge.0 < block.id)..];
                self.block_label(block, &from[..from.partition_point(|edge| edge.0 == block.id)]);
            }
            self.indented(|p| {
                if !(owner.has(Trait::HoldsSymbols) && p.lines_in_pieces(block)) {
                    block.ops().filter(|op| !is_implied(op)).for_each(|op| p.line_of(op));
                }
            });
        }
    }

    fn block_label(&mut self, block: BlockRef, incoming: &[(Block, Block)]) {
        self.newline().successor(block.id);
        if !block.arguments().is_empty() {
            self.text("(")
                .separated(block.arguments(), |p, &value| {
                    p.argument(block, value, Attr::EMPTY_DICT)
                })
                .text(")");
        }
        match incoming {
            [] if block.prev().is_none() => self.text(":"),
            [] => self.text(":  // no predecessors"),
            [only] => self.text(":  // pred: ").successor(only.1),
            all => self
                .text(":  // ")
                .number(all.len())
                .text(" preds: ")
                .separated(all.iter().map(|edge| edge.1), Self::successor),
        };
    }

    #[inline]
    pub(super) fn line_of(&mut self, op: OpRef) {
        if !self.aliases.is_collecting() {
            self.newline();
        } else if !self.options.has_locations() && !self.may_need_aliases(op) {
            return;
        }
        self.operation(op);
        if op.has(Trait::Isolated) {
            self.names.nested.remove(&op.id);
        }
    }

    pub(super) fn operation(&mut self, op: OpRef) {
        let location = self.location_attr(op.loc());
        if self.aliases.is_collecting() {
            location.iter().for_each(|&attr| _ = self.visit_for_aliases(Aliased::Attr(attr), true));
            if !self.may_need_aliases(op) {
                return;
            }
        }
        self.result_names(op);
        self.op_without_results(op);
        if let Some(attr) = location.filter(|_| !self.aliases.is_collecting()) {
            self.text(" loc(").location(attr).text(")");
        }
    }

    /// An op from its name on, without its location.
    #[inline]
    pub fn op_without_results(&mut self, op: OpRef) {
        let def = op.def();
        if self.options.generic || def.print.is_none() && def.syntax.is_none() {
            self.generic_op(op);
        } else {
            let short = (def.dialect() == self.default_dialect)
                .then(|| &def.name[def.dialect().len() + 1..]);
            self.text(short.filter(|short| !short.contains('.')).unwrap_or(def.name));
            match def.print {
                Some(print) => print(self, op),
                None => def.plan().print(self, op),
            }
        }
    }

    #[inline]
    fn result_names(&mut self, op: OpRef) {
        let mut results = op.results();
        while let Some(result) = results.next() {
            let continues = |next: &Value| self.label(*next).index.is_some_and(|index| index > 0);
            let others = results.clone().take_while(continues).count();
            self.name(self.label(result));
            if others > 0 {
                results.nth(others - 1);
                self.text(":").number(others + 1);
            }
            if results.len() > 0 {
                self.text(", ")
            } else {
                self.text(" = ")
            };
        }
    }

    /// `"name"(operands) ... : type`, without the names of the results.
    pub fn generic_op(&mut self, op: OpRef) -> &mut Self {
        let properties = self.properties(op);
        let style = RegionStyle { entry_label: true, implicit_terminator: true };
        if self.aliases.is_collecting() {
            let mut entries: Entries = self.keyed(op.attrs()).collect();
            entries.extend(properties.into_iter().flat_map(|dict| self.keyed(dict)));
            self.separated(op.regions(), |p, region| p.region(op, region, style));
            return self.types(op.operand_types()).types(op.result_types()).sorted_entries(entries);
        }
        self.quoted(op.name().as_bytes()).text("(").values(op.operands()).text(")");
        if !op.successors().is_empty() {
            self.text("[").separated(op.successors().iter().copied(), Self::successor).text("]");
        }
        properties.iter().for_each(|&attr| _ = self.text(" <").attr(attr).text(">"));
        if op.has_regions() {
            self.text(" (")
                .separated(op.regions(), |p, region| p.region(op, region, style))
                .text(")");
        }
        self.optional_dict(op.attrs())
            .text(" : ")
            .function_type(op.operand_types(), op.result_types())
    }

    fn properties(&self, op: OpRef) -> Option<Attr> {
        let cx = self.cx;
        let mut entries = SmallVec::<[NamedAttr; 8]>::new();
        if let Some(foreign) = op.cast::<Unregistered>() {
            return foreign.properties();
        }
        for (prop, value) in op.def().props.iter().zip(op.props()) {
            let default = || {
                prop.kind
                    .default_attr(cx)
                    .filter(|_| matches!(prop.kind.presence, Presence::Defaulted(_)))
            };
            entries.extend(value.or_else(default).map(|value| cx.named(prop.name, value)));
        }
        if op.def().operand_layout == Layout::Segmented {
            let sizes: SmallVec<[i64; 16]> =
                op.segments().iter().map(|&size| size.into()).collect();
            entries.push(cx.named("operandSegmentSizes", cx.dense_array(Type::I32, &sizes)));
        }
        (!entries.is_empty()).then(|| cx.dict(entries))
    }
}
