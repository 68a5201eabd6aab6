//! Lists all that the crate exports, and compares that with `surface.txt`.
//!
//! What is released has to keep working, so lines may be added but none changed or removed.
//! `UPDATE_API=1 cargo test --test api` rewrites the file.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use quote::{ToTokens, quote};
use regex_lite::Regex;
use syn::{Attribute, Fields, ImplItem, Item, Macro, Visibility};

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/surface.txt");

/// The one file of another crate that is exported, and that whole.
const REFLECTION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../spirel-words/src/reflect.rs");

/// A source file, with the public module that its items are exported from.
struct File {
    module: String,
    items: Vec<Item>,
}

#[test]
fn the_public_api_is_that_of_the_snapshot() {
    let files = files();
    let lines: BTreeSet<_> = files
        .iter()
        .flat_map(|file| {
            file.exports(&files).into_iter().map(|line| format!("{}: {line}", file.module))
        })
        .collect();
    if env::var_os("UPDATE_API").is_some() {
        fs::write(SNAPSHOT, lines.iter().map(|line| line.clone() + "\n").collect::<String>())
            .unwrap();
    }
    let known: BTreeSet<_> =
        fs::read_to_string(SNAPSHOT).unwrap().lines().map(str::to_owned).collect();
    let removed = &known - &lines;
    let added = &lines - &known;
    assert!(removed.is_empty(), "this breaks users, since these are gone: {removed:#?}");
    assert!(added.is_empty(), "if these are meant to be public, set UPDATE_API=1: {added:#?}");
}

#[test]
fn nothing_of_another_crate_is_exported() {
    let files = files();
    for file in &files {
        assert_eq!(file.leaks(&files), [""; 0], "in {}", file.module);
    }
}

#[test]
fn a_leak_is_found_however_it_is_named() {
    let source = "use spirel_ir::{def::OpDef as Def, Context};
        pub use spirel_ir::Loc;
        pub struct Tidy(Context);
        pub struct Leaky { pub cx: Context }
        impl Tidy { pub fn def(&self) -> &Def {} }
        impl From<smallvec::SmallVec<[u8; 1]>> for Tidy {}";
    let files = [File { module: String::new(), items: syn::parse_file(source).unwrap().items }];
    assert_eq!(files[0].leaks(&files).len(), 4);
}

fn files() -> Vec<File> {
    let mut files = Vec::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/lib.rs"), "spirel", &mut files);
    read(Path::new(REFLECTION), "spirel::reflect", &mut files);
    files
}

fn read(path: &Path, module: &str, files: &mut Vec<File>) {
    let mut items = syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap().items;
    items.retain(|item| !text(item).starts_with("pub use spirel_words::reflect::*"));
    for item in &items {
        let Item::Mod(inner @ syn::ItemMod { content: None, ident, .. }) = item else { continue };
        let places = [format!("{ident}.rs"), format!("{ident}/mod.rs")];
        let place =
            places.iter().map(|place| path.with_file_name(place)).find(|place| place.exists());
        let suffix = if is_public(&inner.vis) { format!("::{ident}") } else { String::new() };
        read(&place.unwrap(), &format!("{module}{suffix}"), files);
    }
    files.push(File { module: module.to_owned(), items });
}

impl File {
    fn exports(&self, all: &[File]) -> Vec<String> {
        let siblings = all.iter().filter(|file| [&self.module, "spirel"].contains(&&*file.module));
        let types: Vec<_> = siblings.flat_map(|file| &file.items).filter_map(public_type).collect();
        self.items.iter().flat_map(|item| describe(item, &types)).collect()
    }

    /// The exports that name something of a crate other than `std`, and `serde` for reflection.
    fn leaks(&self, all: &[File]) -> Vec<String> {
        let is_foreign =
            |root: &str| !["std", "fmt", "crate", "self", "super", "serde"].contains(&root);
        let imports = self.items.iter().filter(|item| matches!(item, Item::Use(_))).map(text);
        let foreign: Vec<_> = imports
            .filter(|import| matches(r"^use (\w+)", import).into_iter().any(is_foreign))
            .flat_map(|import| {
                matches(r"(\w+)[,};]", &import).into_iter().map(str::to_owned).collect::<Vec<_>>()
            })
            .collect();
        let mut exports = self.exports(all);
        exports.retain(|line| {
            let roots = matches(r"(?:^|[^\w:])([a-z]\w*)::", line);
            roots.into_iter().any(|root| is_foreign(root) && root != "sealed")
                || matches(r"(?:^|[^\w:])([A-Z]\w*)", line)
                    .iter()
                    .any(|name| foreign.iter().any(|other| other == name))
        });
        exports
    }
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn public_type(item: &Item) -> Option<String> {
    match item {
        Item::Struct(syn::ItemStruct { vis, ident, .. })
        | Item::Enum(syn::ItemEnum { vis, ident, .. })
        | Item::Trait(syn::ItemTrait { vis, ident, .. }) => {
            is_public(vis).then(|| ident.to_string())
        }
        _ => None,
    }
}

/// A line for each thing of `item` that users can name. `types` are the public types and traits.
fn describe(item: &Item, types: &[String]) -> Vec<String> {
    match item {
        Item::Struct(syn::ItemStruct { attrs, vis, ident, generics, fields, .. })
            if is_public(vis) =>
        {
            let is_opaque = fields.iter().any(|field| !is_public(&field.vis));
            let rest = is_opaque.then(|| quote!({ .. }));
            let head = declaration(attrs, quote!(struct #ident #generics #rest));
            let public = fields.iter().filter(|field| is_public(&field.vis));
            public.map(|field| format!("{ident}.{}", member(field))).chain([head]).collect()
        }
        Item::Enum(syn::ItemEnum { attrs, vis, ident, generics, variants, .. })
            if is_public(vis) =>
        {
            let variants = variants.iter().map(|variant| {
                let fields = variant.fields.iter().map(member).collect::<Vec<_>>().join(", ");
                match variant.fields {
                    Fields::Unit => format!("{ident}::{}", variant.ident),
                    _ => format!("{ident}::{}({fields})", variant.ident),
                }
            });
            variants.chain([declaration(attrs, quote!(enum #ident #generics))]).collect()
        }
        Item::Impl(block) => describe_impl(block, types),
        Item::Macro(item) => describe_macro(&item.mac, item.ident.as_ref()),
        Item::Fn(item) if is_public(&item.vis) => vec![declaration(&item.attrs, &item.sig)],
        Item::Mod(syn::ItemMod { attrs, vis, ident, .. }) if is_public(vis) => {
            vec![declaration(attrs, quote!(mod #ident))]
        }
        Item::Use(syn::ItemUse { vis, .. })
        | Item::Type(syn::ItemType { vis, .. })
        | Item::Trait(syn::ItemTrait { vis, .. })
        | Item::Const(syn::ItemConst { vis, .. })
        | Item::Static(syn::ItemStatic { vis, .. })
            if is_public(vis) =>
        {
            vec![text(item).replacen("pub ", "", 1)]
        }
        _ => Vec::new(),
    }
}

fn describe_impl(block: &syn::ItemImpl, types: &[String]) -> Vec<String> {
    let generics = &block.generics;
    let owner = text(&block.self_ty);
    let name = owner.split('<').next().unwrap_or_default();
    let is_known = |name: &str| types.iter().any(|known| known == name);
    if let Some((_, path, _)) = &block.trait_ {
        let head = format!("impl{} {} for {owner}", text(generics), text(path));
        let is_sealing = path.segments[0].ident == "sealed";
        return Vec::from_iter(
            (is_known(&text(path)) || is_known(name) && !is_sealing).then_some(head),
        );
    }
    let members = block.items.iter().filter(|_| is_known(name)).flat_map(|item| match item {
        ImplItem::Fn(item) if item.attrs.iter().any(is_hidden) => Vec::new(),
        ImplItem::Fn(item) if is_public(&item.vis) => vec![declaration(&item.attrs, &item.sig)],
        ImplItem::Const(syn::ImplItemConst { vis, ident, ty, .. }) if is_public(vis) => {
            vec![text(quote!(const #ident: #ty))]
        }
        ImplItem::Macro(item) => describe_macro(&item.mac, None),
        _ => Vec::new(),
    });
    members.map(|member| format!("{name} {member}")).collect()
}

/// Macros here are tables. A definition gives its signatures, and a use the head of each row.
fn describe_macro(call: &Macro, defined: Option<&syn::Ident>) -> Vec<String> {
    let (name, pattern) = match defined {
        Some(name) => (text(name), r"(?:pub )(fn [^{]*[^{ ])"),
        None => (text(&call.path), r"([^;= ][^;=]*?) =[^;]*;"),
    };
    let tokens = text(&call.tokens);
    matches(pattern, &tokens).iter().map(|found| format!("{name}! {found}")).collect()
}

fn member(field: &syn::Field) -> String {
    let name = field.ident.as_ref().map(|name| format!("{name}: "));
    name.unwrap_or_default() + &text(&field.ty)
}

/// `head`, and the attributes that users can count on.
fn declaration(attributes: &[Attribute], head: impl ToTokens) -> String {
    let is_promise = |attribute: &&Attribute| {
        ["derive", "non_exhaustive", "cfg"].iter().any(|name| attribute.path().is_ident(name))
    };
    attributes
        .iter()
        .filter(is_promise)
        .fold(text(head), |line, attribute| line + " " + &text(attribute))
}

/// Whether it is `#[doc(hidden)]`, which marks what only spirel's own crates call.
fn is_hidden(attr: &syn::Attribute) -> bool {
    matches!(&attr.meta, syn::Meta::List(list) if list.path.is_ident("doc") && list.tokens.to_string() == "hidden")
}

/// The tokens with no documentation, spaced much as `rustfmt` would.
fn text(tokens: impl ToTokens) -> String {
    let tidying = [
        (r#"# \[doc = "(?:[^"\\]|\\.)*"\] "#, ""),
        (r" ?(::|<) ?", "$1"),
        (r" ([,;:>)}])", "$1"),
        (r"([&#$({]) ", "$1"),
        (r"([\w>]) \(", "$1("),
        (r",\)", ")"),
        (r"\(mut self", "(self"),
    ];
    let tidy = |text: String, (pattern, replacement)| {
        Regex::new(pattern).unwrap().replace_all(&text, replacement).into_owned()
    };
    tidying.into_iter().fold(tokens.to_token_stream().to_string(), tidy)
}

/// The first group of each match.
fn matches<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern)
        .unwrap()
        .captures_iter(text)
        .map(|found| found.get(1).unwrap().as_str())
        .collect()
}
