//! The operator's work, done on one node and seen from another. On SQLite the two are the same.

use super::recovery::ADMIN_TOKEN;
use super::*;
use gridcade::config::MAX_REPORTS;
use gridcade::ids::Id;
use gridcade::store::{Report, Store, Write};

impl Address {
    pub async fn admin(&self, method: &str, path: &str) -> Reply {
        self.request(method, &format!("/admin/{path}"), &[("authorization", &format!("Bearer {ADMIN_TOKEN}"))]).await
    }

    /// A change that must be accepted.
    pub async fn change(&self, method: &str, path: &str) {
        let reply = self.admin(method, path).await;
        assert_eq!(reply.status, 204, "{method} {path}: {}", reply.text);
    }

    /// Waits for one of the operator's lists to hold these values at this place in its rows.
    pub async fn lists(&self, path: &str, pointer: &str, expected: Value) {
        eventually(&format!("{path} has {expected} at {pointer}"), async || {
            let answer = self.admin("GET", path).await.json();
            let found: Value = answer["rows"].as_array()?.iter().map(|row| row.pointer(pointer).cloned()).collect();
            (found == expected).then_some(())
        })
        .await
    }
}

const NAME: &str = "/player/name";
const REPLAY: &str = "/score/replay";

pub async fn names_are_found_reset_and_restored(here: &Address, there: &Address) {
    let mut zoe = here.player("Zoë van Dam").await;
    let wei = here.player("张小伟").await;
    there.lists("players", NAME, json!(["张小伟", "Zoë van Dam"])).await;
    there.lists("players?limit=1&offset=1", NAME, json!(["Zoë van Dam"])).await;
    there.lists("players?search=+VAN++d", NAME, json!(["Zoë van Dam"])).await;
    there.lists("players?search=小伟", NAME, json!(["张小伟"])).await;
    there.lists(&format!("players?search=https://a.example/%23/player/{}", wei.id), NAME, json!(["张小伟"])).await;

    let name = format!("players/{}/name", zoe.id);
    for _pressed_twice in 0..2 {
        there.change("DELETE", &name).await;
    }
    here.lists("players?list=reset", "/reset_name", json!(["Zoë van Dam"])).await;
    here.lists("players?search=zoe", NAME, json!([gridcade::names::generated(zoe.id.parse().unwrap())])).await;
    here.change("PUT", &name).await;
    there.lists("players?search=zoe", NAME, json!(["Zoë van Dam"])).await;
    there.lists("players?list=reset", NAME, json!([])).await;

    // Undoing never takes away a name that was chosen since.
    here.change("DELETE", &name).await;
    zoe.ask(json!({"type": "rename", "name": "Grace"}), "welcome").await;
    there.lists("players?search=zoe", NAME, json!([])).await;
    there.change("PUT", &name).await;
    there.lists("players?search=grace", NAME, json!(["Grace"])).await;

    // Nor does it bring back an erased one.
    here.change("DELETE", &name).await;
    here.change("DELETE", &format!("players/{}", zoe.id)).await;
    assert_eq!(there.admin("PUT", &name).await.status, 404);
    there.lists("players", NAME, json!(["张小伟"])).await;
}

pub async fn scores_are_hidden_moved_and_reported(here: &Address, there: &Address) {
    let mut ada = here.player("Ada").await;
    let next = ada.earn(4).await["replay"].clone();
    let best = ada.earn(100).await["replay"].clone();
    let row = format!("{}/{}", ada.id, best.as_str().unwrap());
    there.lists("scores?search=ADA", REPLAY, json!([best])).await;
    there.lists("scores?search=nobody", REPLAY, json!([])).await;

    for reason in ["score", "name", "score"] {
        assert_eq!(there.request("POST", &format!("/reports/{row}?reason={reason}"), &[]).await.status, 204);
    }
    assert_has(&here.admin("GET", "reports").await.json()["rows"], json!([{"reports": {"name": 1, "score": 2}}]));
    assert_eq!(here.admin("GET", "status").await.json()["reports"], 1);
    here.change("DELETE", &format!("reports/{row}")).await;
    there.lists("reports", REPLAY, json!([])).await;

    let score = format!("players/{}/scores/{}", ada.id, best.as_str().unwrap());
    here.change("DELETE", &score).await;
    there.lists("scores", REPLAY, json!([next])).await;
    there.lists("scores/hidden", REPLAY, json!([best])).await;
    there.lists(&format!("players/{}/scores", ada.id), "/score/hidden", json!([true, false])).await;

    let bot = format!("players/{}/bot", ada.id);
    there.change("PUT", &bot).await;
    there.change("PUT", &score).await;
    here.lists("scores?bots=true&period=day", REPLAY, json!([best])).await;
    here.lists("players?list=bots", NAME, json!(["Ada"])).await;
    let later = ada.earn(400).await["replay"].clone();
    there.lists("scores?bots=true", REPLAY, json!([later])).await;
    there.lists("scores", REPLAY, json!([])).await;

    there.change("DELETE", &bot).await;
    here.lists("scores?period=week", REPLAY, json!([later])).await;
    here.lists("scores?bots=true", REPLAY, json!([])).await;
}

pub async fn a_private_party_is_listed_and_ended(here: &Address, there: &Address) {
    let mut host = here.player("Ms Okafor").await;
    let create = json!({"type": "create", "game": "2048", "mode": "race", "private": true});
    let code = host.ask(create, "snapshot").await["session"].clone();
    let listed = eventually("the party is listed", async || {
        there.admin("GET", "sessions?search=OKA").await.json()["sessions"].get(0).cloned()
    })
    .await;
    assert_has(&listed, json!({"session": code, "private": true, "members": 1, "players": [{"name": "Ms Okafor"}]}));
    assert_eq!(there.admin("GET", "sessions?search=someone").await.json()["total"], 0);
    there.change("DELETE", &format!("sessions/{}", code.as_str().unwrap())).await;
    assert_eq!(host.expect("left").await["reason"], "closed");
}

pub async fn only_the_latest_reports_are_kept(store: &dyn Store) {
    let report = |at| Report { player: Id::random(), round: Id::random(), of_name: 1, of_score: 0, at };
    let reports = (0..=MAX_REPORTS as i64).map(report).map(Write::Report);
    store.commit(reports.collect::<Vec<_>>().into()).await.unwrap();
    let kept = store.reports().await.unwrap();
    assert_eq!((kept.len(), kept[0].at, kept[MAX_REPORTS - 1].at), (MAX_REPORTS, MAX_REPORTS as i64, 1));
}
