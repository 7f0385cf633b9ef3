//! The Vulkan instance, and the validation layer's messages.

use std::ffi::{CStr, c_char, c_void};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ash::{ext, khr, vk};

use crate::gpu::VkResultExt;
use crate::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
pub(super) const DRIVER_ADVICE: &str = if cfg!(target_os = "macos") {
    "install the Vulkan SDK, or Homebrew's vulkan-loader and molten-vk"
} else if cfg!(windows) {
    "install your GPU's latest driver"
} else {
    "install your GPU's Vulkan driver, or the software one \
    (Debian and Ubuntu: libvulkan1 and mesa-vulkan-drivers)"
};
/// Homebrew on Apple silicon; Homebrew on Intel and the SDK's system-wide install; MacPorts.
const MACOS_PREFIXES: [&str; 3] = ["/opt/homebrew", "/usr/local", "/opt/local"];

/// Every warning and error of the validation layer. It outlives the instance, to hear of leaks.
#[derive(Clone, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    /// Fails if there has been any message.
    pub fn check(&self) -> Result<()> {
        let messages = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        messages.first().map_or(Ok(()), |first| {
            Err(Error::device(format!(
                "{} validation messages; the first: {first}",
                messages.len()
            )))
        })
    }
}

pub struct Instance {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    messenger: vk::DebugUtilsMessengerEXT,
    _log: Option<ValidationLog>,
}

impl Instance {
    /// With a log, the validation layer runs, synchronisation checks included.
    pub fn new(window_extensions: &[*const c_char], log: Option<&ValidationLog>) -> Result<Self> {
        let entry = load()?;
        let (mut extensions, mut layers) = (window_extensions.to_vec(), Vec::new());
        let application = vk::ApplicationInfo::default()
            .application_name(c"orogen")
            .api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: the entry is loaded.
        let offered =
            unsafe { entry.enumerate_instance_extension_properties(None) }.unwrap_or_default();
        if offered
            .iter()
            .any(|it| it.extension_name_as_c_str() == Ok(khr::portability_enumeration::NAME))
        {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features =
            vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        if log.is_some() {
            layers.push(VALIDATION_LAYER.as_ptr());
            extensions
                .extend([ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()]);
            info = info.push_next(&mut features);
        }
        let info = info.enabled_extension_names(&extensions).enabled_layer_names(&layers);
        // SAFETY: all that `info` points to outlives the call.
        let instance = unsafe { entry.create_instance(&info, None) }.map_err(explain)?;
        let mut this = Self { entry, instance, messenger: Default::default(), _log: log.cloned() };
        if let Some(log) = log {
            this.listen(log)?;
        }
        Ok(this)
    }

    fn listen(&mut self, log: &ValidationLog) -> Result<()> {
        use vk::{
            DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type,
        };
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(hear))
            .user_data(Arc::as_ptr(&log.0).cast_mut().cast());
        // SAFETY: the extension is enabled, and `self` keeps the log alive.
        let messenger = unsafe { self.debug_utils().create_debug_utils_messenger(&info, None) };
        self.messenger = messenger.or_fail("listen to the validation layer")?;
        Ok(())
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.instance)
    }

    pub fn surfaces(&self) -> khr::surface::Instance {
        khr::surface::Instance::new(&self.entry, &self.instance)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: whatever was made from the instance holds it, and so is gone.
        unsafe {
            if self.messenger != Default::default() {
                self.debug_utils().destroy_debug_utils_messenger(self.messenger, None);
            }
            self.instance.destroy_instance(None);
        }
    }
}

/// The loader on the system's search path, or else in one of the places that the path leaves out.
fn load() -> Result<ash::Entry> {
    let sdk = std::env::var_os("VULKAN_SDK").map(PathBuf::from);
    let others = other_loaders(std::env::consts::OS, sdk.as_deref());
    // SAFETY: these are Vulkan loaders, which are meant to be loaded.
    let loaded = unsafe {
        ash::Entry::load().or_else(|cause| {
            others.iter().find_map(|path| ash::Entry::load_from(path).ok()).ok_or(cause)
        })
    };
    loaded.map_err(|cause| Error::device(format!("no Vulkan loader ({cause}); {DRIVER_ADVICE}")))
}

/// Only macOS has no loader of its own, and does not search where one gets installed.
fn other_loaders(os: &str, sdk: Option<&Path>) -> Vec<PathBuf> {
    if os != "macos" {
        return Vec::new();
    }
    // A relative one would load a library from whichever folder the program is run in.
    let sdk = sdk.filter(|sdk| sdk.has_root());
    let prefixes = sdk.into_iter().chain(MACOS_PREFIXES.map(Path::new));
    prefixes.map(|prefix| prefix.join("lib/libvulkan.1.dylib")).collect()
}

fn explain(error: vk::Result) -> Error {
    Error::device(match error {
        vk::Result::ERROR_LAYER_NOT_PRESENT => "the Vulkan validation layer is not installed \
            (Debian and Ubuntu: vulkan-validationlayers)"
            .to_owned(),
        _ => format!("no usable Vulkan driver ({error:?}); {DRIVER_ADVICE}"),
    })
}

unsafe extern "system" fn hear(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `listen` gave it.
    let (message, log) =
        unsafe { ((*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    let message = message.unwrap_or_default().to_string_lossy().into_owned();
    log.lock().unwrap_or_else(PoisonError::into_inner).push(message);
    vk::FALSE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_macos_the_loader_is_sought_in_the_sdk_and_then_in_package_managers_folders() {
        let sdk = Path::new("/Users/me/VulkanSDK/1.4.321.0/macOS");
        let loaders = other_loaders("macos", Some(sdk));
        assert_eq!(loaders[0], sdk.join("lib/libvulkan.1.dylib"));
        assert_eq!(loaders[1], Path::new("/opt/homebrew/lib/libvulkan.1.dylib"));
        assert_eq!(loaders[2], Path::new("/usr/local/lib/libvulkan.1.dylib"));
        assert_eq!(other_loaders("macos", None), loaders[1..]);
        assert_eq!(other_loaders("macos", Some(Path::new(""))), loaders[1..]);
        assert!(other_loaders("linux", Some(sdk)).is_empty());
    }
}
