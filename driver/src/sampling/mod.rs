//! Generates the code of image instructions.
//!
//! Code is specialised on the [keys](key) of a view and a sampler. Where a shader cannot know them, it calls a
//! [shared] kernel made by the same generator, so the bits are the same. Every index is clamped or checked before it
//! becomes an address.

mod access;
mod address;
mod cube;
mod detail;
mod filter;
mod key;
mod request;
mod sample;
mod shared;
#[cfg(test)]
mod tests;
mod texture;
mod ycbcr;

pub(crate) use key::{ImageKey, ImageRecord, Kind, LevelTable, SamplerKey, SamplerRecord};
pub(crate) use request::{Request, needs_sampler};
use sample::Sampling;
use scoria_translate::{Buffer, ImageAction, Val, Vals};
pub(crate) use shared::{SharedCall, SharedKernels, shared_routine};
pub(crate) use texture::Texture;

/// A view or a sampler: its key, and the uniform address of its record.
#[derive(Clone, Copy)]
pub(crate) struct Bound<'b> {
    pub key: u32,
    pub record: Val<'b>,
}

/// Gives the instruction's result words. `objects` is its view, then its sampler if it needs one.
pub(crate) fn perform<'b>(request: &Request<'b>, objects: &[Bound<'b>]) -> Vals<'b> {
    let texture = |view: &Bound<'b>| Texture::new(ImageKey::from_bits(view.key), view.record);
    let results = match objects {
        [view, sampler] if Kind::Image.matches(view.key) && Kind::Sampler.matches(sampler.key) => {
            let (key, record) = (SamplerKey::from_bits(sampler.key), Buffer::fixed(sampler.record));
            let sampling = Sampling::new(request, texture(view), key, record);
            match request.form.action {
                ImageAction::Gather(component) => sampling.gather(component.into()),
                ImageAction::QueryLod => sampling.query_detail(),
                _ => sampling.sample(),
            }
        }
        [view] if Kind::Image.matches(view.key) && !needs_sampler(request.form.action) => {
            access::perform(request, &texture(view))
        }
        _ => Vals::from_elem(request.b.u32(0), request.result_count()),
    };
    results.into_iter().map(Val::to_bits).collect()
}
