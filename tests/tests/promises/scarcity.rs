//! Too little memory, and shaders that are too large: an error, soon, and nothing left behind.

use std::time::Duration;

use ash::vk;
use scoria_tests::shader::Source;

use crate::support::child::isolated;
use crate::support::scene::draw_and_check;
use crate::support::unvalidated;

/// The stacks of a large machine's threads would count against the cap.
const FEW_THREADS: (&str, &str) = ("SCORIA_THREADS", "2");

/// Limits the process to a gigabyte of writable memory.
fn cap_memory() {
    let limit = libc::rlimit { rlim_cur: 1 << 30, rlim_max: 1 << 30 };
    // SAFETY: the call reads only the limit.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit) }, 0);
}

#[test]
fn device_memory_runs_out_at_a_cap_and_all_comes_back() {
    isolated(&[FEW_THREADS], || {
        let gpu = unvalidated();
        cap_memory();
        let block = vk::MemoryRequirements { size: 128 << 20, alignment: 1, memory_type_bits: !0 };
        let counts = [(); 5].map(|()| {
            let mut count = 0;
            gpu.scoped(|| {
                count = (0..8).take_while(|_| gpu.allocate(block).is_ok()).count();
                assert_eq!(gpu.allocate(block), Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY));
            });
            count
        });
        assert!(counts[0] >= 4 && counts == [counts[0]; 5], "{counts:?}");
        draw_and_check(&gpu);
    });
}

/// Unlike the clock, this does not depend on what else the machine runs.
fn thread_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only `time`.
    assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) }, 0);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[test]
fn a_shader_beyond_a_limit_is_refused_within_a_second_and_a_gigabyte() {
    const OP_NOP: u32 = 1 << 16;
    let compile = |functions: &str, body: &str| {
        let source = format!("layout(binding = 0) buffer Block {{ vec4 x; }}; {functions} void main() {{ {body} }}");
        Source::from(source).spirv(vk::ShaderStageFlags::COMPUTE)
    };
    let doubling = |leaf: &str| {
        let callers = String::from_iter((1..=30).map(|n| format!("void f{n}() {{ f{0}(); f{0}(); }}", n - 1)));
        compile(&format!("void f0() {{ {leaf} }} {callers}"), "f30();")
    };
    let log = isolated(&[FEW_THREADS], || {
        let modules = [
            compile("", &("if (x.x++ > 0.0) ".repeat(300) + "x.y = 1.0;")),
            doubling(""),
            doubling("x = sin(x) * x.yzwx;"),
            [compile("", ""), vec![OP_NOP; 4 << 20]].concat(),
        ];
        let gpu = unvalidated();
        cap_memory();
        for module in modules {
            let start = thread_time();
            assert!(gpu.compute(Source::Spirv(module), &[gpu.zeroed::<f32>(4).storage()]).try_build().is_err());
            let taken = thread_time() - start;
            assert!(taken < Duration::from_secs(1), "refused only after {taken:?}");
        }
        draw_and_check(&gpu);
    });
    let counts = ["more than 16777216 bytes", "nest more than 256", "after inlining"].map(|it| log.matches(it).count());
    assert_eq!(counts, [1, 1, 2], "{log}");
}
