// What tickproof sends. Unity's JsonUtility reads only public fields of [Serializable] classes, and
// knows no subclasses, so one Setup and one Step serve every mechanic. A field that belongs to
// another mechanic, or to a feature that the case does not use, keeps the value given here.

using System;

namespace Tickproof
{
    [Serializable]
    public class Request
    {
        public string type, mechanic, rules;
        public int seq;
        public Setup setup;
        public Step[] steps = { };
    }

    /// <summary>The entities that a setup or a step adds, or replaces whole.</summary>
    [Serializable]
    public class Entities
    {
        public ObserverData[] observers = { };
        public TargetData[] targets = { };
        public ObstacleData[] obstacles = { };
    }

    [Serializable]
    public class Setup : Entities
    {
        // Detection and chase
        public int budget = -1;
        // Rotation and chase
        public AgentData[] agents = { };
        // Pool and projectiles
        public int capacity;
        // Spawner
        public int points;
        public float delay, interval;
        public int[] draws = { };
        // Collision
        public int tile;
        public string[] map = { }, solid_edges = { };
        public BodyData[] bodies = { };
        public bool report_struck;
    }

    [Serializable]
    public class Step : Entities
    {
        public float dt;
        public int[] remove = { };
        // Detection
        public Question[] explain = { };
        // Rotation
        public Aim[] aims = { };
        // Pool
        public string op;
        public int ticket;
        // Spawner
        public int[] hit = { };
        // Projectiles
        public Shot[] fire = { };
        // Collision
        public TileEdit[] tiles = { };
        public Move[] moves = { };
        // Chase
        public Order[] orders = { };
    }

    [Serializable]
    public class ObserverData
    {
        public int id;
        public float[] position, forward, half_extents, offset = { 0, 0, 0 };
        public float fov, range;
        public string area = "sphere";
        public bool watching = true;
        // Optional features
        public float lose_range, close_radius, threshold, interval, memory = -1;
        public bool planar;
        public int[] looks_for = { 0 }, blocked_by = { 0 };
    }

    /// <summary>An agent of rotation, or of chase, where it is an observer too.</summary>
    [Serializable]
    public class AgentData : ObserverData
    {
        public float yaw;
        public bool smooth;
        // Rotation
        public float speed;
        // Chase
        public float turn_speed, move_speed, stop_radius, smoothing;
        // Optional features
        public float turn_rate, aligned_within = -1;
    }

    [Serializable]
    public class TargetData
    {
        public int id;
        public float[] position;
        // Optional features
        public float[] samples = { };
        public int[] layers = { 0 };
    }

    [Serializable]
    public class ObstacleData
    {
        public int id;
        public string shape;
        public float[] center, half_extents, rotation, a, b, vertices;
        public int[] indices;
        public float radius;
        // Optional features
        public int[] layers = { 0 };
    }

    [Serializable]
    public class BodyData
    {
        public int id;
        public float x, y;
        public bool big;
        // Optional features
        public float width, height;
    }

    [Serializable]
    public class Move
    {
        public int id;
        public string resize;
        public float dx, dy;
        // Optional features
        public float width, height;
        public bool drop;
    }

    [Serializable]
    public class Question { public int observer, target; }

    [Serializable]
    public class Aim { public int id; public float[] position, target; }

    [Serializable]
    public class Shot { public int id; public float[] position, direction; public float speed, range; }

    [Serializable]
    public class TileEdit { public int column, row; public string tile; }

    [Serializable]
    public class Order { public int id; public float[] destination; }
}
