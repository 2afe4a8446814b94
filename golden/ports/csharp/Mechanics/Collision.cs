using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickproof.Mechanics
{
    /// <summary>Boxes on a tile map, in pixels with y down. An f32 holds every 256th of a pixel up to 65,536.</summary>
    sealed class Collision : IMechanic
    {
        const float Grain = 1f / 256;

        readonly bool classic;
        readonly float tile;
        readonly char[][] map;
        Dictionary<int, BodyResult> bodies;

        public Collision(string rules, Setup setup)
        {
            classic = rules == "classic";
            tile = setup.tile;
            map = Array.ConvertAll(setup.map, row => row.ToCharArray());
            bodies = setup.bodies.ToDictionary(
                body => body.id,
                body => new BodyResult { id = body.id, x = body.x, y = body.y, height = body.big ? 2 * tile : tile });
        }

        public Result Apply(Step step)
        {
            foreach (var edit in step.tiles) map[edit.row][edit.column] = edit.tile[0];
            // Fresh copies clear the flags, and leave the last result as it was.
            bodies = bodies.Values.ToDictionary(
                body => body.id,
                body => new BodyResult { id = body.id, x = body.x, y = body.y, height = body.height });
            foreach (var move in step.moves)
            {
                var body = bodies[move.id];
                if (move.resize != "none") Resize(body, move.resize == "grow" ? 2 * tile : tile);
                if (classic) Probe(body, move.dx, move.dy);
                else Sweep(body, move);
            }
            return new Result { bodies = bodies.Values.ToList() };
        }

        /// <summary>A cast alone would round a negative coordinate up.</summary>
        int Line(float p) => (int)MathF.Floor(p / tile);

        /// <summary>The columns or rows that a span overlaps.</summary>
        IEnumerable<int> Covered(float start, float size) =>
            Enumerable.Range(Line(start), Line(start + size - Grain) - Line(start) + 1);

        char At(int column, int row) =>
            row >= 0 && row < map.Length && column >= 0 && column < map[row].Length ? map[row][column] : '.';

        bool ColumnIsSolid(int column, IEnumerable<int> rows) => rows.Any(row => At(column, row) == '#');

        bool RowIsSolid(int row, IEnumerable<int> columns, string kinds = "#") =>
            columns.Any(column => kinds.Contains(At(column, row)));

        void Resize(BodyResult body, float height)
        {
            var y = body.y + body.height - height;
            var entered = Covered(y, height).Except(Covered(body.y, body.height));
            if (classic || !entered.Any(row => RowIsSolid(row, Covered(body.x, tile)))) (body.y, body.height) = (y, height);
        }

        /// <summary>The `classic` move, which looks only at where the body would land.</summary>
        void Probe(BodyResult body, float dx, float dy)
        {
            int Column(float p) => Math.Clamp(Line(p), 0, map[0].Length - 1);
            int Row(float p) => Math.Clamp(Line(p), 0, map.Length - 1);
            float Gap(float p, int line) => MathF.Abs(tile - MathF.Abs(p - line * tile));

            if (dx != 0)
            {
                var rows = new[] { Row(body.y), Row(body.y + body.height / 2 - 1), Row(body.y + body.height - 1) };
                int left = Column(body.x + dx), right = Column(body.x + dx + tile - 1);
                body.right = ColumnIsSolid(right, rows);
                body.left = !body.right && ColumnIsSolid(left, rows);
                body.x += body.right ? Gap(body.x, right) : body.left ? -Gap(body.x, left) : dx;
            }

            var columns = new[] { Column(body.x), Column(body.x + tile - 1) };
            int above = Row(body.y + dy), below = Row(body.y + dy + body.height - 1);
            body.ceiling = RowIsSolid(above, columns);
            body.floor = RowIsSolid(below, columns);
            body.y += body.floor ? Gap(body.y + body.height - tile, below) : body.ceiling ? -Gap(body.y, above) : dy;
        }

        /// <summary>The `corrected` move.</summary>
        void Sweep(BodyResult body, Move move)
        {
            var rows = Covered(body.y, body.height);
            var stopped = Slide(ref body.x, tile, move.dx, column => ColumnIsSolid(column, rows));
            (body.left, body.right) = (stopped && move.dx < 0, stopped && move.dx > 0);

            var columns = Covered(body.x, tile);
            var kinds = move.dy > 0 && !move.drop ? "#-" : "#";
            stopped = Slide(ref body.y, body.height, move.dy, row => RowIsSolid(row, columns, kinds));
            (body.ceiling, body.floor) = (stopped && move.dy < 0, stopped && move.dy > 0);
        }

        /// <summary>Moves a span through each line of tiles in its way, and says whether one stopped it.</summary>
        bool Slide(ref float start, float size, float distance, Func<int, bool> isSolid)
        {
            var way = MathF.Sign(distance);
            var edge = way > 0 ? start + size - Grain : start;
            for (int line = Line(edge), end = Line(edge + distance); line != end;)
            {
                line += way;
                if (!isSolid(line)) continue;
                start = way > 0 ? line * tile - size : (line + 1) * tile;
                return true;
            }
            start += distance;
            return false;
        }
    }
}
