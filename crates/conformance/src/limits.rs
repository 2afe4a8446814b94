//! The bounds on files and messages. Those on single values are in `tickproof_spec::limits`.

/// The number in a case's `format`, and in a message's `tickproof`.
pub const FORMAT: u32 = 1;

/// The most steps in a case.
pub const MAX_STEPS: usize = 1_000_000;

/// The most values (numbers, flags and lists) in the results of a case.
pub const MAX_RESULT_VALUES: usize = 50_000_000;

/// The most bytes in a case file, or in one line from a port.
pub const MAX_BYTES: usize = 256 << 20;

/// How much of the end of a port's log is kept, in bytes.
pub const MAX_LOG_BYTES: usize = 1 << 20;
