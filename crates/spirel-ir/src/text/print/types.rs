//! Types.

use super::Printer;
use super::aliases::Aliased;
use crate::{DYNAMIC, Signedness, Type, TypeData};

const LONGEST_KEPT_TYPE: usize = 1024;

impl Printer<'_> {
    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        match self.written_types.get(ty.index()) {
            // In a named struct, a type's text depends on what is open around it.
            Some(&text) if !text.is_empty() && self.open_structs.is_empty() => {
                self.written.write(text, &mut self.out)
            }
            _ => self.new_type(ty),
        }
        self
    }

    fn new_type(&mut self, ty: Type) {
        if self.aliases.is_collecting() {
            self.visit_for_aliases(Aliased::Type(ty), false);
            return;
        }
        let start = self.out.len();
        if !self.alias(Aliased::Type(ty)) {
            self.type_itself(ty);
        }
        if self.open_structs.is_empty() && self.out.len() - start <= LONGEST_KEPT_TYPE {
            let length = self.written_types.len().max(ty.index() + 1);
            self.written_types.resize(length, Default::default());
            self.written_types[ty.index()] = self.written.add([&self.out[start..]]);
        }
    }

    pub(super) fn type_itself(&mut self, ty: Type) -> &mut Self {
        let extra = |p: &mut Self, attr: Option<crate::Attr>| {
            attr.into_iter().for_each(|attr| _ = p.text(", ").bare_attr(attr))
        };
        match ty.data(self.cx) {
            TypeData::Int { width, sign } => {
                let prefix = match sign {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                };
                self.text(prefix).number(*width)
            }
            TypeData::Index => self.text("index"),
            TypeData::Float(kind) => self.text(kind.name()),
            TypeData::None => self.text("none"),
            TypeData::Complex(part) => self.text("complex<").ty(*part).text(">"),
            TypeData::Tuple(parts) => self.text("tuple<").types(parts.iter().copied()).text(">"),
            TypeData::Function(function) => self
                .function_type(function.inputs.iter().copied(), function.results.iter().copied()),
            TypeData::Vector { shape, scalable, element } => {
                self.text("vector<");
                for (dim, &size) in shape.iter().enumerate() {
                    let is_scalable =
                        scalable.checked_shr(dim as u32).is_some_and(|bits| bits & 1 == 1);
                    if is_scalable {
                        write!(self, "[{size}]x")
                    } else {
                        self.number(size).text("x")
                    };
                }
                self.ty(*element).text(">")
            }
            TypeData::Tensor { shape, element, encoding } => {
                self.text("tensor<").shape(shape).ty(*element);
                encoding.iter().for_each(|&attr| _ = self.text(", ").attr(attr));
                self.text(">")
            }
            TypeData::UnrankedTensor(element) => self.text("tensor<*x").ty(*element).text(">"),
            TypeData::MemRef(memref) => {
                self.text("memref<").shape(&memref.shape).ty(memref.element);
                extra(self, memref.layout);
                extra(self, memref.space);
                self.text(">")
            }
            TypeData::UnrankedMemRef { element, space } => {
                extra(self.text("memref<*x").ty(*element), *space);
                self.text(">")
            }
            TypeData::Record(def, fields) => self.text("!").text(def.name).record_body(def, fields),
            TypeData::Opaque(text) => self.text("!").text(text),
            _ => {
                let print =
                    self.cx.registry().dialect("spirv").and_then(|dialect| dialect.print_type);
                print.expect("only the SPIR-V dialect makes its types")(self, ty);
                self
            }
        }
    }

    /// A size, stride or offset: a number or `?`.
    pub fn extent(&mut self, number: i64) -> &mut Self {
        if number == DYNAMIC { self.text("?") } else { self.number(number) }
    }

    /// The `4x?x` before an element type.
    pub fn shape(&mut self, shape: &[i64]) -> &mut Self {
        shape.iter().fold(self, |p, &size| p.extent(size).text("x"))
    }

    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        self.separated(types, Self::ty)
    }

    /// What follows a `->`: one type, or a list in parentheses.
    pub fn result_types(&mut self, types: impl Iterator<Item = Type> + Clone) -> &mut Self {
        let mut ahead = types.clone();
        match (ahead.next(), ahead.next()) {
            (Some(only), None) if only.as_function(self.cx).is_none() => self.ty(only),
            _ => self.text("(").types(types).text(")"),
        }
    }

    pub fn function_type(
        &mut self,
        inputs: impl Iterator<Item = Type>,
        results: impl Iterator<Item = Type> + Clone,
    ) -> &mut Self {
        self.text("(").types(inputs).text(") -> ").result_types(results)
    }
}
