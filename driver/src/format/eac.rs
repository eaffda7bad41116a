//! The 11-bit channels of EAC blocks. The crate that decodes ETC2 would keep only eight of those bits.

/// The first four modifiers of each table. The other four are their complements.
#[rustfmt::skip]
const MODIFIERS: [[i32; 4]; 16] = [
    [-3, -6, -9, -15], [-3, -7, -10, -13], [-2, -5, -8, -13], [-2, -4, -6, -13],
    [-3, -6, -8, -12], [-3, -7, -9, -11], [-4, -7, -8, -11], [-3, -5, -8, -11],
    [-2, -6, -8, -10], [-2, -5, -8, -10], [-2, -4, -8, -10], [-2, -5, -7, -10],
    [-3, -4, -7, -10], [-1, -2, -3, -10], [-4, -6, -8, -9], [-3, -5, -7, -9],
];

/// The texel at an index in reading order, widened to a normalised 16 bits.
pub fn texel(block: &[u8], index: usize, signed: bool) -> u16 {
    let bits = u64::from_be_bytes(bytemuck::pod_read_unaligned(&block[..8]));
    let choice = (bits >> (45 - 3 * (index % 4 * 4 + index / 4))) as usize & 7;
    let modifier = MODIFIERS[usize::from(block[1] & 15)][choice % 4];
    let change = if choice < 4 { modifier } else { !modifier } * (i32::from(block[1] >> 4) * 8).max(1);
    if signed {
        let value = (i32::from(block[0] as i8).max(-127) * 8 + change).clamp(-1023, 1023);
        ((value.abs() << 5 | value.abs() >> 5) * value.signum()) as u16
    } else {
        let value = (i32::from(block[0]) * 8 + 4 + change).clamp(0, 2047);
        (value << 5 | value >> 6) as u16
    }
}
