//! The attributes by which one step tells a later one what it knew. Dropping one loses only speed.

/// On an `scf.for` that was a reduction of a structured op: its iterations may be combined in any
/// order, and its upper bound is a size of a buffer.
pub const UNORDERED: &str = "spirel.unordered";

/// On index arithmetic whose operands and result are positions or sizes in a tensor, and so need no
/// more than 32 bits.
pub const IN_RANGE: &str = "spirel.in_range";

/// On a loop nest or its kernel: what it computes, in words for a profile.
pub const DESCRIPTION: &str = "spirel.description";

/// On a kernel that is one `scf.parallel`, launched with one thread until it is scheduled.
pub const UNSCHEDULED: &str = "spirel.unscheduled";

/// On an `scf.parallel` from 0 by steps of 1 that is to become a kernel.
pub const LAUNCH: &str = "spirel.launch";

/// On an `scf.for` in a kernel whose iterations are independent.
pub const INDEPENDENT: &str = "spirel.independent";

/// On a kernel whose neighbouring accesses are worth joining. `spirel-codegen` reads it.
pub const COALESCE: &str = "spirel.coalesce";

/// On an unordered loop that makes a softmax as it goes. It first carries the greatest score so far.
pub const SOFTMAX: &str = "spirel.softmax";

/// On the outermost module: a dictionary from the keys of kernels to the schedules that they are to have.
pub const TUNING: &str = "spirel.tuning";

/// On a kernel of a module with [`TUNING`]: its key, and then its schedules from the likeliest on.
pub const SCHEDULES: &str = "spirel.schedules";

/// On a function that a host calls once before any other, in their order, and on each global that such a
/// function fills. The runtime reads it.
pub const INITIALIZER: &str = "spirel.initializer";
