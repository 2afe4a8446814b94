"""Detection and rotation on Blender's mathutils, whose frame is the kit's own."""

import sys
from pathlib import Path

# Blender does not put a script's folder on the path. The plumbing is the Python port's.
HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE), str(HERE.parent / "python")]


def main() -> None:
    from detection import Detection
    from plumbing import Port
    from rotation import Rotation

    Port(
        name="Blender",
        frame="blender",
        mechanics={"detection": Detection, "rotation": Rotation},
        features=["mesh", "sphere", "box-area", "turn-rate"],
    ).serve()


if __name__ == "__main__":
    main()
