//! What the executor asks of a place where kernels run.

use std::collections::BTreeMap;

use spirel_interp::{Launch, Machine};
use spirel_target::Description;
use spirel_words::shader::Shader;

use crate::{Argument, Array, KernelSource, Monitor, Result, SharedBuffer, Span, Times};

/// Where kernels run. Launches and copies take effect in the order in which they are given, but
/// may run later. Reading a [`SharedBuffer`] waits for those that write to it.
pub trait Device: Send + Sync {
    /// What its kernels are compiled for; `None` if it runs them as they are written.
    fn target(&self) -> Option<&Description>;

    /// Makes a binary ready to be launched any number of times.
    fn load(&self, source: KernelSource) -> Result<Box<dyn Kernel>>;

    /// A buffer that holds `bytes` where kernels will look for them.
    fn upload(&self, bytes: &[u8]) -> Result<SharedBuffer>;

    /// Copies between two spans of one length, in two different buffers.
    fn copy(&self, target: Span, source: Span) -> Result<()>;

    /// Starts all work so far.
    fn submit(&self) -> Result<()>;

    /// Waits for all work so far.
    fn wait(&self) -> Result<()>;

    /// Runs an entry point of a binary that has no source. Returns what its arrays hold after the
    /// first run, by the position of the argument.
    fn launch_foreign(
        &self,
        launch: &ForeignLaunch,
        monitor: &mut Monitor,
    ) -> Result<BTreeMap<usize, Array<'static>>>;
}

/// A binary on one device.
pub trait Kernel: Send + Sync {
    /// The memrefs among the arguments are in the memory of `machine`. Its time goes to `times`.
    fn launch<'a>(
        &self,
        launch: &Launch<'a>,
        machine: &mut Machine<'a>,
        times: Option<Times>,
        monitor: &mut Monitor,
    ) -> Result<()>;
}

/// A launch with only a binary to say what it takes.
pub struct ForeignLaunch<'a> {
    pub shader: &'a Shader,
    /// It may be left out if the binary has just one.
    pub entry_point: Option<&'a str>,
    pub groups: [u32; 3],
    /// For an OpenCL kernel that states none.
    pub workgroup_size: Option<[u32; 3]>,
    pub arguments: &'a [Argument<'a>],
    /// The text of specialization constants, by id.
    pub specialization: &'a BTreeMap<u32, String>,
    /// How often it runs, each time from the same arguments.
    pub runs: usize,
}
