//! The kernels of a module, as source or compiled, each with its launches.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use spirel_dialects::gpu;
use spirel_ir::builtin::ModuleOp;
use spirel_ir::{Attr, Context, Op, OpRef, SymbolTable, Trait, Type};

use crate::object::stored_kernels;
use crate::{WorkgroupSize, members};

/// On a kernel that the compiler has made: what it computes, in words.
pub(crate) const DESCRIPTION: &str = "spirel.description";

pub struct Catalog<'a> {
    pub(crate) top: OpRef<'a>,
    kernels: Vec<Kernel<'a>>,
    /// The position of each `gpu.func`, and of what each `gpu.launch_func` launches.
    positions: FxHashMap<OpKey, usize>,
}

/// The address of a body, and an op in that.
type OpKey = (usize, Op);

pub struct Kernel<'a> {
    pub code: Code<'a>,
    /// That of its `gpu.module` or `gpu.binary`.
    pub module: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub inputs: Vec<Type>,
    pub description: Option<&'a str>,
    pub launches: Vec<gpu::LaunchFunc<'a>>,
}

pub enum Code<'a> {
    Source {
        function: gpu::Func<'a>,
        parent: gpu::Module<'a>,
        symbols: Arc<SymbolTable>,
    },
    /// Objects with their reflection, which spirel has stored.
    Stored(gpu::Binary<'a>),
    /// An object of which only its launches say anything, as MLIR writes it.
    Foreign(gpu::Binary<'a>),
}

/// What the launches in one `builtin.module` can name.
#[derive(Default)]
struct Scope<'a> {
    by_path: FxHashMap<[Attr; 2], usize>,
    foreign: FxHashMap<Attr, gpu::Binary<'a>>,
    /// Launches of one entry point may differ in their types, such as the lengths of buffers.
    foreign_kernels: FxHashMap<([Attr; 2], Vec<Type>), usize>,
}

fn key_of(op: OpRef) -> OpKey {
    (std::ptr::from_ref(op.body).addr(), op.id)
}

fn text(cx: &Context, name: Attr) -> Cow<'_, str> {
    String::from_utf8_lossy(name.as_bytes(cx).expect("a symbol's name is a string"))
}

impl<'a> Catalog<'a> {
    pub fn of(top: OpRef<'a>) -> Self {
        let mut catalog = Self { top, kernels: Vec::new(), positions: FxHashMap::default() };
        match top.cast() {
            Some(module) => catalog.add_sources(module, &mut Scope::default()),
            None => catalog.add_module(top),
        }
        catalog
    }

    /// In the order of the source, and then those of foreign binaries.
    pub fn kernels(&self) -> &[Kernel<'a>] {
        &self.kernels
    }

    /// The position of the kernel that `op` is or launches.
    pub fn position_of(&self, op: OpRef) -> Option<usize> {
        self.positions.get(&key_of(op)).copied()
    }

    /// The kernels `name` or `module::name`, or without a name all, each with its position.
    pub fn named(&self, name: Option<&str>) -> impl Iterator<Item = (usize, &Kernel<'a>)> {
        let is_wanted = move |kernel: &Kernel| {
            name.is_none_or(|name| name == kernel.name || name == kernel.path())
        };
        self.kernels.iter().enumerate().filter(move |(_, kernel)| is_wanted(kernel))
    }

    fn add_module(&mut self, module: OpRef<'a>) {
        let mut scope = Scope::default();
        for member in members(module) {
            if let Some(sources) = member.cast() {
                self.add_sources(sources, &mut scope);
            } else if let Some(binary) = member.cast() {
                self.add_binary(binary, &mut scope);
            } else if member.kind() == ModuleOp::KIND {
                self.add_module(member);
            }
        }
        for function in members(module).filter(|op| op.has(Trait::FunctionLike)) {
            function.walk_deep(&mut |op| {
                if let Some(launch) = op.cast() {
                    self.add_launch(launch, &mut scope);
                }
            });
        }
    }

    fn add_sources(&mut self, parent: gpu::Module<'a>, scope: &mut Scope) {
        let cx = parent.cx();
        let symbols = Arc::new(SymbolTable::of(parent.contents().body));
        let functions = members(parent.0).filter_map(OpRef::cast::<gpu::Func>);
        for function in functions.filter(|function| function.is_kernel()) {
            let path = [parent.sym_name(), function.sym_name()];
            let code = Code::Source { function, parent, symbols: Arc::clone(&symbols) };
            let inputs = function.signature().expect("a function has a signature").inputs.to_vec();
            let description = function.attr(DESCRIPTION).and_then(|text| text.as_str(cx));
            let position = self.add(code, path, inputs, description);
            self.positions.insert(key_of(function.0), position);
            scope.by_path.insert(path, position);
        }
    }

    fn add_binary(&mut self, binary: gpu::Binary<'a>, scope: &mut Scope<'a>) {
        let cx = binary.cx();
        let mut is_foreign = true;
        for (_, metadata) in stored_kernels(binary) {
            is_foreign = false;
            let path = [binary.sym_name(), metadata.name()];
            let signature = metadata.function_type().as_function(cx);
            // A kernel has an object for each of its workgroup sizes.
            let Some(signature) = signature.filter(|_| !scope.by_path.contains_key(&path)) else {
                continue;
            };
            let description = metadata.metadata().and_then(|dict| dict.entry(cx, DESCRIPTION));
            let description = description.and_then(|text| text.as_str(cx));
            let code = Code::Stored(binary);
            scope
                .by_path
                .insert(path, self.add(code, path, signature.inputs.to_vec(), description));
        }
        if is_foreign {
            scope.foreign.insert(binary.sym_name(), binary);
        }
    }

    /// A launch that fits no kernel is left out.
    fn add_launch(&mut self, launch: gpu::LaunchFunc<'a>, scope: &mut Scope<'a>) {
        let &[module, name] = launch.kernel() else { return };
        let path = [module, name];
        let types = launch.types_of(launch.kernel_operands());
        let position = match scope.foreign.get(&module) {
            Some(&binary) => {
                let known = scope.foreign_kernels.entry((path, types.clone().collect()));
                *known
                    .or_insert_with(|| self.add(Code::Foreign(binary), path, types.collect(), None))
            }
            None => match scope.by_path.get(&path) {
                Some(&position) if types.eq(self.kernels[position].inputs.iter().copied()) => {
                    position
                }
                _ => return,
            },
        };
        self.kernels[position].launches.push(launch);
        self.positions.insert(key_of(launch.0), position);
    }

    fn add(
        &mut self,
        code: Code<'a>,
        [module, name]: [Attr; 2],
        inputs: Vec<Type>,
        description: Option<&'a str>,
    ) -> usize {
        let module = text(self.top.cx(), module);
        let name = text(self.top.cx(), name);
        self.kernels.push(Kernel { code, module, name, inputs, description, launches: Vec::new() });
        self.kernels.len() - 1
    }
}

impl<'a> Kernel<'a> {
    /// Its name as `module::name`.
    pub fn path(&self) -> String {
        format!("{}::{}", self.module, self.name)
    }

    /// Its `gpu.func`, or the `gpu.binary` that holds it.
    pub fn op(&self) -> OpRef<'a> {
        match self.code {
            Code::Source { function, .. } => function.0,
            Code::Stored(binary) | Code::Foreign(binary) => binary.0,
        }
    }

    /// The workgroup sizes that its launches have as constants, once each.
    pub fn launched_sizes(&self) -> Vec<WorkgroupSize> {
        let mut sizes: Vec<_> = self.launches.iter().copied().filter_map(constant_size).collect();
        sizes.sort_unstable();
        sizes.dedup();
        sizes.retain(|size| !size.contains(&0));
        sizes
    }

    /// A launch whose workgroup size only the running program can tell.
    pub fn open_launch(&self) -> Option<gpu::LaunchFunc<'a>> {
        self.launches.iter().copied().find(|&launch| constant_size(launch).is_none())
    }
}

fn constant_size(launch: gpu::LaunchFunc) -> Option<WorkgroupSize> {
    let number = |size| u32::try_from(i32::try_from(launch.body.constant_int(size)?).ok()?).ok();
    let [x, y, z] = launch.block_size().map(number);
    Some([x?, y?, z?])
}
