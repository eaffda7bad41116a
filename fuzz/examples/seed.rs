//! Fills each target's corpus from the shaders of Scoria's own tests. It takes the directory of the corpora.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use scoria_translate::{cache, tgsi};
use walkdir::WalkDir;

/// What tells the stage of a GLSL shader.
const STAGES: [(&str, &str); 7] = [
    ("local_size", "comp"),
    ("EmitVertex", "geom"),
    ("gl_out", "tesc"),
    ("gl_TessCoord", "tese"),
    ("gl_Position", "vert"),
    ("location", "frag"),
    ("", "comp"),
];

/// What the tests put before a few TGSI instructions.
const PRELUDES: [&str; 2] = [
    "COMP  PROPERTY CS_FIXED_BLOCK_WIDTH 64  DCL SV[0], THREAD_ID  DCL TEMP[0..8]  DCL ADDR[0]  MOV TEMP[1], SV[0]",
    "FRAG  DCL IN[0], GENERIC[0], PERSPECTIVE  DCL OUT[0], COLOR  DCL TEMP[0..8]  DCL SVIEW[0], 2D  MOV TEMP[1], IN[0]",
];

const OPERANDS: [&str; 9] = [
    "TEMP[0], TEMP[1]",
    "TEMP[0], TEMP[1], CONST[0][1]",
    "TEMP[0], TEMP[1], CONST[0][1], -TEMP[1].wzyx",
    "TEMP[0], TEMP[1], SAMP[0], 2D",
    "TEMP[0], TEMP[1], CONST[0][1], SAMP[0], SHADOWCUBE",
    "TEMP[0], TEMP[1], SVIEW[0], SAMP[0]",
    "TEMP[0], TEMP[1], SVIEW[0], SAMP[0], CONST[0][1]",
    "TEMP[0], BUFFER[0], TEMP[1], CONST[0][1]",
    "TEMP[0], IMAGE[0], TEMP[1], CONST[0][1], TEMP[1], 2D_ARRAY",
];

struct Corpora {
    directory: PathBuf,
    count: usize,
}

impl Corpora {
    fn path(&mut self, target: &str) -> io::Result<PathBuf> {
        self.count += 1;
        fs::create_dir_all(self.directory.join(target))?;
        Ok(self.directory.join(target).join(format!("seed-{}", self.count)))
    }

    /// What does not compile is passed over.
    fn add_spirv(&mut self, source: &Path) -> io::Result<()> {
        let is_assembly = source.extension().is_some_and(|extension| extension == "spvasm");
        let (mut tool, module) =
            (Command::new(if is_assembly { "spirv-as" } else { "glslangValidator" }), self.path("spirv")?);
        if tool.args(["--target-env", "vulkan1.2", "-o"]).args([&module, source]).output()?.status.success()
            && let Some(shader) = scoria_fuzz::translate_spirv(&fs::read(module)?)
        {
            let entry = cache::encode(&shader);
            fs::write(self.path("cache")?, cache::encode(&[([0u8; 32], &entry)].as_slice()))?;
            fs::write(self.path("cache")?, entry)?;
        }
        Ok(())
    }

    fn add_glsl(&mut self, text: &str) -> io::Result<()> {
        let Some((_, stage)) = STAGES.iter().find(|(sign, _)| text.contains(sign)) else { return Ok(()) };
        let source = self.directory.join(format!("literal.{stage}"));
        fs::write(&source, format!("#version 460\n{text}"))?;
        self.add_spirv(&source).and(fs::remove_file(source))
    }

    /// Takes a whole shader or a few instructions.
    fn add_tgsi(&mut self, text: &str) -> io::Result<()> {
        let wrapped = PRELUDES.map(|prelude| format!("{prelude}  {text}  STORE BUFFER[31], TEMP[1], TEMP[0]  END"));
        let is_valid = |text: &&str| tgsi::translate(text, &tgsi::Options::default()).is_ok();
        let Some(text) = [text, &wrapped[0], &wrapped[1]].into_iter().find(is_valid) else { return Ok(()) };
        let lines = text.lines().flat_map(|line| line.split("  ")).filter(|line| !line.is_empty());
        fs::write(self.path("tgsi")?, Vec::from_iter(lines).join("\n"))
    }
}

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut corpora =
        Corpora { directory: std::env::args_os().nth(1).map_or(root.join("corpus"), PathBuf::from), count: 0 };
    for opcode in tgsi::opcodes() {
        OPERANDS.iter().try_for_each(|operands| corpora.add_tgsi(&format!("{opcode} {operands}")))?;
    }
    for file in fs::read_dir(root.join("../translate/tests/shaders"))? {
        corpora.add_spirv(&file?.path())?;
    }
    // The other tests hold their shaders as string literals.
    for file in ["../driver/tests", "../tests/tests"].into_iter().flat_map(|tests| WalkDir::new(root.join(tests))) {
        let path = file?.into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            for text in fs::read_to_string(path)?.split('"') {
                let text = text.replace("{{", "{").replace("}}", "}");
                if text.contains("void main") {
                    corpora.add_glsl(&text)?;
                } else if text.contains('[') {
                    corpora.add_tgsi(&text)?;
                }
            }
        }
    }
    Ok(())
}
