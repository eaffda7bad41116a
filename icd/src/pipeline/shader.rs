//! Shader modules, and what is needed to translate one stage.

use std::borrow::Cow;
use std::ffi::c_char;

use ash::vk;
use scoria_driver::{self as driver, MAX_SUBGROUP_SIZE, MIN_SUBGROUP_SIZE, SUBGROUP_SIZE, Stage, spirv};

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, New, member};

pub struct ShaderModule(Vec<u32>);

pub fn create_shader_module(_: &Device, info: &In<vk::ShaderModuleCreateInfo>, new: New<ShaderModule>) -> Result {
    new.create(ShaderModule(info.code().into()))
}

pub(super) struct Source<'a> {
    pub code: &'a [u32],
    stage: Stage,
    entry_point: Cow<'a, str>,
    specialization: Vec<(u32, u64)>,
    width: u32,
    multiview: bool,
}

impl<'a> Source<'a> {
    /// The code comes from the stage's module or from its own chain.
    pub fn of_stage(info: &'a In<vk::PipelineShaderStageCreateInfo>, multiview: bool) -> Result<Self> {
        let module = member!(info.module).optional().map(|module| &module.0[..]);
        let code = module.or_else(|| info.next::<vk::ShaderModuleCreateInfo>().map(|chained| chained.code()));
        let code = code.ok_or_else(|| driver::Error::Invalid("a shader stage has no code".into()))?;
        Self::new(info, code, info.stage, member!(info.p_name), member!(*info.p_specialization_info), multiview)
    }

    /// A shader object may be used with several views.
    pub fn of_object(info: &'a In<vk::ShaderCreateInfoEXT>) -> Result<Self> {
        let code = bytemuck::try_cast_slice(info.code())
            .map_err(|_| driver::Error::Invalid("a shader object's SPIR-V is not whole, aligned words".into()))?;
        Self::new(info, code, info.stage, member!(info.p_name), member!(*info.p_specialization_info), true)
    }

    fn new(
        chain: &In<impl vk::TaggedStructure>,
        code: &'a [u32],
        stage: vk::ShaderStageFlags,
        name: &'a In<*const c_char>,
        constants: Option<&In<vk::SpecializationInfo>>,
        multiview: bool,
    ) -> Result<Self> {
        let stage = stage_of(stage).ok_or_else(|| driver::Error::Unsupported(format!("the shader stage {stage:?}")))?;
        Ok(Self {
            code,
            stage,
            entry_point: name.string().to_string_lossy(),
            specialization: constants.map_or(Ok(Vec::new()), specialization)?,
            width: subgroup_size(chain, stage)?,
            multiview,
        })
    }

    pub fn options(&self) -> spirv::Options<'_> {
        let Self { stage, width, multiview, .. } = *self;
        spirv::Options { stage, entry_point: &self.entry_point, specialization: &self.specialization, width, multiview }
    }
}

pub fn stage_of(stage: vk::ShaderStageFlags) -> Option<Stage> {
    Some(match stage {
        vk::ShaderStageFlags::VERTEX => Stage::Vertex,
        vk::ShaderStageFlags::TESSELLATION_CONTROL => Stage::TessControl,
        vk::ShaderStageFlags::TESSELLATION_EVALUATION => Stage::TessEvaluation,
        vk::ShaderStageFlags::GEOMETRY => Stage::Geometry,
        vk::ShaderStageFlags::FRAGMENT => Stage::Fragment,
        vk::ShaderStageFlags::COMPUTE => Stage::Compute,
        _ => return None,
    })
}

fn subgroup_size(info: &In<impl vk::TaggedStructure>, stage: Stage) -> Result<u32> {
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
