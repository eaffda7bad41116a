//! Running part of a test in a process of its own, to set its environment or to see what it prints.

use std::process::Command;

const MARKER: &str = "SCORIA_TEST_CHILD";

/// Runs the current test again in a child process, where its first call of this runs `body` and exits.
///
/// Returns the child's standard error, and fails if the child does.
#[track_caller]
pub fn isolated(environment: &[(&str, &str)], body: impl FnOnce()) -> String {
    isolated_under(&[], environment, body)
}

/// As [`isolated`], with the child started by the command `launcher`, unless that is empty.
#[track_caller]
pub fn isolated_under(launcher: &[&str], environment: &[(&str, &str)], body: impl FnOnce()) -> String {
    in_child(body);
    let words = Vec::from_iter(launcher.iter().map(Into::into).chain([std::env::current_exe().unwrap()]));
    let output = Command::new(&words[0])
        .args(&words[1..])
        .args([std::thread::current().name().expect("a test's thread has its name"), "--exact", "--nocapture"])
        .env(MARKER, "1")
        .envs(environment.iter().copied())
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    let finished = output.status.success() && String::from_utf8_lossy(&output.stdout).contains(MARKER);
    assert!(finished, "with {environment:?} the child ended with {}:\n{errors}", output.status);
    errors
}

/// Runs `body` interpreted, and then as native code.
#[track_caller]
pub fn in_both_tiers(body: impl Fn()) {
    ["interpret", "jit"].into_iter().for_each(|tier| _ = isolated(&[("SCORIA_TIER", tier)], &body));
}

/// In the child that [`isolated`] starts, runs `body` and exits, so that what follows happens in the parent alone.
pub fn in_child(body: impl FnOnce()) {
    if std::env::var_os(MARKER).is_some() {
        body();
        println!("{MARKER} finished");
        std::process::exit(0);
    }
}

/// Runs a program to its successful end, and returns its standard output.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?} (see `make deps`): {error}"));
    let [text, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?} ended with {}:\n{text}\n{errors}", output.status);
    text
}
