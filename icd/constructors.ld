/* Every Vulkan program on the machine loads the library, so LLVM's static constructors wait for the first compile.
   translate/src/llvm/link.rs runs them. */
SECTIONS {
    llvm_constructors : {
        KEEP(*libllvm_sys-*.rlib:*(SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*libllvm_sys-*.rlib:*(.init_array))
        KEEP(*(llvm_constructors))
    }
} INSERT AFTER .data;
