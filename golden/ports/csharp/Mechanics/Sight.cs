using System;
using System.Linq;
using System.Numerics;

namespace Tickproof.Mechanics
{
    sealed class Target
    {
        public readonly int Id, Layers;
        public readonly Vector3 Position;
        public readonly Vector3[] Points;

        public Target(TargetData data)
        {
            Id = data.id;
            Layers = data.layers.ToMask();
            Position = data.position.ToVector();
            Points = Enumerable.Range(0, data.samples.Length / 3)
                .Select(index => Position + data.samples.ToVector(index))
                .DefaultIfEmpty(Position)
                .ToArray();
        }
    }

    /// <summary>What one observer makes of a target: its area, its line of sight and its cone.</summary>
    sealed class Sight
    {
        readonly ObserverData data;
        readonly Vector3 eye, right, up, forward;

        public Sight(ObserverData data, Vector3 eye, Vector3 facing)
        {
            this.data = data;
            this.eye = eye;
            forward = Vector3.Normalize(Flatten(facing));
            right = forward.Level() == Vector3.Zero ? Vector3.UnitX : Vector3.Normalize(Vector3.Cross(Vector3.UnitY, forward));
            up = Vector3.Cross(forward, right);
        }

        public int Id => data.id;

        public bool Watching => data.watching;

        /// <summary>The way from the eye to a point, as this observer looks at it.</summary>
        public Vector3 Toward(Vector3 point) => Flatten(point - eye);

        public bool InArea(Target target, bool alreadySeen)
        {
            if (target.Id == Id || (target.Layers & data.looks_for.ToMask()) == 0) return false;
            var way = Toward(target.Position);
            var local = new Vector3(Vector3.Dot(way, right), Vector3.Dot(way, up), Vector3.Dot(way, forward));
            local -= Flatten(data.offset.ToVector());
            if (alreadySeen && data.lose_range > 0 && local.Length() <= data.lose_range) return true;
            if (data.area == "sphere") return local.Length() <= data.range;
            var half = data.half_extents.ToVector();
            return Vector3.Clamp(local, -half, half) == local;
        }

        /// <summary>The share of a target's points that are visible, or 0 when too few are.</summary>
        public float Detect(Target target, Obstacles obstacles)
        {
            if (data.close_radius > 0 && Toward(target.Position).Length() <= data.close_radius) return 1;
            var share = (float)target.Points.Count(point => Sees(target, point, obstacles)) / target.Points.Length;
            return share >= data.threshold ? share : 0;
        }

        bool Sees(Target target, Vector3 point, Obstacles obstacles)
        {
            var way = Toward(point);
            var direction = Vector3.Normalize(way);
            // The clamp matters: rounding can take the cosine past -1, and out of a full circle.
            var cosine = Math.Clamp(Vector3.Dot(forward, direction), -1, 1);
            return cosine >= MathF.Cos(data.fov * MathF.PI / 360)
                && obstacles.FirstHit(eye, direction, way.Length(), data.blocked_by.ToMask(), Id, target.Id) == Obstacles.None;
        }

        Vector3 Flatten(Vector3 v) => data.planar ? v.Level() : v;
    }
}
