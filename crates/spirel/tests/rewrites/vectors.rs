//! Programs that put a vector of a random shape through a random chain of ops.

use crate::program::{Program, list, map, shaped, vector};

const SHAPE: [usize; 3] = [5, 4, 6];
const MEMORY: &str = "memref<5x4x6xi32>";
const MOST_ELEMENTS: usize = 100;
const KINDS: [&str; 9] = ["add", "mul", "minsi", "minui", "maxsi", "maxui", "and", "or", "xor"];

/// A vector of i32, of rank 1 or more.
#[derive(Clone)]
struct Vector {
    name: String,
    shape: Vec<usize>,
}

impl Vector {
    fn ty(&self) -> String {
        vector(&self.shape, "i32")
    }

    /// The result of `op`, which ends where its type goes.
    fn of(p: &mut Program, op: &str, shape: Vec<usize>) -> Self {
        Self { name: p.op(format_args!("{op} {}", vector(&shape, "i32"))), shape }
    }

    fn count(&self) -> usize {
        self.shape.iter().product()
    }
}

type Step = fn(&mut Program, &Vector) -> Vector;

const STEPS: [Step; 12] = [
    transpose, broadcast, slice, position, shuffle, interleave, bitcast, reduce, scan, contract,
    carry, memory,
];

pub fn program(seed: u64) -> String {
    let mut p = Program::new(seed);
    let mut value = read(&mut p);
    for _ in 0..4 {
        let step = STEPS[p.rng.usize(..STEPS.len())];
        value = if value.count() > MOST_ELEMENTS {
            slice(&mut p, &value)
        } else {
            step(&mut p, &value)
        };
        let ty = shaped(&value.shape, "i32");
        let zero = p.indices(value.shape.iter().map(|_| 1));
        let copy = p.op(format_args!("memref.alloc() : memref<{ty}>"));
        p.line(format_args!(
            "vector.store {}, {copy}[{zero}] : memref<{ty}>, vector<{ty}>",
            value.name
        ));
        p.print_buffer(&copy, &value.shape);
    }
    p.finish()
}

fn constant(p: &mut Program, shape: &[usize]) -> Vector {
    let count = shape.iter().product();
    let elements = list((0..count).map(|_| p.rng.i32(-9..10)));
    let flat = Vector::of(p, &format!("arith.constant dense<[{elements}]> :"), vec![count]);
    Vector::of(p, &format!("vector.shape_cast {} : {} to", flat.name, flat.ty()), shape.to_vec())
}

fn mask(p: &mut Program, shape: &[usize]) -> (String, String) {
    let ty = vector(shape, "i1");
    let op = if p.rng.bool() {
        format!("vector.create_mask {} : {ty}", p.indices(shape.iter().map(|size| size + 2)))
    } else {
        let left = constant(p, shape);
        let right = constant(p, shape);
        format!("arith.cmpi slt, {}, {} : {}", left.name, right.name, left.ty())
    };
    (p.op(op), ty)
}

/// Runs `op`, whose result has the type `ty`, under a mask half of the time.
fn maybe_masked(p: &mut Program, op: &str, mask_shape: &[usize], ty: &str) -> String {
    if p.rng.bool() {
        return p.op(op);
    }
    let (mask, mask_type) = mask(p, mask_shape);
    p.op(format_args!("vector.mask {mask} {{ {op} }} : {mask_type} -> {ty}"))
}

fn kind(p: &mut Program) -> &'static str {
    KINDS[p.rng.usize(..KINDS.len())]
}

/// A transfer that is permuted, padded, masked and perhaps repeated along its first dimension.
fn read(p: &mut Program) -> Vector {
    let buffer = p.buffer(&SHAPE);
    let indices = p.indices(SHAPE);
    let mut dims: Vec<_> =
        p.permutation(3).into_iter().map(Some).take(p.rng.usize(1..=3)).collect();
    let shape: Vec<_> = dims.iter().map(|_| p.rng.usize(1..=5)).collect();
    dims[0] = dims[0].filter(|_| shape.len() == 1 || p.rng.bool());
    let along = |dim| Some(shape[dims.iter().position(|&other| other == Some(dim))?]);
    let (mask, _) = mask(p, &(0..3).filter_map(along).collect::<Vec<_>>());
    let flags = list(dims.iter().map(Option::is_none));
    let attrs = format!("{{in_bounds = [{flags}], permutation_map = {}}}", map(3, dims));
    Vector::of(
        p,
        &format!("vector.transfer_read {buffer}[{indices}], %pad, {mask} {attrs} : {MEMORY},"),
        shape,
    )
}

fn transpose(p: &mut Program, v: &Vector) -> Vector {
    let order = p.permutation(v.shape.len());
    let op = format!("vector.transpose {}, [{}] : {} to", v.name, list(&order), v.ty());
    Vector::of(p, &op, order.into_iter().map(|dim| v.shape[dim]).collect())
}

fn broadcast(p: &mut Program, v: &Vector) -> Vector {
    let shape = [2].into_iter().chain(v.shape.iter().map(|&size| size.max(2))).collect();
    Vector::of(p, &format!("vector.broadcast {} : {} to", v.name, v.ty()), shape)
}

fn slice(p: &mut Program, v: &Vector) -> Vector {
    let sizes: Vec<_> = v.shape.iter().map(|&size| p.rng.usize(1..=size)).collect();
    let [from, to] = [(); 2]
        .map(|()| list(v.shape.iter().zip(&sizes).map(|(all, size)| p.rng.usize(..=all - size))));
    let strides = format!("strides = [{}]", list(sizes.iter().map(|_| 1)));
    let attrs = format!("{{offsets = [{from}], sizes = [{}], {strides}}}", list(&sizes));
    let part = Vector::of(
        p,
        &format!("vector.extract_strided_slice {} {attrs} : {} to", v.name, v.ty()),
        sizes,
    );
    if v.count() > MOST_ELEMENTS {
        return part;
    }
    let attrs = format!("{{offsets = [{to}], {strides}}}");
    let op = format!(
        "vector.insert_strided_slice {}, {} {attrs} : {} into",
        part.name,
        v.name,
        part.ty()
    );
    Vector::of(p, &op, v.shape.clone())
}

/// The type of what is left of a vector without some dimensions.
fn rest(shape: &[usize]) -> String {
    if shape.is_empty() { "i32".to_owned() } else { vector(shape, "i32") }
}

fn position(p: &mut Program, v: &Vector) -> Vector {
    let (outer, inner) = v.shape.split_at(p.rng.usize(1..=v.shape.len()));
    let [from, to] = [(); 2].map(|()| p.indices(outer.to_vec()));
    let part_type = rest(inner);
    let part =
        p.op(format_args!("vector.extract {}[{from}] : {part_type} from {}", v.name, v.ty()));
    Vector::of(
        p,
        &format!("vector.insert {part}, {}[{to}] : {part_type} into", v.name),
        v.shape.clone(),
    )
}

fn shuffle(p: &mut Program, v: &Vector) -> Vector {
    let other = constant(p, &v.shape);
    let mut shape = v.shape.clone();
    shape[0] = p.rng.usize(1..=5);
    let picks = list((0..shape[0]).map(|_| p.rng.usize(..2 * v.shape[0])));
    let name = p.op(format_args!(
        "vector.shuffle {}, {} [{picks}] : {}, {}",
        v.name,
        other.name,
        v.ty(),
        v.ty()
    ));
    Vector { name, shape }
}

fn with_last(v: &Vector, factor: usize) -> Vec<usize> {
    let mut shape = v.shape.clone();
    shape[v.shape.len() - 1] *= factor;
    shape
}

fn interleave(p: &mut Program, v: &Vector) -> Vector {
    let other = constant(p, &v.shape);
    let both = Vector::of(
        p,
        &format!("vector.interleave {}, {} : {} ->", v.name, other.name, v.ty()),
        with_last(v, 2),
    );
    let halves = p.name();
    p.line(format_args!(
        "{halves}:2 = vector.deinterleave {} : {} -> {}",
        both.name,
        both.ty(),
        v.ty()
    ));
    Vector::of(p, &format!("arith.subi {halves}#0, {halves}#1 :"), v.shape.clone())
}

fn bitcast(p: &mut Program, v: &Vector) -> Vector {
    let ty = vector(&with_last(v, 4), "i8");
    let bytes = p.op(format_args!("vector.bitcast {} : {} to {ty}", v.name, v.ty()));
    let doubled = p.op(format_args!("arith.addi {bytes}, {bytes} : {ty}"));
    Vector::of(p, &format!("vector.bitcast {doubled} : {ty} to"), v.shape.clone())
}

fn reduce(p: &mut Program, v: &Vector) -> Vector {
    let kind = kind(p);
    let dim = p.rng.usize(..v.shape.len());
    let mut kept = v.shape.clone();
    kept.remove(dim);
    let ty = rest(&kept);
    let op = if kept.is_empty() {
        format!("vector.reduction <{kind}>, {}, %pad : {} into i32", v.name, v.ty())
    } else {
        let acc = constant(p, &kept).name;
        format!("vector.multi_reduction <{kind}>, {}, {acc} [{dim}] : {} to {ty}", v.name, v.ty())
    };
    let reduced = maybe_masked(p, &op, &v.shape, &ty);
    kept.insert(0, 2);
    Vector::of(p, &format!("vector.broadcast {reduced} : {ty} to"), kept)
}

fn scan(p: &mut Program, v: &Vector) -> Vector {
    let kind = kind(p);
    let dim = p.rng.usize(..v.shape.len());
    let mut kept = v.shape.clone();
    kept.remove(dim);
    let initial = constant(p, &kept);
    let results = p.name();
    let attrs = format!("{{inclusive = {}, reduction_dim = {dim}}}", p.rng.bool());
    let types = format!("{}, {}", v.ty(), initial.ty());
    p.line(format_args!(
        "{results}:2 = vector.scan <{kind}>, {}, {} {attrs} : {types}",
        v.name, initial.name
    ));
    let totals = Vector::of(
        p,
        &format!("vector.shape_cast {results}#1 : {} to", initial.ty()),
        vec![initial.count()],
    );
    if p.rng.bool() {
        totals
    } else {
        Vector { name: format!("{results}#0"), shape: v.shape.clone() }
    }
}

/// Reduces one dimension against a matrix, whose other dimension comes last in the result.
fn contract(p: &mut Program, v: &Vector) -> Vector {
    let rank = v.shape.len();
    let dim = p.rng.usize(..v.shape.len());
    let space: Vec<_> = v.shape.iter().copied().chain([p.rng.usize(1..=3)]).collect();
    let dims = [(0..rank).collect(), vec![rank, dim], (0..=rank).filter(|&at| at != dim).collect()];
    let [rhs, acc] =
        [1, 2].map(|at| constant(p, &dims[at].iter().map(|&dim| space[dim]).collect::<Vec<_>>()));
    let maps = list(dims.map(|dims| map(rank + 1, dims.into_iter().map(Some))));
    let kinds = list((0..=rank).map(|at| if at == dim { "\"reduction\"" } else { "\"parallel\"" }));
    let traits = format!(
        "{{indexing_maps = [{maps}], iterator_types = [{kinds}], kind = #vector.kind<{}>}}",
        kind(p)
    );
    let operands = list([&v.name, &rhs.name, &acc.name]);
    let op =
        format!("vector.contract {traits} {operands} : {}, {} into {}", v.ty(), rhs.ty(), acc.ty());
    Vector { name: maybe_masked(p, &op, &space, &acc.ty()), ..acc }
}

fn carry(p: &mut Program, v: &Vector) -> Vector {
    let ty = v.ty();
    let other = constant(p, &v.shape);
    let trips = p.indices([4]);
    let zero = p.index(0);
    let one = p.index(1);
    let results = p.name();
    let carried =
        format!("iter_args(%a = {}, %n = %pad, %b = {}) -> ({ty}, i32, {ty})", v.name, other.name);
    p.line(format_args!("{results}:3 = scf.for %i = {zero} to {trips} step {one} {carried} {{"));
    let is_first = p.op(format_args!("arith.cmpi eq, %i, {zero} : index"));
    let sum = p.op(format_args!("arith.addi %a, %b : {ty}"));
    let arms = format!("{{ scf.yield {sum} : {ty} }} else {{ scf.yield %b : {ty} }}");
    let next = p.op(format_args!("scf.if {is_first} -> {ty} {arms}"));
    p.line(format_args!("scf.yield {next}, %n, %a : {ty}, i32, {ty} }}"));
    Vector { name: format!("{results}#0"), shape: v.shape.clone() }
}

/// Writes a vector as a row under one mask, and reads it back under another.
fn memory(p: &mut Program, v: &Vector) -> Vector {
    let count = v.count();
    let row = Vector::of(p, &format!("vector.shape_cast {} : {} to", v.name, v.ty()), vec![count]);
    let buffer = p.buffer(&[count + 2]);
    let start = p.indices([3]);
    let memref = format!("memref<{}xi32>", count + 2);
    let places = vector(&[count], "index");
    let order = list(p.permutation(count));
    let distances = p.op(format_args!("arith.constant dense<[{order}]> : {places}"));
    let access = |p: &mut Program, names: [&str; 3]| {
        let choice = p.rng.usize(..3);
        let (mask, mask_type) = mask(p, &[count]);
        let (more, more_type) = if choice == 2 {
            (format!("[{distances}]"), format!("{places},"))
        } else {
            Default::default()
        };
        let types = format!("{memref}, {more_type} {mask_type}, {}", row.ty());
        format!("vector.{} {buffer}[{start}]{more}, {mask}, {} : {types}", names[choice], row.name)
    };
    let write = access(p, ["maskedstore", "compressstore", "scatter"]);
    p.line(write);
    let read = access(p, ["maskedload", "expandload", "gather"]);
    Vector::of(p, &format!("{read} into"), vec![count])
}
