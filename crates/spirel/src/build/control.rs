//! Branches and loops, and the groups of values that they hand on.

use spirel_dialects::scf;
use spirel_ir::{Context, MAX_NESTING, Op, Type};

use super::number::type_of;
use super::{KernelBuilder, Scalar, Value};

type Raw = spirel_ir::Value;

/// Two modules and the function are around the outermost branch.
const MAX_DEPTH: usize = MAX_NESTING - 3;

/// What a branch gives or a loop carries: a [`Value`], an array of these, or a tuple of up to four.
pub trait Values: sealed::Group {}

mod sealed {
    use super::{Context, KernelBuilder, Raw, Type};

    pub trait Group: Copy {
        fn types(cx: &Context) -> Vec<Type>;
        fn append_to(self, k: &mut KernelBuilder, all: &mut Vec<Raw>);
        /// `all` has a value for each of the types.
        fn take(k: &KernelBuilder, all: &mut dyn Iterator<Item = Raw>) -> Self;
    }
}

impl<T: Scalar> Values for Value<T> {}

impl<T: Scalar> sealed::Group for Value<T> {
    fn types(cx: &Context) -> Vec<Type> {
        vec![type_of::<T>(cx)]
    }

    fn append_to(self, k: &mut KernelBuilder, all: &mut Vec<Raw>) {
        all.push(k.own(self));
    }

    fn take(k: &KernelBuilder, all: &mut dyn Iterator<Item = Raw>) -> Self {
        k.wrap(all.next().expect("there is a value for each type"))
    }
}

impl<V: Values, const N: usize> Values for [V; N] {}

impl<V: Values, const N: usize> sealed::Group for [V; N] {
    fn types(cx: &Context) -> Vec<Type> {
        V::types(cx).repeat(N)
    }

    fn append_to(self, k: &mut KernelBuilder, all: &mut Vec<Raw>) {
        self.into_iter().for_each(|values| values.append_to(k, all));
    }

    fn take(k: &KernelBuilder, all: &mut dyn Iterator<Item = Raw>) -> Self {
        std::array::from_fn(|_| V::take(k, all))
    }
}

macro_rules! tuples {
    ($(($($part:ident),*) = ($($at:tt)*);)*) => {$(
        impl<$($part: Values),*> Values for ($($part),*) {}

        // The empty tuple uses no parameter.
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($part: Values),*> sealed::Group for ($($part),*) {
            fn types(cx: &Context) -> Vec<Type> {
                [Vec::new(), $($part::types(cx)),*].concat()
            }

            fn append_to(self, k: &mut KernelBuilder, all: &mut Vec<Raw>) {
                $(self.$at.append_to(k, all);)*
            }

            fn take(k: &KernelBuilder, all: &mut dyn Iterator<Item = Raw>) -> Self {
                ($($part::take(k, all)),*)
            }
        }
    )*};
}

tuples! {
    () = ();
    (A, B) = (0 1);
    (A, B, C) = (0 1 2);
    (A, B, C, D) = (0 1 2 3);
}

impl KernelBuilder {
    /// Does what `then` builds only where `condition` holds.
    pub fn when(&mut self, condition: Value<bool>, then: impl FnOnce(&mut Self)) {
        self.if_else(condition, then, |_| ());
    }

    /// The values that `then` builds where `condition` holds, and those of `otherwise` elsewhere.
    pub fn if_else<V: Values>(
        &mut self,
        condition: Value<bool>,
        then: impl FnOnce(&mut Self) -> V,
        otherwise: impl FnOnce(&mut Self) -> V,
    ) -> V {
        let condition = self.own(condition);
        let types = V::types(&self.cx);
        let op = scf::If::build(&mut self.builder(), &types, condition);
        self.fill(op, 0, |k, ()| then(k));
        self.fill(op, 1, |k, ()| otherwise(k));
        self.results(op)
    }

    /// Does what `body` builds for each index from `start` up to `end`, `step` apart.
    pub fn for_each(
        &mut self,
        [start, end, step]: [Value<usize>; 3],
        body: impl FnOnce(&mut Self, Value<usize>),
    ) {
        self.fold([start, end, step], (), |k, index, ()| body(k, index));
    }

    /// As [`for_each`](Self::for_each), with values that each round gets from the one before and
    /// hands to the next.
    ///
    /// ```
    /// # let mut k = spirel::build::KernelBuilder::new("k", [1, 1, 1]);
    /// let data = k.buffer::<f32, 1>([None]);
    /// let all = [k.constant(0), k.size(data, 0), k.constant(1)];
    /// let start = (k.constant(f32::MAX), k.constant(f32::MIN));
    /// let (least, most) = k.fold(all, start, |k, i, (least, most)| {
    ///     let x = k.load(data, [i]);
    ///     (k.min(least, x), k.max(most, x))
    /// });
    /// # k.finish().unwrap();
    /// ```
    pub fn fold<V: Values>(
        &mut self,
        [start, end, step]: [Value<usize>; 3],
        initial: V,
        body: impl FnOnce(&mut Self, Value<usize>, V) -> V,
    ) -> V {
        let [start, end, step] = [start, end, step].map(|bound| self.own(bound));
        let types = V::types(&self.cx);
        let initial = self.flatten(initial);
        let op = scf::For::build(&mut self.builder(), &types, start, end, step, &initial);
        self.fill(op, 0, |k, (index, carried)| body(k, index, carried));
        self.results(op)
    }

    /// Replaces the values by what `body` makes of them, for as long as `condition` holds of them.
    pub fn repeat_while<V: Values>(
        &mut self,
        initial: V,
        condition: impl FnOnce(&mut Self, V) -> Value<bool>,
        body: impl FnOnce(&mut Self, V) -> V,
    ) -> V {
        let types = V::types(&self.cx);
        let initial = self.flatten(initial);
        let op = scf::While::build(&mut self.builder(), &types, &initial);
        self.enter(op, 0, |k, carried: V| {
            let holds = condition(k, carried);
            let holds = k.own(holds);
            let carried = k.flatten(carried);
            scf::Condition::build(&mut k.builder(), holds, &carried);
        });
        self.fill(op, 1, body);
        self.results(op)
    }

    fn flatten(&mut self, values: impl Values) -> Vec<Raw> {
        let mut all = Vec::new();
        values.append_to(self, &mut all);
        all
    }

    fn results<V: Values>(&self, op: Op) -> V {
        V::take(self, &mut self.body.op(op).results())
    }

    /// Gives a region of `op` a block, which yields what `build` returns.
    fn fill<In: Values, Out: Values>(
        &mut self,
        op: Op,
        region: usize,
        build: impl FnOnce(&mut Self, In) -> Out,
    ) {
        self.enter(op, region, |k, arguments| {
            let yielded = build(k, arguments);
            let yielded = k.flatten(yielded);
            scf::Yield::build(&mut k.builder(), &yielded);
        });
    }

    /// Gives a region of `op` a block with the arguments `In`, and has `build` put ops there.
    fn enter<In: Values>(&mut self, op: Op, region: usize, build: impl FnOnce(&mut Self, In)) {
        if self.depth == MAX_DEPTH {
            self.mistake
                .get_or_insert(format!("branches and loops nest more than {MAX_DEPTH} deep"));
            return;
        }
        let region = self.body.op(op).region(region).id;
        let types = In::types(&self.cx);
        let inner = self.builder().block_with(region, types);
        let arguments = In::take(self, &mut self.body.block(inner).arguments().iter().copied());
        let outer = std::mem::replace(&mut self.block, inner);
        self.depth += 1;
        build(self, arguments);
        (self.block, self.depth) = (outer, self.depth - 1);
    }
}
