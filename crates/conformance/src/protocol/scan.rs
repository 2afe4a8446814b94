//! Picking replies out of whatever else an engine prints.

use super::Reply;
use crate::json::{Fault, Json, Node, Reader};

/// How many times over a line may be parsed, so that a line of braces takes linear time.
const MAX_PASSES: usize = 32;

/// A piece of one line of a port's output.
#[derive(Debug, PartialEq)]
pub enum Found<'a> {
    /// Anything that is not a reply.
    Log(&'a str),
    /// A reply, which is [broken](Reply::is_broken) if it only looks like one.
    Reply(Reply),
}

/// Splits a line into replies and the log around them.
pub fn scan(mut line: &str) -> Vec<Found<'_>> {
    let mut found = Vec::new();
    while line.contains("\"tickproof\"") && line.contains("\"reply\"") {
        let Some((start, end, reply)) = first_reply(line) else { break };
        found.extend([Found::Log(&line[..start]), Found::Reply(reply)]);
        line = &line[end..];
    }
    found.push(Found::Log(line));
    let whole = found.len() == 1;
    found.retain(|piece| whole || !matches!(piece, Found::Log(text) if text.trim().is_empty()));
    found
}

fn first_reply(line: &str) -> Option<(usize, usize, Reply)> {
    let mut budget = line.len().saturating_mul(MAX_PASSES);
    // The attempt that got furthest, as how far it got and where it began.
    let mut best_try = None;
    for (start, _) in line.match_indices('{') {
        let parsed = match Node::parse_start(&line[start..]) {
            Ok(node) if is_reply(node) => {
                return Some((start, start + node.text().len(), Reply::new(node.text())));
            }
            Ok(node) => node.text().len(),
            Err(error) => {
                best_try = best_try.max(Some((error.column(), start)));
                error.column()
            }
        };
        let Some(left) = budget.checked_sub(parsed) else { break };
        budget = left;
    }
    let (_, start) = best_try?;
    let text = line[start..].trim_end();
    let is_typed = values_of(text, "\"type\"").any(|value| value.starts_with("\"reply\""));
    if !is_typed || values_of(text, "\"tickproof\"").next().is_none() {
        return None;
    }
    let error = Fault::syntax("", text, &Node::parse_start(text).err()?);
    let near = error.place.map(|place| format!(", near `{}`", place.excerpt())).unwrap_or_default();
    let seq = values_of(text, "\"seq\"")
        .next()
        .and_then(|value| value.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    Some((start, line.len(), Reply::broken(seq, format!("it is {}{near}", error.cause))))
}

fn is_reply(node: Node<'_>) -> bool {
    let Ok(fields) = node.fields() else {
        // A key given twice: reading the reply will say so.
        return values_of(node.text(), "\"type\"").any(|value| value.starts_with("\"reply\""));
    };
    let kind = fields.get("type").and_then(|kind| String::read(kind, &mut Reader::default()).ok());
    fields.get("tickproof").is_some() && kind.as_deref() == Some("reply")
}

/// The text after each `key:` in something that may not be JSON.
fn values_of<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let value = |(at, _): (usize, _)| text[at + key.len()..].trim_start().strip_prefix(':');
    text.match_indices(key).filter_map(value).map(str::trim_start)
}
