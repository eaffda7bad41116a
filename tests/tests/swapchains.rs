//! Presenting to headless, xcb and Xlib surfaces.

use std::ffi::{CStr, CString, c_char, c_void};

use ash::{ext, khr, vk};
use scoria_tests::{Gpu, Options, Random, driver};

use crate::support::x_server::XServer;
use crate::support::{GENERAL, assert_same};

const MODES: [vk::PresentModeKHR; 2] = [vk::PresentModeKHR::FIFO, vk::PresentModeKHR::IMMEDIATE];

/// A surface and its current swapchain.
struct Presenter {
    gpu: Gpu,
    surface: vk::SurfaceKHR,
    swapchain: vk::SwapchainKHR,
    extent: vk::Extent2D,
    random: Random,
}

impl Presenter {
    fn new(
        instance_extensions: &'static [&'static CStr],
        create: impl FnOnce(&ash::Entry, &ash::Instance) -> ash::prelude::VkResult<vk::SurfaceKHR>,
    ) -> Self {
        let gpu = Gpu::open(Options {
            instance_extensions,
            device_extensions: &[khr::swapchain::NAME],
            ..Options::default()
        });
        let surface = create(driver::loader(), &gpu.instance).unwrap();
        let surfaces = khr::surface::Instance::new(driver::loader(), &gpu.instance);
        // SAFETY: the surface is of this instance, and the device has queue family 0.
        assert_eq!(unsafe { surfaces.get_physical_device_surface_support(gpu.physical, 0, surface) }, Ok(true));
        // SAFETY: swapchains are made later, so they are destroyed earlier.
        gpu.defer(move |_| unsafe { surfaces.destroy_surface(surface, None) });
        Self { gpu, surface, swapchain: vk::SwapchainKHR::null(), extent: Default::default(), random: Random(1) }
    }

    fn swapchains(&self) -> khr::swapchain::Device {
        khr::swapchain::Device::new(&self.gpu.instance, &self.gpu.device)
    }

    fn capabilities(&self) -> vk::SurfaceCapabilitiesKHR {
        let surfaces = khr::surface::Instance::new(driver::loader(), &self.gpu.instance);
        // SAFETY: the surface is of this instance.
        unsafe { surfaces.get_physical_device_surface_capabilities(self.gpu.physical, self.surface) }.unwrap()
    }

    fn replace_swapchain(&mut self, [width, height]: [u32; 2], mode: vk::PresentModeKHR) {
        self.extent = vk::Extent2D { width, height };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count(self.capabilities().min_image_count)
            .image_format(vk::Format::B8G8R8A8_UNORM)
            .image_extent(self.extent)
            .image_array_layers(1)
            .image_usage(
                vk::ImageUsageFlags::TRANSFER_SRC
                    | vk::ImageUsageFlags::TRANSFER_DST
                    | vk::ImageUsageFlags::COLOR_ATTACHMENT,
            )
            .pre_transform(vk::SurfaceTransformFlagsKHR::IDENTITY)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(mode)
            .old_swapchain(self.swapchain);
        let swapchains = self.swapchains();
        // SAFETY: the surface and any old swapchain live as long as the `Gpu`.
        let swapchain = unsafe { swapchains.create_swapchain(&info, None) }.unwrap();
        // SAFETY: deferred work runs once, on an idle device.
        self.gpu.defer(move |_| unsafe { swapchains.destroy_swapchain(swapchain, None) });
        self.swapchain = swapchain;
    }

    /// Presents more frames of noise than there are images, and returns the last as RGB.
    fn present_frames(&mut self) -> Vec<[u8; 3]> {
        let len = (self.extent.width * self.extent.height) as usize;
        let frames = [(); 7].map(|()| self.random.values::<[u8; 4]>(len));
        frames.iter().for_each(|frame| self.present(frame));
        frames[6].iter().map(|&[blue, green, red, _]| [red, green, blue]).collect()
    }

    /// Presents BGRA pixels, and checks that the image held them.
    fn present(&self, pixels: &[[u8; 4]]) {
        let (gpu, swapchains, color) = (&self.gpu, self.swapchains(), vk::ImageAspectFlags::COLOR);
        let ([acquired, drawn], fence) = ([gpu.semaphore(), gpu.semaphore()], gpu.fence());
        // SAFETY: the swapchain is current, and the semaphore is new.
        let (images, (index, _)) = unsafe {
            let images = swapchains.get_swapchain_images(self.swapchain).unwrap();
            (images, swapchains.acquire_next_image(self.swapchain, u64::MAX, acquired, vk::Fence::null()).unwrap())
        };
        let (image, from, back) = (images[index as usize], gpu.buffer(pixels), gpu.zeroed(pixels.len()));
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(color).layer_count(1);
        let regions = [vk::BufferImageCopy::default().image_subresource(layer).image_extent(self.extent.into())];
        let commands = gpu.record(|commands| {
            commands
                .transition(image, color, vk::ImageLayout::UNDEFINED, GENERAL)
                .copy_to_image(from.handle, image, GENERAL, &regions)
                .barrier()
                .copy_from_image(image, GENERAL, back.handle, &regions)
                .transition(image, color, GENERAL, vk::ImageLayout::PRESENT_SRC_KHR)
        });
        commands.start(&[acquired], &[drawn], fence);
        let (waits, targets, indices) = ([drawn], [self.swapchain], [index]);
        let info = vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&targets).image_indices(&indices);
        // SAFETY: the image is acquired, and is ready to present once `drawn` is signalled.
        unsafe { swapchains.queue_present(gpu.queue, &info) }.unwrap();
        gpu.wait(fence);
        assert_same(&back.read(), pixels);
    }

    /// Checks that what is presented reaches `window`, in each mode and through a resize.
    fn check_window(mut self, server: &XServer, window: u32) {
        for (extent, mode) in [[123, 77], [650, 410]].into_iter().zip(MODES) {
            server.resize(window, extent);
            let current = self.capabilities().current_extent;
            assert_eq!([current.width, current.height], extent);
            self.replace_swapchain(extent, mode);
            let last = self.present_frames();
            server.wait_for(window, extent, |shown| {
                (shown == last).then_some(()).ok_or(format!("no picture in {mode:?}"))
            });
        }
    }
}

#[test]
fn a_headless_swapchain_hands_out_its_images_again() {
    let mut presenter = Presenter::new(&[khr::surface::NAME, ext::headless_surface::NAME], |entry, instance| {
        // SAFETY: the extension is enabled.
        unsafe {
            ext::headless_surface::Instance::new(entry, instance).create_headless_surface(&Default::default(), None)
        }
    });
    assert_eq!(presenter.capabilities().current_extent.width, u32::MAX);
    for extent in [[33, 20], [64, 64]] {
        presenter.replace_swapchain(extent, vk::PresentModeKHR::FIFO);
        presenter.present_frames();
    }
}

fn check_xcb(server_options: &[&str]) {
    let server = XServer::start(server_options);
    let window = server.window([50, 50]);
    let info =
        vk::XcbSurfaceCreateInfoKHR::default().connection(server.connection.get_raw_xcb_connection()).window(window);
    let presenter = Presenter::new(&[khr::surface::NAME, khr::xcb_surface::NAME], |entry, instance| {
        // SAFETY: the connection outlives the presenter.
        unsafe { khr::xcb_surface::Instance::new(entry, instance).create_xcb_surface(&info, None) }
    });
    presenter.check_window(&server, window);
}

#[test]
fn an_xcb_window_shows_what_is_presented() {
    check_xcb(&[]);
}

#[test]
fn an_xcb_window_needs_no_shared_memory() {
    check_xcb(&["-extension", "MIT-SHM"]);
}

#[test]
fn an_xlib_window_shows_what_is_presented() {
    let server = XServer::start(&[]);
    let (window, name) = (server.window([50, 50]), CString::new(server.name.clone()).unwrap());
    // SAFETY: libX11 is safe to load, and these are the signatures of its functions.
    let (display, close, _xlib) = unsafe {
        let xlib = libloading::Library::new("libX11.so.6").unwrap();
        let open = *xlib.get::<extern "C" fn(*const c_char) -> *mut c_void>(b"XOpenDisplay").unwrap();
        (open(name.as_ptr()), *xlib.get::<extern "C" fn(*mut c_void) -> i32>(b"XCloseDisplay").unwrap(), xlib)
    };
    let info = vk::XlibSurfaceCreateInfoKHR::default().dpy(display.cast()).window(window.into());
    let presenter = Presenter::new(&[khr::surface::NAME, khr::xlib_surface::NAME], |entry, instance| {
        // SAFETY: the display is closed after the presenter is dropped.
        unsafe { khr::xlib_surface::Instance::new(entry, instance).create_xlib_surface(&info, None) }
    });
    presenter.check_window(&server, window);
    close(display);
}
