//! Erasure across nodes, and what Valkey's files keep of it.

use crate::Place;
use crate::support::erasing::{self, names_in};
use crate::support::eventually;
use gridcade::ids::{Id, Token};

#[tokio::test]
async fn an_erased_name_is_on_no_node_and_leaves_valkeys_files_when_they_are_rewritten() {
    let mut valkey = Place::stopped();
    valkey.start("--rdbcompression no").await;
    let [a, b] = valkey.nodes();
    erasing::a_player_erases_themselves(&a, &b).await;
    erasing::the_operator_bars_and_erases(&a, &b).await;
    drop([a, b]);
    assert!(!names_in(valkey.folder.path()).is_empty());
    valkey.execute(redis::cmd("BGREWRITEAOF"));
    eventually("the old files go", async || names_in(valkey.folder.path()).is_empty().then_some(())).await;
}

#[tokio::test]
async fn a_long_history_is_swept() {
    let valkey = Place::new().await;
    let token = Token::random();
    let rival = Id::random();
    let store = valkey.open().await;
    erasing::store_rounds(&*store, token.player(), rival, 450).await;
    let [node] = valkey.nodes();
    assert_eq!(node.status_for(&token.reveal(), "DELETE", "/me").await, 204);
    erasing::assert_only_the_rival_is_left(&*store, token.player(), rival, 45).await;
}
