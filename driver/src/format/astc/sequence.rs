//! ASTC's integer sequences: each number is some low bits and perhaps a digit in base three or five.

/// How many different numbers a sequence can hold.
#[derive(Clone, Copy)]
pub struct Range {
    /// One, three or five.
    base: u32,
    bits: u32,
}

/// Takes bits from the low end.
pub struct Bits(pub u128);

impl Bits {
    pub fn take(&mut self, count: u32) -> u32 {
        let taken = self.0 as u32 & ((1 << count) - 1);
        self.0 >>= count;
        taken
    }
}

impl Range {
    const LEVELS: [u32; 21] = [2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64, 80, 96, 128, 160, 192, 256];

    pub fn nth(index: usize) -> Self {
        let bits = Self::LEVELS[index].trailing_zeros();
        Self { base: Self::LEVELS[index] >> bits, bits }
    }

    /// The finest range of colours of which so many fit in so many bits.
    pub fn of_colors(count: u32, room: u32) -> Option<Self> {
        (4..Self::LEVELS.len()).rev().map(Self::nth).find(|range| range.size(count) <= room)
    }

    /// The bits that so many numbers take.
    pub fn size(self, count: u32) -> u32 {
        count * self.bits + self.digit_bits().iter().cycle().take(count as usize).sum::<u32>()
    }

    /// The digits of a group of numbers are packed together, and so many of those bits follow each number.
    fn digit_bits(self) -> &'static [u32] {
        match self.base {
            3 => &[2, 2, 1, 2, 1],
            5 => &[3, 2, 2],
            _ => &[0],
        }
    }

    /// Fills `values` with what `widen` makes of the digit and the low bits of each number.
    pub fn read(self, bits: u128, values: &mut [u8], widen: fn(Self, u32, u32) -> u32) {
        let mut bits = Bits(bits & ((1 << self.size(values.len() as u32)) - 1));
        for group in values.chunks_mut(self.digit_bits().len()) {
            let (mut low, mut packed, mut shift) = ([0; 5], 0, 0);
            for (low, &count) in low.iter_mut().zip(self.digit_bits()) {
                *low = bits.take(self.bits);
                packed |= bits.take(count) << shift;
                shift += count;
            }
            let digits = if self.base == 3 { trits(packed) } else { quints(packed) };
            for (index, value) in group.iter_mut().enumerate() {
                *value = widen(self, digits[index], low[index]) as u8;
            }
        }
    }

    /// From 0 to 255.
    pub fn color(self, digit: u32, low: u32) -> u32 {
        let x = low >> 1;
        let (step, spread) = match (self.base, self.bits) {
            (1, bits) => return replicate(low, bits, 8),
            (3, 1) => (204, 0),
            (3, 2) => (93, x * 0x116),
            (3, 3) => (44, x << 7 | x << 2 | x),
            (3, 4) => (22, x << 6 | x),
            (3, 5) => (11, x << 5 | x >> 2),
            (3, _) => (5, x << 4 | x >> 4),
            (_, 1) => (113, 0),
            (_, 2) => (54, x * 0x10c),
            (_, 3) => (26, x << 7 | x << 1 | x >> 1),
            (_, 4) => (13, x << 6 | x >> 1),
            (_, _) => (6, x << 5 | x >> 3),
        };
        ((digit * step + spread) >> 2) ^ ((low & 1) * 255)
    }

    /// From 0 to 64.
    pub fn weight(self, digit: u32, low: u32) -> u32 {
        let x = low >> 1;
        let mirrored = |step: u32, spread: u32| ((digit * step + spread) >> 2) ^ ((low & 1) * 63);
        let weight = match (self.base, self.bits) {
            (1, bits) => replicate(low, bits, 6),
            (base, 0) => return digit * 64 / (base - 1),
            (3, 1) => mirrored(50, 0),
            (3, 2) => mirrored(23, x * 0x45),
            (3, _) => mirrored(11, x << 5 | x),
            (_, 1) => mirrored(28, 0),
            (_, _) => mirrored(13, x * 0x42),
        };
        weight + u32::from(weight > 32)
    }
}

/// Repeats the bits of a number until it is `to` bits long.
fn replicate(value: u32, bits: u32, to: u32) -> u32 {
    let copies = to.div_ceil(bits);
    (0..copies).fold(0, |all, _| all << bits | value) >> (copies * bits - to)
}

fn trits(packed: u32) -> [u32; 5] {
    let (rest, fourth, fifth) = match (packed >> 2 & 7, packed >> 5 & 3) {
        (7, _) => (packed >> 5 << 2 | packed & 3, 2, 2),
        (_, 3) => (packed & 31, packed >> 7, 2),
        (_, fourth) => (packed & 31, fourth, packed >> 7),
    };
    match (rest & 3, rest >> 2 & 3) {
        (3, first) => [first.min(2), rest >> 4, 2, fourth, fifth],
        (first, 3) => [first, 2, 2, fourth, fifth],
        (first, second) => [first, second, rest >> 4, fourth, fifth],
    }
}

/// Three digits, padded to the size of a group of trits.
fn quints(packed: u32) -> [u32; 5] {
    let (rest, third) = match (packed >> 1 & 3, packed >> 5) {
        (3, 0) => return [4, 4, if packed & 1 == 1 { 4 } else { packed >> 3 }, 0, 0],
        (3, top) => (packed & 0b1_1001 | (top ^ 3) << 1, 4),
        (_, third) => (packed & 31, third),
    };
    if rest & 7 == 5 { [rest >> 3, 4, third, 0, 0] } else { [rest & 7, rest >> 3, third, 0, 0] }
}
