//! The library as its users see it: what it exports, and what it does with their mistakes.

mod builder;
mod bytecode;
mod dominance;
mod modules;
mod programs;
mod rewriter;
mod steps;
mod surface;
mod syntax;
mod threads;
mod written;

/// The message of the error that `result` must be.
#[track_caller]
fn message<T: std::fmt::Debug>(result: spirel::Result<T>) -> String {
    result.unwrap_err().message().to_owned()
}
