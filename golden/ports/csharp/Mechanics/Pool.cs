using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickproof.Mechanics
{
    /// <summary>A fixed set of objects, taken lowest slot first.</summary>
    sealed class Pool : IMechanic
    {
        struct Pooled
        {
            public bool Active;
            public int Ticket, Generation;
        }

        readonly bool classic;
        readonly Pooled[] objects;
        readonly Dictionary<int, (int slot, int generation)> handles = new();

        public Pool(string rules, Setup setup)
        {
            classic = rules == "classic";
            objects = new Pooled[setup.capacity];
        }

        public Result Apply(Step step)
        {
            var slot = step.op == "acquire" ? Acquire(step.ticket) : Release(step.ticket);
            var tickets = objects.Where(pooled => pooled.Active).Select(pooled => pooled.Ticket).ToList();
            return new Result { ok = slot >= 0, slot = slot, tickets = tickets };
        }

        int Acquire(int ticket)
        {
            var slot = Array.FindIndex(objects, pooled => !pooled.Active);
            if (slot < 0) return -1;
            objects[slot].Active = true;
            objects[slot].Ticket = ticket;
            handles[ticket] = (slot, objects[slot].Generation);
            return slot;
        }

        int Release(int ticket)
        {
            if (!handles.TryGetValue(ticket, out var handle)) return -1;
            ref var pooled = ref objects[handle.slot];
            if (!pooled.Active || (!classic && pooled.Generation != handle.generation)) return -1;
            pooled.Active = false;
            pooled.Generation++;
            return handle.slot;
        }
    }
}
