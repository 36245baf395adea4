//! Writes coverage as an LCOV tracefile, the format that `geninfo(1)` describes.

use super::report::CoverageReport;
use super::table::SiteTotal;
use crate::parser::printable;
use std::io::{self, BufWriter, Write};

impl CoverageReport {
    /// Writes one LCOV record for each file, with its absolute path.
    pub fn write_lcov(&self, writer: impl Write) -> io::Result<()> {
        let mut writer = BufWriter::new(writer);
        for totals in self.totals.chunk_by(|left, right| left.file_index == right.file_index) {
            writeln!(writer, "TN:\nSF:{}", printable(&self.paths[totals[0].file_index].to_string_lossy()))?;
            let lines = totals.chunk_by(|left, right| left.line == right.line);
            write_branches(&mut writer, lines.clone())?;
            write_lines(&mut writer, lines)?;
            writeln!(writer, "end_of_record")?;
        }
        writer.flush()
    }
}

/// How many times any site of one line was reached.
fn count_line_hits(line_totals: &[SiteTotal]) -> u64 {
    line_totals.iter().flat_map(|total| total.counts).sum()
}

/// Where sites share a line, each is a branch, so that one exercised site does not hide the others.
fn write_branches<'a>(writer: &mut impl Write, lines: impl Iterator<Item = &'a [SiteTotal]>) -> io::Result<()> {
    let (mut found_count, mut hit_count) = (0, 0);
    for line_totals in lines {
        let is_line_hit = count_line_hits(line_totals) > 0;
        for (block, total) in line_totals.iter().enumerate() {
            let branch_count = if total.has_branches() { 2 } else { usize::from(line_totals.len() > 1) };
            for (branch, count) in total.counts[..branch_count].iter().enumerate() {
                let taken: &dyn std::fmt::Display = if is_line_hit { count } else { &"-" };
                writeln!(writer, "BRDA:{},{block},{branch},{taken}", total.line)?;
                (found_count, hit_count) = (found_count + 1, hit_count + usize::from(*count > 0));
            }
        }
    }
    writeln!(writer, "BRF:{found_count}\nBRH:{hit_count}")
}

fn write_lines<'a>(writer: &mut impl Write, lines: impl Iterator<Item = &'a [SiteTotal]>) -> io::Result<()> {
    let (mut found_count, mut hit_count) = (0, 0);
    for line_totals in lines {
        let count = count_line_hits(line_totals);
        writeln!(writer, "DA:{},{count}", line_totals[0].line)?;
        (found_count, hit_count) = (found_count + 1, hit_count + usize::from(count > 0));
    }
    writeln!(writer, "LF:{found_count}\nLH:{hit_count}")
}
