//! A binary and its reflection as a stored kernel, which the runtime knows how to launch.

use std::sync::Arc;

use spirel_dialects::gpu;
use spirel_ir::text::{Parser, parse_fragment};
use spirel_ir::types::Shape;
use spirel_ir::{Builder, Context, DYNAMIC, Source, Type};
use spirel_program::Compiled;
use spirel_words::shader::{Descriptor, Shader};

use crate::reflect::{Argument, ArgumentKind, Extent, Kernel, Place, Reflection};
use crate::{Error, ErrorKind, Module, ReadOptions, Result};

fn misfit(message: impl std::fmt::Display) -> Error {
    Error::new(message).with_kind(ErrorKind::Argument)
}

/// The kernel that has this entry point, name or `module::name`, or without one the only kernel.
pub(super) fn find_kernel<'r>(
    reflection: &'r Reflection,
    wanted: Option<&str>,
) -> Result<&'r Kernel> {
    if let Some(kernel) = wanted.and_then(|wanted| reflection.kernel(wanted)) {
        return Ok(kernel);
    }
    let is_wanted = |kernel: &&Kernel| {
        wanted.is_none_or(|it| {
            it == kernel.name || it == format!("{}::{}", kernel.module, kernel.name)
        })
    };
    match reflection.kernels.iter().filter(is_wanted).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        _ => {
            let names: Vec<_> =
                reflection.kernels.iter().map(|it| it.entry_point.as_str()).collect();
            Err(misfit(format!("name one of the reflection's entry points: {}", names.join(", "))))
        }
    }
}

/// A module whose only kernel is `kernel`, by the name of its entry point. `shader` is `words`.
pub(super) fn module_of(words: &[u32], shader: &Shader, kernel: &Kernel) -> Result<Module> {
    check_fit(shader, kernel)?;
    let cx = &ReadOptions::default().context();
    let type_at = |(position, argument)| {
        type_of(cx, argument).ok_or_else(|| {
            misfit(format!("the reflection gives argument {position} a type that no array has"))
        })
    };
    let inputs: Vec<Type> =
        kernel.arguments.iter().enumerate().map(type_at).collect::<Result<_>>()?;

    // What it needs of a device is read from the binary itself.
    let vce =
        parse_fragment(cx, "#spirv.vce<v1.0, [Shader], []>", Parser::attr).expect("it is valid");
    let compiled = Compiled { words: words.to_vec(), reflection: kernel.clone() };
    let object = compiled.to_named_object(cx, &kernel.entry_point, &inputs, None, vce);
    let mut ir = spirel_ir::Module::empty(cx);
    let body = ir.contents_mut();
    let block = body.entry().expect("a module has its block").id;
    let handler = Some(gpu::SelectObject::make(cx, None));
    gpu::Binary::build(
        &mut Builder::at_end(cx, body, block),
        cx.string("binary"),
        handler,
        &[object],
    );
    Ok(Module { ir, source: Arc::new(Source::new("<binary>", "")) })
}

/// A driver may crash on a binding or a push constant that the launch does not supply.
fn check_fit(shader: &Shader, kernel: &Kernel) -> Result<()> {
    let name = &kernel.entry_point;
    let differs =
        |what: String| misfit(format!("the reflection is not that of this binary: {what}"));
    let entry = shader
        .entry_point(name)
        .ok_or_else(|| differs(format!("that has no entry point {name}")))?;
    let is_image =
        |it: &Argument| matches!(it.kind, ArgumentKind::SampledImage | ArgumentKind::StorageImage);
    let arguments = kernel.arguments.iter().map(|it| (it.place, is_image(it)));
    let uniform =
        kernel.push_constant_binding.map(|it| Place::Binding { set: it.set, binding: it.binding });
    let others = kernel.arguments.iter().flat_map(open_extents).chain(uniform);
    let supplied: Vec<_> = arguments.chain(others.map(|place| (place, false))).collect();
    for used in entry.bindings.iter().filter(|used| used.descriptor != Descriptor::Sampler) {
        let fills = |&(place, is_image): &(Place, bool)| {
            entry.binding_at(place).is_some_and(|found| std::ptr::eq(found, used))
                && is_image == used.descriptor.image().is_some()
        };
        if !supplied.iter().any(fills) {
            return Err(differs(format!(
                "no argument fits binding {} of set {}",
                used.binding, used.set
            )));
        }
    }
    let pushed = entry.push_constants.as_ref().map_or(0, |block| block.bytes);
    if pushed > kernel.push_constant_bytes.into() {
        return Err(differs(format!("{name} has {pushed} bytes of push constants")));
    }
    Ok(())
}

/// Where the sizes, strides and offset go that `argument` leaves open.
fn open_extents(argument: &Argument) -> impl Iterator<Item = Place> {
    let layout = argument.layout.iter().flat_map(|it| it.strides.iter().chain([&it.offset]));
    argument.shape.iter().chain(layout).filter_map(|extent| match *extent {
        Extent::Dynamic(place) => Some(place),
        _ => None,
    })
}

/// A type whose values are passed as `argument` is.
fn type_of(cx: &Context, argument: &Argument) -> Option<Type> {
    let mut element =
        parse_fragment(cx, &argument.scalar, Parser::ty).ok().filter(|ty| ty.is_scalar(cx))?;
    if !argument.element_shape.is_empty() {
        let lanes = argument
            .element_shape
            .iter()
            .map(|&size| i64::try_from(size).ok().filter(|&size| size > 0));
        element = cx.vector_type(&lanes.collect::<Option<Shape>>()?, element);
    }
    if argument.kind == ArgumentKind::Scalar {
        return Some(element);
    }
    let number =
        |extent: &Extent| if let Extent::Static(number) = *extent { number } else { DYNAMIC };
    let shape: Shape = argument.shape.iter().map(number).collect();
    let layout = match &argument.layout {
        Some(layout) if layout.strides.len() != shape.len() => return None,
        Some(layout) => {
            let strides: Shape = layout.strides.iter().map(number).collect();
            Some(cx.strided_layout(number(&layout.offset), &strides))
        }
        None => None,
    };
    let is_valid = shape.iter().all(|&size| size >= 0 || size == DYNAMIC);
    is_valid.then(|| cx.memref_type(&shape, element, layout, None))
}
