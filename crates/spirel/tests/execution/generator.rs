//! Makes random code with no undefined behaviour and no rounding, so that any two ways of running
//! it must agree in every bit.
//!
//! The code runs once for each `%thread`. It reads and writes only that thread's part of
//! [`BUFFERS`], and mixes what it works out into that thread's `%sums`.

use fastrand::Rng;

pub const THREADS: usize = 4;
/// The numbers that each thread has of a buffer.
pub const PART: [usize; 2] = [4, 6];
/// The width of the integers in each buffer, which is named `%buffer{width}`.
pub const BUFFERS: [u32; 4] = [8, 16, 32, 64];
pub const SUMS: &str = "memref<4xi64>";

pub fn buffer_type(width: u32) -> String {
    format!("memref<{THREADS}x{}x{}xi{width}>", PART[0], PART[1])
}

#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    Int(u32),
    /// Only ever a small whole number, which every float type holds exactly.
    Float(u32),
}

#[derive(Clone, Copy, PartialEq)]
struct Type {
    scalar: Scalar,
    shape: &'static [usize],
}

const BOOL: Type = Type { scalar: Scalar::Int(1), shape: &[] };
const SHAPES: &[&[usize]] = &[&[], &[], &[], &[], &[1], &[2], &[3], &[4], &[6], &[2, 3], &[3, 2]];

impl Type {
    fn int(width: u32) -> Self {
        BOOL.of(Scalar::Int(width))
    }

    fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    fn shaped(self, shape: &'static [usize]) -> Self {
        Self { shape, ..self }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let scalar = match self.scalar {
            Scalar::Int(width) => format!("i{width}"),
            Scalar::Float(width) => format!("f{width}"),
        };
        let sizes: String = self.shape.iter().map(|size| format!("{size}x")).collect();
        if sizes.is_empty() { f.write_str(&scalar) } else { write!(f, "vector<{sizes}{scalar}>") }
    }
}

/// A memref of one dimension.
struct Row {
    name: String,
    ty: String,
    length: usize,
}

struct Generator {
    rng: Rng,
    text: String,
    /// The values in scope.
    values: Vec<(String, Type)>,
    names: usize,
    depth: usize,
}

pub fn generate(seed: u64) -> String {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        text: String::new(),
        values: Vec::new(),
        names: 0,
        depth: 0,
    };
    // The driver takes long to compile a large kernel, so most are small.
    let count = generator.pick(&[2, 3, 3, 4, 4, 5, 6, 12]);
    generator.statements(count);
    generator.text
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn line(&mut self, text: String) {
        self.text += &format!("{:1$}{text}\n", "", 2 * self.depth + 4);
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn op(&mut self, text: String) -> String {
        let name = self.name();
        self.line(format!("{name} = {text}"));
        name
    }

    fn any_type(&mut self) -> Type {
        use Scalar::*;
        Type {
            scalar: self.pick(&[
                Int(1),
                Int(8),
                Int(16),
                Int(32),
                Int(32),
                Int(64),
                Float(16),
                Float(32),
            ]),
            shape: self.pick(SHAPES),
        }
    }

    fn constant(&mut self, ty: Type, value: i64) -> String {
        let literal = match ty.scalar {
            Scalar::Int(1) if ty.shape.is_empty() => {
                return self.op(format!("arith.constant {}", value & 1 == 1));
            }
            Scalar::Int(1) => (value & 1 == 1).to_string(),
            Scalar::Int(width) => (value << (64 - width) >> (64 - width)).to_string(),
            Scalar::Float(_) => format!("{}.0", value % 41),
        };
        self.op(if ty.shape.is_empty() {
            format!("arith.constant {literal} : {ty}")
        } else {
            format!("arith.constant dense<{literal}> : {ty}")
        })
    }

    fn index(&mut self, value: usize) -> String {
        self.op(format!("arith.constant {value} : index"))
    }

    /// An index below `bound`.
    fn index_below(&mut self, bound: usize) -> String {
        if self.rng.bool() {
            let value = self.rng.usize(..bound);
            return self.index(value);
        }
        let value = self.value(Type::int(8));
        let bound = self.index(bound);
        let index = self.op(format!("arith.index_castui {value} : i8 to index"));
        self.op(format!("arith.remui {index}, {bound} : index"))
    }

    /// A value of type `ty`: one in scope, a constant, or else one from memory.
    fn value(&mut self, ty: Type) -> String {
        let known = self.values.iter().filter(|(_, its)| *its == ty).map(|(name, _)| name.clone());
        match (self.rng.choice(known.collect::<Vec<_>>()), self.rng.u8(..8)) {
            (_, 0) => {
                let any = self.rng.i64(..);
                let value = self.pick(&[0, 1, -1, 2, 8, 127, -128, i32::MIN.into(), i64::MAX, any]);
                self.constant(ty, value)
            }
            (Some(name), 2..) => name,
            _ => self.load(ty),
        }
    }

    fn load(&mut self, ty: Type) -> String {
        let width = self.pick(&BUFFERS);
        let stored = ty.of(Scalar::Int(width));
        let count = ty.shape.iter().product::<usize>();
        let buffer = format!("%buffer{width}");
        let start = self.rng.usize(..=PART[1] - ty.shape.last().unwrap_or(&1));
        let [row, column] = [count % 2, start].map(|at| self.index(at));
        let memref = buffer_type(width);
        let value = match ty.shape {
            [] => self.op(format!("memref.load {buffer}[%thread, {row}, {column}] : {memref}")),
            [_, _] => {
                let padding = self.constant(Type::int(width), 0);
                self.op(format!("vector.transfer_read {buffer}[%thread, {row}, {column}], {padding} : {memref}, {stored}"))
            }
            _ => self
                .op(format!("vector.load {buffer}[%thread, {row}, {column}] : {memref}, {stored}")),
        };
        let value = self.cast(value, stored, ty.scalar);
        self.values.push((value.clone(), ty));
        value
    }

    fn cast(&mut self, value: String, from: Type, to: Scalar) -> String {
        use Scalar::*;
        let op = match (from.scalar, to) {
            _ if from.scalar == to => return value,
            (Int(a), Int(b)) if a < b => self.pick(&["extsi", "extui"]),
            (Int(_), Int(_)) => "trunci",
            (Float(a), Float(b)) => ["truncf", "extf"][usize::from(a < b)],
            (Int(8), Float(_)) => self.pick(&["sitofp", "uitofp"]),
            (Float(_), Int(16)) => "fptosi",
            (_, Float(_)) | (_, Int(_)) => {
                let between = if let Float(_) = to { Int(8) } else { Int(16) };
                let value = self.cast(value, from, between);
                return self.cast(value, from.of(between), to);
            }
        };
        let result = self.op(format!("arith.{op} {value} : {from} to {}", from.of(to)));
        self.tame(result, from.of(to))
    }

    /// Keeps a float so small that a product or a sum of a few is exact in `f16`.
    fn tame(&mut self, value: String, ty: Type) -> String {
        if let Scalar::Int(_) = ty.scalar {
            return value;
        }
        let [low, high] = [-40, 40].map(|limit| self.constant(ty, limit));
        let raised = self.op(format!("arith.maximumf {value}, {low} : {ty}"));
        self.op(format!("arith.minnumf {raised}, {high} : {ty}"))
    }

    fn statements(&mut self, count: usize) {
        for _ in 0..count {
            let ty = self.any_type();
            let value = match self.rng.u8(..if self.depth < 3 { 14 } else { 11 }) {
                0..4 => self.arithmetic(ty),
                4 => self.select(ty),
                5 => {
                    let from = ty.of(self.any_type().scalar);
                    let value = self.value(from);
                    self.cast(value, from, ty.scalar)
                }
                6..9 if ty.shape.is_empty() => self.reduce(ty),
                6..9 => self.rearrange(ty),
                9..11 => self.access(ty),
                _ => self.control(ty),
            };
            self.mix_in(value.clone(), ty);
            self.values.push((value, ty));
        }
    }

    fn mix_in(&mut self, value: String, ty: Type) {
        let wide = ty.of(Scalar::Int(64));
        let value = self.cast(value, ty, wide.scalar);
        let mut sum = self.op(format!("memref.load %sums[%thread] : {SUMS}"));
        let lanes = match ty.shape {
            [] => vec![value],
            _ => {
                let name = self.name();
                let count = ty.shape.iter().product::<usize>();
                self.line(format!("{name}:{count} = vector.to_elements {value} : {wide}"));
                (0..count).map(|lane| format!("{name}#{lane}")).collect()
            }
        };
        let factor = self.constant(Type::int(64), 31);
        for lane in lanes {
            let scaled = self.op(format!("arith.muli {sum}, {factor} : i64"));
            sum = self.op(format!("arith.addi {scaled}, {lane} : i64"));
        }
        self.line(format!("memref.store {sum}, %sums[%thread] : {SUMS}"));
    }

    fn arithmetic(&mut self, ty: Type) -> String {
        let a = self.value(ty);
        let b = self.value(ty);
        let Scalar::Int(width) = ty.scalar else {
            let op = self.pick(&["addf", "subf", "mulf", "minimumf", "maxnumf"]);
            let result = self.op(format!("arith.{op} {a}, {b} : {ty}"));
            return self.tame(result, ty);
        };
        let restrict = |this: &mut Self, op: &str, value: &str, constant| {
            let constant = this.constant(ty, constant);
            this.op(format!("arith.{op} {value}, {constant} : {ty}"))
        };
        // MLIR cannot lower the `math` ops on vectors of rank 2, to compare with.
        let kinds = if width == 1 { 1 } else { 5 - u8::from(ty.shape.len() == 2) };
        let (ops, b): (&[&str], _) = match self.rng.u8(..kinds) {
            0 | 1 => (
                &[
                    "addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui",
                    "maxui",
                ],
                b,
            ),
            2 => (&["shli", "shrsi", "shrui"], restrict(self, "andi", &b, (width - 1).into())),
            3 => {
                // Neither 0 nor -1.
                let even = restrict(self, "andi", &b, -2);
                (
                    &["divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui"],
                    restrict(self, "ori", &even, 2),
                )
            }
            _ => {
                let op = self.pick(&["absi", "ctpop", "ctlz", "cttz"]);
                return self.op(format!("math.{op} {a} : {ty}"));
            }
        };
        let op = self.pick(ops);
        self.op(format!("arith.{op} {a}, {b} : {ty}"))
    }

    fn compare(&mut self, shape: &'static [usize]) -> String {
        let ty = self.any_type().shaped(shape);
        let op = match ty.scalar {
            Scalar::Int(_) => format!(
                "cmpi {}",
                self.pick(&["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"])
            ),
            Scalar::Float(_) => {
                format!("cmpf {}", self.pick(&["oeq", "une", "olt", "ule", "ugt", "oge"]))
            }
        };
        let a = self.value(ty);
        let b = self.value(ty);
        self.op(format!("arith.{op}, {a}, {b} : {ty}"))
    }

    fn select(&mut self, ty: Type) -> String {
        let shape = self.pick(&[&[], ty.shape]);
        let condition = self.compare(shape);
        let a = self.value(ty);
        let b = self.value(ty);
        let types =
            if shape.is_empty() { ty.to_string() } else { format!("{}, {ty}", BOOL.shaped(shape)) };
        self.op(format!("arith.select {condition}, {a}, {b} : {types}"))
    }

    /// A scalar from a vector.
    fn reduce(&mut self, ty: Type) -> String {
        let source = ty.shaped(self.pick(&SHAPES[4..9]));
        let vector = self.value(source);
        if self.rng.bool() {
            let index = self.index_below(source.shape[0]);
            return self.op(format!("vector.extract {vector}[{index}] : {ty} from {source}"));
        }
        let kind = match ty.scalar {
            Scalar::Int(_) => self.pick(&["add", "mul", "minsi", "maxui", "and", "xor"]),
            Scalar::Float(_) => self.pick(&["add", "minimumf", "maxnumf"]),
        };
        let result = self.op(format!("vector.reduction <{kind}>, {vector} : {source} into {ty}"));
        self.tame(result, ty)
    }

    /// A vector from others, or from a scalar.
    fn rearrange(&mut self, ty: Type) -> String {
        let scalar = ty.shaped(&[]);
        let flat = ty.shaped(&[6]);
        let text = match (ty.shape, self.rng.u8(..3)) {
            (_, 0) => format!("vector.broadcast {} : {scalar} to {ty}", self.value(scalar)),
            (&[length], 1) => {
                let index = self.index_below(length);
                format!(
                    "vector.insert {}, {}[{index}] : {scalar} into {ty}",
                    self.value(scalar),
                    self.value(ty)
                )
            }
            (&[length], _) => {
                let mask: Vec<_> = (0..length).map(|_| self.rng.usize(..length + 6)).collect();
                format!(
                    "vector.shuffle {}, {} {mask:?} : {ty}, {flat}",
                    self.value(ty),
                    self.value(flat)
                )
            }
            (_, 1) => format!("vector.shape_cast {} : {flat} to {ty}", self.value(flat)),
            (shape, _) => {
                let turned = ty.shaped(if shape == [2, 3] { &[3, 2] } else { &[2, 3] });
                format!("vector.transpose {}, [1, 0] : {turned} to {ty}", self.value(turned))
            }
        };
        self.op(text)
    }

    /// A row or a column of the thread's part of a buffer, through a chain of views.
    fn row(&mut self, width: u32) -> Row {
        let view = |sizes: &str, strides: &str| {
            format!("memref<{sizes}xi{width}, strided<[{strides}], offset: ?>>")
        };
        let part = view("4x6", "6, 1");
        let whole = buffer_type(width);
        let name = self.op(format!(
            "memref.subview %buffer{width}[%thread, 0, 0] [1, 4, 6] [1, 1, 1] : {whole} to {part}"
        ));
        let (text, length, stride) = match self.rng.u8(..3) {
            0 => (format!("memref.collapse_shape {name} [[0, 1]] : {part} into"), 24, 1),
            1 => (
                format!(
                    "memref.subview {name}[{}, 1] [1, 3] [1, 2] : {part} to",
                    self.index_below(4)
                ),
                3,
                2,
            ),
            _ => (
                format!(
                    "memref.subview {name}[0, {}] [4, 1] [1, 1] : {part} to",
                    self.index_below(6)
                ),
                4,
                6,
            ),
        };
        let ty = view(&length.to_string(), &stride.to_string());
        Row { name: self.op(format!("{text} {ty}")), ty, length }
    }

    /// Writes a value through one view, and reads one through another. Vectors may overhang.
    fn access(&mut self, ty: Type) -> String {
        let width = self.pick(&BUFFERS);
        let stored = Type::int(width).shaped(if ty.shape.len() == 2 { &[6] } else { ty.shape });
        let to = self.row(width);
        let from = self.row(width);
        let value = self.value(stored);
        let [at, index] = [to.length, from.length].map(|length| self.index_below(length));
        let mut read = if ty.shape.is_empty() {
            self.line(format!("memref.store {value}, {}[{at}] : {}", to.name, to.ty));
            self.op(format!("memref.load {}[{index}] : {}", from.name, from.ty))
        } else {
            let padding = self.value(Type::int(width));
            self.line(format!(
                "vector.transfer_write {value}, {}[{at}] : {stored}, {}",
                to.name, to.ty
            ));
            self.op(format!(
                "vector.transfer_read {}[{index}], {padding} : {}, {stored}",
                from.name, from.ty
            ))
        };
        if ty.shape.len() == 2 {
            read = self
                .op(format!("vector.shape_cast {read} : {stored} to {}", stored.shaped(ty.shape)));
        }
        self.cast(read, stored.shaped(ty.shape), ty.scalar)
    }

    /// Some statements that see `carried`, and then `yield` with a value of its type.
    fn block(&mut self, carried: Option<&str>, ty: Type, end: impl FnOnce(&str) -> String) {
        let outer = self.values.len();
        let count = self.rng.usize(..3);
        self.depth += 1;
        self.values.extend(carried.map(|name| (name.to_owned(), ty)));
        self.statements(count);
        let value = self.arithmetic(ty);
        self.line(end(&value));
        self.depth -= 1;
        self.values.truncate(outer);
    }

    fn control(&mut self, ty: Type) -> String {
        let name = self.name();
        let carried = self.name();
        let counter = self.name();
        let start = self.value(ty);
        let bound = self.index_below(4);
        let zero = self.index(0);
        let one = self.index(1);
        let yields =
            |then: &'static str| move |value: &str| format!("scf.yield {value} : {ty} }}{then}");
        match self.rng.u8(..4) {
            0 => {
                let condition = self.compare(&[]);
                self.line(format!("{name} = scf.if {condition} -> {ty} {{"));
                self.block(None, ty, yields(" else {"));
                self.block(None, ty, yields(""));
            }
            1 => {
                self.line(format!("{name} = scf.index_switch {bound} -> {ty} case 0 {{"));
                [" case 2 {", " default {", ""]
                    .into_iter()
                    .for_each(|then| self.block(None, ty, yields(then)));
            }
            2 => {
                self.line(format!("{name} = scf.for {counter} = {zero} to {bound} step {one} iter_args({carried} = {start}) -> {ty} {{"));
                self.block(Some(&carried), ty, yields(""));
            }
            _ => {
                let types = format!("{ty}, index");
                self.line(format!("{name}:2 = scf.while ({carried} = {start}, {counter} = {bound}) : ({types}) -> ({types}) {{"));
                let goes_on = self.op(format!("arith.cmpi sgt, {counter}, {zero} : index"));
                self.line(format!("scf.condition({goes_on}) {carried}, {counter} : {types} }} do {{ ^body({carried}: {ty}, {counter}: index):"));
                let next = self.op(format!("arith.subi {counter}, {one} : index"));
                self.block(Some(&carried), ty, |value| {
                    format!("scf.yield {value}, {next} : {types} }}")
                });
                return format!("{name}#0");
            }
        }
        name
    }
}
