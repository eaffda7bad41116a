//! Control flow, with each invocation taking its own way.

use crate::run::compute;

#[test]
fn if_tests_a_float_and_uif_its_bits() {
    let body = |opcode: &str| {
        format!(
            "IMM UINT32 {{0}}  IMM UINT32 {{0x80000000}}  IMM FLT32 {{2}}  IMM UINT32 {{7, 8}}  UARL ADDR[0].x, SV[0].x
            {opcode} IMM[ADDR[0].x].x :4  MOV TEMP[0], IMM[3].x  ELSE :6  NOP  MOV TEMP[0], IMM[3].y  ENDIF"
        )
    };
    assert_eq!(compute(3, &body("IF")), [8, 8, 7]);
    assert_eq!(compute(3, &body("UIF")), [8, 7, 7]);
}

#[test]
fn a_loop_sums_the_odd_numbers_up_to_its_invocation() {
    let body = "IMM UINT32 {1}
        BGNLOOP :0
          USGE TEMP[2].x, TEMP[1].x, SV[0].x  UIF TEMP[2].x  BRK  ENDIF
          UADD TEMP[1].x, TEMP[1].x, IMM[0].x
          AND TEMP[2].x, TEMP[1].x, IMM[0].x  UIF TEMP[2].x  ELSE  CONT  ENDIF
          UADD TEMP[0].x, TEMP[0].x, TEMP[1].x
        ENDLOOP :0";
    assert_eq!(compute(20, body), Vec::from_iter((0..20u32).map(|last| last.div_ceil(2).pow(2))));
}

#[test]
fn cases_fall_through_a_default_in_the_middle() {
    let body = "IMM UINT32 {0, 1, 2, 3}  IMM UINT32 {1, 10, 100, 1000}
        SWITCH SV[0].x
        CASE IMM[0].y  UADD TEMP[0].x, TEMP[0].x, IMM[1].x
        DEFAULT        UADD TEMP[0].x, TEMP[0].x, IMM[1].y
        CASE IMM[0].x  UADD TEMP[0].x, TEMP[0].x, IMM[1].z  BRK
        CASE IMM[0].z
        CASE IMM[0].w  UADD TEMP[0].x, TEMP[0].x, IMM[1].w
        ENDSWITCH";
    assert_eq!(compute(5, body), [100, 111, 1000, 1000, 110]);
}

#[test]
fn in_a_switch_brk_leaves_the_switch_and_cont_goes_to_the_loop() {
    let body = "IMM UINT32 {0, 1, 4, 10}
        BGNLOOP
          USEQ TEMP[2].x, TEMP[1].x, IMM[0].z  UIF TEMP[2].x  BRK  ENDIF
          UADD TEMP[1].x, TEMP[1].x, IMM[0].y  USLT TEMP[2].x, SV[0].x, TEMP[1].x
          SWITCH TEMP[2].x  CASE IMM[0].x  BRK  DEFAULT  CONT  ENDSWITCH
          UADD TEMP[0].x, TEMP[0].x, IMM[0].w
        ENDLOOP";
    assert_eq!(compute(6, body), [0, 10, 20, 30, 40, 40]);
}

#[test]
fn subroutines_call_each_other_and_return_early() {
    // The runner puts two instructions and END after the first two, so the subroutines are numbers 5 and 12.
    let body = "IMM UINT32 {1, 10}  CAL :5  CAL :12
        BGNSUB  CAL :12  UIF SV[0].x  RET  ENDIF  UADD TEMP[0].x, TEMP[0].x, IMM[0].x  ENDSUB
        BGNSUB  UADD TEMP[0].x, TEMP[0].x, IMM[0].y  RET  ENDSUB";
    assert_eq!(compute(2, body), [21, 20]);
}

#[test]
fn ret_in_the_main_program_ends_it() {
    assert_eq!(compute(2, "IMM UINT32 {5}  MOV TEMP[0], IMM[0]  UIF SV[0].x  RET  ENDIF"), [5, 0]);
}

#[test]
fn the_clock_moves_on() {
    let body = "CLOCK TEMP[1].xy  CLOCK TEMP[2].xy  U64SLT TEMP[0].x, TEMP[1].xyxy, TEMP[2].xyxy";
    assert_eq!(compute(1, body), [u32::MAX]);
}
