//! The notation in which a named op states its indices, such as `"mk,kn -> mn"`.
//!
//! Each letter is a loop, and a comma separates operands. `*` is all dimensions of the output.
//! `(hy)` is an index into a window: `h * stride + y * dilation`. The loops are numbered as they
//! first appear in the output and then in the inputs, unless a prefix such as `"bmnk: "` orders them.

use smallvec::SmallVec;
use spirel_ir::Context;
use spirel_ir::affine::{AffineMap, BinaryOp};
use spirel_ir::interfaces::IndexingMaps;

#[derive(Clone, Copy)]
pub(super) struct Indices {
    order: &'static str,
    inputs: &'static str,
    output: &'static str,
}

#[derive(Clone, Copy)]
pub(super) struct WindowSteps {
    pub stride: i64,
    pub dilation: i64,
}

impl WindowSteps {
    pub const UNIT: Self = Self { stride: 1, dilation: 1 };
}

impl Indices {
    pub fn new(text: &'static str) -> Self {
        let (order, operands) = text.split_once(':').unwrap_or(("", text));
        let (inputs, output) = operands.split_once('>').expect("the indices have an arrow");
        Self { order, inputs, output }
    }

    pub fn input_count(self) -> usize {
        self.inputs.split(',').count()
    }

    pub fn window_count(self) -> usize {
        self.inputs.matches('(').count()
    }

    /// Whether the op works at any rank.
    pub fn is_rank_polymorphic(self) -> bool {
        self.output.contains('*')
    }

    /// A map for each operand, where the output has this rank.
    pub fn maps(self, cx: &Context, rank: usize, windows: &[WindowSteps]) -> IndexingMaps {
        let loops = self.loops();
        let dims = if self.is_rank_polymorphic() { rank } else { loops.len() } as u32;
        let induction_var = |letter: Option<u8>| {
            let position = loops.iter().position(|&other| Some(other) == letter);
            cx.affine_dim(position.expect("each letter is a loop") as u32)
        };
        let mut windows = windows.iter();
        let map = |operand: &str| {
            let mut letters = operand.bytes();
            let mut map = AffineMap { dims, ..AffineMap::default() };
            while let Some(letter) = letters.next() {
                match letter {
                    b'*' => map = AffineMap::identity(cx, dims),
                    b'(' => {
                        let steps = windows.next().unwrap_or(&WindowSteps::UNIT);
                        let [window, within] = [steps.stride, steps.dilation].map(|step| {
                            cx.affine_with(BinaryOp::Mul, induction_var(letters.next()), step)
                        });
                        map.results.push(cx.affine_add(window, within));
                    }
                    _ if letter.is_ascii_alphabetic() => {
                        map.results.push(induction_var(Some(letter)));
                    }
                    _ => {}
                }
            }
            map
        };
        self.inputs.split(',').chain([self.output]).map(map).collect()
    }

    /// The letter of each loop, from the outermost.
    fn loops(self) -> SmallVec<[u8; 16]> {
        let mut loops = SmallVec::new();
        for letter in [self.order, self.output, self.inputs].into_iter().flat_map(str::bytes) {
            if letter.is_ascii_alphabetic() && !loops.contains(&letter) {
                loops.push(letter);
            }
        }
        loops
    }
}
