//! Vertex input, topologies, indices, instances and indirect draws.

use ash::vk::{self, PrimitiveTopology as Topology};
use glam::{Vec4, vec2, vec4};
use scoria_tests::{Gpu, Random};

use crate::support::scene::{CLEAR, EXTENT, RED, Shaders, Triangle, Vertex, on_canvas, rectangle, vertex};
use crate::support::{RGBA32F, assert_same, grid, inside};

/// Scattered corners, each with a colour of its own.
fn corners(count: usize) -> Vec<Triangle> {
    Triangle::scatter(1, count, 1.0)
}

fn corner_vertices(corners: &[Triangle]) -> Vec<Vertex> {
    corners.iter().map(|corner| vertex(corner.corners[0], 0.5, corner.color)).collect()
}

/// The triangles that `topology` makes of `indices`, each in the colour of its provoking vertex.
fn assemble(topology: Topology, corners: &[Triangle], indices: &[u32]) -> Vec<Triangle> {
    let places = |index: usize| match topology {
        Topology::TRIANGLE_LIST => [3 * index, 3 * index + 1, 3 * index + 2],
        Topology::TRIANGLE_STRIP => [index, index + 1 + index % 2, index + 2 - index % 2],
        _ => [index + 1, index + 2, 0],
    };
    let complete = (0..).map(places).take_while(|places| places.iter().all(|&place| place < indices.len()));
    let triangle = |three: [Triangle; 3]| Triangle { corners: three.map(|corner| corner.corners[0]), ..three[0] };
    complete.map(|places| triangle(places.map(|place| corners[indices[place] as usize]))).collect()
}

#[test]
fn triangle_topologies_keep_their_winding_and_provoking_vertex() {
    let (gpu, corners) = (Gpu::default(), corners(50));
    for topology in [Topology::TRIANGLE_LIST, Topology::TRIANGLE_STRIP, Topology::TRIANGLE_FAN] {
        println!("{topology:?}");
        let picture = Shaders::default().render(&gpu, &corner_vertices(&corners), |pipeline| {
            pipeline.topology(topology).cull(vk::CullModeFlags::BACK, vk::FrontFace::CLOCKWISE)
        });
        let mut triangles = assemble(topology, &corners, &Vec::from_iter(0..50));
        triangles.retain(Triangle::is_clockwise);
        assert_same(&picture, &Triangle::paint(&triangles));
    }
}

#[test]
fn indices_of_both_sizes_restart_strips_and_fans() {
    let (gpu, corners, mut random) = (Gpu::default(), corners(40), Random(2));
    let runs = [5, 2, 0, 37, 3, 4].map(|len| Vec::from_iter((0..len).map(|_| random.below(30))));
    // The draw skips the first two indices, and adds 10 to the rest.
    let wide = [vec![0, 0], runs.join(&u32::MAX)].concat();
    let narrow = Vec::from_iter(wide.iter().map(|&index| index as u16));
    let buffers =
        [(gpu.buffer(&wide).handle, vk::IndexType::UINT32), (gpu.buffer(&narrow).handle, vk::IndexType::UINT16)];
    let vertices = gpu.buffer(&corner_vertices(&corners));
    for topology in [Topology::TRIANGLE_STRIP, Topology::TRIANGLE_FAN] {
        let triangles = runs.each_ref().map(|run| assemble(topology, &corners[10..], run)).concat();
        for (indices, kind) in buffers {
            println!("{topology:?}, {kind:?}");
            let picture = on_canvas(&gpu, |pass| {
                let pipeline = Shaders::default().pipeline(pass).topology(topology).primitive_restart().build();
                gpu.run(|commands| {
                    let bound = commands.bind(&pipeline).vertices(&vertices).index_buffer(indices, 0, kind);
                    bound.pass(pass, |commands| commands.draw_indexed(wide.len() as u32 - 2, 1, 2, 10, 0))
                });
            });
            assert_same(&picture, &Triangle::paint(&triangles));
        }
    }
}

#[test]
fn instances_step_their_own_attributes() {
    let shaders = Shaders::vertex(
        "layout(location = 2) in vec4 shift;",
        "gl_Position.x += shift.x; color = vec4(shift.y, gl_InstanceIndex, gl_VertexIndex / 6, 1.0)",
    );
    let gpu = Gpu::default();
    let vertices = gpu.buffer(&[rectangle([0, 0, 99, 99], 0.0, RED), rectangle([0, 5, 8, 20], 0.0, RED)]);
    let shifts = gpu.buffer(&Vec::from_iter((0..40).map(|index| vec4(index as f32 / 16.0, -index as f32, 0.0, 0.0))));
    let picture = on_canvas(&gpu, |pass| {
        let pipeline = shaders.pipeline(pass).vertex_buffer(16, vk::VertexInputRate::INSTANCE, &[(RGBA32F, 0)]).build();
        gpu.run(|commands| {
            let bound = commands.bind(&pipeline).vertex_buffers(0, &[vertices.handle, shifts.handle], &[0, 16]);
            bound.pass(pass, |commands| commands.draw(6, 20, 6, 3))
        });
    });
    let expected = grid(EXTENT, |x, y| {
        let shift = (x / 8) as f32;
        if inside([4 * 8, 5, 24 * 8, 20], x, y) { vec4(-shift, shift - 1.0, 1.0, 1.0) } else { CLEAR }
    });
    assert_same(&picture, &expected);
}

#[test]
fn indirect_draws_use_arguments_written_just_before() {
    let gpu = Gpu::default();
    let triangles = Triangle::scatter(3, 12, 60.0);
    let (vertices, indices) = (gpu.buffer(&Triangle::vertices(&triangles)), gpu.buffer(&Vec::from_iter(0..36u16)));
    // Three plain draws, one of them of no instances, then two indexed ones.
    let words = [[6, 1, 3, 0, 0], [3, 0, 0, 0, 0], [3, 1, 12, 0, 0], [6, 1, 9, 12, 0], [3, 1, 33, -3, 0]];
    let arguments = gpu.zeroed::<i32>(25).handle;
    let picture = on_canvas(&gpu, |pass| {
        let pipeline = Shaders::default().pipeline(pass).build();
        gpu.run(|commands| {
            let written = commands.update_buffer(arguments, 0, bytemuck::bytes_of(&words)).barrier();
            written.bind(&pipeline).vertices(&vertices).indices(&indices).pass(pass, |commands| {
                commands.draw_indirect(arguments, 0, 3, 20).draw_indexed_indirect(arguments, 60, 2, 20)
            })
        });
    });
    assert_same(&picture, &Triangle::paint(&[1, 2, 4, 7, 8, 10].map(|index| triangles[index])));
}

#[test]
fn vertex_shaders_run_when_rasterisation_is_discarded() {
    let shaders = Shaders::vertex("layout(binding = 0) buffer Seen { vec4 seen[]; };", "seen[gl_VertexIndex] = given");
    let gpu = Gpu::default();
    let vertices = Vec::from_iter((0..99).map(|index| vertex(vec2(9.0, 9.0), 0.0, Vec4::splat(index as f32))));
    let seen = gpu.zeroed::<Vec4>(99);
    let picture = shaders.render(&gpu, &vertices, |pipeline| {
        let points = pipeline.topology(Topology::POINT_LIST).bindings(&[seen.storage()]);
        points.rasterization(|state| state.rasterizer_discard_enable(true))
    });
    assert_same(&picture, &grid(EXTENT, |_, _| CLEAR));
    assert_same(&seen.read(), &Vec::from_iter(vertices.iter().map(|vertex| vertex.color)));
}
