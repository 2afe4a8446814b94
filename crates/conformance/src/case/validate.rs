//! Every rule that a case must keep, checked without running it.

use std::collections::HashSet;
use std::fmt;

use tickproof_spec::chase::apart_from_agents;
use tickproof_spec::collision::{Fixed, needs_corrected};
use tickproof_spec::spawner::Timer;
use tickproof_spec::{Error, Id, Rules, check};

use super::detection::{Area, Observer, Target};
use super::{Case, Obstacle, Scenario};
use super::{chase, collision, detection, pool, projectiles, rotation, spawner};
use crate::json::{Fault, Node, Step};
use crate::limits::MAX_STEPS;

/// Why a case cannot be run, and which part of it is at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    path: Vec<Step>,
    problem: String,
}

type Checked = Result<(), Invalid>;

impl Invalid {
    pub(crate) fn new(field: &'static str, problem: impl Into<String>) -> Self {
        Self { path: vec![Step::Field(field)], problem: problem.into() }
    }

    fn inside(mut self, step: Step) -> Self {
        self.path.insert(0, step);
        self
    }

    pub(super) fn in_document(&self, root: Node<'_>) -> Fault {
        let node = root.follow(&self.path);
        // A field that the file leaves out has no text, so the message must name it.
        match self.path.split_last() {
            Some((Step::Field(name), parent))
                if std::ptr::eq(root.follow(parent).text(), node.text()) =>
            {
                node.fault(format!("`{name}` {}", self.problem))
            }
            _ => node.fault(&self.problem),
        }
    }
}

impl From<Error> for Invalid {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid { field, problem } => Self::new(field, problem),
            other => Self::new(other.field(), other.to_string()),
        }
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, step) in self.path.iter().enumerate() {
            match step {
                Step::Field(name) => write!(f, "{}{name}", if depth == 0 { "" } else { "." })?,
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        write!(f, ": {}", self.problem)
    }
}

impl std::error::Error for Invalid {}

pub(super) fn listed_twice(id: Id) -> String {
    format!("duplicate id: {id} is listed twice")
}

pub(super) fn too_many_steps() -> String {
    format!("has too many steps; the limit is {MAX_STEPS}")
}

impl Case {
    /// Checks every range and rule. A case that was read has passed this already.
    pub fn validate(&self) -> Result<(), Invalid> {
        let steps = self.scenario.step_count();
        require(steps <= MAX_STEPS, "steps", too_many_steps)?;
        match &self.scenario {
            Scenario::Detection(script) => check_detection(script),
            Scenario::Rotation(script) => check_rotation(script),
            Scenario::Pool(script) => check_pool(script),
            Scenario::Spawner(script) => check_spawner(script),
            Scenario::Projectiles(script) => check_projectiles(script),
            Scenario::Collision(script) => check_collision(script, self.rules),
            Scenario::Chase(script) => check_chase(script),
        }?;
        let Some(expect) = &self.expect else { return Ok(()) };
        require(expect.mechanic() == self.mechanic(), "expect", || {
            format!("is for {}, not {}", expect.mechanic(), self.mechanic())
        })?;
        require(expect.step_count() == steps, "expect", || {
            format!("needs one result for each step, but has {} for {steps}", expect.step_count())
        })
    }
}

fn require(holds: bool, field: &'static str, problem: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(Invalid::new(field, problem())) }
}

fn valid<T>(result: Result<T, Error>) -> Checked {
    result.map(drop).map_err(Invalid::from)
}

fn in_setup(check: impl FnOnce() -> Checked) -> Checked {
    check().map_err(|invalid| invalid.inside(Step::Field("setup")))
}

fn each<T>(field: &'static str, items: &[T], mut check: impl FnMut(&T) -> Checked) -> Checked {
    items.iter().enumerate().try_for_each(|(index, item)| {
        check(item).map_err(|invalid| invalid.inside(Step::Index(index)).inside(Step::Field(field)))
    })
}

/// Checks a list in which no id may be repeated.
fn each_once<T>(
    field: &'static str,
    items: &[T],
    id: impl Fn(&T) -> Id,
    mut check: impl FnMut(&T) -> Checked,
) -> Checked {
    let mut listed = HashSet::with_capacity(items.len());
    each(field, items, |item| {
        require(listed.insert(check::id(id(item))?), "id", || listed_twice(id(item)))?;
        check(item)
    })
}

/// Checks a list of bare numbers, which have no field of their own to name.
fn each_number(
    field: &'static str,
    numbers: &[u32],
    mut problem: impl FnMut(u32) -> Option<String>,
) -> Checked {
    each(field, numbers, |&number| {
        let too_large = || check::id(number).err().map(|error| Invalid::from(error).problem);
        let problem = problem(number).or_else(too_large);
        problem.map_or(Ok(()), |problem| Err(Invalid { path: Vec::new(), problem }))
    })
}

fn known(field: &'static str, id: Id, ids: &HashSet<Id>, kind: &str) -> Checked {
    require(ids.contains(&id), field, || format!("unknown id: there is no {kind} {id}"))
}

fn off_or_positive(field: &'static str, value: Option<f32>) -> Checked {
    let value = value.unwrap_or(0.0);
    require(value == -1.0 || check::flush(value) >= 0.0, field, || {
        format!("must be -1 (off) or at least 0, but is {value}")
    })
}

fn check_removals(ids: &[Id]) -> Checked {
    let mut listed = HashSet::new();
    each_number("remove", ids, |id| (!listed.insert(id)).then(|| listed_twice(id)))
}

fn check_observer(observer: &Observer) -> Checked {
    require(observer.area != Area::Box || observer.half_extents.is_some(), "half_extents", || {
        "is missing, and a box area needs it".into()
    })?;
    check::length("range", observer.range)?;
    check::extents("half_extents", observer.half_extents.unwrap_or_default())?;
    off_or_positive("memory", observer.perception.memory)?;
    valid(observer.to_spec().validated())
}

fn check_scenery(targets: &[Target], obstacles: &[Obstacle], agents: &HashSet<Id>) -> Checked {
    let apart = |id| apart_from_agents(id, agents.contains(&id));
    each_once(
        "targets",
        targets,
        |it| it.id,
        |it| valid(apart(it.id).and(it.to_spec().validated())),
    )?;
    let check = |it: &Obstacle| valid(apart(it.id).and(it.to_spec().validated()));
    each_once("obstacles", obstacles, |it| it.id, check)
}

fn check_detection(detection::Script { setup, steps }: &detection::Script) -> Checked {
    let no_agents = HashSet::new();
    in_setup(|| {
        each_once("observers", &setup.observers, |it| it.id, check_observer)?;
        check_scenery(&setup.targets, &setup.obstacles, &no_agents)
    })?;
    let mut observers: HashSet<Id> = setup.observers.iter().map(|it| it.id).collect();
    let mut targets: HashSet<Id> = setup.targets.iter().map(|it| it.id).collect();
    each("steps", steps, |step| {
        check_removals(&step.remove)?;
        each_once("observers", &step.observers, |it| it.id, check_observer)?;
        check_scenery(&step.targets, &step.obstacles, &no_agents)?;
        for id in &step.remove {
            observers.remove(id);
            targets.remove(id);
        }
        observers.extend(step.observers.iter().map(|it| it.id));
        targets.extend(step.targets.iter().map(|it| it.id));
        let mut asked = HashSet::new();
        each("explain", step.explain.as_deref().unwrap_or_default(), |pair| {
            known("observer", pair.observer, &observers, "observer")?;
            known("target", pair.target, &targets, "target")?;
            require(asked.insert((pair.observer, pair.target)), "target", || {
                format!("duplicate pair: {} and {} are listed twice", pair.observer, pair.target)
            })
        })?;
        valid(check::dt(step.dt))
    })
}

fn check_rotation(rotation::Script { setup, steps }: &rotation::Script) -> Checked {
    let check_agent = |agent: &rotation::Agent| {
        check::signed("yaw", agent.yaw)?;
        off_or_positive("aligned_within", agent.steering.aligned_within)?;
        valid(agent.turning().validated())
    };
    in_setup(|| each_once("agents", &setup.agents, |it| it.id, check_agent))?;
    let agents = setup.agents.iter().map(|it| it.id).collect();
    let check_aim = |aim: &rotation::Aim| {
        known("id", aim.id, &agents, "agent")?;
        valid(check::point("position", aim.position).and(check::point("target", aim.target)))
    };
    each("steps", steps, |step| {
        each_once("aims", &step.aims, |it| it.id, check_aim)?;
        valid(check::dt(step.dt))
    })
}

fn check_pool(pool::Script { setup, steps }: &pool::Script) -> Checked {
    in_setup(|| valid(check::capacity("capacity", setup.capacity as usize, 0)))?;
    let mut acquired = HashSet::new();
    each("steps", steps, |&pool::Step { op, ticket }| {
        check::id(ticket).map_err(|error| Invalid::new("ticket", Invalid::from(error).problem))?;
        require(op == pool::Op::Release || acquired.insert(ticket), "ticket", || {
            format!("{ticket} is acquired twice; each acquire needs a ticket of its own")
        })
    })
}

fn check_spawner(spawner::Script { setup, steps }: &spawner::Script) -> Checked {
    let points = setup.points;
    in_setup(|| {
        check::capacity("points", points as usize, 1)?;
        Timer::new(setup.delay, setup.interval).validated()?;
        each_number("draws", &setup.draws, |_| None)?;
        require(!setup.draws.is_empty(), "draws", || "must not be empty".into())
    })?;
    each("steps", steps, |step| {
        each_number("hit", &step.hit, |point| {
            let last = points - 1;
            (point > last).then(|| format!("{point} is out of range: the points are 0 to {last}"))
        })?;
        valid(check::dt(step.dt))
    })
}

fn check_projectiles(projectiles::Script { setup, steps }: &projectiles::Script) -> Checked {
    let check_obstacle = |obstacle: &Obstacle| {
        require(obstacle.layers.is_none(), "layers", || "has no meaning for projectiles".into())?;
        valid(obstacle.to_spec().validated())
    };
    in_setup(|| {
        check::capacity("capacity", setup.capacity as usize, 0)?;
        each_once("obstacles", &setup.obstacles, |it| it.id, check_obstacle)
    })?;
    let mut fired = HashSet::new();
    each("steps", steps, |step| {
        check_removals(&step.remove)?;
        each_once("obstacles", &step.obstacles, |it| it.id, check_obstacle)?;
        each("fire", &step.fire, |shot| {
            require(fired.insert(check::id(shot.id)?), "id", || {
                format!("duplicate id: bullet {} is fired twice", shot.id)
            })?;
            valid(shot.to_spec().validated())
        })?;
        valid(check::dt(step.dt))
    })
}

fn check_collision(
    collision::Script { setup, steps }: &collision::Script,
    rules: Rules,
) -> Checked {
    let optional =
        |field, given: bool| valid(if given { needs_corrected(rules, field) } else { Ok(()) });
    let check_body = |body: &collision::Body| {
        for (field, side) in [("width", body.width), ("height", body.height)] {
            optional(field, side.is_some())?;
            require(side.is_none() || !body.big, field, || "cannot be given with `big`".into())?;
        }
        valid(body.to_spec(setup.tile).validated(rules))
    };
    in_setup(|| {
        optional("report_struck", setup.report_struck == Some(true))?;
        optional("solid_edges", setup.solid_edges.is_some())?;
        setup.tile_map()?.validated(rules)?;
        each_once("bodies", &setup.bodies, |it| it.id, check_body)
    })?;
    let bodies = setup.bodies.iter().map(|it| it.id).collect();
    let check_move = |motion: &collision::Move| {
        known("id", motion.id, &bodies, "body")?;
        let to = motion.resize == collision::Resize::To;
        optional("resize", to)?;
        optional("drop", motion.drop.is_some())?;
        for (field, side) in [("width", motion.width), ("height", motion.height)] {
            optional(field, side.is_some())?;
            require(!to || side.is_some(), field, || "is missing, and `to` needs it".into())?;
            let unused = side.unwrap_or_default() == Fixed::ZERO;
            require(to || unused, field, || "needs `\"resize\": \"to\"`".into())?;
        }
        let (resize, motion) = motion.to_spec();
        resize.map(|resize| resize.validated(rules)).transpose()?;
        valid(motion.validated(rules))
    };
    each("steps", steps, |step| {
        optional("tiles", step.tiles.is_some())?;
        each("tiles", step.tiles.as_deref().unwrap_or_default(), |edit| {
            check::index("column", edit.column as usize, setup.map[0].len())?;
            valid(check::index("row", edit.row as usize, setup.map.len()))
        })?;
        each_once("moves", &step.moves, |it| it.id, check_move)
    })
}

fn check_chase(chase::Script { setup, steps }: &chase::Script) -> Checked {
    let agents = setup.agents.iter().map(|it| it.id).collect();
    let check_agent = |agent: &chase::Agent| {
        off_or_positive("memory", agent.perception.memory)?;
        off_or_positive("aligned_within", agent.steering.aligned_within)?;
        valid(agent.to_spec().validated())
    };
    in_setup(|| {
        each_once("agents", &setup.agents, |it| it.id, check_agent)?;
        check_scenery(&setup.targets, &setup.obstacles, &agents)
    })?;
    let check_order = |order: &chase::Order| {
        known("id", order.id, &agents, "agent")?;
        valid(check::point("destination", order.destination))
    };
    each("steps", steps, |step| {
        check_removals(&step.remove)?;
        check_scenery(&step.targets, &step.obstacles, &agents)?;
        each_once("orders", &step.orders, |it| it.id, check_order)?;
        valid(check::dt(step.dt))
    })
}
