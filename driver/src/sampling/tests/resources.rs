//! Descriptors that differ between lanes, are null or are stale, and texels that do not exist.

use ash::vk::Format as F;
use scoria_translate::Operand::{Coord, ImageIndex, Texel};
use scoria_translate::{Dimension, ImageAction};

use super::{LANES, ints, run};
use crate::image::fixture::{buffer, contents, device, image, info, view};
use crate::{BufferView, Descriptor, Format, Sampler, SamplerInfo, transfer};

#[test]
fn each_lane_samples_its_own_descriptor() {
    let device = device();
    let sampler = Sampler::new(&device, &SamplerInfo::default()).unwrap();
    let views = [(F::R8_UINT, 7u32), (F::R8_UINT, 8), (F::R32_UINT, 1000)];
    let views = views.map(|(format, texel)| view(&device, &image(&device, info(format, 1, 1), &[texel]), format));
    let mut descriptors = views.each_ref().map(|view| Descriptor::image(Some(view), Some(&sampler))).to_vec();
    descriptors.push(Descriptor::default());
    let texels = [[7, 0, 0, 1], [8, 0, 0, 1], [1000, 0, 0, 1], [0; 4], [0; 4]];
    // The first two alone have one key, so their sampler is inlined.
    for (bound, used) in [(2, 2), (4, 5)] {
        let operands = [(ImageIndex, ints(|lane| (lane % used) as i32))];
        let found = run(&device, &descriptors[..bound], ImageAction::Sample, Dimension::D2, &operands);
        assert_eq!(found, std::array::from_fn(|lane| texels[lane % used]));
    }
}

#[test]
fn a_stale_descriptor_reads_zeros_when_its_slot_is_reused() {
    let device = device();
    let picture = image(&device, info(F::R32_UINT, 1, 1), &[5u32]);
    let stale = Descriptor::image(Some(&view(&device, &picture, F::R32_UINT)), None);
    let successor = view(&device, &picture, F::R32_UINT);
    let fetch = |descriptor| run(&device, &[descriptor], ImageAction::Fetch, Dimension::D2, &[])[0];
    assert_eq!(fetch(Descriptor::image(Some(&successor), None)), [5, 0, 0, 1]);
    assert_eq!(fetch(stale), [0; 4]);
    assert_eq!(fetch(Descriptor::buffer(&buffer(&device, &[1u32; 64]), 0, 256)), [0; 4]);
}

#[test]
fn texels_outside_a_view_are_neither_read_nor_written() {
    let device = device();
    let storage = buffer(&device, &[9u16; 8]);
    let view = BufferView::new(&device, storage.range(4, 6), Format::known(F::R16_UINT)).unwrap();
    let operands = [(Coord(0), ints(|lane| lane as i32 - 2)), (Texel(0), ints(|lane| lane as i32 + 100))];
    let perform = |action| run(&device, &[Descriptor::texel_buffer(&view)], action, Dimension::Buffer, &operands);
    perform(ImageAction::Write);
    assert_eq!(contents::<u16>(&storage), [9, 9, 102, 103, 104, 9, 9, 9]);
    assert_eq!(perform(ImageAction::Read).map(|texel| texel[0])[..6], [0, 0, 102, 103, 104, 0]);
}

#[test]
fn blocks_are_decoded_whether_copied_or_stored() {
    let device = device();
    let (red, blue) = (0xf800, 0x001f);
    let picture = image(&device, info(F::BC1_RGB_UNORM_BLOCK, 6, 3), &[[red, 0u32]; 2]);
    let [texels, blocks] = [F::BC1_RGB_UNORM_BLOCK, F::R32G32_UINT].map(|format| view(&device, &picture, format));
    let operands = [(Coord(0), ints(|_| 1)), (Texel(0), ints(|_| blue))];
    run(&device, &[Descriptor::image(Some(&blocks), None)], ImageAction::Write, Dimension::D2, &operands);
    transfer::decode_written_blocks(&device).unwrap();
    let operands = [(Coord(0), ints(|lane| lane as i32)), (Coord(1), ints(|_| 2))];
    let found = run(&device, &[Descriptor::image(Some(&texels), None)], ImageAction::Fetch, Dimension::D2, &operands);
    let found: [[f32; 4]; LANES] = bytemuck::cast(found);
    assert_eq!(found[3..7], [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0], [0.0, 0.0, 1.0, 1.0], [0.0, 0.0, 0.0, 1.0]]);
}
