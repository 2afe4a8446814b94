using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Tickproof.Mechanics
{
    /// <summary>An agent's rotation, and how it turns.</summary>
    sealed class Facing
    {
        readonly bool classic;
        readonly AgentData data;
        readonly float speed;
        Quaternion rotation;

        public Facing(string rules, AgentData data, float speed)
        {
            classic = rules == "classic";
            this.data = data;
            this.speed = speed;
            rotation = Quaternion.CreateFromAxisAngle(Vector3.UnitY, data.yaw);
        }

        public Vector3 Forward => Vector3.Transform(Vector3.UnitZ, rotation);

        public float Yaw => YawOf(Forward);

        /// <summary>Turns for one step, and says whether the agent is then aligned.</summary>
        public bool TurnToward(Vector3 position, Vector3 target, float dt)
        {
            var way = (target - position).Level();
            if (way == Vector3.Zero) return false;
            var angle = MathF.Abs(MathF.IEEERemainder(YawOf(way) - Yaw, 2 * MathF.PI));
            var share = Share(angle, dt);
            var goal = Quaternion.CreateFromAxisAngle(Vector3.UnitY, YawOf(way));
            rotation = Quaternion.Normalize(Quaternion.Slerp(rotation, goal, share));
            return angle * (1 - share) <= data.aligned_within;
        }

        static float YawOf(Vector3 way) => MathF.Atan2(way.X, way.Z);

        float Share(float angle, float dt)
        {
            if (data.turn_rate > 0) return angle <= data.turn_rate * dt ? 1 : data.turn_rate * dt / angle;
            if (!data.smooth) return 1;
            return classic ? MathF.Min(1, speed * dt * 60) : 1 - MathF.Exp(-speed * dt);
        }
    }

    sealed class Rotation : IMechanic
    {
        readonly Dictionary<int, Facing> agents;

        public Rotation(string rules, Setup setup) =>
            agents = setup.agents.ToDictionary(data => data.id, data => new Facing(rules, data, data.speed));

        public Result Apply(Step step)
        {
            var aligned = new HashSet<int>();
            foreach (var aim in step.aims)
            {
                if (agents[aim.id].TurnToward(aim.position.ToVector(), aim.target.ToVector(), step.dt)) aligned.Add(aim.id);
            }
            var result = new Result();
            foreach (var (id, agent) in agents)
            {
                result.agents.Add(new AgentResult { id = id, yaw = agent.Yaw, aligned = aligned.Contains(id) });
            }
            return result;
        }
    }
}
