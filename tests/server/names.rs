//! Names are kept as typed, and cannot hide or disturb the text around them. The server and a host may
//! refuse or hide one, and a new one shows everywhere.

use crate::support::*;
use gridcade::config::Config;
use gridcade::error::NameFault;
use gridcade::ids::Token;
use gridcade::names::{NameRule, clean, generated};
use gridcade::store::{Location, Write};

#[test]
fn names_in_any_script_are_kept() {
    let flag = "🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}";
    for name in [
        "Zoë O'Neil",
        "张伟",
        "محمد",
        "می\u{200C}خواهم",
        "क्षत्रिय",
        "น้ำผึ้ง",
        "Nguyễn",
        "👩‍👩‍👧‍👦",
        "❤️",
        "1️⃣",
        flag,
        "<b>&\"</b>",
        "Ｗｉｄｅ",
    ] {
        assert_eq!(&*clean(name).unwrap(), name);
    }
}

#[test]
fn what_could_hide_reorder_or_spill_is_taken_out() {
    for (typed, kept) in [
        ("  Ada \t\n Lovelace\u{3000}", "Ada Lovelace"),
        ("Zoe\u{308}", "Zoë"),
        ("\u{202E}Ada\u{2066}\u{200F}", "Ada"),
        ("A\u{200B}d\u{AD}a\0\u{1b}", "Ada"),
        ("Ada\u{2028}Bo", "Ada Bo"),
        (&format!("Z{}", "\u{336}".repeat(50)), "Z\u{336}\u{336}\u{336}\u{336}"),
        (&format!("Z{}", "\u{336}\u{200D}".repeat(9)), &format!("Z{}", "\u{336}\u{200D}".repeat(4))),
    ] {
        assert_eq!(&*clean(typed).unwrap(), kept);
        assert_eq!(&*clean(kept).unwrap(), kept, "a clean name stays as it is");
    }
}

#[test]
fn a_name_that_is_invisible_or_too_long_is_refused() {
    for typed in ["", " ", "\u{3164}", "\u{2800}\u{115F}", "\u{200D}\u{FE0F}", "\u{301}"] {
        assert!(clean(typed).unwrap_err().message.contains("visible"), "{typed:?}");
    }
    assert!(clean(&"字".repeat(24)).is_ok());
    assert!(clean(&"字".repeat(25)).unwrap_err().message.contains("at most 24"));
}

#[tokio::test]
async fn namesakes_keep_separate_scores_and_a_new_name_shows_everywhere() {
    let server = Server::start().await;
    let (mut first, mut second) = (server.player("Ada").await, server.player("Ada").await);
    first.earn(200).await;
    second.earn(4).await;
    second.create("2048", "race", json!({})).await;
    assert_eq!(second.ask(json!({"type": "rename", "name": "阿达"}), "welcome").await["player"]["name"], "阿达");
    assert_eq!(second.expect("players").await["players"][0]["name"], "阿达");
    let rows = json!([{"player": {"id": first.id, "name": "Ada"}}, {"player": {"id": second.id, "name": "阿达"}}]);
    assert_has(&server.get("/scores").await["boards"][0]["scores"], rows);
    assert_eq!(server.again(&second).await.received[0]["player"]["name"], "阿达");
}

fn fault_of(name: &str) -> Option<NameFault> {
    NameRule::Filtered.check(&clean(name).unwrap()).err()?.fault
}

#[test]
fn abuse_is_refused_in_any_disguise() {
    let plain = "shit, Big Bitch, kill yourself, xXfuckXx, BigAss, bitch99, ass_hat, 你是傻逼, 傻 逼, 🖕";
    let spaced = "s h i t, b.i.t.c.h, sh it, Mr C U N T, wan-ker";
    let respelt =
        "sh1t, $h!t, a55, b 1 t c h, f*ck, sh*t, s1ut, shiiiit, fück, ｓｈｉｔ, 𝐬𝐡𝐢𝐭, bit\u{441}h, sh\u{200D}it";
    for name in [plain, spaced, respelt].into_iter().flat_map(|names| names.split(", ")) {
        assert_eq!(fault_of(name), Some(NameFault::Abuse), "{name}");
    }
}

#[test]
fn web_addresses_are_refused() {
    let names = "buy-coins.example, Go to SPAM.COM!, www.spam, http://spam, t.me/spam, spam.zone/a, spam dot com, \
        spam . net, spam(dot)org, ｓｐａｍ．ｃｏｍ, 金币。cn";
    for name in names.split(", ") {
        assert_eq!(fault_of(name), Some(NameFault::WebAddress), "{name}");
    }
}

#[test]
fn real_names_and_harmless_ones_are_taken() {
    let real = "Yamashita, Hancock, Nguyễn Phúc, Ngọc Bích, Dick Van Dyke, Cassandra, Analía, Shi Ting, Fu Dong, Ho, \
        Ana L, Ana1, Shi T, Nazim, Dikshit, Титов, Φραγκίσκος Q, 曹操, J.R.Smith, anna.li, St. John, Jr. Costa";
    let harmless = "Scunthorpe, c l a s s i c, Ass4ssin, 455, Player 69, Mr.Fox, xXx Ace xXx, Class 5B, v1.2, 🍑";
    for name in real.split(", ").chain(harmless.split(", ")) {
        assert_eq!(fault_of(name), None, "{name}");
    }
    for byte in 0..32 * 32 {
        let name = generated(gridcade::ids::Id([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, (byte / 32) as u8, (byte % 32) as u8]));
        assert_eq!(fault_of(&name), None, "{name}");
    }
}

/// A server with this rule, and the token of a player who took a rude name before there was one.
async fn server_with_an_old_name(names: NameRule) -> (Server, Token) {
    let token = Token::random();
    let store = Location::Memory.open().await.unwrap();
    store.commit(vec![Write::Name(token.player(), Some("Shit".into()))].into()).await.unwrap();
    (Server::on(store, Config { names, ..Config::default() }).await, token)
}

fn rename(name: &str) -> Value {
    json!({"type": "rename", "name": name})
}

#[tokio::test]
async fn the_filter_says_why_and_spares_a_name_that_is_already_stored() {
    let (server, token) = server_with_an_old_name(NameRule::default()).await;
    let mut old = server.hello(json!({"token": token.reveal(), "name": "Shit"})).await;
    assert_eq!(old.received[0]["player"]["name"], "Shit");
    assert_has(&old.ask(rename("a.com"), "error").await, json!({"code": "bad_name", "fault": "web_address"}));
    let mut new = Client::connect(server.0, &[]).await.unwrap();
    let hello = json!({"type": "hello", "name": "Shit"});
    assert_has(&new.ask(hello, "error").await, json!({"code": "bad_name", "fault": "abuse"}));
    new.ask(json!({"type": "hello", "name": "Ada"}), "welcome").await;
}

#[tokio::test]
async fn the_operator_can_allow_any_name_or_only_generated_ones() {
    let (server, _) = server_with_an_old_name(NameRule::Any).await;
    assert_eq!(server.player("shit.com").await.received[0]["player"]["name"], "shit.com");

    let (server, token) = server_with_an_old_name(NameRule::Generated).await;
    let generated = generated(token.player());
    let mut old = server.hello(json!({"token": token.reveal(), "name": "Ada"})).await;
    assert_eq!(old.received[0]["player"]["name"], generated.as_str());
    assert_has(&old.ask(rename("Ada"), "error").await, json!({"code": "bad_name", "fault": "generated"}));
    old.earn(4).await;
    assert_eq!(server.get("/scores").await["boards"][0]["scores"][0]["player"]["name"], generated.as_str());
}

/// The host and the guest of a party that has played one round, and the path of its replay.
async fn after_a_round(server: &Server, private: bool) -> (Client, Client, String) {
    let mut host = server.player("Hosty").await;
    let mut guest = server.player("Realname").await;
    let create = json!({"type": "create", "game": "2048", "mode": "race", "private": private, "options": {"size": 5}});
    let session = host.ask(create, "snapshot").await["session"].take();
    host.session = session.as_str().unwrap().into();
    guest.join(&host.session).await;
    host.say("start").await;
    guest.status("running").await;
    guest.slide_until(4).await;
    let over = host.ask(json!({"type": "end"}), "over").await;
    (host, guest, format!("/replays/{}", over["replay"].as_str().unwrap()))
}

/// Waits until each of these answers has the one name and not the other.
async fn await_name(server: &Server, paths: &[&str], shown: &str, hidden: &str) {
    for path in paths {
        eventually(&format!("{path} shows {shown}"), async || {
            let text = server.request("GET", path, &[]).await.text;
            (text.contains(shown) && !text.contains(hidden)).then_some(())
        })
        .await;
    }
}

#[tokio::test]
async fn a_rename_reaches_a_session_that_the_player_has_left_from_any_connection() {
    let server = Server::start().await;
    let (mut host, mut guest, replay) = after_a_round(&server, false).await;
    let mut phone = server.again(&guest).await;
    phone.ask(rename("Second"), "welcome").await;
    host.until(|message| message["players"][1]["name"] == "Second").await;
    await_name(&server, &["/sessions", &replay], "Second", "Realname").await;

    guest.ask(json!({"type": "leave"}), "left").await;
    host.until(|message| message["party"]["gone"][0]["name"] == "Second").await;
    server.hello(json!({"token": guest.token, "name": "Third"})).await;
    host.until(|message| message["party"]["standings"][0]["name"] == "Third").await;
}

#[tokio::test]
async fn a_reset_name_stays_hidden_in_the_party_whatever_its_owner_does() {
    let store = Location::Memory.open().await.unwrap();
    let server = Server::on(store.clone(), Config::default()).await;
    let (mut host, mut rude, replay) = after_a_round(&server, false).await;
    let alias = generated(rude.id.parse().unwrap());
    let standings = format!("/sessions/{}/standings?format=csv", host.session);
    let reset = json!({"type": "reset_name", "player": rude.id});
    assert_eq!(rude.ask(reset.clone(), "error").await["code"], "not_host");
    host.send(reset).await;
    host.until(|message| message["party"]["reset_names"] == json!([rude.id])).await;
    await_name(&server, &[&standings, &replay, "/sessions"], &alias, "Realname").await;

    rude.ask(json!({"type": "leave"}), "left").await;
    rude.ask(rename("Ruder"), "welcome").await;
    assert!(!rude.join(&host.session).await.to_string().contains("Ruder"));
    server.stop().await;
    let server = Server::on(store, Config::default()).await;
    await_name(&server, &[&standings, &replay], &alias, "Ruder").await;

    let mut back = server.again(&host).await;
    back.join(&host.session).await;
    back.send(json!({"type": "reset_name", "player": rude.id, "undo": true})).await;
    await_name(&server, &[&standings, &replay], "Ruder", "Realname").await;
    server.hello(json!({"token": rude.token, "name": "Kinder"})).await;
    back.until(|message| message["party"]["standings"][0]["name"] == "Kinder").await;
}

#[tokio::test]
async fn a_stand_in_may_hide_names_and_only_the_founder_shows_them_again() {
    let server = Server::start().await;
    let (mut founder, mut stand_in, replay) = after_a_round(&server, false).await;
    founder.ask(json!({"type": "leave"}), "left").await;
    let id = stand_in.id.clone();
    stand_in.until(|message| message["party"]["host"] == id).await;
    stand_in.send(json!({"type": "reset_name", "player": id})).await;
    stand_in.send(json!({"type": "names", "generated": true})).await;
    stand_in.until(|message| message["party"]["generated_names"] == true).await;
    await_name(&server, &[&replay], &generated(founder.id.parse().unwrap()), "Hosty").await;
    let own_names = json!({"type": "names", "generated": false});
    for refused in [
        own_names.clone(),
        json!({"type": "reset_name", "player": founder.id}),
        json!({"type": "reset_name", "player": id, "undo": true}),
    ] {
        assert_eq!(stand_in.ask(refused, "error").await["code"], "not_host");
    }
    assert!(!founder.join(&stand_in.session).await.to_string().contains("Hosty"));
    founder.send(own_names).await;
    await_name(&server, &[&replay], "Hosty", "Realname").await;
}

#[tokio::test]
async fn only_the_player_sees_a_private_partys_round_on_their_page() {
    let server = Server::start().await;
    let (host, mut guest, _) = after_a_round(&server, true).await;
    guest.ask(json!({"type": "create", "game": "2048", "private": true}), "snapshot").await;
    guest.say("start").await;
    guest.slide_until(4).await;
    guest.ask(json!({"type": "end"}), "over").await;
    let solo = json!({"mode": "classic", "ranked": true});
    for (token, recent) in [
        ("", json!([solo])),
        (&host.token, json!([solo])),
        (&guest.token, json!([solo, {"mode": "race", "private": true}])),
    ] {
        let bearer = format!("Bearer {token}");
        let page = server.request("GET", &format!("/players/{}", guest.id), &[("authorization", &bearer)]).await.json();
        assert_has(&page["recent"], recent);
        assert!(page["recent"][0]["duration_ms"].is_u64());
    }
}
