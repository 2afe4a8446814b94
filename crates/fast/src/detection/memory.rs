//! Where each observer last saw the targets that it has lost.

use glam::Vec3;
use tickproof_math::TIME_SLACK;
use tickproof_spec::Id;

use super::context::Context;
use super::lists::{Lists, Record};
use super::optional::{Memory, Optional};
use crate::buffer::Buffer;
use crate::prefetch::prefetch_at;

/// Memories are read and written in order, and are asked for this many early.
const AHEAD: usize = 256;

/// Carries an observer's memories over, less those seen again or too old, and adds the targets
/// just lost. Its gains and losses start at the given places in `lists`. Gives a time that no
/// memory is from before.
#[inline(always)]
pub(super) fn remember(
    pass: &Context,
    last: Record,
    seconds: f64,
    (gained, lost): (usize, usize),
    lists: &mut Lists,
) -> f64 {
    let (old, sightings) = (last.memories(), last.sightings());
    let seen_at = sightings.first().map_or(pass.before, |sighting| sighting.time);
    let (gained, lost, lists) = (&lists.gained[gained..], &lists.lost[lost..], &mut lists.optional);
    let is_too_old = |time: f64| seconds <= (pass.now - time) * TIME_SLACK;
    let (first, first_forgotten) = (lists.memories.len, lists.forgotten.len);
    let (room, mut len) = (lists.memories.room(old.len() + lost.len()), old.len());

    // Mostly nothing happens to them, so they are copied whole and then edited.
    prefetch_at::<7, _>(old, AHEAD);
    prefetch_at::<7, _>(room, AHEAD);
    room[..old.len()].copy_from_slice(old);
    let mut oldest = if old.is_empty() { seen_at } else { last.extras().oldest };
    if !gained.is_empty() {
        len = keep(&mut room[..len], |memory| match gained {
            [only] => *only != memory.id,
            _ => gained.binary_search(&memory.id).is_err(),
        });
    }
    if is_too_old(oldest) {
        let forgotten = room[..len].iter().filter(|memory| is_too_old(memory.time));
        forgotten.for_each(|memory| lists.forgotten.push(memory.id));
        len = keep(&mut room[..len], |memory| !is_too_old(memory.time));
        oldest = room[..len].iter().fold(seen_at, |oldest, memory| oldest.min(memory.time));
        if is_too_old(seen_at) {
            lists.forgotten.extend(lost);
            lists.forgotten.data[first_forgotten..lists.forgotten.len].sort_unstable();
            return oldest;
        }
    }

    // Merging from the back moves each memory once.
    let mut unmoved = len;
    for (earlier, &id) in lost.iter().enumerate().rev() {
        while unmoved > 0 && room[unmoved - 1].id > id {
            room[unmoved + earlier] = room[unmoved - 1];
            unmoved -= 1;
        }
        room[unmoved + earlier] = if sightings.is_empty() {
            lists.unplaced.push(((first + unmoved + earlier) as u32, id));
            Memory { id, position: Vec3::ZERO, time: seen_at }
        } else {
            sightings[sightings.partition_point(|sighting| sighting.id < id)]
        };
    }
    lists.memories.len += len + lost.len();
    oldest
}

/// Notes where and when the last check saw the targets that are `held` while the next is put off.
pub(super) fn keep_sightings(pass: &Context, last: Record, held: &[Id], kept: &mut Buffer<Memory>) {
    match last.sightings() {
        [] => held.iter().for_each(|&id| {
            kept.push(Memory { id, position: pass.targets.last_position(id), time: pass.before });
        }),
        all if all.len() == held.len() => kept.extend(all),
        all => {
            let is_held = |sighting: &&Memory| held.binary_search(&sighting.id).is_ok();
            all.iter().filter(is_held).for_each(|&sighting| kept.push(sighting));
        }
    }
}

/// Gives the new memories their positions. Done in one loop, the look-ups' cache misses overlap.
#[inline(never)]
pub(super) fn place(pass: &Context, lists: &mut Optional) {
    for &(memory, id) in lists.unplaced.iter() {
        lists.memories.data[memory as usize].position = pass.targets.last_position(id);
    }
}

/// Moves the memories that are `wanted` to the front, and gives how many they are.
#[inline(always)]
fn keep(memories: &mut [Memory], wanted: impl Fn(&Memory) -> bool) -> usize {
    let mut kept = 0;
    for place in 0..memories.len() {
        let memory = memories[place];
        memories[kept] = memory;
        kept += usize::from(wanted(&memory));
    }
    kept
}
