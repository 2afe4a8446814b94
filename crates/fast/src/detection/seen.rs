//! From what an observer found to its lists: `seen`, what changed, and what it remembers.

use tickproof_spec::{Id, Rules};

use super::compare::{compare, copy_ended};
use super::context::Context;
use super::lists::{END, Lists, Record};
use super::memory::{keep_sightings, remember};
use super::shortcuts::Shortcuts;
use crate::buffer::Buffer;
use crate::lanes::*;

/// What an observer found, in order of id.
pub(super) struct Findings<'a> {
    /// Whether the observer checked in this pass.
    pub(super) checks: bool,
    /// One id for each of `count` clear rays, and then at least a block of anything.
    pub(super) found: &'a [Id],
    pub(super) count: usize,
    pub(super) in_area: &'a [Id],
}

/// Room to write `seen` in.
#[derive(Debug, Default)]
pub(super) struct SeenWriter {
    held: Buffer<Id>,
    detected: Buffer<Id>,
}

impl SeenWriter {
    pub(super) fn new(room: impl Fn() -> Buffer<Id>) -> Self {
        Self { held: room(), detected: room() }
    }

    /// The targets that an observer saw in the last pass and that have not been removed since,
    /// padded with [`END`] to whole blocks so that loops over them are mostly of one length.
    #[inline(always)]
    pub(super) fn held_blocks<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        last: Record,
    ) -> &[[Id; BLOCK]] {
        if pass.targets.removed.is_empty() {
            let (seen, count) = (last.seen_and_beyond(), last.seen().len());
            let room = self.held.emptied_room(count);
            for block in 0..=count / BLOCK {
                for at in vectors(simd, BLOCK) {
                    let (at, end) = (block * BLOCK + at, S::u32s::splat(simd, END));
                    let used = first_lanes(simd, count.saturating_sub(at));
                    put(used.select(words(simd, seen, at.min(count)), end), room, at);
                }
            }
            self.held.len = count;
        } else {
            held(pass, last, &mut self.held);
            self.held.room(0).fill(END);
        }
        &self.held.data.as_chunks().0[..=self.held.len / BLOCK]
    }

    /// Appends an observer's `seen`, `in_area`, `partial` and `sightings`.
    #[inline(always)]
    pub(super) fn write_seen<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        slot: usize,
        findings: Findings,
        lists: &mut Lists,
    ) {
        if findings.checks && pass.shortcuts.allow(Shortcuts::CONE_ONLY) {
            copy_ended(simd, findings.found, findings.count, lists.seen.room(findings.count + 1));
            lists.seen.len += findings.count + 1;
        } else {
            self.write_seen_in_general(pass, slot, findings, lists);
        }
    }

    /// With sample points to count, and old sightings that may stand.
    #[inline(never)]
    fn write_seen_in_general(
        &mut self,
        pass: &Context,
        slot: usize,
        findings: Findings,
        lists: &mut Lists,
    ) {
        self.detected.len = 0;
        self.detected.extend(&findings.found[..findings.count]);
        if pass.tracks_area {
            lists.optional.in_area.extend(findings.in_area);
        }
        let first_partial = lists.optional.partial.len;
        if !pass.targets.samples.is_empty() {
            let threshold = pass.observers.sights[slot].threshold;
            count_samples(pass, threshold, &mut self.detected, &mut lists.optional.partial);
        }

        let is_put_off = !findings.checks && pass.observers.optics.get(slot).watching;
        let stand = is_put_off || pass.rules == Rules::Classic;
        let last = pass.record(slot);
        let held = if stand { held(pass, last, &mut self.held) } else { &[] };
        if is_put_off && !held.is_empty() {
            keep_sightings(pass, last, held, &mut lists.optional.sightings);
        }
        if !findings.checks {
            lists.seen.extend(held);
        } else {
            // Under the classic rules, a target that got no signal stays seen.
            let (mut signalled, mut detected) = (findings.in_area, &self.detected[..]);
            for &id in held {
                signalled = &signalled[signalled.iter().take_while(|&&other| other < id).count()..];
                if signalled.first() != Some(&id) {
                    let (earlier, later) =
                        detected.split_at(detected.iter().take_while(|&&other| other < id).count());
                    earlier.iter().chain([&id]).for_each(|&id| lists.seen.push(id));
                    detected = later;
                }
            }
            lists.seen.extend(detected);
        }
        lists.seen.push(END);

        if !held.is_empty() && !last.partial().is_empty() {
            let signalled = |id: &Id| findings.checks && findings.in_area.binary_search(id).is_ok();
            let stands = |(id, _): &&(Id, f32)| held.binary_search(id).is_ok() && !signalled(id);
            last.partial()
                .iter()
                .filter(stands)
                .for_each(|&partial| lists.optional.partial.push(partial));
            lists.optional.partial.data[first_partial..lists.optional.partial.len]
                .sort_unstable_by_key(|&(id, _)| id);
        }
    }
}

/// Appends what an observer gained, lost, remembers and forgot, and closes its entry.
#[inline(always)]
pub(super) fn write_changes<S: Simd>(
    simd: S,
    pass: &Context,
    last: Record,
    memory: f32,
    entry: usize,
    lists: &mut Lists,
) {
    let seen = lists.seen_range(entry);
    let (gained, lost) = (lists.gained.len, lists.lost.len);
    let (gained_room, lost_room) =
        (lists.gained.room(seen.len()), lists.lost.room(last.seen().len()));
    let [gains, losses] = compare(
        simd,
        &lists.seen.data[seen.start..],
        last.seen_and_beyond(),
        gained_room,
        lost_room,
    );
    (lists.gained.len, lists.lost.len) = (gained + gains, lost + losses);
    let oldest = match memory >= 0.0 {
        true => remember(pass, last, f64::from(memory), (gained, lost), lists),
        false => 0.0,
    };
    lists.close_entry(entry, oldest);
}

#[inline(always)]
fn held<'a>(pass: &Context, last: Record<'a>, spare: &'a mut Buffer<Id>) -> &'a [Id] {
    let removed = &pass.targets.removed;
    if removed.is_empty() {
        return last.seen();
    }
    spare.len = 0;
    last.seen().iter().filter(|id| !removed.contains_key(id)).for_each(|&id| spare.push(id));
    spare
}

/// Turns one id for each visible sample point into one for each detected target.
fn count_samples(
    pass: &Context,
    threshold: f32,
    ids: &mut Buffer<Id>,
    partial: &mut Buffer<(Id, f32)>,
) {
    let (mut read, total) = (0, std::mem::take(&mut ids.len));
    while read < total {
        let id = ids.data[read];
        let visible = ids.data[read..total].iter().take_while(|&&other| other == id).count();
        let share = visible as f32 / pass.targets.offsets(id).len() as f32;
        if share >= threshold {
            ids.push(id);
            if share < 1.0 {
                partial.push((id, share));
            }
        }
        read += visible;
    }
}
