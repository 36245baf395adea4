//! The places at which the timed search stops, and the travel times between them.

use super::clock::Clock;
use crate::explore::ground::{BorderSamples, DistanceField};
use crate::explore::limits::UnknownReason;
use crate::explore::model::Model;
use glam::DVec2;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::rc::Rc;

/// Where a stop is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Site {
    Portal(usize),
    /// Anywhere in the region at this index. Its samples are those of its border.
    Region(usize),
    Point([u64; 2]),
}

impl Site {
    pub fn from_point(point: DVec2) -> Self {
        Self::Point(point.to_array().map(f64::to_bits))
    }
}

/// Indices of shapes.
pub type PassableSet = BTreeSet<usize>;

/// For each sample of a site, a lower bound on a clock, and the index of the sample of the previous site that gives it.
pub type ArrivalTimes = Rc<[(f64, usize)]>;

/// The site of departure, the shapes that are no obstacles, and the bits of a clock's sample times and horizon.
type DepartureKey = (Site, PassableSet, Vec<u64>);

pub struct TravelCache {
    /// The distance between two samples.
    pub spacing: f64,
    samples: FxHashMap<Site, Rc<BorderSamples>>,
    fields: FxHashMap<DepartureKey, (DistanceField, FxHashMap<Site, ArrivalTimes>)>,
}

impl TravelCache {
    /// Each stop loses about half a percent of the shortest `wait`.
    pub fn new(model: &Model) -> Self {
        let spacing = (model.compute_min_wait_distance() / 200.0).max(model.frame_distance / 2.0);
        Self { spacing, samples: FxHashMap::default(), fields: FxHashMap::default() }
    }

    pub fn get_samples(&mut self, model: &Model, site: Site) -> Rc<BorderSamples> {
        let sample_portals = |indices: &[usize]| BorderSamples::from_portals(&model.partition, indices, self.spacing);
        let create_samples = || match site {
            Site::Portal(index) => sample_portals(&[index]),
            Site::Region(index) => sample_portals(&model.partition.regions[index].portal_indices),
            Site::Point(bits) => BorderSamples { points: vec![bits.map(f64::from_bits).into()], error: 0.0 },
        };
        self.samples.entry(site).or_insert_with(|| create_samples().into()).clone()
    }

    /// The times of `clock`, which are for the site `source`, on arrival at `target`.
    pub fn compute_arrival_times(
        &mut self,
        model: &Model,
        clock: &Clock,
        [source, target]: [Site; 2],
        passable: &PassableSet,
    ) -> Result<ArrivalTimes, UnknownReason> {
        let [sources, targets] = [source, target].map(|site| self.get_samples(model, site));
        let bits = clock.sample_times.iter().chain([&clock.horizon]).map(|time| time.to_bits()).collect();
        let (field, results) = match self.fields.entry((source, passable.clone(), bits)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                model.meter.record_allocation(8 * sources.points.len() * size_of::<f64>());
                // The real point of departure is beside a sample, which can save that distance twice.
                let times = clock.sample_times.iter().map(|time| time - 2.0 * sources.error);
                let starts = sources.points.iter().copied().zip(times);
                let field =
                    DistanceField::compute(&model.shapes, Some(passable.clone()), starts, clock.horizon, model.meter)?;
                entry.insert((field, FxHashMap::default()))
            }
        };
        let measure_targets = || {
            model.meter.record_allocation(targets.points.len() * size_of::<(f64, usize)>());
            targets.points.iter().map(|&point| field.measure_distance(&model.shapes, point)).collect()
        };
        Ok(results.entry(target).or_insert_with(measure_targets).clone())
    }
}
