//! Subgroup operations, at whatever subgroup size the device has.

use glam::vec4;
use scoria_tests::{Gpu, Random};

use crate::support::scene::{EXTENT, fill, on_canvas};
use crate::support::{assert_same, grid, map};

const EXTENSIONS: &str = "
    #extension GL_KHR_shader_subgroup_arithmetic : require
    #extension GL_KHR_shader_subgroup_ballot : require
    #extension GL_KHR_shader_subgroup_quad : require
    #extension GL_KHR_shader_subgroup_shuffle : require
    #extension GL_KHR_shader_subgroup_shuffle_relative : require
    #extension GL_KHR_shader_subgroup_vote : require
";

/// Checks `body` against `host`, which is given the values `v` of a whole subgroup and a lane.
#[track_caller]
fn check(body: &str, host: impl Fn(&[u32], usize) -> [u32; 4]) {
    let (gpu, mut random) = (Gpu::default(), Random(1));
    let values = Vec::from_iter((0..640).map(|_| random.below(1000)));
    let inputs = Vec::from_iter(values.iter().map(|&value| [value; 4]));
    let results = map(&gpu, "uvec4", EXTENSIONS, &[], &format!("uint v = x.x; {body}"), &inputs);
    let subgroups = values.chunks(gpu.subgroup_size() as usize);
    let expected = subgroups.flat_map(|values| Vec::from_iter((0..values.len()).map(|lane| host(values, lane))));
    assert_same(&results, &Vec::from_iter(expected));
}

#[test]
fn lanes_know_their_place() {
    check("y = uvec4(gl_SubgroupSize, gl_SubgroupInvocationID, gl_NumSubgroups, gl_SubgroupLtMask.x)", |v, lane| {
        [v.len() as u32, lane as u32, 64 / v.len() as u32, (1 << lane) - 1]
    });
}

#[test]
fn reductions_and_scans() {
    check(
        "y = uvec4(subgroupAdd(v), subgroupInclusiveMax(v), subgroupExclusiveAdd(float(v)), subgroupXor(v))",
        |v, lane| {
            [v.iter().sum(), *v[..=lane].iter().max().unwrap(), v[..lane].iter().sum(), v.iter().fold(0, |a, b| a ^ b)]
        },
    );
}

#[test]
fn votes_and_ballots() {
    let body =
        "y = uvec4(subgroupAll(v > 50), subgroupAny(v > 950), subgroupAllEqual(v > 50), subgroupBallot(v > 500).x)";
    check(body, |v, _| {
        let (all, none) = (v.iter().all(|&v| v > 50), v.iter().all(|&v| v <= 50));
        let ballot = v.iter().rev().fold(0, |bits, &v| bits << 1 | u32::from(v > 500));
        [all.into(), v.iter().any(|&v| v > 950).into(), (all || none).into(), ballot]
    });
}

#[test]
fn shuffles_and_broadcasts() {
    let body = "y = uvec4(subgroupShuffle(v, v % gl_SubgroupSize), subgroupShuffleXor(v, 3), subgroupBroadcast(v, 2),
        subgroupShuffleUp(v, 1) * min(gl_SubgroupInvocationID, 1))";
    check(body, |v, lane| [v[v[lane] as usize % v.len()], v[lane ^ 3], v[2], if lane > 0 { v[lane - 1] } else { 0 }]);
}

#[test]
fn inactive_lanes_take_no_part() {
    let body = "if (v % 3 == 0) {
        y = uvec4(subgroupAdd(v), subgroupBroadcastFirst(v), subgroupElect(),
            subgroupBallotExclusiveBitCount(subgroupBallot(true)));
    }";
    check(body, |v, lane| {
        let active = Vec::from_iter((0..v.len()).filter(|&lane| v[lane] % 3 == 0));
        active.iter().position(|&other| other == lane).map_or([0; 4], |rank| {
            [active.iter().map(|&lane| v[lane]).sum(), v[active[0]], (rank == 0).into(), rank as u32]
        })
    });
}

#[test]
fn fragment_quads_are_two_by_two_pixels() {
    let fragment = format!(
        "{EXTENSIONS}
        layout(location = 0) out vec4 result;
        void main() {{
            float place = floor(gl_FragCoord.x) + 1000.0 * floor(gl_FragCoord.y);
            result = vec4(subgroupQuadSwapHorizontal(place), subgroupQuadSwapVertical(place),
                subgroupQuadBroadcast(place, 3), subgroupAll(subgroupMin(place) <= place));
        }}"
    );
    let gpu = Gpu::default();
    let place = |x: u32, y: u32| (x + 1000 * y) as f32;
    let expected = grid(EXTENT, |x, y| vec4(place(x ^ 1, y), place(x, y ^ 1), place(x | 1, y | 1), 1.0));
    assert_same(&on_canvas(&gpu, |pass| fill(&gpu, pass, &fragment, &[])), &expected);
}
