//! The end of what a port has printed.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::limits::MAX_LOG_BYTES;
use crate::text::shorten;

const TAIL_LINES: usize = 20;
const TAIL_BYTES: usize = 16 << 10;
const LINE_CHARACTERS: usize = 240;

/// What a port has printed besides replies. Clones share it.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Kept>>);

#[derive(Default)]
struct Kept {
    bytes: VecDeque<u8>,
    ever_written: u64,
}

impl Log {
    pub(super) fn append(&self, bytes: &[u8]) {
        let mut kept = self.lock();
        kept.ever_written += bytes.len() as u64;
        kept.bytes.extend(&bytes[bytes.len().saturating_sub(MAX_LOG_BYTES)..]);
        let excess = kept.bytes.len().saturating_sub(MAX_LOG_BYTES);
        kept.bytes.drain(..excess);
    }

    pub(super) fn append_line(&self, line: &str) {
        self.append(line.as_bytes());
        self.append(b"\n");
    }

    /// The present end of the log, for [`tail_since`](Self::tail_since).
    pub(super) fn mark(&self) -> u64 {
        self.lock().ever_written
    }

    /// The last few lines, safe to print.
    pub fn tail(&self) -> String {
        self.tail_since(0)
    }

    /// All that is kept.
    pub fn all(&self) -> String {
        self.last(0, MAX_LOG_BYTES)
    }

    /// The last few lines written after a mark, without control characters.
    pub(super) fn tail_since(&self, mark: u64) -> String {
        let text = self.last(mark, TAIL_BYTES);
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let show = |repeats: &[&str]| match repeats.len() {
            1 => clip(repeats[0].trim_end()),
            count => format!("{} ({count} times)", clip(repeats[0].trim_end())),
        };
        let mut tail: Vec<_> =
            lines.chunk_by(PartialEq::eq).rev().take(TAIL_LINES).map(show).collect();
        tail.reverse();
        tail.join("\n")
    }

    fn last(&self, mark: u64, at_most: usize) -> String {
        let kept = self.lock();
        let count = (kept.ever_written - mark).min(at_most.min(kept.bytes.len()) as u64) as usize;
        let bytes: Vec<u8> = kept.bytes.range(kept.bytes.len() - count..).copied().collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Keeps both ends of a long line: a port's last words may follow a flood with no line break.
fn clip(line: &str) -> String {
    let half = LINE_CHARACTERS / 2;
    match line.char_indices().nth_back(half - 1) {
        Some((end, _)) if line.chars().count() > LINE_CHARACTERS => {
            shorten(line, half) + &shorten(&line[end..], half)
        }
        _ => shorten(line, LINE_CHARACTERS),
    }
}

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.append(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
