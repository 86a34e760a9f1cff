//! Names are kept as typed, and cannot hide or disturb the text around them.

use crate::support::*;
use gridcade::names::clean;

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
