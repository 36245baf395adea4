//! Follows a witness through a plain run, so that a picture can list and mark its steps.

use super::report::{ClaimReport, ClaimVerdict};
use crate::map::{BodyId, Frame};
use crate::parser::syntax::{ClaimGoal, ClaimKind};
use crate::print::{Overlay, OverlayItem, OverlaySource, list_pattern_bodies};
use crate::runner::{Reason, Sink};
use crate::world::{State, World};
use glam::DVec3;
use std::io;

/// Reads a run of the map from [`Explorer::load_witness_map`](super::Explorer::load_witness_map). Its overlay has the
/// steps of the witness and, for a softlock, the irreversible step and what is unreachable after it.
pub struct WitnessTracker<'a> {
    report: &'a ClaimReport,
    steps: Vec<&'a str>,
    /// For each step that is over, its last frame and the player's position then.
    step_ends: Vec<(Frame, DVec3)>,
}

impl<'a> WitnessTracker<'a> {
    /// If `report` has no witness, there are no steps.
    pub fn new(report: &'a ClaimReport) -> Self {
        let lines = report.witness.iter().flat_map(|witness| witness.script.lines());
        Self { report, steps: lines.filter_map(|line| line.strip_prefix("  ")).collect(), step_ends: Vec::new() }
    }

    fn record_step_ends(&mut self, world: &World, player: BodyId, finished_count: usize) {
        if finished_count > self.step_ends.len() {
            self.step_ends.resize(finished_count, (world.frame(), world.position(player)));
        }
    }

    fn create_step_item(&self, world: &World, index: usize) -> OverlayItem {
        let ((frame, position), is_irreversible) =
            (self.step_ends[index], self.report.irreversible_step_index == Some(index));
        OverlayItem {
            tag: if is_irreversible { "irreversible" } else { "" },
            message: self.steps[index].to_owned(),
            is_error: is_irreversible,
            frame: Some(frame),
            start_frame: Some(index.checked_sub(1).map_or(Frame(0), |previous| self.step_ends[previous].0)),
            level: Some(world.map().game.table.locate_position(position)),
            position: Some(position),
            bodies: Vec::from_iter(world.map().player),
            ..OverlayItem::default()
        }
    }

    /// The goal and the triggers that are unreachable at the end. `None` unless the witness leads into a softlock.
    fn create_unreachable_item(&self, world: &World) -> Option<OverlayItem> {
        let map = world.map();
        let claim = map.claims.iter().find(|claim| map.sources.get_text(claim.span).trim() == self.report.claim)?;
        let ClaimKind::CanAlways = claim.kind else { return None };
        let mut bodies = match &claim.goal {
            ClaimGoal::Event(pattern) => list_pattern_bodies(map, pattern),
            ClaimGoal::Condition(_) => Vec::new(),
        };
        let lost_triggers = self.report.softlock_survey.iter().flat_map(|survey| &survey.lost_triggers);
        let other_triggers: Vec<_> =
            lost_triggers.copied().filter(|&id| !bodies.contains(&id) && world.state(id) != State::Removed).collect();
        bodies.retain(|&id| Some(id) != map.player);
        let position = bodies.iter().chain(&other_triggers).next().map(|&id| world.position(id));
        let names: Vec<_> = other_triggers.iter().map(|&id| world.name(id)).collect();
        Some(OverlayItem {
            tag: "unreachable",
            message: self.report.claim.split_whitespace().skip(3).collect::<Vec<_>>().join(" "),
            details: Vec::from_iter((!names.is_empty()).then(|| format!("also unreachable: {}", names.join(", ")))),
            is_error: true,
            frame: Some(world.frame()),
            level: position.map(|position| map.game.table.locate_position(position)),
            position,
            bodies: [bodies, other_triggers].concat(),
            ..OverlayItem::default()
        })
    }
}

impl Sink for WitnessTracker<'_> {
    fn frame(&mut self, world: &World) -> io::Result<()> {
        if let Some(player) = world.map().player {
            let first_index = world.map().bodies[player.index()].script.map_or(0, |block| block.start);
            let step_index = world.find_script_step(player).map(|index| index.saturating_sub(first_index) as usize);
            self.record_step_ends(world, player, step_index.unwrap_or(usize::MAX).min(self.steps.len()));
        }
        Ok(())
    }

    fn end(&mut self, world: &World, _: Reason) -> io::Result<()> {
        world.map().player.into_iter().for_each(|player| self.record_step_ends(world, player, self.steps.len()));
        Ok(())
    }
}

impl OverlaySource for WitnessTracker<'_> {
    fn create_overlay(&self, world: &World) -> Overlay {
        let report = self.report;
        let mut items: Vec<_> = (0..self.step_ends.len()).map(|index| self.create_step_item(world, index)).collect();
        items.extend(self.create_unreachable_item(world));
        let verdict = if report.verdict == ClaimVerdict::Holds { "Holds" } else { "Fails" };
        Overlay {
            heading: format!("{verdict}: {}", report.claim),
            summary: Vec::from_iter(report.reason.clone()),
            initial_index: items.iter().position(|item| item.is_error),
            items,
            ground: report.softlock_survey.as_ref().map(|survey| survey.ground.clone()).unwrap_or_default(),
            ground_frame: self.step_ends.last().map_or(world.frame(), |&(frame, _)| frame),
            ..Overlay::default()
        }
    }
}
