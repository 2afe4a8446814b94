//! Upright walls, seen along their lines, through their corners and from inside their rings.

use glam::{Quat, Vec2, Vec3, vec2};
use tickproof_conformance::generate::Choices;
use tickproof_fast::detection::{Detection, Forced, Observer, Path, Sight, Target};
use tickproof_fast::{Backend, Id, Layers, Mesh, Obstacle, Rules};
use tickproof_reference::detection as reference;

use crate::worlds::{agree, new_worlds, on_both};
use crate::{announce, setting};

const OBSERVERS: Id = 8;
const TARGETS: Id = 40;

/// Footprints: convex ones, one with posts in a line, a concave one, a star and a flat one.
const FOOTPRINTS: [&[[i8; 2]]; 7] = [
    &[[0, 0], [2, 0], [2, 2], [0, 2]],
    &[[0, 0], [1, 3], [3, 1]],
    &[[1, 0], [2, 0], [3, 1], [3, 2], [2, 3], [1, 3], [0, 2], [0, 1]],
    &[[0, 0], [0, 1], [0, 2], [3, 2], [3, 0], [1, 0]],
    &[[0, 0], [4, 0], [4, 1], [1, 1], [1, 4], [0, 4]],
    &[[0, 0], [2, 4], [4, 0], [0, 3], [4, 3]],
    &[[0, 0], [1, 1], [3, 3]],
];

/// A place being built, in units of its own.
struct Site<'a> {
    choices: &'a mut Choices<'static>,
    origin: Vec2,
    unit: f32,
    /// Each wall as it was placed.
    walls: Vec<[Vec2; 2]>,
}

impl Site<'_> {
    fn place(&self, at: Vec2) -> Vec2 {
        self.origin + at * self.unit
    }

    fn lattice_point(&mut self) -> Vec2 {
        Vec2::from([(); 2].map(|()| self.choices.below(16) as f32))
    }

    fn any_turn(&mut self) -> f32 {
        let any = self.choices.between(0.0, 7.0);
        self.choices.pick(&[0.0, any])
    }

    /// Mostly past every eye and target, and sometimes level with some.
    fn any_heights(&mut self) -> [f32; 2] {
        let low = self.choices.pick(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.25]);
        [low, self.choices.pick(&[3.0, 3.0, 3.0, 3.0, 9.0, 2.0, 1.5, 1.75])]
    }

    fn cuboid(&mut self) -> Obstacle {
        let (at, turn, [low, high]) = (self.lattice_point(), self.any_turn(), self.any_heights());
        let half =
            Vec2::from([(); 2].map(|()| self.choices.pick(&[1.0, 1.0, 2.0, 0.5, 1e-5, 0.0])));
        let corner = |x, y| self.place(at + Vec2::from_angle(turn).rotate(half * vec2(x, y)));
        let sides =
            [[corner(1.0, 1.0), corner(1.0, -1.0)], [corner(-1.0, 1.0), corner(-1.0, -1.0)]];
        self.walls.extend(sides);
        let (center, half) = (self.place(at).extend((low + high) / 2.0), half * self.unit);
        Obstacle::turned_cuboid(
            center,
            half.extend((high - low) / 2.0),
            Quat::from_rotation_z(turn),
        )
    }

    /// Adds a building's triangles. It may lack a wall or half of one, and have a sloping top.
    fn building(&mut self, triangles: &mut Vec<[Vec3; 3]>) {
        let (plan, at, turn) =
            (self.choices.pick(&FOOTPRINTS), self.lattice_point(), self.any_turn());
        let (level, slopes) = (self.any_heights(), self.choices.one_in(5));
        let mut post = |&[x, y]: &[i8; 2]| {
            let at = self.place(at + Vec2::from_angle(turn).rotate(vec2(x.into(), y.into())));
            if slopes { self.any_heights() } else { level }.map(|height| at.extend(height))
        };
        let posts: Vec<[Vec3; 2]> = plan.iter().map(&mut post).collect();
        for (&[a, b], &[c, d]) in posts.iter().zip(posts.iter().cycle().skip(1)) {
            self.walls.push([a.truncate(), c.truncate()]);
            let (rising, falling) = ([[a, c, d], [a, d, b]], [[a, b, c], [d, c, b]]);
            let halves = self.choices.pick(&[rising, falling]);
            match self.choices.below(40) {
                0 => {}
                1 => triangles.push(halves[0]),
                2 => triangles.extend([rising[0], falling[0]]),
                _ => triangles.extend(halves),
            }
        }
        if self.choices.one_in(3) {
            triangles
                .extend(posts.windows(2).skip(1).map(|two| [posts[0][1], two[0][1], two[1][1]]));
        }
    }

    /// Adds twelve triangles that make an upright box, or very nearly.
    fn twelve(&mut self, triangles: &mut Vec<[Vec3; 3]>) {
        let (at, turn, heights) = (self.lattice_point(), self.any_turn(), self.any_heights());
        let (length, skew) =
            (self.choices.pick(&[1.0, 3.0, 1e-4]), self.choices.pick(&[0.0, 0.0, 0.0, 0.01, 0.5]));
        let ring = [vec2(0.0, 0.0), vec2(length, 0.0), vec2(length + skew, 2.0), vec2(0.0, 2.0)]
            .map(|corner| self.place(at + Vec2::from_angle(turn).rotate(corner)));
        self.walls.extend((0..4).map(|side| [ring[side], ring[(side + 1) % 4]]));
        let mut corners = Vec::from_iter((0..8).map(|it| ring[it % 4].extend(heights[it / 4])));
        if self.choices.one_in(12) {
            corners[self.choices.below(8) as usize].z += 0.3;
        }
        let sides = (0..4).map(|side| [side, (side + 1) % 4, (side + 1) % 4 + 4, side + 4]);
        for face in sides.chain([[0, 1, 2, 3], [4, 5, 6, 7]]) {
            let [a, b, c, d] = face.map(|corner| corners[corner]);
            triangles.extend(match self.choices.below(40) {
                0 => [[a, b, c], [a, b, d]],
                1 => [[a, b, c], [c, b, a]],
                2..20 => [[a, b, c], [a, c, d]],
                _ => [[a, b, d], [d, c, b]],
            });
        }
    }

    fn mesh(&mut self) -> Obstacle {
        let mut triangles = Vec::new();
        for _ in 0..self.choices.pick(&[1, 1, 2, 6]) {
            match self.choices.one_in(3) {
                true => self.twelve(&mut triangles),
                false => self.building(&mut triangles),
            }
        }
        let indices =
            (0..triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
        Obstacle::mesh(Mesh::new(triangles.concat(), indices).unwrap())
    }

    /// A post, a point on a wall or on its line, or any point.
    fn spot(&mut self) -> Vec2 {
        let [start, end] = self.choices.pick_if_any(&self.walls).unwrap_or_default();
        let (any, lattice) = (self.choices.between(0.0, 1.0), self.lattice_point());
        let shift = self.choices.pick(&[0.0, 0.5, any]);
        match self.choices.below(4) {
            0 => self.place(lattice + shift),
            _ => start.lerp(end, self.choices.pick(&[0.0, 0.0, 1.0, 1.0, 0.5, any, 2.0, -1.0])),
        }
    }

    fn nudged(&mut self, at: Vec2) -> Vec3 {
        let nudge = |it: f32| self.choices.pick(&[it, it, it.next_up(), it.next_down()]);
        Vec2::from(at.to_array().map(nudge)).extend(self.choices.pick(&[1.25, 1.5, 1.75]))
    }

    /// A crate whose top is a rounding error under the lowest eye.
    fn step(&mut self) -> Obstacle {
        let (at, half) = (self.lattice_point(), 1.25f32.next_down() / 2.0);
        Obstacle::cuboid(self.place(at).extend(half), Vec3::new(4.0, 4.0, half))
    }

    fn any_point(&mut self) -> Vec3 {
        let spot = self.spot();
        self.nudged(spot)
    }

    /// Some obstacles are bodies, or on a layer that some see through.
    fn obstacles(&mut self) -> Vec<(Id, Obstacle)> {
        let count = 1 + self.choices.below(8);
        let obstacle = |number: Id| {
            let shape = if self.choices.one_in(2) { self.cuboid() } else { self.mesh() };
            let (own, entity) = (100 + number, self.choices.below(OBSERVERS + TARGETS));
            match self.choices.below(12) {
                0 => (entity, shape),
                1 => (own, shape.with_owner(entity)),
                2 => (own, shape.with_layers(Layers::from_bits(2))),
                _ => (own, shape),
            }
        };
        (0..count).map(obstacle).collect()
    }
}

#[test]
fn wall_lists_block_as_their_triangles_do() {
    let choices = &mut Choices::from_seed(setting("TICKPROOF_SEED", 0).into());
    let (rounds, mut seen, mut listed) = (setting("TICKPROOF_WALLS", 1500), 0, 0);
    for round in 0..rounds {
        let unit = choices.pick(&[1.0, 1.0, 0.1, 1e-3, 37.0]);
        let origin = vec2(-7.0, 1.0) * choices.pick(&[0.0, 1.0, 1.0, 1000.0, 1e5]) * unit;
        let mut site = Site { choices, origin, unit, walls: Vec::new() };
        let mut expected = reference::Detection::new(Rules::Corrected);
        let mut world = Detection::new(Rules::Corrected);
        for (id, obstacle) in site.obstacles() {
            expected.set_obstacle(id, obstacle.clone()).unwrap();
            world.set_obstacle(id, obstacle).unwrap();
        }
        let eyes = Vec::from_iter((0..OBSERVERS).map(|_| site.spot()));
        for (id, &eye) in (0..).zip(&eyes) {
            let blocked_by = if site.choices.one_in(30) { Layers::FIRST } else { Layers::ALL };
            let sight = Sight::cone(360.0, 1e4).with_blocked_by(blocked_by);
            let observer = Observer::new(site.nudged(eye)).with_sight(sight);
            expected.set_observer(id, observer.clone()).unwrap();
            world.set_observer(id, observer).unwrap();
        }
        for id in OBSERVERS..OBSERVERS + TARGETS {
            let (eye, through) = (site.choices.pick(&eyes), site.spot());
            let at = eye.lerp(through, site.choices.pick(&[1.0, 2.0, 2.0, 3.0]));
            let target = Target::new(site.nudged(at));
            expected.set_target(id, target.clone()).unwrap();
            world.set_target(id, target).unwrap();
        }
        expected.pass(0.0).unwrap();
        seen += expected.reports().map(|(_, report)| report.seen.len()).sum::<usize>();

        let mut work = |backend: Backend, path: Path, walls: bool| {
            world.set_backend(backend);
            world.force_paths(Forced { path: Some(path), walls: Some(walls) });
            world.pass(0.0).unwrap();
            for (id, report) in world.reports() {
                assert_eq!(
                    report.seen(),
                    expected.report(id).unwrap().seen,
                    "the engines disagree in round {round}: observer {id} on {backend}, {path:?}"
                );
            }
            Vec::from_iter(world.reports().map(|(_, report)| report.tests()))
        };
        for backend in Backend::available() {
            work(backend, Path::Thin, true);
            work(backend, Path::Dense, true);
        }
        work(Backend::best(), Path::Thin, false);
        listed += u32::from(
            work(Backend::best(), Path::Dense, true) != work(Backend::best(), Path::Dense, false),
        );
    }
    let rays = (rounds * OBSERVERS * TARGETS) as usize;
    assert!(seen > rays / 5 && seen < rays * 4 / 5, "{seen} of {rays} are clear");
    assert!(listed > rounds / 2, "only {listed} of {rounds} rounds had a wall list");
    announce(format_args!(
        "{rays} rays agree among walls, and {listed} of {rounds} places had lists"
    ));
}

/// Rounding may put such an eye on the wrong side of the wall, whose end still fills some of its view.
#[test]
fn an_eye_just_past_the_end_of_a_wall_sees_along_it() {
    let choices = &mut Choices::from_seed(setting("TICKPROOF_SEED", 0).into());
    let (rounds, mut seen) = (setting("TICKPROOF_WALLS", 1500) / 10, 0);
    for round in 0..rounds {
        let (mut worlds, along) =
            (new_worlds(choices), Vec2::from_angle(choices.between(0.0, 7.0)));
        worlds.1.force_paths(Forced { path: Some(Path::Dense), walls: Some(true) });
        let mut ends = [Vec2::ZERO, 20.0 * along];
        choices.shuffle(&mut ends);
        let corners = ends.iter().flat_map(|end| [end.extend(0.0), end.extend(3.0)]).collect();
        let wall = Obstacle::mesh(Mesh::new(corners, vec![[0, 1, 2], [3, 2, 1]]).unwrap());
        on_both!(worlds.set_obstacle(100, wall));
        // One ray at a time, since a doubt about another would have this one traced again too.
        for _ in 0..TARGETS {
            let past = choices.pick(&[1e-4, 1e-3, 1e-2, 5.0, 11.0]);
            let eye = along.rotate(vec2(-past, choices.between(-2e-6, 2e-6)));
            let observer = Observer::new(eye.extend(1.5)).with_sight(Sight::cone(360.0, 30.0));
            on_both!(worlds.set_observer(0, observer));
            let way = (along * past * choices.between(-0.5, 2.0) - eye).normalize();
            let target = Target::new((eye + way * choices.pick(&[15.0, 15.0, -5.0])).extend(1.5));
            on_both!(worlds.set_target(1, target));
            seen += agree(&mut worlds, round);
        }
    }
    let rays = (rounds * TARGETS) as usize;
    assert!(seen > rays / 5 && seen < rays * 4 / 5, "{seen} of {rays} are clear");
}

/// The walls near a batch of eyes are taken so many at a time, and one eye may have more than that.
#[test]
fn any_number_of_pillars_may_stand_near_an_eye() {
    let choices = &mut Choices::from_seed(setting("TICKPROOF_SEED", 0).into());
    for pillars in [15, 17, 33, 127, 128, 129, 200] {
        let mut worlds = new_worlds(choices);
        worlds.1.force_paths(Forced { path: Some(Path::Dense), walls: Some(true) });
        let mut place =
            |within: f32| Vec2::from([(); 2].map(|()| choices.between(-within, within)));
        for id in 1000..1000 + pillars {
            let pillar = Obstacle::cuboid(place(10.0).extend(1.5), Vec3::new(0.1, 0.2, 1.5));
            on_both!(worlds.set_obstacle(id, pillar));
        }
        for id in 0..100 {
            let sight = Sight::cone(360.0, if id % 2 == 0 { 40.0 } else { 6.0 });
            let observer = Observer::new(place(3.0).extend(1.7)).with_sight(sight);
            on_both!(worlds.set_observer(id, observer));
            let target = Target::new(place(14.0).extend(1.2));
            on_both!(worlds.set_target(100 + id, target));
        }
        let seen = agree(&mut worlds, pillars);
        assert!((500..5500).contains(&seen), "{seen} are seen among {pillars} pillars");
    }
}

#[test]
fn kept_plans_follow_changes_to_the_level_and_the_crowd() {
    let choices = &mut Choices::from_seed(setting("TICKPROOF_SEED", 0).into());
    let (rounds, mut changed) = (setting("TICKPROOF_WALLS", 1500) / 10, 0);
    for round in 0..rounds {
        let origin = vec2(-7.0, 1.0) * choices.pick(&[0.0, 1.0, 1e5]);
        let (mut worlds, range) = (new_worlds(choices), choices.pick(&[6.0, 12.0, 40.0]));
        let mut site = Site { choices, origin, unit: 1.0, walls: Vec::new() };
        worlds.1.force_paths(Forced {
            path: Some(Path::Thin),
            walls: site.choices.pick(&[None, Some(true)]),
        });
        let mut level = Vec::new();
        for id in 100..106 {
            level.push((id, if id < 104 { site.cuboid() } else { site.mesh() }));
        }
        level.push((106, site.step()));
        level.iter().for_each(|(id, obstacle)| on_both!(worlds.set_obstacle(id, obstacle)));
        let mut blocked_by = site.choices.pick(&[Layers::ALL, Layers::FIRST]);
        let eyes = Vec::from_iter((0..2 * OBSERVERS).map(|_| site.any_point()));
        for id in 20..40 {
            let target = Target::new(site.any_point());
            on_both!(worlds.set_target(id, target));
        }

        let mut last = 0;
        for pass in 0..30 {
            let (place, entity) = (site.choices.below(7) as usize, site.choices.below(40));
            let (id, obstacle) = &mut level[place];
            match site.choices.below(9) {
                0 => {
                    on_both!(worlds.remove_obstacle(id));
                    *obstacle = if site.choices.one_in(2) { site.cuboid() } else { site.mesh() };
                    *id = 200 + pass;
                }
                1 => *obstacle = site.cuboid(),
                2 => obstacle.layers = Layers::from_bits(1 + site.choices.below(3)),
                3 => obstacle.owner = Some(entity),
                4 => {
                    let target = Target::new(site.any_point());
                    on_both!(worlds.set_target(id, target));
                }
                5 => {
                    let target = Target::new(site.any_point() * Vec3::new(1.0, 1.0, 2.0));
                    on_both!(worlds.set_target(20 + entity / 2, target));
                }
                6 => blocked_by = Layers::from_bits(1 + site.choices.below(3)),
                _ => {}
            }
            on_both!(worlds.set_obstacle(id, obstacle));
            for (id, &eye) in (0..2 * OBSERVERS).zip(&eyes) {
                let sight = Sight::cone(360.0, range).with_blocked_by(blocked_by);
                on_both!(worlds.set_observer(id, Observer::new(eye).with_sight(sight.clone())));
            }
            let seen = agree(&mut worlds, round);
            changed += u32::from(std::mem::replace(&mut last, seen) != seen);
        }
    }
    assert!(changed > 5 * rounds, "only {changed} passes saw a change");
}
