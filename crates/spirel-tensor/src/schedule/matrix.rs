//! A staged product on cooperative matrices.
//!
//! The subgroups of a workgroup share out its block of sums, and read their factors from the stage.
//! The sums then go through workgroup memory too, so that each thread goes on with its own tile.

use spirel_dialects::{Emit, Mixed, ToValue, Values, arith, gpu};
use spirel_ir::{Builder, Context, Signedness, Type, TypeData, Value};

use super::Schedule;
use super::factors::Factors;
use super::grid::is_below;
use super::jam::{Jammer, guarded};
use super::stage::{workgroup_buffer, zero_of};
use crate::buffers::load;
use crate::device::Device;

/// One of the device's products, `m` by `k` times `k` by `n`. Rows lie along the y of the schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MatrixUnit {
    pub m: i64,
    pub n: i64,
    pub k: i64,
    /// The subgroups that work, along x and y. A driver may make more of the same threads.
    subgroups: [i64; 2],
}

impl MatrixUnit {
    /// The largest that takes factors and sums of these types, and tiles the block of `schedule`.
    pub fn find(device: &Device, schedule: &Schedule, factor: Type, sum: Type) -> Option<Self> {
        let [factor, sum] = match (factor, sum) {
            (Type::F16, Type::F16) => ["f16", "f16"],
            (Type::F16, Type::F32) => ["f16", "f32"],
            (Type::I8, Type::I32) => ["si8", "si32"],
            _ => return None,
        };
        // Vulkan wants a workgroup that uses matrices to be whole subgroups.
        let size = i64::from(device.subgroup_threads?);
        let count = schedule
            .threads()
            .checked_div(size)
            .filter(|count| count * size == schedule.threads())?;
        let along_y = 1 << (count.ilog2() / 2);
        let subgroups = [count / along_y, along_y];
        let shapes = device.matrix_shapes.iter().filter(|shape| {
            [&shape.a, &shape.b, &shape.c, &shape.result] == [factor, factor, sum, sum]
                && !shape.saturates
        });
        let units =
            shapes.map(|it| Self { m: it.m.into(), n: it.n.into(), k: it.k.into(), subgroups });
        let fits = |unit: &Self| {
            [unit.m, unit.n, unit.k].iter().all(|&size| (size as u64).is_power_of_two())
                && (0..2)
                    .all(|axis| schedule.block(axis) % (unit.side(axis) * subgroups[axis]) == 0)
        };
        units.filter(fits).max_by_key(|unit| unit.m * unit.n * unit.k)
    }

    fn side(self, axis: usize) -> i64 {
        [self.n, self.m][axis]
    }
}

fn matrix_type(cx: &Context, shape: [i64; 2], element: Type, role: &str) -> Type {
    let element = if element == Type::I8 {
        cx.intern_type(TypeData::Int { width: 8, sign: Signedness::Signed })
    } else {
        element
    };
    gpu::MMAMatrix::make(cx, &shape, element, cx.string(role))
}

fn row_length(b: &Builder, buffer: Value) -> i64 {
    b.ty(buffer).shape(b.cx).expect("it is a buffer")[1]
}

impl Jammer<'_, '_> {
    pub fn stage_for_matrices(&mut self, factors: &Factors, depth: i64, unit: MatrixUnit) {
        let cx = self.b.cx;
        let schedule = self.schedule;
        let (values, sum_type) = factors.of_plain_sum(self.b).expect("the unit was chosen for one");
        let element = self.b.ty(values[0]);
        let stage = self.allocate_stage(factors, values, depth);
        let sums = workgroup_buffer(self.b, schedule.block(1), schedule.block(0), sum_type);

        // Where the matrices of this subgroup start in the block, along x and y.
        let subgroup = gpu::SubgroupId::build(self.b, Type::INDEX);
        let row = self.b.binary_with(arith::DivUI::DEF, subgroup, unit.subgroups[0]);
        let starts: [Values; 2] = [0, 1].map(|axis| {
            let b = &mut *self.b;
            let place =
                b.binary_with(arith::RemUI::DEF, [subgroup, row][axis], unit.subgroups[axis]);
            let share = schedule.block(axis) / unit.subgroups[axis];
            let first = b.mul(Mixed::Dynamic(place), Mixed::Static(share));
            let offsets = (0..share).step_by(unit.side(axis) as usize);
            offsets.map(|offset| b.add(first, Mixed::Static(offset)).to_value(b)).collect()
        });

        let sum_matrix = matrix_type(cx, [unit.m, unit.n], sum_type, "COp");
        let factor_matrices = [
            matrix_type(cx, [unit.k, unit.n], element, "BOp"),
            matrix_type(cx, [unit.m, unit.k], element, "AOp"),
        ];
        let zero = zero_of(self.b, sum_type);
        let zeros = gpu::SubgroupMmaConstantMatrix::build(self.b, sum_matrix, zero);
        let zeros = Values::from_elem(zeros, starts[0].len() * starts[1].len());
        let totals = self.rounds(factors, &stage, &zeros, |this, _, totals| {
            let b = &mut *this.b;
            let mut totals = Values::from_slice(totals);
            for step in (0..depth).step_by(unit.k as usize) {
                let step = b.index(step);
                let [columns, rows]: [Values; 2] = [0, 1].map(|axis| {
                    let buffer = stage.buffers[axis];
                    let load = |&start: &Value| {
                        let ty = factor_matrices[axis];
                        let length = row_length(b, buffer);
                        let matrix = gpu::SubgroupMmaLoadMatrix::build(
                            b,
                            ty,
                            buffer,
                            &[step, start],
                            length,
                        );
                        // The stage has a row for each step, where the left factor has a column.
                        b.set(matrix, gpu::SubgroupMmaLoadMatrix::PROPS.transpose, axis == 1);
                        matrix
                    };
                    starts[axis].iter().map(load).collect()
                });
                for (total, [left, right]) in totals.iter_mut().zip(pairs(&rows, &columns)) {
                    *total = gpu::SubgroupMmaCompute::build(b, sum_matrix, left, right, *total);
                }
            }
            totals
        });

        let outside = self.b.position;
        let works = is_below(self.b, subgroup, Mixed::Static(unit.subgroups.iter().product()));
        self.b.position = guarded(self.b, works);
        for (&total, start) in totals.iter().zip(pairs(&starts[1], &starts[0])) {
            gpu::SubgroupMmaStoreMatrix::build(
                self.b,
                total,
                sums,
                &start,
                row_length(self.b, sums),
            );
        }
        self.b.position = outside;
        gpu::Barrier::build(self.b);
        self.take_own_sums(factors, sums);
    }

    fn take_own_sums(&mut self, factors: &Factors, sums: Value) {
        let outermost = self.b.op(factors.loops[0]);
        let init = outermost.entry_operands().expect("it is a loop")[0];
        let result = outermost.result(0);
        let add = self.b.op(*factors.core.last().expect("the sum is in the core")).def();
        let mut values = Values::new();
        for point in self.points(0b11) {
            let indices = [1, 0].map(|axis| self.place_in_block(axis, point));
            let sum = load(self.b, sums, &indices);
            values.push(self.b.binary(add, self.at(init, point), sum));
        }
        self.unflatten(&[result], &[0b11], &values);
    }
}

/// Each row with each column, in row-major order.
fn pairs(rows: &[Value], columns: &[Value]) -> impl Iterator<Item = [Value; 2]> {
    rows.iter().flat_map(move |&row| columns.iter().map(move |&column| [row, column]))
}
