//! The fields of each mechanic's outcome, causes before their effects.

use tickproof_spec::Id;

use super::shown::list;
use super::{Judge, Verdict, about, blame, first_difference};
use crate::case::detection::{Explanation, Remembered, Visible};
use crate::case::{chase, collision, detection, pool, projectiles, rotation, spawner};

/// A feature's lists. Neither is looked at unless the expected one is there.
fn lists<'a, T>(a: &'a Option<Vec<T>>, b: &'a Option<Vec<T>>) -> (&'a [T], &'a [T]) {
    a.as_deref().map_or((&[], &[]), |a| (a, b.as_deref().unwrap_or_default()))
}

impl Judge<'_> {
    pub(super) fn detection(&self, a: &detection::Outcome, b: &detection::Outcome) -> Verdict {
        let judge =
            |a: &detection::Report, b: &_| self.sights(a, b).map_err(about("observer", a.id));
        self.paired("observers", (&a.observers, &b.observers), |it| it.id, judge)?;
        let (a, b) = lists(&a.explanations, &b.explanations);
        let at = first_difference(a, b);
        let Some(pair) = a.get(at).or(b.get(at)) else { return Ok(()) };
        let show = |list: &[Explanation]| match list.get(at) {
            Some(Explanation { observer, target, reason, obstacle }) => {
                let obstacle = obstacle.map_or(-1, i64::from);
                format!("{observer} → {target}: {reason}, obstacle {obstacle}")
            }
            None => "no such entry".into(),
        };
        (self.equal_as("explanations", a, b, show).map_err(about("observer", pair.observer)))
            .map_err(blame(Some(pair.target)))
    }

    fn sights(&self, a: &detection::Report, b: &detection::Report) -> Verdict {
        self.ids("in_area", &a.in_area, &b.in_area)?;
        self.ids("seen", &a.seen, &b.seen)?;
        self.ids("gained", &a.gained, &b.gained)?;
        self.ids("lost", &a.lost, &b.lost)?;
        let share = |a: &Visible, b: &Visible| {
            self.number("share", a.share, b.share, self.tolerances.share).map_err(blame(Some(a.id)))
        };
        self.paired("visible", lists(&a.visible, &b.visible), |it| it.id, share)?;
        self.memories(lists(&a.remembered, &b.remembered), lists(&a.forgotten, &b.forgotten))
    }

    fn memories(
        &self,
        remembered: (&[Remembered], &[Remembered]),
        forgotten: (&[Id], &[Id]),
    ) -> Verdict {
        let memory = |a: &Remembered, b: &Remembered| {
            let verdict = self.position(a.position, b.position).and(self.age(a.age, b.age));
            verdict.map_err(blame(Some(a.id))).map_err(|mut mismatch| {
                let is_age = mismatch.field == "age";
                mismatch.field = if is_age { "remembered.age" } else { "remembered.position" };
                mismatch
            })
        };
        self.paired("remembered", remembered, |it| it.id, memory)?;
        self.ids("forgotten", forgotten.0, forgotten.1)
    }

    pub(super) fn rotation(&self, a: &rotation::Outcome, b: &rotation::Outcome) -> Verdict {
        let judge = |a: &rotation::Report, b: &rotation::Report| {
            (self.yaw(a.yaw, b.yaw).and(self.optional("aligned", a.aligned, b.aligned)))
                .map_err(about("agent", a.id))
        };
        self.paired("agents", (&a.agents, &b.agents), |it| it.id, judge)
    }

    pub(super) fn pool(&self, a: &pool::Outcome, b: &pool::Outcome) -> Verdict {
        self.equal("ok", a.ok, b.ok)?;
        if self.compares_slots() {
            self.id("slot", a.slot, b.slot)?;
        }
        self.ids("tickets", &a.tickets, &b.tickets)
    }

    pub(super) fn spawner(&self, a: &spawner::Outcome, b: &spawner::Outcome) -> Verdict {
        let in_order = |field, a: &[u32], b: &[u32]| {
            self.equal_as(field, a, b, |items| list(items, first_difference(a, b), u32::to_string))
        };
        in_order("spawned", &a.spawned, &b.spawned)?;
        let point = Id::try_from(first_difference(&a.occupancy, &b.occupancy)).ok();
        in_order("occupancy", &a.occupancy, &b.occupancy).map_err(blame(point))
    }

    pub(super) fn projectiles(
        &self,
        a: &projectiles::Outcome,
        b: &projectiles::Outcome,
    ) -> Verdict {
        self.ids("dropped", &a.dropped, &b.dropped)?;
        let hit = |a: &projectiles::Hit, b: &projectiles::Hit| {
            self.equal("obstacle", a.obstacle, b.obstacle).map_err(about("bullet", a.id))
        };
        self.paired("hits", (&a.hits, &b.hits), |it| it.id, hit)?;
        self.ids("expired", &a.expired, &b.expired)?;
        let bullet = |a: &projectiles::Bullet, b: &projectiles::Bullet| {
            self.position(a.position, b.position).map_err(about("bullet", a.id))
        };
        self.paired("bullets", (&a.bullets, &b.bullets), |it| it.id, bullet)
    }

    pub(super) fn collision(&self, a: &collision::Outcome, b: &collision::Outcome) -> Verdict {
        let judge = |a: &collision::Report, b: &_| self.body(a, b).map_err(about("body", a.id));
        self.paired("bodies", (&a.bodies, &b.bodies), |it| it.id, judge)
    }

    fn body(&self, a: &collision::Report, b: &collision::Report) -> Verdict {
        self.equal("height", a.height, b.height)?;
        self.optional("width", a.width, b.width)?;
        self.equal("x", a.x, b.x)?;
        self.equal("left", a.left, b.left)?;
        self.equal("right", a.right, b.right)?;
        self.equal("y", a.y, b.y)?;
        self.equal("floor", a.floor, b.floor)?;
        self.equal("ceiling", a.ceiling, b.ceiling)?;
        let (a, b) = lists(&a.struck, &b.struck);
        let tile = |it: &collision::Struck| {
            format!("{:?} at column {} row {}", it.side, it.column, it.row).to_lowercase()
        };
        self.equal_as("struck", a, b, |tiles| list(tiles, first_difference(a, b), tile))
    }

    pub(super) fn chase(&self, a: &chase::Outcome, b: &chase::Outcome) -> Verdict {
        let judge = |a: &chase::Report, b: &_| self.chaser(a, b).map_err(about("agent", a.id));
        self.paired("agents", (&a.agents, &b.agents), |it| it.id, judge)
    }

    fn chaser(&self, a: &chase::Report, b: &chase::Report) -> Verdict {
        self.id("chasing", a.chasing, b.chasing)?;
        self.memories(lists(&a.remembered, &b.remembered), lists(&a.forgotten, &b.forgotten))?;
        self.position(a.position, b.position)?;
        self.yaw(a.yaw, b.yaw)?;
        self.optional("aligned", a.aligned, b.aligned)
    }
}
