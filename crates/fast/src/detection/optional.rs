//! The lists that only optional features write to. Most passes leave them all alone.

use glam::Vec3;
use tickproof_spec::Id;

use super::lists::{Lists, share};
use super::seen_ball::SeenBall;
use crate::buffer::Buffer;

/// A target, and when and where a check last saw it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Memory {
    pub(super) id: Id,
    pub(super) position: Vec3,
    pub(super) time: f64,
}

/// Where each of an observer's optional lists ends. They start where the one before's end.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extras {
    /// None of its memories is from before this time.
    pub(super) oldest: f64,
    pub(super) seen_ball: SeenBall,
    pub(super) in_area: u32,
    pub(super) partial: u32,
    pub(super) sightings: u32,
    pub(super) memories: u32,
    pub(super) forgotten: u32,
}

#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Optional {
    /// The first is blank, and stands for every observer that has none.
    pub(super) extras: Buffer<Extras>,
    pub(super) in_area: Buffer<Id>,
    /// The seen targets that are not wholly visible, with the share that is.
    pub(super) partial: Buffer<(Id, f32)>,
    /// One for each seen target of an observer whose check was put off. The others have none,
    /// since the targets' own last positions serve.
    pub(super) sightings: Buffer<Memory>,
    pub(super) memories: Buffer<Memory>,
    pub(super) forgotten: Buffer<Id>,
    /// The new memories, by place and target, that still need their position.
    pub(super) unplaced: Buffer<(u32, Id)>,
}

impl Optional {
    /// If not, all its lists are empty.
    #[inline(always)]
    pub(super) fn is_used(&self) -> bool {
        self.extras.len > 1
    }

    /// As [`Lists::reset`].
    #[inline(never)]
    pub(super) fn reset(&mut self, last: &[Lists], threads: usize) {
        let share = |len: fn(&Self) -> usize| share(last, threads, |it| len(&it.optional));
        let memories = share(|it| it.memories.len);
        self.extras.reset(share(|it| it.extras.len));
        self.extras.len = 1;
        self.in_area.reset(share(|it| it.in_area.len));
        self.partial.reset(share(|it| it.partial.len));
        self.sightings.reset(share(|it| it.sightings.len));
        self.memories.reset(memories);
        self.forgotten.reset(memories / 4 + share(|it| it.forgotten.len));
        self.unplaced.reset(memories / 4 + share(|it| it.unplaced.len));
    }

    /// Gives the next entry its [`Extras`], with the `in_area`, `partial` and `sightings` written
    /// since the last. An observer that has any of those, or a memory, must get them.
    #[inline(always)]
    pub(super) fn open(&mut self, seen_ball: SeenBall) {
        self.extras.push(Extras {
            oldest: 0.0,
            seen_ball,
            in_area: self.in_area.len as u32,
            partial: self.partial.len as u32,
            sightings: self.sightings.len as u32,
            memories: self.memories.len as u32,
            forgotten: self.forgotten.len as u32,
        });
    }

    /// Gives them the other lists written since they were opened.
    #[inline(always)]
    pub(super) fn close(&mut self, extras: u32, oldest: f64) {
        let extras = &mut self.extras.data[extras as usize];
        (extras.memories, extras.forgotten, extras.oldest) =
            (self.memories.len as u32, self.forgotten.len as u32, oldest);
    }

    #[inline(always)]
    pub(super) fn longest(&self) -> usize {
        if self.is_used() {
            self.in_area.len.max(self.forgotten.len).max(self.memories.len)
        } else {
            0
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let ids = self.in_area.bytes() + self.forgotten.bytes();
        let memories = self.sightings.bytes() + self.memories.bytes() + self.unplaced.bytes();
        self.extras.bytes() + self.partial.bytes() + ids + memories
    }
}
