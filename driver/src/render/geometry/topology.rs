//! How vertices connect into primitives.

use std::ops::Range;

use ash::vk::{PrimitiveTopology, ProvokingVertexModeEXT};

use crate::{Error, GraphicsState, MAX_PATCH_SIZE, Result};

/// Stands in the list of slots for an index that restarts the strip.
pub const RESTART: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
enum Connection {
    List,
    Strip,
    Fan,
    Patches,
}

#[derive(Clone, Copy)]
pub struct Assembly {
    /// Vertices in a primitive.
    pub corners: u32,
    connection: Connection,
    pub restarts: bool,
    /// A primitive's provoking vertex comes last, and not first.
    pub provokes_last: bool,
    /// The primitives are a strip of lines, along which the stipple pattern goes on.
    pub carries_stipple: bool,
}

impl Assembly {
    pub fn new(state: &GraphicsState) -> Result<Self> {
        let (corners, connection) = match state.topology {
            PrimitiveTopology::POINT_LIST => (1, Connection::List),
            PrimitiveTopology::LINE_LIST => (2, Connection::List),
            PrimitiveTopology::LINE_STRIP => (2, Connection::Strip),
            PrimitiveTopology::TRIANGLE_LIST => (3, Connection::List),
            PrimitiveTopology::TRIANGLE_STRIP => (3, Connection::Strip),
            PrimitiveTopology::TRIANGLE_FAN => (3, Connection::Fan),
            PrimitiveTopology::LINE_LIST_WITH_ADJACENCY => (4, Connection::List),
            PrimitiveTopology::LINE_STRIP_WITH_ADJACENCY => (4, Connection::Strip),
            PrimitiveTopology::TRIANGLE_LIST_WITH_ADJACENCY => (6, Connection::List),
            PrimitiveTopology::TRIANGLE_STRIP_WITH_ADJACENCY => (6, Connection::Strip),
            PrimitiveTopology::PATCH_LIST => (state.patch_size.clamp(1, MAX_PATCH_SIZE), Connection::Patches),
            other => return Err(Error::Unsupported(format!("the topology {other:?}"))),
        };
        Ok(Self::with_connection(state, corners, connection))
    }

    pub fn strips(state: &GraphicsState, corners: u32) -> Self {
        Self { restarts: true, ..Self::with_connection(state, corners, Connection::Strip) }
    }

    fn with_connection(state: &GraphicsState, corners: u32, connection: Connection) -> Self {
        Self {
            corners,
            connection,
            restarts: state.primitive_restart,
            provokes_last: state.raster.provoking_vertex == ProvokingVertexModeEXT::LAST_VERTEX,
            carries_stipple: state.raster.line_stipple_enable
                && connection == Connection::Strip
                && matches!(corners, 2 | 4),
        }
    }

    pub(super) fn is_fan(self) -> bool {
        self.connection == Connection::Fan
    }

    pub fn has_adjacency(self) -> bool {
        self.corners > 3 && self.connection != Connection::Patches
    }

    pub fn without_adjacency(self, corners: &[u32]) -> Vec<u32> {
        let kept: &[usize] = if self.corners == 4 { &[1, 2] } else { &[0, 2, 4] };
        corners
            .chunks_exact(self.corners as usize)
            .flat_map(|corners| kept.iter().map(|&index| corners[index]))
            .collect()
    }

    /// The indices by which one primitive ends later than the one before.
    pub(super) fn step(self) -> u32 {
        match self.connection {
            Connection::List | Connection::Patches => self.corners,
            Connection::Strip if self.corners == 6 => 2,
            Connection::Strip | Connection::Fan => 1,
        }
    }

    /// The primitives that so many indices make, with no restart among them.
    pub fn primitive_count(self, indices: u32) -> u32 {
        indices.checked_sub(self.corners).map_or(0, |rest| rest / self.step() + 1)
    }

    /// Appends the primitives that end at `own` slots. `in_strip` is how far into its strip the first of those is.
    pub fn connect(self, slots: &[u32], own: Range<usize>, mut in_strip: u32, corners: &mut Vec<u32>) {
        let (size, mut hub) = (self.corners as usize, 0);
        for at in own {
            if slots[at] == RESTART {
                (in_strip, hub) = (0, at + 1);
                continue;
            }
            in_strip += 1;
            let Some(earlier) = in_strip.checked_sub(self.corners).filter(|rest| rest.is_multiple_of(self.step()))
            else {
                continue;
            };
            let is_odd = earlier / self.step() % 2 == 1;
            match (self.connection, size) {
                (Connection::Fan, _) if self.provokes_last => corners.extend([slots[hub], slots[at - 1], slots[at]]),
                (Connection::Fan, _) => corners.extend([slots[at - 1], slots[at], slots[hub]]),
                (Connection::Strip, 3) if is_odd && self.provokes_last => {
                    corners.extend([slots[at - 1], slots[at - 2], slots[at]])
                }
                (Connection::Strip, 3) if is_odd => corners.extend([slots[at - 2], slots[at], slots[at - 1]]),
                (Connection::Strip, 6) => {
                    let has_next = slots.get(at + 1..at + 3).is_some_and(|next| !next.contains(&RESTART));
                    let (before, after) = (if earlier == 0 { at - 4 } else { at - 7 }, at + usize::from(has_next));
                    let order = if is_odd && self.provokes_last {
                        [at - 3, before, at - 5, at - 2, at - 1, after]
                    } else if is_odd {
                        [at - 5, at - 2, at - 1, after, at - 3, before]
                    } else {
                        [at - 5, before, at - 3, after, at - 1, at - 2]
                    };
                    corners.extend(order.map(|position| slots[position]));
                }
                _ => corners.extend(&slots[at + 1 - size..=at]),
            }
        }
    }

    /// For each line that [`Self::connect`] makes of its own slots, appends whether it goes on with a stipple pattern.
    pub fn continue_stipple(self, own: &[u32], mut in_strip: u32, continues: &mut Vec<bool>) {
        for &slot in if self.carries_stipple { own } else { &[] } {
            in_strip = if slot == RESTART { 0 } else { in_strip + 1 };
            continues.extend((in_strip >= self.corners).then_some(in_strip > self.corners));
        }
    }
}
