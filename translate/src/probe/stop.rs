//! Lets a shader be stopped from outside.

use super::Hook;
use crate::ir::{Label, Loop, Value};
use crate::passes::rewrite::{Copier, Rewrite, rewrite};
use crate::passes::verified;
use crate::{Access, Buffer, Shader, Type};

impl Shader {
    /// Has each loop look at [`Hook::StopFlag`] in every turn.
    pub fn make_stoppable(&mut self) {
        let stoppable = rewrite(&self.function, |copier| {
            let Copier { b, old, .. } = copier;
            b.block(|end| Stop { copier, end }.region(&old.body));
        });
        self.function = verified("stop", stoppable);
    }
}

struct Stop<'a> {
    copier: Copier<'a>,
    end: Label,
}

impl<'a> Rewrite<'a> for Stop<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    /// This comes at the start of each loop's body.
    fn receive_carried(&mut self, _: &'a Loop, _: &[Value]) {
        let b = self.copier.b;
        // LLVM may lift a load out of a loop that writes nothing.
        b.fence();
        b.when(Buffer::unbounded(b.hook(Hook::StopFlag), Access::Global).load(Type::I32, 0).differs(0), || {
            b.call_routine(b.constant(Type::I64, 0));
            b.exit(self.end);
        });
    }
}
