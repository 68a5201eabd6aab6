//! Why a command failed, and the exit status for that.

use std::fmt::Display;
use std::io::Write;

#[derive(Debug)]
pub struct Failure {
    status: u8,
    /// All that goes to standard error.
    text: String,
}

impl Failure {
    /// The input, or the machine, is at fault.
    pub fn input(message: impl Display) -> Self {
        Self::rendered(format!("error: {message}\n"))
    }

    /// The call is wrong.
    pub fn usage(message: impl Display) -> Self {
        Self { status: 2, ..Self::input(message) }
    }

    /// The input is at fault, as diagnostics in their final form say.
    pub fn rendered(text: String) -> Self {
        Self { status: 1, text }
    }

    /// Returns the exit status.
    pub fn report(self) -> u8 {
        say(&self.text);
        self.status
    }
}

impl From<spirel::Error> for Failure {
    fn from(error: spirel::Error) -> Self {
        Self::rendered(format!("{error}\n"))
    }
}

/// Writes to standard error. If that is closed, there is nobody left to tell.
pub fn say(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}
