//! Where each argument of a kernel goes. `docs/compiling.md` states these rules for users.

use spirel_ir::grammar::StorageClass;
use spirel_ir::types::{MemRefType, Shape};
use spirel_ir::{Attr, Context, DYNAMIC, Type, TypeData};
use spirel_spirv::{INTERFACE_VAR_ABI, InterfaceVarAbi};
use spirel_words::describe;
use spirel_words::reflect::{Argument, ArgumentKind, Extent, Place};

use crate::views::{static_layout, storage_class};

/// How arguments reach a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// Each argument at a binding.
    Bindings,
    /// The same, but scalars in push constants.
    PushConstants,
    /// Each argument as a parameter, as OpenCL has it.
    Parameters,
}

/// How a host passes the arguments of one kernel.
pub struct Plan {
    /// One for each argument in the source.
    pub arguments: Vec<Argument>,
    pub push_constant_bytes: u32,
}

/// Why an argument cannot be passed.
pub struct Unpassable {
    pub position: usize,
    pub reason: String,
}

/// Hands out the places that are not bindings.
struct Places {
    convention: Convention,
    push_constant_bytes: u32,
    /// The number of the next parameter after the kernel's own.
    next_parameter: u32,
}

impl Convention {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Bindings => "bindings",
            Self::PushConstants => "push-constants",
            Self::Parameters => "parameters",
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        let all = [Self::Bindings, Self::PushConstants, Self::Parameters];
        all.into_iter().find(|convention| convention.name() == name)
    }

    /// The storage class of the buffers that a host passes.
    pub(super) fn buffer_class(self) -> StorageClass {
        match self {
            Self::Bindings | Self::PushConstants => StorageClass::StorageBuffer,
            Self::Parameters => StorageClass::CrossWorkgroup,
        }
    }
}

impl Plan {
    /// `arg_attrs` has a dictionary for each of `types`, or is empty.
    pub(super) fn new(
        cx: &Context,
        types: &[Type],
        arg_attrs: &[Attr],
        convention: Convention,
    ) -> Result<Self, Unpassable> {
        let mut places =
            Places { convention, push_constant_bytes: 0, next_parameter: types.len() as u32 };
        let mut arguments = Vec::with_capacity(types.len());
        for (position, &ty) in types.iter().enumerate() {
            let abi = (arg_attrs.get(position))
                .and_then(|attrs| InterfaceVarAbi::get(cx, attrs.entry(cx, INTERFACE_VAR_ABI)?));
            let argument = places.argument(cx, position as u32, ty, abi);
            arguments.push(argument.map_err(|reason| Unpassable { position, reason })?);
        }
        Ok(Self { arguments, push_constant_bytes: places.push_constant_bytes })
    }

    /// The bindings of set 0 that no argument has, from `first` on, or from the last argument's.
    pub(super) fn free_bindings(&self, first: u32) -> impl Iterator<Item = u32> {
        let is_free = |&binding: &u32| {
            self.arguments.iter().all(|it| it.place != Place::Binding { set: 0, binding })
        };
        (first.max(self.arguments.len() as u32)..).filter(is_free)
    }
}

impl Places {
    fn argument(
        &mut self,
        cx: &Context,
        position: u32,
        ty: Type,
        abi: Option<InterfaceVarAbi>,
    ) -> Result<Argument, String> {
        let place = match (self.convention, abi) {
            (Convention::Parameters, _) => Place::Parameter(position),
            (_, Some(abi)) => {
                Place::Binding { set: abi.descriptor_set() as u32, binding: abi.binding() as u32 }
            }
            (_, None) => Place::Binding { set: 0, binding: position },
        };
        let memref = ty.as_memref(cx);
        let element = memref.map_or(ty, |memref| memref.element);
        let mut argument = describe_element(cx, element, ArgumentKind::Scalar, place).ok_or(
            "it must be a number, a vector or a ranked memref of those, \
             with 1, 2, 4, 8, 16, 32 or 64 bits a number",
        )?;

        let stated_class = match memref {
            Some(memref) => storage_class(cx, memref.space),
            None => abi.and_then(InterfaceVarAbi::storage_class),
        };
        let is_buffer = matches!(
            stated_class,
            None | Some(StorageClass::StorageBuffer | StorageClass::CrossWorkgroup)
        );
        match (memref, stated_class) {
            (Some(_), Some(StorageClass::Image)) if self.convention == Convention::Parameters => {
                return Err("images are supported on Vulkan only".to_owned());
            }
            (Some(memref), Some(StorageClass::Image)) => {
                argument.kind = ArgumentKind::SampledImage;
                argument.shape = self.extents(&image_shape(cx, memref)?);
            }
            (_, Some(class)) if !is_buffer => {
                return Err(format!("a host cannot pass it in the storage class {class:?}"));
            }
            (Some(memref), _) => {
                argument.kind = ArgumentKind::Buffer;
                argument.shape = self.extents(&memref.shape);
                if let Some(layout) = memref.layout.and_then(|_| static_layout(cx, memref)) {
                    let strides = self.extents(&layout.strides);
                    argument.layout = Some(describe::layout(self.extent(layout.offset), strides));
                }
            }
            (None, _) => {
                let is_free_scalar = abi.is_none() && argument.element_shape.is_empty();
                if self.convention == Convention::PushConstants && is_free_scalar {
                    argument.place = self.push_constant(argument.scalar_bits);
                }
            }
        }
        Ok(argument)
    }

    fn extents(&mut self, numbers: &[i64]) -> Vec<Extent> {
        numbers.iter().map(|&number| self.extent(number)).collect()
    }

    /// A size, a stride or an offset. The host passes one that the type leaves open.
    fn extent(&mut self, number: i64) -> Extent {
        if number != DYNAMIC {
            return Extent::Static(number);
        }
        if self.convention != Convention::Parameters {
            return Extent::Dynamic(self.push_constant(32));
        }
        let place = Place::Parameter(self.next_parameter);
        self.next_parameter += 1;
        Extent::Dynamic(place)
    }

    /// A number takes whole words, so that reading it needs no 8- or 16-bit storage, and is
    /// aligned to its size.
    fn push_constant(&mut self, bits: u32) -> Place {
        let bytes = bits.max(32) / 8;
        let start = self.push_constant_bytes.next_multiple_of(bytes);
        self.push_constant_bytes = start + bytes;
        Place::PushConstant(start)
    }
}

/// An argument that is one element of the type `element`, if a host can supply that.
pub fn describe_element(
    cx: &Context,
    element: Type,
    kind: ArgumentKind,
    place: Place,
) -> Option<Argument> {
    let (scalar, element_shape) = match element.data(cx) {
        TypeData::Complex(part) => (*part, vec![2]),
        TypeData::Vector { shape, scalable: 0, element } => {
            (*element, shape.iter().map(|&size| size as u64).collect())
        }
        _ => (element, Vec::new()),
    };
    let scalar_bits = match scalar {
        Type::INDEX => 32,
        Type::I1 => 8,
        _ => scalar.bit_width(cx).filter(|bits| matches!(bits, 2 | 4 | 8 | 16 | 32 | 64))?,
    };
    let name = scalar.float_kind(cx).map_or_else(|| cx.show(scalar), |it| it.name().to_owned());
    let mut argument = describe::argument(kind, place, name, scalar_bits);
    argument.element_shape = element_shape;
    Some(argument)
}

/// The shape of the image that holds a memref: its own, or the permuted one that its layout stores.
pub(super) fn image_shape(cx: &Context, memref: &MemRefType) -> Result<Shape, String> {
    if !(1..=3).contains(&memref.rank()) {
        return Err("an image has 1 to 3 dimensions".to_owned());
    }
    let Some(layout) = memref.layout else { return Ok(memref.shape.clone()) };
    let is_permutation = memref.strides(cx).is_none() && static_layout(cx, memref).is_some();
    match layout.as_map(cx) {
        Some(map) if is_permutation && memref.has_static_shape() => {
            let dims = map.results.iter().filter_map(|result| result.as_dim(cx));
            Ok(dims.map(|dim| memref.shape[dim as usize]).collect())
        }
        _ => Err("an image's only layouts are permutations of a static shape".to_owned()),
    }
}
