//! A client's copy of a game, kept as `docs/protocol.md` says and with no game rules.

use super::{Value, json};

#[derive(Default)]
pub struct Mirror {
    /// The last snapshot, with every diff since applied to its `state`.
    pub snapshot: Value,
}

fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_default()
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn of_seat<'a>(items: &'a mut Value, seat: &Value) -> &'a mut Value {
    items.as_array_mut().unwrap().iter_mut().find(|item| item["seat"] == *seat).unwrap()
}

impl Mirror {
    pub fn state(&self) -> &Value {
        &self.snapshot["state"]
    }

    pub fn apply(&mut self, message: &Value) {
        if message["type"] == "snapshot" {
            self.snapshot = message.clone();
        } else if let Some(seq) = message["seq"].as_u64() {
            assert_eq!(self.snapshot["seq"].as_u64().map(|last| last + 1), Some(seq), "a gap before {message}");
            self.snapshot["seq"] = seq.into();
            for field in ["players", "party", "status"].into_iter().filter(|field| !message[field].is_null()) {
                self.snapshot[field] = message[field].clone();
            }
            if message["type"] == "players" {
                self.snapshot["places"] = message["places"].clone();
                self.snapshot.as_object_mut().unwrap().retain(|field, value| field != "places" || !value.is_null());
            } else if message["places"].is_array() {
                update_places(&mut self.snapshot["places"], &message["places"]);
            }
            match (message["type"].as_str().unwrap(), self.snapshot["game"].as_str().unwrap()) {
                ("diff", "2048") => slide(&mut self.snapshot["state"], message),
                ("diff", "snake") => step(&mut self.snapshot["state"], message),
                // Any other game's diff is taken to replace the fields that it has. A game whose diffs work
                // differently needs a function here.
                ("diff", _) => replace_fields(&mut self.snapshot["state"], message),
                ("over", _) => self.snapshot["status"] = "over".into(),
                _ => {}
            }
        }
    }
}

fn update_places(places: &mut Value, changes: &Value) {
    let pairs = list(places).into_iter().chain(list(changes)).map(|pair| (number(&pair[0]), number(&pair[1])));
    let mut by_place = Vec::from_iter(std::collections::BTreeMap::from_iter(pairs));
    by_place.sort_by_key(|&(_, place)| place);
    *places = json!(by_place);
}

fn replace_fields(state: &mut Value, diff: &Value) {
    for (field, value) in state.as_object_mut().unwrap() {
        if let Some(new) = diff.get(field) {
            *value = new.clone();
        }
    }
}

fn slide(state: &mut Value, diff: &Value) {
    let board = of_seat(&mut state["boards"], &diff["seat"]);
    board["score"] = diff["score"].clone();
    let cells = &mut board["cells"];
    let slides: Vec<[usize; 4]> = serde_json::from_value(diff["slides"].clone()).unwrap();
    let lifted: Vec<_> = slides.iter().map(|&[x, y, ..]| std::mem::replace(&mut cells[y][x], json!(0))).collect();
    for (&[.., x, y], tile) in slides.iter().zip(lifted) {
        cells[y][x] = json!(number(&cells[y][x]) + number(&tile));
    }
    cells[number(&diff["spawn"][1])][number(&diff["spawn"][0])] = diff["spawn"][2].clone();
}

fn step(state: &mut Value, diff: &Value) {
    let (width, height) = (number(&state["width"]), number(&state["height"]));
    for (seat, letter) in diff["steps"].as_str().unwrap().chars().enumerate() {
        let (dir, dx, dy) = match letter {
            'U' => ("up", 0, height - 1),
            'D' => ("down", 0, 1),
            'L' => ("left", width - 1, 0),
            'R' => ("right", 1, 0),
            _ => continue,
        };
        let snake = of_seat(&mut state["snakes"], &json!(seat));
        snake["dir"] = dir.into();
        let grew = list(&diff["grew"]).contains(&json!(seat));
        snake["score"] = json!(number(&snake["score"]) + usize::from(grew));
        let body = snake["body"].as_array_mut().unwrap();
        body.insert(0, json!([(number(&body[0][0]) + dx) % width, (number(&body[0][1]) + dy) % height]));
        body.truncate(body.len() - usize::from(!grew));
    }
    let (food, eaten) = (state["food"].as_array_mut().unwrap(), list(&diff["eaten"]));
    food.retain(|cell| !eaten.contains(cell));
    food.extend(list(&diff["food"]));
    for mut death in list(&diff["died"]) {
        let seat = death.as_object_mut().unwrap().remove("seat").unwrap();
        let snake = of_seat(&mut state["snakes"], &seat);
        snake["body"] = json!([]);
        snake["died"] = death;
    }
    for snake in list(&diff["spawned"]) {
        *of_seat(&mut state["snakes"], &snake["seat"]) = snake.clone();
    }
    for field in ["tick", "tick_ms"].into_iter().filter(|field| !diff[field].is_null()) {
        state[field] = diff[field].clone();
    }
}
