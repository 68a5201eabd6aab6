//! What a pass is: static data, and a function that edits one op.

mod pipeline;
mod syntax;

pub use self::pipeline::{Catalog, Observer, Pipeline};
use crate::{Attr, Body, Builder, Context, Module, Op, OpRef, Result};

pub struct Pass {
    /// The flag, without its dashes.
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// What it does, in a sentence or two.
    pub summary: &'static str,
    /// The kind of op that it runs on; any, if none.
    pub anchor: Option<&'static str>,
    pub options: &'static [PassOption],
    pub action: Action,
}

#[derive(Clone, Copy)]
pub enum Action {
    /// Edits one op.
    Run(fn(&mut PassRun) -> Result),
    /// Adds the passes that it stands for to a pipeline.
    Expand(fn(&Options, &mut Pipeline)),
}

impl Pass {
    /// A pass on any op, with no options. Complete it with `..`.
    pub const fn new(
        name: &'static str,
        summary: &'static str,
        run: fn(&mut PassRun) -> Result,
    ) -> Self {
        Self { name, aliases: &[], summary, anchor: None, options: &[], action: Action::Run(run) }
    }

    /// A name for a list of other passes. Complete it with `..`.
    pub const fn list(
        name: &'static str,
        summary: &'static str,
        expand: fn(&Options, &mut Pipeline),
    ) -> Self {
        Self {
            name,
            aliases: &[],
            summary,
            anchor: None,
            options: &[],
            action: Action::Expand(expand),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionKind {
    Flag,
    Number,
    Text,
    /// Items with commas between them.
    List,
    /// One to three positive 32-bit numbers with commas between them, or nothing.
    Size,
    Choice(&'static [&'static str]),
}

#[derive(Debug)]
pub struct PassOption {
    pub name: &'static str,
    pub kind: OptionKind,
    /// As a user would write it.
    pub default: &'static str,
    pub doc: &'static str,
}

impl PassOption {
    pub const fn new(
        name: &'static str,
        kind: OptionKind,
        default: &'static str,
        doc: &'static str,
    ) -> Self {
        Self { name, kind, default, doc }
    }
}

/// A value for each option of a pass, checked against its kind.
#[derive(Clone, Debug)]
pub struct Options {
    declared: &'static [PassOption],
    values: Vec<String>,
}

impl Options {
    pub fn defaults(pass: &Pass) -> Self {
        let values = pass.options.iter().map(|option| option.default.to_owned()).collect();
        Self { declared: pass.options, values }
    }

    /// Sets an option, or says why not. A flag may have no value.
    pub fn set(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        let names = || self.declared.iter().map(|option| option.name);
        let Some(at) = names().position(|other| other == name) else {
            let advice = crate::nearest_name(name, names())
                .map(|nearest| format!("; did you mean `{nearest}`?"));
            return Err(format!("there is no option `{name}`{}", advice.unwrap_or_default()));
        };
        self.values[at] = match (self.declared[at].kind, value.unwrap_or_default()) {
            (OptionKind::Flag, "" | "1" | "true" | "True" | "TRUE") => "true",
            (OptionKind::Flag, "0" | "false" | "False" | "FALSE") => "false",
            (OptionKind::Flag, other) => {
                return Err(format!("`{name}` is true or false, not `{other}`"));
            }
            (OptionKind::Number, other) if other.parse::<i64>().is_err() => {
                return Err(format!("`{name}` is a number, not `{other}`"));
            }
            (OptionKind::Size, other) if !other.is_empty() && parse_size(other).is_none() => {
                return Err(format!("`{name}` is one to three positive numbers, not `{other}`"));
            }
            (OptionKind::Choice(choices), other) if !choices.contains(&other) => {
                return Err(format!("`{name}` is one of {}, not `{other}`", choices.join(", ")));
            }
            (_, value) => value,
        }
        .to_owned();
        Ok(())
    }

    pub fn text(&self, name: &str) -> &str {
        let at = self.declared.iter().position(|option| option.name == name);
        &self.values[at.expect("the pass declares the option")]
    }

    pub fn flag(&self, name: &str) -> bool {
        self.text(name) == "true"
    }

    /// Zero for a number that has no default and was not given.
    pub fn number(&self, name: &str) -> i64 {
        self.text(name).parse().unwrap_or(0)
    }

    /// The numbers along x, y and z, if any were given. Those left out are 1.
    pub fn size(&self, name: &str) -> Option<[u32; 3]> {
        parse_size(self.text(name))
    }

    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.text(name).split(',').map(str::trim).filter(|item| !item.is_empty())
    }
}

fn parse_size(text: &str) -> Option<[u32; 3]> {
    let mut size = [1; 3];
    for (axis, part) in text.split(',').enumerate() {
        let number = part.trim().parse::<i32>().ok().filter(|&number| number > 0)?;
        *size.get_mut(axis)? = number as u32;
    }
    Some(size)
}

/// One run of a pass. The op stands alone in `module`, so that others can be run on beside it.
pub struct PassRun<'a> {
    pub cx: &'a Context,
    pub module: &'a mut Module,
    pub options: &'a Options,
    /// The attribute dictionaries of the ops around it, from the outside in.
    pub outer_attrs: &'a [Attr],
}

impl PassRun<'_> {
    pub fn op(&self) -> OpRef<'_> {
        self.module.op()
    }

    /// The body that holds what is in the op.
    pub fn body(&mut self) -> &mut Body {
        self.module.contents_mut()
    }

    /// Calls `rewrite` for each op that is `wanted`, in all bodies and from the last op to the first.
    /// The builder stands before the op.
    pub fn rewrite_each(
        &mut self,
        wanted: impl Fn(OpRef) -> bool + Sync,
        rewrite: impl Fn(&mut Builder, Op) -> Result + Sync,
    ) -> Result {
        self.body().for_each_body(&|cx, body| {
            let mut ops = body.all_ops();
            ops.retain(|&op| wanted(body.op(op)));
            ops.into_iter().rev().try_for_each(|op| rewrite(&mut Builder::before(cx, body, op), op))
        })
    }

    /// The attribute `name` of the op, or else of the nearest op around it that has one.
    pub fn inherited_attr(&self, name: &str) -> Option<Attr> {
        let mut outer = self.outer_attrs.iter().rev();
        self.op().attr(name).or_else(|| outer.find_map(|dict| dict.entry(self.cx, name)))
    }
}
