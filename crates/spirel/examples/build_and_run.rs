//! Builds a kernel with no MLIR text, and runs it: the sum of each row of a matrix.

use spirel::build::{Axis, KernelBuilder};
use spirel::run::{Array, Runner};

fn main() -> spirel::Result<()> {
    let mut k = KernelBuilder::new("row_sums", [2, 1, 1]);
    let matrix = k.buffer::<f32, 2>([None, None]);
    let sums = k.buffer::<f32, 1>([None]);
    let row = k.global_id(Axis::X);
    let columns = [k.constant(0), k.size(matrix, 1), k.constant(1)];
    let zero = k.constant(0.0);
    let sum = k.fold(columns, zero, |k, column, so_far| {
        let element = k.load(matrix, [row, column]);
        k.add(so_far, element)
    });
    k.store(sums, [row], sum);

    let matrix = Array::from_slice(&[2, 3], &[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    let sums = Array::from_slice(&[2], &[0.0_f32; 2])?;
    let outcome = Runner::new().launch(k.finish()?, [1, 1, 1], &[matrix.into(), sums.into()])?;
    let sums = outcome.arguments[&1].to_vec::<f32>()?;
    assert_eq!(sums, [6.0, 15.0]);
    println!("{sums:?}");
    Ok(())
}
