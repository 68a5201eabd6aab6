//! The Vulkan loader and an instance, which can collect what shaders print.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, OnceLock};

use ash::{Entry, ext, khr, vk};

use crate::{Error, Result, lock};

/// It implements `NonSemantic.DebugPrintf`; drivers ignore those instructions.
pub(crate) const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The newest version whose rules this crate follows.
pub(crate) const API_VERSION: u32 = vk::make_api_version(0, 1, 4, 0);

pub(crate) struct Instance {
    pub entry: &'static Entry,
    pub raw: ash::Instance,
    printer: Option<Printer>,
}

struct Printer {
    loader: ext::debug_utils::Instance,
    messenger: vk::DebugUtilsMessengerEXT,
    text: Arc<Mutex<String>>,
}

/// The loader stays open for good, because some drivers' threads outlive their instance.
fn entry() -> Result<&'static Entry> {
    static ENTRY: OnceLock<std::result::Result<Entry, String>> = OnceLock::new();
    let entry = ENTRY.get_or_init(|| {
        #[cfg(target_os = "linux")]
        expose_math_library();
        // SAFETY: this runs the initializers of the system's Vulkan loader, which we have to trust.
        unsafe { Entry::load() }.map_err(|error| error.to_string())
    });
    entry.as_ref().map_err(|reason| Error::NoDriver(reason.clone()))
}

/// lavapipe's compiled kernels call C's math functions, which it looks for among the process's
/// global symbols. Where the program does not link them itself, it would call a null pointer.
#[cfg(target_os = "linux")]
fn expose_math_library() {
    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};
    // SAFETY: it is part of the system's C library, and is never closed.
    let library = unsafe { Library::open(Some("libm.so.6"), RTLD_LAZY | RTLD_GLOBAL) };
    // A C library that has no such file holds the functions itself.
    std::mem::forget(library);
}

impl Instance {
    /// With `prints`, a new instance that collects shaders' output if the layer for that is
    /// installed. Otherwise one for the whole process, since each new one loads the drivers again.
    pub fn get(prints: bool) -> Result<Arc<Self>> {
        static SHARED: Mutex<Option<Arc<Instance>>> = Mutex::new(None);
        if prints {
            return Self::new(true).map(Arc::new);
        }
        match &mut *lock(&SHARED) {
            Some(shared) => Ok(Arc::clone(shared)),
            empty => Ok(Arc::clone(empty.insert(Arc::new(Self::new(false)?)))),
        }
    }

    fn new(prints: bool) -> Result<Self> {
        let entry = entry()?;
        let prints = prints && has_printf_layer(entry)?;
        let application = vk::ApplicationInfo::default().api_version(API_VERSION);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut extensions = Vec::new();
        let mut features = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::DEBUG_PRINTF])
            .disabled_validation_features(&[vk::ValidationFeatureDisableEXT::CORE_CHECKS]);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if prints {
            extensions
                .extend([ext::debug_utils::NAME, ext::validation_features::NAME].map(CStr::as_ptr));
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        // The loader lists MoltenVK and its like only on request. To ask it first whether it knows
        // that request would load all drivers once more.
        let with_portability =
            [&extensions[..], &[khr::portability_enumeration::NAME.as_ptr()]].concat();
        let all_drivers = (info.enabled_extension_names(&with_portability))
            .flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        // SAFETY: everything that `info` points to outlives the call.
        let create = |info| unsafe { entry.create_instance(&info, None) };
        let raw = match create(all_drivers) {
            Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) => {
                create(info.enabled_extension_names(&extensions))
            }
            created => created,
        };
        let raw = raw.map_err(|error| Error::NoDriver(error.to_string()))?;
        let mut instance = Self { entry, raw, printer: None };
        if prints {
            instance.printer = Some(Printer::new(entry, &instance.raw)?);
        }
        Ok(instance)
    }

    /// One structure of the properties of `physical`, whose version or extensions must have it.
    pub fn properties<T>(&self, physical: vk::PhysicalDevice) -> T
    where
        T: Default + vk::ExtendsPhysicalDeviceProperties2,
    {
        let mut properties = T::default();
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut properties);
        // SAFETY: `physical` belongs to this instance, and has Vulkan 1.1.
        unsafe { self.raw.get_physical_device_properties2(physical, &mut chain) };
        properties
    }

    /// What shaders have printed since the last call, or `None` if it is not collected.
    pub fn take_printed(&self) -> Option<String> {
        let text = &self.printer.as_ref()?.text;
        Some(std::mem::take(&mut lock(text)))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: a device owns its instance, so no other child of the instance is left.
        unsafe {
            if let Some(printer) = &self.printer {
                printer.loader.destroy_debug_utils_messenger(printer.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

fn has_printf_layer(entry: &Entry) -> Result<bool> {
    // SAFETY: the call has no preconditions.
    let layers = unsafe { entry.enumerate_instance_layer_properties() }?;
    Ok(layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER)))
}

impl Printer {
    fn new(entry: &Entry, instance: &ash::Instance) -> Result<Self> {
        let loader = ext::debug_utils::Instance::new(entry, instance);
        let text = Arc::new(Mutex::new(String::new()));
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::INFO)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(collect))
            .user_data(Arc::as_ptr(&text).cast_mut().cast());
        // SAFETY: `text` is dropped only after the messenger is destroyed.
        let messenger = unsafe { loader.create_debug_utils_messenger(&info, None) }?;
        Ok(Self { loader, messenger, text })
    }
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    text: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid callback data, and the pointer that `Printer::new` registered.
    let (id, message, text) = unsafe {
        (
            (*data).message_id_name_as_c_str(),
            (*data).message_as_c_str(),
            &*text.cast::<Mutex<String>>(),
        )
    };
    if let (Some(id), Some(message)) = (id, message)
        && id.to_bytes().ends_with(b"DEBUG-PRINTF")
    {
        let mut text = lock(text);
        text.push_str(without_preamble(&message.to_string_lossy()));
    }
    vk::FALSE
}

/// The layer puts its own words before the shader's, differently from release to release.
fn without_preamble(message: &str) -> &str {
    let after_id = || Some(message.split_once("| MessageID = ")?.1.split_once(" | ")?.1);
    message.split_once("DebugPrintf:\n").map(|(_, text)| text).or_else(after_id).unwrap_or(message)
}
