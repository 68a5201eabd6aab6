//! Writing text, byte for byte as MLIR does.

mod affine;
mod aliases;
mod attrs;
mod float;
mod names;
mod ops;
mod pieces;
mod resources;
mod snippets;
mod types;

use std::fmt;

use self::aliases::Aliases;
pub use self::names::Namer;
use self::names::Names;
pub use self::ops::RegionStyle;
use self::snippets::{Snippet, Snippets, append_prefix};
use crate::{Attr, Context, OpRef, Source, Type};

#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions<'a> {
    /// Use the generic form for all ops. Only that is safe on IR that does not verify.
    pub generic: bool,
    /// Define no aliases.
    pub local_scope: bool,
    /// Write each op's location, which is its place in this source unless it has one of its own.
    pub locations: Option<&'a Source>,
    /// Without `locations`, still write those that are attributes, such as `loc("name")`.
    pub written_locations: bool,
    pub limits: PrintLimits,
}

/// What becomes of large constants. A splat is never large.
#[derive(Clone, Copy, Debug)]
pub struct PrintLimits {
    /// A constant with more elements than this is written in hex.
    pub decimal_elements: u64,
    /// One with more than this is left out.
    pub elements: u64,
    /// So are the bytes of a resource whose string would have more characters than this.
    pub resource_characters: u64,
}

impl Default for PrintLimits {
    fn default() -> Self {
        Self { decimal_elements: 100, elements: u64::MAX, resource_characters: u64::MAX }
    }
}

/// Writes text. Its methods return it, so that calls chain.
pub struct Printer<'a> {
    pub cx: &'a Context,
    /// The named structs whose members are being written, for the SPIR-V dialect to keep.
    pub open_structs: Vec<Type>,
    /// The UTF-8 that has not gone to the sink.
    out: Vec<u8>,
    sink: Option<Sink<'a>>,
    options: PrintOptions<'a>,
    indent: usize,
    default_dialect: &'static str,
    /// Those of the body being written.
    names: Names,
    aliases: Aliases,
    /// The text of each type, by handle, and of each float that was written before.
    written_types: Vec<Snippet>,
    written_floats: rustc_hash::FxHashMap<(crate::FloatKind, u128), (Snippet, bool)>,
    written: Snippets,
    /// The names of the resources that were written, with repeats.
    resources: Vec<Attr>,
    distinct_numbers: rustc_hash::FxHashMap<u32, usize>,
}

/// Takes a text in parts, in order.
type Sink<'a> = &'a mut (dyn FnMut(&[u8]) + Send);

/// The text of `op` and all in it, with a line break at the end.
pub fn print(op: OpRef, options: &PrintOptions) -> String {
    into_text(Printer::new(op.cx(), *options).whole(op))
}

/// Hands the same text to `sink` as it is made, so that a large one is never all in memory.
pub fn print_to(op: OpRef, options: &PrintOptions, sink: Sink) {
    let rest = Printer { sink: Some(sink), ..Printer::new(op.cx(), *options) }.whole(op);
    sink(&rest);
}

fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).expect("the printer writes UTF-8")
}

impl PrintOptions<'_> {
    fn has_locations(&self) -> bool {
        self.locations.is_some() || self.written_locations
    }
}

impl<'a> Printer<'a> {
    fn new(cx: &'a Context, options: PrintOptions<'a>) -> Self {
        Self {
            cx,
            open_structs: Vec::new(),
            out: Vec::new(),
            sink: None,
            written: Snippets::default(),
            resources: Vec::new(),
            options,
            indent: 0,
            default_dialect: "builtin",
            names: Names::default(),
            aliases: Aliases::default(),
            written_types: Vec::new(),
            written_floats: Default::default(),
            distinct_numbers: Default::default(),
        }
    }

    fn whole(mut self, op: OpRef) -> Vec<u8> {
        let options = self.options;
        if !options.local_scope && (options.has_locations() || self.cx.has_aliases()) {
            self.collect_aliases(op);
        }
        self.names = Names::of(op, options.generic);
        self.alias_definitions(false);
        self.operation(op);
        self.text("\n");
        self.alias_definitions(true);
        self.resource_section();
        self.out
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.extend_from_slice(text.as_bytes());
        self
    }

    /// An ASCII character.
    #[inline]
    pub(in crate::text) fn mark(&mut self, mark: u8) -> &mut Self {
        self.out.push(mark);
        self
    }

    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(number))
    }

    /// For `write!`.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments) -> &mut Self {
        _ = std::io::Write::write_fmt(&mut self.out, arguments);
        self
    }

    /// A line break, and the indentation of the current op.
    pub fn newline(&mut self) -> &mut Self {
        const SPACES: [u8; 32] = [b' '; 32];
        self.out.push(b'\n');
        match 2 * self.indent {
            width @ ..=32 => append_prefix(&mut self.out, &SPACES, width),
            width => self.out.resize(self.out.len() + width, b' '),
        }
        self
    }

    /// Runs `write` with one more level of indentation.
    pub fn indented(&mut self, write: impl FnOnce(&mut Self)) -> &mut Self {
        self.indent += 1;
        write(self);
        self.indent -= 1;
        self
    }

    /// The items, with a comma between each two.
    #[inline]
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (at, item) in items.into_iter().enumerate() {
            if at > 0 {
                self.text(", ");
            }
            write(self, item);
        }
        self
    }

    /// Any bytes between quotes, escaped.
    pub fn quoted(&mut self, bytes: &[u8]) -> &mut Self {
        self.out.push(b'"');
        for &byte in bytes {
            match byte {
                b'\\' => _ = self.text("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte),
                _ => _ = write!(self, "\\{byte:02X}"),
            }
        }
        self.text("\"")
    }

    /// A string attribute, with quotes only if it is no plain word.
    pub fn word_or_string(&mut self, name: Attr) -> &mut Self {
        match name.as_str(self.cx).filter(|text| super::is_word(text.as_bytes())) {
            Some(word) => self.text(word),
            None => self.quoted(name.as_bytes(self.cx).unwrap_or_default()),
        }
    }

    /// `@name`, for a string attribute.
    pub fn symbol(&mut self, name: Attr) -> &mut Self {
        self.text("@").word_or_string(name)
    }
}

/// A type or an attribute, for [`Context::show`].
pub trait Shown: Copy {
    fn write(self, printer: &mut Printer);
}

impl Shown for Type {
    fn write(self, printer: &mut Printer) {
        printer.ty(self);
    }
}

impl Shown for Attr {
    fn write(self, printer: &mut Printer) {
        printer.attr(self);
    }
}

impl Context {
    fn render(&self, write: impl FnOnce(&mut Printer)) -> String {
        const LONGEST: usize = 400;
        let mut printer = Printer::new(self, PrintOptions::default());
        write(&mut printer);
        let mut text = into_text(printer.out);
        if text.len() > LONGEST {
            text.replace_range(text.floor_char_boundary(LONGEST).., "...");
        }
        text
    }

    /// The text of a type or an attribute for a message, cut short if it is very long.
    pub fn show(&self, item: impl Shown) -> String {
        self.render(|printer| item.write(printer))
    }

    /// The text of a type or an attribute, however long.
    pub fn text_of(&self, item: impl Shown) -> String {
        let mut printer = Printer::new(self, PrintOptions::default());
        item.write(&mut printer);
        into_text(printer.out)
    }

    pub fn show_types(&self, types: impl IntoIterator<Item = Type>) -> String {
        self.render(|printer| _ = printer.types(types))
    }

    /// `@name`, for a string attribute.
    pub fn show_symbol(&self, name: Attr) -> String {
        self.render(|printer| _ = printer.symbol(name))
    }
}
