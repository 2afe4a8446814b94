//! Wall lists: where obstacles are upright over all the heights that some rays pass through, sight
//! is a question in two dimensions.
//!
//! ```text
//! for each batch of neighbours, or once for each tile that scattered rays start in:  (plans)
//!     cut the static tree down to all that those rays can reach
//!     draw up a plan: its upright walls as segments, and its other boxes             (survey)
//! for each bundle of rays that the plan serves:
//!     find the groups of four walls within its bounds                                (plan)
//!     drop the far sides of closed rings                                             (near)
//!     test each wall that is left against all its rays at once
//! ```
//!
//! Floors and roofs drop out, two triangles cost eight operations, and no bundle searches a tree. The
//! other boxes, and any ray in doubt, are traced as if there were no lists. So this needs no
//! precise test of its own. `docs/bounds.md` has the proofs.

mod near;
mod outline;
mod plan;
mod plans;
mod survey;

pub(super) use self::near::{MOST_SIGHTINGS, Near, Standpoint, VECTORS};
pub(super) use self::outline::{Outline, outlines};
pub(super) use self::plan::{EYES, MOST_GROUPS, Plan};
pub(super) use self::plans::Plans;
pub(super) use self::survey::{Brief, Ring};
