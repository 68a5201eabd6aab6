//! Resources. A blob stays a part of the input, and only its header is read.

use spirel_ir::{Attr, Blob, Context, Input, Loc, Result, ensure};

use super::{Cursor, Sections, Tables};
use crate::format::{BUILTIN, ResourceKind, Section};

struct Resource<'a> {
    name: &'a [u8],
    kind: ResourceKind,
    /// Empty for one that is named but was never given its bytes.
    contents: Cursor<'a>,
}

/// Defines the blobs, and returns their names in the order by which constants refer to them.
pub(super) fn read(
    cx: &Context,
    input: &Input,
    sections: &Sections,
    tables: &Tables,
) -> Result<Vec<Attr>> {
    let mut names = Vec::new();
    if sections.optional(Section::Resources).or(sections.optional(Section::ResourceSizes)).is_none()
    {
        return Ok(names);
    }
    let mut sizes = sections.required(Section::ResourceSizes)?;
    let mut contents = sections.required(Section::Resources)?;

    // External resources are other tools' settings, which MLIR too passes over.
    for _ in 0..sizes.count()? {
        sizes.pick(&tables.strings, "string")?;
        for _ in 0..sizes.count()? {
            Resource::read(&mut sizes, &mut contents, tables)?;
        }
    }
    while !sizes.is_empty() {
        let dialect = sizes.pick(&tables.dialects, "dialect")?;
        ensure!(
            dialect == BUILTIN,
            Loc::UNKNOWN,
            "`{}` is no dialect that has resources",
            dialect.escape_ascii()
        );
        for _ in 0..sizes.count()? {
            let resource = Resource::read(&mut sizes, &mut contents, tables)?;
            let name = cx.byte_string(resource.name);
            if !resource.contents.is_empty() {
                cx.define_resource(name, resource.blob(input)?);
            }
            names.push(name);
        }
    }
    contents.finish("the resources")?;
    Ok(names)
}

impl<'a> Resource<'a> {
    fn read(sizes: &mut Cursor, contents: &mut Cursor<'a>, tables: &Tables<'a>) -> Result<Self> {
        let name = sizes.pick(&tables.strings, "string")?;
        let size = sizes.number()?;
        let kind = ResourceKind::from_code(sizes.byte()?.into())
            .ok_or_else(|| sizes.error("this is no kind of resource"))?;
        Ok(Self { name, kind, contents: contents.split(size)? })
    }

    /// An alignment, a length, padding, and the bytes.
    fn blob(self, input: &Input) -> Result<Blob> {
        let mut contents = self.contents;
        ensure!(self.kind == ResourceKind::Blob, contents, "a builtin resource must be a blob");
        let alignment = contents.number_u32()?;
        let length = contents.number()?;
        contents.align(alignment)?;
        let start = contents.split(length)?.offset();
        contents.finish("a blob")?;
        input.release(self.contents.offset()..start);
        Ok(Blob::new(input.part(start..contents.offset()), alignment))
    }
}
