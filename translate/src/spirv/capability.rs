//! The capabilities that the translator has.

use rspirv::spirv::Capability::{self, *};

use crate::{Error, Result};

const SUPPORTED: &[Capability] = &[
    Matrix,
    Shader,
    VulkanMemoryModel,
    VulkanMemoryModelDeviceScope,
    VariablePointers,
    VariablePointersStorageBuffer,
    // Numbers.
    Int8,
    Int16,
    Int64,
    Int64Atomics,
    Float16,
    Float64,
    StorageBuffer8BitAccess,
    UniformAndStorageBuffer8BitAccess,
    StoragePushConstant8,
    StorageBuffer16BitAccess,
    UniformAndStorageBuffer16BitAccess,
    StoragePushConstant16,
    StorageInputOutput16,
    // Stages.
    Geometry,
    GeometryPointSize,
    Tessellation,
    TessellationPointSize,
    MultiViewport,
    ShaderLayer,
    ShaderViewportIndex,
    ShaderViewportIndexLayerEXT,
    ClipDistance,
    CullDistance,
    DrawParameters,
    MultiView,
    DeviceGroup,
    SampleRateShading,
    DerivativeControl,
    InterpolationFunction,
    DemoteToHelperInvocation,
    // Images.
    Sampled1D,
    Image1D,
    SampledBuffer,
    ImageBuffer,
    SampledCubeArray,
    ImageCubeArray,
    ImageMSArray,
    InputAttachment,
    ImageGatherExtended,
    ImageQuery,
    MinLod,
    StorageImageMultisample,
    StorageImageExtendedFormats,
    StorageImageReadWithoutFormat,
    StorageImageWriteWithoutFormat,
    // Arrays of descriptors.
    UniformBufferArrayDynamicIndexing,
    StorageBufferArrayDynamicIndexing,
    SampledImageArrayDynamicIndexing,
    StorageImageArrayDynamicIndexing,
    // Subgroups.
    GroupNonUniform,
    GroupNonUniformVote,
    GroupNonUniformArithmetic,
    GroupNonUniformBallot,
    GroupNonUniformShuffle,
    GroupNonUniformShuffleRelative,
    GroupNonUniformClustered,
    GroupNonUniformQuad,
];

pub(super) fn check(number: u32) -> Result<()> {
    match Capability::from_u32(number) {
        Some(capability) if SUPPORTED.contains(&capability) => Ok(()),
        Some(capability) => Err(Error::Unsupported(format!("capability {capability:?}"))),
        None => Err(Error::Unsupported(format!("capability number {number}"))),
    }
}
