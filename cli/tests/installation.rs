//! The tree that every package holds: it works wherever it is put, and leaves other drivers alone.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const LIST_DEVICES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/list-devices");
const COMMAND: &str = env!("CARGO_BIN_EXE_scoria");
/// It stands in for a GPU's driver.
const LAVAPIPE: [&str; 2] = ["/usr/share/vulkan/icd.d/lvp_icd.x86_64.json", "/usr/share/vulkan/icd.d/lvp_icd.json"];
const MANIFEST: &str = "share/vulkan/icd.d/scoria_icd.json";

/// The system's temporary directory may forbid programs.
fn scratch() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let path = folder.path().canonicalize().unwrap();
    (folder, path)
}

/// The exit status, the standard output and the standard error.
fn outcome(command: &mut Command) -> (Option<i32>, String, String) {
    let output = command.env("VK_LOADER_LAYERS_DISABLE", "~implicit~").output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {command:?} (see `make deps`): {error}"));
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn quiet_output(command: &mut Command) -> String {
    let (status, text, errors) = outcome(command);
    assert_eq!((status, errors.as_str()), (Some(0), ""), "{command:?}");
    text
}

fn stage(prefix: &Path) {
    let build = Path::new(COMMAND).parent().unwrap();
    quiet_output(Command::new(format!("{REPOSITORY}/packaging/stage")).arg(build).arg(prefix));
}

fn run(scoria: &Path, program: &str) -> Command {
    let mut command = Command::new(scoria);
    command.args(["run", "--", program]);
    command
}

#[test]
fn the_tree_works_after_a_move_and_through_a_link() {
    let (_folder, root) = scratch();
    stage(&root.join("first"));
    let (prefix, link) = (root.join("a \"second\" place"), root.join("link"));
    fs::rename(root.join("first"), &prefix).unwrap();
    std::os::unix::fs::symlink(prefix.join("bin/scoria"), &link).unwrap();
    let devices = quiet_output(&mut run(&link, LIST_DEVICES));
    assert!(devices.starts_with("Scoria\n") && devices.lines().count() == 2, "{devices}");
    assert_eq!(outcome(&mut run(&link, "false")).0, Some(1));
    assert_eq!(outcome(&mut run(&link, "./absent")).0, Some(127));

    // The loader would split the path there.
    fs::rename(&prefix, root.join("a:b")).unwrap();
    let (status, _, errors) = outcome(&mut run(&root.join("a:b/bin/scoria"), "true"));
    assert!(status == Some(127) && errors.contains("separator `:`"), "{errors}");
}

#[test]
fn the_python_package_finds_its_tree_and_uninstalling_leaves_no_file() {
    let (_folder, root) = scratch();
    let package = root.join("scoria");
    stage(&package);
    let files = || quiet_output(Command::new("find").arg(&package).args(["-type", "f"]));
    let staged = files();
    for module in ["__init__.py", "__main__.py"] {
        fs::copy(format!("{REPOSITORY}/packaging/python/scoria/{module}"), package.join(module)).unwrap();
    }
    let python =
        |arguments: &[&str]| quiet_output(Command::new("python3").arg("-B").args(arguments).current_dir(&root));
    let manifest = format!("{}\n", package.join(MANIFEST).display());
    assert_eq!(python(&["-c", "import scoria; print(scoria.manifest())"]), manifest);
    assert_eq!(python(&["-m", "scoria", "run", "printenv", "VK_DRIVER_FILES"]), manifest);

    let mut uninstall = Command::new("make");
    uninstall.args(["-C", REPOSITORY, "uninstall", "PREFIX=/scoria"]).arg(format!("DESTDIR={}", root.display()));
    quiet_output(uninstall.env_remove("MAKEFLAGS"));
    assert!(staged.contains(MANIFEST) && staged.lines().all(|path| !Path::new(path).exists()), "{}", files());
}

#[test]
fn a_bare_build_gets_a_manifest_and_a_missing_library_is_named() {
    let (_folder, root) = scratch();
    let scoria = root.join("scoria");
    // A copy that was just written may still be busy.
    fs::hard_link(COMMAND, &scoria).unwrap();
    let (status, _, errors) = outcome(&mut run(&scoria, "true"));
    assert!(status == Some(127) && errors.contains("lib/scoria/libvulkan_scoria.so is missing"), "{errors}");

    fs::hard_link(scoria_tests::driver::library(), root.join("libvulkan_scoria.so")).unwrap();
    assert!(quiet_output(&mut run(&scoria, LIST_DEVICES)).starts_with("Scoria\n"));
}

/// `program`, with a loader that sees lavapipe and `others`.
fn beside_lavapipe(program: &str, others: &[PathBuf]) -> Command {
    let lavapipe = LAVAPIPE.into_iter().map(PathBuf::from).find(|path| path.exists());
    let lavapipe = lavapipe.expect("lavapipe is installed: `make deps` installs it");
    let mut command = Command::new(program);
    command.env("VK_DRIVER_FILES", std::env::join_paths(others.iter().chain([&lavapipe])).unwrap());
    command
}

#[test]
fn beside_another_driver_it_starts_no_thread_and_touches_no_file() {
    let (_folder, root) = scratch();
    let trace = |others: &[PathBuf]| {
        let mut strace = beside_lavapipe("strace", others);
        strace.args(["-f", "-e", "trace=%file,%process,%network", "-o"]).arg(root.join("trace"));
        let devices = quiet_output(strace.args(["/usr/bin/python3", LIST_DEVICES]).env("XDG_CACHE_HOME", &root));
        let calls = fs::read_to_string(root.join("trace")).unwrap();
        let paths = BTreeSet::from_iter(calls.lines().filter_map(|call| Some(call.split('"').nth(1)?.to_owned())));
        (devices, paths, ["clone(", "clone3(", "socket("].map(|name| calls.matches(name).count()))
    };
    let manifest = scoria_tests::driver::manifest();
    let ((_, alone, starts_alone), (devices, paths, starts)) = (trace(&[]), trace(std::slice::from_ref(&manifest)));
    assert!(devices.contains("Scoria\n") && devices.contains("llvmpipe"), "{devices}");
    assert_eq!(starts, starts_alone);
    // Newer loaders resolve the library's path, one directory at a time.
    let library = scoria_tests::driver::library();
    let added = Vec::from_iter(paths.difference(&alone).filter(|path| !library.starts_with(path)).map(Path::new));
    assert_eq!(added, [&manifest]);
}

#[test]
fn a_bad_setting_leaves_the_other_driver_listed() {
    for name in ["CACHE", "CPU", "DEBUG", "LOG", "REPORT_AS", "THREADS", "TIER", "TIMEOUT", "MISSPELT"] {
        let mut command = beside_lavapipe(LIST_DEVICES, &[scoria_tests::driver::manifest()]);
        let (status, devices, errors) = outcome(command.env(format!("SCORIA_{name}"), "=/?"));
        assert!(status == Some(0) && devices.contains("llvmpipe"), "{name}: {devices}{errors}");
    }
}

#[test]
fn loading_the_library_runs_none_of_llvm() {
    let inspect = |tool, option| quiet_output(Command::new(tool).arg(option).arg(scoria_tests::driver::library()));
    let dynamic = inspect("readelf", "--dynamic");
    let size = dynamic.lines().find(|line| line.contains("INIT_ARRAYSZ")).and_then(|it| it.split_whitespace().nth(2));
    // The runtimes of Rust and C++ have about ten constructors, and LLVM has hundreds.
    assert!(size.unwrap().parse::<usize>().unwrap() / size_of::<usize>() < 32, "{dynamic}");
    assert!(!inspect("nm", "--defined-only").contains("AArch64TargetMachine"));
    assert!(!inspect("nm", "--dynamic").contains("arc4random"));
}
