//! Takes one GLSL fragment shader to the device by two roads: Mesa to TGSI, and glslang to SPIR-V.

use std::sync::Arc;

use anyhow::{Context, Result};
use scoria_driver::host::{self, Arguments, Draw, LoadOptions, vk};
use scoria_driver::tgsi::Resource;
use scoria_driver::{Binding, Buffer, Device, ImageView, Sampler, SamplerInfo, Stage};
use scoria_tests::shader::Source;

use super::mesa::{self, Piglit};

pub const NAMES: [&str; 2] = ["TGSI", "SPIR-V"];

/// What a shader may use: `uv` runs from 0 to 1 over the target.
const PRELUDE: &str = "#version 450
#extension GL_ARB_gpu_shader_int64 : require
layout(location = 0) in vec2 uv;
layout(binding = 0) uniform sampler2D image;
layout(binding = 1, std140) uniform Data { uvec4 data[1024]; };
";

const GL_VERTEX: &str = "#version 450
in vec4 piglit_vertex;
layout(location = 0) out vec2 uv;
void main() { gl_Position = piglit_vertex; uv = piglit_vertex.xy * 0.5 + 0.5; }
";

/// One triangle over the whole target.
const VERTEX: &str = "VERT
DCL IN[0]
DCL OUT[0], POSITION
DCL OUT[1], GENERIC[0]
IMM[0] FLT32 {0.5}
MOV OUT[0], IN[0]
MAD OUT[1], IN[0], IMM[0].x, IMM[0].x
END";

/// Mesa keeps `CONST[0]` for uniforms outside blocks.
const DATA_BUFFER: u32 = 1;

/// A shader by one road, ready to draw.
pub struct Road {
    device: Arc<Device>,
    draw: Draw,
    arguments: Arguments,
    target: Arc<ImageView>,
}

pub struct Scene {
    pub format: vk::Format,
    pub size: [u32; 2],
    pub data: Arc<Buffer>,
    pub image: Option<(Arc<ImageView>, SamplerInfo)>,
}

/// In the order of [`NAMES`].
pub fn both(device: &Arc<Device>, piglit: &Piglit, body: &str, scene: &Scene) -> Result<[Road; 2]> {
    let glsl = format!("{PRELUDE}{body}");
    let test = tempfile::Builder::new().suffix(".shader_test").tempfile()?;
    let sections = format!("[vertex shader]\n{GL_VERTEX}\n[fragment shader]\n{glsl}\n[test]\ndraw rect -1 -1 2 2\n");
    std::fs::write(&test, format!("[require]\nGLSL >= 4.50\n\n{sections}"))?;
    let dump = piglit.dump(test.path())?;
    let is_ours = |shader: &String| shader.starts_with("FRAG") && shader.contains(&format!("CONST[{DATA_BUFFER}]"));
    let tgsi = mesa::shaders(&dump).into_iter().rfind(is_ours);
    let tgsi =
        tgsi.with_context(|| format!("Mesa did not compile it: {}", dump.rsplit("END\n").next().unwrap_or("")))?;
    let spirv = Source::from(glsl).spirv(vk::ShaderStageFlags::FRAGMENT);

    let [constants, views, samplers] =
        [Resource::Constants, Resource::Views, Resource::Samplers].map(|kind| kind.binding(Stage::Fragment));
    let [image, data] = [0, 1].map(|binding| Binding { set: 0, binding });
    Ok([
        Road::new(device, tgsi.as_bytes(), scene, (constants, DATA_BUFFER), [views, samplers])?,
        Road::new(device, bytemuck::cast_slice(&spirv), scene, (data, 0), [image, image])?,
    ])
}

impl Road {
    fn new(
        device: &Arc<Device>,
        code: &[u8],
        scene: &Scene,
        data: (Binding, u32),
        image: [Binding; 2],
    ) -> Result<Self> {
        let load = |code| host::load(device, code, &LoadOptions::default());
        let target = host::image(device, scene.format, scene.size)?;
        let mut draw = Draw::new(load(VERTEX.as_bytes())?, load(code)?, target.clone(), 3);
        draw.set_input(0, vk::Format::R32G32_SFLOAT, host::buffer(device, &[-1f32, -1.0, -1.0, 3.0, 3.0, -1.0])?)?;
        let mut arguments = Arguments::new(device);
        arguments.set_buffer(data.0, data.1, scene.data.clone())?;
        if let Some((view, sampler)) = &scene.image {
            arguments.set_view(image[0], 0, view.clone())?;
            arguments.set_sampler(image[1], 0, Sampler::new(device, sampler)?)?;
        }
        Ok(Self { device: device.clone(), draw, arguments, target })
    }

    pub fn draw(&self) -> Result<()> {
        Ok(host::draw(&self.device, &self.draw, &self.arguments)?)
    }

    pub fn texels<T: bytemuck::Pod>(&self) -> Result<Vec<T>> {
        Ok(host::read_image(&self.device, &self.target.image)?)
    }
}
