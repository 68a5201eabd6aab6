//! Reading text. There is no separate lexer: the parser slices the source as it goes.

mod affine;
mod ahead;
mod attrs;
mod bindings;
mod dense;
mod dialect;
mod function;
mod location;
mod number;
mod ops;
mod regions;
mod resources;
mod scan;
mod split;
mod types;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::bindings::Bindings;
pub use self::function::Signature;
use self::regions::Scopes;
pub use self::regions::{Argument, OperandName, OperandNames};
use crate::builtin::ModuleOp;
use crate::{
    Attr, Body, Context, Loc, MAX_NESTING, Module, OpDef, OpState, Result, Source, Type, ensure,
};

const KNOWN_OPS: usize = 128;

#[derive(Clone, Debug, Default)]
pub struct ParseOptions {
    /// Accept ops, types and attributes of unknown dialects.
    pub allow_unregistered: bool,
    /// Demand one top-level op, and put no `builtin.module` around it.
    pub no_implicit_module: bool,
    /// The bytes of the source to read; all, if none.
    pub range: Option<Range<usize>>,
}

/// The state of reading one input. Between calls it stands at the start of a token.
pub struct Parser<'s> {
    pub cx: &'s Context,
    /// The body that ops are being added to.
    pub body: Body,
    /// The source, up to where reading ends.
    text: &'s str,
    /// What `text` is of, unless it is a fragment.
    source: Option<&'s Source>,
    at: usize,
    /// Where the previous token ended.
    token_end: usize,
    depth: usize,
    allow_unregistered: bool,
    default_dialect: &'static str,
    may_read_ahead: bool,
    scopes: Scopes<'s>,
    bindings: Bindings<'s>,

    type_aliases: FxHashMap<&'s str, Type>,
    attr_aliases: FxHashMap<&'s str, Attr>,
    /// Types by their text, which saves reading and interning the same one again.
    known_types: FxHashMap<&'s str, Type>,
    /// Recent ops by their names, which is nearer at hand than the registry.
    known_ops: [Option<(&'static str, &'static OpDef)>; KNOWN_OPS],
    type_depth: usize,
    distinct: FxHashMap<i64, Attr>,
    /// Locations that wait for an alias, with its name and where that is used.
    awaited_locations: Vec<(Loc, &'s str, Loc)>,
    /// The named structs whose members are being read, for the SPIR-V dialect to keep.
    pub open_structs: Vec<Type>,
    /// How many names stand before the `=` of the latest op that was begun.
    pub named_results: usize,
}

/// Reads a module. It is well formed, but not verified yet.
pub fn parse(cx: &Context, source: &Source, options: &ParseOptions) -> Result<Module> {
    ensure!(source.bytecode().is_none(), Loc::UNKNOWN, "this is MLIR bytecode, not text");
    let text = source.text();
    Source::check_length(text.len())?;
    let range = options.range.clone().unwrap_or(0..text.len());
    let mut parser = Parser::new(cx, &text[..range.end], range.start, options);
    parser.source = Some(source);
    let start = parser.loc();
    let root = parser.body.add_root();
    let block = parser.body.add_block(root);
    parser.top_level(block)?;
    source.text_input().release(range);
    top_level_module(parser.body, source, start, options)
}

/// The module of an input that begins at `start`, and whose ops are in the entry block of `body`.
pub fn top_level_module(
    body: Body,
    source: &Source,
    start: Loc,
    options: &ParseOptions,
) -> Result<Module> {
    let cx = &body.cx().clone();
    let first = body.entry().and_then(|block| block.first());
    let second = first.and_then(|op| op.next());
    if options.no_implicit_module {
        ensure!(first.is_some(), start, "expected an op, but the input is empty");
        return match second {
            Some(extra) => {
                Err(extra.error("is a second op at the top level, which may have only one"))
            }
            None => Ok(Module { body }),
        };
    }
    if second.is_none() && first.is_some_and(|op| op.kind() == ModuleOp::KIND) {
        return Ok(Module { body });
    }
    let loc = start.with_attr(cx, cx.file_location(cx.string(source.name()), 0, 0));
    let mut state = OpState { nested: Some(Box::new(body)), ..OpState::new(ModuleOp::DEF, loc) };
    Ok(Module::build(cx, |b| _ = b.insert(&mut state)))
}

/// Reads all of `text` with `read`, such as [`Parser::ty`]. Offsets in errors are those in `text`.
pub fn parse_fragment<'s, T>(
    cx: &'s Context,
    text: &'s str,
    read: impl FnOnce(&mut Parser<'s>) -> Result<T>,
) -> Result<T> {
    parse_fragment_with(cx, text, &ParseOptions::default(), read)
}

/// The same, for the dialects that `options` allow.
pub fn parse_fragment_with<'s, T>(
    cx: &'s Context,
    text: &'s str,
    options: &ParseOptions,
    read: impl FnOnce(&mut Parser<'s>) -> Result<T>,
) -> Result<T> {
    Source::check_length(text.len())?;
    let mut parser = Parser::new(cx, text, 0, options);
    let value = read(&mut parser)?;
    if parser.at_end() { Ok(value) } else { Err(parser.expected("nothing more")) }
}

impl<'s> Parser<'s> {
    fn new(cx: &'s Context, text: &'s str, start: usize, options: &ParseOptions) -> Self {
        let mut parser = Self {
            cx,
            body: Body::new(cx),
            text,
            source: None,
            at: start,
            token_end: start,
            depth: 0,
            allow_unregistered: options.allow_unregistered,
            default_dialect: "builtin",
            may_read_ahead: true,
            scopes: Scopes::default(),
            bindings: Bindings::new(text.len() - start),

            type_aliases: FxHashMap::default(),
            attr_aliases: FxHashMap::default(),
            known_types: FxHashMap::default(),
            known_ops: [None; KNOWN_OPS],
            type_depth: 0,
            distinct: FxHashMap::default(),
            awaited_locations: Vec::new(),
            open_structs: Vec::new(),
            named_results: 0,
        };
        parser.advance(0);
        parser
    }

    /// Runs `read` one level deeper, and refuses to go beyond [`MAX_NESTING`].
    #[inline]
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        ensure!(
            self.depth < MAX_NESTING,
            self.loc(),
            "this is nested more than {MAX_NESTING} deep"
        );
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn top_level(&mut self, block: crate::Block) -> Result {
        let outer = self.open_scope();
        let mut has_tried = false;
        while !self.at_end() {
            match self.peek() {
                b'#' | b'!' => self.alias_definition()?,
                b'{' if self.at("{-#") => self.resources()?,
                _ if !has_tried && self.read_ahead(block) => has_tried = true,
                _ => self.operation(block)?,
            }
        }
        self.close_scope(outer)?;
        self.check_all_defined()?;
        self.resolve_awaited_locations()
    }

    fn alias_definition(&mut self) -> Result {
        let loc = self.loc();
        let is_type = self.peek() == b'!';
        let name = self.sigil_name()?;
        ensure!(!name.contains('.'), loc, "an alias may have no `.` in its name, as `{name}` has");
        self.expect("=")?;
        let is_new = if is_type {
            let ty = self.ty()?;
            self.type_aliases.insert(name, ty).is_none()
        } else {
            let attr = self.attr()?;
            self.attr_aliases.insert(name, attr).is_none()
        };
        ensure!(is_new, loc, "the alias `{name}` is defined twice");
        Ok(())
    }
}
