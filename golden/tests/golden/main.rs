//! The files under `golden/` against the code that generates them.

mod blessed;
