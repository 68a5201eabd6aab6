//! Memrefs that control flow carries, as the numbers that their types leave open.

use smallvec::SmallVec;
use spirel_dialects::ToValue;
use spirel_dialects::{Emit, Values};
use spirel_dialects::{Mixed, arith};
use spirel_ir::types::TypeList;
use spirel_ir::{Block, DYNAMIC, Op, OpState, Result, Type, Value};

use super::Flattener;
use super::descriptor::{Descriptor, static_layout};

/// The buffer, the offset, the sizes and the strides, with [`DYNAMIC`] for those that are carried.
type Template = SmallVec<[i64; 10]>;

impl Flattener<'_> {
    fn template(&mut self, value: Value) -> Result<Template> {
        let cx = self.b.cx;
        let ty = self.b.ty(value);
        let known = ty.as_memref(cx).and_then(|memref| Some((memref, static_layout(cx, memref)?)));
        let Some((memref, layout)) = known else {
            return Err(self.b.loc.error(format!(
                "control flow cannot carry {}, which has no strides",
                cx.show(ty)
            )));
        };
        let buffer = if self.families.buffers(value).len() > 1 { DYNAMIC } else { 0 };
        Ok([buffer, layout.offset]
            .into_iter()
            .chain(memref.shape.iter().copied())
            .chain(layout.strides)
            .collect())
    }

    /// `values`, with each memref replaced by its numbers.
    fn spread(&mut self, values: &[Value]) -> Result<Values> {
        let mut spread = Values::new();
        for &value in values {
            if !self.is_memref(value) {
                spread.push(value);
                continue;
            }
            let template = self.template(value)?;
            let whole = self.descriptor(value)?;
            let Descriptor { buffer, offset, sizes, strides } = &*whole;
            let fields =
                [buffer, offset].into_iter().chain(sizes).chain(strides).copied().zip(template);
            spread.extend(
                fields
                    .filter(|&(_, fixed)| fixed == DYNAMIC)
                    .map(|(field, _)| field.to_value(&mut self.b)),
            );
        }
        Ok(spread)
    }

    fn spread_types(&mut self, values: &[Value]) -> Result<TypeList> {
        let mut types = TypeList::new();
        for &value in values {
            if self.is_memref(value) {
                types.extend(
                    self.template(value)?
                        .into_iter()
                        .filter(|&fixed| fixed == DYNAMIC)
                        .map(|_| Type::INDEX),
                )
            } else {
                types.push(self.b.ty(value))
            }
        }
        Ok(types)
    }

    /// The inverse of `spread`: has `spread` stand for `values` from here on.
    pub(super) fn gather(&mut self, values: &[Value], mut spread: &[Value]) -> Result {
        for &value in values {
            if !self.is_memref(value) {
                self.b
                    .replace_uses(value, *spread.split_off_first().expect("each value is spread"));
                continue;
            }
            let template = self.template(value)?;
            let fields = Mixed::list(&template, spread);
            spread = &spread[fields.iter().filter(|field| field.as_dynamic().is_some()).count()..];
            let (sizes, strides) = fields[2..].split_at(fields.len() / 2 - 1);
            self.descriptors.insert(
                value,
                Descriptor {
                    buffer: fields[0],
                    offset: fields[1],
                    sizes: sizes.into(),
                    strides: strides.into(),
                }
                .into(),
            );
        }
        Ok(())
    }

    pub(super) fn spread_operands(&mut self, op: Op) -> Result {
        let operands = self.spread(&Values::from_slice(self.b.op(op).operands()))?;
        self.b.set_operands(op, &operands);
        Ok(())
    }

    /// Rebuilds an `scf` op with numbers in place of its memrefs. Its terminators follow in turn.
    pub(super) fn spread_holder(&mut self, op: Op) -> Result {
        let mut state = OpState::of(self.b.op(op));
        let results = self.b.results_of(op);
        state.operands = self.spread(&state.operands)?.into_iter().collect();
        state.results = self.spread_types(&results)?;
        for at in 0..self.b.op(op).region_count() {
            let old = self.b.op(op).region(at).id;
            let new = self.b.new_region();
            self.b.move_blocks(old, new, None);
            self.b
                .region(new)
                .entry()
                .map(|entry| entry.id)
                .map_or(Ok(()), |entry| self.spread_arguments(entry))?;
            state.regions.push(new);
        }
        let new = self.b.insert(&mut state);
        self.gather(&results, &self.b.results_of(new))?;
        self.b.erase(op);
        Ok(())
    }

    fn spread_arguments(&mut self, block: Block) -> Result {
        let old = Values::from_slice(self.b.block(block).arguments());
        let loc = self.b.loc;
        let new: Values = self
            .spread_types(&old)?
            .into_iter()
            .map(|ty| self.b.add_argument(block, ty, loc))
            .collect();
        self.gather(&old, &new)?;
        (0..old.len()).rev().for_each(|at| self.b.remove_argument(block, at));
        Ok(())
    }

    pub(super) fn spread_select(&mut self, op: Op) -> Result {
        let select = arith::Select(self.b.op(op));
        let condition = select.condition();
        let if_true = select.true_value();
        let if_false = select.false_value();
        let result = select.result();
        let pairs = self.spread(&[if_true])?.into_iter().zip(self.spread(&[if_false])?);
        let chosen: Values = pairs
            .map(|(if_true, if_false)| arith::select(&mut self.b, condition, if_true, if_false))
            .collect();
        self.b.erase(op);
        self.gather(&[result], &chosen)
    }

    /// Any numbers will do for a memref that is never touched.
    pub(super) fn spread_poison(&mut self, op: Op) -> Result {
        let result = self.b.op(op).result(0);
        let zeros: Values = self.spread_types(&[result])?.iter().map(|_| self.b.index(0)).collect();
        self.b.erase(op);
        self.gather(&[result], &zeros)
    }
}
