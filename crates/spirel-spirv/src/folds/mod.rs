//! Folds and canonical forms.

mod composite;
mod integer;
mod patterns;

pub(crate) use self::composite::*;
pub(crate) use self::integer::*;
pub(crate) use self::patterns::*;
