//! Resources, with each blob at its alignment.

use spirel_ir::{Loc, Result, ensure};

use super::{Buffer, Bytecode, Entries};
use crate::format::{PADDING, ResourceKind, SECTION_IS_ALIGNED, Section};

/// Bounds the padding, which is written out. No page is larger.
const MAX_ALIGNMENT: usize = 2 << 20;

pub struct Resources<'a> {
    /// The name, the size and the kind of each.
    sizes: Buffer,
    contents: Bytecode<'a>,
    /// The greatest that any blob needs.
    alignment: usize,
}

pub fn encode<'a>(entries: &mut Entries<'a>, loc: Loc) -> Result<Resources<'a>> {
    let cx = entries.cx;
    let names = std::mem::take(&mut entries.resources).items;
    let mut all =
        Resources { sizes: Buffer::default(), contents: Bytecode::default(), alignment: 1 };
    let external_groups = 0;
    all.sizes.size(external_groups);
    if !names.is_empty() {
        all.sizes.size(entries.builtin).size(names.len());
    }
    for name in names {
        let start = all.contents.length;
        // One that was never given its bytes has the size zero.
        if let Some(blob) = cx.resource_blob(name) {
            let alignment = blob.alignment().max(1) as usize;
            ensure!(
                alignment <= MAX_ALIGNMENT,
                loc,
                "the resource {} has the alignment {alignment}, but the limit is {MAX_ALIGNMENT}",
                cx.show(name)
            );
            all.alignment = all.alignment.max(alignment);
            let mut header = Buffer::default();
            header.size(alignment).size(blob.len());
            pad(&mut header, start, alignment);
            all.contents.add(header.0);
            all.contents.add_blob(blob);
        }
        all.sizes.size(entries.string(name)).size(all.contents.length - start);
        all.sizes.byte(ResourceKind::Blob as u8);
    }
    Ok(all)
}

impl<'a> Resources<'a> {
    pub fn add_to(self, file: &mut Bytecode<'a>) {
        file.add_section(Section::ResourceSizes, self.sizes.into());
        let mut header = Buffer::default();
        header.section_header(Section::Resources, self.contents.length);
        if !(file.length + header.len()).is_multiple_of(self.alignment) {
            header.0[0] |= SECTION_IS_ALIGNED;
            header.size(self.alignment);
            pad(&mut header, file.length, self.alignment);
        }
        file.add(header.0);
        file.append(self.contents);
    }
}

/// Pads `header`, which is to stand at `offset`, so that it ends at a multiple of `alignment`.
fn pad(header: &mut Buffer, offset: usize, alignment: usize) {
    let end = (offset + header.len()).next_multiple_of(alignment);
    header.0.resize(end - offset, PADDING);
}
