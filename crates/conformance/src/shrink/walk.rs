//! A walk over every part of a case, offering to drop it or make it plainer.

use glam::{Quat, Vec3};
use tickproof_spec::{Id, Layers, Mesh};

use super::editor::Editor;
use super::tiles;
use crate::Scenario;
use crate::case::detection::{Area, Observer, Perception, Target};
use crate::case::rotation::Steering;
use crate::case::{Obstacle, Shape, chase, detection, projectiles, rotation, spawner};

pub(super) fn scenario(editor: &mut Editor<'_>, scenario: &mut Scenario) {
    match scenario {
        Scenario::Detection(script) => detection(editor, script),
        Scenario::Rotation(script) => rotation(editor, script),
        Scenario::Spawner(script) => spawner(editor, script),
        Scenario::Projectiles(script) => projectiles(editor, script),
        Scenario::Collision(script) => tiles::walk(editor, script),
        Scenario::Chase(script) => chase(editor, script),
        Scenario::Pool(script) => {
            editor.integer("capacity", &mut script.setup.capacity, 1);
            editor.entities(("tickets", None), &mut script.steps, |it| &mut it.ticket, |_, _| {});
            editor.steps(&mut script.steps);
        }
    }
}

fn detection(editor: &mut Editor<'_>, detection::Script { setup, steps }: &mut detection::Script) {
    budget(editor, &mut setup.budget);
    editor.entities(("observers", None), &mut setup.observers, |it| &mut it.id, observer);
    scenery(editor, None, &mut setup.targets, &mut setup.obstacles);
    for (at, step) in steps.iter_mut().enumerate() {
        removals(editor, at, &mut step.remove);
        editor.entities(("observers", Some(at)), &mut step.observers, |it| &mut it.id, observer);
        scenery(editor, Some(at), &mut step.targets, &mut step.obstacles);
        editor.number(("dt", at), &mut step.dt, 0.0);
        if let Some(pairs) = editor.feature("explain", &mut step.explain) {
            pairs
                .iter_mut()
                .flat_map(|it| [&mut it.observer, &mut it.target])
                .for_each(|id| editor.id(id));
            editor.thin(0, ("explain", at), pairs);
        }
    }
    editor.merge(steps, |earlier, later| {
        later.dt += earlier.dt;
        carry(earlier.observers, &mut later.observers, |it| it.id);
        carry(earlier.targets, &mut later.targets, |it| it.id);
        carry(earlier.obstacles, &mut later.obstacles, |it| it.id);
        carry(earlier.remove, &mut later.remove, |&id| id);
    });
    editor.steps(steps);
}

/// Puts an earlier step's entries before a later one's, unless those replace them.
fn carry<T>(mut earlier: Vec<T>, later: &mut Vec<T>, id: impl Fn(&T) -> Id) {
    earlier.retain(|old| later.iter().all(|new| id(new) != id(old)));
    later.splice(..0, earlier);
}

fn budget(editor: &mut Editor<'_>, budget: &mut Option<u32>) {
    if let Some(pairs) = editor.feature("budget", budget) {
        editor.integer("budget", pairs, 1);
    }
}

fn removals(editor: &mut Editor<'_>, step: usize, ids: &mut Vec<Id>) {
    editor.entities(("remove", Some(step)), ids, |id| id, |_, _| {});
}

fn observer(editor: &mut Editor<'_>, observer: &mut Observer) {
    editor.place("eye", &mut observer.position);
    editor.vector("forward", &mut observer.forward, Vec3::NEG_Y);
    editor.vector("offset", &mut observer.offset, Vec3::ZERO);
    editor.reset("watching", &mut observer.watching, true);
    sight(editor, &mut observer.fov, &mut observer.range, &mut observer.perception);
    if let Some(half_extents) = &mut observer.half_extents {
        editor.vector("area", half_extents, Vec3::splat(9.0));
        if editor.offer_here(2, "sphere area") {
            (observer.area, observer.half_extents) = (Area::Sphere, None);
        }
    }
}

fn sight(editor: &mut Editor<'_>, fov: &mut f32, range: &mut f32, options: &mut Perception) {
    editor.number("fov", fov, 90.0);
    editor.number("range", range, 12.0);
    optional_number(editor, "lose_range", &mut options.lose_range, 0.0);
    optional_number(editor, "close_radius", &mut options.close_radius, 0.0);
    optional_number(editor, "memory", &mut options.memory, -1.0);
    optional_number(editor, "threshold", &mut options.threshold, 0.0);
    optional_number(editor, "interval", &mut options.interval, 0.0);
    editor.feature("planar", &mut options.planar);
    layers(editor, "looks_for", &mut options.looks_for);
    layers(editor, "blocked_by", &mut options.blocked_by);
}

fn optional_number(editor: &mut Editor<'_>, field: &str, value: &mut Option<f32>, off: f32) {
    if let Some(value) = editor.feature(field, value) {
        editor.number(field, value, off);
    }
}

fn layers(editor: &mut Editor<'_>, field: &str, layers: &mut Option<Layers>) {
    if let Some(layers) = editor.feature(field, layers) {
        let bits = layers.bits();
        let fewer = [1, 2, bits & 3, bits & bits.wrapping_sub(1)];
        *layers = Layers::from_bits(editor.first_of(0, (field, bits), fewer).unwrap_or(bits));
    }
}

fn scenery(
    editor: &mut Editor<'_>,
    step: Option<usize>,
    targets: &mut Vec<Target>,
    obstacles: &mut Vec<Obstacle>,
) {
    editor.entities(("targets", step), targets, |it| &mut it.id, target);
    editor.entities(("obstacles", step), obstacles, |it| &mut it.id, obstacle);
}

fn target(editor: &mut Editor<'_>, target: &mut Target) {
    editor.place("target", &mut target.position);
    layers(editor, "target layers", &mut target.layers);
    if let Some(samples) = editor.feature("samples", &mut target.samples) {
        samples.iter_mut().for_each(|sample| editor.vector("sample", sample, Vec3::ZERO));
        editor.thin(0, ("samples", target.id), samples);
    }
}

fn obstacle(editor: &mut Editor<'_>, obstacle: &mut Obstacle) {
    layers(editor, "obstacle layers", &mut obstacle.layers);
    let (low, high) = match &mut obstacle.shape {
        Shape::Box { center, half_extents, rotation } => {
            editor.place("center", center);
            editor.vector("half_extents", half_extents, Vec3::ONE);
            let mut parts = rotation.to_array();
            (0..4).for_each(|at| editor.number(("rotation", at), &mut parts[at], 0.0));
            *rotation = Quat::from_array(parts);
            return editor.reset("rotation", rotation, Quat::IDENTITY);
        }
        Shape::Sphere { center, radius } => {
            editor.place("center", center);
            editor.number("radius", radius, 1.0);
            (*center - *radius, *center + *radius)
        }
        Shape::Capsule { a, b, radius } => {
            editor.place("a", a);
            editor.place("b", b);
            editor.number("radius", radius, 1.0);
            (a.min(*b) - *radius, a.max(*b) + *radius)
        }
        Shape::Mesh(mesh) => {
            *mesh = simpler_mesh(editor, obstacle.id, mesh).unwrap_or_else(|| mesh.clone());
            let corners = || mesh.vertices().iter().copied();
            (corners().fold(Vec3::MAX, Vec3::min), corners().fold(Vec3::MIN, Vec3::max))
        }
    };
    if editor.offer_here(2, "as a box") && low.cmple(high).all() {
        let [center, half_extents] =
            [high + low, high - low].map(|v| (v * 5.0).round() / 10.0 + 0.0);
        obstacle.shape = Shape::Box { center, half_extents, rotation: Quat::IDENTITY };
    }
}

fn simpler_mesh(editor: &mut Editor<'_>, id: Id, mesh: &Mesh) -> Option<Mesh> {
    let (mut vertices, mut triangles) = (mesh.vertices().to_vec(), mesh.indices().to_vec());
    editor.thin(0, ("triangles", id), &mut triangles);
    if vertices.len() <= 12 {
        vertices.iter_mut().for_each(|vertex| editor.place("vertex", vertex));
    } else {
        vertices.iter_mut().for_each(|vertex| editor.recentre(vertex));
    }
    let mut used = triangles.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    let renumbered = |index: u32| used.partition_point(|&other| other < index) as u32;
    let triangles = triangles.iter().map(|triangle| triangle.map(renumbered)).collect();
    Mesh::new(used.iter().map(|&index| vertices[index as usize]).collect(), triangles).ok()
}

fn rotation(editor: &mut Editor<'_>, rotation::Script { setup, steps }: &mut rotation::Script) {
    editor.entities(
        ("agents", None),
        &mut setup.agents,
        |it| &mut it.id,
        |editor, agent| {
            turning(
                editor,
                [&mut agent.yaw, &mut agent.speed],
                &mut agent.smooth,
                &mut agent.steering,
            );
        },
    );
    for (at, step) in steps.iter_mut().enumerate() {
        editor.entities(
            ("aims", Some(at)),
            &mut step.aims,
            |it| &mut it.id,
            |editor, aim| {
                editor.place("position", &mut aim.position);
                editor.place("target", &mut aim.target);
            },
        );
        editor.number(("dt", at), &mut step.dt, 0.0);
    }
    editor.steps(steps);
}

fn turning(
    editor: &mut Editor<'_>,
    [yaw, speed]: [&mut f32; 2],
    smooth: &mut bool,
    steering: &mut Steering,
) {
    editor.number("yaw", yaw, 0.0);
    editor.number("speed", speed, 8.0);
    editor.reset("smooth", smooth, true);
    optional_number(editor, "turn_rate", &mut steering.turn_rate, 0.0);
    optional_number(editor, "aligned_within", &mut steering.aligned_within, -1.0);
}

fn spawner(editor: &mut Editor<'_>, spawner::Script { setup, steps }: &mut spawner::Script) {
    editor.integer("points", &mut setup.points, 1);
    editor.number("delay", &mut setup.delay, 3.0);
    editor.number("interval", &mut setup.interval, 3.0);
    setup.draws.iter_mut().for_each(|draw| editor.integer("draw", draw, 0));
    editor.thin(0, "draws", &mut setup.draws);
    for (at, step) in steps.iter_mut().enumerate() {
        editor.thin(0, ("hit", at), &mut step.hit);
        editor.number(("dt", at), &mut step.dt, 0.0);
        step.hit.iter_mut().for_each(|point| editor.integer("hit", point, 0));
    }
    editor.merge(steps, |earlier, later| {
        later.dt += earlier.dt;
        later.hit.splice(..0, earlier.hit);
    });
    editor.steps(steps);
}

fn projectiles(
    editor: &mut Editor<'_>,
    projectiles::Script { setup, steps }: &mut projectiles::Script,
) {
    editor.integer("capacity", &mut setup.capacity, 300);
    for (at, step) in steps.iter_mut().enumerate() {
        editor.entities(
            ("fire", Some(at)),
            &mut step.fire,
            |it| &mut it.id,
            |editor, shot| {
                editor.place("muzzle", &mut shot.position);
                editor.vector("direction", &mut shot.direction, Vec3::X);
                editor.number("speed", &mut shot.speed, 10.0);
                editor.number("range", &mut shot.range, 20.0);
            },
        );
        removals(editor, at, &mut step.remove);
        scenery(editor, Some(at), &mut Vec::new(), &mut step.obstacles);
        editor.number(("dt", at), &mut step.dt, 0.0);
    }
    scenery(editor, None, &mut Vec::new(), &mut setup.obstacles);
    editor.merge(steps, |earlier, later| {
        later.dt += earlier.dt;
        carry(earlier.fire, &mut later.fire, |it| it.id);
        carry(earlier.obstacles, &mut later.obstacles, |it| it.id);
        carry(earlier.remove, &mut later.remove, |&id| id);
    });
    editor.steps(steps);
}

fn chase(editor: &mut Editor<'_>, chase::Script { setup, steps }: &mut chase::Script) {
    budget(editor, &mut setup.budget);
    editor.entities(
        ("agents", None),
        &mut setup.agents,
        |it| &mut it.id,
        |editor, agent| {
            editor.place("eye", &mut agent.position);
            sight(editor, &mut agent.fov, &mut agent.range, &mut agent.perception);
            turning(
                editor,
                [&mut agent.yaw, &mut agent.turn_speed],
                &mut agent.smooth,
                &mut agent.steering,
            );
            editor.number("move_speed", &mut agent.move_speed, 3.0);
            editor.number("stop_radius", &mut agent.stop_radius, 1.0);
            editor.number("smoothing", &mut agent.smoothing, 0.2);
        },
    );
    scenery(editor, None, &mut setup.targets, &mut setup.obstacles);
    for (at, step) in steps.iter_mut().enumerate() {
        removals(editor, at, &mut step.remove);
        scenery(editor, Some(at), &mut step.targets, &mut step.obstacles);
        editor.entities(
            ("orders", Some(at)),
            &mut step.orders,
            |it| &mut it.id,
            |editor, order| {
                editor.place("destination", &mut order.destination);
            },
        );
        editor.number(("dt", at), &mut step.dt, 0.0);
    }
    editor.merge(steps, |earlier, later| {
        later.dt += earlier.dt;
        carry(earlier.targets, &mut later.targets, |it| it.id);
        carry(earlier.obstacles, &mut later.obstacles, |it| it.id);
        carry(earlier.remove, &mut later.remove, |&id| id);
    });
    editor.steps(steps);
}
