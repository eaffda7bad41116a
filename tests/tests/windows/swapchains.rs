//! Presenting to headless, xcb, Xlib and Wayland surfaces.

use std::ffi::{CString, c_char, c_void};
use std::time::{Duration, Instant};

use ash::vk::{self, PresentModeKHR as Mode};
use ash::{ext, khr};
use scoria_tests::Options;
use scoria_tests::x_server::XServer;

use crate::support::compositor::Compositor;
use crate::support::presenter::{Presenter, rgb, windowed};
use crate::support::{grid, inside, rect};

const LOST: Option<vk::Result> = Some(vk::Result::ERROR_SURFACE_LOST_KHR);

fn wait_for(server: &XServer, window: u32, extent: [u32; 2], bgra: &[[u8; 4]]) {
    server
        .wait_for(window, extent, |shown| (shown == rgb(bgra)).then_some(()).ok_or("the picture is not shown".into()));
}

/// Checks that what is presented reaches `window`, in each mode and through resizes.
fn check_window(mut presenter: Presenter, server: &XServer, window: u32) {
    for (extent, mode) in [([123, 77], Mode::FIFO), ([650, 410], Mode::IMMEDIATE), ([64, 90], Mode::MAILBOX)] {
        server.resize(window, extent);
        let current = presenter.capabilities().current_extent;
        assert_eq!([current.width, current.height], extent);
        presenter.replace_swapchain(extent, mode);
        wait_for(server, window, extent, &presenter.present_frames().unwrap());
    }
}

#[test]
fn a_headless_swapchain_hands_out_its_images_again() {
    let mut presenter = Presenter::headless(windowed());
    assert_eq!(presenter.capabilities().current_extent.width, u32::MAX);
    for extent in [[33, 20], [64, 64]] {
        presenter.replace_swapchain(extent, Mode::FIFO);
        presenter.present_frames().unwrap();
    }
}

fn check_xcb(server_options: &[&str]) {
    let server = XServer::start(server_options);
    let window = server.window([50, 50]);
    check_window(Presenter::xcb(windowed(), &server, window), &server, window);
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
    let presenter = Presenter::new(windowed(), |entry, instance| {
        // SAFETY: the display is closed after the presenter is dropped.
        unsafe { khr::xlib_surface::Instance::new(entry, instance).create_xlib_surface(&info, None) }
    });
    check_window(presenter, &server, window);
    close(display);
}

/// The presenter lies about what changed, which shows that nothing else is copied.
#[test]
fn an_incremental_present_copies_only_its_rectangles() {
    const EXTENT: [u32; 2] = [90, 60];
    const CHANGED: [u32; 4] = [13, 7, 50, 41];
    for server_options in [&[][..], &["-extension", "MIT-SHM"]] {
        let server = XServer::start(server_options);
        let window = server.window(EXTENT);
        let options =
            Options { device_extensions: &[khr::swapchain::NAME, khr::incremental_present::NAME], ..windowed() };
        let mut presenter = Presenter::xcb(options, &server, window);
        presenter.replace_swapchain(EXTENT, Mode::IMMEDIATE);
        let (old, new) = (presenter.present_frames().unwrap(), presenter.noise());
        let rectangles = [vk::RectLayerKHR { offset: rect(CHANGED).offset, extent: rect(CHANGED).extent, layer: 0 }];
        let regions = [vk::PresentRegionKHR::default().rectangles(&rectangles)];
        let mut regions = vk::PresentRegionsKHR::default().regions(&regions);
        presenter.present(&new, vk::PresentInfoKHR::default().push_next(&mut regions)).unwrap();
        let both = grid(EXTENT, |x, y| if inside(CHANGED, x, y) { &new } else { &old }[(y * EXTENT[0] + x) as usize]);
        wait_for(&server, window, EXTENT, &both);
    }
}

#[test]
fn a_present_can_change_the_mode_and_be_waited_for() {
    const EXTENT: [u32; 2] = [40, 30];
    let server = XServer::start(&[]);
    let window = server.window(EXTENT);
    let device_extensions =
        &[khr::swapchain::NAME, ext::swapchain_maintenance1::NAME, khr::present_id::NAME, khr::present_wait::NAME];
    let mut presenter = Presenter::xcb(Options { device_extensions, validation: false, ..windowed() }, &server, window);
    let modes = [Mode::FIFO, Mode::MAILBOX, Mode::MAILBOX, Mode::MAILBOX, Mode::IMMEDIATE, Mode::FIFO_RELAXED];
    let mut allowed = vk::SwapchainPresentModesCreateInfoEXT::default().present_modes(&modes);
    let info = vk::SwapchainCreateInfoKHR::default().present_mode(Mode::FIFO).push_next(&mut allowed);
    presenter.replace_swapchain_like(info, EXTENT);
    let mut last = Vec::new();
    for (id, mode) in (1..).zip(modes) {
        let (ids, modes, fences) = ([id], [mode], [presenter.gpu.fence()]);
        let mut id = vk::PresentIdKHR::default().present_ids(&ids);
        let mut mode = vk::SwapchainPresentModeInfoEXT::default().present_modes(&modes);
        let mut fence = vk::SwapchainPresentFenceInfoEXT::default().fences(&fences);
        last = presenter.noise();
        let info = vk::PresentInfoKHR::default().push_next(&mut id).push_next(&mut mode).push_next(&mut fence);
        presenter.present(&last, info).unwrap();
        presenter.gpu.wait(fences[0]);
    }
    let waits = khr::present_wait::Device::new(&presenter.gpu.instance, &presenter.gpu.device);
    // SAFETY: the swapchain is current.
    let wait = |id: usize, timeout| unsafe { waits.wait_for_present(presenter.swapchain, id as u64, timeout) };
    assert_eq!((wait(modes.len(), u64::MAX), wait(modes.len() + 1, 1000)), (Ok(()), Err(vk::Result::TIMEOUT)));
    server.wait_for(window, EXTENT, |shown| {
        assert!(shown == rgb(&last), "the frame that was waited for is not shown");
        Ok(())
    });
}

#[test]
fn a_released_image_can_be_acquired_again() {
    let device_extensions = &[khr::swapchain::NAME, ext::swapchain_maintenance1::NAME];
    let mut presenter = Presenter::headless(Options { device_extensions, validation: false, ..windowed() });
    presenter.replace_swapchain([8, 8], Mode::FIFO);
    let acquire = || presenter.acquire(0, presenter.gpu.semaphore()).map(|(index, _)| index);
    let acquired = Vec::from_iter(std::iter::from_fn(|| acquire().ok()));
    let info =
        vk::ReleaseSwapchainImagesInfoEXT::default().swapchain(presenter.swapchain).image_indices(&acquired[1..]);
    let maintenance = ext::swapchain_maintenance1::Device::new(&presenter.gpu.instance, &presenter.gpu.device);
    // SAFETY: the images are acquired, and nothing uses them.
    unsafe { maintenance.release_swapchain_images(&info) }.unwrap();
    assert_eq!((acquire(), acquire()), (Ok(acquired[1]), Err(vk::Result::NOT_READY)));
}

#[test]
fn a_mutable_swapchain_has_views_of_another_format() {
    let device_extensions = &[khr::swapchain::NAME, khr::swapchain_mutable_format::NAME, khr::image_format_list::NAME];
    let mut presenter = Presenter::headless(Options { device_extensions, ..windowed() });
    let formats = [vk::Format::B8G8R8A8_UNORM, vk::Format::B8G8R8A8_SRGB];
    let mut list = vk::ImageFormatListCreateInfo::default().view_formats(&formats);
    let info = vk::SwapchainCreateInfoKHR::default().flags(vk::SwapchainCreateFlagsKHR::MUTABLE_FORMAT);
    presenter.replace_swapchain_like(info.present_mode(Mode::FIFO).push_next(&mut list), [8, 8]);
    presenter.present_frames().unwrap();
    let (gpu, (_, image)) = (&presenter.gpu, presenter.acquire(u64::MAX, presenter.gpu.semaphore()).unwrap());
    let range = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1);
    let info = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D).format(formats[1]);
    // SAFETY: the image lives as long as the swapchain, and nothing uses the view.
    unsafe {
        let view = gpu.device.create_image_view(&info.subresource_range(range.layer_count(1)), None);
        gpu.device.destroy_image_view(view.expect("the format is in the list"), None);
    }
}

#[test]
fn a_closed_window_or_a_dead_server_loses_the_surface() {
    let endings: [fn(&mut XServer, u32); 2] = [|server, window| server.destroy(window), |server, _| server.kill()];
    for end in endings {
        let mut server = XServer::start(&[]);
        let window = server.window([50, 50]);
        let mut presenter = Presenter::xcb(Options { validation: false, ..windowed() }, &server, window);
        presenter.replace_swapchain([50, 50], Mode::FIFO);
        presenter.present_frames().unwrap();
        end(&mut server, window);
        assert_eq!(presenter.present_frames().err(), LOST);
    }
}

/// A surface without a role is never drawn, so the compositor never asks it for a frame.
#[test]
fn a_hidden_wayland_surface_keeps_going_until_the_compositor_dies() {
    let mut compositor = Compositor::headless();
    let (connection, info) = compositor.surface();
    // SAFETY: the connection outlives the presenter.
    let mut presenter = Presenter::new(Options { validation: false, ..windowed() }, |entry, instance| unsafe {
        khr::wayland_surface::Instance::new(entry, instance).create_wayland_surface(&info, None)
    });
    for (extent, mode) in [([33, 20], Mode::IMMEDIATE), ([64, 64], Mode::MAILBOX), ([20, 9], Mode::FIFO)] {
        presenter.replace_swapchain(extent, mode);
        presenter.present_frames().unwrap();
    }
    presenter.replace_swapchain([8, 8], Mode::MAILBOX);
    // The swapchain is waiting for the compositor now, which must not hold up reads by the application.
    let start = Instant::now();
    for _ in 0..20 {
        presenter.present_frames().unwrap();
        drop(connection.prepare_read().map(|reading| reading.read()));
    }
    assert!(start.elapsed() < Duration::from_secs(5), "the reads took {:?}", start.elapsed());
    compositor.kill();
    assert_eq!(presenter.present_frames().err(), LOST);
}
