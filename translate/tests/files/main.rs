//! Runs each file in `tests/shaders` in both tiers and on every vector level, and checks that no damage to it makes the translator panic.
//!
//! A file is GLSL (`.comp`, `.vert`, `.tesc`, `.geom`, `.frag`) or a compute shader in SPIR-V assembly (`.spvasm`). Its comments hold
//! the directives that [`script`] describes.

mod limits;
mod run;
mod script;

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail, ensure};
use libtest_mimic::{Arguments, Trial};
use scoria_translate::{Cpu, Shader, Stage, Tier, spirv};
use script::Script;

const CPUS: [&str; 3] = ["x86-64-v4", "x86-64-v3", "x86-64-v2"];

/// How many damaged copies of each module are translated.
const MUTATIONS: usize = 200;

fn main() -> Result<()> {
    let mut trials = vec![trial("limits".into(), limits::check)];
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/shaders"))? {
        let path = entry?.path();
        let name = path.file_stem().context("a file has no name")?.display().to_string();
        let case = Arc::new(LazyLock::new(move || Case::load(&path).unwrap_or_else(|error| panic!("{error:#}"))));
        for cpu in CPUS {
            let case = case.clone();
            trials.push(trial(format!("{name}::{cpu}"), move || case.check(Cpu::named(cpu)?, Tier::Jit)));
        }
        let interpreted = case.clone();
        trials.push(trial(format!("{name}::interpreted"), move || interpreted.check(Cpu::host(), Tier::Interpret)));
        trials.push(trial(format!("{name}::damaged"), move || case.survives_damage()));
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn trial(name: String, check: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || check().map_err(|error| format!("{error:#}").into()))
}

struct Case {
    script: Script,
    words: Vec<u32>,
}

impl Case {
    fn load(path: &Path) -> Result<Self> {
        let stage = match path.extension().and_then(|extension| extension.to_str()) {
            Some("vert") => Stage::Vertex,
            Some("tesc") => Stage::TessControl,
            Some("geom") => Stage::Geometry,
            Some("frag") => Stage::Fragment,
            _ => Stage::Compute,
        };
        Ok(Self { script: Script::parse(stage, &std::fs::read_to_string(path)?)?, words: to_spirv(path)? })
    }

    fn check(&self, cpu: Cpu, tier: Tier) -> Result<()> {
        let run = |shader: Shader| Ok((run::dispatch(&shader, cpu, tier, &self.script)?, shader));
        match (translate(&self.words, &self.script).map_err(anyhow::Error::from).and_then(run), &self.script.error) {
            (Ok((buffers, shader)), None) => self.script.check(&shader, &buffers),
            (Err(error), Some(expected)) if error.to_string().contains(expected) => Ok(()),
            (Err(error), _) => Err(error),
            (Ok(_), Some(expected)) => bail!("the shader was accepted, but should give `{expected}`"),
        }
    }

    /// Each copy has one word replaced, by a neighbouring number or by another of the module's words.
    fn survives_damage(&self) -> Result<()> {
        let mut random = fastrand::Rng::with_seed(self.words.len() as u64);
        let mut refused = 0;
        for _ in 0..MUTATIONS {
            let mut words = self.words.clone();
            let (position, other) = (random.usize(..words.len()), words[random.usize(..words.len())]);
            words[position] =
                if random.bool() { other } else { words[position].wrapping_add_signed(random.i32(-4..=4)) };
            refused += usize::from(translate(&words, &self.script).is_err());
        }
        ensure!(refused > 0, "no damage was noticed");
        Ok(())
    }
}

fn translate(words: &[u32], script: &Script) -> scoria_translate::Result<Shader> {
    let (specialization, width) = (&script.specialization, script.width);
    spirv::translate(
        words,
        &spirv::Options { stage: script.stage, entry_point: "main", specialization, width, multiview: false },
    )
}

fn to_spirv(source: &Path) -> Result<Vec<u32>> {
    let binary = tempfile::NamedTempFile::new()?;
    let is_assembly = source.extension().is_some_and(|extension| extension == "spvasm");
    let tool = if is_assembly { "spirv-as" } else { "glslangValidator" };
    let output = Command::new(tool).args(["--target-env", "vulkan1.2", "-o"]).args([binary.path(), source]).output();
    let output = output.with_context(|| format!("cannot run {tool}"))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    Ok(bytemuck::pod_collect_to_vec(&std::fs::read(binary.path())?))
}
