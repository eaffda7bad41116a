//! Rays through a bounding volume hierarchy of triangles, each invocation with a stack of its own.

use anyhow::ensure;
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4, vec3};
use scoria_tests::{Gpu, Random};

use crate::machine::Demand;
use crate::workloads::{Job, Kind, Output, Size, Workload};

pub struct Bvh;

const EYE: Vec3 = vec3(0.0, 0.0, 3.0);
const FAR: f32 = 100.0;
const LEAF_SIZE: usize = 4;
/// The host checks this many rays, against every triangle.
const CHECKED_RAYS: usize = 200;

type Triangle = [Vec4; 3];

/// A leaf has `count` triangles from `first`. Any other node has none, and two children from `first`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Node {
    low: Vec3,
    first: u32,
    high: Vec3,
    count: u32,
}

/// The triangles, and the side of the square of rays.
fn scale(size: Size) -> (usize, u32) {
    size.pick((5000, 128), (100_000, 512))
}

impl Workload for Bvh {
    fn name(&self) -> &'static str {
        "bvh"
    }

    fn kind(&self) -> Kind {
        Kind::Compute
    }

    fn describe(&self, size: Size) -> String {
        format!("{} rays through {} triangles", scale(size).1.pow(2), scale(size).0)
    }

    fn demand(&self, size: Size) -> Demand {
        // A ray visits about fifty pairs of boxes and thirty triangles.
        let (triangles, rays) = (scale(size).0 as u64, u64::from(scale(size).1.pow(2)));
        Demand::streaming(64 * triangles + 4 * rays).shading(50 * rays, 50, 9).shading(30 * rays, 55, 6)
    }

    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g> {
        let ((count, side), mut random) = (scale(size), Random(18));
        let mut point = || Vec3::from_slice(&random.floats(3, -1.0, 1.0));
        let reach = 2.5 / (count as f32).sqrt();
        let mut triangles = Vec::from_iter((0..count).map(|_| {
            let centre = point();
            [(); 3].map(|()| (centre + point() * reach).extend(0.0))
        }));
        let mut nodes = vec![Node::default()];
        split(&mut nodes, 0, &mut triangles, 0);

        let distances = gpu.zeroed::<f32>(side.pow(2) as usize);
        let bindings = [gpu.buffer(&nodes).storage(), gpu.buffer(&triangles).storage(), distances.storage()];
        let kernel = gpu.compute(include_str!("shaders/bvh.comp"), &bindings).build();
        let frame = gpu.record(|commands| commands.bind(&kernel).push(side).dispatch(side / 8, side / 8, 1));
        let check = move |_| {
            let distances = distances.read();
            let is_wrong = |&ray: &u32| {
                let [x, y] = [ray % side, ray / side].map(|pixel| (pixel as f32 + 0.5) / side as f32 - 0.5);
                let direction = vec3(x, y, -1.2).normalize();
                let nearest = triangles.iter().map(|triangle| hit(triangle, direction)).fold(FAR, f32::min);
                (distances[ray as usize] - nearest).abs() > 1e-3 || distances[ray as usize].is_nan()
            };
            // Rounding may send a ray that grazes an edge either way.
            let wrong = (0..CHECKED_RAYS).map(|_| random.below(side * side)).filter(is_wrong).count();
            ensure!(wrong <= 1, "{wrong} of {CHECKED_RAYS} rays stopped at the wrong distance");
            Ok(())
        };
        Job { frame: frame.into(), output: Output::Values(Box::new(check)) }
    }
}

/// Fills in a node, halving its triangles along its longest side.
fn split(nodes: &mut Vec<Node>, index: usize, triangles: &mut [Triangle], first: usize) {
    let corners = || triangles.as_flattened().iter().map(|corner| corner.truncate());
    let (low, high) = (corners().fold(Vec3::MAX, Vec3::min), corners().fold(Vec3::MIN, Vec3::max));
    if triangles.len() <= LEAF_SIZE {
        nodes[index] = Node { low, high, first: first as u32, count: triangles.len() as u32 };
        return;
    }
    let (axis, middle, children) = ((high - low).max_position(), triangles.len() / 2, nodes.len());
    triangles.select_nth_unstable_by(middle, |one, other| one[0][axis].total_cmp(&other[0][axis]));
    nodes[index] = Node { low, high, first: children as u32, count: 0 };
    nodes.extend([Node::default(); 2]);
    split(nodes, children, &mut triangles[..middle], first);
    split(nodes, children + 1, &mut triangles[middle..], first + middle);
}

fn hit(triangle: &Triangle, direction: Vec3) -> f32 {
    let [a, b, c] = triangle.map(|corner| corner.truncate() - EYE);
    let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| from.cross(to - from).dot(direction) > 0.0);
    let normal = (b - a).cross(c - a);
    if sides == [sides[0]; 3] { a.dot(normal) / direction.dot(normal) } else { FAR }
}
