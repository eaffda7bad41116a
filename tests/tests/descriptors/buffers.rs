//! Descriptors that the application keeps in buffers.

use ash::vk::{self, BufferUsageFlags as Usage, DescriptorSetLayoutCreateFlags as Flags, DescriptorType as Type};
use ash::{ext, khr};
use glam::{Vec4, vec4};
use scoria_tests::{Buffer, Gpu, Options, Random, entry, sampler_info};

use crate::support::{GENERAL, RGBA32F, assert_same};

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
const USAGE: Usage = Usage::RESOURCE_DESCRIPTOR_BUFFER_EXT;
const KINDS: [Type; 3] = [Type::STORAGE_BUFFER, Type::UNIFORM_TEXEL_BUFFER, Type::SAMPLED_IMAGE];

/// Set 0 has one descriptor of each of [`KINDS`], set 1 an embedded sampler, and set 2 a pushed buffer.
const SOURCE: &str = "
    layout(set = 0, binding = 0) buffer Block { vec4 value; };
    layout(set = 0, binding = 1) uniform samplerBuffer texels;
    layout(set = 0, binding = 2) uniform texture2D image;
    layout(set = 1, binding = 0) uniform sampler linear;
    layout(set = 2, binding = 0) buffer Results { vec4 results[3]; };
    void main() {
        results = vec4[](value, texelFetch(texels, 1), textureLod(sampler2D(image, linear), vec2(0.5), 0.0));
    }";

struct Scene {
    gpu: Gpu,
    extension: ext::descriptor_buffer::Device,
    properties: vk::PhysicalDeviceDescriptorBufferPropertiesEXT<'static>,
    resources: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

impl Scene {
    fn new() -> Self {
        let device_extensions =
            &[ext::descriptor_buffer::NAME, khr::buffer_device_address::NAME, khr::push_descriptor::NAME];
        // Older validation layers mistake the use of descriptor buffers, and one test breaks the rules.
        let gpu = Gpu::open(Options {
            api_version: vk::API_VERSION_1_3,
            validation: false,
            device_extensions,
            ..Options::default()
        });
        let set = |flags, entries: &[_]| {
            gpu.set_layout(
                vk::DescriptorSetLayoutCreateInfo::default()
                    .flags(Flags::DESCRIPTOR_BUFFER_EXT | flags)
                    .bindings(entries),
            )
        };
        let samplers = [gpu.sampler(sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE))];
        let sets = [
            set(Flags::empty(), &Vec::from_iter((0..).zip(KINDS).map(|(binding, kind)| entry(binding, kind, 1)))),
            set(Flags::EMBEDDED_IMMUTABLE_SAMPLERS_EXT, &[entry(0, Type::SAMPLER, 1).immutable_samplers(&samplers)]),
            set(Flags::PUSH_DESCRIPTOR_KHR, &[entry(0, Type::STORAGE_BUFFER, 1)]),
        ];
        let layout = gpu.pipeline_layout(vk::PipelineLayoutCreateInfo::default().set_layouts(&sets));
        let info = vk::ComputePipelineCreateInfo::default().flags(vk::PipelineCreateFlags::DESCRIPTOR_BUFFER_EXT);
        let pipeline = gpu.compute_pipeline(SOURCE, info.layout(layout)).unwrap();
        let mut properties = vk::PhysicalDeviceDescriptorBufferPropertiesEXT::default();
        // SAFETY: the instance is alive.
        unsafe {
            let mut head = vk::PhysicalDeviceProperties2::default().push_next(&mut properties);
            gpu.instance.get_physical_device_properties2(gpu.physical, &mut head);
        }
        let extension = ext::descriptor_buffer::Device::new(&gpu.instance, &gpu.device);
        Self { gpu, extension, properties, resources: sets[0], layout, pipeline }
    }

    /// Set 0, with two texels at `address` as both of its buffers.
    fn describe(&self, address: u64, image_view: vk::ImageView) -> Buffer<'_, u8> {
        let range = vk::DescriptorAddressInfoEXT::default().address(address).range(32).format(RGBA32F);
        let image = vk::DescriptorImageInfo::default().image_view(image_view).image_layout(GENERAL);
        let descriptors = [
            (vk::DescriptorDataEXT { p_storage_buffer: &range }, self.properties.storage_buffer_descriptor_size),
            (
                vk::DescriptorDataEXT { p_uniform_texel_buffer: &range },
                self.properties.uniform_texel_buffer_descriptor_size,
            ),
            (vk::DescriptorDataEXT { p_sampled_image: &image }, self.properties.sampled_image_descriptor_size),
        ];
        // SAFETY: the layout is alive, and each descriptor's data suits its type.
        unsafe {
            let mut bytes = vec![0; self.extension.get_descriptor_set_layout_size(self.resources) as usize];
            for ((binding, kind), (data, size)) in (0..).zip(KINDS).zip(descriptors) {
                let offset = self.extension.get_descriptor_set_layout_binding_offset(self.resources, binding) as usize;
                let info = vk::DescriptorGetInfoEXT::default().ty(kind).data(data);
                self.extension.get_descriptor(&info, &mut bytes[offset..][..size]);
            }
            self.gpu.addressed_buffer(USAGE, &bytes)
        }
    }

    /// What the shader reads, with set 0 at an offset from an address.
    fn run(&self, address: u64, offset: u64) -> Vec<Vec4> {
        let results = self.gpu.buffer(&[Vec4::NEG_ONE; 3]);
        let pushing = khr::push_descriptor::Device::new(&self.gpu.instance, &self.gpu.device);
        let buffers = [vk::DescriptorBufferBindingInfoEXT::default().address(address).usage(USAGE)];
        // SAFETY: the command buffer is recording, and the handles are alive.
        self.gpu.run(|commands| unsafe {
            self.extension.cmd_bind_descriptor_buffers(commands.handle, &buffers);
            self.extension.cmd_set_descriptor_buffer_offsets(commands.handle, COMPUTE, self.layout, 0, &[0], &[offset]);
            self.extension.cmd_bind_descriptor_buffer_embedded_samplers(commands.handle, COMPUTE, self.layout, 1);
            pushing.cmd_push_descriptor_set(commands.handle, COMPUTE, self.layout, 2, &[results.storage().write(0)]);
            commands.bind_pipeline(COMPUTE, self.pipeline).dispatch(1, 1, 1)
        });
        results.read()
    }

    fn view(&self) -> vk::ImageView {
        self.gpu.image(RGBA32F, [2, 1]).with(&[Vec4::splat(2.0), Vec4::splat(4.0)]).view()
    }

    fn data(&self) -> Buffer<'_, Vec4> {
        let values = Vec::from_iter((0..8).map(|index| vec4(index as f32, 0.0, 0.0, 1.0)));
        self.gpu.addressed_buffer(Usage::STORAGE_BUFFER | Usage::UNIFORM_TEXEL_BUFFER, &values)
    }
}

#[test]
fn descriptors_come_from_a_buffer_beside_embedded_and_pushed_ones() {
    let scene = Scene::new();
    let set = scene.describe(scene.data().address() + 64, scene.view()).read();
    let moved = scene.gpu.addressed_buffer(USAGE, &[vec![0xff; 256], set].concat());
    assert_same(
        &scene.run(moved.address(), 256),
        &[vec4(4.0, 0.0, 0.0, 1.0), vec4(5.0, 0.0, 0.0, 1.0), Vec4::splat(3.0)],
    );
}

#[test]
fn descriptors_of_objects_that_are_gone_read_as_null() {
    let (scene, mut set) = (Scene::new(), Vec::new());
    scene.gpu.scoped(|| set = scene.describe(scene.data().address(), scene.view()).read());
    let _successors = (scene.data().address(), scene.view());
    assert_same(&scene.run(scene.gpu.addressed_buffer(USAGE, &set).address(), 0), &[Vec4::ZERO; 3]);
}

#[test]
fn bytes_and_addresses_that_describe_nothing_read_as_null() {
    let (scene, mut random) = (Scene::new(), Random(1));
    let noise = scene.gpu.addressed_buffer(USAGE, &Vec::from_iter((0..256).map(|_| random.bits())));
    let nowhere = scene.describe(0x1000, vk::ImageView::null());
    for (address, offset) in [(noise.address(), 0), (noise.address(), 1 << 40), (0x1000, 0), (nowhere.address(), 0)] {
        assert_same(&scene.run(address, offset), &[Vec4::ZERO; 3]);
    }
}
