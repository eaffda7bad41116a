//! TGSI through the device's Rust API, against values that are known from the definitions.

mod arithmetic;
mod checks;
mod control;
mod memory;
mod primitives;
mod run;
mod stages;
mod text;
mod textures;

#[test]
fn every_opcode_is_in_a_test() {
    let tests = [
        include_str!("arithmetic.txt"),
        include_str!("arithmetic.rs"),
        include_str!("control.rs"),
        include_str!("memory.rs"),
        include_str!("primitives.rs"),
        include_str!("stages.rs"),
        include_str!("textures.rs"),
    ];
    let words: Vec<&str> =
        tests.iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let missing: Vec<&str> = scoria_driver::tgsi::opcodes().filter(|opcode| !words.contains(opcode)).collect();
    assert_eq!(missing, [""; 0]);
}
