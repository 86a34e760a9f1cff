//! Running programs: those that must finish, and outside servers.

use super::eventually;
use rustix::process::{Pid, Signal, kill_process};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use tempfile::NamedTempFile;

/// Killed when dropped.
pub struct Program {
    child: Child,
    output: NamedTempFile,
}

impl Program {
    pub fn start(command: &mut Command) -> Program {
        let output = NamedTempFile::new().unwrap();
        let file = output.reopen().unwrap();
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn();
        let name = command.get_program().display();
        Program { child: child.unwrap_or_else(|error| panic!("{name}: {error}; tests/run gets it")), output }
    }

    /// Waits until it listens at `address`.
    pub async fn serve(command: &mut Command, address: SocketAddr) -> Program {
        let mut program = Program::start(command.stdin(Stdio::null()));
        eventually("it listens", async || {
            assert!(program.child.try_wait().unwrap().is_none(), "it stopped: {}", program.output());
            TcpStream::connect(address).ok()
        })
        .await;
        program
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Waits for it to exit with this code, and returns all that it printed.
    pub async fn exit(&mut self, code: i32) -> String {
        let status = eventually("it exits", async || self.child.try_wait().unwrap()).await;
        assert_eq!(status.code(), Some(code), "{}", self.output());
        self.output()
    }

    pub fn output(&self) -> String {
        std::fs::read_to_string(&self.output).unwrap()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// All that it printed.
pub async fn succeeds(command: &mut Command) -> String {
    Program::start(command).exit(0).await
}

/// Asserts that it fails with one line that gives this cause, and returns the line.
pub async fn refuses(command: &mut Command, cause: &str) -> String {
    let output = Program::start(command).exit(1).await;
    assert!(output.lines().count() == 1 && output.contains(cause), "expected one line with {cause:?}: {output}");
    output
}

/// A free port on a loopback address of its own, so that no other test takes it while its server is down.
pub fn free_address() -> SocketAddr {
    let ip = [127, rand::random_range(1..255), rand::random(), rand::random_range(1..255)];
    TcpListener::bind(SocketAddr::from((ip, 0))).unwrap().local_addr().unwrap()
}

/// Writes `key.pem` and a self-signed `cert.pem` for a name such as `DNS:example.org` or `IP:127.0.0.1`.
pub async fn certify(folder: &Path, name: &str) {
    let args = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
         -addext basicConstraints=CA:FALSE -addext subjectAltName={name}"
    );
    succeeds(Command::new("openssl").args(args.split_whitespace()).current_dir(folder)).await;
}
