//! Pooled guards that spawn, see, chase, turn and shoot.
//!
//! ```text
//! cargo run -p tickproof-fast --example guards
//! ```

use tickproof_fast::chase::{Agent, Chase, Movement};
use tickproof_fast::detection::{Sight, Target};
use tickproof_fast::glam::{Vec3, vec3};
use tickproof_fast::pool::Handle;
use tickproof_fast::projectiles::{Projectiles, Shot};
use tickproof_fast::rotation::{Turning, quat_to_yaw, yaw_to_quat};
use tickproof_fast::spawner::{Pose, Spawned, Spawner, Timer};
use tickproof_fast::{Error, Id, Obstacle, Rules};

const DT: f32 = 1.0 / 60.0;
const RELOAD_SECONDS: f32 = 1.5;
// A guard's id is its slot in the spawner, so these start above the slots.
const PLAYER: Id = 100;
const WALL: Id = 101;

/// What the game keeps for each pooled guard.
#[derive(Clone, Copy)]
struct Guard {
    life: Handle,
    reloaded_at: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Event {
    Spawns(Id),
    Sees(Id),
    Fires(Id),
    Falls(Id),
    BulletHits(Id),
}

struct Game {
    time: f32,
    posts: Spawner,
    guards: [Option<Guard>; 2],
    world: Chase,
    bullets: Projectiles,
    next_bullet: Id,
    log: Vec<(f32, Event)>,
}

impl Game {
    fn new() -> Result<Self, Error> {
        let posts = [(-1.0, 0.0), (1.0, 0.3)]
            .map(|(x, yaw)| Pose::new(vec3(x, 0.0, 1.5)).with_rotation(yaw_to_quat(yaw)));
        let mut game = Self {
            time: 0.0,
            posts: Spawner::new(Rules::Corrected, &posts, Timer::new(4.0, 4.0))?,
            guards: [None; 2],
            world: Chase::new(Rules::Corrected),
            bullets: Projectiles::new(32)?,
            next_bullet: 0,
            log: Vec::new(),
        };
        let wall = Obstacle::cuboid(vec3(0.0, -12.0, 1.5), vec3(3.0, 0.25, 1.5));
        game.world.set_obstacle(WALL, wall.clone())?;
        game.bullets.set_obstacle(WALL, wall)?;
        game.world.set_target(PLAYER, Target::new(Vec3::ZERO))?;
        for spawned in Vec::from_iter(game.posts.iter()) {
            game.enlist(spawned)?;
        }
        Ok(game)
    }

    fn enlist(&mut self, Spawned { handle, pose, .. }: Spawned) -> Result<(), Error> {
        let id = handle.slot() as Id;
        let agent = Agent::new(pose.position)
            .with_yaw(quat_to_yaw(pose.rotation).unwrap_or(0.0))
            .with_sight(Sight::cone(110.0, 20.0).with_memory(3.0))
            .with_movement(Movement::default().with_move_speed(2.5).with_stop_radius(6.0))
            .with_turning(Turning::default().with_turn_rate(2.0).with_aligned_within(0.02));
        self.world.set_agent(id, agent)?;
        self.guards[handle.slot()] = Some(Guard { life: handle, reloaded_at: 0.0 });
        self.log.push((self.time, Event::Spawns(id)));
        Ok(())
    }

    fn strike_down(&mut self, id: Id) {
        if let Some(guard) = self.guards[id as usize].take() {
            self.posts.despawn(guard.life);
            self.world.remove_agent(id);
            self.log.push((self.time, Event::Falls(id)));
        }
    }

    fn frame(&mut self, player: Vec3) -> Result<(), Error> {
        self.time += DT;
        // A game would pass its random numbers here.
        for spawned in self.posts.step(DT, |firing| firing as u32)?.to_vec() {
            self.enlist(spawned)?;
        }

        self.world.move_targets(&[PLAYER], &[player])?;
        self.world.step(DT, &[], &[])?;
        for (id, report) in self.world.perception().changes() {
            if report.gained().contains(&PLAYER) {
                self.log.push((self.time, Event::Sees(id)));
            }
        }

        self.open_fire()?;
        self.bullets.set_obstacle(PLAYER, Obstacle::sphere(player, 0.5))?;
        for hit in self.bullets.step(DT)?.hits() {
            self.log.push((self.time, Event::BulletHits(hit.obstacle)));
        }
        Ok(())
    }

    /// A guard fires straight ahead, once it has turned to face a target that it sees.
    fn open_fire(&mut self) -> Result<(), Error> {
        for (id, state) in self.world.agents() {
            let Some(guard) = &mut self.guards[id as usize] else { continue };
            if state.chasing.is_some() && state.aligned && self.time >= guard.reloaded_at {
                let ahead = yaw_to_quat(state.yaw) * Vec3::NEG_Y;
                if self
                    .bullets
                    .fire(self.next_bullet, Shot::new(state.position, ahead, 60.0, 30.0))?
                {
                    self.next_bullet += 1;
                    guard.reloaded_at = self.time + RELOAD_SECONDS;
                    self.log.push((self.time, Event::Fires(id)));
                }
            }
        }
        Ok(())
    }

    fn times_of(&self, wanted: Event) -> Vec<f32> {
        self.log.iter().filter(|(_, event)| *event == wanted).map(|&(time, _)| time).collect()
    }
}

fn main() -> Result<(), Error> {
    let mut game = Game::new()?;
    // The player waits behind the wall for a second, runs into the open, and fells guard 0.
    let player_at = |time: f32| vec3((4.0 * (time - 1.0)).clamp(0.0, 8.0), -14.0, 1.5);
    for frame in 0..10 * 60 {
        game.frame(player_at(game.time))?;
        if frame == 5 * 60 {
            game.strike_down(0);
        }
    }
    for (time, event) in &game.log {
        println!("{time:5.2} s  {event:?}");
    }

    for guard in [0, 1] {
        let (sees, fires) = (game.times_of(Event::Sees(guard)), game.times_of(Event::Fires(guard)));
        assert!(sees[0] > 1.5, "the wall hides the player at first");
        assert!(fires[0] > sees[0], "a guard turns before it fires");
    }
    let survivor = game.world.agent(1).expect("guard 1 never fell");
    assert!(survivor.position.distance(player_at(game.time)) < 6.0, "it closes to its stop radius");
    assert!(game.times_of(Event::BulletHits(PLAYER)).len() >= 4, "one who stands still is hit");
    let spawns = game.times_of(Event::Spawns(0));
    assert!(spawns.len() == 2 && (spawns[1] - 8.0).abs() < 0.05, "the timer reuses the free slot");
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
