//! `SameAs FILE`: the input is the file's own text, so one copy of it is both test and expectation.

/// The lines that count, with their numbers: all but the blank ones and those that are a comment.
fn code_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // Like MLIR, the printer leaves a space at the end of a few lines.
    let numbered = (1..).zip(text.lines().map(str::trim_end));
    numbered.filter(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with("//"))
}

pub fn check(file: &str, input: &str) -> Result<(), String> {
    let text = std::fs::read_to_string(file).map_err(|error| error.to_string())?;
    let mut found = code_lines(input).map(|(_, line)| line);
    for (number, expected) in code_lines(&text) {
        match found.next() {
            Some(line) if line == expected => {}
            Some(line) => return Err(format!("line {number} is\n{expected}\nbut became\n{line}")),
            None => return Err(format!("the output ends before line {number}")),
        }
    }
    match found.next() {
        Some(line) => Err(format!("the output goes on after the file's last line:\n{line}")),
        None => Ok(()),
    }
}
