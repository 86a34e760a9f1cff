//! Playing the daily challenge, and asking how it went.

use super::*;

impl Address {
    /// `GET /daily` with this player's token.
    pub async fn daily_of(&self, client: &Client, query: &str) -> Value {
        let bearer = format!("Bearer {}", client.token);
        self.request("GET", &format!("/daily?{query}"), &[("authorization", &bearer)]).await.json()
    }
}

impl Client {
    /// Plays today's 2048 to at least `score`, and returns its replay's id.
    pub async fn play_daily(&mut self, score: u64) -> String {
        self.begin("2048", "daily", json!({})).await;
        self.slide_until(score).await;
        self.ask(json!({"type": "end"}), "over").await["replay"].as_str().unwrap().into()
    }
}
