//! Turns shaders into vector machine code.
