//! Generated logs of a game, and traces to compare them with.

type Files = Vec<(&'static str, String)>;

const ACTOR_COUNT: usize = 100;

/// A map that loads `row_count` rows and runs one frame. `format_row` takes the time in milliseconds, the actor and x.
fn generate_log(header: &str, row_count: usize, format_row: fn(usize, usize, f64) -> String) -> Files {
    let rows = (0..row_count).map(|index| {
        let (step, actor) = (index / ACTOR_COUNT, index % ACTOR_COUNT);
        format_row(step * 16, actor, (actor * 100 + step % 50) as f64 + 0.25)
    });
    let map = "actor npc (0 0 0) 10 off\nframes 1
        replay log time=t unit=ms actor=who x=at.x y=none z=at.y template=npc teleport_distance=40 box=8,8";
    vec![("map.txt", map.to_owned()), ("log", header.to_owned() + &rows.collect::<String>())]
}

pub fn generate_csv_log(row_count: usize) -> Files {
    generate_log("t,who,at\n", row_count, |time, actor, x| format!("{time},npc{actor},\"({x}, 2.5)\"\n"))
}

pub fn generate_jsonl_log(row_count: usize) -> Files {
    generate_log("", row_count, |time, actor, x| format!("{{\"t\":{time},\"who\":\"npc{actor}\",\"at\":[{x},2.5]}}\n"))
}

/// `actor_count` actors that each cross a trigger in the ten frames that they live.
pub fn generate_template_log(actor_count: usize) -> Files {
    let format_rows = |index: usize| {
        let (last_frame, z) = (index + 10, index % 20 * 10);
        format!("{index},shot{index},0,0,{z}\n{last_frame},shot{index},100,0,{z}\n")
    };
    let map = "actor shot (0 0 0) 1 off\narea target (40 0 -9) (60 0 999)\nreplay log template=shot";
    let rows: String = (0..actor_count).map(format_rows).collect();
    vec![("map.txt", map.to_owned()), ("log", format!("frame,actor,x,y,z\n{rows}"))]
}

/// `a.jsonl` has `event_count` contacts among `pair_count` pairs. In `b.jsonl` and `b.csv` they are up to three frames
/// later, and one in a hundred is missing.
pub fn generate_contacts(event_count: usize, pair_count: usize) -> Files {
    let list_events = |is_edited: bool| {
        let indices = (0..event_count).filter(move |index| !is_edited || index % 100 != 99);
        indices.map(move |index| {
            let frame = index * 5 + if is_edited { index % 4 } else { 0 };
            (frame, ["touch", "release"][index % 2], index / 2 % pair_count)
        })
    };
    let format_trace = |is_edited| {
        let lines = list_events(is_edited).map(|(frame, kind, pair)| {
            format!(r#"{{"frame":{frame},"event":"{kind}","actor":"player","other":"t{pair}","pos":[1.5,0.0,2.5]}}"#)
        });
        let start = r#"{"frame":0,"event":"start","version":1,"fps":60}"#.to_owned();
        let end = format!(r#"{{"frame":{},"event":"end","reason":"rest"}}"#, event_count * 5);
        [start].into_iter().chain(lines).chain([end]).map(|line| line + "\n").collect()
    };
    let rows: String =
        list_events(true).map(|(frame, kind, pair)| format!("{frame},{kind},t{pair},player\n")).collect();
    let log = format!("tick,event,actor,other\n{rows}");
    vec![("a.jsonl", format_trace(false)), ("b.jsonl", format_trace(true)), ("b.csv", log)]
}
