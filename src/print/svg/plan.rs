//! Draws the level and the run, layer by layer, and then labels them.

use super::canvas::{SvgCanvas, format_pixels, format_point};
use super::labels::{Label, LabelAnchor, LabelLayout};
use super::legend::{Legend, LegendEntry};
use super::markers::{MarkerSet, MarkerSymbol};
use crate::geometry::{Aabb, Outline};
use crate::print::history::{BodyHistory, RunHistory};
use crate::print::number::format_short;
use crate::print::scene::{self, Polyline, Scene, SceneRoom, WallKind};
use crate::world::State;
use glam::{DVec2, DVec3, Vec3Swizzles};

/// In pixels, so that the smallest body is visible.
const MIN_RADIUS: f64 = 2.0;
/// Above this mover count, paths are thin and have no arrows; above this body count, labels have no leader lines.
pub const MAX_DETAILED_BODY_COUNT: usize = 24;

/// The labels of a plan, by what they name.
#[derive(Default)]
pub struct LabelGroups {
    pub overlay: Vec<Label>,
    pub movers: Vec<Label>,
    events: Vec<Label>,
    bodies: Vec<Label>,
    points: Vec<Label>,
    rooms: Vec<Label>,
    minor_events: Vec<Label>,
}

pub struct PlanRenderer<'a> {
    pub canvas: SvgCanvas,
    pub legend: Legend,
    pub labels: LabelLayout,
    /// Whether there are too many markers to label.
    pub is_crowded: bool,
    pub scene: &'a Scene<'a>,
    pub history: &'a RunHistory,
}

impl<'a> PlanRenderer<'a> {
    pub fn new(scene: &'a Scene, history: &'a RunHistory) -> Self {
        let canvas = SvgCanvas::from_extent(scene.extent);
        let mut renderer = Self {
            labels: LabelLayout::new(canvas.viewport),
            legend: Legend::default(),
            is_crowded: false,
            canvas,
            scene,
            history,
        };
        renderer.draw_grid();
        renderer
    }

    pub fn draw_labels(&mut self, groups: LabelGroups) {
        let LabelGroups { overlay, movers, events, bodies, points, rooms, minor_events } = groups;
        let (low_priority_movers, high_priority_movers) =
            if movers.len() > MAX_DETAILED_BODY_COUNT { (movers, Vec::new()) } else { (Vec::new(), movers) };
        let groups = [high_priority_movers, events, bodies, points, rooms, minor_events, low_priority_movers];
        // On a crowded plan, an arbitrary subset of a large group's labels would only occlude more of it.
        let visible_groups = groups.iter().filter(|group| !self.is_crowded || group.len() <= MAX_DETAILED_BODY_COUNT);
        for label in overlay.iter().chain(visible_groups.flatten()) {
            self.labels.draw_label(&mut self.canvas, label);
        }
    }

    /// The bodies that are in the level on any frame.
    pub fn iter_bodies(&self) -> impl Iterator<Item = &'a BodyHistory> + Clone + use<'a> {
        let history = self.history;
        self.scene.body_indices.iter().map(move |&index| &history.bodies[index])
    }

    fn draw_grid(&mut self) {
        let (viewport, step) = (self.canvas.viewport, super::legend::get_scale_length(&self.canvas));
        let origin = self.scene.origin;
        let first = self.canvas.project(((self.canvas.unproject(viewport.min) - origin) / step).ceil() * step + origin);
        let grid_points = (0..32).map(|index| first + f64::from(index) * step * self.canvas.scale);
        let vertical_lines = grid_points.clone().filter(|position| position.x < viewport.max.x);
        let vertical_lines = vertical_lines.map(|position| {
            format!("M{}V{}", format_point(position.with_y(viewport.min.y)), format_pixels(viewport.max.y))
        });
        let horizontal_lines = grid_points.filter(|position| position.y < viewport.max.y);
        let horizontal_lines = horizontal_lines.map(|position| {
            format!("M{}H{}", format_point(position.with_x(viewport.min.x)), format_pixels(viewport.max.x))
        });
        self.canvas.draw_path("grid", &vertical_lines.chain(horizontal_lines).collect::<String>(), "");
    }

    /// Draws `lines`, and adds them as obstacles for label placement.
    pub fn draw_polylines(&mut self, class: &str, lines: &[Polyline], title: &str) {
        for edge in lines.iter().flat_map(|line| line.vertices.windows(2)) {
            self.labels.add_line_obstacle(self.canvas.project(edge[0]), self.canvas.project(edge[1]));
        }
        self.canvas.draw_path(class, &self.canvas.format_path_data(lines), title);
    }

    fn draw_disc(&mut self, class: &str, world_position: DVec2, radius: f64, title: &str) -> LabelAnchor {
        let (center, radius) = (self.canvas.project(world_position), (radius * self.canvas.scale).max(MIN_RADIUS));
        self.canvas.draw_circle(class, center, radius, title);
        let get_boundary_point = |index: i32| {
            let (sin, cos) = libm::sincos(f64::from(index) * std::f64::consts::TAU / 16.0);
            center + DVec2::new(cos, sin) * radius
        };
        (0..16)
            .for_each(|index| self.labels.add_line_obstacle(get_boundary_point(index), get_boundary_point(index + 1)));
        LabelAnchor::Disc { center, radius }
    }

    /// An outline that covers little of its AABB is labeled at the midpoint of its longest edge.
    fn compute_anchor(&self, outline: &Outline, offset: DVec2) -> LabelAnchor {
        let aabb = outline.get_aabb();
        let twice_area: f64 =
            outline.get_ring_edges().iter().map(|edge| (edge.start - aabb.min).perp_dot(edge.end - aabb.min)).sum();
        let longest_edge =
            outline.get_edges().iter().max_by(|a, b| a.start.distance(a.end).total_cmp(&b.start.distance(b.end)));
        match longest_edge.filter(|_| twice_area.abs() <= aabb.get_size().element_product() * 1.2) {
            Some(edge) => {
                LabelAnchor::Disc { center: self.canvas.project(edge.start.midpoint(edge.end) + offset), radius: 2.0 }
            }
            None => LabelAnchor::Box(Aabb::from_corners(
                self.canvas.project(aabb.min + offset),
                self.canvas.project(aabb.max + offset),
            )),
        }
    }

    pub fn draw_rooms(&mut self, groups: &mut LabelGroups) {
        if !self.scene.bounds.is_empty() {
            self.legend.add_entry(LegendEntry::Line("bounds"), "bounds");
            let class = if self.scene.is_bounded_by_rooms() { "bounds wide" } else { "bounds" };
            self.draw_polylines(class, &self.scene.bounds, "bounds");
        }
        for &SceneRoom { room, shade, .. } in &self.scene.rooms {
            let name = self.scene.get_room_name(room);
            let title = format!("{}: floor {}", name.unwrap_or("room"), format_short(room.floor_y));
            self.draw_polylines(&format!("room floor{shade}"), &scene::to_polylines(&room.outline), &title);
            let anchor = self.compute_anchor(&room.outline, DVec2::ZERO);
            groups.rooms.extend(name.map(|name| Label {
                text: name.into(),
                class: "location-label".into(),
                anchor,
                is_minor: true,
            }));
        }
        let mut room_ids: Vec<_> = self.scene.rooms.iter().map(|room| room.id).collect();
        room_ids.sort_unstable();
        for kind in WallKind::ALL {
            let walls = self.scene.list_walls(room_ids.iter().copied(), kind);
            if !walls.is_empty() {
                self.legend.add_entry(LegendEntry::Line(kind.to_str()), kind.to_str());
                self.draw_polylines(kind.to_str(), &walls, "");
            }
        }
    }

    /// Triggers are translucent, so they are drawn over solids. Bodies that are the `other` of an event are labeled
    /// first.
    pub fn draw_static_bodies(&mut self, groups: &mut LabelGroups) {
        let bodies = self.iter_bodies().zip(scene::select_labeled_bodies(self.iter_bodies()));
        let mut static_bodies: Vec<_> = bodies.filter(|(body, _)| !body.is_mover).collect();
        static_bodies.sort_by_key(|(body, _)| !body.is_solid);
        let mut labels = Vec::new();
        for (body, is_labeled) in static_bodies {
            let label = self.draw_static_body(body);
            labels.extend(label.filter(|_| is_labeled).map(|label| (body.has_interaction, label)));
        }
        labels.sort_by_key(|&(has_interaction, _)| !has_interaction);
        let has_many_labels = labels.len() > MAX_DETAILED_BODY_COUNT;
        groups.bodies = labels
            .into_iter()
            .map(|(has_interaction, label)| Label { is_minor: has_many_labels && !has_interaction, ..label })
            .collect();
    }

    /// Draws nothing if `body` ends the run in another level.
    fn draw_static_body(&mut self, body: &BodyHistory) -> Option<Label> {
        let position = body.track.get_last_position().filter(|&position| self.scene.contains_position(position))?.xz();
        let role = if body.is_solid { "solid" } else { "trigger" };
        let (appearance, role) = (body.get_last_appearance(), if body.is_link { "link" } else { role });
        self.legend.add_entry(LegendEntry::Area(role), role);
        let absent_class = self.register_absent_class(body);
        if body.outline.as_ref().is_some_and(|outline| outline.get_edges().len() > outline.get_ring_edges().len()) {
            self.legend.add_entry(LegendEntry::Line("fence"), "fence");
        }
        let anchor = self.draw_shape(
            body,
            [role, "fence"].map(|class| format!("{class}{absent_class}")),
            position,
            appearance.radius,
            &body.name,
        );
        self.draw_oneway_arrow(body, position);
        let text = self.scene.strip_level_prefix(&body.name).to_owned();
        Some(Label { text, class: format!("{role}-label"), anchor, is_minor: false })
    }

    /// Draws `body` at `position`: its disc or its rings with the first of `classes`, and its open lines with the second.
    pub fn draw_shape(
        &mut self,
        body: &BodyHistory,
        classes: [String; 2],
        position: DVec2,
        radius: f64,
        title: &str,
    ) -> LabelAnchor {
        let Some(outline) = &body.outline else { return self.draw_disc(&classes[0], position, radius, title) };
        let (offset, mut lines) = (position - body.outline_origin, scene::to_polylines(outline));
        lines.iter_mut().flat_map(|line| &mut line.vertices).for_each(|vertex| *vertex += offset);
        let (rings, open_lines): (Vec<_>, Vec<_>) = lines.into_iter().partition(|line| line.is_closed);
        self.draw_polylines(&classes[0], &rings, title);
        self.draw_polylines(&classes[1], &open_lines, title);
        self.compute_anchor(outline, offset)
    }

    pub fn draw_oneway_arrow(&mut self, body: &BodyHistory, position: DVec2) {
        let Some(direction) = body.oneway_direction else { return };
        let (center, back) = (self.canvas.project(position), -direction * 6.0);
        let tip = center + direction * 12.0;
        let [tail, tip, left, right] =
            [center - direction * 12.0, tip, tip + back + back.perp() * 0.7, tip + back - back.perp() * 0.7]
                .map(format_point);
        self.legend.add_entry(LegendEntry::Line("oneway"), "one-way");
        self.canvas.draw_path("oneway", &format!("M{tail} {tip}M{left} {tip} {right}"), &body.name);
    }

    /// Returns the CSS class for a body that is disabled or removed at the end of the run, and adds its legend entry.
    pub fn register_absent_class(&mut self, body: &BodyHistory) -> &'static str {
        if body.get_last_appearance().state == State::Present {
            return "";
        }
        self.legend.add_entry(LegendEntry::Area("solid absent"), "gone at the end");
        " absent"
    }

    pub fn draw_points(&mut self, groups: &mut LabelGroups) {
        let scene = self.scene;
        let draw_point = |(name, world_position): &(String, DVec3)| {
            let center = self.canvas.project(world_position.xz());
            self.legend.add_entry(LegendEntry::Point, "point");
            self.canvas.draw_path("point", &super::legend::format_cross_path(center), name);
            self.labels.reserve_rect(Aabb::from_circle(center, 2.0));
            let anchor = LabelAnchor::Disc { center, radius: 5.0 };
            Label {
                text: scene.strip_level_prefix(name).to_owned(),
                class: "location-label".into(),
                anchor,
                is_minor: false,
            }
        };
        groups.points = scene.points.iter().map(draw_point).collect();
    }

    pub fn draw_markers(&mut self, groups: &mut LabelGroups) {
        let MarkerSet { markers, is_crowded } = MarkerSet::new(self.history, self.scene, &self.canvas);
        self.is_crowded = is_crowded;
        for marker in markers.iter().rev() {
            let (scale, title) =
                if is_crowded { (0.35, String::new()) } else { (1.0, marker.format_title(self.history)) };
            marker.symbol.render(&mut self.canvas, marker.position, scale, &title);
        }
        for marker in &markers {
            self.legend.add_entry(LegendEntry::Marker(marker.symbol), marker.symbol.get_description());
            if is_crowded {
                continue;
            }
            self.labels.reserve_rect(Aabb::from_circle(marker.position, 4.0));
            let labels =
                if marker.symbol < MarkerSymbol::Action { &mut groups.events } else { &mut groups.minor_events };
            let (text, class) = (
                marker.format_label(self.history, self.scene, &markers),
                format!("{}-label", marker.symbol.get_css_class()),
            );
            labels.push(Label {
                text,
                class,
                anchor: LabelAnchor::Disc { center: marker.position, radius: 8.0 },
                is_minor: marker.symbol == MarkerSymbol::RoomHit,
            });
        }
    }
}
