//! What the device says of itself, of its memory and of the time.

use std::process::Command;

use ash::{ext, vk};
use glam::Vec4;
use scoria_tests::{Gpu, Options, driver, sampler_info};

use crate::support::child::{isolated, output_of};
use crate::support::{GENERAL, look_up};

fn summary(report_as: &str) -> Command {
    let mut command = Command::new("vulkaninfo");
    command.arg("--summary").envs(driver::environment()).env("SCORIA_REPORT_AS", report_as);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

#[test]
fn the_device_tells_the_truth_unless_asked_otherwise() {
    for (setting, kind, version) in [
        ("", "TYPE_CPU", "= 0.0.0.0"),
        ("1.3.8.2", "TYPE_CPU", "= 1.3.8.2"),
        (" Discrete, 1.4.0.0", "TYPE_DISCRETE_GPU", "= 1.4.0.0"),
    ] {
        let report = output_of(&mut summary(setting));
        assert!(report.contains(kind) && report.contains(version), "with {setting:?}:\n{report}");
    }
}

#[test]
fn a_bad_identity_is_named_with_the_good_ones() {
    let output = summary("gpu").output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success());
    assert!(["SCORIA_REPORT_AS", "\"gpu\"", "discrete", "1.4.0.0"].iter().all(|it| errors.contains(it)), "{errors}");
}

#[test]
fn the_budget_counts_the_memory_of_the_process() {
    isolated(&[], || {
        let gpu = Gpu::with_extensions(&[ext::memory_budget::NAME]);
        let usage = || {
            let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
            let mut properties = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
            // SAFETY: the instance is alive and at version 1.1.
            unsafe { gpu.instance.get_physical_device_memory_properties2(gpu.physical, &mut properties) };
            let size = properties.memory_properties.memory_heaps[0].size;
            assert!((budget.heap_usage[0] + 1..=size).contains(&budget.heap_budget[0]));
            budget.heap_usage[0]
        };
        let before = usage();
        gpu.scoped(|| {
            gpu.zeroed::<u8>(3 << 20);
            assert_eq!(usage(), before + (3 << 20));
        });
        assert_eq!(usage(), before);
    });
}

/// A BC1 block of zeros is opaque black.
#[test]
fn a_compressed_image_of_zeroed_memory_is_decoded() {
    let device_extensions = &[c"VK_EXT_zero_initialize_device_memory"];
    // Validation layers that are older than the extension refuse its layout.
    let gpu = Gpu::open(Options { device_extensions, validation: false, ..Options::default() });
    let (image, zeroed) = (gpu.image(vk::Format::BC1_RGBA_UNORM_BLOCK, [8, 8]).build(), 1_000_620_000);
    gpu.run(|commands| commands.transition(image.handle, image.aspects(), vk::ImageLayout::from_raw(zeroed), GENERAL));
    let binding = image.sampled(sampler_info(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT));
    assert_eq!(look_up(&gpu, "sampler2D", binding, "textureLod(t, x.xy, 0.0)", &[Vec4::splat(0.7)]), [Vec4::W]);
}

#[test]
fn a_timestamp_lies_between_the_calibrations_around_it() {
    let gpu = Gpu::with_extensions(&[ext::calibrated_timestamps::NAME]);
    let clocks = ext::calibrated_timestamps::Device::new(&gpu.instance, &gpu.device);
    let domains = [vk::TimeDomainKHR::DEVICE, vk::TimeDomainKHR::CLOCK_MONOTONIC];
    let domains = domains.map(|domain| vk::CalibratedTimestampInfoKHR::default().time_domain(domain));
    // SAFETY: the device is alive.
    let read = || unsafe { clocks.get_calibrated_timestamps(&domains) }.unwrap();
    let (pool, stamp) = (gpu.query_pool(vk::QueryType::TIMESTAMP, 1), gpu.zeroed::<u64>(1));
    let (before, first_deviation) = read();
    gpu.run(|commands| {
        let commands = commands.reset_queries(pool, 0, 1).timestamp(vk::PipelineStageFlags::TRANSFER, pool, 0);
        commands.copy_queries(pool, &stamp, vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT)
    });
    let (after, second_deviation) = read();
    assert!((before[0]..=after[0]).contains(&stamp.read()[0]));
    assert!((after[0] - before[0]).abs_diff(after[1] - before[1]) <= first_deviation + second_deviation);
}
