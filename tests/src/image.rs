//! Images, their views and samplers, and moving texels to and from the host.

use ash::vk;
use bytemuck::Pod;

use crate::gpu::create;
use crate::{Binding, Commands, Gpu, Picture};

/// An image with memory, in the `GENERAL` layout.
#[derive(Clone, Copy)]
pub struct Image<'g> {
    pub handle: vk::Image,
    pub info: vk::ImageCreateInfo<'static>,
    pub(crate) gpu: &'g Gpu,
}

/// Starts as a 2D image with one level, layer and sample, good for whatever its format allows.
pub struct ImageBuilder<'g> {
    gpu: &'g Gpu,
    info: vk::ImageCreateInfo<'static>,
}

/// A sampler that uses one filter and one address mode throughout, and every mip level.
pub fn sampler_info(filter: vk::Filter, address: vk::SamplerAddressMode) -> vk::SamplerCreateInfo<'static> {
    let linear = filter == vk::Filter::LINEAR;
    vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(if linear { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST })
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address)
        .max_lod(vk::LOD_CLAMP_NONE)
}

impl Gpu {
    pub fn image(&self, format: vk::Format, [width, height]: [u32; 2]) -> ImageBuilder<'_> {
        use vk::{FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
        let features = self.format_properties(format).optimal_tiling_features;
        let usage = [
            (Feature::SAMPLED_IMAGE, Usage::SAMPLED),
            (Feature::STORAGE_IMAGE, Usage::STORAGE),
            (Feature::COLOR_ATTACHMENT, Usage::COLOR_ATTACHMENT | Usage::INPUT_ATTACHMENT),
            (Feature::DEPTH_STENCIL_ATTACHMENT, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::INPUT_ATTACHMENT),
        ]
        .into_iter()
        .filter(|&(feature, _)| features.contains(feature))
        .fold(Usage::empty(), |all, (_, usage)| all | usage);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1);
        ImageBuilder { gpu: self, info }.usage(usage)
    }

    pub fn sampler(&self, info: vk::SamplerCreateInfo) -> vk::Sampler {
        create!(self, create_sampler, destroy_sampler, &info)
    }
}

impl<'g> ImageBuilder<'g> {
    /// Limits the image to `usage` and transfers.
    pub fn usage(self, usage: vk::ImageUsageFlags) -> Self {
        let transfer = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        Self { info: self.info.usage(usage | transfer), ..self }
    }

    pub fn one_dimensional(self) -> Self {
        Self { info: self.info.image_type(vk::ImageType::TYPE_1D), ..self }
    }

    pub fn volume(self, depth: u32) -> Self {
        Self { info: self.info.image_type(vk::ImageType::TYPE_3D).extent(self.info.extent.depth(depth)), ..self }
    }

    pub fn cube(self) -> Self {
        self.flags(vk::ImageCreateFlags::CUBE_COMPATIBLE).layers(6)
    }

    pub fn linear(self) -> Self {
        Self { info: self.info.tiling(vk::ImageTiling::LINEAR), ..self }
    }

    pub fn flags(self, flags: vk::ImageCreateFlags) -> Self {
        Self { info: self.info.flags(flags), ..self }
    }

    pub fn layers(self, layers: u32) -> Self {
        Self { info: self.info.array_layers(layers), ..self }
    }

    /// Gives the image a whole chain of mip levels.
    pub fn mipmapped(self) -> Self {
        let vk::Extent3D { width, height, depth } = self.info.extent;
        Self { info: self.info.mip_levels(width.max(height).max(depth).ilog2() + 1), ..self }
    }

    /// Gives each texel four samples.
    pub fn multisampled(self) -> Self {
        let usage = self.info.usage & !vk::ImageUsageFlags::STORAGE;
        Self { info: self.info.samples(vk::SampleCountFlags::TYPE_4).usage(usage), ..self }
    }

    /// Builds the image and fills its first level.
    pub fn with<T: Pod>(self, texels: &[T]) -> Image<'g> {
        let image = self.build();
        image.write(0, texels);
        image
    }

    /// Describes an image that was made elsewhere, such as a swapchain's.
    pub fn adopt(self, handle: vk::Image) -> Image<'g> {
        Image { handle, info: self.info, gpu: self.gpu }
    }

    pub fn build(self) -> Image<'g> {
        let gpu = self.gpu;
        // SAFETY: the image is new, and gets a whole allocation that meets its requirements.
        self.build_with(|handle| unsafe {
            let memory = gpu.allocate(gpu.device.get_image_memory_requirements(handle)).expect("memory is left");
            gpu.device.bind_image_memory(handle, memory, 0).unwrap();
        })
    }

    /// Leaves it to `bind` to give the image memory.
    pub fn build_with(self, bind: impl FnOnce(vk::Image)) -> Image<'g> {
        let Self { gpu, info } = self;
        let handle = create!(gpu, create_image, destroy_image, &info);
        bind(handle);
        let image = Image { handle, info, gpu };
        gpu.run(|commands| {
            commands.transition(handle, image.aspects(), vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL)
        });
        image
    }
}

impl Image<'_> {
    pub fn aspects(&self) -> vk::ImageAspectFlags {
        use vk::{Format, ImageAspectFlags as Aspect};
        match self.info.format {
            Format::D16_UNORM | Format::X8_D24_UNORM_PACK32 | Format::D32_SFLOAT => Aspect::DEPTH,
            Format::D16_UNORM_S8_UINT | Format::D24_UNORM_S8_UINT | Format::D32_SFLOAT_S8_UINT => {
                Aspect::DEPTH | Aspect::STENCIL
            }
            Format::S8_UINT => Aspect::STENCIL,
            _ => Aspect::COLOR,
        }
    }

    pub fn extent(&self, level: u32) -> vk::Extent3D {
        let vk::Extent3D { width, height, depth } = self.info.extent;
        let [width, height, depth] = [width, height, depth].map(|size| (size >> level).max(1));
        vk::Extent3D { width, height, depth }
    }

    /// The corners of a level, as a blit takes them.
    pub fn corners(&self, level: u32) -> [vk::Offset3D; 2] {
        let vk::Extent3D { width, height, depth } = self.extent(level);
        [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: depth as i32 }]
    }

    /// Every layer of one level.
    pub fn level(&self, mip_level: u32) -> vk::ImageSubresourceLayers {
        let layer_count = self.info.array_layers;
        vk::ImageSubresourceLayers { aspect_mask: self.aspects(), mip_level, base_array_layer: 0, layer_count }
    }

    pub fn whole(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspects())
            .level_count(self.info.mip_levels)
            .layer_count(self.info.array_layers)
    }

    /// A view of the whole image, of the type that its shape suggests.
    pub fn view(&self) -> vk::ImageView {
        self.view_with(|info| info)
    }

    /// A view that differs from [`Self::view`] by `change`.
    pub fn view_with(&self, change: impl FnOnce(vk::ImageViewCreateInfo) -> vk::ImageViewCreateInfo) -> vk::ImageView {
        let cube = self.info.flags.contains(vk::ImageCreateFlags::CUBE_COMPATIBLE);
        let kind = match (self.info.image_type, self.info.array_layers) {
            (vk::ImageType::TYPE_1D, 1) => vk::ImageViewType::TYPE_1D,
            (vk::ImageType::TYPE_1D, _) => vk::ImageViewType::TYPE_1D_ARRAY,
            (vk::ImageType::TYPE_3D, _) => vk::ImageViewType::TYPE_3D,
            (_, 1) => vk::ImageViewType::TYPE_2D,
            (_, 6) if cube => vk::ImageViewType::CUBE,
            _ if cube => vk::ImageViewType::CUBE_ARRAY,
            _ => vk::ImageViewType::TYPE_2D_ARRAY,
        };
        let info = vk::ImageViewCreateInfo::default()
            .image(self.handle)
            .view_type(kind)
            .format(self.info.format)
            .subresource_range(self.whole());
        create!(self.gpu, create_image_view, destroy_image_view, &change(info))
    }

    pub fn sampled(&self, sampler: vk::SamplerCreateInfo) -> Binding {
        Binding::texture(self.view(), self.gpu.sampler(sampler))
    }

    pub fn storage(&self) -> Binding {
        Binding::image(vk::DescriptorType::STORAGE_IMAGE, self.view(), vk::Sampler::null())
    }

    pub fn input(&self) -> Binding {
        Binding::image(vk::DescriptorType::INPUT_ATTACHMENT, self.view(), vk::Sampler::null())
    }

    /// A copy of every layer of `level`, tightly packed at the start of a buffer.
    pub fn packed(&self, level: u32) -> vk::BufferImageCopy {
        vk::BufferImageCopy::default().image_subresource(self.level(level)).image_extent(self.extent(level))
    }

    pub fn write<T: Pod>(&self, level: u32, texels: &[T]) {
        let staging = self.gpu.buffer(texels).handle;
        let regions = [self.packed(level)];
        self.gpu.run(|commands| commands.copy_to_image(staging, self.handle, vk::ImageLayout::GENERAL, &regions));
    }

    pub fn generate_mipmaps(&self) {
        self.gpu.run(|commands| self.record_mipmaps(commands));
    }

    /// Fills each level from the one before by a linear blit.
    pub fn record_mipmaps<'c>(&self, commands: Commands<'c>) -> Commands<'c> {
        (1..self.info.mip_levels).fold(commands, |commands, level| {
            let region = vk::ImageBlit::default()
                .src_subresource(self.level(level - 1))
                .src_offsets(self.corners(level - 1))
                .dst_subresource(self.level(level))
                .dst_offsets(self.corners(level));
            commands.blit(self, self, region, vk::Filter::LINEAR).barrier()
        })
    }

    /// The first level, with one `T` a texel.
    pub fn read<T: Pod>(&self) -> Vec<T> {
        self.read_part(0, self.aspects())
    }

    /// One aspect of one level, with one `T` a texel.
    pub fn read_part<T: Pod>(&self, level: u32, aspect: vk::ImageAspectFlags) -> Vec<T> {
        let vk::Extent3D { width, height, depth } = self.extent(level);
        let staging = self.gpu.zeroed::<T>((width * height * depth * self.info.array_layers) as usize);
        let regions = [self.packed(level).image_subresource(self.level(level).aspect_mask(aspect))];
        self.gpu
            .run(|commands| commands.copy_from_image(self.handle, vk::ImageLayout::GENERAL, staging.handle, &regions));
        staging.read()
    }

    /// The first level of an RGBA8 image.
    pub fn picture(&self) -> Picture {
        Picture { width: self.info.extent.width, pixels: self.read() }
    }
}
