use std::fmt;

use fearless_simd::Level;

/// An instruction set that this CPU is known to have. All give the same results.
#[derive(Clone, Copy)]
pub struct Backend {
    name: &'static str,
    pub(crate) level: Level,
}

impl Backend {
    /// The widest one available, which every engine starts with.
    pub fn best() -> Self {
        Self::available().last().unwrap_or_else(Self::scalar)
    }

    /// Every backend that this CPU can run, from `scalar` to the widest.
    pub fn available() -> impl Iterator<Item = Self> {
        let detected = Level::new();
        let levels: [(&str, Option<Level>); _] = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse2", detected.as_sse2().map(Level::Sse2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse4.2", detected.as_sse4_2().map(Level::Sse4_2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx2", detected.as_avx2().map(Level::Avx2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx512", detected.as_avx512().map(Level::Avx512)),
            #[cfg(target_arch = "aarch64")]
            ("neon", detected.as_neon().map(Level::Neon)),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            ("simd128", detected.as_wasm_simd128().map(Level::WasmSimd128)),
        ];
        let _ = detected;
        let vector =
            levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? }));
        std::iter::once(Self::scalar()).chain(vector)
    }

    /// The available backend with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::available().find(|backend| backend.name == name)
    }

    /// `scalar`, `sse2`, `sse4.2`, `avx2`, `avx512`, `neon` or `simd128`.
    pub fn name(self) -> &'static str {
        self.name
    }

    fn scalar() -> Self {
        Self { name: "scalar", level: Level::fallback() }
    }
}

impl Default for Backend {
    fn default() -> Self {
        Self::best()
    }
}

impl PartialEq for Backend {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Backend {}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
