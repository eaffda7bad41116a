//! Fills each target's corpus from the shaders of Scoria's own tests.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use scoria_translate::probe::Probes;
use scoria_translate::{cache, tgsi};

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let [modules, texts, entries] = ["spirv", "tgsi", "cache"].map(|target| root.join("corpus").join(target));
    [&modules, &texts, &entries].into_iter().try_for_each(fs::create_dir_all)?;

    for file in fs::read_dir(root.join("../translate/tests/shaders"))? {
        let file = file?;
        let (source, module) = (file.path(), modules.join(file.file_name()));
        let is_assembly = source.extension().is_some_and(|extension| extension == "spvasm");
        let mut tool = Command::new(if is_assembly { "spirv-as" } else { "glslangValidator" });
        if !tool.args(["--target-env", "vulkan1.2", "-o"]).args([&module, &source]).status()?.success() {
            return Err(io::Error::other(format!("{tool:?} failed")));
        }
        if let Some(shader) = scoria_fuzz::translate_spirv(&fs::read(module)?, Probes::default()) {
            fs::write(entries.join(file.file_name()), cache::encode(&shader))?;
        }
    }

    // The TGSI tests hold their shaders as string literals.
    for file in fs::read_dir(root.join("../driver/tests/tgsi"))? {
        let file = file?;
        for (number, text) in fs::read_to_string(file.path())?.split('"').enumerate() {
            if tgsi::translate(text, &tgsi::Options::default()).is_ok() {
                fs::write(texts.join(format!("{}.{number}", file.file_name().display())), text)?;
            }
        }
    }
    Ok(())
}
