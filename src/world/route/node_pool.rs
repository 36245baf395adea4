//! What searches record about a graph's nodes. It is kept with the graph, so that a search need not allocate or clear it.

/// How the search numbered `search_id` reached a node.
#[derive(Clone, Copy, Default)]
pub struct NodeRecord {
    pub search_id: u32,
    pub distance: f64,
    pub parent: u32,
    /// Set if the edge from `parent` is a jump.
    pub jump_delay: Option<u16>,
}

#[derive(Default)]
pub struct NodePool {
    pub search_id: u32,
    pub nodes: Vec<NodeRecord>,
    /// By waypoint: the search that reached it, and at how many heights.
    pub visit_counts: Vec<(u32, u8)>,
}
