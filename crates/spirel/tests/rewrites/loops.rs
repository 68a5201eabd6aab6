//! Programs of parallel loops that read and write a few square buffers.

use crate::program::{Program, list};

const SIZE: usize = 6;
const PLAIN: &str = "memref<6x6xi32>";
const BY_COLUMNS: &str = "memref<6x6xi32, strided<[1, 7]>>";

pub fn program(seed: u64) -> String {
    let mut p = Program::new(seed);
    let mut buffers = vec![(p.buffer(&[SIZE; 2]), PLAIN), (p.buffer(&[SIZE; 2]), PLAIN)];
    let by_columns = p.op(format_args!("memref.alloc() : {BY_COLUMNS}"));
    p.line(format_args!(
        "scf.forall (%i, %j) in (6, 6) {{ memref.store %pad, {by_columns}[%i, %j] : {BY_COLUMNS} }}"
    ));
    buffers.push((by_columns, BY_COLUMNS));

    let mut header = header_of_loop(&mut p);
    for _ in 0..5 {
        // Mostly the bounds stay, so that neighbours can be fused.
        if p.rng.usize(..4) == 0 {
            header = header_of_loop(&mut p);
        }
        let [(source, source_type), (target, target_type)] =
            [(); 2].map(|()| &buffers[p.rng.usize(..3)]);
        let read_at =
            if source == target { "%i, %j" } else { p.pick(&["%i, %j", "%i, %j", "%j, %i"]) };
        p.line(format_args!("{header} {{"));
        let old = p.op(format_args!("memref.load {target}[%i, %j] : {target_type}"));
        let term = p.op(format_args!("memref.load {source}[{read_at}] : {source_type}"));
        let sum = p.op(format_args!("arith.addi {old}, {term} : i32"));
        p.line(format_args!("memref.store {sum}, {target}[%i, %j] : {target_type} }}"));
    }

    for (buffer, ty) in &buffers {
        p.line("affine.for %i = 0 to 6 { affine.for %j = 0 to 6 {");
        let element = p.op(format_args!("affine.load {buffer}[%i, %j] : {ty}"));
        p.line(format_args!("vector.print {element} : i32 }} }}"));
    }
    p.finish()
}

fn header_of_loop(p: &mut Program) -> String {
    let lower = p.indices([2, 2]);
    let [upper, steps] = [0..SIZE + 1, 1..3].map(|range| {
        list([(); 2].map(|()| {
            let number = p.rng.usize(range.clone()).max(p.rng.usize(range.clone()));
            p.index(number)
        }))
    });
    format!(
        "scf.{} (%i, %j) = ({lower}) to ({upper}) step ({steps})",
        p.pick(&["parallel", "forall"])
    )
}
