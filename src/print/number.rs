//! Formats coordinates with one to three decimals, and never as `-0.0`.

use super::buffer::{BufferCursor, InlineBytes, OutputBuffer};
use std::fmt::NumBuffer;
use std::io::Write;

/// From this magnitude on, thousandths are too large for an integer, and a float cannot represent them.
const MAX_FIXED_POINT_VALUE: f64 = 1e15;

const MINUS: InlineBytes<1> = InlineBytes::new(b"-").unwrap();

/// For each number below 1000: its digits unpadded, zero-padded to three, and as a fraction.
static DIGIT_GROUPS: [[InlineBytes<4>; 3]; 1000] = {
    let (mut groups, mut number) = ([[InlineBytes::EMPTY; 3]; 1000], 0);
    while number < 1000 {
        let fraction = [b'.', b'0' + (number / 100) as u8, b'0' + (number / 10 % 10) as u8, b'0' + (number % 10) as u8];
        let unpadded = fraction.split_at(1 + (number < 100) as usize + (number < 10) as usize).1;
        let trimmed = fraction.split_at(4 - (number % 10 == 0) as usize - (number % 100 == 0) as usize).0;
        groups[number] = [
            InlineBytes::new(unpadded).unwrap(),
            InlineBytes::new(fraction.split_at(1).1).unwrap(),
            InlineBytes::new(trimmed).unwrap(),
        ];
        number += 1;
    }
    groups
};

/// Returns the magnitude of `value` in thousandths, plus 0.5 so that truncation rounds half up.
#[inline(always)]
fn to_thousandths(value: f64) -> f64 {
    value.abs() * 1000.0 + 0.5
}

#[inline(always)]
fn is_small(value: f64) -> bool {
    to_thousandths(value) < 1e9
}

#[inline(always)]
fn write_small(cursor: &mut BufferCursor, value: f64) {
    let thousandths = to_thousandths(value) as u32;
    let (thousands, units) = ((thousandths / 1_000_000) as usize, (thousandths / 1000 % 1000) as usize);
    cursor.append_inline(MINUS.keep_if((value < 0.0) & (thousandths > 0)));
    cursor.append_inline(DIGIT_GROUPS[thousands][0].keep_if(thousands > 0));
    cursor.append_inline(DIGIT_GROUPS[units][usize::from(thousands > 0)]);
    cursor.append_inline(DIGIT_GROUPS[(thousandths % 1000) as usize][2]);
}

#[inline(always)]
pub fn write_decimal(output: &mut OutputBuffer, value: f64) {
    if is_small(value) {
        output.append_with_cursor(|cursor| write_small(cursor, value))
    } else {
        write_large(output, value)
    }
}

/// Writes a vector as `1.0,0.0,2.5`.
#[inline(always)]
pub fn write_vector(output: &mut OutputBuffer, [x, y, z]: [f64; 3]) {
    if !(is_small(x) & is_small(y) & is_small(z)) {
        return [("", x), (",", y), (",", z)].into_iter().for_each(|(separator, value)| {
            output.append(separator);
            write_decimal(output, value);
        });
    }
    output.append_with_cursor(|cursor| {
        write_small(cursor, x);
        // Fast path: most positions have y = 0.
        if y == 0.0 {
            cursor.append_prefix(b",0.0,", 5);
        } else {
            cursor.append_prefix(b",", 1);
            write_small(cursor, y);
            cursor.append_prefix(b",", 1);
        }
        write_small(cursor, z);
    });
}

/// Writes a `value` whose magnitude is at least one million.
#[inline(never)]
fn write_large(output: &mut OutputBuffer, value: f64) {
    let thousandths = to_thousandths(value) as u64;
    if value.abs() >= MAX_FIXED_POINT_VALUE {
        return write!(output, "{value:.1}").expect("writing to memory cannot fail");
    }
    output.append_with_cursor(|cursor| cursor.append_inline(MINUS.keep_if(value < 0.0)));
    output.append((thousandths / 1000).format_into(&mut NumBuffer::new()));
    output.append_with_cursor(|cursor| cursor.append_inline(DIGIT_GROUPS[(thousandths % 1000) as usize][2]));
}

/// Writes `value` in human-readable form: an integer has no `.0` suffix.
pub fn write_short(output: &mut OutputBuffer, value: f64) {
    write_decimal(output, value);
    output.truncate(output.trim_suffix(b".0").len());
}

pub fn format_short(value: f64) -> String {
    let mut text = OutputBuffer::default();
    write_short(&mut text, value);
    String::from_utf8_lossy(&text).into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn formats_with_one_to_three_decimals() {
        let formatted =
            [0.0, -0.0004, -0.0005, 16.0, 0.1 + 0.2, 1.23456, -7.05, 0.9996, 1005.01, -7e9, 2e15].map(|value| {
                let mut output = super::OutputBuffer::default();
                super::write_decimal(&mut output, value);
                String::from_utf8(output.to_vec()).unwrap()
            });
        assert_eq!(
            formatted,
            [
                "0.0",
                "0.0",
                "-0.001",
                "16.0",
                "0.3",
                "1.235",
                "-7.05",
                "1.0",
                "1005.01",
                "-7000000000.0",
                "2000000000000000.0"
            ]
        );
    }
}
