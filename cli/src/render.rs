//! `scoria render`: one fragment shader over a whole image.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use scoria_driver::host::{self, Draw, vk};
use scoria_driver::tgsi::{self, Resource};
use scoria_driver::{Binding, Device, MAX_PUSH_CONSTANTS_SIZE, Settings, Stage};
use scoria_translate::Intrinsic;

use crate::resources::{self, Sampling};
use crate::shader::{Loaded, Source};
use crate::values::{self, Constants, Input, Slot, Texture};
use crate::{companion, files};

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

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
    files::write(Some(&arguments.output), &files::encode_png(arguments.size, pixels.as_flattened())?)
}

/// The binding and the element of a slot. `kind` is where TGSI keeps such things.
fn locate(loaded: &Loaded, slot: Slot, kind: Resource) -> Result<(Binding, u32)> {
    Ok(match slot {
        Slot::Number(binding) if loaded.is_spirv => (Binding { set: 0, binding }, 0),
        Slot::Binding { set, binding } if loaded.is_spirv => (Binding { set, binding }, 0),
        Slot::Push if loaded.is_spirv => bail!("only constants can be pushed"),
        Slot::Number(number) if number < tgsi::MAX_RESOURCES => (kind.binding(loaded.shader.code().stage), number),
        _ => bail!("a slot in TGSI is a number below {}, not `{slot}`", tgsi::MAX_RESOURCES),
    })
}

/// What was given, and where, that a shader does not read.
type Unread = BTreeSet<(&'static str, Slot)>;

fn bind_constants(
    device: &Device,
    loaded: &Loaded,
    given: &[Constants],
    bound: &mut host::Arguments,
) -> Result<Unread> {
    let mut unread = Unread::new();
    let mut buffers = BTreeMap::<Slot, Vec<u32>>::new();
    for Constants { slot, first_word, words } in given {
        let slot = match *slot {
            Slot::Binding { set: 0, binding } if loaded.is_spirv => Slot::Number(binding),
            other => other,
        };
        let (buffer, end) = (buffers.entry(slot).or_default(), first_word + words.len());
        // A vector that is only partly in its buffer would read as zero.
        buffer.resize(buffer.len().max(end.next_multiple_of(4)), 0);
        buffer[*first_word..end].copy_from_slice(words);
    }
    for (slot, words) in buffers {
        let is_read = if slot == Slot::Push && loaded.is_spirv {
            let bytes: &[u8] = bytemuck::cast_slice(&words);
            ensure!(bytes.len() <= MAX_PUSH_CONSTANTS_SIZE, "push constants hold {MAX_PUSH_CONSTANTS_SIZE} bytes");
            bound.push_constants(0, bytes);
            loaded.shader.code().intrinsics().contains(&&Intrinsic::PushConstants)
        } else {
            let place = locate(loaded, slot, Resource::Constants)?;
            bound.set_buffer(place.0, place.1, host::buffer(device, &words)?)?;
            resources::buffers(&loaded.shader).iter().any(|read| read.contains(place))
        };
        unread.extend((!is_read).then_some(("constants", slot)));
    }
    Ok(unread)
}

fn bind_textures(
    device: &Arc<Device>,
    loaded: &Loaded,
    given: &[Texture],
    bound: &mut host::Arguments,
) -> Result<Unread> {
    let mut unread = Unread::new();
    let lookups = resources::lookups(&loaded.shader);
    for Texture { slot, path } in given {
        let (place, (size, pixels)) = (locate(loaded, *slot, Resource::Views)?, files::read_png(path)?);
        bound.set_view(place.0, place.1, host::texture(device, FORMAT, size, u32::MAX, &pixels)?)?;
        let is_read = lookups.iter().any(|lookup| lookup.views.contains(place));
        unread.extend((!is_read).then_some(("texture", *slot)));
    }
    Ok(unread)
}
