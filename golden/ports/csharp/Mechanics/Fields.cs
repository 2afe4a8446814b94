using System.Linq;
using System.Numerics;

namespace Tickproof.Mechanics
{
    /// <summary>Between the arrays of a request and the types of System.Numerics.</summary>
    static class Fields
    {
        public static Vector3 ToVector(this float[] flat, int index = 0) =>
            new(flat[3 * index], flat[3 * index + 1], flat[3 * index + 2]);

        public static float[] ToArray(this Vector3 v) => new[] { v.X, v.Y, v.Z };

        public static Vector3 Level(this Vector3 v) => new(v.X, 0, v.Z);

        public static int ToMask(this int[] layers) => layers.Aggregate(0, (mask, layer) => mask | 1 << layer);
    }
}
