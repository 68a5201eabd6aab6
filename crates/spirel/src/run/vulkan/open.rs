//! The devices that a runner keeps open between its runs.

use std::cell::RefCell;
use std::fmt;

use spirel_vulkan::{Device, Error, Shader};

/// One Vulkan device, opened once more for each binary that needs other features.
#[derive(Default)]
pub(in crate::run) struct OpenDevices(RefCell<Vec<Device>>);

impl OpenDevices {
    /// The device at position `number`, fit for `shader`, and its position among those that are open.
    pub(super) fn get(&self, number: usize, shader: &Shader) -> Result<(usize, Device), Error> {
        let mut open = self.0.borrow_mut();
        for (position, device) in open.iter().enumerate() {
            if device.suits(shader)? {
                return Ok((position, device.clone()));
            }
        }
        let device = Device::open(number, shader)?;
        open.push(device.clone());
        Ok((open.len() - 1, device))
    }

    pub fn close(&self) {
        self.0.borrow_mut().clear();
    }
}

impl fmt::Debug for OpenDevices {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} open", self.0.borrow().len())
    }
}
