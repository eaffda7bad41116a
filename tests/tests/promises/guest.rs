//! Scoria as a guest in a process that has libraries of its own, exits or forks.

use std::collections::BTreeSet;
use std::mem::ManuallyDrop;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use glam::Vec4;
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
use scoria_tests::{Gpu, driver};

use crate::support::child::{isolated, output_of};
use crate::support::scene::draw_and_check;
use crate::support::{map, unvalidated};

/// So that LLVM runs.
const JIT: (&str, &str) = ("SCORIA_TIER", "jit");

#[test]
fn the_library_exports_only_the_loader_interface() {
    let symbols =
        output_of(Command::new("nm").args(["--dynamic", "--defined-only", "--just-symbols"]).arg(driver::library()));
    let expected =
        ["vk_icdGetInstanceProcAddr", "vk_icdGetPhysicalDeviceProcAddr", "vk_icdNegotiateLoaderICDInterfaceVersion"];
    assert_eq!(Vec::from_iter(symbols.lines()), expected);
}

#[test]
fn the_library_needs_only_the_c_runtime() {
    let dynamic = output_of(Command::new("readelf").arg("--dynamic").arg(driver::library()));
    let needed = Vec::from_iter(dynamic.lines().filter(|line| line.contains("(NEEDED)")));
    let runtime = ["[libc.so", "[libm.so", "[libgcc_s.so", "[ld-linux", "[libdl.so", "[libpthread.so", "[librt.so"];
    assert!(!needed.is_empty(), "{dynamic}");
    assert!(needed.iter().all(|line| runtime.iter().any(|name| line.contains(name))), "{needed:#?}");
}

#[test]
fn it_draws_beside_another_llvm_and_prints_nothing() {
    let errors = isolated(&[JIT, ("LD_PRELOAD", "libLLVM.so.19.1")], || {
        assert!(std::fs::read_to_string("/proc/self/maps").unwrap().contains("libLLVM"));
        draw_and_check(&unvalidated());
    });
    assert_eq!(errors, "");
}

/// A library that passes for libstdc++ and has all of its symbols. Each is an illegal instruction.
fn incompatible_cpp_runtime() -> Library {
    let real = output_of(Command::new("cc").arg("-print-file-name=libstdc++.so"));
    let symbols = output_of(Command::new("nm").args(["--dynamic", "--defined-only", "--just-symbols", real.trim()]));
    let names = BTreeSet::from_iter(symbols.lines().filter_map(|line| line.split('@').next()));
    let traps = names.iter().filter(|name| name.starts_with('_')).map(|name| format!(".globl {name}\n{name}: ud2\n"));
    let directory = tempfile::tempdir().unwrap();
    let [source, library] = ["traps.s", "libstdc++.so.6"].map(|name| directory.path().join(name));
    std::fs::write(&source, String::from_iter(traps)).unwrap();
    let options = ["-shared", "-nostdlib", "-Wl,-soname,libstdc++.so.6,-z,noexecstack", "-o"];
    output_of(Command::new("cc").args(options).args([&library, &source]));
    // SAFETY: the library runs nothing when it is loaded.
    unsafe { Library::open(Some(&library), RTLD_NOW | RTLD_GLOBAL) }.unwrap()
}

#[test]
fn it_draws_beside_a_cpp_runtime_that_it_cannot_use() {
    let errors = isolated(&[JIT], || {
        let runtime = incompatible_cpp_runtime();
        // SAFETY: the symbol is only compared.
        let operator_new = |library: &Library| unsafe { *library.get::<*const u8>(b"_Znwm").unwrap() };
        assert_eq!(operator_new(&Library::this()), operator_new(&runtime), "the traps are not what the process finds");
        draw_and_check(&unvalidated());
    });
    assert_eq!(errors, "");
}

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

/// OpenGL programs seldom destroy their context.
#[test]
fn a_process_may_exit_during_its_first_compile() {
    for pause in ["0", "2", "5", "10", "20", "40"] {
        isolated(&[("SCORIA_TIER", "auto"), ("PAUSE", pause)], || {
            let gpu = ManuallyDrop::new(unvalidated());
            let steps = "y = sin(y * x + 1.0) + exp(-y);".repeat(40);
            let results = map(&gpu, "vec4", "", &[], &steps, &[Vec4::ONE; 1 << 14]);
            assert!(results.iter().all(|result| result.is_finite()));
            std::thread::sleep(Duration::from_millis(std::env::var("PAUSE").unwrap().parse().unwrap()));
        });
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
