using System;
using System.Linq;
using System.Numerics;
using Tickproof;

/// <summary>What the binding promises that no case can show.</summary>
static class BindingChecks
{
    public static void Run()
    {
        RefusalsAreExceptions();
        ASteadyFrameMakesNoGarbage();
        PartsAreRemovedAlone();
        Console.WriteLine("the binding's checks passed");
    }

    static void RefusalsAreExceptions()
    {
        var world = new Detection(Rules.Corrected, Frame.Unity);
        var unknown = Throws<TickproofException>(() => world.MoveTargets(new[] { 7 }, new Vector3[1]));
        Require(unknown.Status == Status.UnknownId && unknown.Message == "id 7 is unknown", unknown.Message);
        var unset = Throws<TickproofException>(() => world.SetObserver(1, default, Vector3.UnitZ, new Sight()));
        Require(unset.Status == Status.StructSize, unset.Message);
        Throws<ArgumentException>(() => world.MoveTargets(new int[2], new Vector3[1]));
        world.Dispose();
        world.Dispose();
        Throws<ObjectDisposedException>(() => world.Pass(0));

        using var turrets = new Rotation(Rules.Corrected, Frame.Unity);
        turrets.SetAgent(1, 0, Turning.Default);
        turrets.SetTurning(1, Turning.Default);
        turrets.Remove(1);
        Throws<TickproofException>(() => turrets.GetAgents(new[] { 1 }, new Facing[1]));
    }

    static void ASteadyFrameMakesNoGarbage()
    {
        using var world = new Detection(Rules.Corrected, Frame.Unity);
        // The world keeps the threads that it was given.
        using (var threads = new Threads(2)) world.SetThreads(threads);
        int[] ids = Enumerable.Range(1, 100).ToArray();
        Vector3[] ahead = ids.Select(id => new Vector3(id / 100f, 0, 5)).ToArray();
        Vector3[] behind = ahead.Select(position => -position).ToArray();
        world.SetObserver(0, default, Vector3.UnitZ, Sight.Default);
        foreach (int id in ids) world.SetTarget(id, default);
        world.Prepare();

        long garbage = 0;
        for (int frame = 0; frame < 10; frame++)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            world.SetSight(0, Sight.Default);
            world.SetSphere(200, new Vector3(50, frame, 0), 1);
            world.MoveTargets(ids, frame % 2 == 0 ? ahead : behind);
            world.Pass(1 / 60f);
            Require(world.Events().Length == 100, "every target is gained or lost");
            Require(world.Seen().Length == (frame % 2 == 0 ? 100 : 0), "those ahead are seen");
            if (frame >= 2) garbage += GC.GetAllocatedBytesForCurrentThread() - before;
        }
        Require(garbage == 0, $"steady frames made {garbage} bytes of garbage");
        world.SetThreads(null);
    }

    static void PartsAreRemovedAlone()
    {
        using var world = new Detection(Rules.Corrected, Frame.Unity);
        world.SetObserver(1, default, Vector3.UnitZ, Sight.Default);
        world.SetTarget(2, new Vector3(0, 0, 6));
        world.SetSphere(3, new Vector3(0, 0, 3), 1);
        world.RemoveTarget(3);
        world.RemoveObserver(3);
        Require(world.Explain(1, 2).Obstacle == 3, "the obstacle stays");
        world.RemoveObstacle(3);
        Require(world.Explain(1, 2).Reason == Reason.Detected, "the obstacle goes");
    }

    static void Require(bool holds, string claim)
    {
        if (!holds) throw new InvalidOperationException(claim);
    }

    static T Throws<T>(Action call) where T : Exception
    {
        try { call(); }
        catch (T expected) { return expected; }
        throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
    }
}
