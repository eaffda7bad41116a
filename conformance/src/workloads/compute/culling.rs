//! Frustum culling, as a renderer does it on the GPU: each sphere that passes is appended to a list by an atomic.

use anyhow::ensure;
use ash::vk;
use glam::{Vec3, Vec4, vec3};
use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Culling;

const GROUP_SIZE: u32 = 128;

fn count(size: Size) -> u32 {
    size.pick(1 << 14, 1 << 20)
}

impl Workload for Culling {
    fn name(&self) -> &'static str {
        "culling"
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("Frustum culling of {} spheres", count(size))
    }

    fn demand(&self, size: Size) -> Demand {
        Demand::streaming(17 * u64::from(count(size))).shading(count(size).into(), 48, 0)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        // Whole numbers, so that the host's tests agree exactly.
        let (count, mut random) = (count(size), Random(28));
        let mut sphere = || Vec3::from_slice(&random.floats(3, -500.0, 500.0)).extend(random.between(1.0, 9.0)).round();
        let spheres = Vec::from_iter((0..count).map(|_| sphere()));
        let sides = [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y].map(|side| (side + Vec3::Z).extend(0.0));
        let planes: [Vec4; 6] =
            [sides[0], sides[1], sides[2], sides[3], Vec3::Z.extend(-1.0), vec3(0.0, 0.0, -1.0).extend(450.0)];
        let list = gpu.zeroed::<u32>(1 + spheres.len());
        let kernel = gpu
            .compute(include_str!("shaders/culling.comp"), &[gpu.buffer(&spheres).storage(), list.storage()])
            .build();
        let frame = gpu.record(|commands| {
            let emptied = commands.fill_buffer(list.handle, 0, size_of::<u32>() as vk::DeviceSize, 0).barrier();
            emptied.bind(&kernel).push(planes).dispatch(count / GROUP_SIZE, 1, 1)
        });
        let check = move |_| {
            let (list, passes) =
                (list.read(), |sphere: Vec4| planes.iter().all(|plane| plane.dot(sphere.with_w(1.0)) > -sphere.w));
            let mut listed = list[1..][..list[0] as usize].to_vec();
            listed.sort_unstable();
            ensure!(
                listed.into_iter().eq((0..count).filter(|&at| passes(spheres[at as usize]))),
                "the list is not the host's"
            );
            Ok(())
        };
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}
