//! Loads and stores, by the shape of their addresses.

use super::rows::Rows;
use super::{is_full, mask_bits};
use crate::builder::{Buffer, Val, Vals};
use crate::ir::{Access, Binary, MAX_RUN_SIZE, Op, Run, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Bounds {
    Checked,
    /// Every lane is in bounds, active or not.
    Proven,
    /// The author vouches for the active lanes.
    Trusted,
}

/// How the lanes' addresses relate.
#[derive(Clone)]
pub enum Spread<'a> {
    Uniform,
    Rows(Rows<'a>),
    /// Too far apart for whole vectors, or in different buffers.
    Sparse,
    /// Never contiguous, since the array's elements are longer than the run, but perhaps near each other.
    Strided,
    Unknown,
}

/// What an access touches.
#[derive(Clone)]
pub struct Place<'a> {
    pub run: Run,
    pub buffer: Buffer<'a>,
    /// Every lane has the same buffer.
    pub is_shared: bool,
    pub offset: Val<'a>,
    pub bounds: Bounds,
    pub spread: Spread<'a>,
    pub mask: Val<'a>,
}

impl<'a> Place<'a> {
    pub fn load(&self) -> Vals<'a> {
        if matches!(self.spread, Spread::Uniform) {
            let (address, displacement) = match self.bounds {
                Bounds::Checked => (self.is_inside().select(self.address(self.offset), self.zeros()), 0),
                _ => self.displaced(self.offset),
            };
            return Buffer::unbounded(address, self.run.access).load_run(
                self.run.ty,
                self.run.count.into(),
                displacement,
            );
        }
        if !matches!(self.spread, Spread::Rows(_))
            && let Some(values) = self.load_from_table()
        {
            return values;
        }
        let gather = |run: Run| self.keep_inside(&self.gather(run));
        match self.spread {
            Spread::Strided | Spread::Unknown if self.suits_window() => self.load_from_window(gather),
            _ => self.load_rows_or(self.run, gather),
        }
    }

    /// Loads `run` by whole rows where that can be done, and else builds `otherwise`.
    pub fn load_rows_or(&self, run: Run, otherwise: impl Fn(Run) -> Vals<'a>) -> Vals<'a> {
        let b = self.offset.b;
        self.by_rows(if self.may_read_inactive() { b.bool(true) } else { is_full(self.mask) }, |rows, is_guarded| {
            let run = if is_guarded { self.guarded() } else { run };
            match rows {
                Some(rows) => {
                    b.emit_parts(Op::LoadRows(run, rows.offsets.clone()), self.types(), &self.row_addresses(rows))
                }
                None => otherwise(run),
            }
        })
    }

    /// The `count` words at `offset`, wherever the first of them is in bounds.
    pub fn gather_record(&self, offset: Val<'a>, count: u8) -> Vals<'a> {
        let word = Run { ty: Type::I32, count: 1, ..self.run };
        Place { run: word, offset, ..self.clone() }.gather(Run { count, ..word })
    }

    /// Takes gathered bits to the run's values, which are zeros out of bounds.
    pub fn keep_inside(&self, bits: &[Val<'a>]) -> Vals<'a> {
        bits.iter().map(|bits| self.is_inside().select(bits.bitcast(self.run.ty), 0)).collect()
    }

    /// The run, for a load that a test has made safe.
    pub fn guarded(&self) -> Run {
        Run { access: if self.run.access == Access::Fixed { Access::ReadOnly } else { self.run.access }, ..self.run }
    }

    fn may_read_inactive(&self) -> bool {
        self.bounds != Bounds::Trusted || self.run.access == Access::Fixed
    }

    pub fn store(&self, values: &[Val<'a>]) {
        let b = self.offset.b;
        if matches!(self.spread, Spread::Uniform) {
            let last_lane = 63 - mask_bits(self.mask).leading_zeros().resize(Type::I32);
            let values: Vals = values.iter().map(|value| value.read_lane(last_lane)).collect();
            let (address, displacement) = self.displaced(self.offset);
            return b
                .when(self.is_inside(), || Buffer::unbounded(address, self.run.access).store(displacement, &values));
        }
        self.by_rows(b.bool(true), |rows, _| {
            let (op, args) = match rows {
                Some(rows) => (
                    Op::StoreRows(self.run, rows.offsets.clone()),
                    [&[self.mask], values, &self.row_addresses(rows)].concat(),
                ),
                None => {
                    let (base, offset) = self.signed(self.buffer.base, self.offset);
                    (Op::Scatter(self.run), [&[base, offset, self.mask & self.is_inside()], values].concat())
                }
            };
            b.emit(op, Type::Void, &args);
            Vals::new()
        });
    }

    /// Builds `access` for whole rows where they are in bounds and `allowed`, and without them as the fallback.
    /// It is also told whether it stands under a test.
    fn by_rows(&self, allowed: Val<'a>, access: impl Fn(Option<&Rows<'a>>, bool) -> Vals<'a>) -> Vals<'a> {
        let b = self.offset.b;
        let attempt = |rows: &Rows<'a>, applies: Val<'a>, likely: bool| {
            let fits = rows.starts.iter().fold(applies, |fits, &start| fits & self.holds(start, rows.length));
            b.choose(fits, likely, |fits_here| access(fits_here.then_some(rows), fits.constant().is_none()))
        };
        match &self.spread {
            Spread::Rows(rows) => attempt(rows, allowed, true),
            Spread::Unknown if self.bounds == Bounds::Checked && self.run.count <= 4 => {
                let start = self.offset.read_lane(0);
                let is_contiguous = is_full(self.offset.equals(start + b.lane() * self.run.bytes()));
                attempt(&Rows::contiguous(self.run, start).expect("a short run fits"), is_contiguous, false)
            }
            _ => access(None, false),
        }
    }

    /// Lanes that may not read are sent to a safe address instead.
    fn gather(&self, run: Run) -> Vals<'a> {
        let (b, may_read) = (self.offset.b, if self.may_read_inactive() { self.is_inside() } else { self.mask });
        let has_base = if self.is_shared { self.holds(b.u32(0), self.run.bytes()) } else { may_read };
        let (base, offset) =
            self.signed(has_base.select(self.buffer.base, self.zeros()), may_read.select(self.offset, 0));
        b.emit_parts(Op::Gather(run), std::iter::repeat_n(run.ty, run.count.into()), &[base, offset])
    }

    pub fn is_inside(&self) -> Val<'a> {
        self.holds(self.offset, self.run.bytes())
    }

    /// Whether the buffer has `length` bytes at `offset`.
    pub fn holds(&self, offset: Val<'a>, length: u32) -> Val<'a> {
        match self.bounds {
            Bounds::Checked => offset.ult(self.buffer.size.umax(length - 1) - (length - 1)),
            Bounds::Proven | Bounds::Trusted => offset.b.bool(true),
        }
    }

    pub fn address(&self, offset: Val<'a>) -> Val<'a> {
        self.buffer.base
            + if self.bounds == Bounds::Trusted { offset.resize_signed(Type::I64) } else { offset.resize(Type::I64) }
    }

    /// An address and a constant to add to it, so that neighbouring accesses share the address.
    fn displaced(&self, offset: Val<'a>) -> (Val<'a>, i32) {
        let cannot_wrap = |&(rest, constant): &(Val, u64)| offset.b.range(rest.value).max + constant < 1 << 31;
        let constant = offset.constant().map(|constant| (offset.like(0), constant));
        match constant.or_else(|| offset.with_constant(Binary::Add)).filter(cannot_wrap) {
            Some((rest, constant)) => (self.address(rest), constant as i32),
            None => (self.address(offset), 0),
        }
    }

    fn row_addresses(&self, rows: &Rows<'a>) -> Vals<'a> {
        rows.starts
            .iter()
            .map(|&start| if start.ty() == Type::I64 { (start, 0) } else { self.displaced(start) })
            .map(|(address, displacement)| address + displacement)
            .collect()
    }

    /// Gathers and scatters take signed offsets, but a checked buffer may reach 4 GiB.
    fn signed(&self, base: Val<'a>, offset: Val<'a>) -> (Val<'a>, Val<'a>) {
        const HALF: u64 = 1 << 31;
        let may_be_large = self.bounds == Bounds::Checked && offset.b.range(self.buffer.size.value).max > HALF;
        if may_be_large { (base + HALF, offset ^ HALF) } else { (base, offset) }
    }

    fn zeros(&self) -> Val<'a> {
        self.offset.b.data(&[0; MAX_RUN_SIZE]).base
    }

    fn types(&self) -> impl Iterator<Item = Type> {
        std::iter::repeat_n(self.run.ty, self.run.count.into())
    }
}
