//! Programs that make square tensors from each other, also in branches and loops.

use crate::program::{Program, list, map};

const SIZE: usize = 3;

struct Generator {
    p: Program,
    ty: &'static str,
    /// The tensors that are in scope.
    tensors: Vec<String>,
}

pub fn program(seed: u64) -> String {
    let mut p = Program::new(seed);
    let ty = p.pick(&["tensor<3x3xi32>", "tensor<?x?xi32>"]);
    let rows = list((0..SIZE).map(|_| format!("[{}]", list((0..SIZE).map(|_| p.rng.i32(-9..9))))));
    let constant = p.op(format_args!("arith.constant dense<[{rows}]> : tensor<3x3xi32>"));
    let first = p.op(format_args!("tensor.cast {constant} : tensor<3x3xi32> to {ty}"));
    let mut generator = Generator { p, ty, tensors: vec![first] };
    let last = generator.steps(10, 2);
    let other = generator.any();

    let Generator { mut p, .. } = generator;
    let zero = p.index(0);
    for tensor in [last, other] {
        let all = p.op(format_args!(
            "vector.transfer_read {tensor}[{zero}, {zero}], %pad : {ty}, vector<3x3xi32>"
        ));
        p.line(format_args!("vector.print {all} : vector<3x3xi32>"));
    }
    p.finish() + &format!("func.func @same(%x: {ty}) -> {ty} {{ return %x : {ty} }}\n")
}

impl Generator {
    /// Mostly a recent one, so that chains form.
    fn any(&mut self) -> String {
        let reach = if self.p.rng.bool() { 1 } else { self.tensors.len() };
        self.tensors[self.tensors.len() - 1 - self.p.rng.usize(..reach)].clone()
    }

    /// Returns the last of `count` new tensors.
    fn steps(&mut self, count: usize, depth: usize) -> String {
        for _ in 0..count {
            let tensor = self.step(depth);
            self.tensors.push(tensor);
        }
        self.tensors[self.tensors.len() - 1].clone()
    }

    fn empty(&mut self) -> String {
        let size = self.p.index(SIZE);
        let sizes = if self.ty.contains('?') { list([&size; 2]) } else { String::new() };
        self.p.op(format_args!("tensor.empty({sizes}) : {}", self.ty))
    }

    fn step(&mut self, depth: usize) -> String {
        let ty = self.ty;
        let [a, b, c] = [(); 3].map(|()| self.any());
        let text = match self.p.rng.usize(..if depth == 0 { 10 } else { 12 }) {
            0 => format!("linalg.matmul ins({a}, {b} : {ty}, {ty}) outs({c} : {ty}) -> {ty}"),
            1 => format!(
                "linalg.transpose ins({a} : {ty}) outs({} : {ty}) permutation = [1, 0]",
                self.empty()
            ),
            2 => format!("func.call @same({a}) : ({ty}) -> {ty}"),
            3 => format!("tensor.insert %pad into {a}[{}] : {ty}", self.p.indices([SIZE; 2])),
            4 => self.shifted(&a),
            5 | 6 => self.generic(&a, &b),
            10 => return self.branch(depth - 1),
            11 => return self.repeat(&a, depth - 1),
            _ => format!("arith.{} {a}, {b} : {ty}", self.p.pick(&["addi", "subi", "muli"])),
        };
        self.p.op(text)
    }

    fn shifted(&mut self, source: &str) -> String {
        let ty = self.ty;
        let part = self.p.op(format_args!(
            "tensor.extract_slice {source}[1, 0] [2, 2] [1, 1] : {ty} to tensor<2x2xi32>"
        ));
        let padded = self.p.op(format_args!(
            "tensor.pad {part} low[0, 1] high[1, 0] {{ ^bb0(%row: index, %column: index):
               tensor.yield %pad : i32 }} : tensor<2x2xi32> to tensor<3x3xi32>"
        ));
        format!("tensor.cast {padded} : tensor<3x3xi32> to {ty}")
    }

    /// One that reads its position, and may read its output.
    fn generic(&mut self, input: &str, output: &str) -> String {
        let ty = self.ty;
        let maps = list([(); 2].map(|()| map(2, self.p.permutation(2).into_iter().map(Some))));
        let other = self.p.pick(&["%in", "%out"]);
        format!(
            r#"linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}}
                 ins({input} : {ty}) outs({output} : {ty}) {{ ^bb0(%in: i32, %out: i32):
               %index = linalg.index 0 : index
               %position = arith.index_cast %index : index to i32
               %scaled = arith.muli %in, %position : i32
               %sum = arith.addi %scaled, {other} : i32
               linalg.yield %sum : i32 }} -> {ty}"#
        )
    }

    fn region(&mut self, argument: Option<&str>, depth: usize) {
        let outer = self.tensors.len();
        self.tensors.extend(argument.map(str::to_owned));
        let count = self.p.rng.usize(..3);
        let last = self.steps(count, depth);
        self.p.line(format_args!("scf.yield {last} : {} }}", self.ty));
        self.tensors.truncate(outer);
    }

    fn branch(&mut self, depth: usize) -> String {
        let pair = self.p.indices([2, 2]);
        let condition = self.p.op(format_args!("arith.cmpi eq, {pair} : index"));
        let result = self.p.op(format_args!("scf.if {condition} -> {} {{", self.ty));
        self.region(None, depth);
        self.p.line("else {");
        self.region(None, depth);
        result
    }

    fn repeat(&mut self, first: &str, depth: usize) -> String {
        let [zero, one] = [0, 1].map(|number| self.p.index(number));
        let count = self.p.indices([4]);
        let [counter, carried] = [(); 2].map(|()| self.p.name());
        let result = self.p.op(format_args!(
            "scf.for {counter} = {zero} to {count} step {one} iter_args({carried} = {first}) -> {} {{",
            self.ty
        ));
        self.region(Some(&carried), depth);
        result
    }
}
