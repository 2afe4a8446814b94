// Every mechanic in f32, in the `unity` frame: left-handed, +Y up and +Z forward.

using Tickproof;
using Tickproof.Mechanics;

new Port
{
    Name = "C#",
    Frame = "unity",
    Mechanics =
    {
        ["detection"] = (rules, setup) => new Detection(rules, setup),
        ["rotation"] = (rules, setup) => new Rotation(rules, setup),
        ["pool"] = (rules, setup) => new Pool(rules, setup),
        ["spawner"] = (rules, setup) => new Spawner(rules, setup),
        ["projectiles"] = (_, setup) => new Projectiles(setup),
        ["collision"] = (rules, setup) => new Collision(rules, setup),
        ["chase"] = (rules, setup) => new Chase(rules, setup),
    },
    Features =
    {
        "mesh", "sphere", "capsule", "box-area",
        "lose-range", "close-radius", "planar", "layers", "samples",
        "turn-rate", "aligned", "one-way", "tile-edits",
    },
}.Serve(args);
