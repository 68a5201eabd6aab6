//! From a function to its steps: the slots of values, and the means by which ops emit steps.

mod flow;
mod liveness;
mod program;
mod tensors;

use spirel_dialects::{Mixed, func, gpu};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::{Body, Context, Diagnostic, Loc, OpRef, Result, Type, TypeData, Value};

pub(crate) use self::flow::{Count, Subroutine};
use self::liveness::Liveness;
pub use self::program::OpKey;
pub(crate) use self::program::Program;
use crate::code::{Code, Label, Slot, Slots, Step};
use crate::env::Env;
use crate::{Element, Memory, Number, Side, View};

/// An unranked memref or tensor has room for this rank.
pub(crate) const MAX_RANK: usize = 16;
const MAX_FRAME: usize = 1 << 24;

pub(crate) struct Translator<'a, 't> {
    pub cx: &'a Context,
    pub side: Side,
    pub program: &'t mut Program<'a>,
    pub memory: &'t mut Memory,
    /// The function, whose module is where symbols are looked up.
    pub function: OpRef<'a>,
    /// The mask of the `vector.mask` around the op, if there is one.
    pub mask: Option<Value>,
    /// The counters of the loops of the structured op around the op.
    pub counters: Slots,
    body: &'a Body,
    liveness: Liveness,
    code: Code<'a>,
    loc: Loc,
    values: Vec<Slots>,
    blocks: Vec<Option<Label>>,
}

/// The number of slots that a value of type `ty` takes; an error is reported at `op`.
pub(crate) fn slot_count(op: OpRef, ty: Type) -> Result<usize> {
    let cx = op.cx();
    let count = match ty.data(cx) {
        TypeData::MemRef(memref) => Some(View::HEADER + 2 * memref.rank()),
        TypeData::Tensor { shape, .. } => Some(View::HEADER + 2 * shape.len()),
        TypeData::UnrankedMemRef { .. } | TypeData::UnrankedTensor(_) => {
            Some(View::HEADER + 2 * MAX_RANK)
        }
        TypeData::Function(_) => Some(1),
        // All work is done by the time that its op ends, so a token says nothing.
        _ if gpu::AsyncToken::get(cx, ty).is_some() => Some(0),
        _ => {
            crate::ops::matrix_element(cx, ty).or(Element::of(cx, ty, Side::Host)).map(|e| e.lanes)
        }
    };
    count.ok_or_else(|| unsupported_type(op.loc(), cx, ty))
}

fn unsupported_type(loc: Loc, cx: &Context, ty: Type) -> Diagnostic {
    loc.error(format!("the interpreter cannot hold a value of type {}", cx.show(ty)))
}

pub(crate) fn unsupported(op: OpRef) -> Diagnostic {
    op.error("cannot be run by the interpreter")
}

impl<'a, 't> Translator<'a, 't> {
    fn translate(
        program: &'t mut Program<'a>,
        memory: &'t mut Memory,
        function: OpRef<'a>,
        side: Side,
    ) -> Result<Code<'a>> {
        let region = function.region(0);
        let body = region.body;
        let loc = function.loc();
        if region.is_empty() {
            return Err(function.error("has no body to run"));
        }
        let cx = body.cx();
        let launch = function.cast::<gpu::Launch>();
        let has_tensors = body.values().any(|value| body.ty(value).is_tensor(cx));
        // All threads of a kernel get the same arguments, which stay the host's.
        let owns_arguments = function.kind() == func::Func::KIND;
        let liveness =
            if has_tensors { Liveness::of(region, owns_arguments) } else { Liveness::default() };
        let host = program.host_of(function);
        let mut t = Self {
            cx,
            side,
            program,
            memory,
            function: host,
            mask: None,
            counters: 0..0,
            body,
            liveness,
            code: Code::default(),
            loc,
            values: vec![0..0; body.value_bound()],
            blocks: vec![None; body.block_bound()],
        };
        for captured in launch.map(crate::ops::captured_values).unwrap_or_default() {
            t.values[captured.index()] = t.fresh(slot_count(function, t.ty(captured))?);
        }
        t.declare_values(function)?;
        crate::ops::prologue(&mut t, function)?;
        t.blocks(region, &mut |t, exit| {
            let results = t.export(exit.operands(), &t.consumed_by(exit));
            t.push(Step::Return(results));
        })?;
        Ok(t.code)
    }

    fn declare_values(&mut self, function: OpRef<'a>) -> Result {
        let mut ops = vec![function];
        function.region(0).walk(&mut |op| ops.push(op));
        for (position, op) in ops.into_iter().enumerate() {
            // A region with a body of its own is translated as a function.
            let regions = op.regions().filter(|_| position == 0 || op.nested().is_none());
            let arguments =
                regions.flat_map(|region| region.blocks()).flat_map(|block| block.arguments());
            for value in arguments.copied().chain(op.results().filter(|_| position > 0)) {
                let count = match slot_count(op, self.ty(value)) {
                    // A cast may lead to any type, as long as another leads back.
                    Err(_) if op.kind() == UnrealizedCast::KIND => 0,
                    count => count?,
                };
                self.values[value.index()] = self.fresh(count);
            }
            if self.code.slots > MAX_FRAME {
                return Err(
                    op.error("is in a function whose values are too large for the interpreter")
                );
            }
        }
        Ok(())
    }

    pub fn ty(&self, value: Value) -> Type {
        self.body.ty(value)
    }

    /// The shape of a vector, a memref or a tensor; empty for a scalar.
    pub fn shape(&self, value: Value) -> &'a [i64] {
        self.ty(value).shape(self.cx).unwrap_or_default()
    }

    /// The type of a number, of the numbers in a vector, or of the elements of a memref or a tensor.
    pub fn element(&self, value: Value) -> Result<Element> {
        let ty = match *self.ty(value).data(self.cx) {
            TypeData::MemRef(ref memref) => memref.element,
            TypeData::UnrankedMemRef { element, .. }
            | TypeData::Tensor { element, .. }
            | TypeData::UnrankedTensor(element) => element,
            _ => self.ty(value),
        };
        let element =
            Element::of(self.cx, ty, self.side).or_else(|| crate::ops::matrix_element(self.cx, ty));
        element.ok_or_else(|| unsupported_type(self.loc, self.cx, ty))
    }

    pub fn number(&self, value: Value) -> Result<Number> {
        Ok(self.element(value)?.number)
    }

    pub fn slots(&self, value: Value) -> Slots {
        self.values[value.index()].clone()
    }

    /// Has `value` lie in other slots for the steps that follow, and returns those that it had.
    pub fn rebind(&mut self, value: Value, slots: Slots) -> Slots {
        std::mem::replace(&mut self.values[value.index()], slots)
    }

    /// Has the steps that `emit` makes report their errors at `op`.
    pub fn at<T>(&mut self, op: OpRef, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.loc, op.loc());
        let emitted = emit(self);
        self.loc = outer;
        emitted
    }

    /// The first slot of a value.
    pub fn slot(&self, value: Value) -> Slot {
        self.slots(value).start
    }

    /// All slots of all of `values`.
    pub fn all(&self, values: &[Value]) -> Vec<Slot> {
        values.iter().flat_map(|&value| self.slots(value)).collect()
    }

    pub fn results(&self, op: OpRef) -> Vec<Slot> {
        op.results().flat_map(|value| self.slots(value)).collect()
    }

    /// Slots that no value has.
    pub fn fresh(&mut self, count: usize) -> Slots {
        self.code.slots += count;
        self.code.slots - count..self.code.slots
    }

    pub fn constant(&mut self, number: i64) -> Slot {
        let slot = self.fresh(1).start;
        self.set(slot, vec![number]);
        slot
    }

    /// A slot for each entry of a list of constants and operands.
    pub fn mixed(&mut self, entries: &[Mixed]) -> Vec<Slot> {
        let slot = |entry: &Mixed| match *entry {
            Mixed::Static(number) => self.constant(number),
            Mixed::Dynamic(value) => self.slot(value),
        };
        entries.iter().map(slot).collect()
    }

    pub fn push(&mut self, step: Step<'a>) {
        self.code.steps.push((step, self.loc));
    }

    /// Emits a step that may fail, or needs more than the frame.
    pub fn act(&mut self, action: impl Fn(&mut Env) -> Result + Send + Sync + 'a) {
        self.push(Step::Do(Box::new(action)));
    }

    /// Emits a step that only works on the frame.
    pub fn compute(&mut self, compute: impl Fn(&mut [i64]) + Send + Sync + 'a) {
        self.act(move |env| {
            compute(env.slots);
            Ok(())
        });
    }

    /// Sets the slots from `start` on.
    pub fn set(&mut self, start: Slot, numbers: Vec<i64>) {
        self.compute(move |slots| slots[start..][..numbers.len()].copy_from_slice(&numbers));
    }

    /// Copies slot by slot, in order, as far as the shorter side goes.
    pub fn copy(
        &mut self,
        to: impl IntoIterator<Item = Slot>,
        from: impl IntoIterator<Item = Slot>,
    ) {
        let moves: Vec<_> = to.into_iter().zip(from).collect();
        if !moves.is_empty() {
            self.compute(move |slots| moves.iter().for_each(|&(to, from)| slots[to] = slots[from]));
        }
    }

    /// Fills the result with `function` of each lane of `operands`, of which a scalar has all.
    pub fn map<const N: usize>(
        &mut self,
        result: Value,
        operands: [Value; N],
        function: impl Fn([i64; N]) -> i64 + Send + Sync + 'a,
    ) {
        let result = self.slots(result);
        let operands =
            operands.map(|value| (self.slot(value), usize::from(self.slots(value).len() > 1)));
        self.compute(move |slots| {
            for (lane, to) in result.clone().enumerate() {
                slots[to] = function(operands.map(|(start, step)| slots[start + lane * step]));
            }
        });
    }
}
