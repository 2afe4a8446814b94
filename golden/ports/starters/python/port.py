"""A tickproof port. Add a mechanic, then run `tickproof check` in this folder.

A mechanic is a class:

    class Rotation:
        def __init__(self, rules: str, setup: Json) -> None: ...
        def step(self, step: Json) -> Json: ...

`tickproof export --name rotation/worked-example` shows what it is given, and
`tickproof run rotation/worked-example` shows what it should return.
"""

import sys

from plumbing import Port

# from rotation import Rotation

PORT = Port(
    name="my port",
    frame="blender",
    mechanics={
        # "rotation": Rotation,
    },
    features=[],
)

if __name__ == "__main__":
    PORT.serve(sys.argv[1:])
