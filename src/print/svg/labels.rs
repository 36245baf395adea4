//! Places each label near its anchor. A label with no free position is omitted, so labels never overlap.

use super::canvas::{SvgCanvas, format_point};
use crate::geometry::Aabb;
use glam::DVec2;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Metrics of the 11 px monospace font, in pixels. Only a monospace font has a known character width.
const CHARACTER_WIDTH: f64 = 6.7;
const LINE_HEIGHT: f64 = 14.0;
const BASELINE_OFFSET: f64 = 10.8;
const MAX_LABEL_WIDTH: usize = 48;
const MAX_LABEL_COUNT: usize = 160;
/// The cell size of the occupancy grid, in pixels.
const CELL_SIZE: f64 = 3.0;
/// Candidate distances between an anchor and its label. All but the first have a leader line.
const GAPS: [f64; 5] = [3.0, 16.0, 32.0, 52.0, 76.0];
/// The cost of covering one cell of a line, in pixels of distance from the anchor.
const LINE_OVERLAP_COST: f64 = 2.5;

pub fn measure_text_width(text: &str) -> f64 {
    text.width().max(text.chars().filter(|character| character.width() != Some(0)).count()) as f64 * CHARACTER_WIDTH
}

/// Truncates `text` with an ellipsis if it is more than `max_width` columns wide.
pub fn truncate_text(text: &str, max_width: usize) -> String {
    let mut total_width = 0;
    let is_within_width = |character: &char| {
        total_width += character.width().unwrap_or(1).max(1);
        total_width < max_width
    };
    let prefix: String = text.chars().take_while(is_within_width).collect();
    if text[prefix.len()..].chars().nth(1).is_some() { prefix + "…" } else { text.to_owned() }
}

/// Breaks `text` at spaces into lines of at most `max_width` pixels. A longer word is truncated.
pub fn wrap_text(text: &str, max_width: f64) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split(' ').map(|word| truncate_text(word, (max_width / CHARACTER_WIDTH) as usize)) {
        match lines.last_mut() {
            Some(line) if measure_text_width(&format!("{line} {word}")) <= max_width => line.extend([" ", &word]),
            _ => lines.push(word),
        }
    }
    lines
}

/// The shape that a label refers to.
#[derive(Clone, Copy)]
pub enum LabelAnchor {
    /// The label is next to the disc, or inside it if it fits.
    Disc { center: DVec2, radius: f64 },
    /// The label is inside the box if it fits, and otherwise next to it.
    Box(Aabb),
}

pub struct Label {
    pub text: String,
    pub class: String,
    pub anchor: LabelAnchor,
    /// Whether the label must be placed without a leader line.
    pub is_minor: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum LabelCell {
    Free,
    /// May be covered, at a cost.
    Line,
    Reserved,
}

pub struct LabelLayout {
    viewport: Aabb,
    column_count: usize,
    cells: Vec<LabelCell>,
    placed_count: usize,
    pub omitted_count: usize,
}

impl LabelAnchor {
    fn get_center(self) -> DVec2 {
        match self {
            Self::Disc { center, .. } => center,
            Self::Box(rect) => (rect.min + rect.max) / 2.0,
        }
    }

    /// Returns the boundary point in one of eight directions. Each component of `direction` is -1, 0 or 1.
    fn get_boundary_point(self, direction: DVec2) -> DVec2 {
        match self {
            Self::Disc { center, radius } => center + direction.normalize() * radius,
            Self::Box(rect) => self.get_center() + direction * rect.get_size() / 2.0,
        }
    }

    fn contains_rect(self, label: Aabb) -> bool {
        match self {
            Self::Disc { center, radius } => label.get_corners().iter().all(|vertex| vertex.distance(center) < radius),
            Self::Box(rect) => rect.contains(label.expand_by_margin(1.0)),
        }
    }
}

impl LabelLayout {
    pub fn new(viewport: Aabb) -> Self {
        let [column_count, row_count] = (viewport.get_size() / CELL_SIZE).to_array().map(|cells| cells as usize + 1);
        Self {
            viewport,
            column_count,
            cells: vec![LabelCell::Free; column_count * row_count],
            placed_count: 0,
            omitted_count: 0,
        }
    }

    fn iter_cells(&self, rect: Aabb) -> impl Iterator<Item = usize> + use<> {
        let (viewport, column_count) = (self.viewport, self.column_count);
        let to_cell = |position: DVec2| {
            ((position.clamp(viewport.min, viewport.max) - viewport.min) / CELL_SIZE)
                .to_array()
                .map(|coordinate| coordinate as usize)
        };
        let ([left, top], [right, bottom]) = (to_cell(rect.min), to_cell(rect.max));
        (top..=bottom).flat_map(move |row| (left..=right).map(move |column| row * column_count + column))
    }

    /// Prevents labels from covering `rect`.
    pub fn reserve_rect(&mut self, rect: Aabb) {
        self.iter_cells(rect).for_each(|cell| self.cells[cell] = LabelCell::Reserved);
    }

    /// Adds a cost for covering the segment between `from` and `to`.
    pub fn add_line_obstacle(&mut self, from: DVec2, to: DVec2) {
        let step_count = (from.distance(to) / CELL_SIZE).min(1000.0) as u32 + 1;
        for position in (0..=step_count).map(|step| from.lerp(to, f64::from(step) / f64::from(step_count))) {
            for cell in self.iter_cells(Aabb::from_circle(position, 0.0)) {
                if self.cells[cell] == LabelCell::Free {
                    self.cells[cell] = LabelCell::Line;
                }
            }
        }
    }

    /// Returns `None` if `rect` is outside the viewport or covers a reserved cell.
    fn compute_overlap_cost(&self, rect: Aabb) -> Option<f64> {
        let add_cost = |sum, cell: usize| match self.cells[cell] {
            LabelCell::Free => Some(sum),
            LabelCell::Line => Some(sum + LINE_OVERLAP_COST),
            LabelCell::Reserved => None,
        };
        self.viewport.expand_by_margin(-4.0).contains(rect).then(|| self.iter_cells(rect).try_fold(0.0, add_cost))?
    }

    /// Returns the lowest-cost rectangle of `size` for `label`, and its leader line.
    fn find_placement(&self, label: &Label, size: DVec2) -> Option<(Aabb, Option<[DVec2; 2]>)> {
        let anchor = label.anchor;
        let create_label_rect = |center: DVec2| Aabb { min: center - size / 2.0, max: center + size / 2.0 };
        let inner_candidates = [0.0, -1.0, 1.0, -2.0, 2.0, -4.0, 4.0].into_iter().flat_map(|row_offset: f64| {
            [0.0, -0.7, 0.7].map(|column_offset: f64| {
                (
                    create_label_rect(anchor.get_center() + DVec2::new(column_offset, row_offset) * size),
                    None,
                    row_offset.abs() + 5.0 * column_offset.abs(),
                )
            })
        });
        let directions = [(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (1, 1), (-1, -1), (-1, 1)];
        let outer_candidates = GAPS[..if label.is_minor { 1 } else { GAPS.len() }].iter().flat_map(|&gap| {
            directions.map(|(x, y)| {
                let direction = DVec2::new(f64::from(x), f64::from(y));
                let (boundary_point, offset) = (anchor.get_boundary_point(direction), direction.normalize() * gap);
                let leader = (gap > GAPS[0]).then_some([boundary_point, boundary_point + offset]);
                (
                    create_label_rect(boundary_point + offset + direction * size / 2.0),
                    leader,
                    12.0 + gap + direction.length(),
                )
            })
        });
        let candidates = inner_candidates.filter(|candidate| anchor.contains_rect(candidate.0)).chain(outer_candidates);
        let scored_candidates =
            candidates.filter_map(|(rect, leader, cost)| Some((rect, leader, cost + self.compute_overlap_cost(rect)?)));
        let crosses_label = |[from, to]: [DVec2; 2]| {
            let samples = (3..=8).map(|eighth| from.lerp(to, f64::from(eighth) / 8.0));
            samples
                .skip_while(|position| position.distance(from) < 10.0)
                .any(|position| self.compute_overlap_cost(Aabb::from_circle(position, 0.0)).is_none())
        };
        let best = scored_candidates
            .filter(|candidate| !candidate.1.is_some_and(crosses_label))
            .min_by(|a, b| a.2.total_cmp(&b.2));
        best.map(|(rect, leader, _)| (rect, leader))
    }

    /// Placement is greedy, so earlier labels get better positions.
    pub fn draw_label(&mut self, canvas: &mut SvgCanvas, label: &Label) {
        let text = truncate_text(&label.text, MAX_LABEL_WIDTH);
        let candidate = (self.placed_count < MAX_LABEL_COUNT)
            .then(|| self.find_placement(label, DVec2::new(measure_text_width(&text) + 2.0, LINE_HEIGHT)));
        let Some((rect, leader)) = candidate.flatten() else {
            self.omitted_count += 1;
            return;
        };
        if let Some([from, to]) = leader {
            canvas.draw_path("leader", &format!("M{} {}", format_point(from), format_point(to)), "");
            self.add_line_obstacle(from, to);
        }
        canvas.draw_text(&format!("label {}", label.class), rect.min + DVec2::new(1.0, BASELINE_OFFSET), &text);
        self.reserve_rect(rect);
        self.placed_count += 1;
    }
}
