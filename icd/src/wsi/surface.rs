//! Surfaces, and what they support.

use std::ffi::c_void;

use ash::vk::{self, PresentModeKHR as Mode};
use scoria_driver::MAX_FRAMEBUFFER_SIZE;

use super::wayland;
use super::x11::{Connection, Window};
use crate::device::Device;
use crate::error::{Result, Status};
use crate::ffi::{Enumeration, In, New, Out, Owned, enumeration, member};
use crate::instance::Instance;
use crate::physical::PhysicalDevice;

const FORMATS: [vk::Format; 2] = [vk::Format::B8G8R8A8_UNORM, vk::Format::B8G8R8A8_SRGB];
/// A swapchain can change between them at any frame. A late frame never waits, so FIFO is always relaxed.
const PRESENT_MODES: [Mode; 4] = [Mode::FIFO, Mode::FIFO_RELAXED, Mode::MAILBOX, Mode::IMMEDIATE];
const LARGEST: vk::Extent2D = vk::Extent2D { width: MAX_FRAMEBUFFER_SIZE, height: MAX_FRAMEBUFFER_SIZE };
/// The current extent of a surface that takes its size from the swapchain.
const ANY_EXTENT: vk::Extent2D = vk::Extent2D { width: u32::MAX, height: u32::MAX };

pub enum Surface {
    Headless,
    Wayland(wayland::Window),
    X11(Window),
}

impl Surface {
    fn capabilities(&self) -> Result<vk::SurfaceCapabilitiesKHR> {
        use vk::{CompositeAlphaFlagsKHR as Alpha, ImageUsageFlags as Usage};
        let (extent, alpha) = match self {
            Self::Headless => (None, Alpha::OPAQUE),
            Self::Wayland(_) => (None, Alpha::OPAQUE | Alpha::PRE_MULTIPLIED),
            Self::X11(window) => {
                (Some(window.extent()?), if window.has_alpha()? { Alpha::PRE_MULTIPLIED } else { Alpha::OPAQUE })
            }
        };
        Ok(vk::SurfaceCapabilitiesKHR {
            // A compositor keeps the image that it shows.
            min_image_count: if matches!(self, Self::Wayland(_)) { 3 } else { 2 },
            max_image_count: 0,
            current_extent: extent.unwrap_or(ANY_EXTENT),
            min_image_extent: extent.unwrap_or(vk::Extent2D { width: 1, height: 1 }),
            max_image_extent: extent.unwrap_or(LARGEST),
            max_image_array_layers: 1,
            supported_transforms: vk::SurfaceTransformFlagsKHR::IDENTITY,
            current_transform: vk::SurfaceTransformFlagsKHR::IDENTITY,
            supported_composite_alpha: Alpha::INHERIT | alpha,
            supported_usage_flags: Usage::TRANSFER_SRC
                | Usage::TRANSFER_DST
                | Usage::SAMPLED
                | Usage::STORAGE
                | Usage::COLOR_ATTACHMENT
                | Usage::INPUT_ATTACHMENT,
        })
    }
}

pub fn create_headless_surface(_: &Instance, _: &In<vk::HeadlessSurfaceCreateInfoEXT>, new: New<Surface>) -> Result {
    new.create(Surface::Headless)
}

pub fn create_wayland_surface(_: &Instance, info: &In<vk::WaylandSurfaceCreateInfoKHR>, new: New<Surface>) -> Result {
    // SAFETY: the application keeps both for as long as the surface and its swapchains.
    new.create(Surface::Wayland(unsafe { wayland::Window::new(info.display, info.surface) }))
}

pub fn create_xcb_surface(_: &Instance, info: &In<vk::XcbSurfaceCreateInfoKHR>, new: New<Surface>) -> Result {
    // SAFETY: the application keeps the connection open for as long as the surface and its swapchains.
    let connection = unsafe { Connection::from_xcb(info.connection) }?;
    new.create(Surface::X11(Window { connection, id: info.window }))
}

pub fn create_xlib_surface(_: &Instance, info: &In<vk::XlibSurfaceCreateInfoKHR>, new: New<Surface>) -> Result {
    // SAFETY: the application keeps the display open for as long as the surface and its swapchains.
    let connection = unsafe { Connection::from_xlib(info.dpy) }?;
    new.create(Surface::X11(Window { connection, id: info.window as u32 }))
}

pub fn destroy_surface(_: &Instance, Owned(surface): Owned<Surface>) {
    drop(surface);
}

/// Every compositor has `wl_shm`.
pub fn get_wayland_support(_: &PhysicalDevice, _family: u32, _display: *mut c_void) -> bool {
    true
}

pub fn get_xcb_support(_: &PhysicalDevice, _family: u32, connection: *mut c_void, visual: u32) -> bool {
    // SAFETY: the application vouches for the connection during this call.
    unsafe { Connection::from_xcb(connection) }.is_ok_and(|connection| connection.supports(visual))
}

pub fn get_xlib_support(_: &PhysicalDevice, _family: u32, display: *mut c_void, visual: u32) -> bool {
    // SAFETY: the application vouches for the display during this call.
    unsafe { Connection::from_xlib(display) }.is_ok_and(|connection| connection.supports(visual))
}

pub fn get_support(_: &PhysicalDevice, _family: u32, surface: &Surface, supported: Out<vk::Bool32>) -> Result {
    supported.set(vk::Bool32::from(match surface {
        Surface::Headless | Surface::Wayland(_) => true,
        Surface::X11(window) => window.is_supported()?,
    }));
    Ok(())
}

pub fn get_capabilities(_: &PhysicalDevice, surface: &Surface, out: Out<vk::SurfaceCapabilitiesKHR>) -> Result {
    out.set(surface.capabilities()?);
    Ok(())
}

pub fn get_capabilities2(
    _: &PhysicalDevice,
    info: &In<vk::PhysicalDeviceSurfaceInfo2KHR>,
    out: &mut In<vk::SurfaceCapabilities2KHR>,
) -> Result {
    let capabilities = member!(info.surface).object().capabilities()?;
    out.surface_capabilities = capabilities;
    out.set_next(vk::SurfaceProtectedCapabilitiesKHR::default());
    // Images are never scaled.
    out.set_next(
        vk::SurfacePresentScalingCapabilitiesEXT::default()
            .min_scaled_image_extent(capabilities.min_image_extent)
            .max_scaled_image_extent(capabilities.max_image_extent),
    );
    let asked = info.next::<vk::SurfacePresentModeEXT>().map(|asked| asked.present_mode);
    if let Some(compatible) = out.next_mut::<vk::SurfacePresentModeCompatibilityEXT>() {
        // Even a list that is cut short includes the mode that was asked about.
        let mut modes = PRESENT_MODES;
        modes.sort_by_key(|&mode| Some(mode) != asked);
        _ = enumeration!(compatible.p_present_modes[present_mode_count]).fill(modes);
    }
    Ok(())
}

fn surface_format(format: vk::Format) -> vk::SurfaceFormatKHR {
    vk::SurfaceFormatKHR { format, color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR }
}

pub fn get_formats(_: &PhysicalDevice, _: Option<&Surface>, formats: Enumeration<vk::SurfaceFormatKHR>) -> Status {
    formats.fill(FORMATS.map(surface_format))
}

pub fn get_formats2(
    _: &PhysicalDevice,
    _: &In<vk::PhysicalDeviceSurfaceInfo2KHR>,
    formats: Enumeration<vk::SurfaceFormat2KHR>,
) -> Status {
    formats.update(&FORMATS, |out, &format| out.surface_format = surface_format(format))
}

pub fn get_present_modes(_: &PhysicalDevice, _: Option<&Surface>, modes: Enumeration<vk::PresentModeKHR>) -> Status {
    modes.fill(PRESENT_MODES)
}

pub fn get_present_rectangles(_: &PhysicalDevice, surface: &Surface, rectangles: Enumeration<vk::Rect2D>) -> Status {
    rectangles.fill([surface.capabilities()?.max_image_extent.into()])
}

pub fn get_group_capabilities(_: &Device, out: &mut In<vk::DeviceGroupPresentCapabilitiesKHR>) -> Result {
    out.present_mask = Default::default();
    out.present_mask[0] = 1;
    out.modes = vk::DeviceGroupPresentModeFlagsKHR::LOCAL;
    Ok(())
}

pub fn get_group_present_modes(_: &Device, _: &Surface, modes: Out<vk::DeviceGroupPresentModeFlagsKHR>) -> Result {
    modes.set(vk::DeviceGroupPresentModeFlagsKHR::LOCAL);
    Ok(())
}
