//! What LLVM calls on a CPU that lacks an instruction. Each gives exactly what the instruction would.

use half::f16;

pub fn lookup(name: &str) -> Option<usize> {
    macro_rules! table {
        ($($name:literal => |$($arg:ident),*| -> $ty:ty $body:block)*) => {
            match name {
                $($name => {
                    extern "C" fn routine($($arg: $ty),*) -> $ty $body
                    Some(routine as *const () as usize)
                })*
                _ => None,
            }
        };
    }
    // A half travels in the low bits of a float register.
    table! {
        "__extendhfsf2" => |x| -> f32 { f16::from_bits(x.to_bits() as u16).to_f32() }
        "__truncsfhf2" => |x| -> f32 { f32::from_bits(f16::from_f32(x).to_bits().into()) }
        "fmaf" => |x, y, z| -> f32 { x.mul_add(y, z) }
        "fma" => |x, y, z| -> f64 { x.mul_add(y, z) }
        "floorf" => |x| -> f32 { x.floor() }
        "floor" => |x| -> f64 { x.floor() }
        "ceilf" => |x| -> f32 { x.ceil() }
        "ceil" => |x| -> f64 { x.ceil() }
        "truncf" => |x| -> f32 { x.trunc() }
        "trunc" => |x| -> f64 { x.trunc() }
        "roundevenf" => |x| -> f32 { x.round_ties_even() }
        "roundeven" => |x| -> f64 { x.round_ties_even() }
    }
}
