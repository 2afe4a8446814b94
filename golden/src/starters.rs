//! The starter ports. Their plumbing is the complete ports' own, so it is tested with those.

use crate::File;

/// A port whose plumbing works, and which has no mechanic yet.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Starter {
    /// Its name, which is also that of the complete port in `golden/ports`.
    pub language: &'static str,
    /// Its files. The first is the one that lists the mechanics.
    pub files: &'static [File],
}

macro_rules! starter {
    ($language:literal: $($path:literal in $folder:literal),+ $(,)?) => {
        Starter {
            language: $language,
            files: &[$(File {
                path: $path,
                text: include_str!(concat!("../ports/", $folder, "/", $path)),
            }),+],
        }
    };
}

/// Every starter.
pub static STARTERS: &[Starter] = &[
    starter!("python":
        "port.py" in "starters/python",
        "plumbing.py" in "python",
        "tickproof.toml" in "starters/python",
    ),
    starter!("csharp":
        "Program.cs" in "starters/csharp",
        "Plumbing/Json.cs" in "csharp",
        "Plumbing/Port.cs" in "csharp",
        "Plumbing/Replies.cs" in "csharp",
        "Plumbing/Requests.cs" in "csharp",
        "Port.csproj" in "csharp",
        "tickproof.toml" in "csharp",
    ),
    starter!("javascript":
        "port.mjs" in "starters/javascript",
        "plumbing.mjs" in "javascript",
        "tickproof.toml" in "javascript",
    ),
    starter!("gdscript":
        "port.gd" in "starters/gdscript",
        "plumbing.gd" in "gdscript",
        "project.godot" in "gdscript",
        "tickproof.toml" in "starters/gdscript",
    ),
    starter!("blender":
        "port.py" in "starters/blender",
        "plumbing.py" in "python",
        "tickproof.toml" in "blender",
    ),
];
