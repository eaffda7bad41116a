//! One draw, and the code that the device makes for a stage.

use std::sync::{Arc, mpsc};

use ash::vk;
use scoria_translate::ir::Function;

use super::{Arguments, layout};
use crate::query::Counters;
use crate::render::Phases;
use crate::{
    Attachment, AttachmentBlend, Buffer, DepthState, Device, DrawRange, DrawState, Error, FloatMode, Format,
    GraphicsState, ImageView, QueryKind, Renderer, Rendering, Result, Shader, Stage, VertexAttribute, View, compute,
};

/// A list of triangles, drawn with a viewport over the whole target and with no tests or blending.
#[derive(Clone)]
pub struct Draw {
    /// This and the targets may be changed, for any other state.
    pub graphics: GraphicsState,
    pub targets: Rendering,
    pub vertex_count: u32,
    vertex_buffers: Vec<Arc<Buffer>>,
}

impl Draw {
    pub fn new(vertex: Arc<Shader>, fragment: Arc<Shader>, target: Arc<ImageView>, vertex_count: u32) -> Self {
        let vk::Extent3D { width, height, .. } = target.image.info.extent;
        let mut graphics = GraphicsState {
            vertex_shader: Some(vertex),
            fragment_shader: Some(fragment),
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            patch_size: 3,
            viewports: [vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0)].into(),
            scissors: [vk::Extent2D { width, height }.into()].into(),
            ..GraphicsState::default()
        };
        graphics.raster.line_width = 1.0;
        graphics.multisample.samples = target.samples();
        graphics.multisample.sample_mask = u32::MAX;
        let targets = Rendering { area: graphics.scissors[0], layers: 1, ..Rendering::default() };
        let mut draw = Self { graphics, targets, vertex_count, vertex_buffers: Vec::new() };
        draw.set_color(0, target);
        draw
    }

    /// Puts a shader in the place of its stage. With a tessellation stage, each three vertices become a patch, and
    /// the other such stage is needed too.
    pub fn set_shader(&mut self, shader: Arc<Shader>) -> Result<()> {
        if shader.code.stage == Stage::Compute {
            return Err(Error::Invalid("a compute shader has no place in a draw".into()));
        }
        let graphics = &mut self.graphics;
        graphics.set_shader(shader.code.stage, Some(shader));
        if graphics.control_shader.is_some() || graphics.evaluation_shader.is_some() {
            graphics.topology = vk::PrimitiveTopology::PATCH_LIST;
        }
        Ok(())
    }

    /// Makes an image the target of the fragment shader's output at a location.
    pub fn set_color(&mut self, location: usize, view: Arc<ImageView>) {
        let count = self.targets.colors.len().max(location + 1);
        let overwrite = |_| AttachmentBlend { write_mask: vk::ColorComponentFlags::RGBA, ..Default::default() };
        self.graphics.blend.attachments = (0..count).map(overwrite).collect();
        self.targets.colors.resize(count, None);
        self.targets.colors[location] = Some(kept(view));
    }

    /// Tests fragments against a depth image, and writes the depth of those that pass.
    pub fn set_depth(&mut self, view: Arc<ImageView>, compare: vk::CompareOp) {
        self.graphics.depth = DepthState { test: true, write: true, compare, ..DepthState::default() };
        self.targets.depth = Some(kept(view));
    }

    /// Gives the vertex shader's input at a location one texel of `buffer` for each vertex.
    pub fn set_input(&mut self, location: u32, format: vk::Format, buffer: Arc<Buffer>) -> Result<()> {
        let format = Format::supported(format)?;
        let binding = self.vertex_buffers.len() as u32;
        let attribute = VertexAttribute { location, binding, format, offset: 0, stride: format.bytes, divisor: None };
        let others = self.graphics.attributes.iter().copied().filter(|other| other.location != location);
        self.graphics.attributes = others.chain([attribute]).collect();
        self.vertex_buffers.push(buffer);
        Ok(())
    }

    /// Hands `finish` a renderer that has the draw's code, and has yet to run it.
    fn record(
        &self,
        device: &Device,
        arguments: &Arguments,
        counters: Counters,
        finish: impl FnOnce(&mut Renderer) -> Result<()>,
    ) -> Result<()> {
        let vertex_buffers = self.vertex_buffers.iter().map(|buffer| Some(buffer.all().into())).collect();
        let state = DrawState::new(
            Arc::new(self.graphics.clone()),
            Arc::new(View::of(&self.graphics)),
            Arc::new(arguments.bindings().clone()),
            vertex_buffers,
        );
        let mut phases = Phases::new(device);
        let mut renderer = Renderer::new(device, &mut phases);
        renderer.begin(&self.targets)?;
        renderer.count_into(counters);
        renderer.draw(
            &state,
            None,
            DrawRange { count: self.vertex_count, instance_count: 1, ..DrawRange::default() },
        )?;
        finish(&mut renderer)
    }
}

fn kept(view: Arc<ImageView>) -> Attachment {
    Attachment { view, clear: None, store: true, resolve: None }
}

pub fn draw(device: &Arc<Device>, draw: &Draw, arguments: &Arguments) -> Result<()> {
    let _mode = FloatMode::enter();
    draw.record(device, arguments, Counters::default(), |renderer| renderer.end())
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
        Shader::with_compiler(device, shader.code.clone(), layout(), device.compiler.clone().with_observer(observer));
    match (shader.code.stage, draw) {
        (Stage::Compute, _) => compute::kernel(device, &observed, arguments.bindings()).map(drop)?,
        (_, Some(mut draw)) => {
            draw.set_shader(observed)?;
            draw.record(device, arguments, Counters::default(), |_| Ok(()))?;
            // A fragment shader with no effect gets a kernel only if its samples are counted. That one comes second.
            let mut counters = Counters::default();
            counters.begin(QueryKind::Occlusion, 0);
            draw.record(device, arguments, counters, |_| Ok(()))?;
        }
        (_, None) => {}
    }
    built.try_recv().map_err(|_| Error::Invalid("the shader is in no draw that would run it".into()))
}
