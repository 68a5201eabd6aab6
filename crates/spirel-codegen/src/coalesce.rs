//! Joins the accesses to four neighbouring elements into one access to a vector.
//!
//! A binding has one element type, so a buffer becomes one of vectors only if all its accesses are
//! provably aligned. Any other buffer still gains: its indices are rebuilt as a shared base plus a
//! constant, in which form CSE sees that the overlapping windows of a convolution load alike.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_dialects::{Emit, Mixed, ToValue, Values, arith, memref, scf, vector};
use spirel_ir::grammar::StorageClass;
use spirel_ir::{Block, Body, Builder, Context, DYNAMIC, Op, OpRef, Type, Value};

use crate::views::storage_class;

/// The attribute of a kernel that asks for this: a scheduled one, or one with vector accesses.
pub const COALESCE: &str = "spirel.coalesce";

/// An image has texels of its own, and a constant table its contents as scalars.
const JOINABLE: [StorageClass; 2] = [StorageClass::StorageBuffer, StorageClass::CrossWorkgroup];
const LANES: i64 = 4;
const ALL_LANES: u8 = 0b1111;
/// Keeps the analysis of one index quick.
const MOST_TERMS: usize = 12;

/// Each value with its factor, in the order of the values.
type Terms = SmallVec<[(Value, i64); 4]>;

/// An index as `constant + sum(value * factor)`.
#[derive(Clone, Default)]
struct Sum {
    terms: Terms,
    constant: i64,
}

struct Access {
    op: Op,
    block: Block,
    index: Sum,
}

/// What is known of the `index` values of a kernel.
#[derive(Default)]
struct Indices {
    sums: FxHashMap<Value, Sum>,
    /// How many low bits are zero, of a value that is no sum.
    zero_bits: FxHashMap<Value, u32>,
}

/// Works on the arguments of a flattened kernel, and leaves dead and repeated ops for CSE.
pub(crate) fn coalesce(cx: &Context, body: &mut Body) {
    let Some(entry) = body.entry() else { return };
    let is_access = |op: OpRef| matches!(op.kind(), memref::Load::KIND | memref::Store::KIND);
    let is_flat = |buffer: Value| {
        body.ty(buffer).as_memref(cx).is_some_and(|memref| {
            let class = storage_class(cx, memref.space);
            memref.rank() == 1 && class.is_some_and(|class| JOINABLE.contains(&class))
        })
    };
    let buffers = entry
        .arguments()
        .iter()
        .copied()
        .filter(|&it| is_flat(it) && body.users(it).all(is_access));
    let mut buffers: Vec<(Value, Vec<Access>)> =
        buffers.map(|buffer| (buffer, Vec::new())).collect();
    let entry = entry.id;

    let mut indices = Indices::default();
    body.walk(&mut |op| {
        indices.add(op);
        let Some(access) = op.as_access().filter(|_| is_access(op)) else { return };
        if let Some((_, accesses)) =
            buffers.iter_mut().find(|(buffer, _)| *buffer == access.memref())
        {
            let block = op.block().expect("it is attached").id;
            accesses.push(Access {
                op: op.id,
                block,
                index: indices.sum(op.body, access.indices()[0]),
            });
        }
    });

    let b = &mut Builder::at_end(cx, body, entry);
    for (buffer, accesses) in buffers {
        let is_aligned = accesses
            .iter()
            .all(|access| indices.zero_bits_of(&access.index.terms) >= LANES.ilog2());
        if is_aligned && suits_vectors(b, buffer, &accesses) {
            join(b, buffer, &accesses);
            continue;
        }
        let mut bases = Bases::default();
        for access in &accesses {
            b.go_before(access.op);
            let index = bases.index(b, access, 1);
            let def = b.op(access.op).as_access().expect("it is an access").def;
            def.redirect(b, access.op, buffer, &[index]);
        }
    }
}

impl Indices {
    fn sum(&self, body: &Body, value: Value) -> Sum {
        match (self.sums.get(&value), body.constant_int(value)) {
            (Some(sum), _) => sum.clone(),
            (None, Some(constant)) => Sum { terms: Terms::new(), constant },
            (None, None) => Sum { terms: [(value, 1)].into_iter().collect(), constant: 0 },
        }
    }

    fn zero_bits_of(&self, terms: &Terms) -> u32 {
        let of_term = |(value, factor): &(Value, i64)| {
            factor.trailing_zeros() + self.zero_bits.get(value).unwrap_or(&0)
        };
        terms.iter().map(of_term).min().unwrap_or(i64::BITS)
    }

    fn zero_bits_of_value(&self, body: &Body, value: Value) -> u32 {
        let sum = self.sum(body, value);
        self.zero_bits_of(&sum.terms).min(sum.constant.trailing_zeros())
    }

    fn add(&mut self, op: OpRef) {
        let body = op.body;
        if let Some(repeated) = op.cast::<scf::For>() {
            let bits = [repeated.lower_bound(), repeated.step()]
                .map(|it| self.zero_bits_of_value(body, it));
            self.zero_bits.insert(repeated.induction_var(), bits[0].min(bits[1]));
        }
        let &[left, right] = op.operands() else { return };
        if op.results().len() != 1 || op.result_type() != Type::INDEX || op.ty(left) != Type::INDEX
        {
            return;
        }
        let result = op.result(0);
        let [left_sum, right_sum] = [left, right].map(|operand| self.sum(body, operand));
        let sum = match op.kind() {
            arith::AddI::KIND => Some(left_sum.plus(&right_sum, 1)),
            arith::SubI::KIND => Some(left_sum.plus(&right_sum, -1)),
            arith::MulI::KIND if right_sum.terms.is_empty() => {
                Some(Sum::default().plus(&left_sum, right_sum.constant))
            }
            _ => None,
        };
        if let Some(sum) = sum.filter(|sum| sum.terms.len() <= MOST_TERMS) {
            self.sums.insert(result, sum);
            return;
        }
        let [left, right] = [left, right].map(|operand| self.zero_bits_of_value(body, operand));
        let bits = match op.kind() {
            arith::MulI::KIND => (left + right).min(i32::BITS),
            arith::AddI::KIND | arith::SubI::KIND | arith::RemUI::KIND => left.min(right),
            arith::MinUI::KIND | arith::MinSI::KIND | arith::MaxSI::KIND => left.min(right),
            _ => 0,
        };
        self.zero_bits.insert(result, bits);
    }
}

impl Sum {
    /// `self + other * scale`, wrapped as a kernel's 32-bit `index` is.
    fn plus(mut self, other: &Self, scale: i64) -> Self {
        let add =
            |sum: i64, term: i64| i64::from(sum.wrapping_add(term.wrapping_mul(scale)) as i32);
        self.constant = add(self.constant, other.constant);
        for &(value, factor) in &other.terms {
            match self.terms.binary_search_by_key(&value.index(), |(value, _)| value.index()) {
                Ok(at) => self.terms[at].1 = add(self.terms[at].1, factor),
                Err(at) => self.terms.insert(at, (value, add(0, factor))),
            }
        }
        self.terms.retain(|(_, factor)| *factor != 0);
        self
    }

    fn lane(&self) -> i64 {
        self.constant.rem_euclid(LANES)
    }

    /// Equal for the indices of one vector.
    fn vector(&self) -> (&Terms, i64) {
        (&self.terms, self.constant.div_euclid(LANES))
    }
}

/// Whether each store is one of four that fill a vector, and the loads gain by being joined.
fn suits_vectors(body: &Body, buffer: Value, accesses: &[Access]) -> bool {
    let memref = body.ty(buffer).as_memref(body.cx()).expect("it is a buffer");
    let length = memref.shape[0];
    if !matches!(memref.element, Type::F32 | Type::I32 | Type::F16)
        || length != DYNAMIC && length % LANES != 0
    {
        return false;
    }
    let (stores, loads): (Vec<_>, Vec<_>) =
        accesses.iter().partition(|access| body.op(access.op).may_write());
    let fills_a_vector = |four: &[&Access]| {
        four.iter().map(|store| store.index.lane()).eq(0..LANES)
            && four.windows(2).all(|pair| {
                let next = std::iter::successors(body.op(pair[0].op).next(), |op| op.next());
                let mut next = next.filter(|op| !op.has(spirel_ir::Trait::NoEffect));
                pair[0].index.vector() == pair[1].index.vector()
                    && next.next().is_some_and(|op| op.id == pair[1].op)
            })
    };
    let mut lanes_read = FxHashMap::<_, u8>::default();
    for load in &loads {
        *lanes_read.entry((load.block, load.index.vector())).or_default() |= 1 << load.index.lane();
    }
    let lanes: u32 = lanes_read.values().map(|lanes| lanes.count_ones()).sum();
    // Of a buffer of unknown length, the rest of a vector may lie outside.
    let stays_inside = length != DYNAMIC || lanes_read.values().all(|&lanes| lanes == ALL_LANES);
    stays_inside
        && lanes as usize >= 2 * lanes_read.len()
        && stores.chunks(LANES as usize).all(fills_a_vector)
}

fn join(b: &mut Builder, buffer: Value, accesses: &[Access]) {
    let cx = b.cx;
    let memref = b.ty(buffer).as_memref(cx).expect("it is a buffer");
    let vector_type = cx.vector_type(&[LANES], memref.element);
    let length = if memref.shape[0] == DYNAMIC { DYNAMIC } else { memref.shape[0] / LANES };
    b.set_type(buffer, cx.memref_type(&[length], vector_type, None, memref.space));

    let mut bases = Bases::default();
    let mut stored = Values::new();
    for access in accesses {
        b.go_before(access.op);
        if let Some(store) = b.op(access.op).cast::<memref::Store>() {
            stored.push(store.value());
            if stored.len() == LANES as usize {
                let index = bases.index(b, access, LANES);
                let whole =
                    b.simple(vector::FromElements::DEF, vector_type, &std::mem::take(&mut stored));
                memref::Store::build(b, whole, buffer, &[index]);
            }
            continue;
        }
        let index = bases.index(b, access, LANES);
        let whole = memref::Load::build(b, vector_type, buffer, &[index]);
        let element = vector::Extract::build(b, memref.element, whole, &[], &[access.index.lane()]);
        let loaded = b.op(access.op).result(0);
        b.replace_uses(loaded, element);
    }
    accesses.iter().for_each(|access| b.erase(access.op));
}

/// The variable parts of indices that are built already.
#[derive(Default)]
struct Bases<'a>(FxHashMap<(Block, &'a Terms), Mixed>);

impl<'a> Bases<'a> {
    /// The index of an access in a buffer whose elements have `lanes` of the old ones.
    fn index(&mut self, b: &mut Builder, access: &'a Access, lanes: i64) -> Value {
        let Sum { terms, constant } = &access.index;
        let base = *self.0.entry((access.block, terms)).or_insert_with(|| {
            terms.iter().fold(Mixed::Static(0), |sum, &(mut value, factor)| {
                // The zero bits that the factor lacks are in the value.
                let from_factor = factor.trailing_zeros().min(lanes.ilog2());
                if from_factor < lanes.ilog2() {
                    value = b.binary_with(
                        arith::ShRSI::DEF,
                        value,
                        (lanes.ilog2() - from_factor).into(),
                    );
                }
                let term = b.mul(Mixed::Dynamic(value), Mixed::Static(factor >> from_factor));
                b.add(sum, term)
            })
        });
        b.add(base, Mixed::Static(constant.div_euclid(lanes))).to_value(b)
    }
}
