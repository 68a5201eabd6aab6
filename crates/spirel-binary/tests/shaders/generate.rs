//! Random compute shaders that are all control flow.

use std::fmt::Write;

/// What a statement may leave.
#[derive(Clone, Copy)]
struct Around {
    depth: u32,
    can_break: bool,
    can_continue: bool,
}

struct Generator {
    random: fastrand::Rng,
    text: String,
}

/// The GLSL for a seed. Every loop uses up `fuel`, so each invocation ends.
pub fn shader(seed: u64) -> String {
    let mut generator = Generator { random: fastrand::Rng::with_seed(seed), text: String::new() };
    for _ in 0..3 {
        generator.statement(Around { depth: 4, can_break: false, can_continue: false });
    }
    format!(
        "#version 450
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Data {{ uint data[]; }};
        uint work(uint at) {{
          uint a = data[at], b = at, c = 1, fuel = 0, table[3] = uint[](2, 3, 5);
          {}
          return a + 3 * b + 5 * c + table[a % 3];
        }}
        void main() {{ data[gl_GlobalInvocationID.x] += work(gl_GlobalInvocationID.x); }}",
        generator.text
    )
}

impl Generator {
    fn place(&mut self) -> &'static str {
        ["a", "b", "c", "a", "b", "data[at]", "table[at % 3]"][self.random.usize(..7)]
    }

    fn test(&mut self) -> String {
        let test = format!("{} % {} < 2", self.place(), self.random.u32(3..7));
        match self.random.u32(..6) {
            0 => format!("({test} && ++c % 3 != 0)"),
            1 => format!("({test} || b++ % 3 == 0)"),
            _ => test,
        }
    }

    fn block(&mut self, opening: &str, around: Around, closing: &str) {
        self.text += opening;
        (0..self.random.u32(0..4)).for_each(|_| self.statement(around));
        let exit = match self.random.u32(..9) {
            0 | 1 if around.can_break => "break;",
            2 | 3 if around.can_continue => "continue;",
            4 if self.random.bool() => "return a ^ b ^ c;",
            _ => "",
        };
        _ = writeln!(self.text, "{exit} {closing}");
    }

    fn statement(&mut self, around: Around) {
        let inner = Around { depth: around.depth.saturating_sub(1), ..around };
        let in_loop = Around { can_break: true, can_continue: true, ..inner };
        let test = self.test();
        match self.random.u32(..if around.depth == 0 { 3 } else { 11 }) {
            0..3 => {
                let target = self.place();
                let source = self.place();
                _ = writeln!(
                    self.text,
                    "{target} = {target} * 3 + {source} + {};",
                    self.random.u8(..)
                );
            }
            3 | 4 => self.block(&format!("if ({test}) {{"), inner, "}"),
            5 | 6 => {
                self.block(&format!("if ({test}) {{"), inner, "}");
                self.block("else {", inner, "}");
            }
            7 => {
                self.block(&format!("for (; ++fuel < 30; a += {test} ? b++ : 2) {{"), in_loop, "}")
            }
            8 => self.block("do {", in_loop, &format!("}} while (++fuel < 30 && {test});")),
            9 => self.block("while (true) { if (++fuel > 30) break;", in_loop, "}"),
            _ => self.switch(Around { can_break: true, ..inner }),
        }
    }

    fn switch(&mut self, around: Around) {
        let mut labels = ["case 0:", "case 1: case 4:", "case 2:", "default:"];
        self.random.shuffle(&mut labels);
        let selector = self.place();
        _ = writeln!(self.text, "switch ({selector} % 6) {{");
        for label in &labels[..self.random.usize(1..5)] {
            self.block(&format!("{label} {{"), around, "}");
        }
        self.text += "}\n";
    }
}
