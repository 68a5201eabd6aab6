//! Draws how many times as long MLIR takes, as an SVG of bars.

use std::fmt::Write;

use crate::commands::{ROUTES, Row};

const COLOURS: [&str; ROUTES.len()] = ["#2a6fb0", "#e08a1e"];
const WIDTH: f64 = 760.0;
const BARS_LEFT: f64 = 270.0;
const LONGEST_BAR: f64 = 430.0;
const LINE: f64 = 18.0;

pub fn draw(rows: &[Row]) -> String {
    let highest = rows.iter().flat_map(Row::ratios).fold(1.0, f64::max);
    let mut parts = String::new();
    let mut y = 1.5 * LINE;
    text(&mut parts, LINE, y, "MLIR 22's time over spirel's");
    for (route, colour) in ROUTES.iter().zip(COLOURS) {
        bar(&mut parts, y, LINE - 4.0, colour, route);
        y += LINE;
    }
    for row in rows.iter().filter(|row| !row.peers.is_empty()) {
        y += LINE / 2.0;
        text(&mut parts, LINE, y, &row.job);
        for (ratio, colour) in row.ratios().zip(COLOURS) {
            bar(&mut parts, y, LONGEST_BAR * ratio / highest, colour, &format!("{ratio:.1}x"));
            y += LINE;
        }
    }
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
{parts}</svg>
"#
    )
}

fn text(out: &mut String, x: f64, y: f64, text: &str) {
    _ = writeln!(out, r#"<text x="{x:.0}" y="{y}">{text}</text>"#);
}

fn bar(out: &mut String, y: f64, length: f64, colour: &str, label: &str) {
    let top = y - LINE + 6.0;
    let height = LINE - 4.0;
    _ = writeln!(
        out,
        r#"<rect x="{BARS_LEFT}" y="{top}" width="{length:.0}" height="{height}" fill="{colour}"/>"#
    );
    text(out, BARS_LEFT + length + 6.0, y, label);
}
