using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Tickproof.Mechanics
{
    /// <summary>The obstacles of a case, and rays cast among them.</summary>
    sealed class Obstacles
    {
        public const int None = -1;

        readonly Dictionary<int, (Shape shape, int layers)> byId = new();

        public void Remove(int id) => byId.Remove(id);

        public void Put(ObstacleData[] obstacles)
        {
            foreach (var data in obstacles) byId[data.id] = (Shape.From(data), data.layers.ToMask());
        }

        /// <summary>The id of the first obstacle within a distance along a unit direction, or None.</summary>
        public int FirstHit(Vector3 origin, Vector3 direction, float distance, int mask = ~0, params int[] ignored)
        {
            var first = None;
            foreach (var (id, (shape, layers)) in byId)
            {
                if ((layers & mask) == 0 || ignored.Contains(id)) continue;
                var hit = shape.Raycast(origin, direction);
                if (hit < distance) (first, distance) = (id, hit);
            }
            return first;
        }
    }
}
