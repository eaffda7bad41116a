//! What is refused with an error that names the cause, and what is not refused though it is unknown.

use ash::vk;
use scoria_tests::shader::Source;

use crate::support::child::isolated;
use crate::support::scene::draw_and_check;
use crate::support::unvalidated;

const ANSWER: &str = "layout(binding = 0) buffer Result { uint result; }; void main() { result = 42; }";

/// Changes the operands of the first instruction with `opcode` in [`ANSWER`].
fn answer_with(opcode: u32, change: impl FnOnce(&mut [u32])) -> Source {
    let mut words = Source::from(ANSWER).spirv(vk::ShaderStageFlags::COMPUTE);
    let mut starts = std::iter::successors(Some(5), |&start| Some(start + (words[start] >> 16) as usize));
    let start = starts.find(|&start| words[start] & 0xffff == opcode).unwrap();
    change(&mut words[start + 1..]);
    Source::Spirv(words)
}

#[test]
fn a_missing_capability_is_named_and_the_device_lives() {
    const OP_CAPABILITY: u32 = 17;
    const SPARSE_RESIDENCY: u32 = 41;
    let errors = isolated(&[], || {
        let gpu = unvalidated();
        let source = answer_with(OP_CAPABILITY, |operands| operands[0] = SPARSE_RESIDENCY);
        assert!(gpu.compute(source, &[gpu.zeroed::<u32>(1).storage()]).try_build().is_err());
        draw_and_check(&gpu);
    });
    assert!(errors.contains("SparseResidency"), "{errors}");
}

#[test]
fn a_shader_that_uses_an_undefined_value_is_refused() {
    const OP_STORE: u32 = 62;
    let errors = isolated(&[], || {
        let gpu = unvalidated();
        let source = answer_with(OP_STORE, |operands| operands[1] = 9999);
        assert!(gpu.compute(source, &[gpu.zeroed::<u32>(1).storage()]).try_build().is_err());
    });
    assert!(errors.contains("9999"), "{errors}");
}

#[test]
fn any_source_language_is_accepted() {
    const OP_SOURCE: u32 = 3;
    // The validation layer refuses languages newer than itself. 10 is WGSL.
    let gpu = unvalidated();
    for language in [10, 999] {
        let result = gpu.zeroed::<u32>(1);
        gpu.dispatch(answer_with(OP_SOURCE, |operands| operands[0] = language), &[result.storage()], [1, 1, 1]);
        assert_eq!(result.read(), [42]);
    }
}

#[test]
fn an_allocation_too_large_to_make_is_an_error_with_its_size() {
    const SIZES: [u64; 2] = [1 << 50, u64::MAX];
    let errors = isolated(&[], || {
        let gpu = unvalidated();
        for size in SIZES {
            let result = gpu.allocate(vk::MemoryRequirements { size, alignment: 1, memory_type_bits: !0 });
            assert_eq!(result, Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY));
        }
    });
    assert!(SIZES.iter().all(|size| errors.contains(&size.to_string())), "{errors}");
}

#[test]
fn a_misspelt_setting_is_named_once_with_the_real_ones() {
    let log = isolated(&[("SCORIA_TIMOUT", "1")], || (0..2).for_each(|_| draw_and_check(&unvalidated())));
    assert!(log.matches("SCORIA_TIMOUT").count() == 1 && log.contains("SCORIA_TIMEOUT"), "{log}");
}
