//! Scoria as a guest in a process that exits, forks, runs many threads or is watched by valgrind.

use std::mem::ManuallyDrop;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use scoria_tests::Gpu;
use scoria_tests::driver::CACHE_VARIABLE;

use crate::support::child::{isolated, isolated_under, output_of};
use crate::support::scene::draw_and_check;
use crate::support::unvalidated;

/// A device whose threads are all in a shader that never ends.
fn busy_device() -> ManuallyDrop<Gpu> {
    let gpu = ManuallyDrop::new(unvalidated());
    let source = "layout(binding = 0) coherent buffer Turns { uint turns; }; void main() { for (;;) turns |= 1; }";
    let turns = gpu.zeroed::<u32>(1);
    let kernel = gpu.compute(source, &[turns.storage()]).build();
    gpu.record(|commands| commands.bind(&kernel).dispatch(1000, 1, 1)).start(&[], &[], gpu.fence());
    while turns.read() == [0] {
        std::thread::sleep(Duration::from_millis(1));
    }
    gpu
}

#[test]
fn a_process_may_exit_with_work_in_flight() {
    for tier in ["auto", "jit", "interpret"] {
        assert_eq!(isolated(&[("SCORIA_TIER", tier)], || _ = busy_device()), "");
    }
}

#[test]
fn a_fork_may_exec_and_inherits_no_file() {
    let open_files = || {
        let mut command = Command::new("ls");
        // SAFETY: the closure does nothing. Having one makes the library call `fork`.
        output_of(unsafe { command.arg("/proc/self/fd").pre_exec(|| Ok(())) })
    };
    let errors = isolated(&[], || {
        let (before, _gpu) = (open_files(), busy_device());
        assert_eq!(open_files(), before);
        draw_and_check(&unvalidated());
    });
    assert_eq!(errors, "");
}

#[test]
fn eight_threads_create_devices_and_draw_at_once() {
    let errors = isolated(&[], || {
        scoria_tests::driver::loader();
        std::thread::scope(|scope| {
            (0..8).for_each(|_| _ = scope.spawn(|| (0..3).for_each(|_| draw_and_check(&unvalidated()))));
        });
    });
    assert_eq!(errors, "");
}

/// Valgrind's CPU has no AVX-512, so on a host that has, the cache comes from a wider CPU than the one that reads it.
#[test]
fn valgrind_finds_nothing_and_a_cache_from_the_host_does_no_harm_there() {
    let cycles = || (0..2).for_each(|_| draw_and_check(&unvalidated()));
    let cache = tempfile::tempdir().unwrap();
    let settings = [(CACHE_VARIABLE, cache.path().to_str().unwrap()), ("SCORIA_TIER", "jit"), ("SCORIA_THREADS", "2")];
    isolated(&settings, cycles);
    let valgrind = ["valgrind", "--quiet", "--error-exitcode=1", "--read-inline-info=no", "--fair-sched=yes"];
    isolated_under(&valgrind, &settings, cycles);
}
