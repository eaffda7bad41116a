//! Keeps LLVM from costing anything to a program that loads the driver and compiles nothing.

use std::arch::global_asm;

type Constructor = Option<unsafe extern "C" fn()>;

/// Makes the section exist. The library's linker script, `icd/constructors.ld`, moves LLVM's static constructors into
/// it. In any other program it stays empty, and they run at the start.
#[used]
#[unsafe(link_section = "llvm_constructors")]
static NO_CONSTRUCTOR: Constructor = None;

unsafe extern "C" {
    static __start_llvm_constructors: [Constructor; 0];
    static __stop_llvm_constructors: [Constructor; 0];
}

/// # Safety
/// This is called once, and ends before anything else uses LLVM.
pub unsafe fn run_constructors() {
    let start = (&raw const __start_llvm_constructors).cast::<Constructor>();
    let count = ((&raw const __stop_llvm_constructors).addr() - start.addr()) / size_of::<Constructor>();
    for index in 0..count {
        // SAFETY: the linker puts the two symbols around the section, which holds only constructors, in their order.
        unsafe { start.add(index).read_volatile().inspect(|construct| construct()) };
    }
}

// inkwell refers to these wrappers of llvm-sys, which would link every target of LLVM. Nothing calls them.
global_asm!(
    ".pushsection .text",
    ".irp part, AllTargetInfos, AllTargets, AllTargetMCs, AllAsmPrinters, AllAsmParsers, AllDisassemblers, \
        NativeTarget, NativeAsmParser, NativeAsmPrinter, NativeDisassembler",
    r".globl LLVM_Initialize\part",
    r".hidden LLVM_Initialize\part",
    r"LLVM_Initialize\part:",
    ".endr",
    "ud2",
    ".popsection",
);

// LLVM names temporary files with this, and nothing else in the driver needs glibc 2.36.
global_asm!(
    ".pushsection .text",
    ".globl arc4random",
    ".hidden arc4random",
    "arc4random:",
    "jmp {}",
    ".popsection",
    sym random_word,
);

extern "C" fn random_word() -> u32 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()) as u32
}
