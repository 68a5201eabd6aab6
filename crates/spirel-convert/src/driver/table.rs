//! Tables of rules.
//!
//! A rule builds the replacement of one op, or refuses before it has built anything. The driver
//! has no way to undo, so a rule makes all its checks first.

use smallvec::smallvec;
use spirel_ir::{OpKind, OpRef, Value};

use super::{Lowering, Values};
use crate::refusal::Lowered;

pub struct Table {
    /// Applies the table's rule for the op, or gives `Refusal::NoRule`.
    pub lower: fn(&mut Lowering, OpRef) -> Lowered<Values>,
    /// The ops that it has the driver convert: functions, modules, and the branches whose
    /// blocks take converted arguments.
    pub structure: &'static [OpKind],
}

impl Table {
    pub const fn new(lower: fn(&mut Lowering, OpRef) -> Lowered<Values>) -> Self {
        Self { lower, structure: &[] }
    }
}

/// Applies the first rule that is listed for `op`, once its types are known to convert.
///
/// In a rule, `op` is the typed view. A rule gives a [`Replacement`]. The arm `_` takes the
/// place of `Refusal::NoRule`.
macro_rules! rules {
    (
        $lw:ident, $op:ident,
        $($dialect:ident::$view:ident $(if $guard:expr)? => $rule:expr,)+
        $(_ => $otherwise:expr,)?
    ) => {{
        #[allow(unused_variables)]
        let lowered = match $op.kind() {
            $($dialect::$view::KIND $(if { let $op = $dialect::$view($op); $guard })? => {
                $lw.check_types($op)?;
                let $op = $dialect::$view($op);
                $crate::driver::Replacement::into_values($rule)
            })+
            _ => rules!(@otherwise $($otherwise)?),
        };
        lowered
    }};
    (@otherwise) => { Err($crate::refusal::Refusal::NoRule) };
    (@otherwise $otherwise:expr) => { $otherwise };
}
pub(crate) use rules;

/// What a rule may give for the results of its op.
pub trait Replacement {
    fn into_values(self) -> Lowered<Values>;
}

impl Replacement for () {
    #[inline]
    fn into_values(self) -> Lowered<Values> {
        Ok(Values::new())
    }
}

impl Replacement for Value {
    #[inline]
    fn into_values(self) -> Lowered<Values> {
        Ok(smallvec![self])
    }
}

impl Replacement for [Value; 2] {
    fn into_values(self) -> Lowered<Values> {
        Ok(Values::from_slice(&self))
    }
}

impl Replacement for Values {
    fn into_values(self) -> Lowered<Values> {
        Ok(self)
    }
}

impl<T: Replacement> Replacement for Lowered<T> {
    #[inline]
    fn into_values(self) -> Lowered<Values> {
        self?.into_values()
    }
}
