//! Modules that are too large to keep as files: at each limit and beyond it.

use anyhow::{Result, ensure};
use scoria_translate::Error;
use scoria_translate::spirv::MAX_NESTING;

use crate::script::Script;

const PRELUDE: &str = "
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %f0 \"main\" %index
    OpExecutionMode %f0 LocalSize 16 1 1
    OpDecorate %index BuiltIn LocalInvocationIndex
    %void = OpTypeVoid  %procedure = OpTypeFunction %void  %bool = OpTypeBool  %uint = OpTypeInt 32 0
    %input = OpTypePointer Input %uint  %index = OpVariable %input Input  %one = OpConstant %uint 1
    %shared = OpTypePointer Workgroup %uint  %cell = OpVariable %shared Workgroup
";

pub fn check() -> Result<()> {
    let script = Script::parse(";! expect 0 0")?;
    let translate = |functions: String| -> Result<_> {
        let source = tempfile::Builder::new().suffix(".spvasm").tempfile()?;
        std::fs::write(&source, PRELUDE.to_owned() + &functions)?;
        Ok(crate::translate(&crate::to_spirv(source.path())?, &script))
    };
    crate::run::dispatch(&translate(nested_selections(MAX_NESTING - 1))??, scoria_translate::Cpu::host(), &script)?;
    for (name, functions) in [
        ("nesting", nested_selections(MAX_NESTING)),
        ("a billion calls", doubling_calls(30)),
        ("recursion", function(0, "%call = OpFunctionCall %void %f0")),
    ] {
        ensure!(matches!(translate(functions)?, Err(Error::TooLarge(_))), "{name} should be refused as too large");
    }
    Ok(())
}

fn function(number: usize, body: &str) -> String {
    format!("%f{number} = OpFunction %void None %procedure %entry{number} = OpLabel {body} OpReturn OpFunctionEnd\n")
}

fn nested_selections(depth: usize) -> String {
    let open = (0..depth).map(|n| {
        format!(
            "%old{n} = OpAtomicIAdd %uint %cell %one %one %lane  %test{n} = OpULessThan %bool %old{n} %lane
            OpSelectionMerge %end{n} None  OpBranchConditional %test{n} %then{n} %end{n}  %then{n} = OpLabel\n"
        )
    });
    let close = (0..depth).rev().map(|n| format!("OpBranch %end{n} %end{n} = OpLabel\n"));
    function(0, &format!("%lane = OpLoad %uint %index {}", open.chain(close).collect::<String>()))
}

fn doubling_calls(depth: usize) -> String {
    let caller =
        |n| function(n, &format!("%a{n} = OpFunctionCall %void %f{0} %b{n} = OpFunctionCall %void %f{0}", n + 1));
    (0..depth).map(caller).chain([function(depth, "")]).collect()
}
