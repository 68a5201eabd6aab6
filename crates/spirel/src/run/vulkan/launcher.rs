//! Launching the source-level kernels of a module on Vulkan, each compiled once.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use spirel_interp::{Launch, Machine};
use spirel_ir::{Body, Op};
use spirel_vulkan::{Binding, Dispatch, Pipeline, Shader};

use super::arguments::Arguments;
use super::compare::{Expected, depends_on_order};
use super::{Prepared, choose, specialization};
use crate::reflect::Kernel;
use crate::run::marshal::name_of;
use crate::run::session::kernels;
use crate::run::{Failure, Outcome, Settings};
use crate::{Binary, Error, Module, Result};

pub(in crate::run) struct Launcher<'a> {
    settings: &'a Settings,
    module: &'a Module,
    number: usize,
    subgroup_size: u32,

    /// All kernels at their declared workgroup sizes, if they compile together.
    whole: Option<Rc<(Binary, Shader)>>,
    compiled: FxHashMap<(*const Body, Op, [u32; 3]), Rc<Compiled>>,
}

/// A kernel at one workgroup size.
pub(super) struct Compiled {
    pub kernel: Kernel,
    pub bindings: Vec<Binding>,
    /// Its position among the open devices.
    pub device: usize,
    pub prepared: Prepared,
}

fn compile(compiler: &crate::Compiler, module: &Module) -> Result<Rc<(Binary, Shader)>> {
    let binary = compiler.compile(module.clone())?;
    let shader = Shader::new(binary.words()).map_err(Error::new)?;
    Ok(Rc::new((binary, shader)))
}

impl<'a> Launcher<'a> {
    /// Fails only if there is no such device.
    pub fn new(settings: &'a Settings, module: &'a Module) -> Result<Self> {
        let (number, info) = choose(settings)?;
        let whole = compile(&settings.compiler, module).ok();
        Ok(Self {
            settings,
            module,
            number,
            subgroup_size: info.subgroup_size,

            whole,
            compiled: FxHashMap::default(),
        })
    }

    pub fn launch(
        &mut self,
        machine: &mut Machine<'a>,
        launch: &Launch<'a>,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        if launch.groups.contains(&0) || launch.workgroup_size.contains(&0) {
            return Ok(());
        }
        machine.subgroup_size = self.subgroup_size;
        let expected = machine.checks.then(|| Expected::interpret(machine, launch)).transpose()?;
        let compiled = self.compiled(launch)?;
        let name = name_of(launch.kernel);
        let fail = |problem: String| launch.loc.error(format!("cannot launch @{name}: {problem}"));
        let arguments = Arguments::new(&compiled, launch, &mut machine.memory).map_err(fail)?;
        let resources: Vec<_> =
            arguments.resources.iter().map(|(slot, resource)| (*slot, &**resource)).collect();
        let dispatch = Dispatch {
            groups: launch.groups,
            resources: &resources,
            push_constants: &arguments.push_constants,
        };
        compiled.prepared.run(&dispatch, &mut *machine.output, outcome).map_err(fail)?;
        arguments.finish(&mut machine.memory).map_err(fail)?;
        match expected {
            Some(_) if depends_on_order(launch) => outcome.note(format!("the results of @{name} depend on the order of its atomics, so they were not compared")),
            Some(expected) => expected.compare(machine, launch)?,
            None => {}
        }
        Ok(())
    }

    fn compiled(&mut self, launch: &Launch) -> Result<Rc<Compiled>, Failure> {
        let key = (std::ptr::from_ref(launch.kernel.body), launch.kernel.id, launch.workgroup_size);
        if let Some(compiled) = self.compiled.get(&key) {
            return Ok(Rc::clone(compiled));
        }
        let compiled = Rc::new(self.build(launch)?);
        self.compiled.insert(key, Rc::clone(&compiled));
        Ok(compiled)
    }

    fn build(&mut self, launch: &Launch) -> Result<Compiled, Failure> {
        let name = name_of(launch.kernel);
        let fail = |problem: &dyn std::fmt::Display| {
            launch.loc.error(format!("cannot launch @{name}: {problem}"))
        };
        let mut all = kernels(self.module).into_iter();
        let path = all
            .find(|(_, op)| std::ptr::eq(op.body, launch.kernel.body) && op.id == launch.kernel.id);
        let (path, _) = path.ok_or_else(|| fail(&"it is no gpu.func of a gpu.module"))?;
        let find = |binary: &Binary| {
            let is_it = |kernel: &&Kernel| {
                kernel.workgroup_size == launch.workgroup_size
                    && format!("{}::{}", kernel.module, kernel.name) == path
            };
            binary.reflection().kernels.iter().find(is_it).cloned()
        };
        let program = match self.whole.as_ref().filter(|whole| find(&whole.0).is_some()) {
            Some(whole) => Rc::clone(whole),
            None => compile(
                &self.settings.compiler.clone().kernel(&path).workgroup_size(launch.workgroup_size),
                self.module,
            )?,
        };
        let (binary, shader) = &*program;
        let found = find(binary)
            .and_then(|kernel| Some((shader.entry_point(&kernel.entry_point)?, kernel)));
        let (entry, kernel) = found.ok_or_else(|| fail(&"its target is not Vulkan"))?;
        let (number, device) =
            self.settings.open.get(self.number, shader).map_err(|error| fail(&error))?;
        let pipeline =
            Pipeline::new(&device, shader, entry, &specialization(self.settings, shader)?)
                .map_err(|error| fail(&error))?;
        let prepared =
            Prepared { name: kernel.entry_point.clone(), device, pipeline, prints: shader.prints };
        Ok(Compiled { kernel, bindings: entry.bindings.clone(), device: number, prepared })
    }
}
