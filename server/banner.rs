//! What a server prints as it starts: where it is, and how others get in.

use anyhow::Result;
use gridcade::store::Location;
use gridcade::web;
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use std::io::{IsTerminal, Write};
use std::net::{Ipv4Addr, SocketAddr};
use url::Url;

pub fn print(listening: SocketAddr, store: &Location, public_url: Option<&Url>, with_qr: bool) -> Result<()> {
    let mut text = format!("gridcade is at http://{}\nStore: {store}\n", on_this_machine(listening));
    match link_for_others(listening, public_url) {
        Ok(link) => {
            text += &format!("Others can join at {link}\n");
            if with_qr {
                text += &qr_code(&link)?;
            }
        }
        Err(obstacle) => text += &format!("{obstacle}\n"),
    }
    // A server is of use even if nobody can read this.
    _ = std::io::stdout().write_all(text.as_bytes());
    Ok(())
}

pub fn on_this_machine(listening: SocketAddr) -> SocketAddr {
    if listening.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, listening.port()).into() } else { listening }
}

/// The link, or why there is none.
fn link_for_others(listening: SocketAddr, public_url: Option<&Url>) -> Result<String, &'static str> {
    if let Some(url) = public_url {
        return Ok(url.to_string());
    }
    if listening.ip().is_loopback() {
        return Err("Only this machine can connect; add --lan to let others in.");
    }
    if web::in_container() {
        return Err("This is a container, so others join at the address of the machine around it. For invites to \
                    hold that address, open the page at it, or set GRIDCADE_PUBLIC_URL.");
    }
    match web::lan_address(listening) {
        Some(address) => Ok(format!("http://{address}")),
        None => Err("This machine is on no network, so nobody else can join yet."),
    }
}

/// Drawn light on dark. A Mac's terminal is white, so where colours can be set they are.
fn qr_code(link: &str) -> Result<String> {
    const WHITE_ON_BLACK: &str = "\x1b[97;40m";
    const RESET: &str = "\x1b[0m";
    let picture = QrCode::new(link)?.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
    if !shows_colours(&std::io::stdout()) {
        return Ok(picture + "\n");
    }
    Ok(picture.lines().map(|line| format!("{WHITE_ON_BLACK}{line}{RESET}\n")).collect())
}

/// Windows' older console would print the colour codes as text.
pub fn shows_colours(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && !cfg!(windows)
}
