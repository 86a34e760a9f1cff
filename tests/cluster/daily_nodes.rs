//! The daily challenge on two nodes.

use crate::Place;
use crate::support::*;

#[tokio::test]
async fn two_nodes_agree_on_the_challenge_and_on_a_players_one_round() {
    let valkey = Place::new().await;
    let [a, b] = valkey.nodes();
    // Both nodes make a secret, and both tabs ask for the first round, at the same moment.
    let mut here = a.player("Ada").await;
    let mut there = b.again(&here).await;
    let (one, other) = tokio::join!(here.create("2048", "daily", json!({})), there.create("2048", "daily", json!({})));
    assert_has(&one, json!({"session": other["session"], "ranked": true, "state": other["state"]}));

    let mut ada = b.again(&here).await;
    ada.begin("2048", "daily", json!({})).await;
    for node in [&a, &b] {
        assert_eq!(node.get("/scores?game=2048&mode=daily").await["boards"][0]["total"], 0);
        let watch = json!({"type": "watch", "session": ada.session});
        assert_eq!(node.player("Eve").await.ask(watch, "error").await["code"], "sealed");
    }
    ada.slide_until(8).await;
    ada.ask(json!({"type": "leave"}), "left").await;
    for node in [&a, &b] {
        let practice = node.again(&ada).await.create("2048", "daily", json!({})).await;
        assert_has(&practice, json!({"ranked": false, "state": one["state"]}));
        eventually("the board has the score", async || {
            (node.get("/scores?game=2048&mode=daily").await["boards"][0]["total"] == 1).then_some(())
        })
        .await;
    }
}
