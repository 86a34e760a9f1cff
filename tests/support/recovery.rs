//! Steps for tests in which a server or its store goes away.

use super::{Address, Client, Value, eventually, json};

impl Address {
    /// The same player, back in their session. While that is on its way here, the only refusal is `unavailable`.
    pub async fn rejoin(&self, client: &Client) -> Client {
        let mut back = self.again(client).await;
        eventually("the session is back", async || {
            back.send(json!({"type": "join", "session": client.session})).await;
            let answer = back.next().await;
            assert!(answer["type"] == "snapshot" || answer["code"] == "unavailable", "{answer}");
            (answer["type"] == "snapshot").then_some(())
        })
        .await;
        back
    }

    /// Waits until all that has happened here is in the store.
    pub async fn settle(&self) {
        eventually("the backlog drains", async || (self.metric("store_backlog").await == 0.0).then_some(())).await;
        // Commits land in order, so this one comes after any that was just setting out.
        let mut guest = self.hello(json!({})).await;
        guest.begin("2048", "original", json!({})).await;
        assert_eq!(guest.ask(json!({"type": "leave"}), "over").await["stored"], true);
    }

    pub async fn await_health(&self, status: u16) {
        eventually("/healthz changes", async || {
            (self.request("GET", "/healthz", &[]).await.status == status).then_some(())
        })
        .await;
    }

    /// The rows of 2048's classic leaderboard, once there are this many.
    pub async fn await_scores(&self, count: usize) -> Value {
        eventually("the scores are listed", async || {
            let board = self.get("/scores?game=2048&mode=classic").await["boards"][0].take();
            (board["total"] == count).then(|| board["scores"].clone())
        })
        .await
    }

    /// An operator's removal, on a server started with [`ADMIN_TOKEN`].
    pub async fn remove(&self, path: &str) {
        let bearer = format!("Bearer {ADMIN_TOKEN}");
        let reply = self.request("DELETE", &format!("/admin/{path}"), &[("authorization", &bearer)]).await;
        assert_eq!(reply.status, 204, "{}", reply.text);
    }
}

pub const ADMIN_TOKEN: &str = "the-operators-own-token";
