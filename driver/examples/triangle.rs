//! Runs shaders without Vulkan: draws a textured, tinted triangle and prints it as text.
//!
//!     cargo run --example triangle
//!
//! The shaders are TGSI. `host::load` takes the bytes of a SPIR-V module just the same.

use scoria_driver::host::{self, Arguments, Draw, LoadOptions, vk};
use scoria_driver::tgsi::Resource;
use scoria_driver::{Device, Result, Sampler, SamplerInfo, Settings, Stage};

const VERTEX: &str = "VERT
    DCL IN[0]
    DCL OUT[0], POSITION
    DCL OUT[1], GENERIC[0]
    IMM[0] FLT32 {0.5, 0, 0, 0}
    MOV OUT[0], IN[0]
    MAD OUT[1], IN[0], IMM[0].xxxx, IMM[0].xxxx
    END";

const FRAGMENT: &str = "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL OUT[0], COLOR
    DCL CONST[0][0]
    DCL SAMP[0]
    DCL TEMP[0]
    TEX TEMP[0], IN[0], SAMP[0], 2D
    MUL OUT[0], TEMP[0], CONST[0][0]
    END";

const WIDTH: u32 = 32;
const HEIGHT: u32 = 8;

fn render() -> Result<Vec<[u8; 4]>> {
    let device = Device::new(&Settings::default())?;
    let vertex = host::load(&device, VERTEX.as_bytes(), &LoadOptions::default())?;
    let fragment = host::load(&device, FRAGMENT.as_bytes(), &LoadOptions::default())?;

    let format = vk::Format::R8G8B8A8_UNORM;
    let stripes = host::texture(&device, format, [2, 1], 1, &[[255u8; 4], [100; 4]])?;
    let tint = host::buffer(&device, &[1.0f32, 0.2, 0.0, 1.0])?;
    let mut arguments = Arguments::new(&device);
    let [constants, views, samplers] =
        [Resource::Constants, Resource::Views, Resource::Samplers].map(|kind| kind.binding(Stage::Fragment));
    arguments.set_buffer(constants, 0, tint)?;
    arguments.set_view(views, 0, stripes)?;
    arguments.set_sampler(samplers, 0, Sampler::new(&device, &SamplerInfo::default())?)?;

    let target = host::image(&device, format, [WIDTH, HEIGHT])?;
    let corners = host::buffer(&device, &[[0.0f32, -1.0], [-1.0, 1.0], [1.0, 1.0]])?;
    let mut draw = Draw::new(vertex, fragment, target.clone(), 3);
    draw.set_input(0, vk::Format::R32G32_SFLOAT, corners)?;
    host::draw(&device, &draw, &arguments)?;
    host::read_image(&device, &target.image)
}

fn main() -> Result<()> {
    for row in render()?.chunks(WIDTH as usize) {
        println!("{}", row.iter().map(|[red, ..]| [' ', '+', '#'][usize::from(red / 100)]).collect::<String>());
    }
    Ok(())
}

#[test]
fn the_halves_of_the_triangle_have_the_two_tinted_texels() {
    let pixels = render().unwrap();
    let last_row = &pixels[(WIDTH * (HEIGHT - 1)) as usize..];
    assert_eq!([pixels[0], last_row[8], last_row[24]], [[0; 4], [255, 51, 0, 255], [100, 20, 0, 100]]);
}
