//! Pictures of maps as they are declared, with an overlay of findings.

use super::history::RunHistory;
use super::html::{PageData, format_page};
use super::overlay::Overlay;
use super::scene::{get_map_title, list_scenes};
use super::svg::SvgDocument;
use crate::map::Map;

/// It keeps no map, so each is encoded for both formats when it is added.
#[derive(Default)]
pub struct ReportPicture {
    titles: Vec<String>,
    page_data: PageData,
    document: SvgDocument,
}

impl ReportPicture {
    /// The page gets every level of `map`, and the SVG those that have an item of `overlay`.
    pub fn add_map(&mut self, map: &Map, overlay: &Overlay) {
        let history = RunHistory::from_declarations(map);
        let scenes = list_scenes(map, &history);
        self.titles.push(get_map_title(map));
        self.page_data.add_map(map, &scenes, &history, overlay);
        self.document.add_report(&scenes, &history, overlay);
    }

    /// Lists the items of `overlay`, which belong to no plan.
    pub fn add_items(&mut self, overlay: &Overlay) {
        self.page_data.add_items(overlay);
        self.document.add_item_list(overlay.items.iter().zip(1..));
    }

    pub fn has_map(&self) -> bool {
        !self.titles.is_empty()
    }

    fn get_title(&self) -> &str {
        if let [title] = &self.titles[..] { title } else { "Findings" }
    }

    /// The last line of `summary` is the heading of the list.
    pub fn render_html(&self, summary: &str) -> String {
        let mut summary: Vec<_> = summary.lines().map(String::from).collect();
        let overlay = Overlay { heading: summary.pop().unwrap_or_default(), summary, ..Overlay::default() };
        format_page(self.get_title(), "sim check", &overlay, &self.page_data).expect("writing to memory cannot fail")
    }

    pub fn render_svg(&self, summary: &str) -> String {
        let mut document = SvgDocument::default();
        document.add_text_block(self.get_title(), summary.lines());
        document.append_document(&self.document);
        document.format_svg(self.get_title())
    }
}
