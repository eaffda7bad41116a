//! The Khronos tools, whichever are first on the `PATH`, run as a user would run them.

use std::process::{Command, Stdio};

use glam::{Mat3, Vec3, vec3};
use scoria_tests::Running;
use scoria_tests::x_server::XServer;
use scoria_tests::{Gpu, driver};

use crate::support::child::output_of;
use crate::support::compositor::Compositor;

fn client(program: &str, server: &XServer) -> Command {
    let mut command = Command::new(program);
    command.envs(driver::environment()).env("DISPLAY", &server.name).env_remove("WAYLAND_DISPLAY");
    command
}

#[test]
fn vulkaninfo_describes_the_device_and_its_surfaces() {
    let report = output_of(&mut client("vulkaninfo", &XServer::start(&[])));
    for fact in [&Gpu::default().name(), "PHYSICAL_DEVICE_TYPE_CPU", "VK_KHR_swapchain", "PRESENT_MODE_FIFO_KHR"] {
        assert!(report.contains(fact), "{fact} is not in:\n{report}");
    }
}

#[test]
fn vkcube_ends_cleanly_under_validation() {
    let log = output_of(client("vkcube", &XServer::start(&[])).args(["--validate", "--c", "10"]));
    assert!(!log.contains("VUID"), "{log}");
}

#[test]
fn vkcube_shows_a_textured_cube_that_turns() {
    let server = XServer::start(&[]);
    let _cube = Running(client("vkcube", &server).stdout(Stdio::null()).spawn().unwrap());
    wait_for_turning_cube(&server);
}

#[test]
fn vkcube_shows_its_cube_on_wayland() {
    let server = XServer::start(&[]);
    let compositor = Compositor::in_window(&server, SIDE);
    let mut cube = client("vkcube-wayland", &server);
    let _cube = Running(cube.env("WAYLAND_DISPLAY", compositor.socket()).stdout(Stdio::null()).spawn().unwrap());
    wait_for_turning_cube(&server);
}

fn wait_for_turning_cube(server: &XServer) {
    let mut first_angle = None;
    server.wait_for(server.first_window(), [SIDE as u32; 2], |pixels| {
        // It turns 4° a frame, and looks the same after 90°.
        let angle = (0..90).step_by(2).find(|&angle| shows_cube(pixels, angle)).ok_or("the picture is not the cube")?;
        if angle == *first_angle.get_or_insert(angle) { Err("the cube does not turn".into()) } else { Ok(()) }
    });
}

/// The size of vkcube's window.
const SIDE: usize = 500;

/// Whether the picture has the background where rays miss the cube, grey rims on its faces, and the teal logo.
fn shows_cube(pixels: &[[u8; 3]], degrees: u32) -> bool {
    let background = [51; 3];
    let is_grey =
        |pixel @ [red, green, blue]: [u8; 3]| red.abs_diff(green).max(red.abs_diff(blue)) <= 2 && pixel != background;
    // How many pixels are right, of how many, outside the cube, on the rims of faces and in their middles.
    let mut tallies = [(0, 0); 3];
    for (index, &pixel) in pixels.iter().enumerate().step_by(7) {
        let (region, is_right) = match cast(index % SIDE, index / SIDE, degrees) {
            None => (0, pixel == background),
            Some(0.94..) => (1, is_grey(pixel)),
            Some(..0.3) => (2, pixel[2] > pixel[0].saturating_add(8)),
            Some(_) => continue,
        };
        tallies[region] = (tallies[region].0 + u32::from(is_right), tallies[region].1 + 1);
    }
    tallies.iter().zip([0.999, 0.98, 0.5]).all(|(&(right, all), needed)| right as f32 >= needed * all as f32)
}

/// Where the ray through a pixel meets the cube: from 0 in the middle of a face to 1 at its edge.
fn cast(x: usize, y: usize, degrees: u32) -> Option<f32> {
    // vkcube looks from (0, 3, 5) at a cube of side 2, with a field of view of 45°.
    let eye = vec3(0.0, 3.0, 5.0);
    let (forward, spread) = (-eye.normalize(), 22.5f32.to_radians().tan());
    let [right, down] = [x, y].map(|pixel| ((pixel as f32 + 0.5) / SIDE as f32 * 2.0 - 1.0) * spread);
    let turn = Mat3::from_rotation_y((degrees as f32).to_radians());
    let (origin, ray) = (turn * eye, turn * (forward + Vec3::X * right + forward.cross(Vec3::X) * down));
    let [near, far] = [-1.0, 1.0].map(|side| (ray.signum() * side - origin) / ray);
    let hit = (origin + ray * near.max_element()).abs();
    (near.max_element() < far.min_element()).then(|| hit.element_sum() - hit.max_element() - hit.min_element())
}
