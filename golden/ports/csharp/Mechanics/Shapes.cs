// .NET has no physics, so these stand in for Unity's colliders. Like those, they are hit only from
// outside, and only on front faces.

using System;
using System.Numerics;

namespace Tickproof.Mechanics
{
    abstract class Shape
    {
        protected const float Miss = float.PositiveInfinity;

        /// <summary>How far along a unit direction the shape is entered, or infinity.</summary>
        public abstract float Raycast(Vector3 origin, Vector3 direction);

        public static Shape From(ObstacleData data) => data.shape switch
        {
            "box" => new Box(data),
            "mesh" => new Mesh(data),
            "sphere" => new Capsule(data.center.ToVector(), data.center.ToVector(), data.radius),
            "capsule" => new Capsule(data.a.ToVector(), data.b.ToVector(), data.radius),
            _ => throw new ArgumentException($"no obstacle of shape {data.shape}"),
        };
    }

    sealed class Box : Shape
    {
        readonly Vector3 center;
        readonly float[] halfExtents;
        readonly Quaternion toLocal;

        public Box(ObstacleData data)
        {
            var q = data.rotation;
            center = data.center.ToVector();
            halfExtents = data.half_extents;
            toLocal = Quaternion.Conjugate(Quaternion.Normalize(new Quaternion(q[0], q[1], q[2], q[3])));
        }

        public override float Raycast(Vector3 origin, Vector3 direction)
        {
            var start = Vector3.Transform(origin - center, toLocal).ToArray();
            var way = Vector3.Transform(direction, toLocal).ToArray();
            float enter = -Miss, leave = Miss;
            for (var axis = 0; axis < 3; axis++)
            {
                var back = (-halfExtents[axis] - start[axis]) / way[axis];
                var front = (halfExtents[axis] - start[axis]) / way[axis];
                enter = MathF.Max(enter, MathF.Min(back, front));
                leave = MathF.Min(leave, MathF.Max(back, front));
            }
            return 0 <= enter && enter <= leave ? enter : Miss;
        }
    }

    sealed class Mesh : Shape
    {
        readonly Vector3[] corners;

        public Mesh(ObstacleData data) => corners = Array.ConvertAll(data.indices, index => data.vertices.ToVector(index));

        public override float Raycast(Vector3 origin, Vector3 direction)
        {
            var nearest = Miss;
            for (var i = 0; i < corners.Length; i += 3)
            {
                // Möller and Trumbore's test.
                Vector3 ab = corners[i + 1] - corners[i], ac = corners[i + 2] - corners[i], offset = origin - corners[i];
                Vector3 p = Vector3.Cross(direction, ac), q = Vector3.Cross(offset, ab);
                float facing = Vector3.Dot(ab, p), u = Vector3.Dot(offset, p), v = Vector3.Dot(direction, q);
                if (facing <= 0 || u < 0 || v < 0 || u + v > facing) continue;
                var distance = Vector3.Dot(ac, q) / facing;
                if (distance >= 0) nearest = MathF.Min(nearest, distance);
            }
            return nearest;
        }
    }

    /// <summary>A sphere is a capsule whose ends are the same.</summary>
    sealed class Capsule : Shape
    {
        readonly Vector3 a, b;
        readonly float radius;

        public Capsule(Vector3 a, Vector3 b, float radius) => (this.a, this.b, this.radius) = (a, b, radius);

        public override float Raycast(Vector3 origin, Vector3 direction)
        {
            var enter = MathF.Min(Enter(a - origin, direction), Enter(b - origin, direction));
            if (a != b)
            {
                // Seen along its axis, the cylinder is a circle.
                var axis = Vector3.Normalize(b - a);
                var side = Enter(Vector3.Cross(a - origin, axis), Vector3.Cross(direction, axis));
                var along = Vector3.Dot(origin + direction * side - a, axis);
                if (0 <= along && along <= Vector3.Distance(a, b)) enter = MathF.Min(enter, side);
            }
            return enter >= 0 ? enter : Miss;
        }

        /// <summary>Where a line first comes within the radius of a point. The cross product keeps f32 accurate far away.</summary>
        float Enter(Vector3 toCenter, Vector3 way)
        {
            var size = way.LengthSquared();
            var discriminant = radius * radius * size - Vector3.Cross(toCenter, way).LengthSquared();
            return discriminant > 0 ? (Vector3.Dot(toCenter, way) - MathF.Sqrt(discriminant)) / size : Miss;
        }
    }
}
