//! The checking mode.

use scoria_driver::host::{self, Arguments, LoadOptions};
use scoria_driver::tgsi::Resource;
use scoria_driver::{Device, Settings, Stage, compute};
use scoria_translate::DebugFlags;

#[test]
fn faults_are_reported_with_their_lines() {
    let text = "COMP  PROPERTY CS_FIXED_BLOCK_WIDTH 8
        DCL SV[0], THREAD_ID  DCL TEMP[0..5], ARRAY(1)  DCL ADDR[0]  IMM UINT32 {4}
        UMUL TEMP[0].x, SV[0].x, IMM[0].x  UARL ADDR[0].x, SV[0].x
        STORE BUFFER[1].x, TEMP[0], SV[0]
        MOV TEMP[ADDR[0].x](1), SV[0]
        STORE IMAGE[2], SV[0], SV[0], 2D
        END";
    let device = Device::new(&Settings { debug: DebugFlags::CHECK, ..Settings::default() }).unwrap();
    let mut arguments = Arguments::new(&device);
    let buffer = host::buffer(&device, &[0u32; 3]).unwrap();
    arguments.set_buffer(Resource::Buffers.binding(Stage::Compute), 1, buffer.clone()).unwrap();
    let shader = host::load(&device, text.as_bytes(), &LoadOptions::default()).unwrap();
    compute::dispatch(&device, &shader, arguments.bindings(), [0; 3], [1; 3]).unwrap();
    let messages = device.monitor.take_messages();
    let faults = Vec::from_iter(messages.iter().map(|message| message.text.split_once(", ").unwrap().1));
    let expected = [
        "TGSI:4, invocation (3, 0, 0): writes 4 bytes at offset 12, outside the 12 bytes of set 0, binding 4, index 1",
        "TGSI:5, invocation (6, 0, 0): index 6 is outside the 6 elements of a private variable",
        "TGSI:6, invocation (0, 0, 0): set 0, binding 3, index 2 has no descriptor: it is unwritten, null, destroyed or \
         past the end of its array",
    ];
    assert_eq!(faults, expected);
    assert_eq!(host::read_buffer::<u32>(&buffer), [0, 1, 2]);
}
