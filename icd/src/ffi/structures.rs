//! The members that [`member`] cannot reach: untyped data, strings, unions, and outputs in an input's chain.

use std::ffi::{CStr, c_char};

use ash::vk;

use super::input::array;
use super::object::ObjectHandle;
use super::{In, Opaque, member};

/// Defines methods that give the bytes at one member, counted by another.
macro_rules! bytes {
    ($($structure:ident::$method:ident = $pointer:ident[$size:ident];)*) => {$(
        impl In<vk::$structure<'_>> {
            pub fn $method(&self) -> &[u8] {
                // SAFETY: the application vouches for the pointer and its size.
                unsafe { array(self.$pointer.cast(), self.$size as usize) }
            }
        }
    )*};
}

bytes! {
    PipelineCacheCreateInfo::initial_data = p_initial_data[initial_data_size];
    PushConstantsInfoKHR::data = p_values[size];
    ShaderCreateInfoEXT::code = p_code[code_size];
    SpecializationInfo::data = p_data[data_size];
    WriteDescriptorSetInlineUniformBlock::data = p_data[data_size];
}

impl In<vk::PresentInfoKHR<'_>> {
    /// Tells the application, if it asks, how it went for the swapchain at `position`.
    pub fn report(&self, position: usize, result: vk::Result) {
        if !self.p_results.is_null() && position < self.swapchain_count as usize {
            // SAFETY: the application gives room for a result for each swapchain.
            unsafe { self.p_results.add(position).write(result) };
        }
    }
}

impl In<vk::BindMemoryStatusKHR<'_>> {
    pub fn report(&self, result: vk::Result) {
        // SAFETY: the application vouches for the pointer.
        unsafe { self.p_result.write(result) }
    }
}

impl In<vk::PipelineCreationFeedbackCreateInfo<'_>> {
    pub fn report(&self, feedback: vk::PipelineCreationFeedback, stages: &[vk::PipelineCreationFeedback]) {
        // SAFETY: the application vouches for the pointers and the count.
        unsafe {
            self.p_pipeline_creation_feedback.write(feedback);
            for stage in 0..self.pipeline_stage_creation_feedback_count as usize {
                self.p_pipeline_stage_creation_feedbacks
                    .add(stage)
                    .write(stages.get(stage).copied().unwrap_or_default());
            }
        }
    }
}

impl In<vk::PushDescriptorSetWithTemplateInfoKHR<'_>> {
    pub fn data(&self) -> Opaque<'_> {
        Opaque(self.p_data, Default::default())
    }
}

impl In<*const c_char> {
    pub fn string(&self) -> &CStr {
        // SAFETY: the application's strings end with a zero.
        unsafe { CStr::from_ptr(**self) }
    }
}

impl In<vk::ClearValue> {
    pub fn words(&self) -> [u32; 4] {
        member!(self.color).words()
    }
}

impl In<vk::ClearColorValue> {
    pub fn words(&self) -> [u32; 4] {
        // SAFETY: every bit pattern is a valid word.
        unsafe { self.uint32 }
    }
}

impl In<vk::ShaderModuleCreateInfo<'_>> {
    pub fn code(&self) -> &[u32] {
        // SAFETY: the application vouches for the pointer and its size.
        unsafe { array(self.p_code, self.code_size / size_of::<u32>()) }
    }
}

impl In<vk::DebugUtilsObjectNameInfoEXT<'_>> {
    pub fn name(&self) -> Option<&CStr> {
        (!self.p_object_name.is_null()).then(|| member!(self.p_object_name).string())
    }

    /// The object, if it is of this type. The loader keeps instances, physical devices and surfaces to itself in some
    /// versions, so those must not be asked for.
    pub fn named<H: ObjectHandle + 'static>(&self) -> Option<&H::Object> {
        // SAFETY: a handle is 64 bits, and this one has the type that the application vouches for.
        let handle = || unsafe { self.array((&raw const self.object_handle).cast::<H>(), 1) };
        (self.object_type == H::TYPE).then(handle)?[0].optional()
    }
}
