//! SPIR-V assembly with instructions that the oldest supported `spirv-as` does not know.

use scoria_tests::shader::Source;

/// Each opcode, and whether its result has a type.
const OPCODES: [(&str, u32, bool); 14] = [
    ("OpTypeUntypedPointerKHR", 4417, false),
    ("OpUntypedVariableKHR", 4418, true),
    ("OpUntypedAccessChainKHR", 4419, true),
    ("OpUntypedPtrAccessChainKHR", 4423, true),
    ("OpUntypedArrayLengthKHR", 4425, true),
    ("OpExtInstWithForwardRefsKHR", 4433, true),
    ("OpTypeCooperativeMatrixKHR", 4456, false),
    ("OpCooperativeMatrixLoadKHR", 4457, true),
    ("OpCooperativeMatrixStoreKHR", 4458, false),
    ("OpCooperativeMatrixMulAddKHR", 4459, true),
    ("OpConstantCompositeReplicateEXT", 4461, true),
    ("OpCompositeConstructReplicateEXT", 4463, true),
    ("OpGroupNonUniformQuadAllKHR", 5110, true),
    ("OpGroupNonUniformQuadAnyKHR", 5111, true),
];

/// The operands of those instructions must be ids or numbers.
pub fn assemble(text: &str) -> Source {
    Source::assemble(&text.lines().map(|line| as_words(line).unwrap_or(line.into()) + "\n").collect::<String>())
}

fn as_words(line: &str) -> Option<String> {
    let (result, rest) = line.split_once('=').map_or((None, line), |(result, rest)| (Some(result.trim()), rest));
    let mut words: Vec<&str> = rest.split_whitespace().collect();
    let &(_, opcode, has_type) = OPCODES.iter().find(|(name, ..)| Some(name) == words.first())?;
    result.into_iter().for_each(|result| words.insert(1 + usize::from(has_type), result));
    // Without the `OpNop`, the words could be taken for more operands of the line before.
    Some(format!("OpNop\n!{} {}", (words.len() as u32) << 16 | opcode, words[1..].join(" ")))
}
