// A tickproof port. Add a mechanic, then run `tickproof check` in this folder.
//
// A mechanic is a class, and Plumbing/ has every field that it reads and writes:
//
//     class Rotation : IMechanic
//     {
//         public Rotation(string rules, Setup setup) { ... }
//         public Result Apply(Step step) { ... }
//     }
//
// `tickproof export --frame unity --name rotation/worked-example` shows what it is given, and
// `tickproof run --frame unity rotation/worked-example` shows what it should return.

using Tickproof;

new Port
{
    Name = "my port",
    // Left-handed: +Y is up, and yaw `a` faces (sin a, 0, cos a).
    Frame = "unity",
    Mechanics =
    {
        // ["rotation"] = (rules, setup) => new Rotation(rules, setup),
    },
    Features = { },
}.Serve(args);
