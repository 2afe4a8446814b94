//! Reads OBJ, glTF and GLB files into one triangle mesh in the kit's frame.

mod gltf;
mod obj;
mod polygon;
mod text;

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use glam::{DVec3, Vec3};
use tickproof_spec::Mesh;
use tickproof_spec::limits::{MAX_MAGNITUDE, MAX_TRIANGLES};

use crate::Bounds;

/// GLB stores its length in 32 bits, and no text format is practical beyond that.
const MAX_FILE_BYTES: u64 = u32::MAX as u64;

/// Formats that are often mistaken for readable ones, by extension.
const OTHER_FORMATS: [&str; 17] = [
    "3ds", "abc", "blend", "bsp", "dae", "drc", "fbx", "ply", "stl", "tscn", "uasset", "umap",
    "unity", "usd", "usda", "usdc", "usdz",
];

/// The axis that points up in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    /// +X.
    X,
    /// +Y, as glTF requires and most OBJ exporters choose.
    #[default]
    Y,
    /// +Z, as in the kit's own frame.
    Z,
}

/// How a file's coordinates become the kit's: +Z up, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Import {
    /// The file's up axis.
    pub up: Up,
    /// Metres in one of the file's units.
    pub scale: f64,
}

impl Default for Import {
    fn default() -> Self {
        Self::new(Up::Y, 1.0)
    }
}

impl Import {
    /// For a file with this up axis, whose unit is `scale` metres.
    pub fn new(up: Up, scale: f64) -> Self {
        Self { up, scale }
    }

    /// Every turn is proper, so faces keep their fronts.
    fn apply(self, point: DVec3) -> DVec3 {
        let DVec3 { x, y, z } = point * self.scale;
        match self.up {
            Up::X => DVec3::new(y, z, x),
            Up::Y => DVec3::new(x, -z, y),
            Up::Z => DVec3::new(x, y, z),
        }
    }
}

/// The triangles of a level file, after its hierarchy and instances are laid out.
#[derive(Clone, Debug)]
pub struct Level {
    mesh: Mesh,
    file_bounds: Bounds,
    notes: Vec<String>,
}

impl Level {
    /// Reads a file, and any buffers that it names.
    pub fn read(path: &Path, import: Import) -> Result<Self, LevelError> {
        let fail = |problem| LevelError { path: path.to_owned(), problem };
        let bytes = read_file(path).map_err(|error| fail(format!("cannot be read: {error}")))?;
        parse(&bytes, path, path.parent(), import).map_err(fail)
    }

    /// Reads a file that is in memory. `name` stands for it in messages and hints at its format.
    /// Nothing is read from disk, so a glTF file's buffers must be embedded.
    pub fn from_bytes(bytes: &[u8], name: &Path, import: Import) -> Result<Self, LevelError> {
        parse(bytes, name, None, import)
            .map_err(|problem| LevelError { path: name.to_owned(), problem })
    }

    /// Every triangle, degenerate ones too, in the kit's frame. There is at least one.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The bounds of the triangles, in the file's own axes and units.
    pub fn file_bounds(&self) -> Bounds {
        self.file_bounds
    }

    /// What the file holds that was left out, a sentence each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// Why a level was refused: the file, the place in it and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LevelError {
    path: PathBuf,
    problem: String,
}

impl fmt::Display for LevelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.problem)
    }
}

impl std::error::Error for LevelError {}

/// A reader's result. The error is the place and the cause; the file's name is added last.
type Parsed<T> = Result<T, String>;

fn parse(bytes: &[u8], name: &Path, folder: Option<&Path>, import: Import) -> Parsed<Level> {
    if !(import.scale > 0.0 && import.scale.is_finite()) {
        return Err(format!("the scale must be a number above 0, but is {}", import.scale));
    }
    if bytes.is_empty() {
        return Err("is empty".into());
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("is a Git LFS pointer, not the level itself; run `git lfs pull`".into());
    }
    let extension = name.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut builder = Builder::new(import);
    if bytes.starts_with(b"glTF") {
        gltf::read_binary(bytes, folder, &mut builder)?;
    } else if OTHER_FORMATS.contains(&extension.as_str()) {
        return Err(format!(".{extension} files cannot be read; export the level as GLB or OBJ"));
    } else {
        let text = text::decode(bytes)?;
        if text.trim_start().starts_with('{') || extension == "gltf" {
            gltf::read_text(&text, folder, &mut builder)?;
        } else if extension == "glb" {
            return Err("is not a GLB file: it does not start with `glTF`".into());
        } else {
            obj::read(&text, &mut builder)?;
        }
    }
    builder.finish()
}

/// Refuses devices and pipes, which could be read for ever.
fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "it is a folder" } else { "it is not a regular file" };
        return Err(io::Error::other(kind));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("it is over the limit of 4 GiB"));
    }
    fs::read(path)
}

/// Makes room, or says that there is none, where growing would abort the process.
fn reserve<T>(list: &mut Vec<T>, more: usize) -> Parsed<()> {
    list.try_reserve(more).map_err(|_| "needs more memory than is available".into())
}

/// Collects what a reader finds.
struct Builder {
    import: Import,
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    file_bounds: Bounds,
    notes: Vec<String>,
}

impl Builder {
    fn new(import: Import) -> Self {
        let (vertices, triangles, notes) = Default::default();
        Self { import, vertices, triangles, file_bounds: Bounds::EMPTY, notes }
    }

    /// Called with the whole count, before anything is laid out.
    fn expect_triangles(&mut self, count: u64) -> Parsed<()> {
        if count > MAX_TRIANGLES as u64 {
            let count = if count == u64::MAX { "too many".into() } else { count.to_string() };
            return Err(format!("has {count} triangles in all; the limit is {MAX_TRIANGLES}"));
        }
        reserve(&mut self.triangles, count as usize)
    }

    /// Adds a corner of some triangle, in the file's axes, and gives its index.
    fn vertex(&mut self, point: DVec3) -> Parsed<u32> {
        let placed = self.import.apply(point).as_vec3();
        if !point.as_vec3().is_finite() {
            return Err("a vertex is not a finite number".into());
        }
        if placed.abs().max_element() > MAX_MAGNITUDE {
            let distance = self.import.apply(point).abs().max_element();
            return Err(format!("a vertex is {distance:.3e} m from the origin; the limit is 1e9"));
        }
        reserve(&mut self.vertices, 1)?;
        self.file_bounds = self.file_bounds.with(point.as_vec3() + Vec3::ZERO);
        self.vertices.push(placed);
        Ok(self.vertices.len() as u32 - 1)
    }

    fn note(&mut self, note: &str) {
        if !self.notes.iter().any(|known| known == note) {
            self.notes.push(note.into());
        }
    }

    fn finish(self) -> Parsed<Level> {
        if self.triangles.is_empty() {
            let notes: String = self.notes.iter().map(|note| format!("; {note}")).collect();
            return Err(format!("has no triangles{notes}"));
        }
        let mesh = Mesh::new(self.vertices, self.triangles).map_err(|error| error.to_string())?;
        Ok(Level { mesh, file_bounds: self.file_bounds, notes: self.notes })
    }
}
