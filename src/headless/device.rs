//! The logical device and its one queue.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk::Handle;
use ash::{khr, vk};

use super::{Adapter, Instance};
use crate::Result;
use crate::gpu::{Device, GetInstanceProcAddr, Gpu, HostDevice, VkResultExt};

/// A Vulkan device of the library's own, for drawing with no host. One [`Headless`](crate::Headless)
/// at a time uses its queue, so they may be on any threads.
pub struct HeadlessDevice {
    pub(crate) device: Device,
    queue: Mutex<vk::Queue>,
    pub(crate) adapter: Adapter,
    /// Why this is a software rasteriser, if it is one and was not asked for.
    pub(crate) fallback_reason: Option<String>,
    _logical: LogicalDevice,
    pub(crate) instance: Arc<Instance>,
}

struct LogicalDevice(ash::Device);

impl HeadlessDevice {
    /// Opens the device with this part of a name or this index; else the one that `OROGEN_DEVICE`
    /// names; else the best, which may be a software rasteriser.
    pub fn open(name: Option<&str>) -> Result<Arc<Self>> {
        Self::new(Arc::new(Instance::new(&[], None)?), name, None)
    }

    /// What the driver calls it.
    pub fn name(&self) -> &str {
        &self.adapter.name
    }

    /// Whether it is a rasteriser that runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.adapter.is_software()
    }

    pub(crate) fn queue(&self) -> MutexGuard<'_, vk::Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn new(
        instance: Arc<Instance>,
        wish: Option<&str>,
        surface: Option<vk::SurfaceKHR>,
    ) -> Result<Arc<Self>> {
        let preset = std::env::var("OROGEN_DEVICE").ok();
        let wish = wish.or(preset.as_deref()).filter(|wish| !wish.is_empty());
        let adapters = Adapter::list(&instance, surface)?;
        let adapter = Adapter::choose(&adapters, wish)?.clone();
        let fallback_reason =
            (adapter.is_software() && wish.is_none()).then(|| Adapter::why_no_gpu(&adapters));
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(adapter.queue_family)
            .queue_priorities(&[1.0])];
        let wanted = [
            (surface.is_some(), khr::swapchain::NAME),
            (adapter.is_portability_subset, khr::portability_subset::NAME),
        ];
        let extensions: Vec<_> =
            wanted.iter().filter(|(on, _)| *on).map(|(_, name)| name.as_ptr()).collect();
        let mut features = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        // SAFETY: the adapter has all that is asked for. The two function types differ only in a
        // handle's name, and the order of the fields keeps the device alive for `Device`.
        unsafe {
            let created = instance.instance.create_device(adapter.handle, &info, None);
            let logical = LogicalDevice(created.or_fail("open the Vulkan device")?);
            let entry_point = std::mem::transmute::<
                vk::PFN_vkGetInstanceProcAddr,
                GetInstanceProcAddr,
            >(instance.entry.static_fn().get_instance_proc_addr);
            let (raw_instance, raw_device) =
                (instance.instance.handle().as_raw(), logical.0.handle().as_raw());
            let mut host =
                HostDevice::new(entry_point, raw_instance, adapter.handle.as_raw(), raw_device);
            host.dynamic_rendering = true;
            let (device, queue) =
                (Device::new(&host)?, logical.0.get_device_queue(adapter.queue_family, 0));
            Ok(Arc::new(Self {
                device,
                queue: Mutex::new(queue),
                adapter,
                fallback_reason,
                _logical: logical,
                instance,
            }))
        }
    }

    pub(crate) fn gpu(&self) -> &Arc<Gpu> {
        self.device.gpu()
    }

    /// A lost device is idle too, so there is nothing to report.
    pub(crate) fn wait_idle(&self) {
        let _queue = self.queue();
        // SAFETY: the one queue is held.
        let _ = unsafe { self.gpu().device.device_wait_idle() };
    }
}

impl Drop for LogicalDevice {
    fn drop(&mut self) {
        // SAFETY: see `HeadlessDevice`.
        unsafe { self.0.destroy_device(None) }
    }
}
