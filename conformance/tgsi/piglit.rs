//! Gives each distinct shader of a sample of piglit to the `scoria` command, which makes an object file of it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use scoria_driver::tgsi;
use scoria_tests::driver::fingerprint;

use super::mesa::{self, Piglit, Sample};

#[derive(clap::Args)]
pub struct Arguments {
    /// How many tests to run
    #[arg(long, default_value = "3000")]
    count: usize,
    /// Keep Mesa's dumps here, and use those that are there
    #[arg(long, value_name = "DIRECTORY")]
    cache: Option<PathBuf>,
    #[command(flatten)]
    sample: Sample,
    #[command(flatten)]
    piglit: Piglit,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { sample, count, .. } = arguments;
    let scoria = std::env::current_exe()?.with_file_name("scoria");
    ensure!(scoria.exists(), "{} is missing: `cargo build -p scoria-cli` makes it", scoria.display());
    let mut tests = arguments.piglit.tests(sample)?;
    tests.truncate(*count);
    println!("Dumping the shaders of {} tests, with seed {}", tests.len(), sample.seed);

    let (mut distinct, mut dumped) = (BTreeMap::new(), 0);
    for (test, dump) in tests.iter().zip(sample.each(&tests, |test| dump(arguments, test))) {
        for shader in mesa::shaders(&dump?) {
            dumped += 1;
            distinct.entry(shader).or_insert(test);
        }
    }
    ensure!(dumped > 0, "Mesa dumped no shader: it needs softpipe and EGL");
    let distinct = Vec::from_iter(distinct);
    let results = sample.each(&distinct, |(shader, _)| translate(&scoria, shader));
    let mut stages = BTreeMap::<&str, [usize; 2]>::new();
    for ((shader, test), result) in distinct.iter().zip(&results) {
        let [translated, total] = stages.entry(shader.lines().next().unwrap_or_default()).or_default();
        *total += 1;
        match result {
            Ok(()) => *translated += 1,
            Err(error) => println!("{}: {error:#}", test.display()),
        }
    }
    let words: BTreeSet<&str> = distinct.iter().flat_map(|(shader, _)| shader.split_whitespace()).collect();
    let opcodes = tgsi::opcodes().filter(|opcode| words.contains(opcode)).count();
    println!("{dumped} shaders, {} of them distinct, with {opcodes} opcodes", distinct.len());
    stages.iter().for_each(|(stage, [translated, total])| println!("{stage}: {translated} of {total} translate"));
    ensure!(results.iter().all(Result::is_ok), "some shaders do not translate");
    Ok(())
}

fn dump(arguments: &Arguments, test: &Path) -> Result<String> {
    let Some(cache) = &arguments.cache else { return arguments.piglit.dump(test) };
    let path = cache.join(format!("{:016x}.txt", fingerprint(test)));
    std::fs::read_to_string(&path).or_else(|_| {
        let dump = arguments.piglit.dump(test)?;
        std::fs::create_dir_all(cache).and_then(|()| std::fs::write(&path, &dump))?;
        Ok(dump)
    })
}

fn translate(scoria: &Path, shader: &str) -> Result<()> {
    let mut command = Command::new(scoria);
    command.args(["translate", "-", "--emit", "obj"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::piped()).spawn()?;
    child.stdin.take().context("the pipe is missing")?.write_all(shader.as_bytes())?;
    let output = child.wait_with_output()?;
    let message = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success() && output.stdout.starts_with(b"\x7fELF"), "{:.300}", message.trim());
    Ok(())
}
