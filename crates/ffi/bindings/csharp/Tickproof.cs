// tickproof for C#: sight and turning, over the native library tickproof_ffi. MIT OR Apache-2.0.
//
// One file, in C# 9, with no unsafe code. In Unity it uses UnityEngine's Vector3 and Quaternion, and
// elsewhere those of System.Numerics. It has been run on .NET, but not inside Unity.

using System;
using System.Runtime.InteropServices;
#if UNITY_5_3_OR_NEWER
using Quaternion = UnityEngine.Quaternion;
using Vector3 = UnityEngine.Vector3;
#else
using Quaternion = System.Numerics.Quaternion;
using Vector3 = System.Numerics.Vector3;
#endif
using static System.Runtime.InteropServices.MemoryMarshal;
using static Tickproof.Native;

namespace Tickproof
{
    /// <summary>The mechanic as the tutorials published it, or without their defects.</summary>
    public enum Rules { Classic = 1, Corrected }

    /// <summary>The axes that every position, direction, rotation and yaw is in.</summary>
    public enum Frame { Blender = 1, Unity, Godot, Bevy, Gltf, Unreal }

    /// <summary>Why a call was refused.</summary>
    public enum Status { Ok, Value, UnknownId, DuplicateId, Pointer, StructSize, TooSmall, Busy, System, Internal }

    /// <summary>The space in which an observer looks for targets.</summary>
    public enum Area { Sphere, Box }

    /// <summary>What changed between an observer and a target.</summary>
    public enum EventKind { Gained, Lost, Forgotten }

    /// <summary>Why a target is or is not seen.</summary>
    public enum Reason { Detected, Itself, NotWatching, OtherLayer, OutOfArea, Blocked, OutsideCone, BelowThreshold }

    /// <summary>A refused call, which has changed nothing.</summary>
    public sealed class TickproofException : Exception
    {
        public Status Status { get; }

        internal TickproofException(Status status, string message) : base(message) => Status = status;
    }

    /// <summary>All of an observer but its pose. Start from <see cref="Default"/>.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Sight
    {
        nuint size;
        /// <summary>The cone's full width in degrees.</summary>
        public float Fov;
        public Area Area;
        /// <summary>The radius of a sphere area.</summary>
        public float Range;
        /// <summary>Half the size of a box area, along the observer's own axes.</summary>
        public Vector3 HalfExtents;
        /// <summary>Moves the area, not the eye or the cone, along the observer's own axes.</summary>
        public Vector3 Offset;
        uint watching;
        /// <summary>A target already seen stays in the area within this distance. 0 is off.</summary>
        public float LoseRange;
        /// <summary>A target this near is seen whatever the cone and the walls. 0 is off.</summary>
        public float CloseRadius;
        uint planar;
        /// <summary>Seconds for which a lost target is remembered. -1 is off.</summary>
        public float Memory;
        /// <summary>The layer mask of the targets that it looks for.</summary>
        public int LooksFor;
        /// <summary>The layer mask of the obstacles that block its sight.</summary>
        public int BlockedBy;
        /// <summary>The share of a target's sample points that must be visible.</summary>
        public float Threshold;
        /// <summary>Seconds between checks. 0 is every pass.</summary>
        public float Interval;
        IntPtr contains, user;

        /// <summary>An observer that is not watching checks nothing.</summary>
        public bool Watching { readonly get => watching != 0; set => watching = value ? 1u : 0u; }

        /// <summary>Ignores height.</summary>
        public bool Planar { readonly get => planar != 0; set => planar = value ? 1u : 0u; }

        /// <summary>A 90 degree cone of 12 m, with every option off.</summary>
        public static Sight Default
        {
            get { Check(tkp_sight_init(out Sight sight, SizeOf<Sight>())); return sight; }
        }
    }

    /// <summary>How quickly an agent comes to face its aim. Start from <see cref="Default"/>.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Turning
    {
        nuint size;
        /// <summary>How quickly the remaining angle shrinks.</summary>
        public float Speed;
        uint smooth;
        /// <summary>Radians a second, in place of Speed and Smooth. 0 is off.</summary>
        public float TurnRate;
        /// <summary>The agent is aligned with at most this many radians to go. -1 is never.</summary>
        public float AlignedWithin;

        /// <summary>When false, the agent faces its aim at once.</summary>
        public bool Smooth { readonly get => smooth != 0; set => smooth = value ? 1u : 0u; }

        /// <summary>Smooth, at speed 8.</summary>
        public static Turning Default
        {
            get { Check(tkp_turning_init(out Turning turning, SizeOf<Turning>())); return turning; }
        }
    }

    /// <summary>Something that changed in the last pass.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct SightEvent { public int Observer, Target; public EventKind Kind; }

    /// <summary>A target that is seen, and the share of its sample points that is visible.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Sighting { public int Observer, Target; public float Share; }

    /// <summary>A target in an observer's area.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Pair { public int Observer, Target; }

    /// <summary>Where a target was last seen, and how many seconds ago.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct LastSeen { public int Observer, Target; public Vector3 Position; public float Age; }

    /// <summary>What a check of one pair finds. Obstacle is -1 unless the target is blocked.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Verdict { public Reason Reason; public int Obstacle; public float Share; }

    /// <summary>Where an agent faces, in radians.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Facing
    {
        public float Yaw;
        readonly uint aligned;

        public readonly bool Aligned => aligned != 0;
    }

    /// <summary>Worker threads that any number of worlds can share.</summary>
    public sealed class Threads : IDisposable
    {
        internal readonly ThreadsHandle Handle;

        /// <summary>Starts so many threads, or with 0 one for each core.</summary>
        public Threads(int count = 0) => Check(tkp_threads_create((nuint)count, out Handle));

        /// <summary>The threads end once no world uses them either.</summary>
        public void Dispose() => Handle.Dispose();
    }

    /// <summary>
    /// Who sees whom. Use it from one thread at a time. A span that a method returns lasts until that
    /// method is called again, so a steady frame makes no garbage.
    /// </summary>
    public sealed class Detection : IDisposable
    {
        /// <summary>In place of an observer's id, for the results of all.</summary>
        public const int Everyone = -2;

        readonly DetectionHandle world;
        SightEvent[] events = new SightEvent[16];
        Sighting[] sightings = new Sighting[16];
        Pair[] pairs = new Pair[16];
        LastSeen[] memories = new LastSeen[16];

        public Detection(Rules rules, Frame frame) => Check(tkp_detection_create(rules, frame, out world));

        public void Dispose() => world.Dispose();

        /// <summary>Adds an observer, or changes one, which keeps what it has seen.</summary>
        public void SetObserver(int id, Vector3 eye, Vector3 forward, in Sight sight) =>
            Check(tkp_detection_set_observer(world, id, eye, forward, sight));

        /// <summary>Changes what an observer can see, keeping its pose.</summary>
        public void SetSight(int id, in Sight sight) => Check(tkp_detection_set_sight(world, id, sight));

        /// <summary>Adds a target, or changes one. Samples are offsets from its position.</summary>
        public void SetTarget(int id, Vector3 position, int layers = 1, Vector3[] samples = null)
        {
            using var pinned = new Pinned(samples);
            Check(tkp_target_init(out Target target, SizeOf<Target>()));
            (target.Position, target.Layers) = (position, layers);
            (target.Samples, target.SampleCount) = (pinned.Address, pinned.Count);
            Check(tkp_detection_set_target(world, id, target));
        }

        /// <summary>Adds a box obstacle, or moves one.</summary>
        public void SetBox(int id, Vector3 center, Vector3 halfExtents, Quaternion? rotation = null, int layers = 1)
        {
            Obstacle box = Obstacle.Of(Shape.Box, layers);
            (box.Center, box.HalfExtents, box.Rotation) = (center, halfExtents, rotation ?? box.Rotation);
            Check(tkp_detection_set_obstacle(world, id, box));
        }

        /// <summary>Adds a sphere obstacle, or moves one.</summary>
        public void SetSphere(int id, Vector3 center, float radius, int layers = 1)
        {
            Obstacle sphere = Obstacle.Of(Shape.Sphere, layers);
            (sphere.Center, sphere.Radius) = (center, radius);
            Check(tkp_detection_set_obstacle(world, id, sphere));
        }

        /// <summary>Adds a capsule obstacle around the axis from a to b, or moves one.</summary>
        public void SetCapsule(int id, Vector3 a, Vector3 b, float radius, int layers = 1)
        {
            Obstacle capsule = Obstacle.Of(Shape.Capsule, layers);
            (capsule.A, capsule.B, capsule.Radius) = (a, b, radius);
            Check(tkp_detection_set_obstacle(world, id, capsule));
        }

        /// <summary>Adds a copy of a mesh, in world space, with three indices for each triangle.</summary>
        public void SetMesh(int id, Vector3[] vertices, int[] indices, int layers = 1)
        {
            using Pinned points = new Pinned(vertices), corners = new Pinned(indices);
            Obstacle mesh = Obstacle.Of(Shape.Mesh, layers);
            (mesh.Vertices, mesh.VertexCount) = (points.Address, points.Count);
            (mesh.Indices, mesh.IndexCount) = (corners.Address, corners.Count);
            Check(tkp_detection_set_obstacle(world, id, mesh));
        }

        /// <summary>Removes an entity's observer, target and obstacle. An unknown id is ignored.</summary>
        public void Remove(int id) => Check(tkp_detection_remove(world, id, 1));

        /// <summary>Removes only an entity's observer.</summary>
        public void RemoveObserver(int id) => Check(tkp_detection_remove_observers(world, id, 1));

        /// <summary>Removes only an entity's target.</summary>
        public void RemoveTarget(int id) => Check(tkp_detection_remove_targets(world, id, 1));

        /// <summary>Removes only an entity's obstacle.</summary>
        public void RemoveObstacle(int id) => Check(tkp_detection_remove_obstacles(world, id, 1));

        /// <summary>Gives each listed observer an eye position and a forward direction.</summary>
        public void MoveObservers(ReadOnlySpan<int> ids, ReadOnlySpan<Vector3> eyes, ReadOnlySpan<Vector3> forwards) =>
            Check(tkp_detection_move_observers(
                world, GetReference(ids), For(ids, eyes), For(ids, forwards), (nuint)ids.Length));

        /// <summary>Gives each listed target a position.</summary>
        public void MoveTargets(ReadOnlySpan<int> ids, ReadOnlySpan<Vector3> positions) =>
            Check(tkp_detection_move_targets(world, GetReference(ids), For(ids, positions), (nuint)ids.Length));

        /// <summary>Checks every pair once, so many seconds after the last pass.</summary>
        public void Pass(float dt) => Check(tkp_detection_pass(world, dt));

        /// <summary>What was gained, lost and forgotten in the last pass.</summary>
        public ReadOnlySpan<SightEvent> Events()
        {
            nuint count;
            while (Grew(tkp_detection_events(world, ref events[0], (nuint)events.Length, out count), count, ref events)) { }
            return events.AsSpan(0, (int)count);
        }

        /// <summary>What is seen now.</summary>
        public ReadOnlySpan<Sighting> Seen(int observer = Everyone)
        {
            nuint count;
            while (Grew(tkp_detection_seen(world, observer, ref sightings[0], (nuint)sightings.Length, out count), count, ref sightings)) { }
            return sightings.AsSpan(0, (int)count);
        }

        /// <summary>What is out of sight but not yet forgotten.</summary>
        public ReadOnlySpan<LastSeen> Remembered(int observer = Everyone)
        {
            nuint count;
            while (Grew(tkp_detection_remembered(world, observer, ref memories[0], (nuint)memories.Length, out count), count, ref memories)) { }
            return memories.AsSpan(0, (int)count);
        }

        /// <summary>What is in the area, seen or not. It needs <see cref="TrackInArea"/>.</summary>
        public ReadOnlySpan<Pair> InArea(int observer = Everyone)
        {
            nuint count;
            while (Grew(tkp_detection_in_area(world, observer, ref pairs[0], (nuint)pairs.Length, out count), count, ref pairs)) { }
            return pairs.AsSpan(0, (int)count);
        }

        /// <summary>Why a target is or is not seen now, and behind what.</summary>
        public Verdict Explain(int observer, int target)
        {
            Check(tkp_detection_explain(world, observer, target, out Verdict verdict));
            return verdict;
        }

        /// <summary>Limits each pass to so many pairs, or with null checks them all.</summary>
        public void SetBudget(int? pairs) => Check(tkp_detection_set_budget(world, pairs ?? -1));

        /// <summary>Makes later passes keep what <see cref="InArea"/> gives, which costs time.</summary>
        public void TrackInArea(bool on) => Check(tkp_detection_track_in_area(world, on ? 1u : 0u));

        /// <summary>Indexes the obstacles now, on a loading screen say, and not in the next pass.</summary>
        public void Prepare() => Check(tkp_detection_prepare(world));

        /// <summary>Runs later passes on these threads, or with null on the caller's.</summary>
        public void SetThreads(Threads threads) =>
            Check(tkp_detection_set_threads(world, threads?.Handle ?? ThreadsHandle.None));
    }

    /// <summary>Agents that turn about the up axis to face points.</summary>
    public sealed class Rotation : IDisposable
    {
        readonly RotationHandle world;

        public Rotation(Rules rules, Frame frame) => Check(tkp_rotation_create(rules, frame, out world));

        public void Dispose() => world.Dispose();

        /// <summary>Adds an agent, or replaces one. Yaw is in radians.</summary>
        public void SetAgent(int id, float yaw, in Turning turning) =>
            Check(tkp_rotation_set_agent(world, id, yaw, turning));

        /// <summary>Changes how an agent turns, keeping its yaw.</summary>
        public void SetTurning(int id, in Turning turning) => Check(tkp_rotation_set_turning(world, id, turning));

        /// <summary>Removes an agent. An unknown id is ignored.</summary>
        public void Remove(int id) => Check(tkp_rotation_remove(world, id, 1));

        /// <summary>Turns each listed agent, which stands at its position, toward its target.</summary>
        public void Step(float dt, ReadOnlySpan<int> ids, ReadOnlySpan<Vector3> positions, ReadOnlySpan<Vector3> targets) =>
            Check(tkp_rotation_step(
                world, dt, GetReference(ids), For(ids, positions), For(ids, targets), (nuint)ids.Length));

        /// <summary>Writes where each listed agent faces to the same place of facings.</summary>
        public void GetAgents(ReadOnlySpan<int> ids, Span<Facing> facings) =>
            Check(tkp_rotation_get_agents(world, GetReference(ids), ref For<Facing>(ids, facings), (nuint)ids.Length));
    }

    /// <summary>The functions of tickproof.h, and what calling them safely takes.</summary>
    static class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "tickproof_ffi";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

        internal static void Check(Status status)
        {
            if (status != Status.Ok) throw new TickproofException(status, Marshal.PtrToStringUTF8(tkp_last_error()));
        }

        /// <summary>Enlarges a list that was too small, and says whether to ask again.</summary>
        internal static bool Grew<T>(Status status, nuint count, ref T[] list)
        {
            if (status == Status.TooSmall) list = new T[checked((int)(count + count / 2))];
            else Check(status);
            return status == Status.TooSmall;
        }

        /// <summary>The start of a span that must have an entry for each id.</summary>
        internal static ref T For<T>(ReadOnlySpan<int> ids, ReadOnlySpan<T> entries)
        {
            if (entries.Length != ids.Length) throw new ArgumentException($"{entries.Length} entries for {ids.Length} ids");
            return ref GetReference(entries);
        }

        internal static nuint SizeOf<T>() => (nuint)Marshal.SizeOf<T>();

        /// <summary>Holds an array still while a struct points at it.</summary>
        internal readonly struct Pinned : IDisposable
        {
            readonly GCHandle handle;
            public readonly IntPtr Address;
            public readonly nuint Count;

            public Pinned(Array array)
            {
                handle = GCHandle.Alloc(array, GCHandleType.Pinned);
                (Address, Count) = (handle.AddrOfPinnedObject(), (nuint)(array?.Length ?? 0));
            }

            public void Dispose() => handle.Free();
        }

        internal abstract class Handle : SafeHandle
        {
            protected Handle() : base(IntPtr.Zero, true) { }

            public override bool IsInvalid => handle == IntPtr.Zero;
        }

        // The marshaller calls these constructors, so they are public.
        internal sealed class ThreadsHandle : Handle
        {
            public static readonly ThreadsHandle None = new ThreadsHandle();

            public ThreadsHandle() { }

            protected override bool ReleaseHandle() => tkp_threads_destroy(handle) == Status.Ok;
        }

        internal sealed class DetectionHandle : Handle
        {
            public DetectionHandle() { }

            protected override bool ReleaseHandle() => tkp_detection_destroy(handle) == Status.Ok;
        }

        internal sealed class RotationHandle : Handle
        {
            public RotationHandle() { }

            protected override bool ReleaseHandle() => tkp_rotation_destroy(handle) == Status.Ok;
        }

        internal enum Shape { Box, Sphere, Capsule, Mesh }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Obstacle
        {
            nuint size;
            Shape shape;
            int layers;
            public Vector3 Center, HalfExtents;
            public Quaternion Rotation;
            public Vector3 A, B;
            public float Radius;
            public IntPtr Vertices;
            public nuint VertexCount;
            public IntPtr Indices;
            public nuint IndexCount;

            public static Obstacle Of(Shape shape, int layers)
            {
                Check(tkp_obstacle_init(out Obstacle obstacle, SizeOf<Obstacle>()));
                (obstacle.shape, obstacle.layers) = (shape, layers);
                return obstacle;
            }
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Target
        {
            nuint size;
            public Vector3 Position;
            public int Layers;
            public IntPtr Samples;
            public nuint SampleCount;
        }

        [DllImport(Library, CallingConvention = C)]
        static extern IntPtr tkp_last_error();
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_sight_init(out Sight sight, nuint size);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_turning_init(out Turning turning, nuint size);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_target_init(out Target target, nuint size);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_obstacle_init(out Obstacle obstacle, nuint size);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_threads_create(nuint count, out ThreadsHandle threads);
        [DllImport(Library, CallingConvention = C)]
        static extern Status tkp_threads_destroy(IntPtr threads);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_create(Rules rules, Frame frame, out DetectionHandle world);
        [DllImport(Library, CallingConvention = C)]
        static extern Status tkp_detection_destroy(IntPtr world);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_set_observer(DetectionHandle world, int id, Vector3 position, Vector3 forward, in Sight sight);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_set_sight(DetectionHandle world, int id, in Sight sight);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_set_target(DetectionHandle world, int id, in Target target);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_set_obstacle(DetectionHandle world, int id, in Obstacle obstacle);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_remove(DetectionHandle world, in int ids, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_remove_observers(DetectionHandle world, in int ids, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_remove_targets(DetectionHandle world, in int ids, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_remove_obstacles(DetectionHandle world, in int ids, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_move_observers(DetectionHandle world, in int ids, in Vector3 positions, in Vector3 forwards, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_move_targets(DetectionHandle world, in int ids, in Vector3 positions, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_pass(DetectionHandle world, float dt);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_events(DetectionHandle world, ref SightEvent list, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_seen(DetectionHandle world, int observer, ref Sighting list, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_remembered(DetectionHandle world, int observer, ref LastSeen list, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_in_area(DetectionHandle world, int observer, ref Pair list, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_explain(DetectionHandle world, int observer, int target, out Verdict verdict);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_set_budget(DetectionHandle world, int pairs);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_track_in_area(DetectionHandle world, uint on);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_prepare(DetectionHandle world);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_detection_set_threads(DetectionHandle world, ThreadsHandle threads);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_rotation_create(Rules rules, Frame frame, out RotationHandle world);
        [DllImport(Library, CallingConvention = C)]
        static extern Status tkp_rotation_destroy(IntPtr world);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_rotation_set_agent(RotationHandle world, int id, float yaw, in Turning turning);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_rotation_set_turning(RotationHandle world, int id, in Turning turning);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_rotation_remove(RotationHandle world, in int ids, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_rotation_step(RotationHandle world, float dt, in int ids, in Vector3 positions, in Vector3 targets, nuint count);
        [DllImport(Library, CallingConvention = C)]
        internal static extern Status tkp_rotation_get_agents(RotationHandle world, in int ids, ref Facing facings, nuint count);
    }
}
