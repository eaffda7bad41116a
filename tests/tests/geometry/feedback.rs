//! Transform feedback, its counters and its queries.

use ash::ext::{primitives_generated_query, provoking_vertex, transform_feedback};
use ash::vk::{self, BufferUsageFlags as Usage, PrimitiveTopology};
use scoria_tests::{Buffer, Commands, Gpu, GraphicsBuilder, Pass, Pipeline};

use crate::support::{RGBA8, assert_same};

/// What no shader here writes.
const UNTOUCHED: u32 = u32::MAX;

const CAPTURE_INDEX: &str = "
    layout(location = 0, xfb_buffer = 0, xfb_stride = 4, xfb_offset = 0) out uint index;
    void main() { index = gl_VertexIndex; gl_Position = vec4(0); gl_PointSize = 1.0; }";

const PASS_INDEX: &str = "layout(location = 0) out uint index; void main() { index = gl_VertexIndex; }";

struct Rig {
    gpu: Gpu,
    functions: transform_feedback::DeviceFn,
}

impl Rig {
    fn new() -> Self {
        let gpu =
            Gpu::with_extensions(&[transform_feedback::NAME, primitives_generated_query::NAME, provoking_vertex::NAME]);
        Self { functions: transform_feedback::Device::new(&gpu.instance, &gpu.device).fp().clone(), gpu }
    }

    fn pass(&self) -> Pass<'_> {
        Pass::new(&[self.gpu.image(RGBA8, [4, 4]).build().cleared([0f32; 4])])
    }

    fn buffer(&self, words: usize) -> Buffer<'_, u32> {
        let usage = Usage::TRANSFORM_FEEDBACK_BUFFER_EXT
            | Usage::TRANSFORM_FEEDBACK_COUNTER_BUFFER_EXT
            | Usage::INDIRECT_BUFFER;
        self.gpu.buffer_for(usage, &vec![UNTOUCHED; words])
    }

    /// Captures `draw` in `targets`. The first of them goes on from the `counter`, which is then updated.
    fn capture<'g>(
        &self,
        commands: Commands<'g>,
        targets: &[Buffer<u32>],
        counter: Option<Buffer<u32>>,
        draw: impl FnOnce(Commands<'g>) -> Commands<'g>,
    ) -> Commands<'g> {
        let (handles, offsets) = (Vec::from_iter(targets.iter().map(|target| target.handle)), [0; 4]);
        let (counter, functions) = (counter.map(|counter| counter.handle).unwrap_or_default(), &self.functions);
        let (handle, count, no_sizes) = (commands.handle, handles.len() as u32, std::ptr::null());
        // SAFETY: the command buffer is recording, and each array is as long as its count.
        unsafe {
            (functions.cmd_bind_transform_feedback_buffers_ext)(
                handle,
                0,
                count,
                handles.as_ptr(),
                offsets.as_ptr(),
                no_sizes,
            );
            (functions.cmd_begin_transform_feedback_ext)(handle, 0, 1, &counter, offsets.as_ptr());
            draw(commands);
            (functions.cmd_end_transform_feedback_ext)(handle, 0, 1, &counter, offsets.as_ptr());
        }
        commands
    }

    /// Runs `work` within the first query of `pool`.
    fn query<'g>(
        &self,
        commands: Commands<'g>,
        pool: vk::QueryPool,
        stream: u32,
        work: impl FnOnce(Commands<'g>) -> Commands<'g>,
    ) -> Commands<'g> {
        let handle = commands.reset_queries(pool, 0, 1).handle;
        // SAFETY: the command buffer is recording.
        unsafe {
            (self.functions.cmd_begin_query_indexed_ext)(handle, pool, 0, Default::default(), stream);
            work(commands);
            (self.functions.cmd_end_query_indexed_ext)(handle, pool, 0, stream);
        }
        commands
    }

    /// The first words that a draw of so many vertices captures.
    fn captured(&self, pass: &Pass, pipeline: &Pipeline, vertices: u32, words: usize) -> Vec<u32> {
        let target = self.buffer(words);
        self.gpu
            .run(|c| c.pass(pass, |c| self.capture(c.bind(pipeline), &[target], None, |c| c.draw(vertices, 1, 0, 0))));
        target.read()
    }
}

fn undrawn<'p>(pass: &'p Pass, vertex: &str, topology: PrimitiveTopology) -> GraphicsBuilder<'p> {
    pass.depth_pipeline(vertex).topology(topology).rasterization(|state| state.rasterizer_discard_enable(true))
}

#[test]
fn strips_and_fans_are_captured_in_order_with_the_provoking_vertex_in_its_place() {
    use vk::ProvokingVertexModeEXT as Mode;
    const TRIANGLES: u32 = 20_000;
    type Corners = fn(u32) -> [u32; 3];
    let cases: [(_, _, Corners); 4] = [
        (PrimitiveTopology::TRIANGLE_STRIP, Mode::FIRST_VERTEX, |i| [i, i + 1 + i % 2, i + 2 - i % 2]),
        (PrimitiveTopology::TRIANGLE_STRIP, Mode::LAST_VERTEX, |i| [i + i % 2, i + 1 - i % 2, i + 2]),
        (PrimitiveTopology::TRIANGLE_FAN, Mode::FIRST_VERTEX, |i| [i + 1, i + 2, 0]),
        (PrimitiveTopology::TRIANGLE_FAN, Mode::LAST_VERTEX, |i| [0, i + 1, i + 2]),
    ];
    let rig = Rig::new();
    let pass = rig.pass();
    for (topology, mode, corners) in cases {
        let mode = vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT::default().provoking_vertex_mode(mode);
        let pipeline = undrawn(&pass, CAPTURE_INDEX, topology).rasterization_extension(mode).build();
        let expected = Vec::from_iter((0..TRIANGLES).flat_map(corners));
        assert_same(&rig.captured(&pass, &pipeline, TRIANGLES + 2, expected.len()), &expected);
    }
}

#[test]
fn members_go_to_their_offsets_and_gaps_are_left_alone() {
    let vertex = "
        layout(location = 0, xfb_buffer = 0, xfb_stride = 32) out Block {
            layout(xfb_offset = 4) uint single;
            uint uncaptured;
            layout(xfb_offset = 8) double wide;
            layout(xfb_offset = 20) uint pair[2];
        };
        void main() {
            single = gl_VertexIndex;
            uncaptured = 9;
            wide = packDouble2x32(uvec2(1, 2));
            pair = uint[](3, 4);
            gl_PointSize = 1.0;
        }";
    let rig = Rig::new();
    let pass = rig.pass();
    let pipeline = undrawn(&pass, vertex, PrimitiveTopology::POINT_LIST).build();
    let expected = [0, 1].map(|index| [UNTOUCHED, index, 1, 2, UNTOUCHED, 3, 4, UNTOUCHED]);
    assert_same(&rig.captured(&pass, &pipeline, 2, 16), expected.as_flattened());
}

#[test]
fn each_stream_fills_its_own_buffer_and_counts_its_own_primitives() {
    const POINTS: u32 = 9000;
    const ROOM: usize = 1000;
    let geometry = "
        layout(points) in;
        layout(points, max_vertices = 2) out;
        layout(location = 0) in uint index[];
        layout(location = 0, stream = 0, xfb_buffer = 0, xfb_stride = 4, xfb_offset = 0) out uint every;
        layout(location = 1, stream = 2, xfb_buffer = 1, xfb_stride = 4, xfb_offset = 0) out uint third;
        void main() {
            every = index[0];
            gl_PointSize = 1.0;
            EmitStreamVertex(0);
            third = index[0];
            if (third % 3 == 0) EmitStreamVertex(2);
        }";
    let rig = Rig::new();
    let (gpu, pass, targets) = (&rig.gpu, rig.pass(), [rig.buffer(POINTS as usize), rig.buffer(ROOM)]);
    let pipeline = undrawn(&pass, PASS_INDEX, PrimitiveTopology::POINT_LIST)
        .stage(vk::ShaderStageFlags::GEOMETRY, geometry)
        .build();
    let [written, generated] = [vk::QueryType::TRANSFORM_FEEDBACK_STREAM_EXT, vk::QueryType::PRIMITIVES_GENERATED_EXT]
        .map(|kind| gpu.query_pool(kind, 1));
    let (counts, total) = (gpu.zeroed::<[u32; 2]>(1), gpu.zeroed::<u32>(1));
    gpu.run(|commands| {
        let draw = |c| rig.capture(c, &targets, None, |c| c.draw(POINTS, 1, 0, 0));
        rig.query(commands, written, 2, |c| rig.query(c, generated, 0, |c| c.pass(&pass, |c| draw(c.bind(&pipeline)))))
            .copy_queries(written, &counts, vk::QueryResultFlags::WAIT)
            .copy_queries(generated, &total, vk::QueryResultFlags::WAIT)
    });
    assert_same(&targets[0].read(), &Vec::from_iter(0..POINTS));
    assert_same(&targets[1].read(), &Vec::from_iter((0..POINTS).step_by(3).take(ROOM)));
    assert_eq!((counts.read()[0], total.read()[0]), ([ROOM as u32, POINTS / 3], POINTS));
}

#[test]
fn a_counter_resumes_the_capture_and_sizes_a_draw() {
    let rig = Rig::new();
    let (pass, [first, second], counter) = (rig.pass(), [rig.buffer(8), rig.buffer(8)], rig.buffer(1));
    let pipeline = undrawn(&pass, CAPTURE_INDEX, PrimitiveTopology::POINT_LIST).build();
    counter.write(0, &[4]);
    for (count, start) in [(2, 10), (3, 20)] {
        rig.gpu.run(|c| {
            c.pass(&pass, |c| rig.capture(c.bind(&pipeline), &[first], Some(counter), |c| c.draw(count, 1, start, 0)))
        });
    }
    assert_eq!((first.read(), counter.read()), (vec![UNTOUCHED, 10, 11, 20, 21, 22, UNTOUCHED, UNTOUCHED], vec![24]));

    rig.gpu.run(|commands| {
        commands.pass(&pass, |commands| {
            rig.capture(commands.bind(&pipeline), &[second], None, |commands| {
                // SAFETY: the command buffer is recording.
                unsafe {
                    (rig.functions.cmd_draw_indirect_byte_count_ext)(commands.handle, 1, 0, counter.handle, 0, 4, 4)
                };
                commands
            })
        })
    });
    assert_eq!(second.read(), [0, 1, 2, 3, 4, UNTOUCHED, UNTOUCHED, UNTOUCHED]);
}
