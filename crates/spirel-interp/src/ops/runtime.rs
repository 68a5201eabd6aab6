//! The external functions of MLIR's runners, which print and fill memrefs.

use std::time::SystemTime;

use spirel_ir::{OpRef, Result};

use crate::text::general;
use crate::translate::Translator;
use crate::{Number, View};

/// `op` calls `callee`, which has no body.
pub(super) fn call(t: &mut Translator, op: OpRef, callee: OpRef) -> Result {
    let name = callee.symbol_name().and_then(|name| name.as_str(t.cx)).unwrap_or_default();
    let is_array: Vec<_> =
        op.operand_types().map(|ty| ty.is_memref(t.cx) || ty.is_tensor(t.cx)).collect();
    let results: Vec<_> = op.result_types().collect();
    match (name, &*is_array, &*results) {
        (_, [true], []) if name.starts_with("printMemref") => {
            print_memref(t, op, name.starts_with("printMemrefShape"))?
        }
        (_, [true, false], [])
            if name.starts_with("fillResource") && !t.is_tensor(op.operand(0)) =>
        {
            super::access::fill(t, op.operand(0), op.operand(1))?
        }
        (
            "printI64" | "printU64" | "printF32" | "printF64" | "printF16" | "printBF16",
            [false],
            [],
        ) => {
            let slot = t.slot(op.operand(0));
            let number = t.number(op.operand(0))?;
            let unsigned = name == "printU64";
            t.act(move |env| {
                env.keep_printed(number, |slots| vec![slots[slot]]);
                env.print(show(number, env.slots[slot], unsigned))
            });
        }
        ("printOpen", [], []) => t.act(|env| env.print("( ")),
        ("printClose", [], []) => t.act(|env| env.print(" )")),
        ("printComma", [], []) => t.act(|env| env.print(", ")),
        ("printNewline", [], []) => t.act(|env| env.print("\n")),
        ("rtclock", [], [spirel_ir::Type::F64]) => {
            let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
            t.map(op.result(0), [], move |[]| now().to_bits() as i64);
        }
        _ => return Err(op.error(format!("calls @{name}, which has no body and is not built in"))),
    }
    Ok(())
}

pub(super) fn show(number: Number, bits: i64, unsigned: bool) -> String {
    match number.float {
        Some(_) => general(number.decode(bits)),
        None if unsigned || number.width == 1 => number.unsigned(bits).to_string(),
        None => bits.to_string(),
    }
}

fn print_memref(t: &mut Translator, op: OpRef, only_shape: bool) -> Result {
    let memref = t.slot(op.operand(0));
    let element = t.element(op.operand(0))?;
    let is_index = op.operand_type(0).element(t.cx) == Some(spirel_ir::Type::INDEX);
    t.act(move |env| {
        let view = View(&env.slots[memref..]);
        let sizes = view.sizes();
        let strides = view.strides();
        let offset = view.offset();
        let mut text = format!(
            "Unranked Memref base@ = {:#x} rank = {} offset = {offset} sizes = {sizes:?} strides = {strides:?}",
            view.buffer().0,
            sizes.len()
        );
        if !only_shape {
            let numbers = env.memory.gather(view, element).map_err(|message| env.fault(message))?;
            let mut items = numbers.chunks(element.lanes.max(1)).map(|lanes| {
                let lanes: Vec<_> = lanes.iter().map(|&bits| show(element.number, bits, is_index)).collect();
                if let [only] = &*lanes { only.clone() } else { format!("({})", lanes.join(",")) }
            });
            text += " data = \n";
            write_rows(&mut text, if sizes.is_empty() { &[1] } else { sizes }, 1, &mut items);
            env.keep_printed(element.number, |_| numbers);
        }
        env.print(text + "\n")
    });
    Ok(())
}

fn write_rows(
    text: &mut String,
    sizes: &[i64],
    depth: usize,
    items: &mut impl Iterator<Item = String>,
) {
    let [size, inner @ ..] = sizes else { return text.extend(items.next()) };
    text.push('[');
    for row in 0..*size {
        if row > 0 {
            text.push_str(if inner.is_empty() { ", " } else { ", \n" });
            text.extend(std::iter::repeat_n(' ', depth));
        }
        write_rows(text, inner, depth + 1, items);
    }
    text.push(']');
}
