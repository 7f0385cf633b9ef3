//! The window's surface, and the images that are presented on it.

use std::sync::Arc;

use ash::{khr, vk};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::Window;

use crate::gpu::{Owned, VkResultExt, image_view};
use crate::headless::{HeadlessDevice, Instance, Output};
use crate::{Error, Result};

/// In order of preference: the overlay blends best on values that are already sRGB.
const FORMATS: [vk::Format; 4] = [
    vk::Format::B8G8R8A8_UNORM,
    vk::Format::R8G8B8A8_UNORM,
    vk::Format::B8G8R8A8_SRGB,
    vk::Format::R8G8B8A8_SRGB,
];

/// The present modes that do not wait for the display, in order of preference.
const UNSYNCHRONISED: [(vk::PresentModeKHR, &str); 2] =
    [(vk::PresentModeKHR::IMMEDIATE, "immediate"), (vk::PresentModeKHR::MAILBOX, "mailbox")];

pub struct Surface {
    pub handle: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    _parents: (Arc<Instance>, Arc<Window>),
}

impl Surface {
    pub fn new(instance: &Arc<Instance>, window: &Arc<Window>) -> Result<Self> {
        let display = window.display_handle().or_fail("reach the display")?.as_raw();
        let raw_window = window.window_handle().or_fail("reach the window")?.as_raw();
        // SAFETY: the instance has the display's extensions, and the surface holds both parents.
        let handle = unsafe {
            ash_window::create_surface(
                &instance.entry,
                &instance.instance,
                display,
                raw_window,
                None,
            )
        };
        Ok(Self {
            handle: handle.or_fail("draw on the window")?,
            functions: instance.surfaces(),
            _parents: (Arc::clone(instance), Arc::clone(window)),
        })
    }

    pub fn format(&self, context: &HeadlessDevice) -> Result<vk::Format> {
        // SAFETY: the adapter was chosen for this surface.
        let offered = unsafe {
            self.functions.get_physical_device_surface_formats(context.adapter.handle, self.handle)
        };
        let offered = offered.or_fail("list the window's formats")?;
        let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        let is_offered =
            |&format: &_| offered.contains(&vk::SurfaceFormatKHR { format, color_space });
        let format = FORMATS.into_iter().find(is_offered);
        format.ok_or_else(|| Error::device("the window offers no 8-bit sRGB format"))
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its owner drops the swapchain first.
        unsafe { self.functions.destroy_surface(self.handle, None) }
    }
}

/// What a swapchain is made for.
#[derive(Clone, Copy, PartialEq)]
pub struct Wish {
    pub size_px: [u32; 2],
    pub format: vk::Format,
    pub vsync: bool,
}

/// Drop it only when the device is idle.
pub struct Swapchain {
    handle: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    /// Presenting an image waits on a semaphore of its own, which is free when the image is.
    images: Vec<(vk::Image, Owned<vk::ImageView>, Owned<vk::Semaphore>)>,
    pub size_px: [u32; 2],
    pub wish: Wish,
    mode: vk::PresentModeKHR,
    /// Whether it no longer fits the window.
    pub is_stale: bool,
}

impl Swapchain {
    /// `None` while the window has no area.
    pub fn new(
        context: &HeadlessDevice,
        surface: &Surface,
        wish: Wish,
        old: Option<&Self>,
    ) -> Result<Option<Self>> {
        let (gpu, device) = (context.gpu(), context.adapter.handle);
        // SAFETY: the adapter was chosen for this surface.
        let (limits, modes) = unsafe {
            let Surface { functions, handle, .. } = surface;
            let limits = functions.get_physical_device_surface_capabilities(device, *handle);
            let modes = functions.get_physical_device_surface_present_modes(device, *handle);
            (limits.or_fail("ask about the window")?, modes.or_fail("ask about the window")?)
        };
        let info = describe(&limits, &modes, wish);
        let size_px = [info.image_extent.width, info.image_extent.height];
        if size_px.contains(&0) {
            return Ok(None);
        }
        let info = info
            .surface(surface.handle)
            .old_swapchain(old.map(|old| old.handle).unwrap_or_default());
        let functions = khr::swapchain::Device::new(&context.instance.instance, &gpu.device);
        // SAFETY: the description keeps within the surface's limits, and the images are its own.
        unsafe {
            let handle = functions.create_swapchain(&info, None).or_fail("create a swapchain")?;
            let mut this = Self {
                handle,
                functions,
                images: Vec::new(),
                size_px,
                wish,
                mode: info.present_mode,
                is_stale: false,
            };
            for image in this.functions.get_swapchain_images(handle).or_fail("get images")? {
                let view = image_view(gpu, image, wish.format, vk::ImageViewType::TYPE_2D)?;
                let drawn =
                    Owned::new(gpu, gpu.device.create_semaphore(&Default::default(), None))?;
                this.images.push((image, view, drawn));
            }
            Ok(Some(this))
        }
    }

    /// Whether presenting waits for the display, as it does where the wish for no vsync is not met.
    pub fn is_synchronised(&self) -> bool {
        self.mode == vk::PresentModeKHR::FIFO
    }

    pub fn present_mode_name(&self) -> &'static str {
        UNSYNCHRONISED.iter().find(|(mode, _)| *mode == self.mode).map_or("fifo", |(_, name)| name)
    }

    /// The next image's number, unless the swapchain has gone stale. `injected` stands in for the
    /// driver's answer.
    pub fn acquire(
        &mut self,
        acquired: vk::Semaphore,
        injected: Option<vk::Result>,
    ) -> Result<Option<u32>> {
        // SAFETY: the frame that last waited on the semaphore has finished.
        let ask = || unsafe {
            self.functions.acquire_next_image(self.handle, u64::MAX, acquired, vk::Fence::null())
        };
        let outcome = injected.map_or_else(ask, Err);
        self.note(outcome.map(|(_, suboptimal)| suboptimal))?;
        Ok(outcome.ok().map(|(index, _)| index))
    }

    /// An image, and the semaphore that drawing it must signal.
    pub fn image(&self, index: u32) -> (Output, vk::Semaphore) {
        let (image, view, drawn) = &self.images[index as usize];
        (Output { image: *image, view: **view }, **drawn)
    }

    pub fn present(
        &mut self,
        queue: vk::Queue,
        index: u32,
        injected: Option<vk::Result>,
    ) -> Result<()> {
        let (drawn, swapchains, indices) = ([self.image(index).1], [self.handle], [index]);
        let info = vk::PresentInfoKHR::default().wait_semaphores(&drawn).swapchains(&swapchains);
        // SAFETY: the image was acquired, and a submitted frame signals its semaphore.
        let outcome = unsafe { self.functions.queue_present(queue, &info.image_indices(&indices)) };
        self.note(injected.map_or(outcome, Err))
    }

    fn note(&mut self, outcome: ash::prelude::VkResult<bool>) -> Result<()> {
        self.is_stale |= match outcome {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => true,
            Err(vk::Result::ERROR_SURFACE_LOST_KHR) => {
                return Err(Error::device("the window's surface was lost; start the viewer again"));
            }
            outcome => outcome.or_fail("show a frame")?,
        };
        Ok(())
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.images.clear();
        // SAFETY: see the type.
        unsafe { self.functions.destroy_swapchain(self.handle, None) }
    }
}

fn describe(
    limits: &vk::SurfaceCapabilitiesKHR,
    modes: &[vk::PresentModeKHR],
    Wish { size_px: [width, height], format, vsync }: Wish,
) -> vk::SwapchainCreateInfoKHR<'static> {
    let (least, most) = (limits.min_image_extent, limits.max_image_extent);
    let extent = match limits.current_extent {
        // The surface takes whatever size the swapchain has.
        vk::Extent2D { width: u32::MAX, .. } => vk::Extent2D {
            width: width.max(least.width).min(most.width),
            height: height.max(least.height).min(most.height),
        },
        fixed => fixed,
    };
    let mut unsynchronised = UNSYNCHRONISED.into_iter().map(|(mode, _)| mode);
    let mode = unsynchronised.find(|mode| !vsync && modes.contains(mode));
    let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
    // The lowest bit that is offered, which is "opaque" wherever that exists.
    let alpha = 1 << limits.supported_composite_alpha.as_raw().trailing_zeros().min(31);
    vk::SwapchainCreateInfoKHR::default()
        .min_image_count((limits.min_image_count + 1).min(most_images))
        .image_format(format)
        .image_color_space(vk::ColorSpaceKHR::SRGB_NONLINEAR)
        .image_extent(extent)
        .image_array_layers(1)
        .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
        .pre_transform(limits.current_transform)
        .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
        .present_mode(mode.unwrap_or(vk::PresentModeKHR::FIFO))
        .clipped(true)
}
