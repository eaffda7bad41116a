//! A surface and its swapchain, on any window system.

use ash::prelude::VkResult;
use ash::{ext, khr, vk};
use scoria_tests::x_server::XServer;
use scoria_tests::{Gpu, Options, Random, driver};

use super::{GENERAL, assert_same};

/// Every window system, and plain swapchains.
pub fn windowed() -> Options {
    let instance_extensions = &[
        ext::headless_surface::NAME,
        ext::surface_maintenance1::NAME,
        khr::get_surface_capabilities2::NAME,
        khr::surface::NAME,
        khr::wayland_surface::NAME,
        khr::xcb_surface::NAME,
        khr::xlib_surface::NAME,
    ];
    Options { instance_extensions, device_extensions: &[khr::swapchain::NAME], ..Options::default() }
}

pub fn rgb(bgra: &[[u8; 4]]) -> Vec<[u8; 3]> {
    bgra.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect()
}

/// A surface and its current swapchain.
pub struct Presenter {
    pub gpu: Gpu,
    surface: vk::SurfaceKHR,
    pub swapchain: vk::SwapchainKHR,
    extent: vk::Extent2D,
    random: Random,
}

impl Presenter {
    pub fn new(options: Options, create: impl FnOnce(&ash::Entry, &ash::Instance) -> VkResult<vk::SurfaceKHR>) -> Self {
        let gpu = Gpu::open(options);
        let surface = create(driver::loader(), &gpu.instance).unwrap();
        let surfaces = khr::surface::Instance::new(driver::loader(), &gpu.instance);
        // SAFETY: the surface is of this instance, and the device has queue family 0.
        assert_eq!(unsafe { surfaces.get_physical_device_surface_support(gpu.physical, 0, surface) }, Ok(true));
        // SAFETY: swapchains are made later, so they are destroyed earlier.
        gpu.defer(move |_| unsafe { surfaces.destroy_surface(surface, None) });
        Self { gpu, surface, swapchain: vk::SwapchainKHR::null(), extent: Default::default(), random: Random(1) }
    }

    pub fn headless(options: Options) -> Self {
        // SAFETY: the extension is enabled.
        Self::new(options, |entry, instance| unsafe {
            ext::headless_surface::Instance::new(entry, instance).create_headless_surface(&Default::default(), None)
        })
    }

    /// The server's connection must outlive the result.
    pub fn xcb(options: Options, server: &XServer, window: u32) -> Self {
        let connection = server.connection.get_raw_xcb_connection();
        let info = vk::XcbSurfaceCreateInfoKHR::default().connection(connection).window(window);
        // SAFETY: the caller's promise.
        Self::new(options, |entry, instance| unsafe {
            khr::xcb_surface::Instance::new(entry, instance).create_xcb_surface(&info, None)
        })
    }

    pub fn swapchains(&self) -> khr::swapchain::Device {
        khr::swapchain::Device::new(&self.gpu.instance, &self.gpu.device)
    }

    pub fn capabilities(&self) -> vk::SurfaceCapabilitiesKHR {
        let surfaces = khr::surface::Instance::new(driver::loader(), &self.gpu.instance);
        // SAFETY: the surface is of this instance.
        unsafe { surfaces.get_physical_device_surface_capabilities(self.gpu.physical, self.surface) }.unwrap()
    }

    pub fn replace_swapchain(&mut self, extent: [u32; 2], mode: vk::PresentModeKHR) {
        self.replace_swapchain_like(vk::SwapchainCreateInfoKHR::default().present_mode(mode), extent);
    }

    /// Takes the flags, the mode and the chain from `info`.
    pub fn replace_swapchain_like(&mut self, info: vk::SwapchainCreateInfoKHR, [width, height]: [u32; 2]) {
        self.extent = vk::Extent2D { width, height };
        let info = info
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
            .old_swapchain(self.swapchain);
        let swapchains = self.swapchains();
        // SAFETY: the surface and any old swapchain live as long as the `Gpu`.
        let swapchain = unsafe { swapchains.create_swapchain(&info, None) }.unwrap();
        // SAFETY: deferred work runs once, on an idle device.
        self.gpu.defer(move |_| unsafe { swapchains.destroy_swapchain(swapchain, None) });
        self.swapchain = swapchain;
    }

    /// BGRA pixels for a whole frame.
    pub fn noise(&mut self) -> Vec<[u8; 4]> {
        self.random.values((self.extent.width * self.extent.height) as usize)
    }

    /// Presents more frames of noise than there are images, and returns the last.
    pub fn present_frames(&mut self) -> VkResult<Vec<[u8; 4]>> {
        let frames = [(); 7].map(|()| self.noise());
        frames.iter().try_for_each(|frame| self.present(frame, Default::default()))?;
        Ok(frames[6].clone())
    }

    pub fn acquire(&self, timeout: u64, semaphore: vk::Semaphore) -> VkResult<(u32, vk::Image)> {
        // SAFETY: the swapchain is current, and the caller's semaphore is unsignalled.
        unsafe {
            // The validation layer tracks only images that have been listed.
            let images = self.swapchains().get_swapchain_images(self.swapchain)?;
            let (index, _) =
                self.swapchains().acquire_next_image(self.swapchain, timeout, semaphore, vk::Fence::null())?;
            Ok((index, images[index as usize]))
        }
    }

    /// Presents BGRA pixels with the chain of `info`, and checks that the image held them.
    pub fn present(&self, pixels: &[[u8; 4]], info: vk::PresentInfoKHR) -> VkResult<()> {
        let (gpu, color) = (&self.gpu, vk::ImageAspectFlags::COLOR);
        let ([acquired, drawn], fence) = ([gpu.semaphore(), gpu.semaphore()], gpu.fence());
        let (index, image) = self.acquire(u64::MAX, acquired)?;
        let (from, back) = (gpu.buffer(pixels), gpu.zeroed(pixels.len()));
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
        let info = info.wait_semaphores(&waits).swapchains(&targets).image_indices(&indices);
        // SAFETY: the image is acquired, and is ready to present once `drawn` is signalled.
        let presented = unsafe { self.swapchains().queue_present(gpu.queue, &info) };
        gpu.wait(fence);
        assert_same(&back.read(), pixels);
        presented.map(drop)
    }
}
