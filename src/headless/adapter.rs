//! The physical devices, what each lacks, and which one to use.

use std::ffi::CStr;

use ash::{khr, vk};

use super::instance::{DRIVER_ADVICE, Instance};
use crate::advice::Setting;
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct Adapter {
    pub handle: vk::PhysicalDevice,
    pub name: String,
    pub driver: String,
    pub kind: vk::PhysicalDeviceType,
    pub api_version: u32,
    /// What the renderer needs and this device does not have.
    pub lacks: Vec<&'static str>,
    pub queue_family: u32,
    /// 0 for a queue that has no timestamps.
    pub timestamp_bits: u32,
    pub is_portability_subset: bool,
}

impl Adapter {
    /// All devices. With a surface, those that cannot present to it lack that.
    pub fn list(instance: &Instance, surface: Option<vk::SurfaceKHR>) -> Result<Vec<Self>> {
        // SAFETY: the instance is alive.
        let handles = unsafe { instance.instance.enumerate_physical_devices() }.unwrap_or_default();
        if handles.is_empty() {
            return Err(Error::device(format!("no Vulkan device was found; {DRIVER_ADVICE}")));
        }
        Ok(handles.into_iter().map(|handle| Self::inspect(instance, handle, surface)).collect())
    }

    /// The device with this index or this part of a name; by default the best that is usable.
    pub fn choose<'a>(adapters: &'a [Self], wish: Option<&str>) -> Result<&'a Self> {
        let index = wish
            .and_then(|wish| wish.parse::<usize>().ok())
            .filter(|&index| index < adapters.len());
        let part = wish.unwrap_or("").to_lowercase();
        let matches = |&(number, adapter): &(usize, &Self)| {
            index.map_or_else(
                || adapter.name.to_lowercase().contains(&part),
                |index| number == index,
            )
        };
        let candidates = adapters.iter().enumerate().filter(matches).map(|(_, adapter)| adapter);
        let best = candidates.min_by_key(|adapter| (!adapter.lacks.is_empty(), adapter.rank()));
        let cause = match best {
            Some(best) if best.lacks.is_empty() => return Ok(best),
            Some(Self { name, lacks, .. }) => {
                format!("{name} lacks {}, which a newer driver may have", lacks.join(" and "))
            }
            None => format!("no device matches '{}'", wish.unwrap_or("")),
        };
        let names: Vec<_> = adapters.iter().map(|adapter| adapter.name.as_str()).collect();
        let error = Error::device(format!("{cause}; the devices are {}", names.join(", ")));
        Err(error.advising("choose one with {}", [Setting::Device]))
    }

    /// What rules out each GPU, for when none is usable.
    pub(super) fn why_no_gpu(adapters: &[Self]) -> String {
        let gpus = adapters.iter().filter(|adapter| !adapter.is_software());
        let reasons: Vec<String> =
            gpus.map(|gpu| format!("{} lacks {}", gpu.name, gpu.lacks.join(" and "))).collect();
        if reasons.is_empty() {
            return "no GPU with a Vulkan driver was found".to_owned();
        }
        reasons.join("; ")
    }

    pub fn is_software(&self) -> bool {
        self.kind == vk::PhysicalDeviceType::CPU
    }

    fn rank(&self) -> u32 {
        match self.kind {
            vk::PhysicalDeviceType::DISCRETE_GPU => 0,
            vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
            vk::PhysicalDeviceType::CPU => 3,
            _ => 2,
        }
    }

    fn inspect(
        host: &Instance,
        handle: vk::PhysicalDevice,
        surface: Option<vk::SurfaceKHR>,
    ) -> Self {
        let instance = &host.instance;
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut features = vk::PhysicalDeviceVulkan13Features::default();
        // SAFETY: the handle is this instance's, and newer structs go only to devices that know them.
        let (properties, families, extensions) = unsafe {
            let properties = instance.get_physical_device_properties(handle);
            if properties.api_version >= vk::API_VERSION_1_3 {
                let mut more = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
                instance.get_physical_device_properties2(handle, &mut more);
                let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut features);
                instance.get_physical_device_features2(handle, &mut all);
            }
            let extensions =
                instance.enumerate_device_extension_properties(handle).unwrap_or_default();
            (properties, instance.get_physical_device_queue_family_properties(handle), extensions)
        };
        let offers = |name| extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
        // SAFETY: the surface is this instance's, and the family is the device's.
        let presents = |family, surface| unsafe {
            host.surfaces().get_physical_device_surface_support(handle, family, surface) == Ok(true)
        };
        let queue = (0..).zip(&families).find(|&(number, family)| {
            family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                && surface
                    .is_none_or(|surface| offers(khr::swapchain::NAME) && presents(number, surface))
        });
        let queue_need = surface.map_or(
            "a graphics and compute queue",
            |_| "a graphics queue that presents to this window",
        );
        let needs = [
            (properties.api_version >= vk::API_VERSION_1_3, "Vulkan 1.3"),
            (features.dynamic_rendering == vk::TRUE, "dynamic rendering"),
            (queue.is_some(), queue_need),
        ];
        let text = |text: Result<&CStr, _>| text.unwrap_or_default().to_string_lossy().into_owned();
        Self {
            handle,
            name: text(properties.device_name_as_c_str()),
            driver: format!(
                "{} {}",
                text(driver.driver_name_as_c_str()),
                text(driver.driver_info_as_c_str())
            ),
            kind: properties.device_type,
            api_version: properties.api_version,
            lacks: needs.into_iter().filter(|(met, _)| !met).map(|(_, need)| need).collect(),
            queue_family: queue.map_or(0, |(number, _)| number),
            timestamp_bits: queue.map_or(0, |(_, family)| family.timestamp_valid_bits),
            is_portability_subset: offers(khr::portability_subset::NAME),
        }
    }
}

#[cfg(test)]
mod tests {
    use vk::PhysicalDeviceType as Kind;

    use super::*;

    fn adapter(name: &str, kind: Kind, lacks: &[&'static str]) -> Adapter {
        Adapter {
            handle: Default::default(),
            name: name.to_owned(),
            driver: String::new(),
            kind,
            api_version: 0,
            lacks: lacks.to_vec(),
            queue_family: 0,
            timestamp_bits: 0,
            is_portability_subset: false,
        }
    }

    #[test]
    fn a_usable_discrete_gpu_is_preferred_and_a_wish_overrides_it() {
        let adapters = [
            adapter("llvmpipe", Kind::CPU, &[]),
            adapter("Old 780", Kind::DISCRETE_GPU, &["Vulkan 1.3"]),
            adapter("Inside", Kind::INTEGRATED_GPU, &[]),
            adapter("Card 4070", Kind::DISCRETE_GPU, &[]),
        ];
        let choice = |wish| {
            Adapter::choose(&adapters, wish).map(|it| it.name.as_str()).map_err(|it| it.to_string())
        };
        assert_eq!(choice(None), Ok("Card 4070"));
        assert_eq!(choice(Some("0")), Ok("llvmpipe"));
        assert_eq!(choice(Some("INS")), Ok("Inside"));
        assert_eq!(choice(Some("4070")), Ok("Card 4070"));
        assert!(choice(Some("old")).unwrap_err().contains("Old 780 lacks Vulkan 1.3"));
        assert!(choice(Some("other")).unwrap_err().contains("no device matches 'other'"));
    }

    #[test]
    fn a_fallback_to_software_names_what_each_gpu_lacks() {
        let adapters = [
            adapter("llvmpipe", Kind::CPU, &[]),
            adapter("Old 780", Kind::DISCRETE_GPU, &["Vulkan 1.3", "dynamic rendering"]),
            adapter("Inside", Kind::INTEGRATED_GPU, &["a queue"]),
        ];
        assert!(Adapter::choose(&adapters, None).unwrap().is_software());
        assert_eq!(
            Adapter::why_no_gpu(&adapters),
            "Old 780 lacks Vulkan 1.3 and dynamic rendering; Inside lacks a queue"
        );
        assert!(Adapter::why_no_gpu(&adapters[..1]).starts_with("no GPU"));
    }
}
