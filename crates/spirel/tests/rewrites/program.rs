//! The text of a `@main` that is built line by line.

use std::fmt::{Display, Write};

use fastrand::Rng;

pub struct Program {
    pub rng: Rng,
    body: String,
    values: usize,
}

pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `2x3xelement`.
pub fn shaped(shape: &[usize], element: &str) -> String {
    shape.iter().rev().fold(element.to_owned(), |rest, size| format!("{size}x{rest}"))
}

pub fn vector(shape: &[usize], element: &str) -> String {
    format!("vector<{}>", shaped(shape, element))
}

/// `affine_map<(d0, ...) -> (results)>`.
pub fn map(rank: usize, results: impl IntoIterator<Item = Option<usize>>) -> String {
    let name = |dim: Option<usize>| dim.map_or("0".to_owned(), |dim| format!("d{dim}"));
    format!(
        "affine_map<({}) -> ({})>",
        list((0..rank).map(Some).map(name)),
        list(results.into_iter().map(name))
    )
}

impl Program {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), body: String::new(), values: 0 }
    }

    pub fn line(&mut self, text: impl Display) {
        writeln!(self.body, "  {text}").unwrap();
    }

    pub fn name(&mut self) -> String {
        self.values += 1;
        format!("%v{}", self.values)
    }

    pub fn op(&mut self, text: impl Display) -> String {
        let name = self.name();
        self.line(format_args!("{name} = {text}"));
        name
    }

    /// An index that passes can see to be a constant half of the time.
    pub fn index(&mut self, number: usize) -> String {
        let constant = self.op(format_args!("arith.constant {number} : index"));
        if self.rng.bool() {
            constant
        } else {
            self.op(format_args!("func.call @hide({constant}) : (index) -> index"))
        }
    }

    /// An index below each of `bounds`, with commas between them.
    pub fn indices(&mut self, bounds: impl IntoIterator<Item = usize>) -> String {
        let below = |bound| {
            let number = self.rng.usize(..bound);
            self.index(number)
        };
        list(bounds.into_iter().map(below))
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn permutation(&mut self, length: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..length).collect();
        self.rng.shuffle(&mut order);
        order
    }

    /// A buffer of i32 that holds 0, 1, 2 and so on.
    pub fn buffer(&mut self, shape: &[usize]) -> String {
        let count: usize = shape.iter().product();
        let flat = format!("memref<{count}xi32>");
        let ty = shaped(shape, "i32");
        let buffer = self.op(format_args!("memref.alloc() : {flat}"));
        self.line(format_args!("affine.for %i = 0 to {count} {{"));
        self.line("  %number = arith.index_cast %i : index to i32");
        self.line(format_args!("  memref.store %number, {buffer}[%i] : {flat} }}"));
        let strides = (1..=shape.len()).map(|dim| shape[dim..].iter().product::<usize>());
        let layout = format!("offset: [0], sizes: [{}], strides: [{}]", list(shape), list(strides));
        self.op(format_args!(
            "memref.reinterpret_cast {buffer} to {layout} : {flat} to memref<{ty}>"
        ))
    }

    /// Prints each element of a buffer of i32.
    pub fn print_buffer(&mut self, buffer: &str, shape: &[usize]) {
        for (dim, size) in shape.iter().enumerate() {
            self.line(format_args!("affine.for %i{dim} = 0 to {size} {{"));
        }
        let indices = list((0..shape.len()).map(|dim| format!("%i{dim}")));
        let element = self
            .op(format_args!("memref.load {buffer}[{indices}] : memref<{}>", shaped(shape, "i32")));
        self.line(format_args!("vector.print {element} : i32 {}", "}".repeat(shape.len())));
    }

    pub fn finish(self) -> String {
        let hide = "func.func @hide(%x: index) -> index { return %x : index }";
        format!(
            "{hide}\nfunc.func @main() {{\n  %pad = arith.constant -7 : i32\n{}  return\n}}\n",
            self.body
        )
    }
}
