//! Gets TGSI by running piglit's shader tests on Mesa's softpipe.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use scoria_tests::Random;

const STAGES: [&str; 6] = ["VERT", "FRAG", "COMP", "GEOM", "TESS_CTRL", "TESS_EVAL"];

/// A test that takes longer has dumped its shaders by then, and is only drawing.
const SECONDS_FOR_A_TEST: &str = "20";

#[derive(clap::Args)]
pub struct Piglit {
    /// Where piglit is installed
    #[arg(long = "piglit", value_name = "DIRECTORY", default_value = "/usr/lib/x86_64-linux-gnu/piglit")]
    root: PathBuf,
}

#[derive(clap::Args)]
pub struct Sample {
    /// Picks the tests; a new one each time unless given
    #[arg(long, default_value_t = std::process::id().into(), hide_default_value = true)]
    pub seed: u64,
    /// Only tests whose path contains this
    #[arg(long, default_value = "", hide_default_value = true)]
    filter: String,
    /// How many tests run at once
    #[arg(long, default_value_t = std::thread::available_parallelism().map_or(1, usize::from))]
    jobs: usize,
}

impl Piglit {
    /// Every shader test, in a random order.
    pub fn tests(&self, sample: &Sample) -> Result<Vec<PathBuf>> {
        let (mut pending, mut tests) = (vec![self.root.clone()], Vec::new());
        while let Some(directory) = pending.pop() {
            let missing = || format!("cannot list {}: install piglit, or name it with --piglit", directory.display());
            for entry in std::fs::read_dir(&directory).with_context(missing)? {
                let path = entry?.path();
                if path.extension().is_some_and(|extension| extension == "shader_test") {
                    tests.push(path);
                } else if path.is_dir() {
                    pending.push(path);
                }
            }
        }
        tests.retain(|path| path.to_string_lossy().contains(&sample.filter));
        tests.sort();
        let mut random = Random(sample.seed);
        for last in (1..tests.len()).rev() {
            tests.swap(last, random.below(last as u32 + 1) as usize);
        }
        Ok(tests)
    }

    /// All that Mesa prints during a test, with its own shaders first.
    pub fn dump(&self, test: &Path) -> Result<String> {
        let output = Command::new("timeout")
            .arg(SECONDS_FOR_A_TEST)
            .arg(self.root.join("bin/shader_runner"))
            .args([test.as_os_str(), "-auto".as_ref(), "-fbo".as_ref()])
            .env("PIGLIT_PLATFORM", "surfaceless_egl")
            .env("LIBGL_ALWAYS_SOFTWARE", "1")
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            // Softpipe stops at OpenGL 3.3, though it can compile for the later versions that many tests ask for.
            .env("MESA_GL_VERSION_OVERRIDE", "4.5COMPAT")
            .env("MESA_GLSL_VERSION_OVERRIDE", "450")
            .env("GALLIUM_DRIVER", "softpipe")
            .env("SOFTPIPE_DEBUG", "use_tgsi,vs,gs,fs,cs,no_rast")
            .output()
            .context("cannot run timeout")?;
        let dump = String::from_utf8_lossy(&output.stderr).into_owned();
        ensure!(!matches!(output.status.code(), Some(126 | 127)), "cannot run piglit's shader_runner: {dump}");
        Ok(dump)
    }
}

impl Sample {
    /// Applies `work` to each item on several threads, and gives the results in order.
    pub fn each<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < items.len());
        let drain = || std::iter::from_fn(take).map(|index| (index, work(&items[index]))).collect::<Vec<_>>();
        let mut results: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..self.jobs.max(1)).map(|_| scope.spawn(drain)).collect();
            threads.into_iter().flat_map(|thread| thread.join().expect("no job panics")).collect()
        });
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

/// The shaders in a dump. Each runs from the name of its stage to its `END`, since Mesa makes no subroutines.
pub fn shaders(dump: &str) -> Vec<String> {
    let (mut lines, mut found) = (dump.lines(), Vec::new());
    while let Some(stage) = lines.find(|line| STAGES.contains(line)) {
        let mut text = format!("{stage}\n");
        for line in lines.by_ref() {
            text.extend([line, "\n"]);
            if line.ends_with(": END") {
                found.push(text);
                break;
            }
        }
    }
    found
}
