//! The process: its commands, and what a server needs around it.

mod banner;
mod cli;
mod signals;

use anyhow::{Context, Result, bail, ensure};
use cli::{Cli, Command, LogFormat};
use gridcade::config::MAX_REFUSALS;
use gridcade::store::{self, Location};
use gridcade::{Server, web};
use indicatif::{ProgressBar, ProgressStyle};
use signals::StopSignals;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::process::ExitCode;
use std::time::Duration;
use tracing_subscriber::{filter::Targets, prelude::*};

/// For the store, the listener and the runtime.
const OWN_FILES: usize = 64;

/// The runtime works in passes: it takes the sockets that are ready and the timers that are due, and runs their tasks.
/// Short passes that it finishes keep a tick from waiting behind a thousand sockets.
const SOCKETS_PER_PASS: usize = 32;
const TASKS_PER_PASS: u32 = 256;

/// It asks for huge pages. A tick touches memory that has lain cold since the last, and with small pages finding it
/// costs more than the rules do.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = Cli::read();
    start_tracing(&cli.serve);
    match run_to_end(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // Not `eprintln!`, which panics once the terminal has closed.
            _ = writeln!(std::io::stderr(), "gridcade: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_to_end(cli: Cli) -> Result<()> {
    let mut builder = match std::thread::available_parallelism() {
        // On one core, there is nobody to share work with.
        Ok(cores) if cores.get() == 1 => tokio::runtime::Builder::new_current_thread(),
        _ => tokio::runtime::Builder::new_multi_thread(),
    };
    builder.max_io_events_per_tick(SOCKETS_PER_PASS).event_interval(TASKS_PER_PASS);
    let runtime = builder.enable_all().build()?;
    let outcome = runtime.block_on(run(cli));
    // A disk that hangs must not keep the process alive.
    runtime.shutdown_timeout(Duration::from_millis(300));
    outcome
}

async fn run(cli: Cli) -> Result<()> {
    match &cli.command {
        None => serve(&cli).await,
        Some(Command::Copy { from, to }) => copy(from.parse()?, to.parse()?).await,
        Some(Command::Backup { to }) => cli.store()?.back_up(to),
        Some(Command::Health) => check_health(cli.listen).with_context(|| format!("{} is not healthy", cli.listen)),
    }
}

/// Only our own events: libraries' debug output would show tokens and private codes.
fn start_tracing(flags: &cli::Serve) {
    let layer =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    let layer = match flags.log_format {
        LogFormat::Text => layer.with_ansi(banner::shows_colours(&std::io::stderr())).boxed(),
        LogFormat::Json => layer.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(layer).with(Targets::new().with_target("gridcade", flags.log)).init();
}

async fn serve(cli: &Cli) -> Result<()> {
    let mut stop_signals = StopSignals::listen()?;
    if let Some(zone) = std::env::var_os("TZ") {
        let known = jiff::tz::TimeZone::try_system().is_ok();
        ensure!(known, "TZ is {zone:?}, which is no time zone on this machine; expected one such as Asia/Shanghai");
    }
    let files = rlimit::increase_nofile_limit(1 << 20)? as usize;
    let config = cli.serve.config(files.saturating_sub(OWN_FILES + MAX_REFUSALS).max(files / 2))?;
    let address = if cli.serve.lan { (Ipv4Addr::UNSPECIFIED, cli.listen.port()).into() } else { cli.listen };
    let listener = web::listen(address).with_context(|| format!("cannot listen on {address}"))?;
    let listening = listener.local_addr()?;
    let location = cli.store()?;
    let store = location.open().await?;
    let public_url = config.public_url.clone();
    let server = Server::new(listener, store, config, cli.serve.advertise.clone())
        .await
        .with_context(|| location.to_string())?;
    // Loading large leaderboards leaves a fifth as much again behind, which an idle allocator would keep.
    mimalloc::collect(true);

    banner::print(listening, &location, public_url.as_ref(), cli.serve.lan)?;
    server.run(stop_signals.wait()).await
}

async fn copy(source: Location, destination: Location) -> Result<()> {
    match (&source, &destination) {
        (Location::Memory, _) | (_, Location::Memory) => bail!("a store in memory cannot be copied from or to"),
        (Location::File(path), _) if !path.exists() => bail!("there is no store at {source}"),
        _ => {}
    }
    let from = source.open().await?;
    let to = destination.open().await?;
    let bar =
        ProgressBar::new(from.count().await?).with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta}")?);
    store::copy(&*from, &*to, |items| bar.inc(items)).await?;
    bar.finish();
    _ = writeln!(std::io::stdout(), "Copied {} items from {source} to {destination}", bar.position());
    Ok(())
}

/// For a container that holds nothing but this binary.
fn check_health(listening: SocketAddr) -> Result<()> {
    const PATIENCE: Duration = Duration::from_secs(3);
    let mut stream = TcpStream::connect_timeout(&banner::on_this_machine(listening), PATIENCE)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(b"GET /healthz HTTP/1.0\r\n\r\n")?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer)?;
    ensure!(answer.split(' ').nth(1) == Some("200"), "{}", answer.lines().last().unwrap_or_default());
    Ok(())
}
