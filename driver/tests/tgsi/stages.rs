//! Semantics, properties, and the opcodes of fragment shaders.

use scoria_driver::host::{self, LoadOptions, vk};
use scoria_driver::tgsi::{self, Resource};
use scoria_driver::{Stage, compute};

use crate::run::{COVER, DEVICE, arguments, bind, compute_with, draw_with, float_target, shade};

fn reds(pixels: Vec<[f32; 4]>) -> Vec<f32> {
    pixels.into_iter().map(|[red, ..]| red).collect()
}

#[test]
fn the_position_follows_its_conventions() {
    let position = |properties: &str| {
        shade(arguments(), [1, 3], &format!("{properties} DCL IN[1], POSITION, LINEAR  MOV OUT[0], IN[1]"))[0]
    };
    assert_eq!(position(""), [0.5, 0.5, 0.0, 1.0]);
    assert_eq!(position("PROPERTY FS_COORD_ORIGIN LOWER_LEFT"), [0.5, 2.5, 0.0, 1.0]);
    let both = "PROPERTY FS_COORD_ORIGIN LOWER_LEFT  PROPERTY FS_COORD_PIXEL_CENTER INTEGER";
    assert_eq!(position(both), [0.0, 2.0, 0.0, 1.0]);
}

#[test]
fn the_face_is_a_float_as_an_input_and_a_mask_as_a_system_value() {
    let fragment = "FRAG  DCL IN[0], FACE, CONSTANT  DCL SV[0], FACE  DCL OUT[0], COLOR
        MOV OUT[0], IN[0]  I2F OUT[0].y, SV[0].x  END";
    let facing =
        |face| draw_with(arguments(), [COVER, fragment], [1, 1], |draw| draw.graphics.raster.front_face = face);
    assert_eq!(facing(vk::FrontFace::COUNTER_CLOCKWISE), [[1.0, -1.0, 0.0, 1.0]]);
    assert_eq!(facing(vk::FrontFace::CLOCKWISE), [[-1.0, 0.0, 0.0, 1.0]]);
}

#[test]
fn varyings_meet_by_semantic_and_are_interpolated_as_declared() {
    // The last vertex, at the right, has a w of 3, and the varyings hold each vertex's number.
    let vertex = "VERT  DCL IN[0]  DCL SV[0], VERTEXID  DCL TEMP[0]  IMM FLT32 {1, 3, 2}
        DCL OUT[0], TEXCOORD[7]  DCL OUT[1], POSITION  DCL OUT[2..3], GENERIC[4]  DCL OUT[4], COLOR[1]
        MAX TEMP[0].x, IN[0].x, IMM[0].x  MUL OUT[1], IN[0], TEMP[0].x
        U2F TEMP[0], SV[0].x  SEQ TEMP[0], TEMP[0], IMM[0].z
        MOV OUT[0], TEMP[0]  MOV OUT[3], TEMP[0]  MOV OUT[4], TEMP[0]  ADD OUT[2], TEMP[0], IMM[0].z  END";
    let fragment = "FRAG  DCL OUT[0], COLOR  DCL IN[0], GENERIC[5], LINEAR  DCL IN[1], TEXCOORD[7], PERSPECTIVE
        DCL IN[2], GENERIC[4], CONSTANT  DCL IN[3], COLOR[1], COLOR, CENTROID
        MOV OUT[0].x, IN[0]  MOV OUT[0].y, IN[1]  MOV OUT[0].z, IN[2]  MOV OUT[0].w, IN[3]  END";
    let is_near = |found: [f32; 4], expected: [f32; 4]| (0..4).all(|at| (found[at] - expected[at]).abs() < 1e-6);
    let smooth = draw_with(arguments(), [vertex, fragment], [1, 1], |_| ())[0];
    assert!(is_near(smooth, [0.25, 0.1, 2.0, 0.1]), "{smooth:?}");
    let options = LoadOptions { tgsi: tgsi::Options { flat_colors: true, ..Default::default() }, ..Default::default() };
    let flat = host::load(&DEVICE, fragment.as_bytes(), &options).ok();
    assert_eq!(
        draw_with(arguments(), [vertex, fragment], [1, 1], |draw| draw.graphics.fragment_shader = flat)[0][3],
        0.0
    );
}

#[test]
fn inputs_and_outputs_are_indexed() {
    let vertex = "VERT  DCL IN[0]  DCL OUT[0], POSITION  DCL OUT[1], GENERIC[0]  DCL OUT[2], GENERIC[1]
        DCL OUT[3], GENERIC[2]  DCL ADDR[0]  IMM FLT32 {7, 1}
        MOV OUT[0], IN[0]  MOV OUT[1], IMM[0].y  UARL ADDR[0].x, CONST[0][0].x  MOV OUT[ADDR[0].x+1], IMM[0].x  END";
    let fragment = "FRAG  DCL IN[0], POSITION  DCL IN[1..3], ARRAY(1), GENERIC[0], CONSTANT  DCL OUT[0], COLOR
        DCL ADDR[0]  ARL ADDR[0].x, IN[0].x  MOV OUT[0], IN[ADDR[0].x+1](1)  END";
    let mut arguments = arguments();
    bind(&mut arguments, Stage::Vertex, Resource::Constants, 0, &[2u32]);
    assert_eq!(reds(draw_with(arguments, [vertex, fragment], [3, 1], |_| ())), [1.0, 0.0, 7.0]);
}

#[test]
fn distances_are_split_between_clipping_and_culling() {
    let fragment = "FRAG  DCL OUT[0], COLOR  IMM FLT32 {1}  MOV OUT[0], IMM[0]  END";
    let drawn = |properties: &str| {
        let vertex = format!(
            "VERT {properties}  DCL IN[0]  DCL OUT[0], POSITION  DCL OUT[1], CLIPDIST
            MOV OUT[0], IN[0]  MOV OUT[1].xy, IN[0].wxxx  END"
        );
        reds(draw_with(arguments(), [&vertex, fragment], [2, 1], |_| ()))
    };
    assert_eq!(drawn("PROPERTY NUM_CLIPDIST_ENABLED 2"), [0.0, 1.0]);
    assert_eq!(drawn("PROPERTY NUM_CLIPDIST_ENABLED 1  PROPERTY NUM_CULLDIST_ENABLED 1"), [1.0, 1.0]);
}

#[test]
fn a_position_may_be_in_pixels() {
    let vertex = "VERT  PROPERTY VS_WINDOW_SPACE_POSITION 1  DCL IN[0]  DCL OUT[0], POSITION  MOV OUT[0], IN[0]  END";
    let fragment = "FRAG  DCL OUT[0], COLOR  IMM FLT32 {1}  MOV OUT[0], IMM[0]  END";
    let corners = host::buffer(&DEVICE, &[1f32, -9.0, 1.0, 9.0, 3.25, 0.5]).unwrap();
    let pixels = draw_with(arguments(), [vertex, fragment], [4, 1], |draw| {
        draw.set_input(0, vk::Format::R32G32_SFLOAT, corners).unwrap();
    });
    assert_eq!(reds(pixels), [0.0, 1.0, 1.0, 0.0]);
}

#[test]
fn one_color_may_go_to_every_target_and_depth_is_z() {
    let fragment = "FRAG  PROPERTY FS_COLOR0_WRITES_ALL_CBUFS 1  DCL OUT[0], COLOR  DCL OUT[1], POSITION
        IMM FLT32 {1, 2, 0.75, 4}  MOV OUT[0], IMM[0]  MOV OUT[1], IMM[0]  END";
    let (third, depth) = (float_target([1, 1]), host::image(&DEVICE, vk::Format::D32_SFLOAT, [1, 1]).unwrap());
    let first = draw_with(arguments(), [COVER, fragment], [1, 1], |draw| {
        draw.set_color(2, third.clone());
        draw.set_depth(depth.clone(), vk::CompareOp::ALWAYS);
    });
    assert_eq!([first, host::read_image(&DEVICE, &third.image).unwrap()], [[[1.0, 2.0, 0.75, 4.0]]; 2]);
    assert_eq!(host::read_image::<f32>(&DEVICE, &depth.image).unwrap(), [0.75]);
}

#[test]
fn derivatives_are_differences_between_pixels() {
    for [x, y] in [["DDX", "DDY"], ["DDX_FINE", "DDY_FINE"]] {
        let body = format!("MUL TEMP[0].x, IN[0].x, IN[0].y  {x} OUT[0].xy, TEMP[0].x  {y} OUT[0].zw, TEMP[0].x");
        assert_eq!(shade(arguments(), [2, 2], &body)[1], [0.125, 0.125, 0.375, 0.375]);
    }
}

#[test]
fn inputs_are_interpolated_at_other_places() {
    let body = "IMM FLT32 {0.25, -0.25}  INTERP_OFFSET OUT[0].xy, IN[0], IMM[0]
        INTERP_CENTROID OUT[0].z, -IN[0].x  INTERP_SAMPLE OUT[0].w, IN[0].x, IMM[0].w";
    assert_eq!(shade(arguments(), [2, 1], body)[1], [0.875, 0.25, -0.75, 0.75]);
}

#[test]
fn killed_fragments_write_nothing() {
    let red =
        |body: &str| reds(shade(arguments(), [2, 1], &format!("IMM FLT32 {{1, -0.5}}  MOV OUT[0], IMM[0].x  {body}")));
    assert_eq!(red("ADD TEMP[0].z, IN[0].x, IMM[0].y  KILL_IF TEMP[0]"), [0.0, 1.0]);
    assert_eq!(red("SLT TEMP[0].x, -IN[0].x, IMM[0].y  IF TEMP[0].x  BGNLOOP  KILL  ENDLOOP  ENDIF"), [1.0, 0.0]);
}

#[test]
fn a_demoted_fragment_is_a_helper_that_stores_nothing() {
    let mut arguments = arguments();
    let count = bind(&mut arguments, Stage::Fragment, Resource::Buffers, 0, &[0u32]);
    let body = "IMM FLT32 {0.5}  IMM UINT32 {0, 1}  SLT TEMP[0].x, IN[0].x, IMM[0].x  IF TEMP[0].x  DEMOTE  ENDIF
        READ_HELPER TEMP[0].x  I2F TEMP[0].x, TEMP[0].x  DDX OUT[0], TEMP[0].x
        ATOMUADD TEMP[1].x, BUFFER[0], IMM[1].x, IMM[1].y";
    assert_eq!(reds(shade(arguments, [2, 1], body)), [0.0, 1.0]);
    assert_eq!(host::read_buffer::<u32>(&count), [1]);
}

#[test]
fn the_framebuffer_is_fetched() {
    let target = host::texture(&DEVICE, vk::Format::R32_SFLOAT, [2, 1], 1, &[3f32, 5.0]).unwrap();
    let mut arguments = arguments();
    arguments.set_view(Resource::Colors.binding(Stage::Fragment), 0, target.clone()).unwrap();
    let fragment = "FRAG  DCL OUT[0], COLOR  DCL TEMP[0]  FBFETCH TEMP[0], OUT[0]  MUL OUT[0], TEMP[0], TEMP[0]  END";
    draw_with(arguments, [COVER, fragment], [2, 1], |draw| draw.set_color(0, target.clone()));
    assert_eq!(host::read_image::<f32>(&DEVICE, &target.image).unwrap(), [9.0, 25.0]);
}

#[test]
fn a_compute_shader_knows_its_place_in_the_grid() {
    let text = "COMP  DCL SV[0], BLOCK_ID  DCL SV[1], GRID_SIZE  DCL SV[2], BLOCK_SIZE  DCL SV[3], THREAD_ID
        DCL TEMP[0]  IMM UINT32 {0, 4, 8, 12}  ATOMUMAX TEMP[0].x, BUFFER[0], IMM[0].x, SV[0].y
        STORE BUFFER[0].x, IMM[0].y, SV[1].y  STORE BUFFER[0].x, IMM[0].z, SV[2].z
        ATOMUADD TEMP[0].x, BUFFER[0], IMM[0].w, SV[3].z  END";
    let tgsi = tgsi::Options { workgroup_size: [1, 1, 3], ..Default::default() };
    let shader = host::load(&DEVICE, text.as_bytes(), &LoadOptions { tgsi, ..Default::default() }).unwrap();
    let mut arguments = arguments();
    let results = bind(&mut arguments, Stage::Compute, Resource::Buffers, 0, &[0u32; 4]);
    compute::dispatch(&DEVICE, &shader, arguments.bindings(), [0; 3], [1, 5, 1]).unwrap();
    assert_eq!(host::read_buffer::<u32>(&results), [4, 5, 3, 15]);
}

#[test]
fn a_lane_knows_its_place_in_the_subgroup() {
    let body = "DCL SV[1], SUBGROUP_SIZE  DCL SV[2], SUBGROUP_INVOCATION  DCL SV[3], SUBGROUP_LT_MASK
        DCL SV[4], SUBGROUP_GE_MASK
        MOV TEMP[0].x, SV[1].x  MOV TEMP[0].y, SV[2].x  MOV TEMP[0].z, SV[3].x  MOV TEMP[0].w, SV[4].x";
    assert_eq!(compute_with(arguments(), 20, body)[19], [16, 3, 0b111, 0xfff8]);
}

#[test]
fn the_stencil_reference_is_y() {
    let fragment = "FRAG  DCL OUT[0], STENCIL  IMM UINT32 {1, 77}  MOV OUT[0], IMM[0]  END";
    let stencil = host::image(&DEVICE, vk::Format::S8_UINT, [1, 1]).unwrap();
    let always = vk::StencilOpState::default().compare_op(vk::CompareOp::ALWAYS).write_mask(255);
    let replace = always.pass_op(vk::StencilOp::REPLACE);
    draw_with(arguments(), [COVER, fragment], [1, 1], |draw| {
        draw.set_depth(stencil.clone(), vk::CompareOp::ALWAYS);
        draw.targets.stencil = draw.targets.depth.take();
        draw.graphics.stencil = scoria_driver::StencilState { test: true, front: replace, back: replace };
    });
    assert_eq!(host::read_image::<u8>(&DEVICE, &stencil.image).unwrap(), [77]);
}
