//! Short texts that are written many times, such as the names of values and types.

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Snippet {
    start: u32,
    length: u32,
}

impl Snippet {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.length == 0
    }
}

#[derive(Default)]
pub(super) struct Snippets(Vec<u8>);

impl Snippets {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes))
    }

    /// Keeps the text that is made of `parts`.
    #[inline]
    pub fn add<const N: usize>(&mut self, parts: [&[u8]; N]) -> Snippet {
        let start = self.0.len();
        parts.iter().for_each(|part| self.0.extend_from_slice(part));
        match u32::try_from(self.0.len()) {
            Ok(end) => Snippet { start: start as u32, length: end - start as u32 },
            Err(_) => Snippet::default(),
        }
    }

    #[inline]
    pub fn write(&self, snippet: Snippet, out: &mut Vec<u8>) {
        append_prefix(out, &self.0[snippet.start as usize..], snippet.length as usize);
    }
}

/// Appends `text[..length]`. To copy a fixed length and cut it back is quicker than `memcpy`.
#[inline]
pub(super) fn append_prefix(out: &mut Vec<u8>, text: &[u8], length: usize) {
    match text.first_chunk::<32>() {
        Some(chunk) if length <= chunk.len() => {
            let end = out.len() + length;
            out.extend_from_slice(chunk);
            out.truncate(end);
        }
        _ => out.extend_from_slice(&text[..length]),
    }
}
