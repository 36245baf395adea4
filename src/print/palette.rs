//! The colors of the SVG and HTML output. Style sheets refer to them as `var(--wall)`.

#[derive(Clone, Copy)]
pub enum Theme {
    Light,
    Dark,
}

/// The number of `floorN` colors, ordered from the lowest floor to the highest.
pub const FLOOR_SHADE_COUNT: usize = 8;
/// The number of `moverN` colors, which are assigned to movers round-robin.
pub const MOVER_COLOR_COUNT: usize = 6;

/// (name, light, dark)
const COLORS: &[(&str, &str, &str)] = &[
    ("background", "#fcfcfa", "#12161c"),
    ("panel", "#f3f3ef", "#1a2028"),
    ("border", "#d8d9d4", "#303945"),
    ("grid", "#ecece7", "#1c222a"),
    ("text", "#1f2630", "#e4e9ef"),
    ("muted", "#5d6673", "#9ba6b4"),
    ("wall", "#2b3440", "#d2dae4"),
    ("solid", "#98a2b0", "#647184"),
    ("trigger", "#b07400", "#e6b345"),
    ("highlight", "#ffc933", "#ffd75e"),
    ("touch", "#12843f", "#4fd684"),
    ("release", "#5b46d6", "#b0a2ff"),
    ("action", "#b5309a", "#f288dc"),
    ("error", "#cf222e", "#ff7b72"),
    ("link", "#0b7fb0", "#56c2f0"),
    ("floor0", "#f0f2f2", "#1a212a"),
    ("floor1", "#e6ebed", "#1f2934"),
    ("floor2", "#dce4e8", "#24313e"),
    ("floor3", "#d2dde3", "#293948"),
    ("floor4", "#c8d6de", "#2e4152"),
    ("floor5", "#becfd9", "#33495c"),
    ("floor6", "#b4c8d4", "#385166"),
    ("floor7", "#aac1cf", "#3d5970"),
    ("mover0", "#1668dc", "#5aa9ff"),
    ("mover1", "#d9540b", "#ff9552"),
    ("mover2", "#008a91", "#3ed0d6"),
    ("mover3", "#c92a6a", "#ff7fae"),
    ("mover4", "#667f00", "#b5d44a"),
    ("mover5", "#8a4fc7", "#c99bf7"),
];

impl Theme {
    /// Yields the name and value of each color.
    pub fn iter_colors(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        COLORS.iter().map(move |&(name, light, dark)| (name, if matches!(self, Self::Light) { light } else { dark }))
    }
}
