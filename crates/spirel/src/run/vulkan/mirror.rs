//! The copies that a device holds of the interpreter's buffers. They stay there between launches,
//! until the host touches the buffer.

use std::any::Any;
use std::ops::Range;
use std::rc::Rc;

use spirel_interp::{Buffer, Element, Mirror};
use spirel_vulkan::Resource;

/// How the numbers of an element lie on the device.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Packing {
    pub element: Element,
    /// The bits of one number: a power of two.
    pub bits: usize,
}

/// A part of a buffer as a kernel wants it. Two kernels that want the same share a copy.
#[derive(Clone, PartialEq)]
pub(super) struct Form {
    pub device: usize,
    pub bytes: Range<usize>,
    pub packing: Packing,
    /// For an image, its extent and how it is declared.
    pub image: Option<([u32; 3], spirel_vulkan::Descriptor)>,
}

struct Copy {
    form: Form,
    resource: Rc<Resource>,
    /// Whether a kernel may have written to it since the host last fetched it.
    is_ahead: bool,
}

/// Copies overlap only while none of them is ahead of the host, or within one launch.
#[derive(Default)]
struct Copies(Vec<Copy>);

impl Packing {
    fn is_plain(self) -> bool {
        self.bits == 8 * self.element.number.bytes()
    }

    /// The bit at which each number starts on the device.
    fn positions(self) -> impl Iterator<Item = usize> {
        (0..).step_by(self.bits)
    }

    pub fn pack(self, host: &[u8]) -> Vec<u8> {
        let number = self.element.number;
        let mut device = vec![
            0;
            (host.len() / self.element.bytes() * self.element.lanes * self.bits)
                .div_ceil(8)
        ];
        for (bytes, bit) in host.chunks_exact(number.bytes()).zip(self.positions()) {
            let shifted = (number.unsigned(number.read(bytes)) << (bit % 8)).to_le_bytes();
            device[bit / 8..].iter_mut().zip(shifted).for_each(|(to, from)| *to |= from);
        }
        device
    }

    fn unpack(self, device: &[u8], host: &mut [u8]) {
        let number = self.element.number;
        for (bytes, bit) in host.chunks_exact_mut(number.bytes()).zip(self.positions()) {
            let whole = device[bit / 8..][..self.bits.div_ceil(8)]
                .iter()
                .rfold(0, |bits, &byte| bits << 8 | i64::from(byte));
            number.write(number.wrap(whole >> (bit % 8)), bytes);
        }
    }
}

impl Mirror for Copies {
    fn fetch(&mut self, bytes: &mut [u8]) -> Result<(), String> {
        for Copy { form, resource, is_ahead } in self.0.iter_mut().filter(|copy| copy.is_ahead) {
            let host = &mut bytes[form.bytes.clone()];
            if form.packing.is_plain() {
                resource.read(host).map_err(|error| error.to_string())?;
            } else {
                let mut packed = vec![0; resource.size()];
                resource.read(&mut packed).map_err(|error| error.to_string())?;
                form.packing.unpack(&packed, host);
            }
            *is_ahead = false;
        }
        Ok(())
    }
}

fn copies_of(mirror: &mut Option<Box<dyn Mirror>>) -> &mut Copies {
    let mirror: &mut dyn Any = &mut **mirror.get_or_insert_with(|| Box::new(Copies::default()));
    mirror.downcast_mut().expect("only this module makes mirrors")
}

/// The copy of `buffer` in `form`. If there is none, `upload` makes it from its contents.
pub(super) fn resident(
    buffer: &mut Buffer,
    form: &Form,
    upload: impl FnOnce(&[u8]) -> Result<Resource, String>,
) -> Result<Rc<Resource>, String> {
    let copies = copies_of(&mut buffer.mirror);
    if let Some(copy) = copies.0.iter().find(|copy| copy.form == *form) {
        return Ok(Rc::clone(&copy.resource));
    }
    copies.fetch(&mut buffer.bytes)?;
    let host = buffer.bytes.get(form.bytes.clone()).ok_or("it reaches outside its buffer")?;
    let resource = Rc::new(if form.packing.is_plain() {
        upload(host)
    } else {
        upload(&form.packing.pack(host))
    }?);
    copies.0.push(Copy { form: form.clone(), resource: Rc::clone(&resource), is_ahead: false });
    Ok(resource)
}

/// Notes that a kernel has written to the copies of `buffer` in `forms`; others that overlap them
/// are now out of date.
pub(super) fn written(buffer: &mut Buffer, forms: &[&Form]) {
    copies_of(&mut buffer.mirror).0.retain_mut(|copy| {
        let Range { start, end } = copy.form.bytes;
        let is_written = forms.contains(&&copy.form);
        copy.is_ahead |= is_written;
        is_written || forms.iter().all(|form| form.bytes.end <= start || end <= form.bytes.start)
    });
}
