//! The passes on scalar code, in their order.

mod flatten;
mod inline;
pub(crate) mod live;
pub(crate) mod rewrite;
mod unroll;

use crate::error::Result;
use crate::ir::{Function, Op, verify};
use crate::shader::{Modes, Shader, Stage};
use crate::storage::promote::promote;

/// The longest array whose dynamic indices become compares and selects.
const SELECT_LIMIT: u32 = 4;

impl Shader {
    /// Optimises what a front end has built.
    pub fn new(stage: Stage, function: Function, modes: Modes) -> Result<Self> {
        let mut function = run("promote", &function, |function| promote(function, 0));
        if function.has_loops() {
            function = run("unroll", &function, unroll::unroll);
        }
        Ok(Self { stage, function: finish(function), modes })
    }
}

/// Gives SSA form with no dead code.
pub(crate) fn optimize(function: &Function) -> Function {
    finish(run("promote", function, |function| promote(function, 0)))
}

/// Promoting may make more indices constant, so selects come last.
fn finish(mut function: Function) -> Function {
    for select_limit in [0, SELECT_LIMIT] {
        let mut has_files = false;
        function.for_each_inst(|inst| has_files |= matches!(inst.op, Op::Declare(_)));
        if has_files {
            function = run("promote", &function, |function| promote(function, select_limit));
        }
    }
    run("flatten", &function, flatten::flatten)
}

/// Runs a pass. A debug build verifies its result.
pub(crate) fn run(name: &str, function: &Function, pass: impl FnOnce(&Function) -> Function) -> Function {
    let result = pass(function);
    if cfg!(debug_assertions)
        && let Err(fault) = verify(&result)
    {
        panic!("after {name}, {fault}:\n{result}");
    }
    result
}
