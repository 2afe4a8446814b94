//! What the library says of itself: its version, and the instruction sets that it can use.

use std::ffi::{CStr, c_char};

use tickproof_fast::Backend;

use crate::status::{Failure, Outcome};
use crate::{TKP_ERROR_VALUE, pointer};

/// The header's release, as major * 1000000 + minor * 1000 + patch.
pub const TKP_VERSION: u32 = 1000;

/// The library's release, in the form of `TKP_VERSION`. It must be at least the header's.
#[unsafe(no_mangle)]
pub extern "C" fn tkp_version() -> u32 {
    TKP_VERSION
}

/// The library's release as text, such as "1.2.3". It lasts as long as the library is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn tkp_version_string() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The name of an instruction set that this CPU has, or null past the last, which is "scalar".
/// Index 0 is the widest, which every world starts with. All give the same results.
#[unsafe(no_mangle)]
pub extern "C" fn tkp_backend_name(index: usize) -> *const c_char {
    const WIDEST_FIRST: [&CStr; 7] =
        [c"avx512", c"avx2", c"sse4.2", c"sse2", c"neon", c"simd128", c"scalar"];
    let mut available = WIDEST_FIRST.into_iter().filter(|name| find_backend(name).is_some());
    available.nth(index).map_or(std::ptr::null(), CStr::as_ptr)
}

fn find_backend(name: &CStr) -> Option<Backend> {
    Backend::from_name(name.to_str().ok()?)
}

pub(crate) unsafe fn backend_named(name: *const c_char) -> Outcome<Backend> {
    pointer::check("name", name, 1)?;
    // SAFETY: it is not null, and the caller keeps the pointer rules.
    let name = unsafe { CStr::from_ptr(name) };
    find_backend(name).ok_or_else(|| {
        let known: Vec<_> = Backend::available().map(Backend::name).collect();
        let problem = format_args!("must be one of {}, but is {name:?}", known.join(", "));
        Failure::of(TKP_ERROR_VALUE, "name", problem)
    })
}
