//! Text as editors and exporters save it.

use std::borrow::Cow;

use super::Parsed;

/// Decodes UTF-8 or UTF-16. Bytes of any other encoding are replaced, which loses nothing:
/// they can only be in names and comments.
pub(super) fn decode(bytes: &[u8]) -> Parsed<Cow<'_, str>> {
    let text = match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        [1..=127, 0, 1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0, 1..=127, 0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => String::from_utf8_lossy(bytes),
    };
    if text.contains('\0') {
        return Err("is not OBJ, glTF or GLB: it holds binary data of another kind".into());
    }
    Ok(text)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Parsed<Cow<'static, str>> {
    let (pairs, []) = bytes.as_chunks() else {
        return Err("is truncated: it ends in the middle of a UTF-16 character".into());
    };
    let characters = char::decode_utf16(pairs.iter().copied().map(unit));
    Ok(characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect())
}

/// A file's own words, safe to print and short enough for a message.
pub(super) fn quoted(words: &str) -> String {
    let printable = |character: char| if character.is_control() { '?' } else { character };
    let start: String = words.chars().take(80).map(printable).collect();
    format!("`{start}{}`", if words.chars().nth(80).is_some() { "…" } else { "" })
}
