//! A plain state for a shader that is only listed, since its kernel depends on one.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use scoria_driver::host::{self, Draw, vk};
use scoria_driver::{Device, MAX_COLOR_ATTACHMENTS, Shader, Stage};
use scoria_translate::ir::Op;
use scoria_translate::{ImageAction, Intrinsic, Slot};

use super::companion;
use super::resources::{Elements, lookups};
use super::sampling::Sampling;
use crate::picture::FORMAT;

/// A compute shader has none.
pub fn draw(device: &Device, shader: &Arc<Shader>) -> Result<Option<Draw>> {
    if shader.code().stage == Stage::Compute {
        return Ok(None);
    }
    let (vertex, fragment) = (companion::covering_triangle(device, &[])?, companion::reader_of(device, shader)?);
    let mut draw = Draw::new(vertex, fragment, host::image(device, FORMAT, [1, 1])?, companion::VERTEX_COUNT);
    if matches!(shader.code().stage, Stage::TessControl | Stage::TessEvaluation) {
        draw.set_shader(companion::tessellation_partner(device, shader)?)?;
    }
    let mut colors = BTreeSet::new();
    shader.code().function.for_each_inst(|inst| {
        if let Op::Intrinsic(Intrinsic::Output(Slot::Location { location, component })) = inst.op {
            colors.insert((location as usize, component, inst.args[0]));
        }
    });
    // TGSI may send one colour to every attachment, which is not worth showing eight times.
    let is_distinct = |&&(location, component, value): &&_| {
        (1..MAX_COLOR_ATTACHMENTS).contains(&location) && !colors.contains(&(0, component, value))
    };
    for &(location, ..) in colors.iter().filter(is_distinct).filter(|_| shader.code().stage == Stage::Fragment) {
        draw.set_color(location, host::image(device, FORMAT, [1, 1])?);
    }
    for intrinsic in shader.code().intrinsics() {
        match *intrinsic {
            Intrinsic::Input(Slot::Location { location, .. }, _) if shader.code().stage == Stage::Vertex => {
                draw.set_input(location, vk::Format::R32G32B32A32_SFLOAT, host::buffer(device, &[0f32; 4])?)?;
            }
            Intrinsic::Output(Slot::FragDepth) => {
                draw.set_depth(host::image(device, vk::Format::D32_SFLOAT, [1, 1])?, vk::CompareOp::LESS);
            }
            _ => {}
        }
    }
    Ok(Some(draw))
}

/// The code of a lookup depends on what is bound, and with nothing bound there would be none.
pub fn textures(device: &Arc<Device>, shader: &Shader) -> Result<host::Arguments> {
    let mut arguments = host::Arguments::new(device);
    Sampling::default().bind(device, shader, &mut arguments)?;
    for lookup in lookups(shader) {
        let view = match lookup.action {
            ImageAction::Atomic(_) => host::image(device, vk::Format::R32_UINT, [1, 1])?,
            _ if lookup.compares => host::image(device, vk::Format::D32_SFLOAT, [1, 1])?,
            _ => host::texture(device, FORMAT, [2, 2], 2, &[0u32; 4])?,
        };
        let Elements { binding, mut range } = lookup.views;
        range.try_for_each(|element| arguments.set_view(binding, element, view.clone()))?;
    }
    Ok(arguments)
}
