using System.Linq;

namespace Tickproof.Mechanics
{
    /// <summary>Targets on spawn points, which a timer brings back.</summary>
    sealed class Spawner : IMechanic
    {
        readonly bool classic;
        readonly Setup setup;
        readonly int[] occupancy;
        int inactive, firings;
        float time;

        public Spawner(string rules, Setup setup)
        {
            classic = rules == "classic";
            this.setup = setup;
            occupancy = Enumerable.Repeat(1, setup.points).ToArray();
        }

        public Result Apply(Step step)
        {
            foreach (var point in step.hit)
            {
                if (occupancy[point] == 0) continue;
                occupancy[point]--;
                inactive++;
            }
            time += step.dt;
            var result = new Result();
            for (; setup.delay + firings * setup.interval <= time; firings++)
            {
                if (inactive > 0) result.spawned.Add(Spawn(setup.draws[firings % setup.draws.Length]));
            }
            result.occupancy.AddRange(occupancy);
            return result;
        }

        int Spawn(int draw)
        {
            var points = Enumerable.Range(0, setup.points).Where(point => classic || occupancy[point] == 0).ToList();
            var chosen = points[draw % points.Count];
            occupancy[chosen]++;
            inactive--;
            return chosen;
        }
    }
}
