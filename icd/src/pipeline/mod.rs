//! Pipelines and shader objects. Both translate their shaders at once; machine code is made at first use.

mod cache;
mod fixed_function;
mod graphics;
mod shader;
mod shader_object;
mod vertex_input;

use std::sync::Arc;
use std::time::Instant;

use ash::vk::{self, PipelineCreateFlags2KHR as Flags, PipelineCreationFeedbackFlags as FeedbackFlags};
pub use cache::*;
pub(crate) use fixed_function::{advanced_blend, blend_equations, depth_bias, disabled_writes, sample_locations};
use scoria_driver::{GraphicsPipeline, PipelineLayout, Shader};
pub use shader::{ShaderModule, create_shader_module, stage_of};
pub use shader_object::*;
pub use vertex_input::vertex_attributes;

use self::shader::Source;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::ffi::{Allocator, In, OutArray, member};

pub enum Pipeline {
    Graphics(Arc<GraphicsPipeline>),
    Compute(Arc<Shader>),
}

pub trait PipelineInfo: vk::TaggedStructure + Sized {
    fn flags(&self) -> vk::PipelineCreateFlags;
    fn build(info: &In<Self>, creation: &mut Creation) -> Result<Pipeline>;
}

impl PipelineInfo for vk::ComputePipelineCreateInfo<'_> {
    fn flags(&self) -> vk::PipelineCreateFlags {
        self.flags
    }

    fn build(info: &In<Self>, creation: &mut Creation) -> Result<Pipeline> {
        creation.shader(0, member!(info.stage), member!(info.layout).object(), false).map(Pipeline::Compute)
    }
}

/// A pipeline that fails gets a null handle, and the others are still made unless it says to stop.
pub fn create_pipelines<Info: PipelineInfo>(
    device: &Device,
    cache: Option<&PipelineCache>,
    infos: &[In<Info>],
    allocator: Allocator,
    mut out: OutArray<vk::Pipeline>,
) -> Result {
    let mut failures = Vec::new();
    // Should translation panic, the application must still find handles that it can destroy.
    (0..infos.len()).for_each(|index| out.set(index, vk::Pipeline::null()));
    for (index, info) in infos.iter().enumerate() {
        let mut creation = Creation { device, cache, flags: flags(info), start: Instant::now(), stages: Vec::new() };
        let created = Info::build(info, &mut creation).and_then(|pipeline| allocator.create(pipeline));
        failures.extend(created.map(|handle| out.set(index, handle)).err());
        if let Some(feedback) = info.next::<vk::PipelineCreationFeedbackCreateInfo>() {
            feedback.report(creation.feedback(), &creation.stages);
        }
        if created.is_err() && creation.flags.contains(Flags::EARLY_RETURN_ON_FAILURE) {
            break;
        }
    }
    // That a pipeline needs compiling is a lesser matter than an error.
    failures.into_iter().min_by_key(|Error(code)| *code == vk::Result::PIPELINE_COMPILE_REQUIRED).map_or(Ok(()), Err)
}

fn flags(info: &In<impl PipelineInfo>) -> Flags {
    let narrow = Flags::from_raw(info.flags().as_raw().into());
    info.next::<vk::PipelineCreateFlags2CreateInfoKHR>().map_or(narrow, |wide| wide.flags)
}

/// The making of one pipeline.
pub struct Creation<'a> {
    device: &'a Device,
    cache: Option<&'a PipelineCache>,
    flags: Flags,
    start: Instant,
    /// By their places in the create info. A stage that is ignored has no valid feedback.
    stages: Vec<vk::PipelineCreationFeedback>,
}

impl Creation<'_> {
    /// A shader counts as needing a compile unless the application's cache holds its translation.
    fn shader(
        &mut self,
        index: usize,
        info: &In<vk::PipelineShaderStageCreateInfo>,
        layout: &Arc<PipelineLayout>,
        multiview: bool,
    ) -> Result<Arc<Shader>> {
        let (start, source) = (Instant::now(), Source::of_stage(info, multiview)?);
        let cache = self.cache.map(|cache| cache.entries.clone());
        let is_cached = cache.as_ref().is_some_and(|cache| cache.has_spirv(source.code, &source.options()));
        if !is_cached && self.flags.contains(Flags::FAIL_ON_PIPELINE_COMPILE_REQUIRED) {
            return Err(Error(vk::Result::PIPELINE_COMPILE_REQUIRED));
        }
        let shader = Shader::from_spirv(&self.device.driver, source.code, &source.options(), layout.clone(), cache)?;
        self.stages.resize(self.stages.len().max(index + 1), Default::default());
        self.stages[index] = feedback(start, is_cached);
        Ok(shader)
    }

    fn feedback(&self) -> vk::PipelineCreationFeedback {
        let missed = self.stages.iter().any(|stage| stage.flags == FeedbackFlags::VALID);
        feedback(self.start, !self.stages.is_empty() && !missed)
    }
}

fn feedback(start: Instant, is_cached: bool) -> vk::PipelineCreationFeedback {
    let hit = if is_cached { FeedbackFlags::APPLICATION_PIPELINE_CACHE_HIT } else { FeedbackFlags::empty() };
    vk::PipelineCreationFeedback { flags: FeedbackFlags::VALID | hit, duration: start.elapsed().as_nanos() as u64 }
}
