//! `scoria render`: one fragment shader over a whole image.

use std::path::PathBuf;

use anyhow::{Context, Result};
use scoria_driver::host::{self, Draw};
use scoria_driver::{Device, Settings, Stage, tgsi};

use crate::files;
use crate::options::shader::Source;
use crate::options::values::{self, Constants, Input, Texture};
use crate::picture::{self, FORMAT};
use crate::scene::companion;
use crate::scene::sampling::Sampling;
use crate::scene::slots::{bind_constants, bind_textures};

#[derive(clap::Args)]
#[command(after_help = "A SLOT is a number in TGSI: that of CONST[n][..] or of SAMP[n]. In SPIR-V it is BINDING, \
    SET.BINDING or push.\nA VALUE is a float, an integer such as -3i or 3u, or bits such as 0xff.\n\
    What is not given reads as zero.")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The size of the image
    #[arg(long, short, value_name = "WxH", value_parser = values::size)]
    size: [u32; 2],
    /// The PNG file to write, or - for standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Words of a constant buffer, from its start or from one of its 16-byte vectors
    #[arg(long, short, alias = "constant", value_name = "SLOT[:VECTOR]=VALUE,...", value_parser = values::constants)]
    constants: Vec<Constants>,
    /// A texture
    #[arg(long = "texture", short, value_name = "SLOT=FILE.png", value_parser = values::texture)]
    textures: Vec<Texture>,
    /// An input, by location or as in TEXCOORD0: constant, or uv from 0,0 at the top left to 1,1
    #[arg(long = "input", short, value_name = "LOCATION=VALUE,...|uv", value_parser = values::input)]
    inputs: Vec<Input>,
    /// A tessellation or geometry shader, through which the triangle that covers the image passes
    #[arg(long = "with", value_name = "SHADER")]
    others: Vec<PathBuf>,
    #[command(flatten)]
    sampling: Sampling,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let device = Device::new(&Settings::from_env()?)?;
    let mut shaders = vec![arguments.source.load(&device, Some(Stage::Fragment))?];
    for path in &arguments.others {
        shaders.push(Source::plain(path.clone()).load(&device, None)?);
    }
    let target = host::image(&device, FORMAT, arguments.size)?;
    let vertex = companion::covering_triangle(&device, &arguments.inputs)?;
    let mut draw = Draw::new(vertex, shaders[0].shader.clone(), target.clone(), companion::VERTEX_COUNT);
    let (mut bound, mut unread) = (host::Arguments::new(&device), Vec::new());
    for loaded in &shaders {
        if !loaded.is_spirv {
            let size = arguments.size.map(|side| side as f32);
            bound.push_constants(tgsi::TARGET_SIZE_OFFSET, bytemuck::cast_slice(&size));
        }
        let mut ignored = bind_constants(&device, loaded, &arguments.constants, &mut bound)?;
        ignored.extend(bind_textures(&device, loaded, &arguments.textures, &mut bound)?);
        unread.push(ignored);
        arguments.sampling.bind(&device, &loaded.shader, &mut bound)?;
        draw.set_shader(loaded.shader.clone())?;
    }
    // A wrong slot would otherwise only show as a dark picture.
    for (what, slot) in unread.into_iter().reduce(|a, b| &a & &b).unwrap_or_default() {
        eprintln!("scoria: warning: the shader reads no {what} at slot {slot}");
    }
    host::draw(&device, &draw, &bound).with_context(|| arguments.source.name())?;
    let pixels: Vec<[u8; 4]> = host::read_image(&device, &target.image)?;
    files::write(Some(&arguments.output), &picture::encode(arguments.size, pixels.as_flattened())?)
}
