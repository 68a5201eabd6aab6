//! Kernels made with the builder compute what the same Rust does.

use spirel::Compiler;
use spirel::build::{Axis, KernelBuilder, Number, Value};
use spirel::run::{Array, Device, Primitive, Runner};

use crate::message;

/// Applies what `body` builds to each of `inputs`. The kernel must also compile.
fn map<In: Number + Primitive, Out: Number + Primitive + Default>(
    inputs: &[In],
    body: impl FnOnce(&mut KernelBuilder, Value<In>) -> Value<Out>,
) -> Vec<Out> {
    let mut k = KernelBuilder::new("map", [1, 1, 1]);
    let from = k.buffer([None]);
    let to = k.buffer([None]);
    let i = k.global_id(Axis::X);
    let input = k.load(from, [i]);
    let output = body(&mut k, input);
    k.store(to, [i], output);
    let module = k.finish().unwrap();
    let count = inputs.len();
    Compiler::new().compile(module.clone()).unwrap();
    let arguments = [
        Array::from_slice(&[count], inputs),
        Array::from_slice(&[count], &vec![Out::default(); count]),
    ];
    let arguments = arguments.map(|array| array.unwrap().into());
    let outcome =
        Runner::new().device(Device::Interpreter).launch(module, [count as u32, 1, 1], &arguments);
    outcome.unwrap().arguments[&1].to_vec().unwrap()
}

#[test]
fn an_op_takes_the_sign_of_its_rust_type() {
    fn halve<T: Number>(two: T) -> impl FnOnce(&mut KernelBuilder, Value<T>) -> Value<T> {
        move |k, x| {
            let two = k.constant(two);
            k.div(x, two)
        }
    }
    assert_eq!(map(&[-8_i8], halve(2)), [-4]);
    assert_eq!(map(&[248_u8], halve(2)), [124]);
    assert_eq!(map(&[-3.0_f64], halve(2.0)), [-1.5]);
}

#[test]
fn casts_are_those_of_rust() {
    macro_rules! check {
        ($($from:literal),+) => {$(check!($from => i8 u8 i16 u32 i64 u64 f32 f64);)+};
        ($from:literal => $($to:ty)+) => {$(
            assert_eq!(map(&[$from], |k, x| k.cast::<_, $to>(x)), [$from as $to]);
        )+};
    }
    check!(-3_i8, 200_u8, -70_000_i32, 0x1_8000_0081_u64, 100.75_f32, 2.5_f64);
    let through_index = map(&[7.5_f32], |k, x| {
        let index = k.cast::<_, usize>(x);
        k.cast::<_, f32>(index)
    });
    assert_eq!(through_index, [7.0]);
}

#[test]
fn a_loop_carries_several_values() {
    let fibonacci = map(&[0_u32, 1, 10], |k, n| {
        let range = [k.constant(0), k.cast(n), k.constant(1)];
        let start = [k.constant(0_u64), k.constant(1)];
        k.fold(range, start, |k, _, [a, b]| [b, k.add(a, b)])[0]
    });
    assert_eq!(fibonacci, [0, 1, 55]);
}

#[test]
fn a_loop_runs_while_its_condition_holds() {
    let collatz_steps = map(&[1_u32, 6, 27], |k, n| {
        let [one, two, three] = [1, 2, 3].map(|number| k.constant(number));
        let none = k.constant(0_i16);
        let step = k.constant(1);
        let (_, steps) = k.repeat_while(
            (n, none),
            |k, (n, _)| k.ne(n, one),
            |k, (n, steps)| {
                let rest = k.rem(n, two);
                let is_odd = k.eq(rest, one);
                let is_even = k.not(is_odd);
                let odd = |k: &mut KernelBuilder| {
                    let tripled = k.mul(n, three);
                    k.add(tripled, one)
                };
                (k.if_else(is_even, |k| k.div(n, two), odd), k.add(steps, step))
            },
        );
        steps
    });
    assert_eq!(collatz_steps, [0, 8, 111]);
}

fn mistake(build: impl FnOnce(&mut KernelBuilder)) -> String {
    let mut k = KernelBuilder::new("wrong", [1, 1, 1]);
    build(&mut k);
    message(k.finish())
}

#[test]
fn values_of_another_builder_are_refused() {
    let mut other = KernelBuilder::new("other", [1, 1, 1]);
    let x = other.scalar::<f32>();
    let data = other.buffer::<f32, 1>([None]);
    let truth = other.constant(true);
    let problem = mistake(|k| {
        let i = k.size(data, 0);
        let less = k.lt(x, x);
        let chosen = k.if_else(truth, |_| x, |k| k.select(less, x, x));
        let cast = k.cast::<_, i8>(chosen);
        k.fold([i; 3], (cast, x), |k, i, (a, _)| (a, k.atomic_add(data, [i], x)));
    });
    assert_eq!(problem, "a value is from another builder");
}

#[test]
fn a_value_may_not_leave_its_branch() {
    let problem = mistake(|k| {
        let condition = k.scalar();
        let mut inner = None;
        k.when(condition, |k| inner = Some(k.constant(1.0_f32)));
        k.neg(inner.unwrap());
    });
    assert!(problem.contains("may not be defined"), "{problem}");
}

#[test]
fn numbers_out_of_range_are_refused() {
    let problem = mistake(|k| {
        let data = k.buffer::<f32, 1>([None]);
        k.size(data, 1);
    });
    assert_eq!(problem, "a buffer of rank 1 has no dimension 1");
    for size in [0, u32::MAX] {
        let problem = message(KernelBuilder::new("k", [size, 1, 1]).finish());
        assert!(problem.contains("workgroup size"), "{problem}");
    }
    if let Ok(wide) = usize::try_from(1_u64 << 32) {
        assert!(mistake(|k| _ = k.constant(wide)).contains("32 bits"));
    }
}

#[test]
fn endless_nesting_is_refused() {
    fn nest(k: &mut KernelBuilder, condition: Value<bool>) {
        k.when(condition, |k| nest(k, condition));
    }
    let problem = mistake(|k| {
        let condition = k.scalar();
        nest(k, condition);
    });
    assert!(problem.contains("nest more than"), "{problem}");
}
