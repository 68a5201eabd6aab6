//! Constants, and the conversion of their attributes.

use spirel_ir::attrs::Dense;
use spirel_ir::{AttrData, TypeData};

use crate::driver::Invariant;
use crate::prelude::*;

impl Lowering<'_> {
    pub fn constant(&mut self, ty: Type, value: Attr) -> Value {
        self.once(Invariant::Constant(ty, value), |lw| spirv::Constant::build(lw, ty, value))
    }

    /// An integer or a boolean, in each lane of `ty`.
    pub fn int(&mut self, ty: Type, number: i64) -> Value {
        // A key of its own saves interning the number each time.
        self.once(Invariant::Int(ty, number), |lw| {
            let cx = lw.cx;
            lw.constant(ty, cx.splat(ty, cx.int(ty.scalar(cx), number)))
        })
    }

    /// A float, in each lane of `ty`.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        let cx = self.cx;
        self.constant(ty, cx.splat(ty, cx.float(ty.scalar(cx), number)))
    }

    /// The source constant `value`, in the converted type `ty`.
    pub fn convert_constant(&mut self, ty: Type, value: Attr) -> Lowered {
        let converted = match value.as_dense(self.cx) {
            Some(dense) => self.convert_dense(ty, dense)?,
            None => self.convert_number(ty, value)?,
        };
        Ok(self.constant(ty, converted))
    }

    fn convert_number(&self, ty: Type, value: Attr) -> Lowered<Attr> {
        let cx = self.cx;
        match *value.view(cx) {
            AttrData::Int(from, _) | AttrData::Float(from, _) if from == ty => Ok(value),
            AttrData::Int(_, number) if ty == Type::I32 && !fits_a_word(number) => {
                refuse!("{number} does not fit the 32 bits of an index")
            }
            AttrData::Int(_, number) => Ok(cx.int(ty, number)),
            // An 8-bit float has become its bits.
            AttrData::Float(_, bits) if ty.is_int(cx) => Ok(cx.int(ty, bits as i64)),
            AttrData::Float(..) => Ok(cx.float(ty, value.as_float(cx).expect("it is a float"))),
            _ => refuse!("only numbers and `dense` elements can be constants"),
        }
    }

    fn convert_dense(&self, ty: Type, dense: &Dense) -> Lowered<Attr> {
        let cx = self.cx;
        let (holder, element) = match *ty.data(cx) {
            TypeData::Array { element, length, .. } if element.is_scalar(cx) => {
                (cx.tensor_type(&[length.into()], element), element)
            }
            TypeData::Vector { element, .. } => (ty, element),
            _ if ty.is_scalar(cx) => return self.convert_number(ty, dense.element(cx, 0)),
            _ => refuse!("a constant of {} is not supported", cx.show(dense.ty())),
        };
        if dense.ty().element(cx) == Some(element) {
            return Ok(cx.dense_from_bytes(holder, dense.bytes()));
        }
        let count = dense.ty().element_count(cx).expect("a constant has a static shape");
        let count = if dense.is_splat() { 1 } else { count };
        let numbers =
            (0..count as usize).map(|index| self.convert_number(element, dense.element(cx, index)));
        Ok(cx.dense(holder, numbers.collect::<Lowered<Vec<Attr>>>()?))
    }
}

fn fits_a_word(number: i64) -> bool {
    i32::try_from(number).is_ok() || u32::try_from(number).is_ok()
}
