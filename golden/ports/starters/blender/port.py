"""A tickproof port that runs in Blender. Add a mechanic, then run `tickproof check` in this folder.

A mechanic is a class:

    class Rotation:
        def __init__(self, rules: str, setup: Json) -> None: ...
        def step(self, step: Json) -> Json: ...

`tickproof export --name rotation/worked-example` shows what it is given, and
`tickproof run rotation/worked-example` shows what it should return.
"""

import sys
from pathlib import Path

# Blender does not put a script's folder on the path, so import your own modules inside `main`.
sys.path.insert(0, str(Path(__file__).resolve().parent))


def main() -> None:
    from plumbing import Port
    # from rotation import Rotation

    Port(
        name="my port",
        frame="blender",
        mechanics={
            # "rotation": Rotation,
        },
        features=[],
    ).serve()


if __name__ == "__main__":
    main()
