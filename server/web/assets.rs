//! The page, embedded in the binary. Its files are served under a hash of them all, so they can be cached for ever
//! and an upgrade never mixes old with new.

use super::{Shared, reply};
use crate::error::{Error, ErrorCode};
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use flate2::{Compression, write::GzEncoder};
use itertools::Itertools;
use rust_embed::Embed;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::io::Write;
use std::sync::OnceLock;

const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; object-src 'none'";

#[derive(Embed)]
#[folder = "static/"]
struct Static;

struct Asset {
    kind: String,
    plain: Bytes,
    gzipped: OnceLock<Bytes>,
}

pub struct Assets {
    pub build: String,
    files: BTreeMap<String, Asset>,
}

impl Assets {
    pub fn load() -> Assets {
        let files: BTreeMap<_, _> =
            Static::iter().filter_map(|path| Some((path.to_string(), Static::get(&path)?))).collect();
        let digest = files
            .iter()
            .fold(Sha256::new(), |all, (path, file)| all.chain_update(path).chain_update(file.metadata.sha256_hash()));
        let build = hex::encode(&digest.finalize()[..6]);
        let mut languages = files.keys().filter_map(|path| path.strip_prefix("assets/lang/")?.strip_suffix(".js"));
        let languages = format!(r#"data-languages="{}""#, languages.join(" "));
        let files = files.into_iter().map(|(path, file)| {
            let kind = file.metadata.mimetype();
            let kind = if kind.starts_with("text/") { format!("{kind}; charset=utf-8") } else { kind.into() };
            let plain = match &*path {
                "index.html" => String::from_utf8_lossy(&file.data)
                    .replace("\"assets/", &format!("\"assets/{build}/"))
                    .replace(r#"data-languages="""#, &languages)
                    .into(),
                _ => Bytes::from_owner(file.data),
            };
            (path, Asset { kind, plain, gzipped: OnceLock::new() })
        });
        Assets { files: files.collect(), build }
    }

    fn respond(&self, path: &str, caching: &'static str, request: &HeaderMap) -> Result<Response, Error> {
        let asset = self.files.get(path).ok_or_else(missing)?;
        let accepted = super::trust::text(request, "accept-encoding").unwrap_or_default();
        let gzip = accepted.split(',').any(|coding| coding.trim().starts_with("gzip") && !coding.ends_with("q=0"));
        let body = if gzip { asset.gzipped.get_or_init(|| compress(&asset.plain)) } else { &asset.plain };
        let headers = [
            (header::CONTENT_TYPE, &*asset.kind),
            (header::CACHE_CONTROL, caching),
            (header::VARY, "accept-encoding"),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::REFERRER_POLICY, "no-referrer"),
        ];
        let encoding = gzip.then_some([(header::CONTENT_ENCODING, "gzip")]);
        Ok((headers, reply::tagged(request, &reply::etag(&self.build), (encoding, body.clone()))).into_response())
    }
}

fn missing() -> Error {
    ErrorCode::NotFound.because("there is no such file in this version of the page; reload it")
}

fn compress(plain: &[u8]) -> Bytes {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(plain).and_then(|()| encoder.finish()).expect("writing to memory cannot fail").into()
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
