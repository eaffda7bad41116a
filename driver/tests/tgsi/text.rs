//! How the text may be spelled, and what is said of a bad one.

use scoria_driver::tgsi;
use scoria_translate::limits::MAX_NESTING;

const SAMPLE: &str = "FRAG
PROPERTY FS_COORD_PIXEL_CENTER INTEGER
DCL IN[0], GENERIC[0], PERSPECTIVE, CENTROID
DCL OUT[0], COLOR
DCL SAMP[0]
DCL SVIEW[0], 2D, FLOAT
DCL CONST[0][0..3]
DCL TEMP[0..1], LOCAL
DCL TEMP[2..4], ARRAY(1)
DCL ADDR[0]
IMM[0] FLT32 {    0.5000, 0x3f800000, 1e-3,    -2.0000}
  0: ARL ADDR[0].x, IN[0].xxxx
  1: CAL :8
  2: IF TEMP[0].xxxx :5
  3:   MAD_SAT OUT[0].xyw, -|TEMP[ADDR[0].x+2](1).wzyx|, CONST[0][ADDR[0].x+1], IMM[0]
  4:   ATOMUADD TEMP[1].x, BUFFER[0], IMM[0], TEMP[0]
  5: ENDIF
  6: DADD OUT[0].zw, TEMP[0], TEMP[1]
  7: END
  8: BGNSUB
  9:   TEX TEMP[0], IN[0], SAMP[0], 2D
 10:   MOV TEMP[3], TEMP[0]
 11: ENDSUB
";

fn translate(text: &str) -> Result<String, String> {
    let shader = tgsi::translate(text, &tgsi::Options::default());
    shader.map(|shader| shader.function.to_string()).map_err(|error| error.to_string())
}

fn spellings(text: &str) -> [String; 8] {
    let unnumbered = |line: &str| line.trim_start_matches(|c: char| c.is_ascii_digit() || " :".contains(c)).to_owned();
    [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}\0"),
        text.to_lowercase(),
        text.replace(' ', "\t"),
        format!("\n{}", text.replace('\n', " \n\n")),
        text.lines().map(unnumbered).collect::<Vec<_>>().join("\n"),
        text.replace(", ", ",").replace('[', " [ ").replace(']', " ]"),
    ]
}

#[test]
fn spelling_changes_nothing() {
    let expected = translate(SAMPLE).unwrap();
    assert!(expected.contains("Fma") && expected.contains("Sample"));
    spellings(SAMPLE).iter().for_each(|text| assert_eq!(translate(text).as_ref(), Ok(&expected), "{text}"));
}

#[test]
fn line_ends_marks_case_and_tabs_move_no_error() {
    let text = SAMPLE.replace("SAMP[0], 2D", "SAMP[0], 4D");
    for text in &spellings(&text)[..5] {
        assert!(translate(text).unwrap_err().starts_with("line 21, column 37: expected a texture target"), "{text}");
    }
}

#[test]
fn a_fault_is_named_with_its_line_and_column() {
    for (good, bad, message) in [
        ("FRAG", "#version 450", "line 1, column 1: expected TGSI, which starts with VERT, TESS_CTRL"),
        ("INTEGER", "WHOLE", "line 2, column 32: expected HALF_INTEGER or INTEGER, not `WHOLE`"),
        ("GENERIC[0]", "GENRIC[0]", "line 3, column 5: IN in a fragment shader has no semantic GENRIC[0]"),
        ("CENTROID", "CENTROIDS", "line 3, column 37: IN takes no attribute `CENTROIDS`"),
        ("TEMP[0..1]", "TEMP[1..0]", "line 8, column 5: the range runs backwards"),
        ("TEMP[2..4]", "TEMP[2..999999]", "line 9, column 5: TEMP has more than 65536 registers"),
        ("IMM[0] F", "IMM[1] F", "line 11, column 4: immediates are numbered in order, so this one is 0"),
        ("1e-3", "1,0e-3", "line 11, column 45: expected `}`, not `,`"),
        ("0x3f800000", "0x13f800000", "line 11, column 27: expected a 32-bit float, not `0X13F800000`"),
        ("ARL", "ARM", "line 12, column 6: expected an opcode, not `ARM`"),
        ("ARL ADDR[0].x, IN[0].xxxx", "IMG2HND TEMP[0]", "line 12, column 6: IMG2HND is not supported: there are no"),
        (", IN[0].xxxx", "", "line 12, column 19: expected a comma and operand 2 of the 2 of ARL, but the line ends"),
        ("IN[0].xxxx", "IN[0], IN[0]", "line 12, column 28: ARL has too many operands"),
        ("IN[0].xxxx", "IN[0].xxqx", "line 12, column 27: expected a swizzle"),
        ("IN[0].xxxx", "IN[1]", "line 12, column 21: IN[1] is not declared"),
        ("IN[0].xxxx", "SAMP[0]", "line 12, column 21: SAMP[0] is a resource, where a value belongs"),
        ("ARL ADDR[0].x", "ARL IMM[0].x", "line 12, column 10: IMM[0] cannot be written"),
        ("CAL :8", "CAL :9", "line 13, column 6: CAL: instruction 9, counted from 0, is not a BGNSUB"),
        ("CAL :8", "BRK", "line 13, column 6: BRK: it is in no loop or switch"),
        ("CAL :8", "ELSE", "line 13, column 6: ELSE: nothing here is open for it"),
        ("CAL :8", "BARRIER", "line 13, column 6: BARRIER: only a compute shader may do this"),
        ("ENDIF", "NOP", "line 14, column 6: IF: its ENDIF is missing"),
        ("OUT[0].xyw", "OUT[0].yx", "line 15, column 23: expected a mask"),
        ("(1).wzyx", "(2).wzyx", "line 15, column 30: TEMP has no ARRAY(2)"),
        ("BUFFER[0]", "BUFFER[32]", "line 16, column 28: BUFFER[32] is beyond the 32 of a stage"),
        ("ENDIF", "ENDLOOP", "line 17, column 6: ENDLOOP: expected ENDIF first"),
        ("7: END", "7: NOP", "line 23, column 12: expected END, but the text ends"),
        ("SAMP[0], 2D", "SAMP[0]", "line 21, column 8: TEX: it needs a texture target, such as 2D"),
        ("MOV TEMP[3], TEMP[0]", "CAL :8", "line 21, column 8: TEX: calls recurse, or nest more than 256 deep"),
    ] {
        let error = translate(&SAMPLE.replacen(good, bad, 1)).unwrap_err();
        assert!(error.starts_with(message), "{good} as {bad}: {error}");
    }
}

#[test]
fn sizes_have_limits() {
    let nested = |depth| format!("VERT DCL IN[0] {} {} END", "UIF IN[0] ".repeat(depth), "ENDIF ".repeat(depth));
    assert!(translate(&nested(MAX_NESTING)).is_ok());
    assert!(translate(&nested(100_000)).unwrap_err().contains("nests more than 256 deep"));
    let overlapping = format!("VERT {} END", "DCL IN[0..99] ".repeat(11));
    assert!(translate(&overlapping).unwrap_err().contains("IN has more than 1024 registers"));
    assert!(
        translate(&format!("VERT {} END", "NOP ".repeat(1 << 16)))
            .unwrap_err()
            .contains("more than 65536 instructions")
    );
    let doubling: String = (1..40).map(|level| format!("BGNSUB CAL :{0} CAL :{0} ENDSUB ", 2 + 4 * level)).collect();
    let error = translate(&format!("VERT CAL :2 END {doubling} BGNSUB ENDSUB")).unwrap_err();
    assert!(error.contains("operations after inlining"), "{error}");
}

#[test]
fn no_cut_or_exchange_of_words_makes_the_translator_panic() {
    let words: Vec<&str> = SAMPLE.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let others =
        ["", "0]", "99]", "4294967295]", "é", "OUT[", "IMAGE[", "CONST[", "MEMORY[", "SV[", "COMP\n", "CUBE\n"];
    let mut refused = 0;
    for at in 0..words.len() {
        refused += usize::from(translate(&words[..at].concat()).is_err());
        for other in others {
            refused += usize::from(translate(&[&words[..at], &[other], &words[at + 1..]].concat().concat()).is_err());
        }
    }
    assert!(refused > words.len());
}
