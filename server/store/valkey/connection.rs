//! One connection to Valkey, which reconnects by itself.

use anyhow::{Context, Result, anyhow};
use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::io::tcp::TcpSettings;
use redis::{Cmd, FromRedisValue, IntoConnectionInfo, Pipeline, RedisResult, ScriptInvocation};
use std::time::Duration;
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(2);

pub struct Connection {
    manager: ConnectionManager,
}

impl Connection {
    pub async fn open(url: &Url) -> Result<Connection> {
        // The committer and the heartbeat do their own retrying.
        let config = ConnectionManagerConfig::new()
            .set_number_of_retries(0)
            .set_connection_timeout(Some(TIMEOUT))
            .set_response_timeout(None);
        // A Valkey whose machine has vanished never closes the connection.
        let probes = socket2::TcpKeepalive::new().with_time(TIMEOUT).with_interval(TIMEOUT);
        let tcp = TcpSettings::default().set_nodelay(true).set_keepalive(probes);
        #[cfg(target_os = "linux")]
        let tcp = tcp.set_user_timeout(crate::config::NODE_LEASE);
        let client = redis::Client::open(url.as_str().into_connection_info()?.set_tcp_settings(tcp))?;
        let is_tls = matches!(url.scheme(), "rediss" | "valkeys");
        let failure = if is_tls { "cannot connect over TLS" } else { "cannot connect" };
        let manager = promptly(ConnectionManager::new_with_config(client, config)).await.context(failure)?;
        Ok(Connection { manager })
    }

    pub async fn run<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        self.ask(|mut manager| async move { command.query_async(&mut manager).await }).await
    }

    pub async fn run_all<T: FromRedisValue + Default>(&self, commands: &Pipeline) -> Result<T> {
        if commands.is_empty() {
            return Ok(T::default());
        }
        self.ask(|mut manager| async move { commands.query_async(&mut manager).await }).await
    }

    pub async fn run_script<T: FromRedisValue>(&self, call: &ScriptInvocation<'_>) -> Result<T> {
        self.ask(|mut manager| async move { call.invoke_async(&mut manager).await }).await
    }

    /// An idle connection finds out that Valkey has restarted only when it is used, so a request gets a second try.
    async fn ask<T, F: Future<Output = RedisResult<T>>>(&self, request: impl Fn(ConnectionManager) -> F) -> Result<T> {
        promptly(async {
            match request(self.manager.clone()).await {
                Err(error) if error.is_io_error() => request(self.manager.clone()).await,
                outcome => outcome,
            }
        })
        .await
    }

    /// With no timeout: sending a large batch again, to a Valkey that is only slow, would keep it slow for good.
    pub async fn run_long_script<T: FromRedisValue>(&self, call: &ScriptInvocation<'_>) -> Result<T> {
        call.invoke_async(&mut self.manager.clone()).await.map_err(describe)
    }

    /// Up to `count` items of a list.
    pub async fn slice<T: FromRedisValue>(&self, list: &str, skip: usize, count: usize) -> Result<Vec<T>> {
        self.run(redis::cmd("LRANGE").arg(list).arg(skip).arg(skip + count - 1)).await
    }
}

async fn promptly<T>(request: impl Future<Output = RedisResult<T>>) -> Result<T> {
    tokio::time::timeout(TIMEOUT, request).await.context("it does not answer")?.map_err(describe)
}

/// The error's text includes its source, which would otherwise be printed twice.
fn describe(error: redis::RedisError) -> anyhow::Error {
    anyhow!("{error}")
}
