//! Keeps LLVM's globals alive through `exit`, which an application may call while a shader is being compiled.
//!
//! Waiting for the compile is not enough: LLVM makes globals as it goes, and the newest are destroyed first. The
//! library is never unloaded and has nothing to flush, so it takes this function for itself and registers no destructor.

std::arch::global_asm!(
    ".pushsection .text",
    ".globl __cxa_atexit",
    ".hidden __cxa_atexit",
    "__cxa_atexit:",
    "xor eax, eax",
    "ret",
    ".popsection",
);
