using System.Collections.Generic;
using System.Linq;

namespace Tickproof.Mechanics
{
    /// <summary>Who sees whom, from one pass to the next.</summary>
    sealed class Detection : IMechanic
    {
        sealed class Observer
        {
            public Sight Sight;
            /// <summary>The targets whose last signal was "detected", each with its visible share.</summary>
            public readonly Dictionary<int, float> Detected = new();
            public List<int> Seen = new();
        }

        public readonly Dictionary<int, Target> Targets = new();

        readonly bool classic;
        readonly Dictionary<int, Observer> observers = new();
        readonly Obstacles obstacles = new();

        public Detection(string rules, Setup setup)
        {
            classic = rules == "classic";
            Put(setup);
        }

        public Result Apply(Step step)
        {
            foreach (var id in step.remove) Remove(id);
            Put(step);
            return new Result { observers = observers.Keys.Select(Look).ToList() };
        }

        public void Remove(int id)
        {
            observers.Remove(id);
            Targets.Remove(id);
            obstacles.Remove(id);
            foreach (var observer in observers.Values) observer.Detected.Remove(id);
        }

        public void Put(Entities entities)
        {
            foreach (var data in entities.observers) Put(new Sight(data, data.position.ToVector(), data.forward.ToVector()));
            foreach (var data in entities.targets) Targets[data.id] = new Target(data);
            obstacles.Put(entities.obstacles);
        }

        public void Put(Sight sight)
        {
            observers.TryAdd(sight.Id, new Observer());
            observers[sight.Id].Sight = sight;
        }

        /// <summary>One observer's pass.</summary>
        public ObserverResult Look(int id)
        {
            var observer = observers[id];
            var (sight, detected, before) = (observer.Sight, observer.Detected, observer.Seen);
            var inArea = Targets.Values.Where(target => sight.InArea(target, detected.ContainsKey(target.Id))).ToList();
            if (!classic) detected.Clear();
            foreach (var target in inArea.Where(_ => sight.Watching))
            {
                var share = sight.Detect(target, obstacles);
                if (share > 0) detected[target.Id] = share;
                else detected.Remove(target.Id);
            }
            observer.Seen = detected.Keys.ToList();
            return new ObserverResult
            {
                id = id,
                in_area = inArea.ConvertAll(target => target.Id),
                seen = observer.Seen,
                gained = observer.Seen.Except(before).ToList(),
                lost = before.Except(observer.Seen).ToList(),
                visible = detected.Select(pair => new Share { id = pair.Key, share = pair.Value }).ToList(),
            };
        }
    }
}
