//! The words in which a tuning file names kernels and schedules. Stored files depend on them.

use std::fmt::{self, Write};

use super::shape::Shape;
use super::{Dims, Schedule, Sharing};

/// What a kernel computes, its inner loops, and the dimensions that their loads depend on, such as
/// `linalg.matmul + 2, 128x512; loop 784 loads 0 1*`. Kernels with one key are tuned as one.
pub(super) fn key(description: Option<&str>, shape: &Shape) -> String {
    let mut key = description.unwrap_or_default().to_owned();
    let show = |trips: &Option<i64>| trips.map_or("?".to_owned(), |trips| trips.to_string());
    for inner in &shape.loops {
        let trips: Vec<String> = inner.trips.iter().map(show).collect();
        write!(key, "; loop {} loads", trips.join("x")).expect("a string grows");
        let mut loads: Vec<_> =
            inner.loads.iter().map(|load| (load.dims, load.is_along_loop)).collect();
        loads.sort_unstable();
        loads.dedup();
        for (dims, is_along_loop) in loads {
            let mark = if is_along_loop { "*" } else { "" };
            write!(key, " {}{mark}", List(dims)).expect("a string grows");
        }
    }
    key
}

/// Dimensions as `0,2`, or `-` for none.
struct List(Dims);

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let dims = (0..Dims::BITS).filter(|dim| self.0 >> dim & 1 != 0);
        let dims: Vec<String> = dims.map(|dim| dim.to_string()).collect();
        f.write_str(&if dims.is_empty() { "-".to_owned() } else { dims.join(",") })
    }
}

/// Such as `8 threads on 1; tile 16 on 0; tile 8 on 1; unroll 4`.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for axis in self.axes.iter().filter(|axis| axis.threads > 1) {
            write!(f, "{} threads on {}; ", axis.threads, List(axis.dims))?;
        }
        for tile in &self.tiles {
            write!(f, "tile {} on {}; ", tile.size, tile.dim)?;
        }
        if self.rolls_epilogue {
            f.write_str("roll epilogue; ")?;
        }
        match self.sharing {
            Sharing::Nothing => write!(f, "unroll {}", self.unroll),
            Sharing::Loops => write!(f, "unroll {}; share loops", self.unroll),
            Sharing::Factors { depth, unit: None } => write!(f, "stage {depth}"),
            Sharing::Factors { depth, unit: Some(unit) } => {
                write!(f, "stage {depth}; matrices {}x{}x{}", unit.m, unit.n, unit.k)
            }
        }
    }
}
