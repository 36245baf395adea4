//! Deletes the temporary files when a signal terminates the process.

use super::temp_file::delete_all_and_exit;

/// Shells report termination by a signal as this plus the signal's number.
const SIGNAL_EXIT_CODE_BASE: i32 = 128;

/// Must be called before any thread is spawned, because threads inherit the signal mask. A signal that was ignored at
/// the start, as SIGHUP is under `nohup`, stays ignored.
#[cfg(unix)]
pub fn install_handler() {
    use nix::sys::signal::{SigSet, Signal};
    let ignored_mask = read_ignored_mask().unwrap_or(0);
    // With SIGXFSZ blocked, a write past the file size limit returns an error.
    let signals = [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM, Signal::SIGXCPU, Signal::SIGXFSZ];
    let signals: SigSet = signals.into_iter().filter(|&signal| ignored_mask >> (signal as i32 - 1) & 1 == 0).collect();
    let wait_for_signal =
        move || signals.wait().map(|signal| delete_all_and_exit(SIGNAL_EXIT_CODE_BASE + signal as i32));
    if signals.thread_block().is_ok() && std::thread::Builder::new().spawn(wait_for_signal).is_err() {
        let _ = signals.thread_unblock();
    }
}

/// Bit N - 1 is set if signal N is ignored. Linux queues an ignored signal while it is blocked; the BSDs discard it.
#[cfg(unix)]
fn read_ignored_mask() -> Option<u128> {
    let status = std::fs::read("/proc/self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    u128::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()
}

#[cfg(windows)]
pub fn install_handler() {
    const SIGINT: i32 = 2;
    let _ = ctrlc::set_handler(|| delete_all_and_exit(SIGNAL_EXIT_CODE_BASE + SIGINT));
}
