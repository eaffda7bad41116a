//! The other stages of a draw, for a shader that comes alone.

use std::sync::Arc;

use anyhow::Result;
use scoria_driver::{Device, SUBGROUP_SIZE, Shader, Stage, host};
use scoria_translate::ir::Op;
use scoria_translate::{Builder, BuiltIn, Domain, Interpolation, Intrinsic, Modes, Place, Slot, Type, Val};

use crate::options::values::Input;

/// The vertices that [`covering_triangle`] takes.
pub const VERTEX_COUNT: u32 = 3;

fn build(device: &Device, stage: Stage, modes: Modes, body: impl FnOnce(&Builder)) -> Result<Arc<Shader>> {
    let b = Builder::new(SUBGROUP_SIZE);
    body(&b);
    Ok(Shader::new(device, scoria_translate::Shader::new(stage, b.finish(), modes)?, host::layout()))
}

fn output(slot: Slot, value: Val<'_>) {
    value.b.emit(Op::Intrinsic(Intrinsic::Output(slot)), Type::Void, &[value.to_bits()]);
}

/// A vertex shader for one front-facing triangle that covers the target.
pub fn covering_triangle(device: &Device, inputs: &[Input]) -> Result<Arc<Shader>> {
    build(device, Stage::Vertex, Modes::default(), |b| {
        let index = b.built_in(BuiltIn::VertexIndex, 0);
        let [u, v] = [index & 2, (index & 1) * 2].map(Val::to_f32);
        let (zero, one) = (b.f32(0.0), b.f32(1.0));
        for (component, value) in (0..).zip([u * 2.0 - 1.0, v * 2.0 - 1.0, zero, one]) {
            output(Slot::Position(component), value);
        }
        for Input { location, words } in inputs {
            let constants = words.as_ref().map(|words| words.iter().map(|&word| b.u32(word)).collect());
            for (component, value) in (0..).zip(constants.unwrap_or(vec![u, v, zero, one])) {
                output(Slot::Location { location: *location, component }, value);
            }
        }
    })
}

/// A shader that does nothing, for the other tessellation stage than `shader`'s. It declares what that leaves out.
pub fn tessellation_partner(device: &Device, shader: &Shader) -> Result<Arc<Shader>> {
    let code = shader.code();
    let mut modes = Modes { output_vertices: 1, ..Modes::default() };
    modes.tessellation.domain = code.modes.tessellation.domain.or(Some(Domain::Triangles));
    build(
        device,
        if code.stage == Stage::TessControl { Stage::TessEvaluation } else { Stage::TessControl },
        modes,
        |_| (),
    )
}

/// A fragment shader that reads every varying of the stage before it, so that none is optimised away.
pub fn reader_of(device: &Device, writer: &Shader) -> Result<Arc<Shader>> {
    build(device, Stage::Fragment, Modes::default(), |b| {
        let read = |intrinsic: &Intrinsic| match *intrinsic {
            Intrinsic::Output(slot @ Slot::Location { .. }) => {
                let input = Intrinsic::Input(slot, Interpolation::Perspective(Place::Default));
                Some(b.emit(Op::Intrinsic(input), Type::I32, &[]))
            }
            _ => None,
        };
        let all = writer.code().intrinsics().into_iter().filter_map(read).fold(b.u32(0), |all, word| all ^ word);
        output(Slot::Location { location: 0, component: 0 }, all);
    })
}
