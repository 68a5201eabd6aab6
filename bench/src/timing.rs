//! Medians of wall times.

use std::time::{Duration, Instant};

use anyhow::Result;

/// Each job runs for about this long, and at least so many times.
const TIME_PER_JOB: Duration = Duration::from_millis(500);
const LEAST_RUNS: usize = 5;

/// The median time of `job` in milliseconds. What `prepare` takes does not count, nor does
/// dropping the result.
pub fn median<T, R>(
    mut prepare: impl FnMut() -> T,
    mut job: impl FnMut(T) -> Result<R>,
) -> Result<f64> {
    let first_start = Instant::now();
    let mut times = Vec::new();
    while times.len() < LEAST_RUNS || first_start.elapsed() < TIME_PER_JOB {
        let input = prepare();
        let start = Instant::now();
        let _result = job(input)?;
        times.push(start.elapsed());
    }
    times.sort_unstable();
    Ok(times[times.len() / 2].as_secs_f64() * 1e3)
}
