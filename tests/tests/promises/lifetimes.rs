//! Devices that come and go, for a long time and on many threads, and leave nothing behind.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use scoria_tests::driver::{self, CACHE_VARIABLE};
use scoria_tests::{Commands, Gpu};

use crate::support::child::{isolated, isolated_under};
use crate::support::scene::draw_and_check;
use crate::support::usage::Usage;
use crate::support::{assert_same, unvalidated};

/// What a device holds grows with its threads, so the bounds here are for so many.
const TWO_THREADS: (&str, &str) = ("SCORIA_THREADS", "2");
/// Otherwise freed blocks that a thread keeps at hand count as heap in use.
const EXACT_HEAP: (&str, &str) = ("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0");
const JIT: (&str, &str) = ("SCORIA_TIER", "jit");

/// Creates an instance and a device, draws, and destroys both, after which the loader closes the library.
fn cycle(count: u32) {
    (0..count).for_each(|_| draw_and_check(&unvalidated()));
}

fn number_in(variable: &str, default: u32) -> u32 {
    std::env::var(variable)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{variable} is not a number")))
}

#[test]
fn a_hundred_devices_leave_no_thread_file_or_memory_behind() {
    let figures = isolated(&[TWO_THREADS, EXACT_HEAP, JIT], || {
        let before = Usage::now();
        cycle(20);
        let settled = Usage::now();
        cycle(80);
        let after = Usage::now();
        eprintln!("after 20 devices: {settled:?}\nafter 100: {after:?}");
        assert!(after.heap < settled.heap + 64 && after.resident < settled.resident + 4096);
        assert_eq!((after.threads, after.files), (before.threads, before.files));
    });
    eprint!("{figures}");
}

/// Valgrind's CPU has no AVX-512. So here a setting asks for more than the CPU has, and on a host with AVX-512 the
/// cache comes from a wider CPU than the one that reads it.
#[test]
fn valgrind_finds_no_fault_no_leak_and_no_instruction_that_its_cpu_lacks() {
    let cache = tempfile::tempdir().unwrap();
    let settings = [(CACHE_VARIABLE, cache.path().to_str().unwrap()), ("SCORIA_CPU", "x86-64-v4"), JIT, TWO_THREADS];
    let cycles = || cycle(number_in("SCORIA_TEST_CYCLES", 5));
    isolated(&settings, cycles);
    let valgrind = "valgrind --quiet --error-exitcode=1 --read-inline-info=no --fair-sched=yes --leak-check=full \
        --show-leak-kinds=definite,indirect --errors-for-leak-kinds=definite,indirect";
    isolated_under(&Vec::from_iter(valgrind.split_whitespace()), &settings, cycles);
}

/// Runs a new pipeline, for long enough that it is compiled in the background, and destroys it.
fn compute_with_new_pipeline<'g>(gpu: &'g Gpu, commands: Commands<'g>, factor: u32) {
    let source = "
        layout(local_size_x = 64) in;
        layout(constant_id = 0) const uint factor = 0;
        layout(binding = 0) buffer Numbers { uint numbers[]; };
        void main() {
            uint y = gl_LocalInvocationIndex;
            for (uint i = 0; i < 500 + gl_LocalInvocationIndex; i++) y = y * factor ^ i;
            numbers[gl_GlobalInvocationID.x] = y;
        }";
    let workgroup = Vec::from_iter((0..64).map(|x| (0..500 + x).fold(x, |y: u32, i| y.wrapping_mul(factor) ^ i)));
    gpu.scoped(|| {
        let numbers = gpu.zeroed::<u32>(64 * 64);
        let kernel = gpu.compute(source, &[numbers.storage()]).constants(&[factor]).build();
        commands.record_again(|commands| commands.bind(&kernel).dispatch(64, 1, 1)).submit(gpu.fence());
        assert_same(&numbers.read(), &workgroup.repeat(64));
    });
}

/// Works until each deadline that comes, and answers with the turns that it took. A turn has a device of its own, and
/// also uses one that lasts.
fn soak(deadlines: mpsc::Receiver<Instant>, answers: mpsc::Sender<u32>) {
    let lasting = unvalidated();
    let (commands, mut factors) = (lasting.record(|commands| commands), (3..).step_by(2));
    for deadline in deadlines {
        let mut turns = 0;
        while turns == 0 || Instant::now() < deadline {
            cycle(1);
            compute_with_new_pipeline(&lasting, commands, factors.next().unwrap());
            turns += 1;
        }
        answers.send(turns).unwrap();
    }
}

/// `SCORIA_TEST_SOAK` is its length in seconds.
#[test]
fn eight_threads_soak_with_no_deadlock_and_no_growth() {
    const THREADS: usize = 8;
    const ROUNDS: u32 = 10;
    /// A thread that takes so long to finish its turn has failed or is stuck.
    const PATIENCE: Duration = Duration::from_secs(120);
    /// The soaking one, and its lasting device's queue, worker and compilers.
    const MOST_THREADS_EACH: usize = 5;
    let figures = isolated(&[TWO_THREADS, EXACT_HEAP], || {
        driver::loader();
        let (before, (answer, answers)) = (Usage::now(), mpsc::channel());
        let threads = [(); THREADS].map(|()| {
            let ((sender, deadlines), answer) = (mpsc::channel(), answer.clone());
            (sender, std::thread::spawn(|| soak(deadlines, answer)))
        });
        let length = Duration::from_secs(number_in("SCORIA_TEST_SOAK", 5).into()) / ROUNDS;
        let usages = Vec::from_iter((1..=ROUNDS).map(|round| {
            threads.iter().for_each(|(sender, _)| sender.send(Instant::now() + length).unwrap());
            let turns: u32 = (0..THREADS).map(|_| answers.recv_timeout(length + PATIENCE).unwrap()).sum();
            let usage = Usage::now();
            eprintln!("round {round}: {turns} turns, {usage:?}");
            assert!(usage.threads <= before.threads + THREADS * MOST_THREADS_EACH);
            usage
        }));
        // A compile that is still running adds to a round's figures, so the least of several are compared.
        let least = |rounds: &[Usage], part: fn(&Usage) -> usize| rounds.iter().map(part).min().unwrap();
        let growth = |part| least(&usages[7..], part).saturating_sub(least(&usages[2..5], part));
        assert!(growth(|usage| usage.heap) < 512 && growth(|usage| usage.resident) < 16 * 1024);
        for (sender, thread) in threads {
            drop(sender);
            thread.join().unwrap();
        }
        let after = Usage::now();
        eprintln!("at the end: {after:?}");
        assert_eq!((after.threads, after.files), (before.threads, before.files));
    });
    eprint!("{figures}");
}
