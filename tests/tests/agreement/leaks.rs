//! Segments from inside closed, turned meshes, aimed at their vertices and edges. The answer is
//! known without the reference: none gets out.

use std::collections::HashMap;

use glam::{Quat, Vec3};
use tickproof_conformance::generate::Choices;
use tickproof_fast::detection::{Detection, Observer, Sight, Target};
use tickproof_fast::projectiles::{Projectiles, Shot};
use tickproof_fast::{Backend, Id, Mesh, Obstacle, Rules};
use tickproof_math::cuboid;

use crate::announce;

const HULLS: usize = 50;
const EYES: usize = 10;
const SEGMENTS: Id = 2000;
const EYE: Id = SEGMENTS;

struct Hull {
    /// All of it in one mesh or one box, or else shared out among several meshes.
    obstacles: Vec<Obstacle>,
    mesh: Mesh,
    center: Vec3,
    /// Everything this near to the centre is inside.
    room: f32,
}

fn in_cube(choices: &mut Choices<'_>) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| choices.between(-1.0, 1.0)))
}

/// A cube whose triangles are split in four so many times, blown up into a ball.
fn ball(splits: u32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let mut vertices = cuboid::corners(Vec3::ZERO, Vec3::ONE, Quat::IDENTITY).to_vec();
    let mut triangles = cuboid::TRIANGLES.to_vec();
    for _ in 0..splits {
        let mut middles = HashMap::new();
        let mut middle = |a: u32, b: u32| {
            *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
                vertices.push(vertices[a as usize].midpoint(vertices[b as usize]));
                vertices.len() as u32 - 1
            })
        };
        let quarters = |[a, b, c]: [u32; 3]| {
            let (ab, bc, ca) = (middle(a, b), middle(b, c), middle(c, a));
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        };
        triangles = triangles.into_iter().flat_map(quarters).collect();
    }
    (vertices.into_iter().map(Vec3::normalize).collect(), triangles)
}

fn hull(number: usize, choices: &mut Choices<'_>) -> Hull {
    let scale = choices.pick(&[1.0, 1.0, 1e-3, 300.0]);
    let center = in_cube(choices) * scale * choices.pick(&[0.0, 0.0, 10.0, 3000.0]);
    let size = (in_cube(choices) * 0.3 + 1.0) * scale;
    let turn = Quat::from_vec4(in_cube(choices).extend(choices.between(0.1, 1.0))).normalize();
    let (vertices, triangles) = match number % 5 {
        0 => (cuboid::corners(center, size, turn).to_vec(), cuboid::TRIANGLES.to_vec()),
        splits => {
            let (vertices, triangles) = ball(splits as u32);
            (vertices.into_iter().map(|it| center + turn * (it * size)).collect(), triangles)
        }
    };
    let part = |triangles: &[[u32; 3]]| Mesh::new(vertices.clone(), triangles.to_vec()).unwrap();
    let obstacles = match number % 5 {
        0 => vec![Obstacle::turned_cuboid(center, size, turn)],
        _ => triangles
            .chunks(choices.pick(&[usize::MAX, 29]))
            .map(part)
            .map(Obstacle::mesh)
            .collect(),
    };
    Hull { obstacles, mesh: part(&triangles), center, room: 0.3 * scale }
}

/// A point well outside, on the line from the eye through a vertex or an edge.
fn beyond_a_seam(hull: &Hull, eye: Vec3, choices: &mut Choices<'_>) -> Vec3 {
    let (corners, first) =
        (hull.mesh.triangle(choices.index(hull.mesh.indices().len())), choices.index(3));
    let [a, b] = [first, (first + 1) % 3].map(|corner| corners[corner].as_dvec3());
    let any = f64::from(choices.between(0.0, 1.0));
    let seam = a.lerp(b, choices.pick(&[0.0, 0.0, 0.5, any]));
    eye.as_dvec3().lerp(seam, choices.pick(&[2.0, 4.0, 1.7])).as_vec3()
}

#[test]
fn nothing_is_seen_or_shot_through_a_seam() {
    let (choices, ids) = (&mut Choices::from_seed(0), Vec::from_iter(0..SEGMENTS));
    let backends: Vec<Backend> = Backend::available().collect();
    for number in 0..HULLS {
        let hull = hull(number, choices);
        let mut world = Detection::new(Rules::Corrected);
        let mut bullets = Projectiles::new(ids.len()).unwrap();
        ids.iter().for_each(|&id| world.set_target(id, Target::new(Vec3::ZERO)).unwrap());
        for (id, obstacle) in (EYE + 1..).zip(&hull.obstacles) {
            world.set_obstacle(id, obstacle.clone()).unwrap();
            bullets.set_obstacle(id, obstacle.clone()).unwrap();
        }

        for round in 0..EYES {
            // From the very centre of a hull at the origin, a line meets its vertex exactly.
            let eye = hull.center + in_cube(choices) * if round == 0 { 0.0 } else { hull.room };
            let ends: Vec<Vec3> = ids.iter().map(|_| beyond_a_seam(&hull, eye, choices)).collect();
            world
                .set_observer(EYE, Observer::new(eye).with_sight(Sight::cone(360.0, 1e6)))
                .unwrap();
            world.move_targets(&ids, &ends).unwrap();
            for &backend in &backends {
                world.set_backend(backend);
                world.pass(0.0).unwrap();
                let report = world.report(EYE).unwrap();
                assert_eq!(
                    (report.rays(), report.seen()),
                    (SEGMENTS, &[0; 0][..]),
                    "hull {number} on {backend}"
                );
            }

            let backend = backends[(number + round) % backends.len()];
            bullets.set_backend(backend);
            for (&id, &end) in ids.iter().zip(&ends) {
                bullets.fire(id, Shot::new(eye, end - eye, 1e6, end.distance(eye))).unwrap();
            }
            assert_eq!(
                bullets.step(1.0).unwrap().hits().len(),
                ids.len(),
                "hull {number} on {backend}"
            );
        }

        (EYE + 1..).take(hull.obstacles.len()).for_each(|id| world.remove(id));
        world.pass(0.0).unwrap();
        assert_eq!(world.report(EYE).unwrap().seen(), ids, "it is the hull that hides them");
    }
    announce(format_args!("none of {} segments leaks", HULLS * EYES * ids.len()));
}
