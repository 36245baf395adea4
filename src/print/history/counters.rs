//! The value of every counter on every frame.

use crate::map::{BodyId, Frame};
use crate::parser::Name;
use crate::print::format_counter_name;
use crate::world::World;
use rustc_hash::FxHashMap;

pub struct CounterSeries {
    pub name: String,
    /// The value at the end of each frame that changed it.
    pub values: Vec<(Frame, i64)>,
}

#[derive(Default)]
pub struct CounterHistory {
    pub series: Vec<CounterSeries>,
    /// The total over all series.
    pub value_count: usize,
    pub name_byte_count: usize,
    series_indices: FxHashMap<(Option<BodyId>, Name), usize>,
}

impl CounterHistory {
    /// Records the value of a counter at the end of the current frame.
    pub fn record_value(&mut self, world: &World, owner: Option<BodyId>, name: Name) {
        let Some(value) = world.counter(owner, world.map().spell(name)) else { return };
        let index = *self.series_indices.entry((owner, name)).or_insert_with(|| {
            let name = format_counter_name(world, owner, name);
            self.name_byte_count += name.len();
            self.series.push(CounterSeries { name, values: Vec::new() });
            self.series.len() - 1
        });
        let values = &mut self.series[index].values;
        if values.last().is_none_or(|last| last.1 != value) {
            values.push((world.frame(), value));
            self.value_count += 1;
        }
    }

    /// Records all counters of `owner`, which are reset on spawn and respawn without an event.
    pub fn record_body_counters(&mut self, world: &World, owner: BodyId) {
        for &(name, _) in world.map().body_counters.get(&world.get_declared_id(owner)).into_iter().flatten() {
            self.record_value(world, Some(owner), name);
        }
    }
}
