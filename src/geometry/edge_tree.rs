//! A static hierarchy of capsules around long diagonal edges, whose AABBs are mostly empty and overlap one another.

use super::{Aabb, Edge, PackedAabb, SpatialQuery, fast_max};
use glam::{DVec2, DVec4};

/// An edge whose AABB is larger than this on both axes is long and diagonal.
const MIN_AABB_SIZE: f64 = 512.0;

/// Above the rounding error of a distance at the largest coordinates.
const ROUNDING_MARGIN: f64 = 1e-3;

/// Every edge of its subtree is in `aabb`, and within `radius` of `axis`.
#[derive(Debug)]
struct CapsuleNode {
    aabb: PackedAabb,
    axis: Edge,
    radius: f64,
    /// The index of the first node after its subtree.
    end_index: u32,
    /// The caller's value, if it is a leaf.
    value: Option<u32>,
}

/// The nodes are in depth-first order.
#[derive(Debug, Default)]
pub struct EdgeTree(Vec<CapsuleNode>);

impl EdgeTree {
    pub fn is_long_diagonal(edge: &Edge) -> bool {
        edge.get_aabb().get_size().min_element() > MIN_AABB_SIZE
    }

    pub fn new(edges: impl IntoIterator<Item = (Edge, u32)>) -> Self {
        let get_coordinates = |Edge { start, end, .. }| {
            if start.x < end.x { [start.x, start.y, end.x, end.y] } else { [end.x, end.y, start.x, start.y] }
        };
        let mut edges: Vec<_> = edges.into_iter().map(|(edge, value)| (get_coordinates(edge), value)).collect();
        let mut tree = Self::default();
        if !edges.is_empty() {
            tree.append_subtree(&mut edges);
        }
        tree
    }

    /// Splits by the endpoint coordinate that varies most, so that the edges of a node have similar ends.
    fn append_subtree(&mut self, edges: &mut [([f64; 4], u32)]) {
        let iter_edges = || edges.iter().map(|edge| DVec4::from_array(edge.0));
        let [min, max] = [DVec4::min, DVec4::max].map(|combine| iter_edges().reduce(combine).unwrap_or_default());
        let get_ends = |ends: DVec4| [DVec2::new(ends.x, ends.y), DVec2::new(ends.z, ends.w)];
        let ([start, end], index) = (get_ends(min.midpoint(max)), self.0.len());
        let (axis, iter_ends) = (Edge::new(start, end), || iter_edges().flat_map(get_ends));
        self.0.push(CapsuleNode {
            aabb: PackedAabb::new(
                iter_ends().fold(Aabb::EMPTY, |aabb, point| aabb.union(Aabb::from_circle(point, 0.0))),
            ),
            axis,
            radius: iter_ends().map(|point| axis.get_separation(point).length()).fold(0.0, fast_max),
            end_index: 0,
            value: if let [edge] = edges { Some(edge.1) } else { None },
        });
        if edges.len() > 1 {
            let (coordinate, middle) = ((max - min).max_position(), edges.len() / 2);
            edges.select_nth_unstable_by(middle, |a, b| a.0[coordinate].total_cmp(&b.0[coordinate]));
            self.append_subtree(&mut edges[..middle]);
            self.append_subtree(&mut edges[middle..]);
        }
        self.0[index].end_index = self.0.len() as u32;
    }

    /// Visits the value of at least each edge that `query` [intersects](SpatialQuery::intersects_capsule).
    #[inline]
    pub fn for_each_match(&self, query: &SpatialQuery, mut visit: impl FnMut(u32)) {
        let mut index = 0;
        while let Some(node) = self.0.get(index) {
            if query.intersects(node.aabb) && query.intersects_capsule(&node.axis, node.radius + ROUNDING_MARGIN) {
                node.value.into_iter().for_each(&mut visit);
                index += 1;
            } else {
                index = node.end_index as usize;
            }
        }
    }
}
