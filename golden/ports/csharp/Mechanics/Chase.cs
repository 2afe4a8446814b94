using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Tickproof.Mechanics
{
    /// <summary>Perception, then movement, then rotation.</summary>
    sealed class Chase : IMechanic
    {
        sealed class Agent
        {
            public AgentData Data;
            public Facing Facing;
            public Vector3 Position, Velocity;
        }

        readonly bool classic;
        readonly Dictionary<int, Agent> agents;
        readonly Detection detection;

        public Chase(string rules, Setup setup)
        {
            classic = rules == "classic";
            detection = new Detection("corrected", setup);
            agents = setup.agents.ToDictionary(data => data.id, data => new Agent
            {
                Data = data,
                Facing = new Facing(rules, data, data.turn_speed),
                Position = data.position.ToVector(),
            });
        }

        public Result Apply(Step step)
        {
            foreach (var id in step.remove.Except(agents.Keys)) detection.Remove(id);
            detection.Put(step);
            var result = new Result();
            foreach (var (id, agent) in agents)
            {
                var target = Perceive(agent);
                var order = Array.Find(step.orders, given => given.id == id);
                Move(agent, order?.destination.ToVector() ?? target?.Position, step.dt);
                var aligned = target != null && agent.Facing.TurnToward(agent.Position, target.Position, step.dt);
                result.agents.Add(new AgentResult
                {
                    id = id,
                    position = agent.Position.ToArray(),
                    yaw = agent.Facing.Yaw,
                    chasing = target?.Id ?? -1,
                    aligned = aligned,
                });
            }
            return result;
        }

        /// <summary>The nearest target that an agent sees, or null.</summary>
        Target Perceive(Agent agent)
        {
            var sight = new Sight(agent.Data, agent.Position, agent.Facing.Forward);
            detection.Put(sight);
            return detection.Look(sight.Id).seen
                .Select(id => detection.Targets[id])
                .OrderBy(target => (sight.Toward(target.Position).LengthSquared(), target.Id))
                .FirstOrDefault();
        }

        void Move(Agent agent, Vector3? destination, float dt)
        {
            if (destination == null)
            {
                agent.Velocity = Vector3.Zero;
                return;
            }
            var data = agent.Data;
            var ahead = (destination.Value - agent.Position).Level();
            var wanted = ahead.Length() <= data.stop_radius ? Vector3.Zero : Vector3.Normalize(ahead) * data.move_speed;
            var blend = classic ? data.smoothing : 1 - MathF.Pow(1 - data.smoothing, 60 * dt);
            agent.Velocity = Vector3.Lerp(agent.Velocity, wanted, blend);
            agent.Position += agent.Velocity * dt;
        }
    }
}
