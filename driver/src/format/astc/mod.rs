//! Decodes 2D ASTC blocks of the LDR profile. It is written here because the CTS finds wrong texels in the
//! `astc-decode` crate, and `texture2ddecoder` does not check for malformed blocks.

mod sequence;

use sequence::{Bits, Range};

type Color = [i32; 4];

/// What a malformed block, or one of high dynamic range, decodes to.
const ERROR: Color = [255, 0, 255, 255];

/// Calls `write` with the position and the colour of each texel of a block of this size.
pub fn decode(bits: u128, [width, height]: [u32; 2], mut write: impl FnMut(u32, u32, [u8; 4])) {
    let is_constant = bits & 0x1ff == 0x1fc;
    let block = if is_constant { None } else { Block::parse(bits, [width, height]) };
    let flat = is_constant.then(|| constant_color(bits)).flatten().unwrap_or(ERROR);
    for y in 0..height {
        for x in 0..width {
            write(x, y, block.as_ref().map_or(flat, |block| block.texel(x, y)).map(|component| component as u8));
        }
    }
}

fn to_byte(wide: i32) -> i32 {
    (wide + 128) / 257
}

fn constant_color(bits: u128) -> Option<Color> {
    let mut bits = Bits(bits >> 9);
    let is_low_range = bits.take(3) == 0b110;
    let extent = [(); 4].map(|()| bits.take(13));
    let has_valid_extent = extent == [0x1fff; 4] || (extent[0] < extent[1] && extent[2] < extent[3]);
    (is_low_range && has_valid_extent).then(|| [(); 4].map(|()| to_byte(bits.take(16) as i32)))
}

/// The shape of a block's weights.
struct Grid {
    size: [u32; 2],
    planes: u32,
    range: Range,
}

impl Grid {
    fn parse(mode: u32) -> Option<Self> {
        let (a, b) = (mode >> 5 & 3, mode >> 7 & 3);
        let (mut is_fine, mut is_dual) = (mode >> 9 & 1, mode >> 10);
        let size = match (mode & 3, mode >> 2 & 3, b) {
            (0, 0, _) => return None,
            (0, _, 0) => [12, a + 2],
            (0, _, 1) => [a + 2, 12],
            (0, _, 2) => {
                (is_fine, is_dual) = (0, 0);
                [a + 6, (mode >> 9) + 6]
            }
            (0, ..) => *[[6, 10], [10, 6]].get(a as usize)?,
            (_, 0, _) => [b + 4, a + 2],
            (_, 1, _) => [b + 8, a + 2],
            (_, 2, _) => [a + 2, b + 8],
            (_, _, 0 | 1) => [a + 2, b + 6],
            _ => [b, a + 2],
        };
        let precision = if mode & 3 == 0 { mode >> 2 & 3 } else { mode & 3 } << 1 | mode >> 4 & 1;
        Some(Self { size, planes: 1 + is_dual, range: Range::nth((precision - 2 + 6 * is_fine) as usize) })
    }
}

struct Block {
    size: [u32; 2],
    grid: Grid,
    weights: [u8; 64],
    /// The component that has the second plane of weights, if there is one.
    dual_component: Option<usize>,
    partitions: u32,
    seed: u32,
    endpoints: [[Color; 2]; 4],
}

impl Block {
    fn parse(bits: u128, size: [u32; 2]) -> Option<Self> {
        let mut header = Bits(bits);
        let grid = Grid::parse(header.take(11))?;
        let partitions = header.take(2) + 1;
        let weight_count = grid.size[0] * grid.size[1] * grid.planes;
        let weight_bits = grid.range.size(weight_count);
        let fits = grid.size[0] <= size[0] && grid.size[1] <= size[1] && weight_count <= 64;
        if !fits || !(24..=96).contains(&weight_bits) || partitions + grid.planes > 5 {
            return None;
        }

        // The weights grow down from the top of the block, and further settings lie below them.
        let mut top = 128 - weight_bits;
        let mut below_weights = |count: u32| {
            top -= count;
            Bits(bits >> top).take(count)
        };
        let (seed, class) = if partitions == 1 { (0, 0) } else { (header.take(10), header.take(2)) };
        let mut modes = [header.take(4); 4];
        if class != 0 {
            let all = below_weights(3 * partitions - 4) << 4 | modes[0];
            modes =
                [0, 1, 2, 3].map(|index| (class - 1 + (all >> index & 1)) << 2 | all >> (partitions + 2 * index) & 3);
        }
        let dual_component = (grid.planes == 2).then(|| below_weights(2) as usize);

        let modes = &modes[..partitions as usize];
        let value_count = |mode: u32| 2 * (mode as usize / 4 + 1);
        let mut values = [0; 18];
        let values = values.get_mut(..modes.iter().copied().map(value_count).sum())?;
        let room = top.checked_sub(if partitions == 1 { 17 } else { 29 })?;
        Range::of_colors(values.len() as u32, room)?.read(header.0, values, Range::color);
        let mut values = values.iter().map(|&value| i32::from(value));
        let mut endpoints = [[ERROR; 2]; 4];
        for (pair, &mode) in endpoints.iter_mut().zip(modes) {
            let own =
                std::array::from_fn(|index| (index < value_count(mode)).then(|| values.next()).flatten().unwrap_or(0));
            *pair = decode_endpoints(mode, own).map(|color| color.map(|component| component.clamp(0, 255)));
        }

        let mut weights = [0; 64];
        grid.range.read(bits.reverse_bits(), &mut weights[..weight_count as usize], Range::weight);
        Some(Self { size, grid, weights, dual_component, partitions, seed, endpoints })
    }

    fn texel(&self, x: u32, y: u32) -> Color {
        let [low, high] = self.endpoints[self.partition(x, y)];
        let first = self.weight(x, y, 0);
        std::array::from_fn(|component| {
            let weight = if self.dual_component == Some(component) { self.weight(x, y, 1) } else { first };
            (low[component] * (64 - weight) + high[component] * weight + 32) >> 6
        })
    }

    /// The grid is stretched over the block, and filtered in sixteenths.
    fn weight(&self, x: u32, y: u32, plane: u32) -> i32 {
        let [x, y] = [(x, 0), (y, 1)].map(|(texel, axis)| {
            let step = (1024 + self.size[axis] / 2) / (self.size[axis] - 1);
            (step * texel * (self.grid.size[axis] - 1) + 32) >> 6
        });
        let at = |right: u32, down: u32| {
            let index = ((y / 16 + down) * self.grid.size[0] + x / 16 + right) * self.grid.planes + plane;
            self.weights.get(index as usize).map_or(0, |&weight| i32::from(weight))
        };
        let (right, down) = (x as i32 % 16, y as i32 % 16);
        let both = (right * down + 8) >> 4;
        (at(0, 0) * (16 - right - down + both)
            + at(1, 0) * (right - both)
            + at(0, 1) * (down - both)
            + at(1, 1) * both
            + 8)
            >> 4
    }

    /// Each partition has a sawtooth whose slope comes from the seed, and the highest wins.
    fn partition(&self, x: u32, y: u32) -> usize {
        if self.partitions == 1 {
            return 0;
        }
        let scale = if self.size[0] * self.size[1] < 31 { 2 } else { 1 };
        let random = scramble(self.seed + (self.partitions - 1) * 1024);
        let mut shifts = [if self.partitions == 3 { 6 } else { 5 }, if self.seed & 2 == 0 { 5 } else { 4 }];
        shifts.rotate_left(self.seed as usize & 1);
        let height = |&index: &u32| {
            let slope = |axis: u32| (random >> (8 * index + 4 * axis) & 15).pow(2) >> shifts[axis as usize];
            ((slope(0) * x + slope(1) * y) * scale + (random >> (14 - 4 * index))) & 63
        };
        (0..self.partitions).rev().max_by_key(height).unwrap_or(0) as usize
    }
}

fn scramble(mut p: u32) -> u32 {
    p ^= p >> 15;
    p = p.wrapping_mul(0xeede_0891);
    p ^= p >> 5;
    p = p.wrapping_add(p << 16);
    p ^= p >> 7;
    p ^= p >> 3;
    p ^= p << 6;
    p ^ p >> 17
}

fn decode_endpoints(mode: u32, v: [i32; 8]) -> [Color; 2] {
    let grey = |level: i32, alpha: i32| [level, level, level, alpha];
    // A base borrows its top bit from its signed offset.
    let offset = |pair: usize| {
        let base = v[2 * pair] >> 1 | v[2 * pair + 1] & 0x80;
        [base, base + (v[2 * pair + 1] << 25 >> 26)]
    };
    let direct = |pair: usize| [v[2 * pair], v[2 * pair + 1]];
    let scaled = |alphas: [i32; 2]| {
        [[(v[0] * v[3]) >> 8, (v[1] * v[3]) >> 8, (v[2] * v[3]) >> 8, alphas[0]], [v[0], v[1], v[2], alphas[1]]]
    };
    // Endpoints that come brighter first are swapped, and have red and green drawn halfway to blue.
    let ordered = |pair: &dyn Fn(usize) -> [i32; 2]| {
        let alphas = if mode >= 12 { pair(3) } else { [255; 2] };
        let [low, high] = [0, 1].map(|end| [pair(0)[end], pair(1)[end], pair(2)[end], alphas[end]]);
        let is_ordered = high[..3].iter().sum::<i32>() >= low[..3].iter().sum();
        if is_ordered { [low, high] } else { [high, low].map(|[r, g, b, a]| [(r + b) >> 1, (g + b) >> 1, b, a]) }
    };
    match mode {
        0 => direct(0).map(|level| grey(level, 255)),
        1 => [0, v[1] & 0x3f].map(|more| grey((v[0] >> 2 | v[1] & 0xc0) + more, 255)),
        4 => [0, 1].map(|end| grey(direct(0)[end], direct(1)[end])),
        5 => [0, 1].map(|end| grey(offset(0)[end], offset(1)[end])),
        6 => scaled([255; 2]),
        10 => scaled(direct(2)),
        8 | 12 => ordered(&direct),
        9 | 13 => ordered(&offset),
        _ => [ERROR; 2],
    }
}
