//! The logical device and its one queue.

use std::sync::Arc;

use ash::vk::Handle;
use ash::{khr, vk};

use super::{Adapter, Instance};
use crate::Result;
use crate::gpu::{Device, GetInstanceProcAddr, Gpu, HostDevice, VkResultExt};

/// Whatever is made from `device` must be dropped before the last owner of this.
pub struct Context {
    pub device: Device,
    pub queue: vk::Queue,
    pub adapter: Adapter,
    /// Why this is a software rasteriser, if it is one and was not asked for.
    pub fallback_reason: Option<String>,
    _logical: LogicalDevice,
    pub instance: Arc<Instance>,
}

struct LogicalDevice(ash::Device);

impl Context {
    /// Opens the device that `wish` names, else that of `OROGEN_DEVICE`, else the best one.
    pub fn new(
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
                queue,
                adapter,
                fallback_reason,
                _logical: logical,
                instance,
            }))
        }
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        self.device.gpu()
    }

    /// A lost device is idle too, so there is nothing to report.
    pub fn wait_idle(&self) {
        // SAFETY: only the thread that owns the frame loop touches the queue.
        let _ = unsafe { self.gpu().device.device_wait_idle() };
    }
}

impl Drop for LogicalDevice {
    fn drop(&mut self) {
        // SAFETY: see `Context`.
        unsafe { self.0.destroy_device(None) }
    }
}
