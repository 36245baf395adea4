//! The limits on a search.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// Why neither a claim nor its negation was proved.
pub type UnknownReason = String;

/// The resources that the claims of one map may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For all claims together. The default is 60 seconds.
    pub timeout: Duration,
    /// An estimate of the search's data structures is compared with this. The default is 2 GB.
    pub max_memory_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(60), max_memory_bytes: 2_000_000_000 }
    }
}

/// Compares the time and memory in use with the [`Limits`].
pub struct ResourceMeter {
    limits: Limits,
    start_time: Instant,
    /// The time from `start_time` at which the current claim must end.
    deadline: Cell<Duration>,
    allocated_bytes: Cell<u64>,
}

impl ResourceMeter {
    pub fn new(limits: Limits) -> Self {
        Self { limits, start_time: Instant::now(), deadline: Cell::new(limits.timeout), allocated_bytes: Cell::new(0) }
    }

    /// Gives the next claim an equal share of the remaining time with the `claim_count - 1` after it. Returns that.
    pub fn allot_time(&self, claim_count: usize) -> Duration {
        let elapsed = self.start_time.elapsed().min(self.limits.timeout);
        let share = (self.limits.timeout - elapsed) / claim_count as u32;
        self.deadline.set(elapsed + share);
        share
    }

    pub fn is_past_deadline(&self) -> bool {
        self.start_time.elapsed() >= self.deadline.get()
    }

    /// Called when the data structures of a claim have been freed.
    pub fn reset_memory(&self) {
        self.allocated_bytes.set(0);
    }

    pub fn record_allocation(&self, byte_count: usize) {
        self.allocated_bytes.update(|total| total + byte_count as u64);
    }

    pub fn get_free_bytes(&self) -> u64 {
        self.limits.max_memory_bytes.saturating_sub(self.allocated_bytes.get())
    }

    pub fn format_memory_reason(&self) -> UnknownReason {
        format!(
            "the search reached the memory limit of {} MB (`--max-memory`)",
            self.limits.max_memory_bytes as f64 / 1e6
        )
    }

    pub fn validate_usage(&self) -> Result<(), UnknownReason> {
        if self.is_past_deadline() {
            return Err(format!(
                "the search reached the timeout of {} s (`--timeout`)",
                self.limits.timeout.as_secs_f64()
            ));
        }
        if self.get_free_bytes() == 0 { Err(self.format_memory_reason()) } else { Ok(()) }
    }
}
