//! Writes a preview as HTML. Every link that a person follows is relative, so it works under any prefix.

use super::{Preview, Visit};

const PICTURE_WIDTH: u32 = 1200;
const PICTURE_HEIGHT: u32 = 630;

pub fn page(visit: &Visit, for_chats: &Preview, for_reader: &Preview, language: &str) -> String {
    let assets = &visit.app.assets;
    let files = format!("../assets/{}", assets.build);
    let picture = assets.picture_of(for_reader.game);
    let tags = open_graph(visit, for_chats, &picture);
    let title = escape(&for_reader.title);
    let about = escape(&for_reader.about);
    let actions = actions(for_reader);
    let script = if for_reader.forwards {
        format!(r#"<script defer src="{files}/sharing/forward.js"></script>"#)
    } else {
        String::new()
    };
    format!(
        r#"<!doctype html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="robots" content="noindex">
<title>{title} · gridcade</title>
{tags}<link rel="icon" href="{files}/icon.svg">
<link rel="stylesheet" href="{files}/css/base.css">
<link rel="stylesheet" href="{files}/css/controls.css">
<link rel="stylesheet" href="{files}/sharing/preview.css">
{script}
</head>
<body>
<main>
<div class="card preview">
<img src="../{picture}" alt="" width="{PICTURE_WIDTH}" height="{PICTURE_HEIGHT}">
<h1>{title}</h1>
<p class="muted">{about}</p>
<div class="row">{actions}</div>
</div>
</main>
</body>
</html>
"#
    )
}

fn open_graph(visit: &Visit, preview: &Preview, picture: &str) -> String {
    let mut properties = vec![
        ("og:type", "website".to_owned()),
        ("og:site_name", "gridcade".to_owned()),
        ("og:title", preview.title.clone()),
        ("og:description", preview.about.clone()),
    ];
    if let Some(home) = &visit.home {
        properties.extend([
            ("og:url", format!("{home}{}", visit.path)),
            ("og:image", format!("{home}{picture}")),
            ("og:image:width", PICTURE_WIDTH.to_string()),
            ("og:image:height", PICTURE_HEIGHT.to_string()),
        ]);
    }
    let mut tags = String::from("<meta name=\"twitter:card\" content=\"summary_large_image\">\n");
    for (property, content) in properties {
        tags += &format!("<meta property=\"{property}\" content=\"{}\">\n", escape(&content));
    }
    tags
}

fn actions(preview: &Preview) -> String {
    let mut links = String::new();
    for action in &preview.actions {
        let class = if links.is_empty() { "button primary" } else { "button" };
        links += &format!(r#"<a class="{class}" href="../{}">{}</a>"#, escape(&action.link), escape(&action.label));
    }
    links
}

/// For text, and for an attribute in double quotes.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
