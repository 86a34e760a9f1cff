//! The ways in which a process is asked to stop. Each one ends in the same final save.

#[cfg(unix)]
pub use unix::StopSignals;
#[cfg(windows)]
pub use windows::StopSignals;

#[cfg(unix)]
mod unix {
    use std::io;
    use std::process::{Command, Stdio};
    use tokio::signal::unix::{Signal, SignalKind, signal};

    /// Ctrl-C, `kill`, and the closing of the terminal.
    pub struct StopSignals {
        signals: Vec<Signal>,
    }

    impl StopSignals {
        pub fn listen() -> io::Result<StopSignals> {
            // Past a file-size limit the write should fail, as on a full disk, and not end the process.
            drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
            let mut signals = vec![signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?];
            if !ignores_hangup() {
                signals.push(signal(SignalKind::hangup())?);
            }
            Ok(StopSignals { signals })
        }

        pub async fn wait(&mut self) {
            futures_util::future::select_all(self.signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
        }
    }

    /// Whether `nohup` or the like started this process. Asking the system takes unsafe code, but a child ignores
    /// what its parent does: so a shell hangs up on itself, and we see whether it survives.
    fn ignores_hangup() -> bool {
        let shell = Command::new("/bin/sh").args(["-c", "kill -HUP $$"]).stderr(Stdio::null()).status();
        shell.is_ok_and(|status| status.success())
    }
}

#[cfg(windows)]
mod windows {
    use std::io;
    use tokio::signal::windows::{self, CtrlBreak, CtrlC, CtrlClose, CtrlLogoff, CtrlShutdown};

    /// Keep this until the save is done. An event that nobody listens for ends the process at once; otherwise Windows
    /// waits 5 s after the console closes.
    pub struct StopSignals {
        ctrl_c: CtrlC,
        ctrl_break: CtrlBreak,
        close: CtrlClose,
        logoff: CtrlLogoff,
        shutdown: CtrlShutdown,
    }

    impl StopSignals {
        pub fn listen() -> io::Result<StopSignals> {
            Ok(StopSignals {
                ctrl_c: windows::ctrl_c()?,
                ctrl_break: windows::ctrl_break()?,
                close: windows::ctrl_close()?,
                logoff: windows::ctrl_logoff()?,
                shutdown: windows::ctrl_shutdown()?,
            })
        }

        pub async fn wait(&mut self) {
            tokio::select! {
                _ = self.ctrl_c.recv() => {}
                _ = self.ctrl_break.recv() => {}
                _ = self.close.recv() => {}
                _ = self.logoff.recv() => {}
                _ = self.shutdown.recv() => {}
            }
        }
    }
}
