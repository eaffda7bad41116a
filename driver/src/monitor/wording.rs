//! Puts a shader's report of a fault into words.

use scoria_translate::probe::{Action, Array, Line, Memory, Subject};
use scoria_translate::{Binding, Stage};

const NO_DESCRIPTOR: &str = "has no descriptor: it is unwritten, null, destroyed or past the end of its array";

pub fn line(Line { file, number }: &Line) -> String {
    format!(", {}:{number}", file.escape_debug())
}

pub fn invocation(stage: Stage, [x, y, z]: [u32; 3]) -> String {
    match stage {
        Stage::Compute => format!("invocation ({x}, {y}, {z})"),
        Stage::Vertex => format!("vertex {} of instance {y}", x.cast_signed()),
        Stage::Fragment => format!("pixel ({x}, {y})"),
        Stage::TessControl => format!("invocation {y} of patch {x}"),
        Stage::TessEvaluation => format!("patch {x}"),
        Stage::Geometry => format!("invocation {y} of primitive {x}"),
    }
}

/// `invocations` is the size of a workgroup.
pub fn fault(subject: &Subject, values: &[u64], invocations: u32) -> String {
    let descriptor = |Binding { set, binding }| format!("set {set}, binding {binding}, index {}", values[0]);
    match *subject {
        Subject::Memory(_, Memory::Buffer(binding)) if values[3] == 0 => {
            format!("{} {NO_DESCRIPTOR}", descriptor(binding))
        }
        Subject::Memory(action, memory) => {
            let name = match memory {
                Memory::Buffer(binding) => descriptor(binding),
                Memory::SomeBuffer => "a buffer".into(),
                Memory::Workgroup => "a workgroup variable".into(),
            };
            let (verb, offset, length, size) = (verb(action), values[1], values[2], values[3]);
            format!("{verb} {length} bytes at offset {offset}, outside the {size} bytes of {name}")
        }
        Subject::Image(_, binding) if values[4] == 0 => format!("{} {NO_DESCRIPTOR}", descriptor(binding)),
        Subject::Image(action, binding) => {
            let [x, y, z, width, height, depth, level, sample] = std::array::from_fn(|index| values[1 + index] as i32);
            format!(
                "{} texel ({x}, {y}, {z}), level {level}, sample {sample}, outside the {width}x{height}x{depth} image of {}",
                verb(action),
                descriptor(binding)
            )
        }
        Subject::Address(action) => {
            format!(
                "{} {} bytes at the device address {:#x}, in no buffer's memory",
                verb(action),
                values[1],
                values[0]
            )
        }
        Subject::Index(array) => {
            let name = match array {
                Array::Private => "a private variable",
                Array::PushConstant => "a push constant",
                Array::Input => "an input",
                Array::Output => "an output",
            };
            format!("index {} is outside the {} elements of {name}", values[0] as i32, values[1])
        }
        Subject::Print(ref format, _) => format!("prints {format:?}"),
        Subject::Barrier => {
            format!("a barrier in divergent control flow: {} of {invocations} invocations came to it", values[0])
        }
    }
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Read => "reads",
        Action::Write => "writes",
        Action::Atomic => "atomically updates",
    }
}
