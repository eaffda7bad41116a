//! Switches. The cases follow each other without nesting, each under the condition that the selector matches it or
//! a case that falls through to it: an invocation that broke out earlier is no longer there to be tested.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::control::Frame;
use super::instruction::Id;
use super::item::Class;
use super::module::Block;
use super::{Translator, require};
use crate::{Result, Val};

/// For each target of a switch, whether the selector picks it.
type Cases<'b> = BTreeMap<Id, Val<'b>>;

impl<'m, 'b> Translator<'m, 'b> {
    pub(super) fn switch(&mut self, frame: &mut Frame<'m, 'b>, header: &'m Block) -> Result<()> {
        let (exits, cases): (Cases, Cases) =
            self.cases(header)?.into_iter().partition(|&(target, _)| frame.exit_to(target).is_some());
        let order = self.order(frame, &cases)?;
        for (position, (&target, &matches)) in exits.iter().enumerate() {
            let is_last = cases.is_empty() && position + 1 == exits.len();
            self.when(matches | is_last, |this| this.go_to(frame, header.label, target).map(drop))?;
        }
        // A case that falls through overwrites these.
        cases.keys().try_for_each(|&target| self.write_phis(frame, header.label, target))?;
        let mut falls_in = self.b.bool(false);
        for (position, &(target, next)) in order.iter().enumerate() {
            let enters = falls_in | cases[&target] | (position + 1 == order.len());
            self.when(enters, |this| match next {
                Some(next) => this.construct(frame, next, |this, frame| this.walk(frame, Some(target))),
                None => this.walk(frame, Some(target)),
            })?;
            falls_in = enters & next.is_some();
        }
        Ok(())
    }

    fn cases(&self, header: &Block) -> Result<Cases<'b>> {
        let inst = &header.terminator;
        let selector = self.scalar(inst.id(0)?, Class::Integer)?;
        let mut cases = Cases::new();
        let mut add = |target: Id, matches: Val<'b>| {
            cases.entry(target).and_modify(|others| *others = *others | matches).or_insert(matches);
        };
        let mut unmatched = self.b.bool(true);
        for position in (2..inst.operands.len()).step_by(2) {
            let matches = selector.equals(inst.bits(position)?);
            add(inst.id(position + 1)?, matches);
            unmatched = unmatched & !matches;
        }
        add(inst.id(1)?, unmatched);
        Ok(cases)
    }

    /// The cases, each with the one that it falls through to, which comes next.
    fn order(&mut self, frame: &Frame<'m, 'b>, cases: &Cases<'b>) -> Result<Vec<(Id, Option<Id>)>> {
        let mut next = FxHashMap::default();
        for &case in cases.keys() {
            next.extend(self.falls_to(frame, cases, case)?.map(|target| (case, target)));
        }
        let fallen_to: FxHashSet<Id> = next.values().copied().collect();
        require(fallen_to.len() == next.len(), "two cases fall through to the same one")?;
        let chain = |&first: &Id| std::iter::successors(Some(first), |case| next.get(case).copied());
        let order: Vec<_> = cases
            .keys()
            .filter(|case| !fallen_to.contains(case))
            .flat_map(chain)
            .map(|case| (case, next.get(&case).copied()))
            .collect();
        require(order.len() == cases.len(), "cases fall through in a cycle").map(|()| order)
    }

    fn falls_to(&mut self, frame: &Frame<'m, 'b>, cases: &Cases<'b>, case: Id) -> Result<Option<Id>> {
        let (mut pending, mut seen) = (vec![case], FxHashSet::from_iter([case]));
        while let Some(label) = pending.pop() {
            for successor in frame.function.block(label)?.successors() {
                self.spend(1)?;
                if frame.exit_to(successor).is_none() && seen.insert(successor) {
                    if cases.contains_key(&successor) {
                        return Ok(Some(successor));
                    }
                    pending.push(successor);
                }
            }
        }
        Ok(None)
    }
}
