//! Makes the C function for a Rust one: arguments are converted, and errors and panics become result codes.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ash::vk;

use super::object::spoil;
use crate::error::{Error, Result, Status};

pub type Function = vk::PFN_vkVoidFunction;

/// A parameter of an entry point, made from one or more C arguments in a row.
pub trait Parameter: Sized {
    /// Those arguments and then `Rest`, as nested pairs.
    type Raw<Rest>;

    /// # Safety
    /// The arguments follow Vulkan's rules, and the result does not outlive the call.
    unsafe fn take<Rest>(raw: Self::Raw<Rest>) -> (Self, Rest);

    /// The command buffer that a call with this as its first parameter records into, or else null.
    fn recording<Rest>(_: &Self::Raw<Rest>) -> vk::CommandBuffer {
        vk::CommandBuffer::null()
    }
}

/// Implements [`Parameter`], given the C arguments and the expression that converts them.
macro_rules! parameter {
    (@type $rest:ty;) => { $rest };
    (@type $rest:ty; $first:ty $(, $raw:ty)*) => { ($first, parameter!(@type $rest; $($raw),*)) };
    ($([$($generics:tt)*] $type:ty = |$($name:ident: $raw:ty),+| $convert:expr;)*) => {$(
        impl<$($generics)*> $crate::ffi::call::Parameter for $type {
            type Raw<Rest> = parameter!(@type Rest; $($raw),+);

            unsafe fn take<Rest>(rest: Self::Raw<Rest>) -> (Self, Rest) {
                $(let ($name, rest) = rest;)+
                ($convert, rest)
            }
        }
    )*};
}
pub(super) use parameter;

/// What an entry point returns.
pub trait Outcome {
    type Raw;
    const AFTER_PANIC: Self::Raw;
    fn into_raw(self) -> Self::Raw;
}

impl Outcome for Status {
    type Raw = vk::Result;
    const AFTER_PANIC: vk::Result = vk::Result::ERROR_UNKNOWN;
    fn into_raw(self) -> vk::Result {
        self.unwrap_or_else(|Error(code)| code)
    }
}

impl Outcome for Result {
    type Raw = vk::Result;
    const AFTER_PANIC: vk::Result = Status::AFTER_PANIC;
    fn into_raw(self) -> vk::Result {
        self.map(|()| vk::Result::SUCCESS).into_raw()
    }
}

macro_rules! plain_outcomes {
    ($($type:ty => $raw:ty, $after_panic:expr;)*) => {$(
        impl Outcome for $type {
            type Raw = $raw;
            const AFTER_PANIC: $raw = $after_panic;
            fn into_raw(self) -> $raw {
                self.into()
            }
        }
    )*};
}

plain_outcomes! {
    () => (), ();
    u64 => u64, 0;
    bool => vk::Bool32, vk::FALSE;
    Function => Function, None;
}

/// A Rust function that can serve as an entry point.
pub trait Handler<Parameters>: Copy {
    type Arguments;
    type Output;

    /// # Safety
    /// The arguments follow Vulkan's rules.
    unsafe fn handle(self, arguments: Self::Arguments) -> Self::Output;
}

/// A list of C arguments, as nested pairs.
pub trait Arguments: Sized {
    type Signature<Output>;

    /// The address of the C function that calls `handler`.
    fn thunk<H: Handler<P, Arguments = Self>, P>(handler: H) -> *const ();
}

macro_rules! nested {
    (raw) => { () };
    (raw $first:ident $($rest:ident)*) => { $first::Raw<nested!(raw $($rest)*)> };
    (first $first:ident $($rest:ident)*) => { $first };
    (pairs) => { () };
    (pairs $first:ident $($rest:ident)*) => { ($first, nested!(pairs $($rest)*)) };
}

macro_rules! arities {
    () => {};
    ($($type:ident $name:ident)+) => {
        impl<F: Fn($($type),+) -> R + Copy, R: Outcome, $($type: Parameter),+> Handler<($($type,)+)> for F {
            type Arguments = nested!(raw $($type)+);
            type Output = R::Raw;

            unsafe fn handle(self, rest: Self::Arguments) -> R::Raw {
                let recording = <nested!(first $($type)+)>::recording(&rest);
                let call = AssertUnwindSafe(|| {
                    // SAFETY: the caller's promise; the parameters die with this closure.
                    $(let ($name, rest) = unsafe { $type::take(rest) };)+
                    let () = rest;
                    self($($name),+).into_raw()
                });
                catch_unwind(call).unwrap_or_else(|_| {
                    // SAFETY: the call had the command buffer to itself, and has let go of it.
                    unsafe { spoil(recording) };
                    R::AFTER_PANIC
                })
            }
        }

        impl<$($type),+> Arguments for nested!(pairs $($type)+) {
            type Signature<Output> = unsafe extern "system" fn($($type),+) -> Output;

            fn thunk<H: Handler<P, Arguments = Self>, P>(_: H) -> *const () {
                unsafe extern "system" fn thunk<H, P, $($type),+>($($name: $type),+) -> H::Output
                where
                    H: Handler<P, Arguments = nested!(pairs $($type)+)>,
                {
                    const { assert!(size_of::<H>() == 0, "an entry point captures nothing") };
                    // SAFETY: `H` has no bytes and a value of it exists. The application vouches for the arguments.
                    unsafe { mem::zeroed::<H>().handle(nested!(pairs $($name)+)) }
                }
                thunk::<H, P, $($type),+> as *const ()
            }
        }

        arities!(@fewer $($type $name)+);
    };
    (@fewer $type:ident $name:ident $($rest:ident)*) => { arities!($($rest)*); };
}

arities!(A0 a0 A1 a1 A2 a2 A3 a3 A4 a4 A5 a5 A6 a6 A7 a7 A8 a8 A9 a9 A10 a10);

/// The C function for `handler`. `_signature` makes the compiler check its parameters against the specification's.
pub fn export<H, P>(handler: H, _signature: Option<<H::Arguments as Arguments>::Signature<H::Output>>) -> Function
where
    H: Handler<P, Arguments: Arguments>,
{
    // SAFETY: this is a function's address, and Vulkan has the application cast it back before calling it.
    unsafe { mem::transmute::<*const (), Function>(H::Arguments::thunk(handler)) }
}
