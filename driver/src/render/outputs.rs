//! What a shader has written to each of its outputs, as the kernel around it sees that.

use scoria_translate::{Builder, Slot, Val, Vals, Var};

use crate::Shader;

#[derive(Default)]
pub struct Outputs<'b>(pub Vec<(Slot, Var<'b>)>);

impl<'b> Outputs<'b> {
    pub fn new(b: &'b Builder, shader: &Shader) -> Self {
        Self(shader.traits.outputs.iter().map(|&slot| (slot, b.var(b.u32(0)))).collect())
    }

    pub fn get(&self, slot: Slot) -> Option<Val<'b>> {
        self.0.iter().find(|(written, _)| *written == slot).map(|(_, var)| var.get())
    }

    /// Gives the results of an `Output` intrinsic.
    pub fn set(&self, slot: Slot, word: Val<'b>) -> Vals<'b> {
        self.0.iter().filter(|(written, _)| *written == slot).for_each(|(_, var)| var.set(word));
        Vals::new()
    }
}
