//! A generated dungeon whose switches toggle doors, so that it has 2 to the power of their number of states per room.

const ROOM_SIZE: usize = 400;
const ROW_ROOM_COUNT: usize = 6;

/// One room for each switch, joined to the room before it or the one above it. A switch toggles the door of the next
/// room, and that of a room further on. The last room has the exit, and the map has one claim of each kind.
pub fn generate_dungeon(switch_count: usize) -> String {
    let get_corner = |room: usize| [room % ROW_ROOM_COUNT, room / ROW_ROOM_COUNT].map(|index| index * ROOM_SIZE);
    let mut map = String::from("player (200 0 200) radius=16\n");
    for room in 0..=switch_count {
        let [x, z] = get_corner(room);
        let is_joined_above = room >= ROW_ROOM_COUNT && (room % ROW_ROOM_COUNT == 0 || room % 5 == 3);
        for is_above in [false, true] {
            let format_box = |start: usize, end: usize| match is_above {
                true => format!("({} 0 {z}) ({} 0 {})", x + start, x + end, z + 20),
                false => format!("({x} 0 {}) ({} 0 {})", z + start, x + 20, z + end),
            };
            let name = if room > 0 && is_above == is_joined_above { format!("door{room}") } else { "wall".into() };
            map += &format!("block wall {}\nblock wall {}\n", format_box(0, 160), format_box(240, ROOM_SIZE));
            map += &format!("block {name} {}\n", format_box(160, 240));
        }
        let [right, bottom] = [x, z].map(|coordinate| coordinate + ROOM_SIZE);
        if room == switch_count || (room + 1) % ROW_ROOM_COUNT == 0 {
            map += &format!("fence wall ({right} 0 {z}) ({right} 0 {bottom})\n");
        }
        if room + ROW_ROOM_COUNT > switch_count {
            map += &format!("fence wall ({x} 0 {bottom}) ({right} 0 {bottom})\n");
        }
        let name = if room == switch_count { "exit".into() } else { format!("switch{room}") };
        map += &format!("trigger {name} ({} 0 {}) 8\n", x + 300, z + 300);
        if room < switch_count {
            let far_room = Some(room + 2 + room * 7 % 11).filter(|&far_room| far_room <= switch_count);
            let far_step = far_room.map(|far_room| format!("; toggle door{far_room}")).unwrap_or_default();
            map += &format!("on touch player switch{room}: toggle door{}{far_step}\n", room + 1);
        }
    }
    map + "expect can touch player exit
           expect can always touch player exit
           expect cannot touch player exit before touch player switch0\n"
}
