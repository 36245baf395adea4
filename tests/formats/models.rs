//! The size of a Wavefront model.

use crate::fixtures::*;

const VERTICES: &str = "v 2 0 0\nv 0 9 0\nv 0 0 2\nv 30 0 0\nf 1 2 3\n";

#[test]
fn every_face_statement_counts() {
    let map = "obj rock r.obj (0 0 0)\nplayer (30.5 0 0) radius=1";
    for (face, expected) in [("", 0), ("fo 2 3 4\n", 1), ("fo 2 \\\n3 4", 1), ("f 2 3 4 \\", 1), ("f 2 3 4 \\\r\n", 1)]
    {
        let map = load_map(
            &format!("{map}\nscript player: move (-60 0 0) for 2f"),
            &[("r.obj", &format!("{VERTICES}{face}"))],
        );
        assert_eq!(list_contacts(&map).len(), expected, "{face}");
    }
}

#[test]
fn free_form_surfaces_are_rejected() {
    let model = format!("{VERTICES}surf 0 1 0 1 1 2 3 4");
    assert_load_error("obj rock r.obj (0 0 0)", &[("r.obj", &model)], &["line 6", "`surf`"]);
}
