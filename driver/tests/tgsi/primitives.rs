//! Geometry and tessellation shaders.

use scoria_driver::Stage;
use scoria_driver::host::{self, Arguments, LoadOptions};
use scoria_driver::tgsi::Resource;

use crate::run::{COVER, DEVICE, arguments, bind, draw_with, load};

const FLAT: &str = "FRAG  DCL IN[0], GENERIC[1], CONSTANT  DCL OUT[0], COLOR  MOV OUT[0], IN[0]  END";

/// Passes the corners on. Each invocation adds the next one's number to its own, once all have written theirs.
const CONTROL: &str = "TESS_CTRL  PROPERTY TCS_VERTICES_OUT 3
    DCL IN[][0], POSITION  DCL SV[0], INVOCATIONID  DCL SV[1], VERTICESIN
    DCL OUT[0], TESSOUTER  DCL OUT[1], TESSINNER  DCL OUT[][2], POSITION  DCL OUT[][3..4], GENERIC[0]
    DCL OUT[5], PATCH[2]  DCL ADDR[0..1]  DCL TEMP[0]  IMM UINT32 {1, 10}
    UARL ADDR[1].x, SV[0].x  MOV OUT[ADDR[1].x][2], IN[ADDR[1].x][0]
    UMUL OUT[ADDR[1].x][3], SV[0].x, IMM[0].y
    BARRIER
    UADD TEMP[0].x, SV[0].x, IMM[0].x  UMOD TEMP[0].x, TEMP[0].x, SV[1].x  UARL ADDR[0].x, TEMP[0].x
    UADD OUT[ADDR[1].x][4], OUT[ADDR[0].x][3], SV[0].x
    MOV OUT[0], CONST[0][0].x  MOV OUT[1], CONST[0][0].x  MOV OUT[5], CONST[0][0].y  END";

fn draw(arguments: Arguments, stages: &[&str], fragment: &str, size: [u32; 2]) -> Vec<[f32; 4]> {
    draw_with(arguments, [COVER, fragment], size, |draw| {
        stages.iter().for_each(|text| draw.set_shader(load(text)).unwrap());
    })
}

fn levels(level: f32) -> Arguments {
    let mut arguments = arguments();
    bind(&mut arguments, Stage::TessControl, Resource::Constants, 0, &[level, 7.0]);
    arguments
}

#[test]
fn each_geometry_invocation_emits_strips_from_indexed_vertices() {
    // Each invocation copies the triangle as a sliver over its own pixel.
    let geometry = "GEOM  PROPERTY GS_INPUT_PRIMITIVE TRIANGLES  PROPERTY GS_OUTPUT_PRIMITIVE TRIANGLE_STRIP
        PROPERTY GS_MAX_OUTPUT_VERTICES 4  PROPERTY GS_INVOCATIONS 2
        DCL IN[][0], POSITION  DCL IN[][1], GENERIC[0]  DCL IN[][2], PRIM_ID  DCL SV[0], INVOCATIONID
        DCL OUT[0], POSITION  DCL OUT[1], GENERIC[1], STREAM(0, 0, 0, 0)  DCL TEMP[0]  DCL ADDR[0]
        IMM UINT32 {0, 1, 3}  IMM FLT32 {0.125, -0.5}
        U2F TEMP[0].y, SV[0].x  ADD TEMP[0].z, TEMP[0].y, IMM[1].y
        BGNLOOP
            UARL ADDR[0].x, TEMP[0].x  MOV OUT[0], IN[ADDR[0].x][0]
            MAD OUT[0].x, OUT[0].x, IMM[1].x, TEMP[0].z
            MOV OUT[1].x, TEMP[0].y  MOV OUT[1].y, IN[2][1].x  U2F OUT[1].z, IN[2].x  MOV OUT[1].w, CONST[0][0].x
            EMIT IMM[0].x
            UADD TEMP[0].x, TEMP[0].x, IMM[0].y  USEQ TEMP[0].w, TEMP[0].x, IMM[0].z  UIF TEMP[0].w  BRK  ENDIF
        ENDLOOP
        ENDPRIM IMM[0].x
        MOV OUT[0].x, -OUT[0].x  MOV OUT[0].y, -OUT[0].y  EMIT IMM[0].x  END";
    let mut arguments = arguments();
    bind(&mut arguments, Stage::Geometry, Resource::Constants, 0, &[5f32]);
    assert_eq!(draw(arguments, &[geometry], FLAT, [2, 1]), [[0.0, 2.0, 0.0, 5.0], [1.0, 2.0, 0.0, 5.0]]);
}

#[test]
fn control_points_levels_and_patch_values_reach_the_evaluation() {
    let evaluation = "TESS_EVAL  PROPERTY TES_PRIM_MODE 4  PROPERTY TES_SPACING 2
        DCL IN[][0], POSITION  DCL IN[][1], GENERIC[1]  DCL IN[2], PATCH[2]  DCL SV[0], TESSCOORD  DCL SV[1], TESSINNER
        DCL OUT[0], POSITION  DCL OUT[1], GENERIC[1]  DCL TEMP[0]
        MUL TEMP[0], IN[0][0], SV[0].x  MAD TEMP[0], IN[1][0], SV[0].y, TEMP[0]  MAD OUT[0], IN[2][0], SV[0].z, TEMP[0]
        U2F OUT[1].x, IN[1][1]  U2F OUT[1].y, IN[2][1]  MOV OUT[1].z, IN[2]  MOV OUT[1].w, SV[1].x  END";
    assert_eq!(draw(levels(3.0), &[CONTROL, evaluation], FLAT, [2, 2]), [[21.0, 2.0, 7.0, 3.0]; 4]);
    assert_eq!(draw(levels(0.0), &[CONTROL, evaluation], FLAT, [2, 2]), [[0.0; 4]; 4]);
}

#[test]
fn triangles_wind_as_in_opengl() {
    let fragment = "FRAG  DCL IN[0], FACE  DCL OUT[0], COLOR  MOV OUT[0], IN[0]  END";
    // With v growing up the target, the domain looks as OpenGL draws it.
    let facing = |is_clockwise: u32| {
        let evaluation = format!(
            "TESS_EVAL  PROPERTY TES_PRIM_MODE 7  PROPERTY TES_VERTEX_ORDER_CW {is_clockwise}
            DCL SV[0], TESSCOORD  DCL OUT[0], POSITION  IMM FLT32 {{2, -2, 0, 0}}  IMM FLT32 {{-1, 1, 0, 1}}
            MAD OUT[0], SV[0], IMM[0], IMM[1]  END"
        );
        draw(levels(1.0), &[CONTROL, &evaluation], fragment, [1, 1])[0][0]
    };
    assert_eq!([facing(0), facing(1)], [1.0, -1.0]);
}

#[test]
fn what_a_stage_lacks_is_named() {
    let points = "GEOM  PROPERTY GS_OUTPUT_PRIMITIVE POINTS  DCL IN[][0], POSITION  DCL OUT[0], POSITION";
    for (text, message) in [
        ("GEOM", "a geometry shader needs the property GS_OUTPUT_PRIMITIVE"),
        ("TESS_CTRL", "a tessellation control shader needs the property TCS_VERTICES_OUT"),
        ("TESS_EVAL  PROPERTY TES_PRIM_MODE 5", "expected 1 or 4 or 7, not `5`"),
        ("TESS_CTRL  PROPERTY TCS_VERTICES_OUT 33", "more than 32 output vertices"),
        ("VERT  IMM UINT32 {0}  EMIT IMM[0].x", "only a geometry shader may do this"),
        (&format!("{points}  MOV OUT[0], IN[0]"), "IN[0] belongs to a vertex"),
        (&format!("{points}  MOV OUT[1][0], IN[0][0]"), "OUT[0] belongs to no vertex"),
        (&format!("{points}  EMIT IN[0][0].x"), "its stream should be an immediate below 4"),
    ] {
        let error = host::load(&DEVICE, format!("{text}  END").as_bytes(), &LoadOptions::default()).err().unwrap();
        assert!(error.to_string().contains(message), "{error}");
    }
}
