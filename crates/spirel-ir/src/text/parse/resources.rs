//! The section at the end of a file that holds the bytes of `dense_resource` constants.

use super::Parser;
use super::dense::hex_bytes;
use crate::attrs::ALIGNMENT_BYTES;
use crate::{Result, ensure};

impl Parser<'_> {
    /// `{-# dialect_resources: {...}, external_resources: {...} #-}`.
    pub(super) fn resources(&mut self) -> Result {
        self.list("{-#", "#-}", |p| {
            let of_dialects = p.eat("dialect_resources");
            if !of_dialects && !p.eat("external_resources") {
                return Err(p.expected("`dialect_resources` or `external_resources`"));
            }
            p.expect(":")?;
            p.list("{", "}", |p| p.resource_group(of_dialects))
        })
    }

    fn resource_group(&mut self, of_dialect: bool) -> Result {
        let loc = self.loc();
        let owner = self.word("the name of a group of resources")?;
        ensure!(
            !of_dialect || owner == "builtin",
            loc,
            "`{owner}` is no dialect that has resources"
        );
        self.expect(":")?;
        self.list("{", "}", |p| {
            let name = p.word_or_string("the name of a resource")?;
            p.expect(":")?;
            // External resources are other tools' settings, which MLIR too passes over.
            if of_dialect {
                p.blob().map(|blob| p.cx.define_resource(name, blob))
            } else {
                p.attr().map(drop)
            }
        })
    }

    fn blob(&mut self) -> Result<Box<[u8]>> {
        let loc = self.loc();
        let text = self.string_bytes()?;
        let blob = hex_bytes(&text, loc)?;
        let alignment = blob.first_chunk::<ALIGNMENT_BYTES>().copied().map(u32::from_le_bytes);
        let fits = alignment.is_some_and(|alignment| alignment == 0 || alignment.is_power_of_two());
        ensure!(fits, loc, "a resource begins with its alignment, a power of two in four bytes");
        Ok(blob.into_boxed_slice())
    }
}
