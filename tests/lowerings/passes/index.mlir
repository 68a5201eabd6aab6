// The ops that `--convert-index-to-spirv` gives.
// RUN: spirel opt %s --convert-index-to-spirv | FileCheck %s

#target = #spirv.target_env<#spirv.vce<v1.3, [Shader, Float16, Float64, Int8, Int16, Int64], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
module attributes {spirv.target_env = #target} {
  gpu.module @kernels {
    // CHECK-LABEL: func @add(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.IAdd %[[A]], %[[B]] : i32
    gpu.func @add(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.add %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @sub(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.ISub %[[A]], %[[B]] : i32
    gpu.func @sub(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.sub %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @mul(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.IMul %[[A]], %[[B]] : i32
    gpu.func @mul(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.mul %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @divs(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.SDiv %[[A]], %[[B]] : i32
    gpu.func @divs(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.divs %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @divu(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.UDiv %[[A]], %[[B]] : i32
    gpu.func @divu(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.divu %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @rems(
    // CHECK-DAG: spirv.GL.SAbs {{.*}} : i32
    // CHECK-DAG: spirv.UMod {{.*}} : i32
    // CHECK-DAG: spirv.SNegate {{.*}} : i32
    gpu.func @rems(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.rems %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @remu(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.UMod %[[A]], %[[B]] : i32
    gpu.func @remu(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.remu %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @ceildivs(
    // CHECK-DAG: spirv.SDiv {{.*}} : i32
    // CHECK-DAG: spirv.IMul {{.*}} : i32
    // CHECK-DAG: spirv.IAdd {{.*}} : i32
    gpu.func @ceildivs(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.ceildivs %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @ceildivu(
    // CHECK-DAG: spirv.ISub {{.*}} : i32
    // CHECK-DAG: spirv.UDiv {{.*}} : i32
    // CHECK-DAG: spirv.IAdd {{.*}} : i32
    gpu.func @ceildivu(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.ceildivu %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @floordivs(
    // CHECK-DAG: spirv.SDiv {{.*}} : i32
    // CHECK-DAG: spirv.IMul {{.*}} : i32
    // CHECK-DAG: spirv.IAdd {{.*}} : i32
    gpu.func @floordivs(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.floordivs %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @and(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.BitwiseAnd %[[A]], %[[B]] : i32
    gpu.func @and(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.and %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @or(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.BitwiseOr %[[A]], %[[B]] : i32
    gpu.func @or(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.or %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @xor(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.BitwiseXor %[[A]], %[[B]] : i32
    gpu.func @xor(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.xor %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @shl(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.ShiftLeftLogical %[[A]], %[[B]] : i32, i32
    gpu.func @shl(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.shl %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @shrs(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.ShiftRightArithmetic %[[A]], %[[B]] : i32, i32
    gpu.func @shrs(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.shrs %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @shru(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.ShiftRightLogical %[[A]], %[[B]] : i32, i32
    gpu.func @shru(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.shru %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @maxs(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.GL.SMax %[[A]], %[[B]] : i32
    gpu.func @maxs(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.maxs %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @maxu(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.GL.UMax %[[A]], %[[B]] : i32
    gpu.func @maxu(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.maxu %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @mins(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.GL.SMin %[[A]], %[[B]] : i32
    gpu.func @mins(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.mins %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @minu(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.GL.UMin %[[A]], %[[B]] : i32
    gpu.func @minu(%a: index, %b: index, %out: memref<index>) kernel {
      %r = index.minu %a, %b
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @cmp(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: %[[B:.*]] = builtin.unrealized_conversion_cast %arg1 :
    // CHECK-DAG: spirv.SLessThan %[[A]], %[[B]] : i32
    gpu.func @cmp(%a: index, %b: index, %out: memref<i1>) kernel {
      %r = index.cmp slt(%a, %b)
      memref.store %r, %out[] : memref<i1>
      gpu.return
    }

    // CHECK-LABEL: func @casts(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: spirv.SConvert %[[A]] : i32 to i64
    gpu.func @casts(%a: index, %out: memref<i64>) kernel {
      %r = index.casts %a : index to i64
      memref.store %r, %out[] : memref<i64>
      gpu.return
    }

    // CHECK-LABEL: func @castu(
    // CHECK-DAG: %[[A:.*]] = builtin.unrealized_conversion_cast %arg0 :
    // CHECK-DAG: spirv.UConvert %[[A]] : i32 to i64
    gpu.func @castu(%a: index, %out: memref<i64>) kernel {
      %r = index.castu %a : index to i64
      memref.store %r, %out[] : memref<i64>
      gpu.return
    }

    // CHECK-LABEL: func @constant(
    // CHECK: spirv.Constant 42 : i32
    gpu.func @constant(%out: memref<index>) kernel {
      %r = index.constant 42
      memref.store %r, %out[] : memref<index>
      gpu.return
    }

    // CHECK-LABEL: func @bool_constant(
    // CHECK: spirv.Constant true
    gpu.func @bool_constant(%out: memref<i1>) kernel {
      %r = index.bool.constant true
      memref.store %r, %out[] : memref<i1>
      gpu.return
    }

    // CHECK-LABEL: func @sizeof(
    // CHECK: spirv.Constant 32 : i32
    gpu.func @sizeof(%out: memref<index>) kernel {
      %r = index.sizeof
      memref.store %r, %out[] : memref<index>
      gpu.return
    }
  }
}
