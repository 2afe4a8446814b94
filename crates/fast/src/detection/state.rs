//! The observers, the targets and the last pass's lists in a snapshot.

use glam::Vec3;
use tickproof_spec::detection::{Area, Observer, Sight, Target};
use tickproof_spec::limits::MAX_SAMPLES;
use tickproof_spec::{Error, Id, Layers};

use super::Detection;
use super::lists::{END, Lists, Place, Record, Work};
use super::observers::Observers;
use super::optional::Memory;
use super::targets::Targets;
use crate::buffer::Buffer;
use crate::snapshot::{Make, Mechanic, Reader, State, Word, Writer, damaged, refused, require};

impl State for Detection {
    fn make(&self) -> Make {
        Make { mechanic: Mechanic::Detection, rules: self.rules, size: [0; 3] }
    }

    fn write(&self, out: &mut Writer<'_>) {
        self.write_but_forwards(out);
        out.points(&self.observers.forward);
    }

    fn read(&mut self, from: &mut Reader<'_>) -> Result<(), Error> {
        self.read_but_forwards(from)?;
        let Observers { forward, sights, .. } = &mut self.observers;
        from.points(forward)?;
        let [x, y, z] = forward.columns();
        let mut not_level = (0..x.len()).filter(|&slot| (x[slot] == 0.0) & (y[slot] == 0.0));
        require(
            not_level.all(|slot| z[slot] != 0.0 && !sights[slot].planar),
            "an observer faces nowhere",
        )
    }
}

impl Detection {
    /// A chase works its agents' forwards out anew in each step.
    pub(crate) fn write_but_forwards(&self, out: &mut Writer<'_>) {
        let observers = &self.observers;
        out.sights(observers.stamp, |out| {
            out.count(observers.roster.len());
            for (&id, sight) in observers.roster.ids().iter().zip(&observers.sights) {
                write_sight(out, id, sight);
            }
        });
        out.points(&observers.position);
        out.flags(&observers.due, observers.roster.len());
        out.one(self.time);
        out.optional(self.schedule.budget);
        out.optional(self.schedule.last_served);
        self.targets.write(out);

        // Who else has a record depends on settings.
        for slot in observers.busy.iter() {
            let record = observers.record(slot, &self.lists);
            if record.carries_on() || self.report_at(slot).has_changes() {
                out.optional(Some(slot as u32));
                write_record(out, record);
            }
        }
        out.optional(None::<u32>);
    }

    pub(crate) fn read_but_forwards(&mut self, from: &mut Reader<'_>) -> Result<(), Error> {
        let observers = &mut self.observers;
        if !from.skip_sights(observers.stamp) {
            observers.read_sights(from)?;
        }
        let count = observers.roster.len();
        from.points(&mut observers.position)?;
        from.flags(&mut observers.due, count)?;
        self.time = from.clock()?;
        (self.schedule.budget, self.schedule.last_served) = (from.optional()?, from.optional()?);
        self.targets.read(from)?;

        let (lists, mut next) = (&mut self.lists[0], 0);
        lists.clear();
        observers.busy.reset(count);
        while let Some(slot) = from.optional::<u32>()? {
            require((next..count).contains(&(slot as usize)), "its reports are out of order")?;
            next = slot as usize + 1;
            observers.busy.raise(slot as usize, 1);
            observers.places[slot as usize] = Place::new(0, lists.entries.len);
            read_record(from, slot, self.time, lists)?;
        }
        Ok(())
    }
}

impl Observers {
    /// Those who are still in their slots are kept, and with them their groups.
    fn read_sights(&mut self, from: &mut Reader<'_>) -> Result<(), Error> {
        let count = from.count()?;
        for slot in 0..count {
            let (id, sight) = read_sight(from)?;
            if self.roster.ids().get(slot) != Some(&id) {
                self.truncate(slot);
                require(self.roster.slot(id).is_none(), "an id is listed twice")?;
            } else if self.sights[slot] == sight {
                continue;
            }
            self.set(id, Observer::new(Vec3::ZERO).with_sight(sight));
        }
        self.truncate(count);
        self.stamp = from.stamp().unwrap_or(self.stamp);
        Ok(())
    }

    fn truncate(&mut self, len: usize) {
        while let Some(id) = self.roster.last_past(len) {
            self.remove(id);
        }
    }
}

fn write_sight(out: &mut Writer<'_>, id: Id, sight: &Sight) {
    out.one(id);
    let (kind, size) = match sight.area {
        Area::Sphere { range } => (0u8, Vec3::splat(range)),
        Area::Box { half_extents } => (1, half_extents),
        Area::Custom(_) => {
            out.keep_area(id, &sight.area);
            (2, Vec3::ZERO)
        }
    };
    out.one(kind);
    out.point(size);
    out.point(sight.offset);
    out.all(&[sight.fov, sight.lose_range, sight.close_radius, sight.threshold, sight.interval]);
    out.all(&[sight.looks_for, sight.blocked_by].map(Layers::bits));
    [sight.watching, sight.planar].into_iter().for_each(|flag| out.flag(flag));
    [sight.memory, sight.fov_up, sight.fov_down].into_iter().for_each(|it| out.optional(it));
}

fn read_sight(from: &mut Reader<'_>) -> Result<(Id, Sight), Error> {
    let id = from.id()?;
    let area = match (from.one::<u8>()?, from.point()?) {
        (0, size) => Area::Sphere { range: size.x },
        (1, half_extents) => Area::Box { half_extents },
        (2, _) => from.area(id)?,
        _ => return Err(damaged("an area is of no kind")),
    };
    let mut sight = Sight::default().with_area(area).with_offset(from.point()?);
    for number in [
        &mut sight.fov,
        &mut sight.lose_range,
        &mut sight.close_radius,
        &mut sight.threshold,
        &mut sight.interval,
    ] {
        *number = from.one()?;
    }
    [sight.looks_for, sight.blocked_by] = [from.one()?, from.one()?].map(Layers::from_bits);
    (sight.watching, sight.planar) = (from.flag()?, from.flag()?);
    (sight.memory, sight.fov_up, sight.fov_down) =
        (from.optional()?, from.optional()?, from.optional()?);
    Ok((id, sight.validated().map_err(refused)?))
}

impl Targets {
    fn write(&self, out: &mut Writer<'_>) {
        out.count(self.roster.len());
        for (&id, layers) in self.roster.ids().iter().zip(&self.layers) {
            let samples = self.samples.get(&id).map_or(&[][..], Vec::as_slice);
            out.all(&[id, layers.bits(), samples.len() as u32]);
            out.one(self.radius(id));
            samples.iter().for_each(|&sample| out.point(sample));
        }
        out.points(&self.position);
        out.points(&self.last_position);

        out.count(self.removed.len());
        let entries = out.room(16 * self.removed.len()).as_chunks_mut::<16>().0;
        for (entry, (&id, place)) in entries.iter_mut().zip(&self.removed) {
            let words = [id, place.x.to_bits(), place.y.to_bits(), place.z.to_bits()];
            entry.chunks_exact_mut(4).zip(words).for_each(|(bytes, word)| word.put(bytes));
        }
        // A table's order depends on its history.
        entries.sort_unstable();
    }

    fn read(&mut self, from: &mut Reader<'_>) -> Result<(), Error> {
        let (count, mut room) = (from.count()?, [Vec3::ZERO; MAX_SAMPLES]);
        for slot in 0..count {
            let (id, layers) = (from.id()?, Layers::from_bits(from.one()?));
            let samples = room
                .get_mut(..from.count()?)
                .ok_or_else(|| damaged("a target has too many points"))?;
            let target = Target::new(Vec3::ZERO).with_layers(layers).with_radius(from.one()?);
            let target = target.validated().map_err(refused)?;
            samples.iter_mut().try_for_each(|sample| from.point().map(|point| *sample = point))?;
            if self.roster.ids().get(slot) != Some(&id) {
                self.truncate(slot);
                require(self.roster.slot(id).is_none(), "an id is listed twice")?;
            } else if (self.layers[slot], self.radius(id)) == (layers, target.radius)
                && self.samples.get(&id).map_or(&[][..], Vec::as_slice) == samples
            {
                continue;
            }
            self.set(id, target.with_samples(samples.to_vec()));
        }
        self.truncate(count);
        from.points(&mut self.position)?;
        from.points(&mut self.last_position)?;
        self.removed.clear();
        for _ in 0..from.count()? {
            self.removed.insert(from.id()?, from.point()?);
        }
        Ok(())
    }

    fn truncate(&mut self, len: usize) {
        while let Some(id) = self.roster.last_past(len) {
            self.remove(id);
        }
    }
}

fn write_record(out: &mut Writer<'_>, record: Record<'_>) {
    for ids in [record.seen(), record.gained(), record.lost(), record.forgotten()] {
        out.count(ids.len());
        out.all(ids);
    }
    out.count(record.partial().len());
    for &(id, share) in record.partial() {
        out.one(id);
        out.one(share);
    }
    for memories in [record.sightings(), record.memories()] {
        out.count(memories.len());
        for memory in memories {
            out.one(memory.id);
            out.point(memory.position);
            out.one(memory.time);
        }
    }
}

fn read_record(from: &mut Reader<'_>, slot: u32, now: f64, lists: &mut Lists) -> Result<(), Error> {
    let first_memory = lists.optional.memories.len;
    for ids in [&mut lists.seen, &mut lists.gained, &mut lists.lost, &mut lists.optional.forgotten]
    {
        read_sorted(from, ids, |_, id| Ok(id))?;
    }
    lists.seen.push(END);
    read_sorted(from, &mut lists.optional.partial, |from, id| {
        let share = from.one()?;
        require((0.0..1.0).contains(&share), "a share is out of range").map(|()| (id, share))
    })?;
    for memories in [&mut lists.optional.sightings, &mut lists.optional.memories] {
        read_sorted(from, memories, |from, id| {
            Ok(Memory { id, position: from.point()?, time: from.up_to(now)? })
        })?;
    }
    let (entry, memories) = (lists.entries.len, &lists.optional.memories[first_memory..]);
    let oldest = memories.iter().fold(now, |oldest, it| oldest.min(it.time));
    lists.optional.open(Default::default());
    lists.open_entry(slot, Work::default());
    lists.close_entry(entry, oldest);

    let record = lists.record(entry);
    let (seen, sightings, memories) = (record.seen(), record.sightings(), record.memories());
    let is_consistent = (sightings.is_empty() || sightings.iter().map(|it| &it.id).eq(seen))
        && memories.iter().all(|memory| seen.binary_search(&memory.id).is_err());
    require(is_consistent, "what an observer remembers does not fit what it sees")
}

/// Appends a list whose entries each start with an id, in rising order.
#[inline]
fn read_sorted<T: Copy + Default>(
    from: &mut Reader<'_>,
    list: &mut Buffer<T>,
    rest: impl Fn(&mut Reader<'_>, Id) -> Result<T, Error>,
) -> Result<(), Error> {
    let mut last = None;
    for _ in 0..from.count()? {
        let id = from.id()?;
        require(last.replace(id) < Some(id), "a list is out of order")?;
        list.push(rest(from, id)?);
    }
    Ok(())
}
