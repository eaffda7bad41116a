//! Geometry and tessellation shaders, and the layers, viewports and statistics that go with them.

use ash::vk::{self, PrimitiveTopology, QueryPipelineStatisticFlags as Statistics, ShaderStageFlags as Stage};
use glam::{Vec2, vec2, vec4};
use scoria_tests::{ALPHA_BLEND, Gpu, GraphicsBuilder, Pass};

use crate::support::child::isolated;
use crate::support::scene::{BLUE, CLEAR, EXTENT, GREEN, RED, Shaders, on_canvas, rectangle, vertex};
use crate::support::{RGBA32F, assert_near, assert_same, grid, inside, rect};

/// Makes a rectangle of 16×8 pixels at each point, once for each invocation, and runs `body` at each corner.
fn sprites(invocations: u32, body: &str) -> String {
    format!(
        "layout(points, invocations = {invocations}) in;
        layout(triangle_strip, max_vertices = 4) out;
        layout(location = 0) in vec4 given[];
        layout(location = 0) out vec4 color;
        void main() {{
            for (int corner = 0; corner < 4; corner++) {{
                gl_Position = gl_in[0].gl_Position + vec4(corner & 1, corner >> 1, 0, 0) / 8.0;
                color = given[0];
                {body};
                EmitVertex();
            }}
        }}"
    )
}

fn with_sprites<'p>(pipeline: GraphicsBuilder<'p>, invocations: u32, body: &str) -> GraphicsBuilder<'p> {
    pipeline.topology(PrimitiveTopology::POINT_LIST).stage(Stage::GEOMETRY, sprites(invocations, body))
}

/// Spreads each patch of two opposite corners over its rectangle, with the domain's coordinates as the colour.
fn with_patches(pipeline: GraphicsBuilder<'_>) -> GraphicsBuilder<'_> {
    let control = "
        layout(vertices = 2) out;
        layout(location = 0) patch out float id;
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            id = gl_PrimitiveID;
            for (int edge = 0; edge < 4; edge++) gl_TessLevelOuter[edge] = 4.0;
            gl_TessLevelInner[0] = gl_TessLevelInner[1] = 4.0;
        }";
    let evaluation = "
        layout(quads) in;
        layout(location = 0) patch in float id;
        layout(location = 0) out vec4 color;
        void main() {
            gl_Position = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, vec4(gl_TessCoord.xy, 0, 0));
            color = vec4(gl_TessCoord.xy, id, 1);
        }";
    pipeline.patches(2).stage(Stage::TESSELLATION_CONTROL, control).stage(Stage::TESSELLATION_EVALUATION, evaluation)
}

#[test]
fn a_geometry_shader_sends_each_invocation_to_its_layer() {
    let (gpu, [width, height]) = (Gpu::default(), EXTENT);
    let target = gpu.image(RGBA32F, EXTENT).layers(3).build();
    let points = [vertex(vec2(10.0, 20.0), 0.0, RED), vertex(vec2(18.0, 24.0), 0.0, BLUE)];
    let body = "gl_Layer = 2 - gl_InvocationID; color.g = gl_InvocationID + 10 * gl_PrimitiveIDIn";
    Shaders::default()
        .draw(&gpu, &Pass::new(&[target.cleared(CLEAR.to_array())]), &points, |it| with_sprites(it, 3, body));
    let expected = grid([width, height * 3], |x, y| match (y % height, (2 - y / height) as f32) {
        (y, invocation) if inside([18, 24, 34, 32], x, y) => BLUE.with_y(invocation + 10.0),
        (y, invocation) if inside([10, 20, 26, 28], x, y) => RED.with_y(invocation),
        _ => CLEAR,
    });
    assert_same(&target.read(), &expected);
}

#[test]
fn each_viewport_moves_and_cuts_its_own_primitives() {
    let viewport = vk::Viewport::default().width(EXTENT[0] as f32).height(EXTENT[1] as f32).max_depth(1.0);
    let views = [(viewport, rect([0, 0, 20, 128])), (viewport.x(100.0), rect([0, 23, 256, 128]))];
    let picture = Shaders::default().render(&Gpu::default(), &[vertex(vec2(10.0, 20.0), 0.0, GREEN)], |pipeline| {
        with_sprites(pipeline, 2, "gl_ViewportIndex = gl_InvocationID").viewports(&views)
    });
    let is_drawn = |x, y| inside([10, 20, 20, 28], x, y) || inside([110, 23, 126, 28], x, y);
    assert_same(&picture, &grid(EXTENT, |x, y| if is_drawn(x, y) { GREEN } else { CLEAR }));
}

#[test]
fn a_geometry_shader_sees_the_neighbours_in_a_strip() {
    let neighbours = "
        layout(triangles_adjacency) in;
        layout(points, max_vertices = 6) out;
        layout(location = 0) in vec4 given[];
        layout(location = 0) out vec4 color;
        void main() {
            for (int corner = 0; corner < 6; corner++) {
                gl_Position = vec4((vec2(corner, gl_PrimitiveIDIn) + 0.5) / vec2(128, 64) - 1.0, 0, 1);
                gl_PointSize = 1.0;
                color = given[corner];
                EmitVertex();
            }
        }";
    let vertices = Vec::from_iter((0..10).map(|index| vertex(Vec2::ZERO, 0.0, RED * index as f32)));
    let picture = Shaders::default().render(&Gpu::default(), &vertices, |pipeline| {
        pipeline.topology(PrimitiveTopology::TRIANGLE_STRIP_WITH_ADJACENCY).stage(Stage::GEOMETRY, neighbours)
    });
    let seen = grid([6, 3], |corner, primitive| picture[(primitive * EXTENT[0] + corner) as usize].x as u32);
    assert_eq!(seen, [[0, 1, 2, 6, 4, 3], [2, 5, 6, 8, 4, 0], [4, 2, 6, 9, 8, 7]].as_flattened());
}

#[test]
fn tessellated_patches_cover_their_rectangles() {
    let areas = [[0, 0, 128, 64], [64, 96, 256, 128]];
    let corners = areas.map(|area| [0, 2].map(|corner| rectangle(area, 0.0, RED)[corner]));
    let picture = Shaders::fragment("", "", "").render(&Gpu::default(), corners.as_flattened(), with_patches);
    let expected = grid(EXTENT, |x, y| {
        areas.iter().position(|&area| inside(area, x, y)).map_or(CLEAR, |id| {
            let [left, top, right, bottom] = areas[id].map(|edge| edge as f32);
            vec4((x as f32 + 0.5 - left) / (right - left), (y as f32 + 0.5 - top) / (bottom - top), id as f32, 1.0)
        })
    });
    assert_near(&picture, &expected, 1e-4);
}

#[test]
fn statistics_count_the_primitives_of_each_stage() {
    let gpu = Gpu::default();
    let target = gpu.image(RGBA32F, EXTENT).build();
    let pass = Pass::new(&[target.cleared(CLEAR.to_array())]);
    let pipeline = with_sprites(Shaders::default().pipeline(&pass), 3, "").build();
    let vertices = gpu.buffer(&[vertex(Vec2::ONE, 0.0, RED); 5]);
    let wanted = Statistics::INPUT_ASSEMBLY_PRIMITIVES | Statistics::GEOMETRY_SHADER_PRIMITIVES;
    let (pool, copied) = (gpu.statistics_pool(wanted), gpu.zeroed::<[u32; 2]>(1));
    gpu.run(|commands| {
        let begun = commands.reset_queries(pool, 0, 1).begin_query(pool, 0, vk::QueryControlFlags::empty());
        let drawn = begun.bind(&pipeline).vertices(&vertices).pass(&pass, |commands| commands.draw(5, 2, 0, 0));
        drawn.end_query(pool, 0).copy_queries(pool, &copied, vk::QueryResultFlags::WAIT)
    });
    assert_eq!(copied.read(), [[10, 60]]);
}

#[test]
fn memory_is_bounded_however_much_tessellation_makes() {
    const PATCHES: u32 = 900;
    // All the vertices would take 500 MB.
    const LIMIT_KB: u32 = 150_000;
    let peak_kb = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<u32>().unwrap()
    };
    let control = "
        layout(vertices = 1) out;
        void main() { gl_TessLevelOuter = float[](64, 64, 64, 64); gl_TessLevelInner = float[](64, 64); }";
    let evaluation = "
        layout(quads) in;
        layout(location = 0) out vec4 ones[8];
        void main() {
            gl_Position = vec4(gl_TessCoord.xy / 32.0 - 1.0, 0, 1);
            for (int i = 0; i < 8; i++) ones[i] = vec4(1);
        }";
    let fragment = "
        layout(location = 0) flat in vec4 ones[8];
        layout(location = 0) out vec4 result;
        void main() { result = vec4(1); for (int i = 0; i < 8; i++) result *= ones[i]; }";
    isolated(&[("SCORIA_THREADS", "2")], || {
        let gpu = Gpu::default();
        let picture = on_canvas(&gpu, |pass| {
            let pipeline = pass
                .pipeline("void main() {}", fragment)
                .patches(1)
                .blend(ALPHA_BLEND.dst_color_blend_factor(vk::BlendFactor::ONE));
            let pipeline = pipeline
                .stage(Stage::TESSELLATION_CONTROL, control)
                .stage(Stage::TESSELLATION_EVALUATION, evaluation)
                .build();
            let before = peak_kb();
            gpu.run(|commands| commands.pass(pass, |commands| commands.bind(&pipeline).draw(PATCHES, 1, 0, 0)));
            assert!(peak_kb() - before < LIMIT_KB, "the draw took {} kB", peak_kb() - before);
        });
        assert_eq!(picture[0].x, PATCHES as f32);
    });
}
