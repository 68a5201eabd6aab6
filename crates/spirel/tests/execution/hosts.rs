//! The ways in which a kernel gets to a device.

use std::env;
use std::process::Command;

use libtest_mimic::{Failed, Trial};
use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use spirel::run::{Argument, Device, Outcome, Runner};
use spirel::{Compiler, Module, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Interpreter,
    Vulkan,
    OpenCl,
    /// As in wgpu: naga reads our WGSL, and writes the binary that Vulkan runs.
    Wgsl,
}

impl Host {
    pub fn trial(
        self,
        name: String,
        test: impl FnOnce() -> Result<(), Failed> + Send + 'static,
    ) -> Trial {
        match self {
            Self::Interpreter => Trial::test(format!("{name} in the interpreter"), test),
            Self::Vulkan => crate::on_vulkan(format!("{name} on Vulkan"), test),
            Self::Wgsl => crate::on_vulkan(format!("{name} through WGSL"), test),
            Self::OpenCl => {
                let has_device = spirel::run::opencl_devices().is_ok();
                let name = format!("{name} on OpenCL");
                crate::needing("an OpenCL device", has_device, name.clone(), move || {
                    if is_for_opencl() { test() } else { run_apart(&name) }
                })
            }
        }
    }

    pub fn device(self) -> Device {
        match self {
            Self::Interpreter => Device::Interpreter,
            Self::Vulkan | Self::Wgsl => Device::Vulkan(0),
            Self::OpenCl => Device::OpenCl(0),
        }
    }

    pub fn launch(
        self,
        compiler: Compiler,
        module: Module,
        groups: [u32; 3],
        arguments: &[Argument],
    ) -> Result<Outcome, Failed> {
        let runner = Runner::new().device(self.device());
        if self != Self::Wgsl {
            return Ok(runner.compiler(compiler).launch(module, groups, arguments)?);
        }
        let wgsl = compiler.target(Target::WebGpu).compile(module)?.to_wgsl()?;
        let shader = naga::front::wgsl::parse_str(&wgsl.text);
        let shader = shader.map_err(|error| error.emit_to_string(&wgsl.text))?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&shader);
        let info = info.map_err(|error| error.emit_to_string(&wgsl.text))?;
        let options = spv::Options { force_loop_bounding: false, ..Default::default() };
        let words = spv::write_vec(&shader, &info, &options, None)?;
        Ok({ runner }.launch_reflected(&words, &wgsl.reflection, groups, arguments)?)
    }
}

/// Set in a process that runs one test on OpenCL.
const FOR_OPENCL: &str = "SPIREL_TEST_OPENCL";

fn is_for_opencl() -> bool {
    env::var_os(FOR_OPENCL).is_some()
}

/// PoCL and lavapipe each bring an LLVM, and in one process only the first to be loaded works.
pub fn load_first_driver() {
    if is_for_opencl() {
        drop(spirel::run::opencl_devices());
    } else {
        drop(spirel::run::devices());
    }
}

fn run_apart(test: &str) -> Result<(), Failed> {
    let mut command = Command::new(env::current_exe()?);
    let output = command.args(["--exact", test]).env(FOR_OPENCL, "1").output()?;
    let report = String::from_utf8_lossy(&output.stdout);
    if report.contains("ok. 1 passed") {
        Ok(())
    } else {
        Err(format!("{}\n{report}", output.status).into())
    }
}
