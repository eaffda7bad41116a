//! One draw into one image, and the code that the device makes for a stage.

use std::sync::{Arc, mpsc};

use ash::vk;
use scoria_translate::ir::Function;
use smallvec::smallvec;

use super::{Arguments, layout};
use crate::{
    Attachment, AttachmentBlend, Buffer, Device, DrawRange, DrawState, Error, FloatMode, Format, GraphicsState,
    ImageView, Renderer, Rendering, Result, Shader, Stage, VertexAttribute, compute,
};

/// A list of triangles, drawn with a viewport over the whole target and with no tests or blending.
#[derive(Clone)]
pub struct Draw {
    /// May be changed, for any other state.
    pub graphics: GraphicsState,
    pub vertex_count: u32,
    target: Arc<ImageView>,
    vertex_buffers: Vec<Arc<Buffer>>,
}

impl Draw {
    pub fn new(vertex: Arc<Shader>, fragment: Arc<Shader>, target: Arc<ImageView>, vertex_count: u32) -> Self {
        let vk::Extent3D { width, height, .. } = target.image.info.extent;
        let mut graphics = GraphicsState {
            vertex_shader: Some(vertex),
            fragment_shader: Some(fragment),
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            viewports: [vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0)].into(),
            scissors: [vk::Extent2D { width, height }.into()].into(),
            ..GraphicsState::default()
        };
        graphics.raster.line_width = 1.0;
        graphics.multisample.samples = target.samples();
        graphics.multisample.sample_mask = u32::MAX;
        graphics.blend.attachments =
            smallvec![AttachmentBlend { equations: None, write_mask: vk::ColorComponentFlags::RGBA }];
        Self { graphics, vertex_count, target, vertex_buffers: Vec::new() }
    }

    /// Gives the vertex shader's input at a location one texel of `buffer` for each vertex.
    pub fn set_input(&mut self, location: u32, format: vk::Format, buffer: Arc<Buffer>) -> Result<()> {
        let format = Format::of(format).ok_or_else(|| Error::Unsupported(format!("the format {format:?}")))?;
        let binding = self.vertex_buffers.len() as u32;
        let attribute = VertexAttribute { location, binding, format, offset: 0, stride: format.bytes, divisor: None };
        let others = self.graphics.attributes.iter().copied().filter(|other| other.location != location);
        self.graphics.attributes = others.chain([attribute]).collect();
        self.vertex_buffers.push(buffer);
        Ok(())
    }

    /// A renderer that has the draw's code, and has yet to run it.
    fn record(&self, device: &Arc<Device>, arguments: &Arguments) -> Result<Renderer> {
        let vk::Extent3D { width, height, .. } = self.target.image.info.extent;
        let color = Attachment { view: self.target.clone(), clear: None, store: true, resolve: None };
        let (area, colors) = (vk::Extent2D { width, height }.into(), smallvec![Some(color)]);
        let state = DrawState {
            graphics: Arc::new(self.graphics.clone()),
            bindings: Arc::new(arguments.bindings().clone()),
            vertex_buffers: self.vertex_buffers.iter().map(|buffer| Some(buffer.all())).collect(),
        };
        let mut renderer = Renderer::new(device.clone());
        renderer.begin(&Rendering { area, layers: 1, colors, ..Rendering::default() })?;
        renderer.draw(
            &state,
            None,
            DrawRange { count: self.vertex_count, instance_count: 1, ..DrawRange::default() },
        )?;
        Ok(renderer)
    }
}

pub fn draw(device: &Arc<Device>, draw: &Draw, arguments: &Arguments) -> Result<()> {
    let _mode = FloatMode::enter();
    draw.record(device, arguments)?.end()
}

/// The name and the function of the kernel in which a shader would run: as its stage of `draw`, unless it is a compute
/// shader. Nothing is run.
pub fn kernel(
    device: &Arc<Device>,
    shader: &Shader,
    draw: Option<Draw>,
    arguments: &Arguments,
) -> Result<(String, Function)> {
    let (observer, built) = mpsc::channel();
    let observed =
        Shader::with_compiler(shader.code.clone(), layout(), device.compiler.clone().with_observer(observer));
    match (shader.code.stage, draw) {
        (Stage::Compute, _) => compute::kernel(device, &observed, arguments.bindings()).map(drop)?,
        (stage, Some(mut draw)) => {
            let GraphicsState { vertex_shader, fragment_shader, .. } = &mut draw.graphics;
            *if stage == Stage::Vertex { vertex_shader } else { fragment_shader } = Some(observed);
            draw.record(device, arguments)?;
        }
        (_, None) => {}
    }
    built.try_recv().map_err(|_| Error::Invalid("the shader is in no draw that would run it".into()))
}
