//! Turns GLSL and SPIR-V assembly into SPIR-V by running the Khronos tools.

use std::process::Command;

use ash::vk;

use crate::driver::{cached_file, fingerprint};

/// The code of one stage. GLSL without a `#version` line is taken as 450.
#[derive(Clone)]
pub enum Source {
    Glsl(String),
    Spirv(Vec<u32>),
}

impl From<&str> for Source {
    fn from(glsl: &str) -> Self {
        Self::Glsl(glsl.to_owned())
    }
}

impl From<String> for Source {
    fn from(glsl: String) -> Self {
        Self::Glsl(glsl)
    }
}

impl Source {
    /// Assembles the text form of SPIR-V.
    pub fn assemble(text: &str) -> Self {
        Self::Spirv(translate("spirv-as", &[], "spvasm", text))
    }

    pub fn spirv(&self, stage: vk::ShaderStageFlags) -> Vec<u32> {
        match self {
            Self::Spirv(words) => words.clone(),
            Self::Glsl(glsl) => {
                let version = if glsl.starts_with("#version") { "" } else { "#version 450\n" };
                let extension = match stage {
                    vk::ShaderStageFlags::VERTEX => "vert",
                    vk::ShaderStageFlags::FRAGMENT => "frag",
                    vk::ShaderStageFlags::TESSELLATION_CONTROL => "tesc",
                    vk::ShaderStageFlags::TESSELLATION_EVALUATION => "tese",
                    vk::ShaderStageFlags::GEOMETRY => "geom",
                    _ => "comp",
                };
                translate("glslangValidator", &["-V"], extension, &format!("{version}{glsl}"))
            }
        }
    }
}

/// Runs `tool` on `text`. The result is kept on disk, since the tool takes longer than most tests.
fn translate(tool: &str, arguments: &[&str], extension: &str, text: &str) -> Vec<u32> {
    let path = cached_file(&format!("{:016x}.{extension}.spv", fingerprint(text)), || {
        let directory = tempfile::tempdir().expect("a temporary directory");
        let (input, output) = (directory.path().join(format!("shader.{extension}")), directory.path().join("out.spv"));
        std::fs::write(&input, text).expect("the disk has room");
        let result = (Command::new(tool).args(arguments).args(["--target-env", "vulkan1.1", "-o"]))
            .args([&output, &input])
            .output()
            .unwrap_or_else(|error| panic!("cannot run {tool} (`make deps` installs it): {error}"));
        let log = [result.stdout, result.stderr].concat();
        assert!(result.status.success(), "{tool} failed:\n{}\n{text}", String::from_utf8_lossy(&log));
        std::fs::read(output).expect("the tool wrote its output")
    });
    bytemuck::pod_collect_to_vec(&std::fs::read(path).expect("the file was just made"))
}
