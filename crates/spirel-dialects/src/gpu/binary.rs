//! Kernels that are compiled already: `gpu.binary`, and the objects that it holds.

use spirel_ir::def::Fields;
use spirel_ir::def::prop::PropType;
use spirel_ir::prelude::*;
use spirel_ir::prop_types;

use super::SelectObject;

enums! {
    /// How far an object is compiled. SPIR-V has the same bytes under each name.
    enum ObjectFormat = "gpu.compilation_target", Bare {
        Offload = "offload" 1, Assembly = "assembly" 2, Binary = "bin" 3, Fatbin = "fatbin" 4,
    }
}

prop_types! {
    /// The devices that something is compiled for, such as a `#spirv.target_env`.
    Target<'a>: Attr = "a target", Full,
        |cx, attr| is_target(cx, attr).then_some(attr), |_, attr| attr;
    /// What picks the object to launch.
    OffloadingHandler<'a>: Attr = "an offloading handler such as `#gpu.select_object`", Full,
        |cx, attr| is_handler(cx, attr).then_some(attr), |_, attr| attr;
    Dictionary<'a>: Attr = "a dictionary", Full,
        |cx, attr| attr.as_dict(cx).map(|_| attr), |_, attr| attr;
    Objects<'a>: &'a [Attr] = "an array of one or more `#gpu.object`s", Full,
        objects, |cx, objects| cx.array(objects.iter().copied());
}

records! {
    /// What is known of one compiled kernel.
    attr KernelMetadata = "gpu.kernel_metadata" {
        name: prop::Str,
        function_type: prop::AnyType,
        arg_attrs: Option<prop::Dicts>,
        metadata: Option<Dictionary>,
    } with { parse: parse_kernel_metadata, print: print_kernel_metadata };

    /// The [`KernelMetadata`] of an object's kernels, in order of name.
    attr KernelTable = "gpu.kernel_table" { kernels: prop::Array }
        with { parse: parse_kernel_table, print: print_kernel_table };

    /// A module that is compiled for one target.
    attr Object = "gpu.object" {
        target: Target,
        properties: Option<Dictionary>,
        kernels: Option<KernelTable<'static>>,
        format: Defaulted<ObjectFormat, { ObjectFormat::Fatbin as i64 }>,
        object: prop::Str,
    } with { parse: parse_object, print: print_object };
}

ops! {
    family BINARY;

    shape {
        props {
            sym_name: prop::SymbolName,
            offloading_handler = "offloadingHandler": Option<OffloadingHandler>,
            object_attrs = "objects": Objects,
        }
    }
    /// A `gpu.module` that is compiled, with an object for each of its targets.
    op Binary = "gpu.binary" { traits: [DefinesSymbol], parse: parse_binary, print: print_binary }
}

impl<'a> Object<'a> {
    /// The compiled code: for SPIR-V, a binary. It has no alignment in memory.
    pub fn bytes(self) -> &'a [u8] {
        self.object().as_bytes(self.0).expect("the object is a string")
    }

    /// The entry called `name` of its `properties`.
    pub fn property(self, name: &str) -> Option<Attr> {
        self.properties()?.entry(self.0, name)
    }
}

impl<'a> Binary<'a> {
    pub fn objects(self) -> impl ExactSizeIterator<Item = Object<'a>> {
        let cx = self.0.cx();
        let view = move |&attr| Object::get(cx, attr).expect("the op is well formed");
        self.object_attrs().iter().map(view)
    }

    /// The object that its handler picks, by position or by target; with no choice, the first.
    pub fn selected_object(self) -> Option<Object<'a>> {
        let cx = self.0.cx();
        let handler = self.offloading_handler().and_then(|attr| SelectObject::get(cx, attr));
        let Some(choice) = handler.and_then(SelectObject::target) else {
            return self.objects().next();
        };
        match choice.as_int(cx) {
            Some(position) => self.objects().nth(usize::try_from(position).ok()?),
            None => self.objects().find(|object| object.target() == choice),
        }
    }
}

pub(super) fn is_target(cx: &Context, attr: Attr) -> bool {
    matches!(attr.data(cx), AttrData::Record(..) | AttrData::Opaque(..))
}

pub(super) fn is_handler(cx: &Context, attr: Attr) -> bool {
    SelectObject::get(cx, attr).is_some() || matches!(attr.data(cx), AttrData::Opaque(..))
}

fn objects(cx: &Context, attr: Attr) -> Option<&[Attr]> {
    let is_object = |&item: &Attr| Object::get(cx, item).is_some();
    attr.as_array(cx).filter(|all| !all.is_empty() && all.iter().all(is_object))
}

/// `name = value`, if that comes next.
fn parse_field<T: PropType>(p: &mut Parser, name: &str) -> Result<Option<Attr>> {
    if !p.eat(name) {
        return Ok(None);
    }
    p.expect("=")?;
    p.short_attr(&T::KIND)
}

/// `<"name", type, arg_attrs = [...], metadata = {...}>`, where the last two may be missing.
fn parse_kernel_metadata(p: &mut Parser, fields: &mut Fields) -> Result {
    let [name, function_type, arg_attrs, metadata] = fields else { unreachable!() };
    p.expect("<")?;
    let loc = p.loc();
    let text = p.string()?;
    ensure!(text.as_bytes(p.cx) != Some(b""), loc, "a kernel's name cannot be empty");
    *name = Some(text);
    p.expect(",")?;
    *function_type = Some(p.cx.type_attr(p.ty()?));
    while p.eat(",") {
        if arg_attrs.is_none() && p.at("arg_attrs") {
            *arg_attrs = parse_field::<prop::Dicts>(p, "arg_attrs")?;
        } else if metadata.is_none() && p.at("metadata") {
            *metadata = parse_field::<Dictionary>(p, "metadata")?;
        } else {
            return Err(p.expected("`arg_attrs` or `metadata`, once each"));
        }
    }
    p.expect(">")
}

fn print_kernel_metadata(p: &mut Printer, fields: &Fields) {
    let kernel = KernelMetadata(p.cx, fields);
    p.text("<").attr(kernel.name()).text(", ").ty(kernel.function_type());
    if let Some(dicts) = kernel.arg_attrs() {
        p.text(", arg_attrs = [").separated(dicts.iter().copied(), Printer::attr).text("]");
    }
    if let Some(metadata) = kernel.metadata() {
        p.text(", metadata = ").attr(metadata);
    }
    p.text(">");
}

/// `<[#gpu.kernel_metadata<...>, ...]>`, or `<>`.
fn parse_kernel_table(p: &mut Parser, fields: &mut Fields) -> Result {
    let cx = p.cx;
    let loc = p.loc();
    let mut kernels = Vec::new();
    p.expect("<")?;
    if p.at("[") {
        p.list("[", "]", |p| p.short_attr(&KernelMetadata::KIND).map(|one| kernels.extend(one)))?;
    }
    p.expect(">")?;
    let name = |&kernel: &Attr| KernelMetadata::get(cx, kernel)?.name().as_bytes(cx);
    kernels.sort_by_key(name);
    let has_repeat = kernels.windows(2).any(|pair| name(&pair[0]) == name(&pair[1]));
    ensure!(!has_repeat, loc, "two kernels of this table have the same name");
    fields[0] = Some(cx.array(kernels));
    Ok(())
}

fn print_kernel_table(p: &mut Printer, fields: &Fields) {
    match KernelTable(p.cx, fields).kernels() {
        [] => p.text("<>"),
        kernels => p.text("<[").separated(kernels.iter().copied(), Printer::attr).text("]>"),
    };
}

/// `<target, properties = {...}, kernels = <...>, format = "bytes">`. Only the target and the bytes
/// must be there.
fn parse_object(p: &mut Parser, fields: &mut Fields) -> Result {
    let [target, properties, kernels, format, object] = fields else { unreachable!() };
    p.expect("<")?;
    *target = p.short_attr(&Target::KIND)?;
    p.expect(",")?;
    *properties = parse_field::<Dictionary>(p, "properties")?;
    if properties.is_some() {
        p.expect(",")?;
    }
    *kernels = parse_field::<KernelTable>(p, "kernels")?;
    if kernels.is_some() {
        p.expect(",")?;
    }
    if !p.peek_word().is_empty() {
        let stated = p.enumerant::<ObjectFormat>()?;
        *format = (stated != ObjectFormat::Fatbin).then(|| p.cx.enum_attr(stated));
        p.expect("=")?;
    }
    *object = Some(p.string()?);
    p.expect(">")
}

fn print_object(p: &mut Printer, fields: &Fields) {
    let object = Object(p.cx, fields);
    p.text("<").attr(object.target()).text(", ");
    if let Some(properties) = object.properties() {
        p.text("properties = ").attr(properties).text(", ");
    }
    if object.kernels().is_some() {
        p.text("kernels = ").short_attr(&KernelTable::KIND, object.kernels()).text(", ");
    }
    if object.format() != ObjectFormat::Fatbin {
        p.enumerant(object.format()).text(" = ");
    }
    p.attr(object.object()).text(">");
}

/// `@name <handler> {attributes} [objects]`.
fn parse_binary(p: &mut Parser, state: &mut OpState) -> Result {
    p.prop(state, Binary::PROPS.sym_name)?;
    if p.at("<") {
        p.between("<", ">", |p| p.prop(state, Binary::PROPS.offloading_handler))?;
    } else {
        state.set(p.cx, Binary::PROPS.offloading_handler, Some(SelectObject::make(p.cx, None)));
    }
    p.attr_dict(state)?;
    p.prop(state, Binary::PROPS.object_attrs)
}

fn print_binary(p: &mut Printer, op: OpRef) {
    let binary = Binary(op);
    let default = SelectObject::make(p.cx, None);
    p.text(" ").symbol(binary.sym_name()).text(" ");
    if let Some(handler) = binary.offloading_handler().filter(|&handler| handler != default) {
        p.text("<").attr(handler).text(">");
    }
    p.attr_dict(op, &["sym_name", "offloadingHandler", "objects"]);
    p.text(" ").prop(op, Binary::PROPS.object_attrs);
}
