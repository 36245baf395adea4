//! Pairs two sorted lists of frames, in linear time.

/// An index into the old list, and one into the new list.
pub type IndexPair = [usize; 2];

/// Visits the side and the index of every frame of both lists, in order of frame.
fn merge_lists(lists: [&[u64]; 2]) -> impl Iterator<Item = (usize, usize)> {
    let mut next_indices = [0, 0];
    (0..lists[0].len() + lists[1].len()).map(move |_| {
        let side = match [0, 1].map(|side| lists[side].get(next_indices[side])) {
            [Some(first), Some(second)] => usize::from(second < first),
            [first, _] => usize::from(first.is_none()),
        };
        next_indices[side] += 1;
        (side, next_indices[side] - 1)
    })
}

/// Pairs every frame of the shorter list, in order, so that the total shift is least.
pub fn pair_with_least_shift([old, new]: [&[u64]; 2]) -> Vec<IndexPair> {
    let is_old_longer = old.len() > new.len();
    let (short, long) = if is_old_longer { (new, old) } else { (old, new) };
    let paired_indices = select_surplus(short, long).into_iter().enumerate().filter(|&(_, is_surplus)| !is_surplus);
    let to_pair = |(short_index, (long_index, _))| match is_old_longer {
        true => [long_index, short_index],
        false => [short_index, long_index],
    };
    paired_indices.enumerate().map(to_pair).collect()
}

/// Marks the frames of `long` that stay unpaired.
///
/// Let the height at a time be the count of `long` frames up to it, minus that of `short` frames. The total shift is the
/// integral of the absolute height once the surplus is removed, and that splits into one independent term for each level
/// from 1 to the final height. So each level removes one of the frames that raise the height to it: the one before which
/// the time spent at or above the level, minus the time spent below it, is least.
fn select_surplus(short: &[u64], long: &[u64]) -> Vec<bool> {
    #[derive(Clone)]
    struct LevelCost {
        cost: i128,
        last_crossing: u64,
        min_cost: i128,
        best_index: usize,
    }
    let initial_level = LevelCost { cost: 0, last_crossing: 0, min_cost: i128::MAX, best_index: 0 };
    let (mut levels, mut height) = (vec![initial_level; long.len() - short.len()], 0isize);
    for (side, index) in merge_lists([short, long]) {
        let (is_rise, frame) = (side == 1, [short, long][side][index]);
        let level_index = if is_rise { height } else { height - 1 };
        height += if is_rise { 1 } else { -1 };
        let Some(level) = usize::try_from(level_index).ok().and_then(|index| levels.get_mut(index)) else { continue };
        let duration = i128::from(frame - std::mem::replace(&mut level.last_crossing, frame));
        level.cost += if is_rise { -duration } else { duration };
        if is_rise && level.cost <= level.min_cost {
            (level.min_cost, level.best_index) = (level.cost, index);
        }
    }
    let mut is_surplus = vec![false; long.len()];
    levels.iter().for_each(|level| is_surplus[level.best_index] = true);
    is_surplus
}

/// The greatest possible number of pairs whose frames differ by at most `max_shift`.
pub fn pair_within_shift(lists: [&[u64]; 2], max_shift: u64) -> Vec<IndexPair> {
    let (mut pairs, mut starts, mut ends) = (Vec::new(), [0, 0], [0, 0]);
    for (side, index) in merge_lists(lists) {
        ends[side] = index + 1;
        let is_linked_onward = |side: usize| {
            let (last, next) = (lists[side][..ends[side]].last(), lists[1 - side].get(ends[1 - side]));
            last.zip(next).is_some_and(|(last, next)| next - last <= max_shift)
        };
        if !is_linked_onward(0) && !is_linked_onward(1) {
            let cluster = [0, 1].map(|side| &lists[side][starts[side]..ends[side]]);
            let cluster_pairs = pair_cluster(cluster, max_shift).into_iter();
            pairs.extend(cluster_pairs.map(|[old, new]| [starts[0] + old, starts[1] + new]));
            starts = ends;
        }
    }
    pairs
}

/// Prefers the least total shift. If that exceeds `max_shift` in any pair, each frame takes its earliest partner.
fn pair_cluster([old, new]: [&[u64]; 2], max_shift: u64) -> Vec<IndexPair> {
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    let pairs = pair_with_least_shift([old, new]);
    if pairs.iter().all(|&[old_index, new_index]| old[old_index].abs_diff(new[new_index]) <= max_shift) {
        return pairs;
    }
    pair_greedily([old, new], |old, new| old.abs_diff(*new) <= max_shift)
}

/// Advances through two sorted lists, and pairs the first items of each that satisfy `is_match`.
pub fn pair_greedily<T: Ord>([old, new]: [&[T]; 2], is_match: impl Fn(&T, &T) -> bool) -> Vec<IndexPair> {
    let (mut pairs, mut old_index, mut new_index) = (Vec::new(), 0, 0);
    while let (Some(old_item), Some(new_item)) = (old.get(old_index), new.get(new_index)) {
        let is_paired = is_match(old_item, new_item);
        pairs.extend(is_paired.then_some([old_index, new_index]));
        old_index += usize::from(is_paired || old_item <= new_item);
        new_index += usize::from(is_paired || new_item < old_item);
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// The greatest pair count and then the least total shift, by exhaustive search.
    fn find_optimum(old: &[u64], new: &[u64], max_shift: u64) -> (usize, i64) {
        let (Some(old_frame), Some(&new_frame)) = (old.first(), new.first()) else { return (0, 0) };
        let (shift, (count, score)) = (old_frame.abs_diff(new_frame), find_optimum(&old[1..], &new[1..], max_shift));
        let paired = if shift <= max_shift { (count + 1, score - shift as i64) } else { (0, 0) };
        paired.max(find_optimum(&old[1..], new, max_shift)).max(find_optimum(old, &new[1..], max_shift))
    }

    fn generate_frames() -> impl Strategy<Value = Vec<u64>> {
        prop::collection::vec(0..30u64, 0..7).prop_map(|mut frames| {
            frames.sort_unstable();
            frames
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn pairings_match_exhaustive_search(old in generate_frames(), new in generate_frames(), max_shift in 0..5u64) {
            let get_shift = |&[old_index, new_index]: &IndexPair| old[old_index].abs_diff(new[new_index]);
            let pairs = pair_with_least_shift([&old, &new]);
            let total_shift: u64 = pairs.iter().map(get_shift).sum();
            prop_assert_eq!((pairs.len(), -(total_shift as i64)), find_optimum(&old, &new, u64::MAX));
            let pairs = pair_within_shift([&old, &new], max_shift);
            prop_assert_eq!(pairs.len(), find_optimum(&old, &new, max_shift).0);
            prop_assert!(pairs.iter().all(|pair| get_shift(pair) <= max_shift));
        }
    }
}
