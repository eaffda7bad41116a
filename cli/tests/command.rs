//! The `scoria` command, as a user runs it.

use std::path::PathBuf;
use std::process::{Command, Output};

use scoria_driver::host::vk;
use scoria_tests::Picture;
use scoria_tests::shader::Source;
use tempfile::TempDir;

const TEXTURED: &str = "FRAG
DCL IN[0], TEXCOORD[0], PERSPECTIVE
DCL OUT[0], COLOR
DCL TEMP[0]
  0: TEX TEMP[0], IN[0], SAMP[1], 2D
  1: MAD OUT[0], TEMP[0], CONST[0][1], CONST[0][0]
  2: END
";

const TEXTURED_GLSL: &str = "
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    layout(set = 1, binding = 2) uniform sampler2D image;
    layout(binding = 0) uniform Scale { vec4 scale; };
    layout(push_constant) uniform Bias { int blue; };
    layout(constant_id = 3) const float ALPHA = 0.0;
    void main() { color = texture(image, uv) * scale + vec4(0, 0, blue / 255.0, ALPHA); }";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let spirv = Source::from(TEXTURED_GLSL).spirv(vk::ShaderStageFlags::FRAGMENT);
        folder.write("text", TEXTURED.as_bytes());
        folder.write("binary", bytemuck::cast_slice(&spirv));
        let texture = Picture { width: 2, pixels: vec![[200, 0, 0, 0], [0, 100, 0, 0], [10, 20, 0, 0], [0; 4]] };
        texture.save(&folder.path("texture.png")).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_scoria"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).env("XDG_CACHE_HOME", self.0.path());
        command.env("SCORIA_THREADS", "3").env("SCORIA_CPU", "x86-64-v2").output().unwrap()
    }

    fn text(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn pixels(&self, arguments: &str) -> Vec<[u8; 4]> {
        self.text(&format!("render {arguments} -o out.png"));
        Picture::load(&self.path("out.png")).unwrap().pixels
    }

    /// The one line of a failure, which must leave no file.
    fn error(&self, arguments: &str) -> String {
        let output = self.run(&format!("{arguments} -o result"));
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{message}");
        assert!(output.stdout.is_empty() && !self.path("result").exists());
        message
    }
}

#[test]
fn either_language_is_listed_in_every_form() {
    let folder = Folder::new();
    for shader in ["text", "binary"] {
        let ir = folder.text(&format!("translate {shader} --emit ir"));
        assert!(ir.contains("; uniform") && ir.contains("; varying"), "{ir}");
        assert!(folder.text(&format!("translate {shader} --emit llvm")).contains("<16 x float>"));
        assert!(folder.text(&format!("translate {shader} --emit asm --cpu x86-64-v4")).contains("%zmm"));
        assert!(!folder.text(&format!("translate {shader} --emit asm --cpu x86-64-v3")).contains("%zmm"));
        folder.text(&format!("translate {shader} --emit obj -o out.o"));
        assert!(std::fs::read(folder.path("out.o")).unwrap().starts_with(b"\x7fELF"));
    }
}

#[test]
fn the_listing_of_each_stage_holds_its_work() {
    let folder = Folder::new();
    for (text, kernel) in [
        ("VERT DCL IN[0] DCL OUT[0], GENERIC[3] SQRT OUT[0], IN[0] END", "vertex"),
        ("FRAG DCL OUT[0], COLOR[2] SQRT OUT[0], CONST[0] END", "fragment"),
        ("FRAG DCL OUT[0], POSITION SQRT OUT[0].z, CONST[0] END", "fragment"),
        ("FRAG DCL TEMP[0] SQRT TEMP[0], CONST[0] KILL_IF -TEMP[0] END", "fragment"),
        ("GEOM PROPERTY GS_OUTPUT_PRIMITIVE POINTS PROPERTY GS_MAX_OUTPUT_VERTICES 1 DCL OUT[0], POSITION IMM UINT32 {0}
            SQRT OUT[0], CONST[0] EMIT IMM[0].x END", "geometry"),
        ("TESS_CTRL PROPERTY TCS_VERTICES_OUT 3 DCL OUT[0], TESSOUTER SQRT OUT[0], CONST[0] END", "control"),
        ("TESS_EVAL PROPERTY TES_PRIM_MODE 7 DCL OUT[0], POSITION SQRT OUT[0], CONST[0] END", "evaluation"),
        ("COMP DCL TEMP[0] SQRT TEMP[0], CONST[0] STORE BUFFER[0], CONST[1], TEMP[0] END", "compute"),
    ] {
        folder.write("stage", text.as_bytes());
        let ir = folder.text("translate stage");
        assert!(ir.starts_with(kernel) && ir.contains("Sqrt"), "{text}\n{ir}");
    }
}

#[test]
fn both_languages_draw_with_constants_and_textures() {
    let folder = Folder::new();
    let expected = [[100, 0, 51, 255], [0, 100, 51, 255], [5, 20, 51, 255], [0, 0, 51, 255]];
    let tgsi = "text --size 2x2 -t 1=texture.png -i texcoord0=uv -c 0:1=0.5,1 -c 0=0,0,0.2,0x3f800000";
    assert_eq!(folder.pixels(tgsi), expected);
    let spirv = "binary --size 2x2 -t 1.2=texture.png -i 0=uv -c 0=0.5,1 -c push=51i --spec 3=1.0 --entry main";
    assert_eq!(folder.pixels(spirv), expected);
}

#[test]
fn a_geometry_shader_changes_what_is_drawn() {
    let folder = Folder::new();
    let corners = (0..3).map(|at| format!("ADD OUT[0], IN[{at}][0], CONST[1][0] EMIT IMM[0].x\n")).collect::<String>();
    let head = "GEOM PROPERTY GS_OUTPUT_PRIMITIVE TRIANGLE_STRIP PROPERTY GS_MAX_OUTPUT_VERTICES 3
        DCL IN[][0], POSITION DCL OUT[0], POSITION IMM UINT32 {0}";
    folder.write("shift", format!("{head} {corners} END").as_bytes());
    assert_eq!(folder.pixels("text -s 2x1 --with shift -c 0=1,1,1,1 -c 1=1"), [[0; 4], [255; 4]]);
}

#[test]
fn textures_are_filtered_and_wrapped_as_asked() {
    let folder = Folder::new();
    let at =
        |options: &str| folder.pixels(&format!("text -s 1x1 -t 1=texture.png -c 0:1=1,1 -i TEXCOORD0={options}"))[0];
    assert_eq!(at("0.5,0.25"), [100, 50, 0, 0]);
    assert_eq!(at("0.45,0.25 --filter nearest"), [200, 0, 0, 0]);
    assert_eq!(at("1.25,0.25 --wrap clamp"), [0, 100, 0, 0]);
}

#[test]
fn what_is_not_given_reads_as_zero() {
    let folder = Folder::new();
    assert_eq!(folder.pixels("text --size 3x2 -c 0:1=1,1,1,1"), [[0; 4]; 6]);
    assert_eq!(folder.pixels("binary --size 1x1"), [[0; 4]]);
    let warning = folder.run("render text --size 1x1 -o out.png -t 0=texture.png").stderr;
    assert_eq!(String::from_utf8(warning).unwrap(), "scoria: warning: the shader reads no texture at slot 0\n");
}

#[test]
fn a_failure_is_one_line_that_names_its_place() {
    let folder = Folder::new();
    folder.write("bad", TEXTURED.replace("MAD", "MUD").as_bytes());
    folder.write("vertex", b"VERT END");
    let binary = std::fs::read(folder.path("binary")).unwrap();
    folder.write("cut", &binary[..22]);
    folder.write("zeroed", &[&binary[..20], &[0; 4], &binary[24..]].concat());
    for (arguments, message) in [
        ("translate bad", "scoria: bad: line 6, column 6: expected an opcode, not `MUD`"),
        ("render bad --size 1x1", "scoria: bad: line 6, column 6"),
        ("translate cut", "scoria: cut: malformed shader at word 5"),
        ("translate zeroed", "scoria: zeroed: malformed shader at word 5"),
        ("translate texture.png", "scoria: texture.png: line 1, column 1: expected TGSI"),
        ("translate absent", "scoria: cannot read absent"),
        (
            "translate binary --entry other",
            "scoria: binary: there is no entry point named `other`, only `main` (fragment)",
        ),
        ("render vertex --size 1x1", "scoria: vertex: there is no fragment entry point, only `main` (vertex)"),
        ("render text --size 1x1 -t 1=text", "scoria: cannot read text as a PNG"),
        ("render text --size 1x1 -c push=1", "scoria: a slot in TGSI is a number below 32"),
    ] {
        let found = folder.error(arguments);
        assert!(found.starts_with(message), "{arguments}: {found}");
    }
}

#[test]
fn info_shows_the_settings() {
    let info = Folder::new().text("info");
    assert!(info.contains("Scoria") && info.contains("threads:  3\n"), "{info}");
    assert!(info.contains("x86-64-v2") && info.contains("sse4.2") && !info.contains("avx"), "{info}");
}
