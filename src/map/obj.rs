//! The bounding cylinder of a Wavefront model. Only vertices and faces are parsed: other lines are often malformed.

use super::BodySize;
use crate::parser::MAX_NUMBER;
use glam::{DVec3, Vec3Swizzles};

/// The size of the vertices that faces reference, or an error message.
pub fn measure_model(text: &str) -> Result<BodySize, String> {
    let text = text.replace("\r\n", "\n");
    let (mut vertices, mut face_vertices) = (Vec::new(), Vec::new());
    let mut statement = String::new();
    let mut lines = text.split(['\n', '\r']).zip(1usize..).peekable();
    while let Some((line, line_number)) = lines.next() {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        statement.push(' ');
        statement.push_str(line.trim_end_matches('\\'));
        // In other statements, a trailing backslash is more likely the end of a Windows path.
        let is_continued =
            line.ends_with('\\') && matches!(statement.split_whitespace().next(), Some("v" | "f" | "fo"));
        if is_continued && lines.peek().is_some() {
            continue;
        }
        let mut tokens = statement.split_whitespace();
        match tokens.next() {
            Some("v") => vertices.push(parse_vertex(tokens).ok_or(line_number)),
            // `fo` is a deprecated alias of `f`.
            Some("f" | "fo") => {
                for token in tokens {
                    let index = parse_vertex_index(token, vertices.len());
                    face_vertices.push((
                        index.ok_or_else(|| format!("line {line_number}: `{token}` is not a vertex number"))?,
                        line_number,
                    ));
                }
            }
            Some(keyword @ ("surf" | "bsp" | "bzp" | "cdp" | "call")) => {
                return Err(format!(
                    "line {line_number}: `{keyword}` adds geometry that is not supported; expected faces"
                ));
            }
            _ => {}
        }
        statement.clear();
    }
    let mut size = BodySize { radius: 0.0, bottom_offset: f64::INFINITY, top_offset: f64::NEG_INFINITY };
    for &(index, line_number) in &face_vertices {
        let vertex =
            vertices.get(index).ok_or_else(|| format!("line {line_number}: there is no vertex {}", index + 1))?;
        let position =
            vertex.map_err(|line_number| format!("line {line_number}: a vertex needs three numbers within ±10^9"))?;
        size = BodySize {
            radius: size.radius.max(position.xz().length()),
            bottom_offset: size.bottom_offset.min(position.y),
            top_offset: size.top_offset.max(position.y),
        };
    }
    match size.radius {
        _ if face_vertices.is_empty() => Err("the model has no faces".into()),
        0.0 => Err("its faces have no width".into()),
        _ => Ok(size),
    }
}

fn parse_vertex<'a>(mut tokens: impl Iterator<Item = &'a str>) -> Option<DVec3> {
    let mut parse_coordinate = || tokens.next()?.parse().ok().filter(|value: &f64| value.abs() <= MAX_NUMBER);
    Some(DVec3::new(parse_coordinate()?, parse_coordinate()?, parse_coordinate()?))
}

/// Parses the zero-based vertex index from a `token` such as `7`, `7/1/2` or `-1`.
fn parse_vertex_index(token: &str, vertex_count: usize) -> Option<usize> {
    let number: isize = token.split('/').next()?.parse().ok()?;
    if number < 0 { vertex_count.checked_add_signed(number) } else { (number as usize).checked_sub(1) }
}
