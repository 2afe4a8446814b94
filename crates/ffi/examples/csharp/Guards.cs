using System;
using System.Numerics; // In Unity: using UnityEngine;
using Tickproof;

static class Guards
{
    const int Player = 100, Wall = 200;

    public static void Run()
    {
        using var world = new Detection(Rules.Corrected, Frame.Unity);
        world.SetBox(Wall, new Vector3(-4, 1.5f, 5), new Vector3(3, 1.5f, 0.25f));
        world.SetTarget(Player, default);

        Sight sight = Sight.Default;
        (sight.Fov, sight.Range, sight.Memory) = (90, 12, 2);
        int[] guards = { 1, 2 };
        Vector3[] eyes = { new Vector3(0, 1.7f, 0), new Vector3(-4, 1.7f, 0) };
        Vector3[] forwards = { new Vector3(0, 0, 1), new Vector3(0, 0, 1) };
        for (int i = 0; i < guards.Length; i++) world.SetObserver(guards[i], eyes[i], forwards[i], sight);

        int[] targets = { Player };
        var positions = new Vector3[1];
        for (int frame = 0; frame < 16; frame++)
        {
            // The player runs behind the wall, and stays there.
            positions[0] = new Vector3(Math.Max(5 - frame, -4), 1.2f, 8);
            world.MoveObservers(guards, eyes, forwards);
            world.MoveTargets(targets, positions);
            world.Pass(0.25f);

            foreach (SightEvent change in world.Events())
            {
                Console.Write($"frame {frame}: guard {change.Observer} ");
                if (change.Kind == EventKind.Gained) Console.WriteLine($"sees {change.Target}");
                if (change.Kind == EventKind.Forgotten) Console.WriteLine($"forgets {change.Target}");
                if (change.Kind != EventKind.Lost) continue;
                foreach (LastSeen memory in world.Remembered(change.Observer))
                {
                    if (memory.Target != change.Target) continue;
                    Console.WriteLine($"loses {memory.Target}, last seen at x = {memory.Position.X}");
                }
            }
        }
    }
}
