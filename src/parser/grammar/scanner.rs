//! Character classes, and the functions that find the boundaries of words, spaces and comments. None of them can fail.

pub fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

/// Includes U+200B and U+FEFF, because concatenating files leaves byte-order marks inside the text.
pub fn is_space(character: char) -> bool {
    character.is_whitespace() && !is_line_break(character) || matches!(character, '\u{feff}' | '\u{200b}')
}

pub fn is_delimiter(character: char) -> bool {
    matches!(character, '(' | ')' | ':' | ';' | '\n' | '\r') || is_space(character)
}

/// Whether `byte` is printable ASCII that is not a delimiter, a quote or `#`, and so needs no validation.
fn is_plain_byte(byte: u8) -> bool {
    const IS_PLAIN: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], b'$');
        while byte <= b'~' {
            table[byte as usize] = !matches!(byte, b'(' | b')' | b':' | b';');
            byte += 1;
        }
        table
    };
    IS_PLAIN[usize::from(byte)]
}

/// The length of the longest prefix of `text` whose bytes need no validation.
#[inline]
pub fn count_plain_bytes(text: &str) -> usize {
    text.bytes().position(|byte| !is_plain_byte(byte)).unwrap_or(text.len())
}

#[inline]
pub fn is_at_line_end(text: &str) -> bool {
    matches!(text.as_bytes().first(), None | Some(b'\n' | b'\r'))
}

/// Whether `text` starts with a word, as opposed to a space, punctuation or the end of the line.
#[inline]
pub fn is_at_word(text: &str) -> bool {
    #[inline(never)]
    fn decode_and_test(text: &str) -> bool {
        text.starts_with(|character| !is_delimiter(character))
    }
    !matches!(text.as_bytes().first(), Some(b' ' | b'\n' | b')' | b':' | b';')) && decode_and_test(text)
}

/// The word at the start of `text`. It is empty if `text` starts with a delimiter.
pub fn get_next_word(text: &str) -> &str {
    let plain_length = count_plain_bytes(text);
    &text[..text[plain_length..].find(is_delimiter).map_or(text.len(), |length| plain_length + length)]
}

/// Skips spaces and a comment, but no line break.
#[inline]
pub fn skip_space(text: &str) -> &str {
    #[inline(never)]
    fn skip_unicode_space(text: &str) -> &str {
        let text = text.trim_start_matches(is_space);
        if text.starts_with('#') { skip_to_line_end(text) } else { text }
    }
    let text = text.trim_prefix(' ');
    match text.as_bytes().first() {
        Some(b'\n' | b'$'..=b'~') => text,
        _ => skip_unicode_space(text),
    }
}

pub fn skip_to_line_end(text: &str) -> &str {
    &text[memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())..]
}

/// Skips line breaks, spaces and comments.
#[inline]
pub fn skip_blank_lines(mut text: &str) -> &str {
    text = text.trim_prefix('\n');
    loop {
        text = skip_space(text);
        match text.strip_prefix('\n').or_else(|| text.strip_prefix('\r')) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

/// The text from `start` to its suffix `rest`, without the trailing spaces and comment.
pub fn get_consumed_text<'a>(start: &'a str, rest: &'a str) -> &'a str {
    let mut consumed = &start[..start.len() - rest.len()];
    if is_at_line_end(rest) && consumed.contains('#') {
        let mut is_quoted = false;
        let comment = consumed.char_indices().find(|&(offset, character)| {
            is_quoted ^= character == '"';
            character == '#' && !is_quoted && consumed[..offset].ends_with(is_delimiter)
        });
        consumed = comment.map_or(consumed, |(offset, _)| &consumed[..offset]);
    }
    consumed.trim_end_matches(is_space)
}
