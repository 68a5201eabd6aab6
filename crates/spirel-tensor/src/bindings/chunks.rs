//! A buffer that is too large, and that a loop reads anywhere, is bound as several. Each access
//! then chooses among those.

use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Mixed, ToValue, Values};
use spirel_ir::{Builder, Mapping, Op, Value};

use super::{BINDING_ALIGNMENT, Buffer, flat_index};

pub(super) fn split_into_chunks(b: &mut Builder, nest: Op, binding_bytes: i64) {
    for buffer in Buffer::all_of(b, nest) {
        // Beyond 4 GiB the compiler refuses a buffer, and says so better than a hundred bindings would.
        let bytes = buffer.bytes_from(0).filter(|&bytes| binding_bytes < bytes && bytes < 1 << 32);
        let Some(bytes) = bytes else { continue };
        let elements = bytes / buffer.element_bytes;
        let length = binding_bytes / buffer.element_bytes / BINDING_ALIGNMENT * BINDING_ALIGNMENT;
        if length == 0 {
            continue;
        }

        b.go_before(nest);
        let sizes = buffer.sizes(b);
        let mut chunks = Values::new();
        for start in (0..elements).step_by(length as usize) {
            let size = Mixed::Static(length.min(elements - start));
            chunks.push(buffer.window(b, Mixed::Static(start * buffer.element_bytes), &[size]));
        }
        for &op in &buffer.accesses {
            b.go_before(op);
            let indices =
                Values::from_slice(b.op(op).as_access().expect("it is an access").indices());
            let position = flat_index(b, &sizes, &indices).to_value(b);
            let results = access_one_of(b, op, &chunks, length, position);
            b.replace_op(op, &results);
        }
    }
}

/// Copies `op` for each of `chunks`, and runs the copy whose chunk has `position`.
fn access_one_of(
    b: &mut Builder,
    op: Op,
    chunks: &[Value],
    length: i64,
    position: Value,
) -> Values {
    let (&first, others) = chunks.split_first().expect("there is a chunk");
    let access_first = |b: &mut Builder| {
        let copy = b.body.copy_op(None, op, b.position, &mut Mapping::default());
        let def = b.op(copy).as_access().expect("it is an access").def;
        def.redirect(b, copy, first, &[position]);
        b.results_of(copy)
    };
    if others.is_empty() {
        return access_first(b);
    }
    let end = b.index(length);
    let is_in_first = arith::cmpi(b, CmpIPredicate::Ult, position, end);
    b.if_else(is_in_first, &b.types_of(&b.results_of(op)), |b, is_in_first| {
        if is_in_first {
            return access_first(b);
        }
        let further = b.binary(arith::SubI::DEF, position, end);
        access_one_of(b, op, others, length, further)
    })
}
