//! What a program can be asked to do.

/// A host function of a [`Program`](super::Program).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// Its name, without the `@`.
    pub name: String,
    /// The positions of the arguments that are memrefs, and so may be updated in place.
    pub memrefs: Vec<usize>,
}
