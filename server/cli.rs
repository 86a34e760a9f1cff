//! The command line.

use anyhow::{Context, Result, ensure};
use clap::builder::BoolishValueParser;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use etcetera::BaseStrategy;
use gridcade::config::{Config, Limits};
use gridcade::names::NameRule;
use gridcade::store::Location;
use ipnet::IpNet;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;
use url::Url;

/// A self-hosted multiplayer server for 2048 and Snake. With no arguments it serves.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// The address to serve on
    #[arg(long, env = "GRIDCADE_LISTEN", global = true, value_name = "ADDR:PORT", default_value = "127.0.0.1:8080", value_parser = address)]
    pub listen: SocketAddr,

    /// A SQLite file, `memory`, or a redis:// or rediss:// URL [default: a file in your data directory]
    #[arg(long, env = "GRIDCADE_STORE", global = true, hide_env_values = true)]
    store: Option<String>,

    #[command(flatten)]
    pub serve: Serve,
}

#[derive(Args)]
pub struct Serve {
    /// Listen on every interface, and print the address and a QR code for phones
    #[arg(long, env = "GRIDCADE_LAN", value_parser = BoolishValueParser::new())]
    pub lan: bool,

    /// The address at which players reach the page, behind a proxy
    #[arg(long, env = "GRIDCADE_PUBLIC_URL", value_name = "URL", value_parser = web_url)]
    public_url: Option<Url>,

    /// Let pages from this origin (or `*`) open sockets and read the HTTP routes
    #[arg(long, env = "GRIDCADE_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    allow_origin: Vec<String>,

    /// Believe X-Forwarded-For and X-Forwarded-Host from this address or range
    #[arg(long, env = "GRIDCADE_TRUSTED_PROXY", value_name = "ADDR[/BITS]", value_delimiter = ',', value_parser = network)]
    trusted_proxy: Vec<IpNet>,

    /// Open the /admin routes to requests that bear this token, of 16 characters or more
    #[arg(long, env = "GRIDCADE_ADMIN_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    admin_token: Option<String>,

    /// Which names players may take
    #[arg(long, env = "GRIDCADE_NAMES", value_name = "RULE", default_value = "filtered", ignore_case = true)]
    names: NameRule,

    /// How players can reach you, such as an email address; shown on the page that says what is stored
    #[arg(long, env = "GRIDCADE_CONTACT", value_name = "TEXT")]
    contact: Option<String>,

    /// Drop replays older than this that are nobody's best [default: keep them for ever]
    #[arg(long, env = "GRIDCADE_KEEP", value_name = "DAYS", value_parser = days)]
    keep: Option<Duration>,

    /// Where other nodes reach this one [default: the listen address]
    #[arg(long, env = "GRIDCADE_ADVERTISE", value_name = "ADDR:PORT", value_parser = host_and_port)]
    pub advertise: Option<String>,

    /// The most open connections; the open-file limit may lower it
    #[arg(long, env = "GRIDCADE_MAX_CONNECTIONS", value_name = "N", default_value_t = Limits::default().connections)]
    max_connections: usize,

    /// The most sessions in memory
    #[arg(long, env = "GRIDCADE_MAX_SESSIONS", value_name = "N", default_value_t = Limits::default().sessions)]
    max_sessions: usize,

    /// For load tests: lift the rate and per-address limits
    #[arg(long, env = "GRIDCADE_NO_LIMITS", value_parser = BoolishValueParser::new())]
    no_limits: bool,

    /// How much to log: error, warn, info or debug
    #[arg(long, env = "GRIDCADE_LOG", value_name = "LEVEL", default_value = "info")]
    pub log: tracing::Level,

    #[arg(long, env = "GRIDCADE_LOG_FORMAT", value_name = "FORMAT", default_value = "text", ignore_case = true)]
    pub log_format: LogFormat,
}

#[derive(Clone, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Copy a stopped server's store into an empty one, such as SQLite into Valkey
    Copy { from: String, to: String },
    /// Write a consistent copy of the SQLite store, even while a server is using it
    Backup { to: PathBuf },
    /// Exit with 0 if the server at --listen is healthy
    Health,
}

impl Cli {
    /// A blank variable is no setting, as a blank line of an `.env` file means it.
    pub fn read() -> Cli {
        let is_blank = |name| std::env::var(name).is_ok_and(|value| value.trim().is_empty());
        let command = Cli::command().mut_args(|flag| {
            if flag.get_env().map(ToOwned::to_owned).is_some_and(is_blank) { flag.env(None) } else { flag }
        });
        Cli::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
    }

    /// Not left to clap, whose errors would repeat a password.
    pub fn store(&self) -> Result<Location> {
        if let Some(store) = &self.store {
            return store.parse();
        }
        let data = etcetera::choose_base_strategy().context("there is no home directory; give --store")?.data_dir();
        Ok(Location::File(data.join("gridcade").join("gridcade.db")))
    }
}

impl Serve {
    pub fn config(&self, spare_files: usize) -> Result<Config> {
        let admin_token = self.admin_token.as_ref().map(|token| token.trim().to_owned());
        ensure!(
            admin_token.as_ref().is_none_or(|token| token.chars().count() >= 16),
            "--admin-token needs 16 characters or more"
        );
        let defaults = Limits::default();
        let limits = Limits {
            connections: self.max_connections.min(spare_files),
            sessions: self.max_sessions,
            per_address: defaults.per_address.filter(|_| !self.no_limits),
            ..defaults
        };
        Ok(Config {
            limits,
            public_url: self.public_url.clone(),
            allow_origins: self.allow_origin.clone(),
            trusted_proxies: self.trusted_proxy.clone(),
            admin_token,
            contact: self.contact.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(String::from),
            keep: self.keep,
            names: self.names,
        })
    }
}

fn address(typed: &str) -> Result<SocketAddr> {
    let found = typed.trim().to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    found.context("expected an address and a port, such as 127.0.0.1:8080")
}

fn days(typed: &str) -> Result<Duration> {
    let days = typed.trim().parse().ok().filter(|days| (1..=36_500).contains(days));
    let days: u64 = days.context("expected a number of days from 1 to 36500; leave it out to keep everything")?;
    Ok(Duration::from_hours(24 * days))
}

fn host_and_port(typed: &str) -> Result<String> {
    let authority = typed.trim().parse::<axum::http::uri::Authority>().ok().filter(|found| found.port().is_some());
    Ok(authority.context("expected a host and a port, such as node1:8080")?.to_string())
}

/// With a trailing slash, so that the page's relative URLs resolve under it.
fn web_url(typed: &str) -> Result<Url> {
    let url = Url::parse(typed.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.context("expected a URL such as https://example.org")?;
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

fn origin(typed: &str) -> Result<String> {
    Ok(if typed.trim() == "*" { "*".into() } else { web_url(typed)?.origin().ascii_serialization() })
}

fn network(typed: &str) -> Result<IpNet> {
    let network = typed.trim().parse().or_else(|_| typed.trim().parse::<IpAddr>().map(IpNet::from));
    network.ok().context("expected an address or a range, such as 127.0.0.1 or 10.0.0.0/8")
}
