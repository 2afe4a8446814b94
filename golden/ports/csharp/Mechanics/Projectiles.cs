using System;
using System.Collections.Generic;
using System.Numerics;

namespace Tickproof.Mechanics
{
    /// <summary>Pooled bullets, which cast a ray over each step's flight.</summary>
    sealed class Projectiles : IMechanic
    {
        sealed class Bullet
        {
            public Shot Shot;
            public float Flown;

            public Vector3 Direction => Vector3.Normalize(Shot.direction.ToVector());

            public Vector3 Position => Shot.position.ToVector() + Direction * Flown;
        }

        readonly int capacity;
        readonly Obstacles obstacles = new();
        List<Bullet> bullets = new();

        public Projectiles(Setup setup)
        {
            capacity = setup.capacity;
            obstacles.Put(setup.obstacles);
        }

        public Result Apply(Step step)
        {
            foreach (var id in step.remove) obstacles.Remove(id);
            obstacles.Put(step.obstacles);
            var result = new Result();
            foreach (var shot in step.fire)
            {
                if (bullets.Count < capacity) bullets.Add(new Bullet { Shot = shot });
                else result.dropped.Add(shot.id);
            }
            bullets = bullets.FindAll(bullet => Fly(bullet, step.dt, result));
            return result;
        }

        /// <summary>Flies for one step, notes the outcome, and says whether the bullet flies on.</summary>
        bool Fly(Bullet bullet, float dt, Result result)
        {
            var shot = bullet.Shot;
            var reach = MathF.Min(shot.speed * dt, shot.range - bullet.Flown);
            var obstacle = obstacles.FirstHit(bullet.Position, bullet.Direction, reach);
            bullet.Flown += shot.speed * dt;
            if (obstacle != Obstacles.None)
            {
                result.hits.Add(new Hit { id = shot.id, obstacle = obstacle });
                return false;
            }
            if (bullet.Flown > shot.range)
            {
                result.expired.Add(shot.id);
                return false;
            }
            result.bullets.Add(new BulletResult { id = shot.id, position = bullet.Position.ToArray() });
            return true;
        }
    }
}
