//! The primitives that look across lanes, under a random mask, at each width.

use fastrand::Rng;
use scoria_translate::Type::{Bool, I32, I64};
use scoria_translate::{Buffer, Builder, Tier, Type, Val};

use crate::memory::Memory;
use crate::operations::{TYPES, agree, from_stored, sample, stored, to_stored};
use crate::{Backend, seeds};

fn check(seed: u64, ty: Type, width: u32, backends: &[Backend]) {
    let mut rng = Rng::with_seed(seed);
    let mut column = |ty| (0..width).map(|_| sample(&mut rng, ty)).collect::<Vec<_>>();
    let (values, flags, sources, masks) = (column(ty), column(Bool), column(I32), column(I64));
    let mask = (masks[0] ^ rng.u64(..) | 1 << rng.u32(..width)) & u64::MAX >> (64 - width);
    let is_active = |lane: usize| mask >> lane & 1 == 1;
    let source = |lane: usize| sources[lane] as usize % width as usize;

    let (b, mut memory) = (Builder::new(width), Memory::default());
    let mut load = |ty: Type, bits: &[u64], index| {
        let array = Buffer::fixed(b.argument() + memory.array(stored(ty), bits));
        from_stored(array.load(stored(ty), index * ty.bytes()), ty)
    };
    let lane: Val = b.lane();
    let (value, flag, from) = (load(ty, &values, lane), load(Bool, &flags, lane), load(I32, &sources, lane));
    let (first_from, active) = (load(I32, &sources, b.u32(0)), load(I64, &[mask], b.u32(0)).lane_bit());

    let mut expected = Vec::new();
    b.when(active, || {
        let mut expect = |name: &'static str, result, wanted: &dyn Fn(usize) -> u64| {
            let (ty, address) = (Val::ty(result), memory.reserve(8 * width));
            b.store_rows(&[b.argument() + address], to_stored(result), b.bool(true));
            let in_lane = |lane: u32| if is_active(lane as usize) { wanted(lane as usize) } else { 0 };
            expected.extend((0..width).map(|lane| (name, ty, address + lane * ty.bytes(), in_lane(lane))));
        };
        let ballot = flags.iter().rfold(0, |bits, flag| bits << 1 | flag) & mask;
        let filled = |lane: usize| if is_active(lane) { values[lane] } else { 1 };
        expect("ballot", flag.ballot(), &|_| ballot);
        expect("first lane", value.read_first(), &|_| values[mask.trailing_zeros() as usize]);
        expect("uniform lane", value.read_lane(first_from), &|_| values[source(0)]);
        expect("varying lane", value.read_lane(from), &|lane| values[source(lane)]);
        expect("constant lanes", value.read_lane(b.lane() ^ 3), &|lane| values[lane ^ 3]);
        expect("fill", value.fill_inactive(b.constant(ty, 1)).read_lane(from), &|lane| filled(source(lane)));
    });
    let function = b.finish();
    for backend in backends {
        let after = backend.run(&function, &memory);
        for &(name, result_ty, address, wanted) in &expected {
            let found = after.read(result_ty, address);
            let case = format_args!("seed {seed}, {backend:?}, {width} of {ty:?}");
            assert!(agree(result_ty, found, wanted), "{case}: {name} gives {found:x}, not {wanted:x}");
        }
    }
}

#[test]
fn across_lanes() {
    let cases = TYPES.into_iter().flat_map(|ty| [4, 8, 16, 32, 64].map(|width| (ty, width))).collect::<Vec<_>>();
    for seed in seeds(cases.len() as u64) {
        let (round, (ty, width)) = (seed / cases.len() as u64, cases[seed as usize % cases.len()]);
        // LLVM is slow on the widest vectors, so each round compiles a case for one CPU.
        check(seed, ty, width, &[Tier::Interpret, Tier::Jit].map(|tier| Backend::for_seed(tier, seed + round)));
    }
}
