//! Compiles a program once, and calls it from several threads. Each thread multiplies a vector of
//! its own by one shared matrix again and again, and reads only the last product.

use std::thread;

use spirel::run::{Array, Buffer, Device, Program};
use spirel::{Compiler, Module};

const SOURCE: &str = "
func.func @apply(%matrix: tensor<2x2xf32>, %vector: tensor<2xf32>) -> tensor<2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  %product = linalg.matvec ins(%matrix, %vector : tensor<2x2xf32>, tensor<2xf32>)
                           outs(%zeros : tensor<2xf32>) -> tensor<2xf32>
  return %product : tensor<2xf32>
}";

/// Applies `matrix` to `vector` so many times. Nothing leaves the device meanwhile.
fn iterate(
    program: &Program,
    matrix: &Buffer,
    mut vector: Buffer,
    steps: u32,
) -> spirel::Result<Vec<f32>> {
    for _ in 0..steps {
        vector = program.call("apply", &[matrix, &vector])?.remove(0);
    }
    vector.read()?.to_vec()
}

fn main() -> spirel::Result<()> {
    let device = Device::Any.open()?;
    let program = device.load(Module::parse(SOURCE)?, &Compiler::new())?;
    // Each step takes two neighbours of a Fibonacci sequence to the next two.
    let matrix = device.upload(&Array::from_slice(&[2, 2], &[0.0_f32, 1.0, 1.0, 1.0])?)?;

    let tenth = |start: [f32; 2]| {
        let vector = device.upload(&Array::from_slice(&[2], &start)?)?;
        iterate(&program, &matrix, vector, 10).map(|pair| pair[0])
    };
    let [fibonacci, lucas] = thread::scope(|scope| {
        let threads = [[0.0, 1.0], [2.0, 1.0]].map(|start| scope.spawn(move || tenth(start)));
        threads.map(|thread| thread.join().expect("no thread panics"))
    });
    let numbers = [fibonacci?, lucas?];
    assert_eq!(numbers, [55.0, 123.0]);
    println!("{numbers:?}");
    Ok(())
}

#[test]
fn it_runs() -> spirel::Result<()> {
    main()
}
