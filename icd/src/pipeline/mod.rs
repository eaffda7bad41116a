//! Shader modules and pipelines. A pipeline translates its shaders at once; machine code is made at first use.

mod cache;
mod graphics;

use std::sync::Arc;
use std::time::Instant;

use ash::vk;
pub use cache::*;
use scoria_driver::{
    self as driver, GraphicsPipeline, MAX_SUBGROUP_SIZE, MIN_SUBGROUP_SIZE, PipelineLayout, SUBGROUP_SIZE, Shader,
    Stage, spirv,
};

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{Allocator, In, New, OutArray, member};

pub struct ShaderModule(Vec<u32>);

pub fn create_shader_module(_: &Device, info: &In<vk::ShaderModuleCreateInfo>, new: New<ShaderModule>) -> Result {
    new.create(ShaderModule(info.code().into()))
}

pub enum Pipeline {
    Graphics(Arc<GraphicsPipeline>),
    Compute(Arc<Shader>),
}

pub trait PipelineInfo: vk::TaggedStructure + Sized {
    fn flags(&self) -> vk::PipelineCreateFlags;
    fn build(info: &In<Self>, device: &Device, cache: Option<&PipelineCache>) -> Result<Pipeline>;
}

impl PipelineInfo for vk::ComputePipelineCreateInfo<'_> {
    fn flags(&self) -> vk::PipelineCreateFlags {
        self.flags
    }

    fn build(info: &In<Self>, device: &Device, cache: Option<&PipelineCache>) -> Result<Pipeline> {
        shader(device, cache, member!(info.stage), member!(info.layout).object(), false).map(Pipeline::Compute)
    }
}

/// A pipeline that fails gets a null handle, and the others are still made unless it says to stop.
///
/// None needs compiling before it can be used, so none is refused for that.
pub fn create_pipelines<Info: PipelineInfo>(
    device: &Device,
    cache: Option<&PipelineCache>,
    infos: &[In<Info>],
    allocator: Allocator,
    mut out: OutArray<vk::Pipeline>,
) -> Result {
    let mut result = Ok(());
    // Should translation panic, the application must still find handles that it can destroy.
    (0..infos.len()).for_each(|index| out.set(index, vk::Pipeline::null()));
    for (index, info) in infos.iter().enumerate() {
        let start = Instant::now();
        let created = Info::build(info, device, cache).and_then(|pipeline| allocator.create(pipeline));
        result = result.and(created.map(|handle| out.set(index, handle)));
        if let Some(feedback) = info.next::<vk::PipelineCreationFeedbackCreateInfo>() {
            let duration = start.elapsed().as_nanos() as u64;
            feedback.report(vk::PipelineCreationFeedback { flags: vk::PipelineCreationFeedbackFlags::VALID, duration });
        }
        if created.is_err() && flags(info).contains(vk::PipelineCreateFlags2KHR::EARLY_RETURN_ON_FAILURE) {
            break;
        }
    }
    result
}

fn flags(info: &In<impl PipelineInfo>) -> vk::PipelineCreateFlags2KHR {
    let narrow = vk::PipelineCreateFlags2KHR::from_raw(info.flags().as_raw().into());
    info.next::<vk::PipelineCreateFlags2CreateInfoKHR>().map_or(narrow, |wide| wide.flags)
}

/// The SPIR-V of a stage, from its module or from its own chain.
fn code<'a>(info: &'a In<vk::PipelineShaderStageCreateInfo>) -> Result<&'a [u32]> {
    let module = member!(info.module).optional().map(|module| &module.0[..]);
    let code = module.or_else(|| info.next::<vk::ShaderModuleCreateInfo>().map(|chained| chained.code()));
    Ok(code.ok_or_else(|| driver::Error::Invalid("a shader stage has no code".into()))?)
}

fn shader(
    device: &Device,
    cache: Option<&PipelineCache>,
    info: &In<vk::PipelineShaderStageCreateInfo>,
    layout: &Arc<PipelineLayout>,
    multiview: bool,
) -> Result<Arc<Shader>> {
    let stage = match info.stage {
        vk::ShaderStageFlags::VERTEX => Stage::Vertex,
        vk::ShaderStageFlags::TESSELLATION_CONTROL => Stage::TessControl,
        vk::ShaderStageFlags::TESSELLATION_EVALUATION => Stage::TessEvaluation,
        vk::ShaderStageFlags::GEOMETRY => Stage::Geometry,
        vk::ShaderStageFlags::FRAGMENT => Stage::Fragment,
        vk::ShaderStageFlags::COMPUTE => Stage::Compute,
        other => return Err(driver::Error::Unsupported(format!("the shader stage {other:?}")).into()),
    };
    let options = spirv::Options {
        stage,
        entry_point: &member!(info.p_name).string().to_string_lossy(),
        specialization: &member!(*info.p_specialization_info).map_or(Ok(Vec::new()), specialization)?,
        width: subgroup_size(info, stage)?,
        multiview,
    };
    Ok(Shader::from_spirv(
        &device.driver,
        code(info)?,
        &options,
        layout.clone(),
        cache.map(|cache| cache.entries.clone()),
    )?)
}

fn subgroup_size(info: &In<vk::PipelineShaderStageCreateInfo>, stage: Stage) -> Result<u32> {
    let required = info.next::<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo>();
    let size = required.map_or(SUBGROUP_SIZE, |required| required.required_subgroup_size);
    let is_in_range = size.is_power_of_two() && (MIN_SUBGROUP_SIZE..=MAX_SUBGROUP_SIZE).contains(&size);
    if size == SUBGROUP_SIZE || (is_in_range && stage == Stage::Compute) {
        return Ok(size);
    }
    Err(driver::Error::Unsupported(format!("a subgroup size of {size} in the {stage:?} stage")).into())
}

/// Each constant's ID and bits.
fn specialization(info: &In<vk::SpecializationInfo>) -> Result<Vec<(u32, u64)>> {
    let constant = |entry: &In<vk::SpecializationMapEntry>| {
        let outside =
            || driver::Error::Invalid(format!("specialisation constant {} is outside its data", entry.constant_id));
        let bytes =
            info.data().get(entry.offset as usize..).and_then(|rest| rest.get(..entry.size)).ok_or_else(outside)?;
        Ok((entry.constant_id, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))))
    };
    member!(info.p_map_entries[map_entry_count]).iter().map(constant).collect()
}
