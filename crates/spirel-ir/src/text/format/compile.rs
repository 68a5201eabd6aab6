//! From a syntax string and type rules to a plan. A faulty declaration panics here.

use super::index_list::DYNAMIC_INDEX_LIST;
use super::{Action, Arg, Inference, Plan, Rule, Step};
use crate::OpDef;
use crate::def::prop::Form;
use crate::def::{Arity, TypeRule};

struct Compiler {
    def: &'static OpDef,
    rest: &'static str,
    anchor: Option<Arg>,
    placed_props: u64,
    /// A bit for each group whose types are known once the text is read.
    typed: u64,
    wants_space: bool,
    after_punctuation: bool,
}

impl Plan {
    pub(crate) fn compile(def: &'static OpDef) -> Self {
        let rest = def.syntax.unwrap_or_default();
        let mut compiler = Compiler {
            def,
            rest,
            anchor: None,
            placed_props: 0,
            typed: 0,
            wants_space: true,
            after_punctuation: false,
        };
        let steps = compiler.steps();
        let rules = def.rules();
        assert!(compiler.rest.is_empty(), "{}: cannot read `{}`", def.name, compiler.rest);
        let inferences = if def.syntax.is_some() { compiler.inferences(rules) } else { Vec::new() };
        let is_direct = super::direct::suits(def, &steps);
        Plan { steps, inferences, placed_props: compiler.placed_props, is_direct }
    }
}

impl Action {
    fn optional(anchor: Arg, present: Vec<Step>, absent: Vec<Step>) -> Self {
        let first_byte = match present.first().map(|step| &step.action) {
            Some(Action::Mark(mark)) => Some(*mark),
            Some(Action::Literal(text)) => text.bytes().next(),
            _ => None,
        };
        Action::Optional { anchor, first_byte, present, absent }
    }
}

impl Compiler {
    #[inline]
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "{}: expected `{token}` at `{}`", self.def.name, self.rest);
    }

    fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'static str {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.bytes().take_while(|&c| belongs(c)).count());
        taken
    }

    fn name(&mut self) -> &'static str {
        self.take_while(|c| c.is_ascii_alphanumeric() || c == b'_')
    }

    fn steps(&mut self) -> Vec<Step> {
        let mut steps = Vec::with_capacity(4);
        while !self.rest.trim_ascii_start().starts_with([')', '|']) && !self.rest.is_empty() {
            steps.push(self.step());
            self.rest = self.rest.trim_ascii_start();
        }
        steps
    }

    fn step(&mut self) -> Step {
        let unspaced = |action| Step { space_before: false, action };
        if self.eat("`") {
            return self.literal();
        } else if self.eat("(") {
            return unspaced(self.group());
        } else if self.eat("oilist(") {
            return unspaced(self.any_order());
        } else if self.eat("attr-dict") {
            self.after_punctuation = false;
            return unspaced(Action::AttrDict { keyword: self.eat("-with-keyword") });
        }
        let action = if self.eat("custom<") {
            self.custom()
        } else if self.eat("functional-type(") {
            let inputs = self.typed_part();
            let () = self.expect(",");
            let results = self.typed_part();
            let () = self.expect(")");
            Action::FunctionType(inputs, results)
        } else {
            match self.part() {
                Arg::Prop(at) if matches!(self.def.props[at].kind.form, Form::Flag) => {
                    return unspaced(Action::Flag(at));
                }
                Arg::Operand(group) if self.is_single(group) => Action::Operand(group),
                Arg::Types(group) if self.is_single(group) => Action::Type(group),
                part => Action::Part(part),
            }
        };
        let space_before = self.wants_space || !self.after_punctuation;
        (self.wants_space, self.after_punctuation) = (true, false);
        Step { space_before, action }
    }

    fn is_single(&self, group: usize) -> bool {
        self.def.group(group).arity == Arity::One
    }

    fn literal(&mut self) -> Step {
        let text = self.take_while(|c| c != b'`');
        self.rest = &self.rest[1..];
        let (space_before, action) = match text {
            "\\n" | "\n" => (false, Action::Newline),
            "" | " " => {
                (self.wants_space, self.after_punctuation) = (false, text.is_empty());
                (!text.is_empty(), Action::Space)
            }
            _ => {
                let clings = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
                let space_before = self.wants_space && !(text.len() == 1 && clings.contains(text));
                self.wants_space = !matches!(text, "<" | "(" | "{" | "[");
                self.after_punctuation = !crate::text::starts_word(text.as_bytes()[0]);
                match *text.as_bytes() {
                    [mark] if self.after_punctuation && mark != b'-' => {
                        (space_before, Action::Mark(mark))
                    }
                    _ => (space_before, Action::Literal(text)),
                }
            }
        };
        Step { space_before, action }
    }

    fn group(&mut self) -> Action {
        let outer = self.anchor.take();
        let present = self.steps();
        self.expect(")");
        let mut absent = Vec::new();
        if self.eat(":") {
            self.expect("(");
            absent = self.steps();
            self.expect(")");
        }
        self.expect("?");
        let anchor = std::mem::replace(&mut self.anchor, outer);
        let anchor = anchor.unwrap_or_else(|| panic!("{}: a group lacks its `^`", self.def.name));
        Action::optional(anchor, present, absent)
    }

    fn any_order(&mut self) -> Action {
        let mut clauses = Vec::new();
        while !self.eat(")") {
            self.eat("|");
            let present = self.steps();
            let anchor = present.iter().find_map(|step| match step.action {
                Action::Part(part) => Some(part),
                Action::Operand(group) => Some(Arg::Operand(group)),
                Action::Type(group) => Some(Arg::Types(group)),
                Action::Flag(at) => Some(Arg::Prop(at)),
                _ => None,
            });
            let anchor =
                anchor.unwrap_or_else(|| panic!("{}: a clause names nothing", self.def.name));
            clauses.push(Step {
                space_before: false,
                action: Action::optional(anchor, present, Vec::new()),
            });
        }
        Action::AnyOrder(clauses)
    }

    fn custom(&mut self) -> Action {
        let name = self.name();
        let mut args = Vec::new();
        let directive =
            self.def.directives.iter().chain([&DYNAMIC_INDEX_LIST]).find(|d| d.name == name);
        self.expect(">(");
        while !self.eat(")") {
            self.eat(",");
            args.push(self.part());
        }
        Action::Custom(
            directive.unwrap_or_else(|| panic!("{}: no directive {name}", self.def.name)),
            args,
        )
    }

    fn part(&mut self) -> Arg {
        let part = if self.eat("type(") {
            (self.typed_part(), self.expect(")")).0
        } else if self.eat("operands") {
            Arg::AllOperands
        } else {
            self.expect("$");
            let name = self.name();
            let def = self.def;
            let operand = def.operands.iter().position(|slot| slot.name == name).map(Arg::Operand);
            let region = def.regions.iter().position(|slot| slot.name == name).map(Arg::Region);
            let successor =
                def.successors.iter().position(|slot| slot.name == name).map(Arg::Successor);
            operand.or(region).or(successor).unwrap_or_else(|| Arg::Prop(prop_number(def, name)))
        };
        if let Arg::Prop(at) = part {
            self.placed_props |= 1 << at;
        }
        if self.eat("^") {
            self.anchor = Some(part);
        }
        part
    }

    fn typed_part(&mut self) -> Arg {
        let operands = (1 << self.def.operands.len()) - 1;
        let (part, groups) = if self.eat("operands") {
            (Arg::OperandTypes, operands)
        } else if self.eat("results") {
            (Arg::ResultTypes, !operands)
        } else {
            self.expect("$");
            let name = self.name();
            (Arg::Types(group_number(self.def, name)), 1 << group_number(self.def, name))
        };
        self.typed |= groups;
        part
    }

    fn inferences(&mut self, rules: &[Rule]) -> Vec<Inference> {
        let def = self.def;
        let mut candidates = smallvec::SmallVec::<[_; 16]>::new();
        for (target, slot) in def.operands.iter().chain(def.results).enumerate() {
            candidates.extend(
                slot.constraint.exact.map(|make| (Inference::Exact { target, make }, target, None)),
            );
        }
        for &rule in rules {
            let (target, source) = match rule {
                Rule::Same { target, source } => {
                    let reverse = Rule::Same { target: source, source: target };
                    candidates.push((Inference::Rule(reverse), source, Some(target)));
                    (target, Some(source))
                }
                Rule::Derived { target, source, .. } => (target, Some(source)),
                Rule::OfProp { target, .. } => (target, None),
            };
            candidates.push((Inference::Rule(rule), target, source));
        }
        let mut inferences = Vec::new();
        let known = |typed: u64, group: usize| typed & 1 << group != 0;
        while let Some(&(inference, target, _)) = candidates.iter().find(|&&(_, target, source)| {
            !known(self.typed, target) && source.is_none_or(|source| known(self.typed, source))
        }) {
            inferences.push(inference);
            self.typed |= 1 << target;
        }
        let needed = def.operands.len() + if def.infer.is_some() { 0 } else { def.results.len() };
        assert!(
            (0..needed).all(|group| known(self.typed, group)),
            "{}: a type cannot be inferred",
            def.name
        );

        inferences
    }
}

impl Rule {
    pub(crate) fn compile(def: &OpDef) -> Vec<Self> {
        let mut rules = Vec::new();
        let group = |name| group_number(def, name);
        for rule in def.types {
            match rule {
                TypeRule::Same(names) => {
                    let mut groups = names.split_ascii_whitespace().map(group);
                    let source = groups.next().unwrap_or_default();
                    rules.extend(groups.map(|target| Rule::Same { target, source }));
                }
                TypeRule::Derived(target, source, by) => {
                    rules.push(Rule::Derived { target: group(target), source: group(source), by });
                }
                TypeRule::TypeOfProp(target, prop) => {
                    rules
                        .push(Rule::OfProp { target: group(target), prop: prop_number(def, prop) });
                }
            }
        }
        rules
    }
}

fn prop_number(def: &OpDef, name: &str) -> usize {
    let found = def.props.iter().position(|prop| prop.name == name || prop.field == name);
    found.unwrap_or_else(|| panic!("{}: nothing is called `{name}`", def.name))
}

fn group_number(def: &OpDef, name: &str) -> usize {
    let found = def.operands.iter().chain(def.results).position(|slot| slot.name == name);
    found.unwrap_or_else(|| panic!("{}: no operand or result is called `{name}`", def.name))
}
