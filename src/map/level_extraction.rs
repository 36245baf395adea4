//! Copies part of a map, so that a query costs by the size of one level and not of the game.

use super::{BodyAttributes, BodyDefinition, BodyId, BodySize, Map};
use crate::parser::syntax::BodyRole;
use glam::DVec3;

/// Relative to the player's radius.
const PROBE_RADIUS: f64 = 1.0 / 64.0;

impl Map {
    /// A map with no names, rules or scripts. Its bodies are `ids`, then a small trigger at each of `probe_positions`,
    /// then a copy of `player` at `player_position`.
    pub(crate) fn extract_bodies(
        &self,
        ids: &[BodyId],
        probe_positions: &[DVec3],
        player: BodyId,
        player_position: DVec3,
    ) -> Self {
        let mut map = Self { settings: self.settings, filter_flags: self.filter_flags.clone(), ..Self::default() };
        let mut add_body = |body: BodyDefinition, attributes: &BodyAttributes| {
            let attributes = BodyAttributes { leader: None, velocity: None, mass: None, ..attributes.clone() };
            map.bodies.push(BodyDefinition {
                attributes_id: map.attributes.add_row(attributes).0,
                script: None,
                ..body
            });
        };
        ids.iter().for_each(|&id| add_body(self.bodies[id.index()].clone(), self.get_attributes(id)));
        let (player_body, player_attributes) = (&self.bodies[player.index()], self.get_attributes(player));
        let probe_attributes =
            BodyAttributes { flags: player_attributes.only_flags.clone(), ..BodyAttributes::default() };
        for &position in probe_positions {
            let size = BodySize::new(player_body.size.radius * PROBE_RADIUS, None);
            add_body(
                BodyDefinition { role: BodyRole::Trigger, position, size, ..player_body.clone() },
                &probe_attributes,
            );
        }
        add_body(BodyDefinition { position: player_position, ..player_body.clone() }, player_attributes);
        map.player = Some(BodyId(map.bodies.len() as u32 - 1));
        map
    }
}
