//! What the front ends share besides the storage and the math.

mod image;
mod intrinsics;

pub(crate) use image::{Element, ImageType, Request};
pub(crate) use intrinsics::LaneMask;

use crate::probe::{self, Checks};
use crate::{Builder, Modes, Result, Shader, Stage};

/// Makes a shader of what `translate` builds. With `probes`, that may leave notes, which become reports.
pub(crate) fn build(
    stage: Stage,
    width: u32,
    probes: Option<Checks>,
    translate: impl FnOnce(&Builder) -> Result<Modes>,
) -> Result<Shader> {
    let b = Builder::new(width);
    if probes.is_some() {
        b.pin_code();
    }
    let mut modes = translate(&b)?;
    log::debug!("a {stage} shader has {} operations after inlining, {} of them distinct", b.effort(), b.size());
    let function = match probes {
        Some(checks) => probe::add(&b.finish(), stage, &mut modes, checks)?,
        None => b.finish(),
    };
    Shader::new(stage, function, modes)
}
