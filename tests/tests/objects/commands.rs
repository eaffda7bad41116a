//! Queries, events, semaphores, fences and secondary command buffers.

use ash::vk::{self, PipelineStageFlags as Stage, QueryResultFlags as Results};
use scoria_tests::{Buffer, Gpu, Pass, Pipeline};

use crate::support::assert_same;
use crate::support::scene::{EXTENT, RED, Shaders, Triangle, on_canvas, rectangle};

/// A kernel that appends its push constant to a number as a decimal digit, which shows the order of its runs.
fn digits(gpu: &Gpu) -> (Pipeline, Buffer<'_, u32>) {
    let source = "
        layout(binding = 0) buffer Number { uint number; };
        layout(push_constant) uniform Digit { uint digit; };
        void main() { number = number * 10 + digit; }";
    let number = gpu.zeroed(1);
    (gpu.compute(source, &[number.storage()]).build(), number)
}

#[test]
fn occlusion_queries_count_the_samples_that_pass() {
    let gpu = Gpu::default();
    let depth = gpu.image(vk::Format::D16_UNORM, EXTENT).multisampled().build();
    let pass = Pass::new(&[depth.cleared_depth(1.0, 0)]);
    let pipeline = Shaders { fragment: "void main() {}".into(), ..Shaders::default() }.pipeline(&pass);
    let pipeline = pipeline.depth(vk::CompareOp::LESS).build();
    // The second is half hidden and the third wholly. The first counts in full, though the last covers it.
    let shapes = [([0, 0, 200, 100], 0.5), ([150, 0, 250, 10], 0.7), ([5, 5, 9, 9], 0.9), ([0, 0, 256, 128], 0.1)];
    let vertices = gpu.buffer(&shapes.map(|(area, depth)| rectangle(area, depth, RED)));
    let (pool, copied) = (gpu.query_pool(vk::QueryType::OCCLUSION, 5), gpu.zeroed::<[u64; 2]>(5));
    gpu.run(|commands| {
        let drawn = commands.reset_queries(pool, 0, 5).bind(&pipeline).vertices(&vertices).pass(&pass, |commands| {
            (0..4).fold(commands, |commands, query| {
                commands
                    .begin_query(pool, query, vk::QueryControlFlags::PRECISE)
                    .draw(6, 1, query * 6, 0)
                    .end_query(pool, query)
            })
        });
        drawn.barrier().copy_queries(pool, &copied, Results::TYPE_64 | Results::WITH_AVAILABILITY)
    });
    let expected = [200 * 100, 50 * 10, 0, 256 * 128].map(|pixels| pixels * 4);
    assert_eq!(copied.read(), [&expected.map(|count| [u64::from(count), 1])[..], &[[0, 0]]].concat());

    let mut counts = [0u32; 5];
    // SAFETY: the pool has five queries, and one `u32` holds each result.
    let status = unsafe { gpu.device.get_query_pool_results(pool, 0, &mut counts, Results::empty()) };
    assert_eq!((status, &counts[..4]), (Err(vk::Result::NOT_READY), &expected[..]));
}

#[test]
fn timestamps_advance() {
    let gpu = Gpu::default();
    let (kernel, _) = digits(&gpu);
    let (pool, times) = (gpu.query_pool(vk::QueryType::TIMESTAMP, 2), gpu.zeroed::<u64>(2));
    gpu.run(|commands| {
        let started = commands.reset_queries(pool, 0, 2).timestamp(Stage::TOP_OF_PIPE, pool, 0);
        let ended = started.bind(&kernel).push(1u32).dispatch(1, 1, 1).timestamp(Stage::BOTTOM_OF_PIPE, pool, 1);
        ended.copy_queries(pool, &times, Results::TYPE_64 | Results::WAIT)
    });
    let times = times.read();
    assert!(0 < times[0] && times[0] < times[1], "{times:?}");
}

#[test]
fn events_pass_between_the_host_and_the_device() {
    let gpu = Gpu::default();
    let (kernel, number) = digits(&gpu);
    let [from_host, between] = [gpu.event(), gpu.event()];
    // SAFETY: the events live as long as the device, and no command is using them when these run.
    let is_set = |event| unsafe { gpu.device.get_event_status(event) }.unwrap();
    // SAFETY: as above.
    unsafe { gpu.device.set_event(from_host) }.unwrap();
    assert_eq!([is_set(from_host), is_set(between)], [true, false]);
    gpu.run(|commands| {
        let first = commands.wait_event(from_host, Stage::HOST).bind(&kernel).push(1u32).dispatch(1, 1, 1);
        let waited = first.set_event(between, Stage::COMPUTE_SHADER).wait_event(between, Stage::COMPUTE_SHADER);
        waited.push(2u32).dispatch(1, 1, 1).barrier().reset_event(from_host, Stage::ALL_COMMANDS)
    });
    assert_eq!([is_set(from_host), is_set(between)], [false, true]);
    assert_eq!(number.read(), [12]);
}

#[test]
fn semaphores_chain_submissions_and_a_fence_ends_them() {
    let gpu = Gpu::default();
    let (kernel, number) = digits(&gpu);
    let (links, fence) = ([gpu.semaphore(), gpu.semaphore()], gpu.fence());
    // SAFETY: the fence lives as long as the device.
    assert_eq!(unsafe { gpu.device.wait_for_fences(&[fence], true, 1000) }, Err(vk::Result::TIMEOUT));
    let append = |digit: u32| gpu.record(|commands| commands.bind(&kernel).push(digit).dispatch(1, 1, 1));
    append(1).start(&[], &links[..1], vk::Fence::null());
    append(2).start(&links[..1], &links[1..], vk::Fence::null());
    append(3).start(&links[1..], &[], fence);
    gpu.wait(fence);
    assert_eq!(number.read(), [123]);
}

#[test]
fn secondaries_run_in_order_and_more_than_once() {
    let gpu = Gpu::default();
    let (kernel, number) = digits(&gpu);
    let [one, two] = [1u32, 2]
        .map(|digit| gpu.secondary(None, |commands| commands.bind(&kernel).push(digit).dispatch(1, 1, 1).barrier()));
    let primary = gpu.record(|commands| commands.execute(&[one, two, one]).bind(&kernel).push(3u32).dispatch(1, 1, 1));
    primary.submit(gpu.fence());
    primary.submit(gpu.fence());
    assert_eq!(number.read(), [12_131_213]);
}

#[test]
fn secondaries_draw_inside_a_pass() {
    let (gpu, triangles) = (Gpu::default(), Triangle::scatter(1, 40, 60.0));
    let vertices = gpu.buffer(&Triangle::vertices(&triangles));
    let picture = on_canvas(&gpu, |pass| {
        let pipeline = Shaders::default().pipeline(pass).build();
        let halves = [0, 60].map(|first| {
            gpu.secondary(Some(pass), |commands| commands.bind(&pipeline).vertices(&vertices).draw(60, 1, first, 0))
        });
        gpu.run(|commands| {
            commands.begin_pass(pass, vk::SubpassContents::SECONDARY_COMMAND_BUFFERS).execute(&halves).end_pass()
        });
    });
    assert_same(&picture, &Triangle::paint(&triangles));
}
