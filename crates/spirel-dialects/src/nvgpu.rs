//! The two ops of the `nvgpu` dialect that reach memory through views.

use spirel_ir::Dialect;
use spirel_ir::interfaces::Footprint;
use spirel_ir::prelude::*;
use spirel_ir::types::MemRefType;

use crate::gpu::AddressSpace;
use crate::memref::{has_adjacent_elements, memref_of};
use crate::rules::{RANKED_VECTOR, check_indices, check_same_element, check_type};

pub static DIALECT: Dialect =
    Dialect { families: &[NVGPU], types: &[DeviceAsyncToken::DEF], ..Dialect::named("nvgpu") };

records! {
    /// Stands for a copy that may still be running.
    ty DeviceAsyncToken = "nvgpu.device.async.token" {};
}

const TOKEN: Constraint =
    Constraint::new("!nvgpu.device.async.token", |cx, ty| DeviceAsyncToken::get(cx, ty).is_some())
        .exactly(DeviceAsyncToken::make);

ops! {
    family NVGPU;

    shape {
        operands { src_memref: MEMREF, indices: [INDEX] }
        props { transpose: prop::Bool, num_tiles = "numTiles": prop::I32 }
        results { res: RANKED_VECTOR }
    }
    /// Reads this lane's 32 bits of each of some tiles in shared memory.
    op LdMatrix = "nvgpu.ldmatrix" {
        traits: [Convergent],
        reads: "src_memref",
        access: ("src_memref", Footprint::Address),
        syntax: "$src_memref `[` $indices `]` attr-dict `:` type($src_memref) `->` type($res)",
        verify: verify_ldmatrix,
    }

    shape {
        operands {
            dst: MEMREF,
            dst_indices: [INDEX],
            src: MEMREF,
            src_indices: [INDEX],
            src_elements: (INDEX?),
        }
        props { dst_elements = "dstElements": prop::Index }
        options { bypass_l1 = "bypassL1": prop::Flag }
        results { async_token: TOKEN }
    }
    /// Starts to copy consecutive elements to shared memory.
    op DeviceAsyncCopy = "nvgpu.device_async_copy" {
        // The copy goes on after the op has ended.
        traits: [SideEffects],
        reads: "src",
        writes: "dst",
        access: ("src", Footprint::Address),
        access: ("dst", Footprint::Address),
        syntax: "$src `[` $src_indices `]` `,` $dst `[` $dst_indices `]` `,` $dst_elements \
                 (`,` $src_elements^)? attr-dict `:` type($src) `to` type($dst)",
        verify: verify_copy,
    }
}

fn check_shared(op: OpRef, memref: &MemRefType) -> Result {
    const SHARED_SPACE: i64 = 3;
    let is_shared = |space: Attr| {
        space.as_int(op.cx()) == Some(SHARED_SPACE)
            || space.as_enum(op.cx()) == Some(AddressSpace::Workgroup)
    };
    ensure!(memref.space.is_some_and(is_shared), op, "needs a memref in workgroup memory");
    Ok(())
}

fn verify_ldmatrix(v: &Verifier, op: OpRef) -> Result {
    let this = LdMatrix(op);
    let memref = memref_of(op, op.operand(0));
    check_shared(op, memref)?;
    check_indices(op, this.src_memref(), this.indices())?;
    let width = memref.element.bit_width(v.cx).filter(|width| (1..=32).contains(width));
    let width = width.ok_or_else(|| op.error("needs elements of at most 32 bits"))?;
    ensure!(!this.transpose() || width == 16, op, "can transpose only elements of 16 bits");
    let wanted = v.cx.vector_type(&[this.num_tiles(), (32 / width).into()], memref.element);
    check_type(op, "its result", op.result_type(), wanted)
}

fn verify_copy(v: &Verifier, op: OpRef) -> Result {
    let this = DeviceAsyncCopy(op);
    for (base, indices) in [(this.src(), this.src_indices()), (this.dst(), this.dst_indices())] {
        ensure!(
            has_adjacent_elements(v.cx, memref_of(op, base)),
            op,
            "needs memrefs whose last stride is 1"
        );
        check_indices(op, base, indices)?;
    }
    let target = memref_of(op, this.dst());
    check_shared(op, target)?;
    check_same_element(op, this.src(), this.dst())?;
    let bytes =
        this.dst_elements().saturating_mul(target.element.bit_width(v.cx).unwrap_or(0).into()) / 8;
    ensure!(matches!(bytes, 4 | 8 | 16), op, "copies 4, 8 or 16 bytes, not {bytes}");
    ensure!(!this.bypass_l1() || bytes == 16, op, "can bypass the cache only for 16 bytes");
    Ok(())
}
