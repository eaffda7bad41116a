//! Modules that are too large to keep as files: at each limit and beyond it.

use anyhow::{Result, ensure};
use scoria_translate::limits::MAX_NESTING;
use scoria_translate::{Cpu, Error, Stage, Tier};

use crate::script::Script;

const PRELUDE: &str = "
    OpCapability Shader
    %glsl = OpExtInstImport \"GLSL.std.450\"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %f0 \"main\" %index
    OpExecutionMode %f0 LocalSize 16 1 1
    OpDecorate %index BuiltIn LocalInvocationIndex
    %void = OpTypeVoid  %procedure = OpTypeFunction %void  %bool = OpTypeBool  %uint = OpTypeInt 32 0
    %input = OpTypePointer Input %uint  %index = OpVariable %input Input  %one = OpConstant %uint 1
    %shared = OpTypePointer Workgroup %uint  %cell = OpVariable %shared Workgroup
    %float = OpTypeFloat 32  %vector = OpTypeVector %float 4
    %many = OpConstant %uint 30000  %array = OpTypeArray %uint %many  %zeros = OpConstantNull %array
    %private = OpTypePointer Private %array  %element = OpTypePointer Private %uint  %table = OpVariable %private Private
";

const FILL_TABLE: &str = "%in99 = OpLabel  OpStore %table %zeros";
const READ_TABLE: &str =
    "%at = OpAccessChain %element %table %one  %kept = OpLoad %uint %at  OpStore %cell %kept  OpReturn";

pub fn check() -> Result<()> {
    let script = Script::parse(Stage::Compute, ";! expect 0 0")?;
    let translate = |functions: String| -> Result<_> {
        let source = tempfile::Builder::new().suffix(".spvasm").tempfile()?;
        std::fs::write(&source, PRELUDE.to_owned() + &functions)?;
        Ok(crate::translate(&crate::to_spirv(source.path())?, &script))
    };
    for construct in [selection, repetition] {
        crate::run::dispatch(&translate(nested(construct, MAX_NESTING - 1))??, Cpu::host(), Tier::Jit, &script)?;
    }
    for (name, functions) in [
        ("nesting", nested(selection, MAX_NESTING)),
        ("a billion calls", doubling_calls(30, "")),
        ("built-in functions that multiply", doubling_calls(12, &sines(20, |n| n))),
        ("built-in functions that are merged", doubling_calls(10, &sines(200, |_| 0))),
        (
            "a large array in nested loops",
            nested(repetition, 100).replace("%in99 = OpLabel", FILL_TABLE).replace("OpReturn", READ_TABLE),
        ),
        ("recursion", function(0, "%call = OpFunctionCall %void %f0")),
    ] {
        ensure!(matches!(translate(functions)?, Err(Error::TooLarge(_))), "{name} should be refused as too large");
    }
    Ok(())
}

fn function(number: usize, body: &str) -> String {
    format!("%f{number} = OpFunction %void None %procedure %entry{number} = OpLabel {body} OpReturn OpFunctionEnd\n")
}

/// Each level's condition differs between lanes, and stops holding in the end.
fn nested(construct: fn(usize, &str) -> [String; 2], depth: usize) -> String {
    let test =
        |n| format!("%old{n} = OpAtomicIAdd %uint %cell %one %one %one  %test{n} = OpULessThan %bool %old{n} %lane");
    let (opening, mut closing): (String, Vec<String>) = (0..depth).map(|n| construct(n, &test(n)).into()).unzip();
    closing.reverse();
    function(0, &format!("%lane = OpLoad %uint %index {opening} {}", closing.concat()))
}

fn selection(n: usize, test: &str) -> [String; 2] {
    [
        format!(
            "{test} OpSelectionMerge %end{n} None  OpBranchConditional %test{n} %in{n} %end{n}  %in{n} = OpLabel\n"
        ),
        format!("OpBranch %end{n} %end{n} = OpLabel\n"),
    ]
}

fn repetition(n: usize, test: &str) -> [String; 2] {
    [
        format!(
            "OpBranch %head{n}  %head{n} = OpLabel {test} OpLoopMerge %end{n} %next{n} None
            OpBranchConditional %test{n} %in{n} %end{n}  %in{n} = OpLabel\n"
        ),
        format!("OpBranch %next{n}  %next{n} = OpLabel OpBranch %head{n}  %end{n} = OpLabel\n"),
    ]
}

fn doubling_calls(depth: usize, leaf: &str) -> String {
    let caller =
        |n| function(n, &format!("%a{n} = OpFunctionCall %void %f{0} %b{n} = OpFunctionCall %void %f{0}", n + 1));
    (0..depth).map(caller).chain([function(depth, leaf)]).collect()
}

/// `operand` gives the number of the value that each is the sine of.
fn sines(count: usize, operand: fn(usize) -> usize) -> String {
    let sine = |n| format!("%x{} = OpExtInst %vector %glsl Sin %x{}\n", n + 1, operand(n));
    let start =
        "%word = OpLoad %uint %cell  %x = OpConvertUToF %float %word  %x0 = OpCompositeConstruct %vector %x %x %x %x\n";
    start.to_owned() + &String::from_iter((0..count).map(sine))
}
