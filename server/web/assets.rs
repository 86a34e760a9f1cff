//! The page, embedded in the binary. Its files are served under a hash of them all, so they can be cached for ever
//! and an upgrade never mixes old with new.

use super::{Shared, comments, reply};
use crate::engine::GameKind;
use crate::error::{Error, ErrorCode};
use axum::body::{Body, Bytes};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{IntoResponse, Redirect, Response};
use flate2::{Compression, write::GzEncoder};
use fly_accept_encoding::Encoding;
use headers::ETag;
use itertools::Itertools;
use rust_embed::{Embed, EmbeddedFile};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::io::Write;
use std::sync::OnceLock;

pub const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; object-src 'none'";

#[derive(Embed)]
#[folder = "static/"]
struct Static;

/// Each form is made when it is first asked for. Browsers ask only for the gzipped one.
struct Asset {
    kind: HeaderValue,
    source: Bytes,
    has_comments: bool,
    plain: OnceLock<Bytes>,
    gzipped: OnceLock<Bytes>,
}

impl Asset {
    fn new(path: &str, file: EmbeddedFile) -> Asset {
        let media_type = file.metadata.mimetype();
        let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
        Asset {
            kind: format!("{media_type}{charset}").parse().expect("a media type is ASCII"),
            source: Bytes::from_owner(file.data),
            has_comments: path.ends_with(".js") || path.ends_with(".css"),
            plain: OnceLock::new(),
            gzipped: OnceLock::new(),
        }
    }

    fn plain(&self) -> &Bytes {
        self.plain.get_or_init(|| self.without_comments())
    }

    fn gzipped(&self) -> &Bytes {
        self.gzipped.get_or_init(|| compress(&self.without_comments()))
    }

    fn without_comments(&self) -> Bytes {
        if !self.has_comments {
            return self.source.clone();
        }
        comments::strip(&String::from_utf8_lossy(&self.source)).into()
    }
}

pub struct Assets {
    /// The hash of all the files.
    pub build: String,
    /// Those that `lang/` has a file for.
    pub languages: Vec<String>,
    tag: ETag,
    files: BTreeMap<String, Asset>,
}

impl Assets {
    pub fn load() -> Assets {
        let mut digest = Sha256::new();
        let mut files = BTreeMap::new();
        for path in Static::iter().sorted() {
            let Some(file) = Static::get(&path) else { continue };
            digest.update(path.as_bytes());
            digest.update(file.metadata.sha256_hash());
            files.insert(path.to_string(), Asset::new(&path, file));
        }
        let build = const_hex::encode(&digest.finalize()[..6]);
        let languages = files.keys().filter_map(|path| path.strip_circumfix("assets/lang/", ".js"));
        let languages: Vec<String> = languages.map(String::from).collect();
        let index = files.get_mut("index.html").expect("the page has an index");
        index.source = String::from_utf8_lossy(&index.source)
            .replace("\"assets/", &format!("\"assets/{build}/"))
            .replace(r#"data-languages="""#, &format!(r#"data-languages="{}""#, languages.join(" ")))
            .into();
        Assets { files, tag: reply::etag(&build), build, languages }
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        str::from_utf8(self.files.get(path)?.plain()).ok()
    }

    /// The path of a preview's picture. A game need not have one of its own.
    pub fn picture_of(&self, game: Option<&GameKind>) -> String {
        let own = game.map(|game| format!("pictures/{}.png", game.name));
        own.filter(|path| self.files.contains_key(path)).unwrap_or_else(|| "pictures/gridcade.png".into())
    }

    fn respond(&self, path: &str, caching: &'static str, request: &HeaderMap) -> Result<Response, Error> {
        let asset = self.files.get(path).ok_or_else(missing)?;
        let gzip = accepts_gzip(request) && asset.kind != "image/png";
        let body = if gzip { asset.gzipped() } else { asset.plain() };
        let mut response = Response::new(Body::from(body.clone()));
        if gzip {
            response.headers_mut().insert(header::CONTENT_ENCODING, const { HeaderValue::from_static("gzip") });
        }
        let mut response = reply::tagged(request, self.tag.clone(), response);
        response.headers_mut().extend([
            (header::CONTENT_TYPE, asset.kind.clone()),
            (header::CACHE_CONTROL, HeaderValue::from_static(caching)),
            (header::VARY, const { HeaderValue::from_static("accept-encoding") }),
            (header::CONTENT_SECURITY_POLICY, const { HeaderValue::from_static(POLICY) }),
            (header::REFERRER_POLICY, const { HeaderValue::from_static("no-referrer") }),
        ]);
        Ok(response)
    }
}

pub fn accepts_gzip(request: &HeaderMap) -> bool {
    let mut offers = fly_accept_encoding::encodings_iter(request).flatten();
    offers.any(|(encoding, quality)| encoding == Some(Encoding::Gzip) && quality > 0.0)
}

fn missing() -> Error {
    ErrorCode::NotFound.because("there is no such file in this version of the page; reload it")
}

pub fn compress(plain: &[u8]) -> Bytes {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(plain).expect("writing to memory cannot fail");
    encoder.finish().expect("writing to memory cannot fail").into()
}

pub async fn page(State(app): Shared, headers: HeaderMap) -> Result<Response, Error> {
    // A bot that was given the server's address without the socket's path.
    if headers.contains_key(header::SEC_WEBSOCKET_KEY) {
        return Ok(Redirect::temporary("ws").into_response());
    }
    app.assets.respond("index.html", "no-cache", &headers)
}

pub async fn file(
    State(app): Shared,
    Path((build, path)): Path<(String, String)>,
    headers: HeaderMap,
) -> Result<Response, Error> {
    if build != app.assets.build {
        return Err(missing());
    }
    app.assets.respond(&format!("assets/{path}"), "public, max-age=31536000, immutable", &headers)
}

/// Its address has no build in it, since a chat goes on showing a preview after an upgrade.
pub async fn picture(State(app): Shared, Path(name): Path<String>, headers: HeaderMap) -> Result<Response, Error> {
    app.assets.respond(&format!("pictures/{name}"), "public, max-age=86400", &headers)
}
