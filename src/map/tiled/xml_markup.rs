//! Separates the tile data of an XML file from its markup. The data is nearly all of a level, and the XML parser would
//! decode and validate it one character at a time.

use std::ops::Range;

/// The text that directly follows the start tag of a `data` or `chunk` element.
struct TilePayload<'a> {
    /// The range of the start tag in [`XmlMarkup::text`].
    tag_range: Range<usize>,
    text: &'a str,
    /// The total length of this payload and the earlier ones.
    cumulative_length: usize,
}

/// An XML text without its tile payloads. It is well-formed if and only if the whole text is.
pub struct XmlMarkup<'a> {
    pub text: String,
    whole_text: &'a str,
    payloads: Vec<TilePayload<'a>>,
}

/// Whether `text` is XML character data with no reference, quote or `>`. That includes CSV and base64.
fn is_plain_text(text: &str) -> bool {
    // There is no early exit, so that the loop is vectorized.
    let mut is_plain = true;
    for &byte in text.as_bytes() {
        let is_whitespace = (byte == b' ') | (byte == b'\n') | (byte == b'\r') | (byte == b'\t');
        is_plain &= (byte.wrapping_sub(b'+') <= b'z' - b'+') & (byte != b'>') | is_whitespace;
    }
    is_plain
}

/// `segment` extends from one `<` to the next. Returns the text after its tag, if that is a tile payload.
fn find_payload(segment: &str) -> Option<&str> {
    let segment = segment.strip_prefix("<data").or_else(|| segment.strip_prefix("<chunk"))?;
    let (tag, text) = segment.split_once('>')?;
    (!tag.ends_with('/') && is_plain_text(text)).then_some(text)
}

impl<'a> XmlMarkup<'a> {
    pub fn new(whole_text: &'a str) -> Self {
        let (mut text, mut payloads, mut copied_end) = (String::new(), Vec::new(), 0);
        let mut offsets = memchr::memchr_iter(b'<', whole_text.as_bytes()).peekable();
        while let (Some(start), Some(&end)) = (offsets.next(), offsets.peek()) {
            let segment = &whole_text[start..end];
            // In a comment, a CDATA section, a DTD or a processing instruction, `<` does not start a tag.
            if segment.starts_with("<!") && !is_complete_comment(segment)
                || segment.starts_with("<?") && !segment.contains("?>")
            {
                break;
            }
            let Some(payload) = find_payload(segment) else { continue };
            text.push_str(&whole_text[copied_end..end - payload.len()]);
            let tag_range = text.len() - (segment.len() - payload.len())..text.len();
            payloads.push(TilePayload { tag_range, text: payload, cumulative_length: end - text.len() });
            copied_end = end;
        }
        text.push_str(&whole_text[copied_end..]);
        Self { text, whole_text, payloads }
    }

    /// The slice of the whole text at `range` of the markup. `range` must be within one tag.
    pub fn get_source_slice(&self, range: Range<usize>) -> &'a str {
        let earlier_count = self.payloads.partition_point(|payload| payload.tag_range.end <= range.start);
        let offset = self.payloads[..earlier_count].last().map_or(0, |payload| payload.cumulative_length);
        &self.whole_text[range.start + offset..range.end + offset]
    }

    /// The text that was removed after the start tag at `tag_offset` of the markup. It is empty if none was.
    pub fn get_payload(&self, tag_offset: usize) -> &'a str {
        let index = self.payloads.binary_search_by_key(&tag_offset, |payload| payload.tag_range.start);
        index.map_or("", |index| self.payloads[index].text)
    }
}

fn is_complete_comment(segment: &str) -> bool {
    segment.strip_prefix("<!--").is_some_and(|rest| rest.contains("-->"))
}
