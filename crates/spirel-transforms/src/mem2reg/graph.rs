//! Which definition of a variable reaches each load.
//!
//! It searches backward from the loads, and then drops each merge of only one definition (Braun and
//! others, 2013). So nothing is merged where the variable is dead. Variables go by their numbers.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use spirel_ir::interfaces::VariableAccess;
use spirel_ir::{Block, BlockRef, Body, Cfg, Op, OpRef, RegionRef};

use super::{Variable, ops_between};

/// Where paths may meet.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    Start(Block),
    /// After an op whose regions store to the variable.
    After(Op),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definition {
    Initial,
    /// This operand of this store.
    Stored(Op, usize),
    Merged(Place),
}

type Definitions = SmallVec<[Definition; 2]>;

#[derive(Default)]
pub struct Graph {
    /// The last definition in each block that has one.
    last: FxHashMap<(Block, usize), Definition>,
    /// What holds before each op whose regions use the variable.
    before: FxHashMap<(Op, usize), Definition>,
    /// The ops whose regions store to the variable.
    storing: FxHashSet<(Op, usize)>,
    loads: Vec<(Op, usize, Definition)>,
    /// Of each block that its region's entry reaches.
    predecessors: FxHashMap<Block, SmallVec<[Block; 2]>>,
    /// The blocks whose handles are below this were there at the start.
    block_bound: usize,
    /// The places that some load depends on, in the order in which they were found.
    needed: Vec<(Place, usize)>,
    /// Those among them that only one definition reaches, with that.
    trivial: FxHashMap<(Place, usize), Definition>,
}

/// What an op means to a variable.
#[derive(Clone, Copy)]
enum Role {
    Declares,
    Accesses(VariableAccess),
    HoldsAccesses,
}

type Roles = FxHashMap<Op, SmallVec<[(usize, Role); 1]>>;

/// The terminators that hand values to `op`, with their blocks.
pub fn exits(op: OpRef) -> impl Iterator<Item = (Block, Op)> {
    op.regions().flat_map(RegionRef::blocks).filter_map(|block| {
        let terminator = block.last().filter(|last| last.forwarded_operands().is_some())?;
        Some((block.id, terminator.id))
    })
}

impl Graph {
    pub fn of(body: &Body, variables: &[Variable]) -> Self {
        let mut graph = Self { block_bound: body.block_bound(), ..Self::default() };
        let roles = graph.find_roles(body, variables);
        for &root in body.roots() {
            graph.scan(body.region(root), &roles);
        }
        let inputs = graph.find_needed(body);
        graph.drop_trivial(&inputs);
        graph
    }

    pub fn loads(&self) -> &[(Op, usize, Definition)] {
        &self.loads
    }

    pub fn has_seen(&self, block: Block) -> bool {
        block.index() < self.block_bound
    }

    pub fn before(&self, op: Op, variable: usize) -> Definition {
        self.before[&(op, variable)]
    }

    pub fn at_end(&self, block: Block, variable: usize) -> Definition {
        // A block that never runs may hand on anything.
        if !self.predecessors.contains_key(&block) {
            return Definition::Initial;
        }
        self.last
            .get(&(block, variable))
            .copied()
            .unwrap_or(Definition::Merged(Place::Start(block)))
    }

    /// `definition`, or what it stands for if it is a trivial merge.
    pub fn resolve(&self, mut definition: Definition, variable: usize) -> Definition {
        while let Definition::Merged(place) = definition
            && let Some(&only) = self.trivial.get(&(place, variable))
        {
            definition = only;
        }
        definition
    }

    /// For each place, the variables that need a new value there, in order.
    pub fn merges(&self) -> BTreeMap<Place, Vec<usize>> {
        let mut merges = BTreeMap::<Place, Vec<usize>>::new();
        for &(place, variable) in self.needed.iter().filter(|key| !self.trivial.contains_key(key)) {
            merges.entry(place).or_default().push(variable);
        }
        merges.values_mut().for_each(|variables| variables.sort_unstable());
        merges
    }

    fn find_roles(&mut self, body: &Body, variables: &[Variable]) -> Roles {
        let mut roles = Roles::default();
        let mut holding = FxHashSet::default();
        for (number, variable) in variables.iter().enumerate() {
            roles.entry(variable.op).or_default().push((number, Role::Declares));
            for &(user, access) in &variable.accesses {
                roles.entry(user).or_default().push((number, Role::Accesses(access)));
                for outer in ops_between(body.op(user), body.op(variable.op)) {
                    if holding.insert((outer.id, number)) {
                        roles.entry(outer.id).or_default().push((number, Role::HoldsAccesses));
                    }
                    if access != VariableAccess::Load {
                        self.storing.insert((outer.id, number));
                    }
                }
            }
        }
        roles
    }

    fn scan(&mut self, region: RegionRef, roles: &Roles) {
        let cfg = Cfg::of(region);
        for (&block, numbers) in cfg.blocks.iter().zip(&cfg.predecessors) {
            let blocks = numbers.iter().map(|&number| cfg.blocks[number as usize]);
            self.predecessors.insert(block, blocks.collect());
        }
        for block in region.blocks() {
            for op in block.ops() {
                for &(variable, role) in roles.get(&op.id).into_iter().flatten() {
                    self.note(block.id, op.id, variable, role);
                }
                if op.nested().is_none() {
                    op.regions().for_each(|inner| self.scan(inner, roles));
                }
            }
        }
    }

    fn note(&mut self, block: Block, op: Op, variable: usize, role: Role) {
        let current = self.at_end(block, variable);
        let next = match role {
            Role::Declares => Definition::Initial,
            Role::Accesses(VariableAccess::Store(operand)) => Definition::Stored(op, operand),
            Role::Accesses(VariableAccess::Load) => {
                return self.loads.push((op, variable, current));
            }
            Role::HoldsAccesses => {
                self.before.insert((op, variable), current);
                if !self.storing.contains(&(op, variable)) {
                    return;
                }
                Definition::Merged(Place::After(op))
            }
        };
        self.last.insert((block, variable), next);
    }

    /// Returns, for each needed place, the definitions that meet there if it may be trivial.
    fn find_needed(&mut self, body: &Body) -> Vec<Option<Definitions>> {
        let mut all_inputs = Vec::new();
        let mut seen = FxHashSet::default();
        let mut wanted: Vec<_> =
            self.loads.iter().map(|&(_, variable, read)| (read, variable)).collect();
        while let Some((definition, variable)) = wanted.pop() {
            let Definition::Merged(place) = definition else { continue };
            if !seen.insert((place, variable)) {
                continue;
            }
            let (inputs, may_be_trivial) = match place {
                Place::After(op) => (self.needs_of_op(body.op(op), variable), false),
                Place::Start(block) => self.needs_of_block(body.block(block), variable),
            };
            wanted.extend(inputs.iter().map(|&input| (input, variable)));
            self.needed.push((place, variable));
            all_inputs.push(may_be_trivial.then_some(inputs));
        }
        all_inputs
    }

    /// A loop carries a value through all of its regions and out as a result, or not at all.
    fn needs_of_op(&self, op: OpRef, variable: usize) -> Definitions {
        let mut needs: Definitions =
            exits(op).map(|(block, _)| self.at_end(block, variable)).collect();
        needs.push(self.before(op.id, variable));
        if op.carries_values() {
            let starts = op.regions().map(|region| Place::Start(region.block().id));
            needs.extend(starts.map(Definition::Merged));
        }
        needs
    }

    /// Also says whether those are just the definitions that meet at its start.
    fn needs_of_block(&self, block: BlockRef, variable: usize) -> (Definitions, bool) {
        if block.prev().is_some() {
            let predecessors = self.predecessors[&block.id].iter();
            return (predecessors.map(|&from| self.at_end(from, variable)).collect(), true);
        }
        match block.parent() {
            Some(owner)
                if owner.carries_values() && self.storing.contains(&(owner.id, variable)) =>
            {
                (smallvec![Definition::Merged(Place::After(owner.id))], false)
            }
            owner => {
                // In a graph region a load may come before the variable itself.
                let before = owner.and_then(|owner| self.before.get(&(owner.id, variable)));
                (smallvec![before.copied().unwrap_or(Definition::Initial)], true)
            }
        }
    }

    fn drop_trivial(&mut self, all_inputs: &[Option<Definitions>]) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            // They were found backward, so this is mostly the order in which they run.
            for (&key, inputs) in self.needed.iter().zip(all_inputs).rev() {
                let (place, variable) = key;
                let Some(inputs) = inputs.as_ref().filter(|_| !self.trivial.contains_key(&key))
                else {
                    continue;
                };
                let resolved = inputs.iter().map(|&input| self.resolve(input, variable));
                let mut others = resolved.filter(|&input| input != Definition::Merged(place));
                let first = others.next().unwrap_or(Definition::Initial);
                if others.all(|other| other == first) {
                    self.trivial.insert(key, first);
                    changed = true;
                }
            }
        }
    }
}
