//! Counts the pairs that reach each stage of the last frame.

use tickproof_fast::detection::Detection;
use tickproof_spec::{Id, Rules};

use super::Error;
use super::frame::World;
use crate::report::Funnel;

/// Listing every pair in range at once would take several times the memory that the run did.
const BATCHES: usize = 32;

/// `played` has just run the last frame.
pub(super) fn count(world: &World, played: Detection) -> Result<Funnel, Error> {
    let (mut in_cone, mut seen) = (0, 0);
    for (_, report) in played.reports() {
        in_cone += u64::from(report.rays());
        seen += report.seen().len() as u64;
    }
    drop(played);
    let selves = world.observers.keys().filter(|id| world.targets.contains_key(id)).count();
    let pairs = world.observers.len() as u64 * world.targets.len() as u64 - selves as u64;
    Ok(Funnel { pairs, in_range: in_range(world)?, in_cone, seen })
}

/// Asks an engine with no obstacles, in which each batch of observers takes the last one's ids.
fn in_range(world: &World) -> Result<u64, Error> {
    let mut detection = Detection::new(Rules::Corrected);
    detection.track_in_area(true);
    for (target, id) in world.targets.values().zip(0..) {
        detection.set_target(id, target.clone())?;
    }
    let (targets, observers) =
        (Vec::from_iter(world.targets.keys()), Vec::from_iter(&world.observers));
    let (first_observer, mut total) = (targets.len() as Id, 0);
    for batch in observers.chunks(observers.len().div_ceil(BATCHES).max(1)) {
        for (&(_, observer), id) in batch.iter().zip(first_observer..) {
            let idle = observer.sight.clone().with_watching(false);
            detection.set_observer(id, observer.clone().with_sight(idle))?;
        }
        detection.pass(0.0)?;
        for (&(own_id, _), id) in batch.iter().zip(first_observer..) {
            let in_area = detection.report(id).and_then(|it| it.in_area()).unwrap_or_default();
            let is_listed = |place: usize| in_area.binary_search(&(place as Id)).is_ok();
            let itself = targets.binary_search(&own_id).is_ok_and(is_listed);
            total += in_area.len() as u64 - u64::from(itself);
        }
    }
    Ok(total)
}
