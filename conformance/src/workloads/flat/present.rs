//! A window on a private X server: each frame is acquired, drawn and presented.

use anyhow::ensure;
use ash::{khr, vk};
use scoria_tests::x_server::XServer;
use scoria_tests::{Gpu, Image, Pass, driver};

use crate::machine::Demand;
use crate::workloads::{Frame, Job, Kind, Needs, Output, Size, Workload};

pub struct Present;

const FORMAT: vk::Format = vk::Format::B8G8R8A8_UNORM;

impl Workload for Present {
    fn name(&self) -> &'static str {
        "present"
    }

    fn kind(&self) -> Kind {
        Kind::Transfer
    }

    fn describe(&self, size: Size) -> String {
        let [width, height] = size.screen();
        format!("A gradient presented on X11, {width}x{height}")
    }

    fn demand(&self, size: Size) -> Demand {
        // The X server copies each frame.
        Demand::streaming(12 * size.pixels()).shading(size.pixels(), 20, 0)
    }

    fn needs(&self) -> Needs {
        let instance_extensions = &[khr::surface::NAME, khr::xcb_surface::NAME];
        Needs { instance_extensions, extensions: &[khr::swapchain::NAME], ..Needs::default() }
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let server = std::rc::Rc::new(XServer::start(&["-screen", "0", "2000x1200x24"]));
        let (window, swapchains) =
            (server.window(size.screen()), khr::swapchain::Device::new(&gpu.instance, &gpu.device));
        let outliving = server.clone();
        gpu.defer(move |_| drop(outliving));
        let (swapchain, images) = create_swapchain(gpu, &server, window, size.screen());
        let frames = Vec::from_iter(images.iter().map(|image| {
            let pass = Pass::new(&[image.overwritten()]);
            let shaders = [include_str!("../shading/shaders/screen.vert"), include_str!("shaders/present.frag")];
            let pipeline = pass.pipeline(shaders[0], shaders[1]).build();
            let commands = gpu.record(|commands| {
                (commands.transition(
                    image.handle,
                    image.aspects(),
                    vk::ImageLayout::UNDEFINED,
                    vk::ImageLayout::GENERAL,
                ))
                .pass(&pass, |commands| commands.bind(&pipeline).draw(3, 1, 0, 0))
                .transition(
                    image.handle,
                    image.aspects(),
                    vk::ImageLayout::GENERAL,
                    vk::ImageLayout::PRESENT_SRC_KHR,
                )
            });
            (commands, [gpu.semaphore()])
        }));

        let acquired = gpu.semaphore();
        let frame = move |fence| {
            // SAFETY: the last frame's wait on the semaphore is over.
            let next = unsafe { swapchains.acquire_next_image(swapchain, u64::MAX, acquired, vk::Fence::null()) };
            let (index, targets) = ([next.expect("an image is acquired").0], [swapchain]);
            let (commands, drawn) = &frames[index[0] as usize];
            commands.start(&[acquired], drawn, fence);
            let info = vk::PresentInfoKHR::default().wait_semaphores(drawn).swapchains(&targets).image_indices(&index);
            // SAFETY: the image is acquired, and is ready once `drawn` is signalled.
            unsafe { swapchains.queue_present(gpu.queue, &info) }.expect("the image is presented");
            gpu.wait(fence);
        };
        let check = move |_| {
            let [left, right] =
                [server.pixel(window, [0, 0]), server.pixel(window, size.screen().map(|side| side - 1))];
            ensure!([left, right] == [[0, 0, 51], [255, 255, 51]], "the window's corners are {left:?} and {right:?}");
            Ok(())
        };
        Job { frame: Frame(Box::new(frame)), output: Output::Values(Box::new(check)) }
    }
}

/// Three images, presented as fast as the driver can.
fn create_swapchain<'g>(
    gpu: &'g Gpu,
    server: &XServer,
    window: u32,
    [width, height]: [u32; 2],
) -> (vk::SwapchainKHR, Vec<Image<'g>>) {
    let surfaces = khr::surface::Instance::new(driver::loader(), &gpu.instance);
    let swapchains = khr::swapchain::Device::new(&gpu.instance, &gpu.device);
    let info =
        vk::XcbSurfaceCreateInfoKHR::default().connection(server.connection.get_raw_xcb_connection()).window(window);
    // SAFETY: the server outlives the surface, and deferred work runs once, on an idle device.
    unsafe {
        let surface =
            khr::xcb_surface::Instance::new(driver::loader(), &gpu.instance).create_xcb_surface(&info, None).unwrap();
        let modes = surfaces.get_physical_device_surface_present_modes(gpu.physical, surface).unwrap();
        let immediate = modes.into_iter().find(|&mode| mode == vk::PresentModeKHR::IMMEDIATE);
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface)
            .min_image_count(3)
            .image_format(FORMAT)
            .image_extent(vk::Extent2D { width, height })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(vk::SurfaceTransformFlagsKHR::IDENTITY)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(immediate.unwrap_or(vk::PresentModeKHR::FIFO));
        let swapchain = swapchains.create_swapchain(&info, None).unwrap();
        let images = swapchains.get_swapchain_images(swapchain).unwrap();
        gpu.defer(move |_| {
            swapchains.destroy_swapchain(swapchain, None);
            surfaces.destroy_surface(surface, None);
        });
        (swapchain, images.into_iter().map(|handle| gpu.image(FORMAT, [width, height]).adopt(handle)).collect())
    }
}
