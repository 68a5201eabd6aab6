//! Judging a device by the interpreter: each launch of a kernel that the user wrote, and the whole
//! run against the source as it is written.

mod launch;
mod source;

use rustc_hash::FxHashSet;
use spirel_dialects::memref;
use spirel_interp::{Number, Printed, Variation};
use spirel_ir::{FloatKind, Loc, OpRef};

pub(crate) use self::launch::Expected;

/// What a run does differently if it is one of those that a check compares.
#[derive(Default)]
pub(crate) struct Trial {
    pub variation: Variation,
    /// It overrides that of the device.
    pub subgroup_size: Option<u32>,
    /// The numbers that host code prints, if they are to be kept.
    pub printed: Option<Vec<Printed>>,
    /// Where the user's kernels are, once the source has been searched for faults. Then only their
    /// launches are compared, and not those of the kernels that the compiler has made.
    pub written_kernels: Option<FxHashSet<Loc>>,
}

/// Whether `code` looks at the old value of an atomic, which depends on the order of threads.
pub(crate) fn depends_on_order(code: OpRef) -> bool {
    let mut depends = false;
    code.walk_deep(&mut |op| {
        let is_atomic =
            matches!(op.kind(), memref::AtomicRMW::KIND | memref::GenericAtomicRMW::KIND);
        // An exchange leaves the value of whichever thread comes last.
        let is_exchange =
            op.cast::<memref::AtomicRMW>().is_some_and(|atomic| atomic.kind().combiner().is_none());
        depends |= is_exchange || is_atomic && op.is_used();
    });
    depends
}

/// Numbers of one type that are compared together.
#[derive(PartialEq)]
struct Sample {
    number: Number,
    numbers: Vec<i64>,
}

impl Sample {
    /// The positions at which `found` differs from it by more than rounding.
    ///
    /// Floats agree in a little under half their digits, counted from the larger of the number and
    /// the mean magnitude, since a sum that cancels has lost its own digits.
    fn differences<'s>(&'s self, found: &'s Self) -> impl Iterator<Item = usize> + 's {
        let number = self.number;
        let magnitudes = self.numbers.iter().map(|&bits| number.decode(bits).abs());
        let count = self.numbers.len();
        let mean = magnitudes.filter(|x| x.is_finite()).map(|x| x / count as f64).sum::<f64>();
        let share = 4.0 * 0.5_f64.powi(number.float.map_or(0, FloatKind::precision) as i32).sqrt();
        let is_near = move |at: usize| {
            let expected = self.value(at);
            let found = found.value(at);
            expected.is_finite() && (found - expected).abs() <= share * expected.abs().max(mean)
                || found.is_nan() && expected.is_nan()
        };
        let unequal = (0..count).filter(|&at| found.numbers[at] != self.numbers[at]);
        unequal.filter(move |&at| number.float.is_none() || !is_near(at))
    }

    fn value(&self, at: usize) -> f64 {
        self.number.decode(self.numbers[at])
    }

    fn show(&self, at: usize) -> String {
        match self.number.float {
            Some(_) => format!("{:?}", self.value(at)),
            None => self.numbers[at].to_string(),
        }
    }
}

/// The indices of the number that is at `at` in row-major order.
fn index_of(sizes: &[usize], mut at: usize) -> Vec<usize> {
    let mut index = vec![0; sizes.len()];
    for (index, size) in index.iter_mut().zip(sizes).rev() {
        *index = at % size;
        at /= size;
    }
    index
}
