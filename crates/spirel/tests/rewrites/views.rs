//! Programs that read and write through a random chain of views.

use crate::program::{Program, list, map, shaped, vector};

const SHAPE: [usize; 3] = [4, 6, 8];

#[derive(Clone)]
struct View {
    name: String,
    /// The size and the stride of each dimension.
    dims: Vec<(usize, usize)>,
}

impl View {
    fn shape(&self) -> Vec<usize> {
        self.dims.iter().map(|dim| dim.0).collect()
    }

    fn ty(&self) -> String {
        let strides = list(self.dims.iter().map(|dim| dim.1));
        format!("memref<{}, strided<[{strides}], offset: ?>>", shaped(&self.shape(), "i32"))
    }

    /// The view with these dimensions that `op`, which ends where the result type goes, gives.
    fn derive(p: &mut Program, op: &str, dims: Vec<(usize, usize)>) -> Self {
        let mut view = Self { name: String::new(), dims };
        view.name = p.op(format_args!("{op} {}", view.ty()));
        view
    }
}

pub fn program(seed: u64, with_vectors: bool) -> String {
    let mut program = Program::new(seed);
    let p = &mut program;
    let buffer = p.buffer(&SHAPE);
    let cast = format!("memref.cast {buffer} : memref<{}> to", shaped(&SHAPE, "i32"));
    let mut view = View::derive(p, &cast, SHAPE.into_iter().zip([48, 8, 1]).collect());
    for _ in 0..p.rng.usize(1..6) {
        view = [subview, expand, collapse, transpose][p.rng.usize(..4)](p, &view).unwrap_or(view);
        access_element(p, &view);
        if with_vectors {
            transfer(p, &view);
            load_box(p, &view);
        }
    }
    p.print_buffer(&buffer, &SHAPE);
    program.finish()
}

fn subview(p: &mut Program, source: &View) -> Option<View> {
    let mut offsets = vec![];
    let mut sizes = vec![];
    let mut steps = vec![];
    let mut dims = vec![];
    for &(bound, stride) in &source.dims {
        let offset = p.rng.usize(..bound.div_ceil(2));
        let step = [1, 1, 2][p.rng.usize(..3)];
        let most = (bound - offset).div_ceil(step);
        let size = if p.rng.bool() { most } else { p.rng.usize(1..=most) };
        offsets.push(if p.rng.bool() { offset.to_string() } else { p.index(offset) });
        sizes.push(size);
        steps.push(step);
        dims.extend((size > 1 || dims.is_empty() || p.rng.bool()).then_some((size, stride * step)));
    }
    let lists = format!("[{}] [{}] [{}]", list(offsets), list(sizes), list(steps));
    Some(View::derive(
        p,
        &format!("memref.subview {}{lists} : {} to", source.name, source.ty()),
        dims,
    ))
}

/// The groups of a reshape between `rank` dimensions and one more, which splits `dim`.
fn groups(rank: usize, dim: usize) -> String {
    let group =
        |at: usize| format!("[{}]", list(at + usize::from(at > dim)..=at + usize::from(at >= dim)));
    list((0..rank).map(group))
}

fn expand(p: &mut Program, source: &View) -> Option<View> {
    let rank = source.dims.len();
    let mut dims = source.dims.clone();
    let dim = p.rng.usize(..rank);
    let (size, stride) = dims[dim];
    let inner = p.rng.choice((1..=size).filter(|inner| size % inner == 0).collect::<Vec<_>>())?;
    dims.splice(dim..=dim, [(size / inner, stride * inner), (inner, stride)]);
    let groups = groups(rank, dim);
    let sizes = list(dims.iter().map(|dim| dim.0));
    let op = format!(
        "memref.expand_shape {} [{groups}] output_shape [{sizes}] : {} into",
        source.name,
        source.ty()
    );
    Some(View::derive(p, &op, dims))
}

fn collapse(p: &mut Program, source: &View) -> Option<View> {
    let mut dims = source.dims.clone();
    let dim =
        dims.windows(2).position(|pair| pair[1].0 > 1 && pair[0].1 == pair[1].0 * pair[1].1)?;
    let (outer, _) = dims.remove(dim);
    dims[dim].0 *= outer;
    let op = format!(
        "memref.collapse_shape {} [{}] : {} into",
        source.name,
        groups(dims.len(), dim),
        source.ty()
    );
    Some(View::derive(p, &op, dims))
}

fn transpose(p: &mut Program, source: &View) -> Option<View> {
    let order = p.permutation(source.dims.len());
    let dims = order.iter().map(|&dim| source.dims[dim]).collect();
    let from = list((0..order.len()).map(|dim| format!("d{dim}")));
    let to = list(order.iter().map(|dim| format!("d{dim}")));
    let op = format!("memref.transpose {} ({from}) -> ({to}) : {} to", source.name, source.ty());
    Some(View::derive(p, &op, dims))
}

fn access_element(p: &mut Program, view: &View) {
    let name = &view.name;
    let ty = view.ty();
    let from = p.indices(view.shape());
    let to = p.indices(view.shape());
    let element = p.op(format_args!("memref.load {name}[{from}] : {ty}"));
    let old =
        p.op(format_args!("memref.atomic_rmw addi {element}, {name}[{to}] : (i32, {ty}) -> i32"));
    p.line(format_args!("memref.store {old}, {name}[{from}] : {ty}"));
}

/// Reads and writes along random dimensions, past their ends or within them.
fn transfer(p: &mut Program, view: &View) {
    let name = &view.name;
    let ty = view.ty();
    let rank = view.dims.len();
    let is_inside = p.rng.bool();
    let mut dims = p.permutation(rank);
    let mut bounds = view.shape();
    dims.truncate(p.rng.usize(1..=2));
    let shape: Vec<_> = dims.iter().map(|&dim| p.rng.usize(1..=bounds[dim].min(3))).collect();
    for (&dim, size) in dims.iter().zip(&shape).filter(|_| is_inside) {
        bounds[dim] -= size - 1;
    }
    let flags = list(dims.iter().map(|_| is_inside));
    let vector = vector(&shape, "i32");
    let attrs = format!(
        "{{in_bounds = [{flags}], permutation_map = {}}}",
        map(rank, dims.into_iter().map(Some))
    );
    let from = p.indices(bounds.clone());
    let to = p.indices(bounds);
    let read =
        p.op(format_args!("vector.transfer_read {name}[{from}], %pad {attrs} : {ty}, {vector}"));
    p.line(format_args!("vector.print {read} : {vector}"));
    p.line(format_args!("vector.transfer_write {read}, {name}[{to}] {attrs} : {vector}, {ty}"));
}

fn load_box(p: &mut Program, view: &View) {
    if view.dims.last().is_some_and(|dim| dim.1 == 1) {
        let mut bounds = view.shape();
        let mut shape = vec![];
        for bound in bounds.iter_mut().rev().take(p.rng.usize(1..=2)) {
            shape.insert(0, p.rng.usize(1..=*bound));
            *bound -= shape[0] - 1;
        }
        let indices = p.indices(bounds);
        let vector = vector(&shape, "i32");
        let read =
            p.op(format_args!("vector.load {}[{indices}] : {}, {vector}", view.name, view.ty()));
        p.line(format_args!("vector.print {read} : {vector}"));
    }
}
