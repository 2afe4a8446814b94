//! The C ABI, called as C would call it.

mod header;
