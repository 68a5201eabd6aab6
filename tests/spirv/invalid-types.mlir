// Types and attributes that SPIR-V does not have.
// RUN: spirel opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{the length of the array must be from 1}}
func.func private @f(!spirv.array<0 x f32>)

// -----

// expected-error @+1 {{a stride must be at least 1}}
func.func private @f(!spirv.rtarray<f32, stride=0>)

// -----

// expected-error @+1 {{expected a type that SPIR-V has, but found index}}
func.func private @f(!spirv.ptr<index, Function>)

// -----

// expected-error @+1 {{did you mean `StorageBuffer`?}}
func.func private @f(!spirv.ptr<f32, StorageBufer>)

// -----

// expected-error @+1 {{either all members of a struct have an offset}}
func.func private @f(!spirv.struct<(f32 [0], f32)>)

// -----

// expected-error @+1 {{only inside itself}}
func.func private @f(!spirv.struct<node>)

// -----

// expected-error @+1 {{had other members before}}
func.func private @f(!spirv.struct<s, (f32)>, !spirv.struct<s, (i32)>)

// -----

// expected-error @+1 {{2 to 4 columns, not 5}}
func.func private @f(!spirv.matrix<5 x vector<2xf32>>)

// -----

// expected-error @+1 {{a vector of 2 to 4 floats}}
func.func private @f(!spirv.matrix<2 x vector<2xi32>>)

// -----

// expected-error @+1 {{either all sizes of a tensor are `?`}}
func.func private @f(!spirv.arm.tensor<2x?xi8>)

// -----

// expected-error @+1 {{expected an image}}
func.func private @f(!spirv.sampled_image<f32>)

// -----

// expected-error @+1 {{did you mean `SPV_KHR_8bit_storage`?}}
module attributes {x.vce = #spirv.vce<v1.0, [], [SPV_KHR_8bit_storge]>} {}

// -----

// expected-error @+1 {{needs a `#spirv.target_env`}}
module attributes {spirv.target_env = 1} {}

// -----

// expected-error @+1 {{only a scalar takes one}}
func.func private @f(memref<4xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), Uniform>})
