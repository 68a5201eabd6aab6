//! Indices as sums of multiples of values, in which a reshape and its inverse cancel.

use smallvec::SmallVec;
use spirel_dialects::{Emit, Mixed, ToValue};
use spirel_ir::{Builder, Value};

/// `constant + sum(value * factor)`. It wraps as `index` does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Linear {
    /// In the order of the values, with no factor of 0.
    pub terms: SmallVec<[(Value, i64); 2]>,
    pub constant: i64,
}

impl Linear {
    pub fn of(number: Mixed) -> Self {
        match number {
            Mixed::Static(constant) => Self { terms: SmallVec::new(), constant },
            Mixed::Dynamic(value) => {
                Self { terms: [(value, 1)].into_iter().collect(), constant: 0 }
            }
        }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        sum.constant = sum.constant.wrapping_add(other.constant);
        for &(value, factor) in &other.terms {
            match sum.terms.binary_search_by_key(&value.index(), |(value, _)| value.index()) {
                Ok(at) => sum.terms[at].1 = sum.terms[at].1.wrapping_add(factor),
                Err(at) => sum.terms.insert(at, (value, factor)),
            }
        }
        sum.terms.retain(|(_, factor)| *factor != 0);
        sum
    }

    pub fn times(&self, scale: i64) -> Self {
        let terms = self.terms.iter().map(|&(value, factor)| (value, factor.wrapping_mul(scale)));
        Self {
            terms: terms.filter(|&(_, factor)| factor != 0).collect(),
            constant: self.constant.wrapping_mul(scale),
        }
    }

    /// `[whole, rest]`, such that this is `whole * divisor + rest` and no multiple of `divisor` is
    /// left in `rest`.
    pub fn split(&self, divisor: i64) -> [Self; 2] {
        let mut whole = Self::of(Mixed::Static(self.constant.div_euclid(divisor)));
        let mut rest = Self::of(Mixed::Static(self.constant.rem_euclid(divisor)));
        for &(value, factor) in &self.terms {
            if factor % divisor == 0 {
                whole.terms.push((value, factor / divisor));
            } else {
                rest.terms.push((value, factor));
            }
        }
        [whole, rest]
    }

    /// The greatest that it can be, if it is never negative. `most` says the same of a value.
    pub fn most(&self, most: impl Fn(Value) -> Option<i64>) -> Option<i64> {
        let mut sum = Some(self.constant).filter(|&constant| constant >= 0)?;
        for &(value, factor) in &self.terms {
            let factor = Some(factor).filter(|&factor| factor > 0)?;
            sum = sum.saturating_add(most(value)?.saturating_mul(factor));
        }
        Some(sum)
    }

    pub fn build(&self, b: &mut Builder) -> Value {
        let mut sum = Mixed::Static(0);
        for &(value, factor) in &self.terms {
            let term = b.mul(Mixed::Dynamic(value), Mixed::Static(factor));
            sum = b.add(sum, term);
        }
        // The constant comes last, where the lowering of an access can peel it off.
        b.add(sum, Mixed::Static(self.constant)).to_value(b)
    }
}
