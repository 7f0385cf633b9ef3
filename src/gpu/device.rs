//! The Vulkan device that the host lends.

use std::ffi::{c_char, c_void};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk::{self, Handle};
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use gpu_allocator::{AllocationSizes, MemoryLocation};

use super::heaps::Heaps;
use crate::advice::Setting;
use crate::{Error, Result};

const BLOCK_BYTES: u64 = 16 << 20;

/// The type of `vkGetInstanceProcAddr`.
pub type GetInstanceProcAddr =
    unsafe extern "system" fn(*mut c_void, *const c_char) -> Option<unsafe extern "system" fn()>;

/// The host's Vulkan objects, as raw handles, and the features that it enabled on the device.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HostDevice {
    /// The loader's entry point.
    pub get_instance_proc_addr: GetInstanceProcAddr,
    /// A `VkInstance` made for Vulkan 1.3 or later.
    pub instance: u64,
    /// The `VkPhysicalDevice`.
    pub physical_device: u64,
    /// The `VkDevice`.
    pub device: u64,
    /// Whether `dynamicRendering` is enabled. Without it, each target needs a render pass.
    pub dynamic_rendering: bool,
    /// A `VkPipelineCache` to create pipelines with, or 0. It must not need outside synchronisation.
    pub pipeline_cache: u64,
}

impl HostDevice {
    /// These handles, with no feature enabled.
    pub fn new(
        get_instance_proc_addr: GetInstanceProcAddr,
        instance: u64,
        physical_device: u64,
        device: u64,
    ) -> Self {
        Self {
            get_instance_proc_addr,
            instance,
            physical_device,
            device,
            dynamic_rendering: false,
            pipeline_cache: 0,
        }
    }
}

impl Gpu {
    /// # Safety
    ///
    /// As for [`Device::new`](super::Device::new).
    pub unsafe fn new(host: &HostDevice) -> Result<Self> {
        if [host.instance, host.physical_device, host.device].contains(&0) {
            return Err(Error::device(
                "the instance, the physical device and the device must not be null",
            ));
        }
        let physical_device = vk::PhysicalDevice::from_raw(host.physical_device);
        // SAFETY: the two function types differ only in the handle's name, and the caller
        // vouches for the handles.
        let (instance, device, properties, memory) = unsafe {
            let get_instance_proc_addr = std::mem::transmute::<
                GetInstanceProcAddr,
                vk::PFN_vkGetInstanceProcAddr,
            >(host.get_instance_proc_addr);
            let loader = ash::StaticFn { get_instance_proc_addr };
            let instance = ash::Instance::load(&loader, vk::Instance::from_raw(host.instance));
            let device = ash::Device::load(instance.fp_v1_0(), vk::Device::from_raw(host.device));
            let properties = instance.get_physical_device_properties(physical_device);
            let memory = instance.get_physical_device_memory_properties(physical_device);
            (instance, device, properties, memory)
        };
        if properties.api_version < vk::API_VERSION_1_3 {
            return Err(Error::device("the device must support Vulkan 1.3"));
        }
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(BLOCK_BYTES, BLOCK_BYTES),
        });
        let allocator = Mutex::new(allocator.or_fail("set up the memory allocator")?);
        let heaps = Heaps::new(properties.device_type, &memory);
        let software = properties.device_type == vk::PhysicalDeviceType::CPU;
        let limits = properties.limits;
        Ok(Self {
            device,
            physical: (instance, physical_device),
            dynamic_rendering: host.dynamic_rendering,
            limits,
            local_bytes: heaps.local_bytes,
            overflow_types: heaps.overflow_types,
            software,
            pipeline_cache: vk::PipelineCache::from_raw(host.pipeline_cache),
            allocator,
            until_failure: AtomicU64::new(u64::MAX),
        })
    }
}

pub struct Gpu {
    pub device: ash::Device,
    physical: (ash::Instance, vk::PhysicalDevice),
    pub dynamic_rendering: bool,
    pub limits: vk::PhysicalDeviceLimits,
    /// The size of the largest heap that the device reads at full speed.
    pub local_bytes: u64,
    overflow_types: u32,
    /// Whether the device is a rasteriser that runs on the CPU.
    pub software: bool,
    pub pipeline_cache: vk::PipelineCache,
    allocator: Mutex<Allocator>,
    until_failure: AtomicU64,
}

/// An allocation that frees itself.
pub struct Memory {
    gpu: Arc<Gpu>,
    pub allocation: Allocation,
}

impl Gpu {
    pub fn allocate(
        self: &Arc<Self>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Memory> {
        self.count_creation()?;
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request =
            AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let mut allocator = self.allocator();
        let allocation = allocator.allocate(&request).or_else(|cause| {
            let mut overflow =
                AllocationCreateDesc { location: MemoryLocation::Unknown, ..request };
            overflow.requirements.memory_type_bits &= self.overflow_types;
            match location {
                MemoryLocation::GpuOnly => allocator.allocate(&overflow).or(Err(cause)),
                _ => Err(cause),
            }
        });
        let allocation = allocation.map_err(|cause| {
            let mib = requirements.size.div_ceil(1 << 20);
            Error::device(format!("cannot allocate {mib} MiB for the {name}: {cause}"))
        })?;
        Ok(Memory { gpu: Arc::clone(self), allocation })
    }

    /// Refuses a sample count that colour and depth attachments do not both have.
    pub fn check_samples(&self, samples: u32) -> Result<()> {
        let limits = &self.limits;
        let offered = (limits.framebuffer_color_sample_counts
            & limits.framebuffer_depth_sample_counts)
            .as_raw();
        if samples.is_power_of_two() && samples & offered != 0 {
            return Ok(());
        }
        let counts: Vec<u32> =
            (0..7).map(|bit| 1 << bit).filter(|count| count & offered != 0).collect();
        Err(Error::device(format!("this device has no {samples}x multisampling, only {counts:?}"))
            .advising("change {}", [Setting::Samples]))
    }

    /// What an image of optimal tiling can do. A number that is no format of Vulkan 1.3 can do nothing.
    pub fn features(&self, format: vk::Format) -> vk::FormatFeatureFlags {
        use vk::Format as F;
        let known = [
            F::R4G4_UNORM_PACK8..=F::ASTC_12X12_SRGB_BLOCK,
            F::A4R4G4B4_UNORM_PACK16..=F::A4B4G4R4_UNORM_PACK16,
        ];
        if !known.iter().any(|range| range.contains(&format)) {
            return Default::default();
        }
        let (instance, physical) = &self.physical;
        // SAFETY: the handles are the host's, and the format is one that the device knows.
        unsafe { instance.get_physical_device_format_properties(*physical, format) }
            .optimal_tiling_features
    }

    /// A number that no other resource has had, as a handle may have.
    pub(super) fn new_id() -> u64 {
        static LAST: AtomicU64 = AtomicU64::new(0);
        LAST.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// For tests: lets this many allocations and creations succeed, and fails the next.
    #[cfg(test)]
    pub fn fail_after(&self, count: u64) {
        self.until_failure.store(count, Ordering::Relaxed);
    }

    pub(super) fn count_creation(&self) -> Result<()> {
        match self.until_failure.fetch_sub(1, Ordering::Relaxed) {
            0 => Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY).or_fail("create an object"),
            _ => Ok(()),
        }
    }

    #[cfg(test)]
    pub fn allocated_bytes(&self) -> u64 {
        self.allocator().generate_report().total_allocated_bytes
    }

    fn allocator(&self) -> MutexGuard<'_, Allocator> {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // This fails only for an allocation of another allocator.
        let _ = self.gpu.allocator().free(std::mem::take(&mut self.allocation));
    }
}

pub trait VkResultExt<T> {
    /// Turns a failure into "cannot `action`: cause".
    fn or_fail(self, action: &str) -> Result<T>;
}

impl<T, E: std::fmt::Display> VkResultExt<T> for Result<T, E> {
    fn or_fail(self, action: &str) -> Result<T> {
        self.map_err(|cause| Error::device(format!("cannot {action}: {cause}")))
    }
}
