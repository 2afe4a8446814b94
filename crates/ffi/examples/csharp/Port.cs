using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Text.Json;
using System.Text.Json.Nodes;
using Tickproof;

/// <summary>A port that hands detection and rotation cases to the binding, in Unity's frame.</summary>
static class Port
{
    static readonly string[] Features =
    {
        "mesh", "sphere", "capsule", "box-area", "lose-range", "close-radius", "planar", "memory",
        "layers", "samples", "interval", "budget", "explain", "turn-rate", "aligned",
    };

    public static void Run()
    {
        while (Console.ReadLine() is string line)
        {
            JsonNode request = JsonNode.Parse(line);
            var reply = new Dictionary<string, object> { ["tickproof"] = 1, ["type"] = "reply" };
            if ((string)request["type"] == "hello")
            {
                (reply["name"], reply["frame"]) = ("C# on tickproof-ffi", "unity");
                (reply["supports"], reply["features"]) = (new[] { "detection", "rotation" }, Features);
            }
            else
            {
                reply["seq"] = (int)request["seq"];
                try { reply["results"] = RunCase(request); }
                catch (TickproofException refusal) { reply["error"] = refusal.Message; }
            }
            Console.WriteLine(JsonSerializer.Serialize(reply));
        }
    }

    static List<object> RunCase(JsonNode request)
    {
        Rules rules = (string)request["rules"] == "classic" ? Rules.Classic : Rules.Corrected;
        var (setup, steps) = (request["setup"], request["steps"].AsArray());
        bool detection = (string)request["mechanic"] == "detection";
        return (detection ? RunDetection(rules, setup, steps) : RunRotation(rules, setup, steps)).ToList();
    }

    static IEnumerable<object> RunDetection(Rules rules, JsonNode setup, JsonArray steps)
    {
        using var world = new Detection(rules, Frame.Unity);
        world.TrackInArea(true);
        world.SetBudget((int?)setup["budget"]);
        var observers = new HashSet<int>();
        Place(world, setup, observers);
        foreach (JsonNode step in steps)
        {
            foreach (int id in step["remove"].AsArray().GetValues<int>())
            {
                world.Remove(id);
                observers.Remove(id);
            }
            Place(world, step, observers);
            world.Pass((float)step["dt"]);
            ILookup<int, SightEvent> events = world.Events().ToArray().ToLookup(change => change.Observer);
            yield return new
            {
                observers = observers.Select(id => Report(world, id, events[id])).ToArray(),
                explanations = step["explain"]?.AsArray().Select(pair => Explain(world, pair)).ToArray()
                    ?? Array.Empty<object>(),
            };
        }
    }

    static void Place(Detection world, JsonNode changes, HashSet<int> observers)
    {
        foreach (JsonNode json in changes["observers"].AsArray())
        {
            world.SetObserver((int)json["id"], Point(json["position"]), Point(json["forward"]), SightOf(json));
            observers.Add((int)json["id"]);
        }
        foreach (JsonNode json in changes["targets"].AsArray())
        {
            world.SetTarget((int)json["id"], Point(json["position"]), Mask(json["layers"]) ?? 1, Points(json["samples"]));
        }
        foreach (JsonNode json in changes["obstacles"].AsArray())
        {
            var (id, layers) = ((int)json["id"], Mask(json["layers"]) ?? 1);
            switch ((string)json["shape"])
            {
                case "box":
                    var rotation = new Quaternion(Point(json["rotation"]), (float)json["rotation"][3]);
                    world.SetBox(id, Point(json["center"]), Point(json["half_extents"]), rotation, layers);
                    break;
                case "sphere":
                    world.SetSphere(id, Point(json["center"]), (float)json["radius"], layers);
                    break;
                case "capsule":
                    world.SetCapsule(id, Point(json["a"]), Point(json["b"]), (float)json["radius"], layers);
                    break;
                default:
                    world.SetMesh(id, Points(json["vertices"]), json["indices"].Deserialize<int[]>(), layers);
                    break;
            }
        }
    }

    // A feature's fields are sent only in cases that use it.
    static Sight SightOf(JsonNode json)
    {
        Sight sight = Sight.Default;
        (sight.Fov, sight.Range) = ((float)json["fov"], (float)json["range"]);
        (sight.Offset, sight.Watching) = (Point(json["offset"]), (bool)json["watching"]);
        if ((string)json["area"] == "box") (sight.Area, sight.HalfExtents) = (Area.Box, Point(json["half_extents"]));
        sight.LoseRange = (float?)json["lose_range"] ?? sight.LoseRange;
        sight.CloseRadius = (float?)json["close_radius"] ?? sight.CloseRadius;
        sight.Planar = (bool?)json["planar"] ?? sight.Planar;
        sight.Memory = (float?)json["memory"] ?? sight.Memory;
        sight.LooksFor = Mask(json["looks_for"]) ?? sight.LooksFor;
        sight.BlockedBy = Mask(json["blocked_by"]) ?? sight.BlockedBy;
        sight.Threshold = (float?)json["threshold"] ?? sight.Threshold;
        sight.Interval = (float?)json["interval"] ?? sight.Interval;
        return sight;
    }

    static object Report(Detection world, int id, IEnumerable<SightEvent> events)
    {
        IEnumerable<int> Targets(EventKind kind) => events.Where(it => it.Kind == kind).Select(it => it.Target);
        Sighting[] seen = world.Seen(id).ToArray();
        return new
        {
            id,
            in_area = world.InArea(id).ToArray().Select(it => it.Target),
            seen = seen.Select(it => it.Target),
            visible = seen.Select(it => new { id = it.Target, share = it.Share }),
            gained = Targets(EventKind.Gained),
            lost = Targets(EventKind.Lost),
            forgotten = Targets(EventKind.Forgotten),
            remembered = world.Remembered(id).ToArray().Select(it => new
            {
                id = it.Target,
                position = new[] { it.Position.X, it.Position.Y, it.Position.Z },
                age = it.Age,
            }),
        };
    }

    static object Explain(Detection world, JsonNode pair)
    {
        var (observer, target) = ((int)pair["observer"], (int)pair["target"]);
        Verdict verdict = world.Explain(observer, target);
        string reason = JsonNamingPolicy.KebabCaseLower.ConvertName(verdict.Reason.ToString());
        return new { observer, target, reason, obstacle = verdict.Obstacle };
    }

    static IEnumerable<object> RunRotation(Rules rules, JsonNode setup, JsonArray steps)
    {
        using var world = new Rotation(rules, Frame.Unity);
        foreach (JsonNode json in setup["agents"].AsArray())
        {
            Turning turning = Turning.Default;
            (turning.Speed, turning.Smooth) = ((float)json["speed"], (bool)json["smooth"]);
            turning.TurnRate = (float?)json["turn_rate"] ?? turning.TurnRate;
            turning.AlignedWithin = (float?)json["aligned_within"] ?? turning.AlignedWithin;
            world.SetAgent((int)json["id"], (float)json["yaw"], turning);
        }
        int[] everyone = Ids(setup["agents"]);
        foreach (JsonNode step in steps)
        {
            Vector3[] Column(string key) => step["aims"].AsArray().Select(aim => Point(aim[key])).ToArray();
            world.Step((float)step["dt"], Ids(step["aims"]), Column("position"), Column("target"));
            var facings = new Facing[everyone.Length];
            world.GetAgents(everyone, facings);
            yield return new { agents = everyone.Zip(facings, (id, it) => new { id, yaw = it.Yaw, aligned = it.Aligned }) };
        }
    }

    static int[] Ids(JsonNode list) => list.AsArray().Select(json => (int)json["id"]).ToArray();

    static Vector3 Point(JsonNode json) => new Vector3((float)json[0], (float)json[1], (float)json[2]);

    static Vector3[] Points(JsonNode flat) =>
        flat?.Deserialize<float[]>().Chunk(3).Select(xyz => new Vector3(xyz)).ToArray();

    static int? Mask(JsonNode layers) => layers?.Deserialize<int[]>().Aggregate(0, (mask, layer) => mask | 1 << layer);
}
