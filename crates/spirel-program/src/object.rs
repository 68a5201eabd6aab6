//! One kernel at one workgroup size, as a `#gpu.object`.

use spirel_dialects::gpu::{self, KernelMetadata, KernelTable, ObjectFormat};
use spirel_ir::{Attr, Context, Result, Type, ensure};
use spirel_spirv::TargetEnvAttr;
use spirel_words::reflect::{self, ArgumentKind};
use spirel_words::{Checksum, shader};

use crate::Kernel;
use crate::catalog::DESCRIPTION;

/// The property that holds the kernel's reflection, as in version 1 of that JSON.
const REFLECTION: &str = "spirel.reflection";
/// The property that holds the checksum of the binary and then the reflection.
const CHECKSUM: &str = "spirel.checksum";

/// A binary with one entry point, and how to launch that.
pub struct Compiled {
    pub words: Vec<u32>,
    pub reflection: reflect::Kernel,
}

impl Compiled {
    /// The object that stores it. `vce` is the `#spirv.vce` of its binary.
    pub fn to_object(&self, cx: &Context, kernel: &Kernel, vce: Attr) -> Attr {
        self.to_named_object(cx, &kernel.name, &kernel.inputs, kernel.description, vce)
    }

    /// The same for a kernel that is in no catalog.
    pub fn to_named_object(
        &self,
        cx: &Context,
        name: &str,
        inputs: &[Type],
        description: Option<&str>,
        vce: Attr,
    ) -> Attr {
        let bytes: Vec<u8> = self.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let json = serde_json::to_string(&self.reflection).expect("its keys are strings");
        let checksum = Checksum::of(&bytes).and(json.as_bytes());
        let properties = cx.dict([
            cx.named(CHECKSUM, cx.int(Type::I64, checksum.0.cast_signed())),
            cx.named(REFLECTION, cx.string(&json)),
        ]);

        let name = cx.string(name);
        let signature = cx.function_type(inputs, &[]);
        let notes = description.map(|text| cx.dict([cx.named(DESCRIPTION, cx.string(text))]));
        let table =
            KernelTable::make(cx, &[KernelMetadata::make(cx, name, signature, None, notes)]);
        let target = TargetEnvAttr::of(cx, vce);
        let code = cx.byte_string(&bytes);
        gpu::Object::make(cx, target, Some(properties), Some(table), ObjectFormat::Binary, code)
    }
}

/// The objects of `binary` that spirel has stored, each with its kernel.
pub(crate) fn stored_kernels<'a>(
    binary: gpu::Binary<'a>,
) -> impl Iterator<Item = (gpu::Object<'a>, KernelMetadata<'a>)> {
    let with_kernel = move |object: gpu::Object<'a>| {
        object.property(REFLECTION)?;
        let &[only] = KernelTable::get(binary.cx(), object.kernels()?)?.kernels() else {
            return None;
        };
        Some((object, KernelMetadata::get(binary.cx(), only)?))
    };
    binary.objects().filter_map(with_kernel)
}

/// `kernel`, which `binary` stores, at each of its workgroup sizes.
pub fn stored_variants(binary: gpu::Binary, kernel: &Kernel) -> Result<Vec<Compiled>> {
    let cx = binary.cx();
    let name = cx.string(&kernel.name);
    let mut variants = Vec::new();
    for (object, _) in stored_kernels(binary).filter(|(_, metadata)| metadata.name() == name) {
        let json = object.property(REFLECTION).and_then(|json| json.as_bytes(cx)).unwrap_or(b"");
        let checksum = Checksum::of(object.bytes()).and(json);
        let stored = object.property(CHECKSUM).and_then(|number| number.as_int(cx));
        // A driver would run whatever it is given.
        ensure!(
            stored == Some(checksum.0.cast_signed()),
            binary,
            "is damaged: its checksum differs"
        );
        let reflection = serde_json::from_slice(json).map_err(|error| {
            binary.error(format!("has a reflection that cannot be read: {error}"))
        })?;
        ensure!(
            describes(cx, &reflection, &kernel.inputs),
            binary,
            "has a reflection that does not fit the arguments of @{}",
            kernel.name
        );
        variants.push(Compiled { words: shader::words_of(object.bytes()), reflection });
    }
    Ok(variants)
}

/// Whether a host can pass values of `types` as `reflection` says.
fn describes(cx: &Context, reflection: &reflect::Kernel, types: &[Type]) -> bool {
    /// Far more than any device has.
    const MOST_PUSH_CONSTANT_BYTES: u32 = 1 << 16;
    let fits = |(argument, ty): (&reflect::Argument, &Type)| {
        let is_memref = ty.as_memref(cx).is_some();
        is_memref == (argument.kind != ArgumentKind::Scalar)
            && argument.scalar_bits.is_power_of_two()
            && argument.scalar_bits <= 64
    };
    reflection.push_constant_bytes <= MOST_PUSH_CONSTANT_BYTES
        && reflection.arguments.len() == types.len()
        && reflection.arguments.iter().zip(types).all(fits)
}
