//! What `spirel run --repeat` prints.

use std::cmp::Reverse;
use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use spirel::run::Timing;

/// A line for each kernel, the dearest first. Several also get their shares, and a line for the sum.
pub fn render(timings: &[Timing]) -> String {
    let mut timings: Vec<_> = timings.iter().collect();
    timings.sort_by_cached_key(|timing| Reverse(timing.per_run()));
    let total: Duration = timings.iter().map(|timing| timing.per_run()).sum();
    let rows: Vec<_> = timings.iter().map(|timing| cells(timing, total)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let [names, medians, counts, shares, lines] = [0, 1, 2, 3, 4].map(width);

    let mut text = String::new();
    for [name, median, count, share, line, description] in &rows {
        let mut row =
            format!("{name:names$} {median:>medians$} ms, the median of {count:>counts$} launches");
        if rows.len() > 1 || !description.is_empty() {
            _ = write!(row, "  {share:>shares$}  {line:lines$}  {description}");
        }
        _ = writeln!(text, "{}", row.trim_end());
    }
    if rows.len() > 1 {
        let launches: usize =
            timings.iter().map(|timing| timing.launches.len() / timing.runs).sum();
        _ = writeln!(text, "a run takes {} ms in {launches} launches", milliseconds(total));
    }
    text
}

fn cells(timing: &Timing, total: Duration) -> [String; 6] {
    let share = timing.per_run().div_duration_f64(total.max(Duration::from_nanos(1)));
    let line = timing.location.as_ref().map(|place| {
        let file = Path::new(&place.file).file_name().unwrap_or_default();
        format!("{}:{}", file.display(), place.line)
    });
    [
        format!("{}:", timing.kernel),
        milliseconds(timing.median()),
        timing.launches.len().to_string(),
        format!("{:.1}%", 100.0 * share),
        line.unwrap_or_default(),
        timing.description.clone().unwrap_or_default(),
    ]
}

fn milliseconds(time: Duration) -> String {
    format!("{:.4}", time.as_secs_f64() * 1e3)
}
