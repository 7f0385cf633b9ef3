//! The device, the renderer and its views.

use std::ffi::{c_char, c_void};

use orogen::{Camera, Device, Frame, HostDevice, Renderer, RendererOptions, Target, View};

use crate::border::{OrogenStatus, array, free, give, give_new, given, guarded, items, refusal};
use crate::terrain::OrogenTerrain;

/// The host's Vulkan device, which must outlive all that is made from this.
pub struct OrogenDevice(Device);
/// Streams and draws one terrain. It and its views serve one thread at a time, and may be freed only
/// once the GPU has finished their frames.
pub struct OrogenRenderer(pub(crate) Renderer);
/// A camera onto a renderer's terrain.
pub struct OrogenView(pub(crate) View);

/// `vkGetInstanceProcAddr`, cast to a type that needs no Vulkan header.
pub type OrogenLoader = Option<
    unsafe extern "C" fn(
        instance: *mut c_void,
        name: *const c_char,
    ) -> Option<unsafe extern "C" fn()>,
>;

/// The attachments that a view draws into, as `VkFormat`s. Leave what you do not need at 0.
#[repr(C)]
pub struct OrogenTarget {
    /// None draws depth alone, one a picture, and three a G-buffer.
    pub color_formats: [i32; 8],
    pub depth_format: i32,
    pub stencil_format: i32,
    pub samples: u32,
    pub subpass: u32,
    /// A `VkRenderPass`, or 0 for dynamic rendering.
    pub render_pass: u64,
}

/// Borrows a Vulkan 1.3 device. `dynamic_rendering` says whether that feature is enabled, and
/// `pipeline_cache` is a `VkPipelineCache` or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_device_new(
    loader: OrogenLoader,
    instance: *mut c_void,
    physical_device: *mut c_void,
    vulkan_device: *mut c_void,
    dynamic_rendering: bool,
    pipeline_cache: u64,
    device: *mut *mut OrogenDevice,
) -> OrogenStatus {
    guarded(|| unsafe {
        // The two conventions differ only on 32-bit Windows.
        let loader = std::mem::transmute::<*const (), orogen::GetInstanceProcAddr>(given(
            loader, "loader",
        )?
            as *const ());
        let mut host =
            HostDevice::new(loader, instance as u64, physical_device as u64, vulkan_device as u64);
        (host.dynamic_rendering, host.pipeline_cache) = (dynamic_rendering, pipeline_cache);
        give_new(device, OrogenDevice(Device::new(&host)?))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_device_free(device: *mut OrogenDevice) {
    unsafe { free(device) }
}

/// A `memory_budget_mib` of 0 is the default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_new(
    device: Option<&OrogenDevice>,
    terrain: Option<&OrogenTerrain>,
    memory_budget_mib: u32,
    renderer: *mut *mut OrogenRenderer,
) -> OrogenStatus {
    guarded(|| {
        let mut options = RendererOptions::default();
        options.memory_budget_mib = (memory_budget_mib > 0).then_some(memory_budget_mib);
        let new =
            Renderer::new(&given(device, "device")?.0, &given(terrain, "terrain")?.0, &options)?;
        unsafe { give_new(renderer, OrogenRenderer(new)) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_renderer_free(renderer: *mut OrogenRenderer) {
    unsafe { free(renderer) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_view_new(
    renderer: Option<&OrogenRenderer>,
    target: Option<&OrogenTarget>,
    view: *mut *mut OrogenView,
) -> OrogenStatus {
    guarded(|| {
        let &OrogenTarget {
            color_formats: [first, more @ ..],
            depth_format,
            stencil_format,
            samples,
            subpass,
            render_pass,
        } = given(target, "target")?;
        let mut target = Target::new(first, depth_format);
        (target.more_color_formats, target.stencil_format, target.samples) =
            (more, stencil_format, samples.max(1));
        (target.render_pass, target.subpass) = (render_pass, subpass);
        unsafe {
            give_new(view, OrogenView(given(renderer, "renderer")?.0.create_view(target, None)?))
        }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_view_free(view: *mut OrogenView) {
    unsafe { free(view) }
}

/// Sets a camera from two points of 3 numbers and a vertical field of view. Depth is `near_m` over the
/// distance: clear it to 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_view_look_at(
    view: Option<&mut OrogenView>,
    eye: *const f64,
    target: *const f64,
    fov_degrees: f64,
    near_m: f64,
    width_px: u32,
    height_px: u32,
) -> OrogenStatus {
    guarded(|| {
        let camera =
            unsafe { Camera::look_at(array(eye, "eye")?, array(target, "target")?, fov_degrees) }?
                .with_reversed_depth(near_m)?;
        given(view, "view").map(|it| it.0.set_camera(camera, [width_px, height_px]))
    })
}

/// Sets any camera: 16 numbers, column by column, from world space less the 3 of `origin` to Vulkan's clip
/// space. Unless `leader` is null, the view takes its detail from that one, as a shadow cascade must.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_view_set_matrix(
    view: *mut OrogenView,
    origin: *const f64,
    matrix: *const f64,
    is_depth_reversed: bool,
    width_px: u32,
    height_px: u32,
    leader: *const OrogenView,
) -> OrogenStatus {
    guarded(|| unsafe {
        let camera = Camera::from_matrix(
            array(origin, "origin")?,
            array(matrix.cast(), "matrix")?,
            is_depth_reversed,
        )?;
        let leader = if std::ptr::eq(view, leader) { None } else { leader.as_ref() };
        let (view, size_px) = (&mut given(view.as_mut(), "view")?.0, [width_px, height_px]);
        match leader {
            Some(leader) => view.follow(&leader.0, camera, size_px)?,
            None => view.set_camera(camera, size_px),
        }
        Ok(())
    })
}

/// Sets a fragment shader that includes `orogen.glsl`, with the `VkDescriptorSetLayout`s of its sets from 1 on.
/// No words bring back Orogen's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_view_set_fragment_shader(
    view: Option<&mut OrogenView>,
    spirv: *const u32,
    word_count: usize,
    set_layouts: *const u64,
    set_count: usize,
) -> OrogenStatus {
    guarded(|| unsafe {
        Ok(given(view, "view")?.0.set_fragment_shader(
            items(spirv, word_count, "spirv")?,
            items(set_layouts, set_count, "set_layouts")?,
        )?)
    })
}

/// The `VkPipelineLayout` to bind those sets with. Ask after each selection.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_view_pipeline_layout(
    view: Option<&OrogenView>,
    layout: *mut u64,
) -> OrogenStatus {
    guarded(|| unsafe { give(layout, [given(view, "view")?.0.pipeline_layout()?]) })
}

/// Compiles the pipelines that a view's frames can need, once it has its settings and a camera.
#[unsafe(no_mangle)]
pub extern "C" fn orogen_prepare(
    renderer: Option<&mut OrogenRenderer>,
    view: Option<&mut OrogenView>,
) -> OrogenStatus {
    guarded(|| Ok(given(renderer, "renderer")?.0.prepare(&mut given(view, "view")?.0)?))
}

/// Once a frame, outside a render pass: records the uploads for these views into a `VkCommandBuffer`. The GPU
/// has finished each frame below `first_unfinished`, and `seconds` have passed since the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_update(
    renderer: Option<&mut OrogenRenderer>,
    commands: *mut c_void,
    frame: u64,
    first_unfinished: u64,
    seconds: f32,
    views: *const *mut OrogenView,
    view_count: usize,
) -> OrogenStatus {
    guarded(|| unsafe {
        let views = items(views, view_count, "views")?
            .iter()
            .map(|it| given(it.as_ref().map(|it| &it.0), "a view"));
        let (frame, views) =
            (Frame::new(frame, first_unfinished, seconds), views.collect::<Result<Vec<_>, _>>()?);
        Ok(given(renderer, "renderer")?.0.update(buffer(commands)?, frame, &views)?)
    })
}

/// Fails with a tile that could not be loaded since the last call. The ground there stays coarser, and frames go on.
#[unsafe(no_mangle)]
pub extern "C" fn orogen_take_load_error(renderer: Option<&mut OrogenRenderer>) -> OrogenStatus {
    guarded(|| given(renderer, "renderer")?.0.take_load_error().map_or(Ok(()), |it| Err(it.into())))
}

/// After the update, outside a render pass: records the selection of a view's mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_select(
    renderer: Option<&mut OrogenRenderer>,
    commands: *mut c_void,
    view: Option<&mut OrogenView>,
) -> OrogenStatus {
    guarded(|| unsafe {
        Ok(given(renderer, "renderer")?.0.select(buffer(commands)?, &mut given(view, "view")?.0)?)
    })
}

/// Inside a render pass, with the viewport and the scissor set: records the terrain.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_draw(
    renderer: Option<&OrogenRenderer>,
    commands: *mut c_void,
    view: Option<&OrogenView>,
) -> OrogenStatus {
    guarded(|| unsafe {
        Ok(given(renderer, "renderer")?.0.try_draw(buffer(commands)?, &given(view, "view")?.0)?)
    })
}

/// The same for the sky, wherever depth is still clear.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orogen_draw_sky(
    renderer: Option<&OrogenRenderer>,
    commands: *mut c_void,
    view: Option<&OrogenView>,
) -> OrogenStatus {
    guarded(|| {
        unsafe {
            given(renderer, "renderer")?.0.draw_sky(buffer(commands)?, &given(view, "view")?.0)
        };
        Ok(())
    })
}

fn buffer(commands: *mut c_void) -> crate::border::Outcome<u64> {
    if commands.is_null() { Err(refusal("commands is null")) } else { Ok(commands as u64) }
}
