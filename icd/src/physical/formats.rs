//! What each format can be used for, and which images can be made.

use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Usage};
use scoria_driver::{Format, MAX_IMAGE_LAYERS, MAX_IMAGE_PLANE_SIZE, MAX_IMAGE_SIZE, MAX_IMAGE_SIZE_3D};

use super::PhysicalDevice;
use super::limits::SAMPLE_COUNTS;
use crate::error::{Error, Result};
use crate::ffi::{Enumeration, In, Out};
use crate::newer;

const ATTACHMENT: Can = Can::from_raw(Can::COLOR_ATTACHMENT.as_raw() | Can::DEPTH_STENCIL_ATTACHMENT.as_raw());

/// Each usage, and the features of which it needs one.
const USAGES: [(Usage, Can); 8] = [
    (Usage::HOST_TRANSFER_EXT, Can::TRANSFER_DST),
    (Usage::TRANSFER_SRC, Can::TRANSFER_SRC),
    (Usage::TRANSFER_DST, Can::TRANSFER_DST),
    (Usage::SAMPLED, Can::SAMPLED_IMAGE),
    (Usage::STORAGE, Can::STORAGE_IMAGE),
    (Usage::COLOR_ATTACHMENT, Can::COLOR_ATTACHMENT),
    (Usage::DEPTH_STENCIL_ATTACHMENT, Can::DEPTH_STENCIL_ATTACHMENT),
    (Usage::INPUT_ATTACHMENT, ATTACHMENT),
];

fn format_properties(format: vk::Format) -> vk::FormatProperties {
    Format::of(format).map_or_else(Default::default, |format| vk::FormatProperties {
        linear_tiling_features: format.linear_features(),
        optimal_tiling_features: format.optimal_features(),
        buffer_features: format.buffer_features(),
    })
}

pub fn get_format_properties(_: &PhysicalDevice, format: vk::Format, out: Out<vk::FormatProperties>) {
    out.set(format_properties(format));
}

pub fn get_format_properties2(_: &PhysicalDevice, format: vk::Format, out: &mut In<vk::FormatProperties2>) {
    out.set_next(vk::SubpassResolvePerformanceQueryEXT::default().optimal(true));
    let properties = format_properties(format);
    let has_depth = Format::of(format).is_some_and(|format| format.aspects.contains(vk::ImageAspectFlags::DEPTH));
    out.format_properties = properties;
    out.set_next(
        vk::FormatProperties3::default()
            .linear_tiling_features(wide_features(properties.linear_tiling_features, has_depth))
            .optimal_tiling_features(wide_features(properties.optimal_tiling_features, has_depth))
            .buffer_features(wide_features(properties.buffer_features, has_depth)),
    );
}

/// Adds the features that only the 64-bit flags can name.
fn wide_features(features: Can, has_depth: bool) -> vk::FormatFeatureFlags2 {
    use vk::FormatFeatureFlags2 as Wide;
    let mut wide = Wide::from_raw(features.as_raw().into());
    if features.intersects(Can::STORAGE_IMAGE | Can::STORAGE_TEXEL_BUFFER) {
        wide |= Wide::STORAGE_READ_WITHOUT_FORMAT | Wide::STORAGE_WRITE_WITHOUT_FORMAT;
    }
    if features.contains(Can::TRANSFER_DST) {
        wide |= Wide::HOST_IMAGE_TRANSFER_EXT | newer::COPY_IMAGE_INDIRECT_DST;
    }
    if has_depth && features.contains(Can::SAMPLED_IMAGE) {
        wide |= Wide::SAMPLED_IMAGE_DEPTH_COMPARISON;
    }
    wide
}

fn tiling_features(format: &Format, tiling: vk::ImageTiling) -> Can {
    match tiling {
        vk::ImageTiling::OPTIMAL => format.optimal_features(),
        vk::ImageTiling::LINEAR => format.linear_features(),
        _ => Can::empty(),
    }
}

/// Whether the image, or with extended usage some view of it, has the features for each usage.
fn allows_usage(format: &Format, info: &vk::PhysicalDeviceImageFormatInfo2) -> bool {
    let extended = info.flags.contains(vk::ImageCreateFlags::EXTENDED_USAGE) && format.is_color();
    let views_blocks = info.flags.contains(vk::ImageCreateFlags::BLOCK_TEXEL_VIEW_COMPATIBLE);
    let shows = |view: &Format, stored: &Format| {
        view.is_color() && view.bytes == stored.bytes && (views_blocks || view.block_size() == stored.block_size())
    };
    let can_view = |view: &&Format| match format.is_planar() {
        true => format.plane_formats().any(|plane| shows(view, plane)),
        false => shows(view, format),
    };
    let views = extended.then(Format::all).into_iter().flatten().filter(can_view);
    let features =
        views.fold(tiling_features(format, info.tiling), |all, view| all | tiling_features(view, info.tiling));
    USAGES.iter().all(|&(usage, needs)| !info.usage.contains(usage) || features.intersects(needs))
}

fn image_properties(info: &vk::PhysicalDeviceImageFormatInfo2) -> Option<vk::ImageFormatProperties> {
    use vk::ImageCreateFlags as Flags;
    let format = Format::of(info.format)?;
    let features = tiling_features(format, info.tiling);
    let lacking = Flags::SPARSE_BINDING | Flags::SPARSE_RESIDENCY | Flags::SPARSE_ALIASED | Flags::PROTECTED;
    if features.is_empty() || info.flags.intersects(lacking) || !allows_usage(format, info) {
        return None;
    }
    if format.needs_conversion() && info.ty != vk::ImageType::TYPE_2D {
        return None;
    }
    let (width, height, depth, max_array_layers) = match info.ty {
        vk::ImageType::TYPE_1D => (MAX_IMAGE_SIZE, 1, 1, MAX_IMAGE_LAYERS),
        vk::ImageType::TYPE_2D => (MAX_IMAGE_SIZE, MAX_IMAGE_SIZE, 1, MAX_IMAGE_LAYERS),
        _ => (MAX_IMAGE_SIZE_3D, MAX_IMAGE_SIZE_3D, MAX_IMAGE_SIZE_3D, 1),
    };
    let multisampled = info.ty == vk::ImageType::TYPE_2D
        && info.tiling == vk::ImageTiling::OPTIMAL
        && !info.flags.contains(Flags::CUBE_COMPATIBLE)
        && features.intersects(ATTACHMENT);
    Some(vk::ImageFormatProperties {
        max_extent: vk::Extent3D { width, height, depth },
        max_mip_levels: if format.needs_conversion() { 1 } else { width.ilog2() + 1 },
        max_array_layers,
        sample_counts: if multisampled { SAMPLE_COUNTS } else { vk::SampleCountFlags::TYPE_1 },
        max_resource_size: MAX_IMAGE_PLANE_SIZE,
    })
}

/// An image that cannot be made is reported with zeros as well as an error.
fn report(properties: Option<vk::ImageFormatProperties>, set: impl FnOnce(vk::ImageFormatProperties)) -> Result {
    set(properties.unwrap_or_default());
    properties.map(drop).ok_or(Error(vk::Result::ERROR_FORMAT_NOT_SUPPORTED))
}

pub fn get_image_format_properties(
    _: &PhysicalDevice,
    format: vk::Format,
    ty: vk::ImageType,
    tiling: vk::ImageTiling,
    usage: Usage,
    flags: vk::ImageCreateFlags,
    out: Out<vk::ImageFormatProperties>,
) -> Result {
    let info = vk::PhysicalDeviceImageFormatInfo2 { format, ty, tiling, usage, flags, ..Default::default() };
    report(image_properties(&info), |properties| out.set(properties))
}

pub fn get_image_format_properties2(
    _: &PhysicalDevice,
    info: &In<vk::PhysicalDeviceImageFormatInfo2>,
    out: &mut In<vk::ImageFormatProperties2>,
) -> Result {
    let external = info.next::<vk::PhysicalDeviceExternalImageFormatInfo>().filter(|it| !it.handle_type.is_empty());
    let external = external.map_or(Some(Default::default()), |it| crate::sharing::memory_properties(it.handle_type));
    out.set_next(vk::ExternalImageFormatProperties::default().external_memory_properties(external.unwrap_or_default()));
    out.set_next(vk::SamplerYcbcrConversionImageFormatProperties::default().combined_image_sampler_descriptor_count(1));
    out.set_next(
        vk::HostImageCopyDevicePerformanceQueryEXT::default().optimal_device_access(true).identical_memory_layout(true),
    );
    let stencil_usage = info.next::<vk::ImageStencilUsageCreateInfo>().map(|it| it.stencil_usage).unwrap_or_default();
    let info = info.usage(info.usage | stencil_usage);
    report(image_properties(&info).filter(|_| external.is_some()), |properties| {
        out.image_format_properties = properties
    })
}

pub fn get_sparse_format_properties(
    _: &PhysicalDevice,
    _: vk::Format,
    _: vk::ImageType,
    _: vk::SampleCountFlags,
    _: Usage,
    _: vk::ImageTiling,
    out: Enumeration<vk::SparseImageFormatProperties>,
) {
    out.none();
}

pub fn get_sparse_format_properties2(
    _: &PhysicalDevice,
    _: &In<vk::PhysicalDeviceSparseImageFormatInfo2>,
    out: Enumeration<vk::SparseImageFormatProperties2>,
) {
    out.none();
}
