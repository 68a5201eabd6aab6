//! Putting vectors together, and taking them apart.

use std::iter::repeat_n;

use spirel_ir::prelude::*;

use super::fold::{fold_extract, fold_from_elements, fold_insert, fold_uniform, inline_position};
use super::{Dim, FIXED, check_result_dims, dims_of, vector_or_scalar};
use crate::mixed::{Mixed, MixedList, check_list};
use crate::rules::{check_count, check_type, check_types};

/// As a position or an entry of a shuffle's mask, stands for a poison element.
pub const POISON_INDEX: i64 = -1;

enums! {
    /// What `vector.print` writes after its value.
    enum PrintPunctuation = "vector.punctuation", Bracketed {
        NoPunctuation = "no_punctuation" 0, NewLine = "newline" 1, Comma = "comma" 2,
        Open = "open" 3, Close = "close" 4,
    }
}

const INDICES: Constraint = Constraint::new("a vector of rank 1 of index", |cx, ty| {
    ty.is_vector(cx) && ty.rank(cx) == Some(1) && ty.scalar(cx) == Type::INDEX
});
const PRINTABLE: Constraint =
    Constraint::new("a number or a vector", |cx, ty| ty.is_scalar(cx) || ty.is_vector(cx));

ops! {
    family ELEMENTS;

    shape {
        operands { source: VECTOR, dynamic_position: [INDEX] }
        props { static_position: prop::I64s }
        results { result: ANY }
    }
    /// The element, or the smaller vector, at a position.
    op Extract = "vector.extract" {
        traits: [Pure],
        syntax: "$source `` custom<DynamicIndexList>($dynamic_position, $static_position) \
                 attr-dict `:` type($result) `from` type($source)",
        verify: verify_extract,
        fold: fold_extract,
        canonicalize: inline_position,
    }

    shape {
        operands { value_to_store: ANY, dest: VECTOR, dynamic_position: [INDEX] }
        props { static_position: prop::I64s }
        results { result: VECTOR }
    }
    /// `dest` with another element, or smaller vector, at a position.
    op Insert = "vector.insert" {
        traits: [Pure],
        types: &[Same("dest result")],
        syntax: "$value_to_store `,` $dest custom<DynamicIndexList>($dynamic_position, \
                 $static_position) \
                 attr-dict `:` type($value_to_store) `into` type($dest)",
        verify: verify_insert,
        fold: fold_insert,
        canonicalize: inline_position,
    }

    shape { operands { source: ANY } results { vector: VECTOR } }
    /// Repeats a scalar or a vector along new leading dimensions, and along those of size 1.
    op Broadcast = "vector.broadcast" {
        traits: [Pure],
        syntax: "$source attr-dict `:` type($source) `to` type($vector)",
        verify: verify_broadcast,
        fold: fold_uniform,
    }

    shape { operands { elements: [ANY] } results { dest: FIXED } }
    /// A vector of these elements, in row-major order.
    op FromElements = "vector.from_elements" {
        traits: [Pure],
        types: &[Derived("elements", "dest", ELEMENT)],
        syntax: "$elements attr-dict `:` type($dest)",
        verify: |v, op| {
            check_count(op, "elements", op.operands().len(), length(v.cx, op.result_type()))
        },

        fold: fold_from_elements,
    }

    shape { operands { source: VECTOR } results { elements: [ANY] } }
    /// All elements, in row-major order.
    op ToElements = "vector.to_elements" {
        traits: [Pure],
        syntax: "$source attr-dict `:` type($source)",
        infer: infer_elements,
        verify: verify_to_elements,
    }

    shape { results { result: INDICES } }
    /// The numbers from 0 on.
    op Step = "vector.step" { traits: [Pure], syntax: "attr-dict `:` type($result)" }

    shape {
        operands { source: (PRINTABLE?) }
        options {
            punctuation: Defaulted<PrintPunctuation, 1>,
            string_literal = "stringLiteral": Option<prop::Str>,
        }
    }
    /// Prints a value or a string.
    op Print = "vector.print" {
        traits: [SideEffects],
        syntax: "($source^ `:` type($source))? \
                 oilist(`str` $string_literal | `punctuation` $punctuation) attr-dict",
        verify: verify_print,
    }
}

impl Extract<'_> {
    pub fn position(self) -> MixedList {
        Mixed::list(self.static_position(), self.dynamic_position())
    }
}

impl Insert<'_> {
    pub fn position(self) -> MixedList {
        Mixed::list(self.static_position(), self.dynamic_position())
    }
}

fn length(cx: &Context, ty: Type) -> usize {
    ty.element_count(cx).map_or(usize::MAX, |count| count as usize)
}

/// The type of what lies at a position of `whole`.
fn part_at(op: OpRef, whole: Type, position: &[i64], operands: &[Value]) -> Result<Type> {
    let cx = op.cx();
    let dims = dims_of(op.cx(), whole);
    check_list(op, "position", position, operands)?;
    ensure!(
        position.len() <= dims.len(),
        op,
        "has more indices than {} has dimensions",
        cx.show(whole)
    );
    for (dim, (&index, &Dim { size, .. })) in position.iter().zip(&dims).enumerate() {
        let fits = index == DYNAMIC || (POISON_INDEX..size).contains(&index);
        ensure!(fits, op, "has the index {index} for dimension {dim}, whose size is {size}");
    }
    Ok(vector_or_scalar(cx, &dims[position.len()..], whole.scalar(cx)))
}

fn verify_extract(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let this = Extract(op);
    let result = op.result_type();
    let part = part_at(op, op.operand_type(0), this.static_position(), this.dynamic_position())?;
    // A vector that has just one element may stand for that element.
    let is_wrapped = result.shape(cx) == Some(&[1]) && result.scalar(cx) == part;
    if is_wrapped { Ok(()) } else { check_type(op, "its result", result, part) }
}

fn verify_insert(_: &Verifier, op: OpRef) -> Result {
    let this = Insert(op);
    let part = part_at(op, op.result_type(), this.static_position(), this.dynamic_position())?;
    check_type(op, "the value that it inserts", op.operand_type(0), part)
}

fn verify_broadcast(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let from = op.operand_type(0);
    let to = op.result_type();
    let source = dims_of(cx, from);
    let result = dims_of(cx, to);
    let stretches = |(from, to): (&Dim, &Dim)| from == to || *from == Dim::UNIT;
    let fits = (from.is_vector(cx) || from == to.scalar(cx))
        && source.len() <= result.len()
        && source.iter().rev().zip(result.iter().rev()).all(stretches);
    ensure!(fits, op, "cannot stretch {} to {}", cx.show(from), cx.show(to));
    check_result_dims(op, &result)
}

fn infer_elements(body: &Body, state: &mut OpState) -> Result {
    const MOST_RESULTS: usize = 1 << 20;
    let cx = body.cx();
    let ty = body.ty(state.operands[0]);
    let fits = length(cx, ty) <= MOST_RESULTS;
    ensure!(
        fits,
        state.loc,
        "expected a vector of at most {MOST_RESULTS} elements, but found {}",
        cx.show(ty)
    );
    state.results.extend(repeat_n(ty.scalar(cx), length(cx, ty)));
    Ok(())
}

fn verify_to_elements(v: &Verifier, op: OpRef) -> Result {
    let ty = op.operand_type(0);
    let count = op.results().len();
    check_count(op, "results", count, length(v.cx, ty))?;
    check_types(op, "its results", op.result_types(), repeat_n(ty.scalar(v.cx), count))
}

fn verify_print(_: &Verifier, op: OpRef) -> Result {
    let this = Print(op);
    let has_more = this.source().is_some() || this.punctuation() != PrintPunctuation::NewLine;
    ensure!(
        this.string_literal().is_none() || !has_more,
        op,
        "prints a string with no value or punctuation"
    );
    Ok(())
}
