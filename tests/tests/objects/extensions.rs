//! What came after Vulkan 1.1 for objects: private data, pushed descriptors, and questions that need no object.

use ash::{ext, khr, vk};
use scoria_tests::shader::Source;
use scoria_tests::{Gpu, Options};

#[test]
fn private_data_belongs_to_one_object_and_one_slot() {
    let gpu = Gpu::with_extensions(&[ext::private_data::NAME]);
    let private = ext::private_data::Device::new(&gpu.instance, &gpu.device);
    // SAFETY: each object is used only between its creation and its destruction.
    unsafe {
        let slots = [(); 2].map(|()| private.create_private_data_slot(&Default::default(), None).unwrap());
        // The second event is likely to get the handle of the first.
        for value in [7, 8] {
            let event = gpu.device.create_event(&Default::default(), None).unwrap();
            assert_eq!(private.get_private_data(event, slots[0]), 0);
            private.set_private_data(event, slots[0], value).unwrap();
            assert_eq!(slots.map(|slot| private.get_private_data(event, slot)), [value, 0]);
            gpu.device.destroy_event(event, None);
        }
        slots.into_iter().for_each(|slot| private.destroy_private_data_slot(slot, None));
    }
}

#[test]
fn requirements_are_known_before_an_image_exists() {
    let gpu = Gpu::with_extensions(&[khr::maintenance4::NAME]);
    let image = gpu.image(vk::Format::R8G8B8A8_UNORM, [37, 21]).layers(3).mipmapped().build();
    let question = vk::DeviceImageMemoryRequirements::default().create_info(&image.info);
    let mut predicted = vk::MemoryRequirements2::default();
    // SAFETY: the device and the image are alive.
    let actual = unsafe {
        khr::maintenance4::Device::new(&gpu.instance, &gpu.device)
            .get_device_image_memory_requirements(&question, &mut predicted);
        gpu.device.get_image_memory_requirements(image.handle)
    };
    assert_eq!(predicted.memory_requirements.size, actual.size);
}

#[test]
fn a_push_keeps_the_other_descriptors_and_leaves_earlier_commands_alone() {
    const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
    const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
    let (gpu, stage) = (Gpu::with_extensions(&[khr::push_descriptor::NAME]), vk::ShaderStageFlags::COMPUTE);
    let (device, extension) = (&gpu.device, khr::push_descriptor::Device::new(&gpu.instance, &gpu.device));
    let code = Source::from(
        "
        layout(binding = 0) buffer From { uint from; };
        layout(binding = 1) buffer To { uint to; };
        void main() { to += from; }",
    )
    .spirv(stage);
    let buffers = [5u32, 10, 20].map(|value| gpu.buffer(&[value]));
    let bindings = [0, 1].map(|number| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(number)
            .descriptor_type(STORAGE)
            .descriptor_count(1)
            .stage_flags(stage)
    });
    let info = vk::DescriptorSetLayoutCreateInfo::default()
        .flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR)
        .bindings(&bindings);
    // SAFETY: each object is used only between its creation and its destruction, and `run` waits for its commands.
    unsafe {
        let sets = [device.create_descriptor_set_layout(&info, None).unwrap()];
        let layout =
            device.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None).unwrap();
        let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None).unwrap();
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        let pipeline = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).unwrap()[0];
        gpu.run(|commands| {
            let push = |binding, index: usize| {
                let range = [vk::DescriptorBufferInfo::default().buffer(buffers[index].handle).range(4)];
                let write = vk::WriteDescriptorSet::default().dst_binding(binding).descriptor_type(STORAGE);
                extension.cmd_push_descriptor_set(commands.handle, POINT, layout, 0, &[write.buffer_info(&range)]);
                commands
            };
            device.cmd_bind_pipeline(commands.handle, POINT, pipeline);
            push(0, 0);
            push(1, 1).dispatch(1, 1, 1);
            push(1, 2).dispatch(1, 1, 1)
        });
        device.destroy_pipeline(pipeline, None);
        device.destroy_shader_module(module, None);
        device.destroy_pipeline_layout(layout, None);
        device.destroy_descriptor_set_layout(sets[0], None);
    }
    assert_eq!(buffers.map(|buffer| buffer.read()[0]), [5, 15, 25]);
}

#[test]
fn the_structures_of_a_version_agree_with_those_of_its_extensions() {
    let gpu = Gpu::open(Options { api_version: vk::API_VERSION_1_2, ..Options::default() });
    let (mut whole, mut part) =
        (vk::PhysicalDeviceVulkan11Properties::default(), vk::PhysicalDeviceSubgroupProperties::default());
    let mut features = vk::PhysicalDeviceVulkan12Features::default();
    // SAFETY: the instance is alive.
    unsafe {
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut whole).push_next(&mut part);
        gpu.instance.get_physical_device_properties2(gpu.physical, &mut properties);
        gpu.instance.get_physical_device_features2(
            gpu.physical,
            &mut vk::PhysicalDeviceFeatures2::default().push_next(&mut features),
        );
    }
    assert_eq!((whole.subgroup_size, whole.subgroup_supported_stages), (part.subgroup_size, part.supported_stages));
    assert_eq!([features.timeline_semaphore, features.draw_indirect_count], [vk::TRUE; 2]);
}
