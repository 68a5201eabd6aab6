//! The section at the end of a file that holds the bytes of resources, and hex digits.

use std::convert::Infallible;

use rustc_hash::FxHashSet;

use super::Printer;
use crate::Blob;

impl Printer<'_> {
    /// The bytes of the resources that the text refers to, if the input gave any.
    pub(super) fn resource_section(&mut self) {
        let cx = self.cx;
        let mut seen = FxHashSet::default();
        let names =
            std::mem::take(&mut self.resources).into_iter().filter(|&name| seen.insert(name));
        let mut blobs: Vec<_> =
            names.filter_map(|name| Some((name, cx.resource_blob(name)?))).collect();
        // Besides two digits a byte, the string has its quotes, `0x` and the alignment.
        let characters = |blob: &Blob| 2 * blob.len() as u64 + 12;
        blobs.retain(|(_, blob)| characters(blob) <= self.options.limits.resource_characters);
        if blobs.is_empty() || self.options.local_scope {
            return;
        }
        self.text("\n{-#\n  dialect_resources: {\n    builtin: {");
        for (at, (name, blob)) in blobs.into_iter().enumerate() {
            self.text(if at == 0 { "\n      " } else { ",\n      " }).word_or_string(name);
            self.text(": ").blob(&blob);
        }
        self.text("\n    }\n  }\n#-}\n");
    }

    /// Hands the text on as it is made, since that of weights is twice their size.
    fn blob(&mut self, blob: &Blob) {
        self.text("\"0x").hex_digits(&blob.alignment().to_le_bytes());
        let Ok(()) = blob.for_each_window(|window| {
            self.hex_digits(window);
            if let Some(sink) = &mut self.sink {
                sink(&self.out);
                self.out.clear();
            }
            Ok::<_, Infallible>(())
        });
        self.text("\"");
    }

    pub(super) fn hex_digits(&mut self, bytes: &[u8]) -> &mut Self {
        let start = self.out.len();
        self.out.resize(start + 2 * bytes.len(), 0);
        const_hex::encode_to_slice_upper(bytes, &mut self.out[start..])
            .expect("there is room for two digits a byte");
        self
    }
}
