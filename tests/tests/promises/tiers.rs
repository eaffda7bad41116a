//! When code is interpreted and when it is compiled, and how long it lives.

use scoria_tests::Gpu;

use crate::support::child::isolated;
use crate::support::log::{DEBUG_LOG, Work};
use crate::support::scene::draw_and_check;
use crate::support::{assert_same, map, unvalidated};

const SCALE: &str = "
    layout(local_size_x = 16) in;
    layout(constant_id = 0) const uint factor = 0;
    layout(binding = 0) buffer Numbers { uint numbers[]; };
    void main() { numbers[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x * factor + 1; }";

/// Creates a pipeline for each factor, all at once, and checks what each computes.
fn scale_by(gpu: &Gpu, factors: &[u32]) {
    let numbers = gpu.zeroed::<u32>(32);
    let variants = Vec::from_iter(factors.iter().map(|&factor| vec![factor]));
    for (pipeline, factor) in gpu.compute(SCALE, &[numbers.storage()]).build_at_once(&variants).iter().zip(factors) {
        gpu.run(|commands| commands.bind(pipeline).dispatch(2, 1, 1));
        assert_same(&numbers.read(), &Vec::from_iter((0..32).map(|index| index * factor + 1)));
    }
}

/// One dispatch that takes `rounds` steps in each of many invocations.
fn churn(gpu: &Gpu, rounds: u32) {
    const SEEDS: u32 = 61;
    let results = Vec::from_iter((0..SEEDS).map(|x| (0..rounds + x).fold(x, |y, i| (y ^ y >> 7).wrapping_mul(31) ^ i)));
    let body = format!("y = x; for (uint i = 0; i < {rounds} + x; i++) y = (y ^ y >> 7) * 31 ^ i");
    let xs = Vec::from_iter((0..1 << 17).map(|index| index % SEEDS));
    assert_same(&map(gpu, "uint", "", &[], &body, &xs), &Vec::from_iter(xs.iter().map(|&x| results[x as usize])));
}

/// The bytes of executable memory that belong to no file.
fn generated_code() -> u64 {
    let size = |line: &str| {
        let [range, "r-xp", _, _, _] = Vec::from_iter(line.split_whitespace())[..] else { return None };
        let (start, end) = range.split_once('-')?;
        Some(u64::from_str_radix(end, 16).unwrap() - u64::from_str_radix(start, 16).unwrap())
    };
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    assert!(!maps.contains(" rwx"), "memory is writable and executable at once:\n{maps}");
    maps.lines().filter_map(size).sum()
}

/// Makes `mprotect` refuse to add execute permission, in this thread and those it starts, as a sandbox does.
fn deny_executable_memory() {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, seccomp_data};
    let step = |code: u32, k: u32, jf: u8| libc::sock_filter { code: code as u16, k, jt: 0, jf };
    let protection = std::mem::offset_of!(seccomp_data, args) + 2 * size_of::<u64>();
    let mut steps = [
        step(BPF_LD | BPF_W | BPF_ABS, std::mem::offset_of!(seccomp_data, nr) as u32, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_mprotect as u32, 3),
        step(BPF_LD | BPF_W | BPF_ABS, protection as u32, 0),
        step(BPF_JMP | BPF_JSET, libc::PROT_EXEC as u32, 1),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EACCES as u32, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let filter = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    // SAFETY: the kernel copies the filter, which outlives the calls.
    let results = unsafe {
        [
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1u64, 0u64, 0u64, 0u64),
            libc::prctl(libc::PR_SET_SECCOMP, u64::from(libc::SECCOMP_MODE_FILTER), &raw const filter),
        ]
    };
    assert_eq!(results, [0, 0], "{}", std::io::Error::last_os_error());
}

#[test]
fn a_shader_that_runs_briefly_is_compiled_only_on_demand() {
    for (tier, compiled) in [("auto", 0), ("interpret", 0), ("jit", 1)] {
        let log = isolated(&[DEBUG_LOG, ("SCORIA_TIER", tier)], || scale_by(&unvalidated(), &[3]));
        assert_eq!(Work::of(&log), Work { translated: 1, widened: 1, compiled }, "{tier}:\n{log}");
    }
}

#[test]
fn a_long_dispatch_changes_over_while_it_runs() {
    let log = isolated(&[DEBUG_LOG, ("SCORIA_TIER", "auto")], || {
        let gpu = unvalidated();
        churn(&gpu, 8000);
        assert!(generated_code() > 0, "the dispatch ended without native code");
    });
    assert_eq!(Work::of(&log).compiled, 1, "{log}");
}

#[test]
fn without_executable_memory_everything_is_interpreted() {
    for tier in ["auto", "jit"] {
        let errors = isolated(&[("SCORIA_TIER", tier)], || {
            deny_executable_memory();
            let gpu = unvalidated();
            draw_and_check(&gpu);
            churn(&gpu, 20);
            assert_eq!(generated_code(), 0);
        });
        assert_eq!(errors, "");
    }
}

#[test]
fn pipelines_are_created_from_eight_threads_at_once() {
    let mut gpu = Gpu::default();
    for cache in [gpu.pipeline_cache, gpu.create_pipeline_cache(&[])] {
        gpu.pipeline_cache = cache;
        // Some threads race to make the same pipeline.
        (0..4).for_each(|round| scale_by(&gpu, &[2, 2, 2, 3, 4, 5, 6, 7].map(|factor| factor + 4 * round)));
    }
}

#[test]
fn code_is_freed_with_its_pipeline() {
    isolated(&[("SCORIA_TIER", "jit")], || {
        let gpu = unvalidated();
        gpu.scoped(|| {
            scale_by(&gpu, &[2, 3, 4]);
            assert!(generated_code() > 0);
        });
        assert_eq!(generated_code(), 0);

        // A draw also makes routines that belong to the device.
        let mut drawing = 0;
        gpu.scoped(|| {
            draw_and_check(&gpu);
            drawing = generated_code();
        });
        assert!(generated_code() < drawing, "all {drawing} bytes outlive the graphics pipeline");
        drop(gpu);
        assert_eq!(generated_code(), 0);
    });
}

/// On a host with AVX-512, the CPU's model then has more than the features that are enabled.
#[test]
fn code_for_a_lower_level_uses_nothing_that_the_model_adds() {
    let assembly = |cpu| {
        let settings = [("SCORIA_CPU", cpu), ("SCORIA_TIER", "jit"), ("SCORIA_DEBUG", "asm")];
        isolated(&settings, || draw_and_check(&unvalidated()))
    };
    let uses = |text: &str, registers: &[&str]| registers.iter().any(|register| text.contains(register));
    let avx512 = ["zmm", "mm16", "{%k", "{k"];
    assert!(!uses(&assembly("x86-64-v3"), &avx512));
    let narrow = assembly("x86-64-v2");
    assert!(uses(&narrow, &["xmm"]) && !uses(&narrow, &["ymm"]) && !uses(&narrow, &avx512));
}
