//! Decides which tensors are stored.
//!
//! The producers are visited from the last to the first. By then all that reads one has its place
//! in some kernel, so each [`Site`] at which it would be computed is known.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use spirel_dialects::{Mixed, Values, linalg, tensor};
use spirel_ir::{Block, Body, Op, OpRef, Value};

use super::Graph;
use super::index::{Arithmetic, Point, View};
use super::payload::LiveValues;
use super::producer::{Form, Nest, Producer};

/// Keeps a kernel quick for a driver to compile, and the emitter's recursion shallow.
const MOST_ARITHMETIC: u32 = 256;
const MOST_DEPTH: u32 = 48;
/// A norm reads its input for the mean, the variance and the result, and some for one more.
const MOST_SITES: usize = 4;
/// A longer row is too much work for the one workgroup that gets it.
const LONGEST_ROW: u64 = 1 << 14;
/// The dynamic sizes of a kernel's buffers must fit the 128 bytes of push constants that Vulkan
/// promises, beside the lengths of its loops.
const MOST_DYNAMIC_SIZES: usize = 18;
/// In attention, a thread keeps its query in registers.
const LONGEST_QUERY: i64 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// Nothing needs its result whole.
    Erased,
    /// It becomes a kernel.
    Stored,
    /// It stays as it is, being a view, a constant or an empty tensor.
    Kept,
}

#[derive(Clone, Copy)]
pub(super) struct Decision {
    pub fate: Fate,
    /// Whether kernels compute it, or else load it.
    pub is_inlined: bool,
    /// For one that is stored: the producer that does most of that kernel's work.
    pub main: usize,
    /// For a reduction: whether it is written out, with no loop.
    pub is_unrolled: bool,
}

/// A set of the loops of one kernel, numbered from the outside in.
type Loops = u64;

/// An index, known only by the loops that it depends on and by a hash of its formula.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Symbol {
    loops: Loops,
    /// Zero for the number 0.
    hash: u64,
}

/// A place in a kernel that reads one element of a tensor.
#[derive(Clone)]
struct Site {
    kernel: usize,
    point: Point<Symbol>,
    /// The loops that it runs in.
    around: Loops,
    /// Those of them that are outside a branch that it is in, and so that it cannot leave.
    pinned: Option<Loops>,
    /// Whether its indices come from data.
    is_gather: bool,
    /// Whether it is part of a query or a key of attention.
    is_in_scores: bool,
    /// The producers between it and the kernel's result.
    depth: u32,
}

struct Kernel {
    /// Of each loop; none if it is dynamic.
    lengths: SmallVec<[Option<u64>; 8]>,
    parallel: Loops,
    arithmetic: u32,
    /// The tensors that it would load if nothing more were fused.
    loaded: Values,
    reductions: Reductions,
    root: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Reductions {
    None,
    /// Each has one result for each point of these parallel loops.
    Rows(Loops),
    /// Its schedule needs all the registers, so it shares the kernel with no other reduction.
    Contraction,
    /// A contraction that makes a softmax. The contraction that gives its scores may be in its loop.
    Attention {
        has_scores: bool,
    },
}

/// What is known of a producer before any is placed.
#[derive(Clone, Copy, Default)]
struct Traits {
    /// Computing an element is no more than loading one, so it is never stored for a kernel.
    is_free: bool,
    /// It is the only reader of a computed tensor, or of a view of one that nothing else reads.
    ends_computation: bool,
    /// Such a chain of only readers leads to it from a contraction.
    ends_contraction: bool,
    /// Or from another reduction.
    ends_row: bool,
}

struct Planner<'a> {
    body: &'a Body,
    graph: &'a Graph,
    live: &'a LiveValues,
    most_buffers: usize,
    traits: Vec<Traits>,
    sites: Vec<Vec<Site>>,
    /// For each producer, whether an op that is not fused needs its result.
    escapes: Vec<bool>,
    kernels: Vec<Kernel>,
    decisions: Vec<Decision>,
}

pub(super) fn plan(
    body: &Body,
    graph: &Graph,
    live: &LiveValues,
    most_buffers: usize,
) -> Vec<Decision> {
    let count = graph.producers.len();
    let undecided =
        |main| Decision { fate: Fate::Erased, is_inlined: false, main, is_unrolled: false };
    let mut planner = Planner {
        body,
        graph,
        live,
        most_buffers,
        traits: Vec::with_capacity(count),
        sites: vec![Vec::new(); count],
        escapes: Vec::with_capacity(count),
        kernels: Vec::new(),
        decisions: (0..count).map(undecided).collect(),
    };
    for producer in &graph.producers {
        planner.traits.push(planner.traits_of(producer));
        planner.escapes.push(planner.is_needed_whole(producer.op));
    }
    for number in (0..count).rev() {
        planner.place(number);
    }
    planner.keep_free_reshapes();
    planner.decisions
}

impl Planner<'_> {
    fn is_needed_whole(&self, op: Op) -> bool {
        let is_fused = |op: OpRef| self.graph.by_op.contains_key(&op.id);
        let reads_one_element = |user: OpRef| {
            user.kind() == tensor::Extract::KIND && user.parent().is_some_and(is_fused)
        };
        let mut users = self.body.op(op).results().flat_map(|result| self.body.users(result));
        users.any(|user| !is_fused(user) && !reads_one_element(user))
    }

    /// The tensors that the formula of `producer` reads, each once.
    fn inputs(&self, producer: &Producer) -> Values {
        let mut inputs = Values::new();
        let mut add = |value: Value| {
            if self.body.ty(value).is_tensor(self.body.cx()) && !inputs.contains(&value) {
                inputs.push(value);
            }
        };
        let mut payload = None;
        match &producer.form {
            Form::Nest(nest) => {
                self.read_operands(nest).for_each(|position| add(nest.operands[position]));
                payload = Some(nest.payload);
            }
            Form::Elementwise => {
                self.body.op(producer.op).operands().iter().copied().for_each(&mut add)
            }
            Form::View { source, .. } => add(*source),
            Form::Pad { source, payload: border, .. } => {
                add(*source);
                payload = Some(*border);
            }
            Form::Concat { parts, .. } => parts.iter().for_each(|&(part, _)| add(part)),
            Form::Splat(_) | Form::Constant(_) | Form::Undefined => {}
        }
        for op in payload.into_iter().flat_map(|payload| self.body.block(payload).ops()) {
            if self.live.needs(op) {
                op.walk_deep(&mut |op| op.operands().iter().copied().for_each(&mut add));
            }
        }
        inputs
    }

    /// The positions of the operands whose elements matter.
    fn read_operands(&self, nest: &Nest) -> impl Iterator<Item = usize> {
        (0..nest.operands.len()).filter(|&position| nest.reads(self.body, self.live, position))
    }

    fn traits_of(&self, producer: &Producer) -> Traits {
        if let Some(nest) = producer.reduction() {
            let ends_contraction = self.is_contraction(nest);
            return Traits {
                is_free: false,
                ends_computation: true,
                ends_contraction,
                ends_row: !ends_contraction,
            };
        }
        let mut inputs = self.inputs(producer);
        inputs.retain(|input| !self.is_made_of_nothing(*input));
        let mut traits = Traits::default();
        for &input in &inputs {
            let Some(source) = self.graph.producer_of(self.body, input) else { continue };
            // Taking it as the shape of a result, with `outs`, is no reading.
            let is_reader = |user: &OpRef| !user.destinations().contains(&input);
            if self.body.users(input).filter(is_reader).nth(1).is_none() {
                traits.ends_computation |= self.traits[source].ends_computation;
                traits.ends_row |= self.traits[source].ends_row;
                traits.ends_contraction |= self.traits[source].ends_contraction;
            }
        }
        let only_moves = producer.work.arithmetic == 0 && inputs.len() <= 1;
        let is_broadcast = inputs.iter().any(|&input| self.is_smaller(input, producer));
        // A transpose of what is computed anyway is better done once, when that is stored.
        traits.is_free =
            only_moves && (producer.needs_no_kernel() || is_broadcast || !traits.ends_computation);
        traits.ends_computation |= !only_moves;
        traits
    }

    fn is_made_of_nothing(&self, tensor: Value) -> bool {
        self.graph.producer_of(self.body, tensor).is_some_and(|number| {
            let producer = &self.graph.producers[number];
            match &producer.form {
                Form::Splat(_) | Form::Constant(_) | Form::Undefined => true,
                Form::Nest(nest) => nest.reductions.is_empty() && self.inputs(producer).is_empty(),
                _ => false,
            }
        })
    }

    /// Whether `tensor` plainly has fewer elements than the result of `producer`.
    fn is_smaller(&self, tensor: Value, producer: &Producer) -> bool {
        let cx = self.body.cx();
        // A dynamic size counts as large, and all as equally large.
        let volume = |value: Value| {
            let shape = self.body.ty(value).shape(cx).expect("a fused tensor is ranked");
            shape.iter().map(|&size| if size < 0 { 1e6 } else { size as f64 }).product::<f64>()
        };
        volume(tensor) < volume(self.body.op(producer.op).result(0))
    }

    /// Whether it reads an element of some input for several elements of its result.
    fn is_contraction(&self, nest: &Nest) -> bool {
        let cx = self.body.cx();
        let is_long = |dim: &usize| nest.lengths[*dim] != Mixed::Static(1);
        let inputs: SmallVec<[usize; 4]> =
            self.read_operands(nest).filter(|&position| position < nest.input_count).collect();
        let lacks = |position: usize, dim: usize| !mentions(cx, &nest.maps[position].results, dim);
        let is_reduced =
            |&position: &usize| nest.reductions.iter().any(|&dim| !lacks(position, dim));
        let factors: SmallVec<[usize; 4]> = inputs.into_iter().filter(is_reduced).collect();
        let mut parallel = nest.result_loops.iter().flatten().copied().filter(is_long);
        factors.len() >= 2 && parallel.any(|dim| factors.iter().any(|&factor| lacks(factor, dim)))
    }

    fn place(&mut self, number: usize) {
        let producer = &self.graph.producers[number];
        let mut sites = std::mem::take(&mut self.sites[number]);
        for site in &mut sites {
            self.hoist(site);
        }
        merge_equal(&mut sites);
        let must_run = self.escapes[number] || producer.work.has_assert;
        let is_shallow = sites.iter().all(|site| site.depth < MOST_DEPTH);
        let is_inlined = is_shallow
            && !producer.work.has_assert
            && (self.traits[number].is_free || !must_run && self.fits(number, &sites));

        self.decisions[number].is_inlined = is_inlined;
        if is_inlined {
            for site in &sites {
                self.inline(number, site);
            }
        }
        if must_run || !is_inlined && !sites.is_empty() {
            self.store(number);
        }
    }

    /// Takes a site out of the reductions that its indices do not depend on, as the emitter will.
    fn hoist(&self, site: &mut Site) {
        let needed = site.loops() | site.pinned.unwrap_or(0);
        let up_to_innermost = Loops::MAX.checked_shr(needed.leading_zeros()).unwrap_or(0);
        site.around &= up_to_innermost | self.kernels[site.kernel].parallel;
    }

    /// Whether computing a producer at `sites` is better than storing it.
    fn fits(&self, number: usize, sites: &[Site]) -> bool {
        let producer = &self.graph.producers[number];
        let Some(first) = sites.first() else { return true };
        let kernel = &self.kernels[first.kernel];
        let arithmetic = producer.work.arithmetic.saturating_mul(sites.len() as u32);
        let inputs = self.inputs(producer);
        if sites.len() > MOST_SITES
            || sites.iter().any(|site| site.kernel != first.kernel || site.is_gather)
            || kernel.arithmetic.saturating_add(arithmetic) > MOST_ARITHMETIC
            || !self.can_load(kernel, producer, &inputs)
        {
            return false;
        }
        if let Some(nest) = producer.reduction() {
            return sites.len() == 1 && self.fits_as_reduction(producer, nest, first);
        }
        // Exporters transpose the keys and then scale them. Stored so, no two numbers of a key would be neighbours.
        let only_scales =
            inputs.len() == 1 && producer.work.arithmetic <= 1 && !producer.work.is_expensive;
        if only_scales && sites.len() == 1 && first.is_in_scores {
            return true;
        }
        if sites.len() > 1 {
            // Computing it again must take no more loads than loading it would.
            let is_large = |&&input: &&Value| {
                !self.is_smaller(input, producer) && !self.is_made_of_nothing(input)
            };
            let large_inputs = inputs.iter().filter(is_large).count();
            if large_inputs > 1 || self.traits[number].ends_contraction {
                return false;
            }
        }
        let traits = self.traits[number];
        sites.iter().all(|site| {
            let is_in_reduction = site.around & !kernel.parallel != 0;
            // The contraction cannot follow it there, and could have done its work for nothing.
            let is_closed = is_in_reduction && !kernel.has_room_for_scores();
            if traits.ends_contraction && (is_closed || site.pinned.is_some()) {
                return false;
            }
            // What follows a reduction of a row is computed once for that row.
            let is_cheap = !producer.work.is_expensive || traits.ends_row;
            is_cheap && !is_in_reduction || !kernel.repeats(site, site.around, producer)
        })
    }

    fn can_load(&self, kernel: &Kernel, producer: &Producer, inputs: &[Value]) -> bool {
        let cx = self.body.cx();
        let is_replaced =
            |value: &Value| self.body.defining_op(*value).is_some_and(|op| op.id == producer.op);
        let kept = kernel.loaded.iter().filter(|value| !is_replaced(value));
        let added = (inputs.iter())
            .filter(|input| !kernel.loaded.contains(input) && !self.is_made_of_nothing(**input));
        let mut buffers = 0;
        let mut dynamic_sizes = 0;
        for &tensor in kept.chain(added) {
            let shape = self.body.ty(tensor).shape(cx).unwrap_or_default();
            buffers += 1;
            dynamic_sizes += shape.iter().filter(|&&size| size < 0).count();
        }
        buffers <= self.most_buffers && dynamic_sizes <= MOST_DYNAMIC_SIZES
    }

    fn fits_as_reduction(&self, producer: &Producer, nest: &Nest, site: &Site) -> bool {
        let kernel = &self.kernels[site.kernel];
        let rows = site.loops();
        let is_in_reduction = site.around & !kernel.parallel != 0;
        if site.pinned.is_some()
            || is_in_reduction && !(kernel.has_room_for_scores() && self.can_give_scores(nest))
            || kernel.lengths.len() + nest.reductions.len() > Loops::BITS as usize
            || kernel.repeats(site, rows, producer)
        {
            return false;
        }
        if self.is_contraction(nest) {
            // A loop that runs through two of its dimensions would hide what its tiles can share.
            let shares_a_loop =
                site.point.iter().map(|index| index.loops.count_ones()).sum::<u32>()
                    != rows.count_ones();
            let is_alone = kernel.reductions == Reductions::None && rows == kernel.parallel;
            return (is_alone || is_in_reduction) && !shares_a_loop;
        }
        let is_short_row = match kernel.count(kernel.parallel & !rows) {
            Some(length) => length <= LONGEST_ROW,
            None => rows != 0,
        };
        is_short_row && [Reductions::None, Reductions::Rows(rows)].contains(&kernel.reductions)
    }

    fn can_give_scores(&self, nest: &Nest) -> bool {
        let &[dim] = &nest.reductions[..] else { return false };
        let is_short = nest.lengths[dim].as_static().is_some_and(|length| length <= LONGEST_QUERY);
        is_short && nest.is_unordered && nest.softmax.is_none() && self.is_contraction(nest)
    }

    fn store(&mut self, number: usize) {
        let producer = &self.graph.producers[number];
        if producer.needs_no_kernel() {
            self.decisions[number].fate = Fate::Kept;
            for &operand in self.body.op(producer.op).operands() {
                if let Some(source) = self.graph.producer_of(self.body, operand) {
                    self.escapes[source] = true;
                }
            }
            return;
        }
        self.decisions[number].fate = Fate::Stored;
        let mut kernel = Kernel {
            lengths: SmallVec::new(),
            parallel: 0,
            arithmetic: 0,
            loaded: Values::new(),
            reductions: Reductions::None,
            root: number,
        };
        let point: Point<Symbol> =
            producer.sizes.iter().map(|&size| kernel.add_loop(size)).collect();
        kernel.parallel = point.iter().fold(0, |loops, index| loops | index.loops);
        let site = Site {
            kernel: self.kernels.len(),
            point,
            around: kernel.parallel,
            pinned: None,
            is_gather: false,
            is_in_scores: false,
            depth: 0,
        };
        self.kernels.push(kernel);
        self.inline(number, &site);
    }

    /// Puts a producer at `site`, and so adds a site to each tensor that it reads.
    fn inline(&mut self, number: usize, site: &Site) {
        let body = self.body;
        let producer = &self.graph.producers[number];
        let kernel = &mut self.kernels[site.kernel];
        kernel.arithmetic = kernel.arithmetic.saturating_add(producer.work.arithmetic);
        kernel
            .loaded
            .retain(|value| body.defining_op(*value).is_none_or(|op| op.id != producer.op));
        let site = &Site { depth: site.depth + 1, ..site.clone() };
        let in_branch = &Site { pinned: Some(site.around), ..site.clone() };
        match &producer.form {
            Form::Nest(nest) => self.inline_nest(number, nest, site),
            Form::Elementwise => {
                for &operand in body.op(producer.op).operands() {
                    self.read(operand, site, site.point.clone());
                }
            }
            Form::View { source, view } => {
                self.read(*source, site, view.source_point(&mut Symbols, &site.point));
            }
            Form::Pad { source, low, payload, .. } => {
                let shifted = site.point.iter().zip(low);
                let shifted = shifted.map(|(index, &low)| Symbols.subtract(index, low));
                self.read(*source, in_branch, shifted.collect());
                self.inline_payload(*payload, &site.point, in_branch);
            }
            Form::Concat { dim, parts } => {
                let mut start = Mixed::Static(0);
                for &(part, end) in parts {
                    let mut point = site.point.clone();
                    point[*dim] = Symbols.subtract(&point[*dim], start);
                    self.read(part, in_branch, point);
                    start = end;
                }
            }
            Form::Splat(_) | Form::Constant(_) | Form::Undefined => {}
        }
    }

    fn inline_nest(&mut self, number: usize, nest: &Nest, site: &Site) {
        let cx = self.body.cx();
        let mut counters = nest.counters(&site.point, Symbol::default());
        let mut outside = site.clone();
        let mut inside = site.clone();
        if !nest.reductions.is_empty() {
            let rows = site.loops();
            let is_contraction = self.is_contraction(nest);
            let kernel = &mut self.kernels[site.kernel];
            if kernel.has_room_for_scores() {
                kernel.reductions = Reductions::Attention { has_scores: true };
                self.decisions[number].is_unrolled = true;
                inside.is_in_scores = true;
            } else {
                kernel.reductions = match nest.softmax {
                    Some(_) => Reductions::Attention { has_scores: false },
                    None if is_contraction => Reductions::Contraction,
                    None => Reductions::Rows(rows),
                };
                self.decisions[kernel.root].main = number;
            }
            // The schedule runs it once for each row.
            outside.around = rows;
            inside.around = rows;
            for &dim in &nest.reductions {
                counters[dim] = kernel.add_loop(nest.lengths[dim]);
                inside.around |= counters[dim].loops;
            }
        }
        let positions: SmallVec<[usize; 4]> = self.read_operands(nest).collect();
        for position in positions {
            let point = nest.point_of(cx, &mut Symbols, position, &counters);
            let mut reader =
                if position < nest.input_count { inside.clone() } else { outside.clone() };
            if nest.softmax.as_ref().is_some_and(|softmax| softmax.position == position) {
                // The schedule has all results of a query share its scores.
                reader.around = point.iter().fold(0, |loops, index| loops | index.loops);
            }
            self.read(nest.operands[position], &reader, point);
        }
        self.inline_payload(nest.payload, &counters, &inside);
    }

    fn inline_payload(&mut self, payload: Block, counters: &[Symbol], site: &Site) {
        let body = self.body;
        for op in body.block(payload).ops().filter(|&op| self.live.needs(op)) {
            let Some(extract) = op.cast::<tensor::Extract>() else { continue };
            let mut site = site.clone();
            let symbol_of = |&index: &Value| {
                if let Some(counter) = body.defined_by::<linalg::Index>(index) {
                    counters[counter.dim() as usize]
                } else if body.block(payload).arguments().contains(&index) && !is_structured(op) {
                    counters[body.position(index)]
                } else if body.defining_block(index).is_some_and(|home| home.id == payload) {
                    site.is_gather = true;
                    Symbol { loops: site.around, hash: hash((index, counters)) }
                } else {
                    Symbols.number(Mixed::of(body, index))
                }
            };
            let point = extract.indices().iter().map(symbol_of).collect();
            self.read(extract.tensor(), &site, point);
        }
    }

    fn read(&mut self, tensor: Value, reader: &Site, point: Point<Symbol>) {
        if !self.body.ty(tensor).is_tensor(self.body.cx()) {
            return;
        }
        if !self.is_made_of_nothing(tensor) && !self.kernels[reader.kernel].loaded.contains(&tensor)
        {
            self.kernels[reader.kernel].loaded.push(tensor);
        }
        if let Some(number) = self.graph.producer_of(self.body, tensor) {
            self.sites[number].push(Site { point, ..reader.clone() });
        }
    }

    /// A reshape of a buffer is a view of it, which needs none of the divisions of its formula.
    fn keep_free_reshapes(&mut self) {
        for (number, producer) in self.graph.producers.iter().enumerate() {
            let Form::View { source, view: View::Regroup { .. } } = producer.form else { continue };
            let source = self.graph.producer_of(self.body, source);
            let is_loaded = |source: usize| {
                !self.decisions[source].is_inlined && self.decisions[source].fate != Fate::Erased
            };
            // The shape of a `tensor.reshape` is a tensor too, which may have been erased.
            let has_only_source = (self.body.op(producer.op).operands().iter().skip(1))
                .all(|&operand| self.graph.producer_of(self.body, operand).is_none());
            if source.is_none_or(is_loaded) && has_only_source {
                self.decisions[number].is_inlined = false;
                self.decisions[number].fate = Fate::Kept;
            }
        }
    }
}

fn is_structured(in_payload: OpRef) -> bool {
    in_payload.parent().is_some_and(OpRef::is_structured)
}

impl Site {
    /// Those that its indices depend on.
    fn loops(&self) -> Loops {
        self.point.iter().fold(0, |loops, index| loops | index.loops)
    }
}

/// Leaves one of the sites that the emitter will compute only once.
fn merge_equal(sites: &mut Vec<Site>) {
    sites.sort_by_cached_key(|site| (site.kernel, hash(&site.point), site.pinned));
    sites.dedup_by(|site, kept| {
        let is_same = site.kernel == kept.kernel
            && site.point == kept.point
            && site.pinned.is_none()
            && kept.pinned.is_none();
        if is_same {
            kept.around |= site.around;
            kept.is_gather |= site.is_gather;
            kept.depth = kept.depth.max(site.depth);
        }
        is_same
    });
}

impl Kernel {
    fn has_room_for_scores(&self) -> bool {
        self.reductions == Reductions::Attention { has_scores: false }
    }

    fn add_loop(&mut self, length: Mixed) -> Symbol {
        if length == Mixed::Static(1) {
            return Symbol::default();
        }
        let loops = 1 << self.lengths.len();
        self.lengths.push(length.as_static().map(i64::unsigned_abs));
        Symbol { loops, hash: hash(loops) }
    }

    /// The iterations of `loops` together, unless one is dynamic.
    fn count(&self, loops: Loops) -> Option<u64> {
        let chosen = self.lengths.iter().enumerate().filter(|(number, _)| loops >> number & 1 != 0);
        chosen
            .map(|(_, &length)| length)
            .try_fold(1_u64, |count, length| Some(count.saturating_mul(length?)))
    }

    /// Whether running `site` in `loops` would compute an element of `producer` several times.
    fn repeats(&self, site: &Site, loops: Loops, producer: &Producer) -> bool {
        let mut sizes = producer.sizes.iter();
        let elements = sizes.try_fold(1_u64, |count, size| {
            Some(count.saturating_mul(size.as_static()?.unsigned_abs()))
        });
        // In a branch, some iterations go the other way.
        let slack = if site.pinned.is_some() { 4 } else { 1 };
        let is_too_often = (self.count(loops).zip(elements))
            .is_some_and(|(runs, elements)| runs > elements.saturating_mul(slack));
        loops & !site.loops() != 0 || is_too_often
    }
}

fn mentions(
    cx: &spirel_ir::Context,
    indices: &[spirel_ir::affine::AffineExpr],
    dim: usize,
) -> bool {
    let mut found = false;
    for index in indices {
        index.substitute(cx, &mut |leaf| {
            found |= leaf.as_dim(cx) == Some(dim as u32);
            leaf
        });
    }
    found
}

/// Never zero. A collision would only cost speed, since the emitter compares indices exactly.
fn hash(formula: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(formula).max(1)
}

struct Symbols;

impl Arithmetic for Symbols {
    type Index = Symbol;

    fn number(&mut self, number: Mixed) -> Symbol {
        Symbol { loops: 0, hash: if number == Mixed::Static(0) { 0 } else { hash(number) } }
    }

    fn add(&mut self, left: &Symbol, right: &Symbol) -> Symbol {
        match (left.hash, right.hash) {
            (0, _) => *right,
            (_, 0) => *left,
            _ => Symbol { loops: left.loops | right.loops, hash: hash(('+', left, right)) },
        }
    }

    fn scale(&mut self, index: &Symbol, factor: Mixed) -> Symbol {
        if index.hash == 0 || factor == Mixed::Static(1) {
            return *index;
        }
        Symbol { loops: index.loops, hash: hash(('*', index, factor)) }
    }

    fn divide(&mut self, index: &Symbol, divisor: Mixed) -> [Symbol; 2] {
        ['/', '%'].map(|op| Symbol { loops: index.loops, hash: hash((op, index, divisor)) })
    }
}
