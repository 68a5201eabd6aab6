#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> (d1)>
#map2 = affine_map<(d0, d1) -> (d0)>
#map3 = affine_map<(d0, d1) -> (d0, 0)>
module {
  func.func @main(%arg0: tensor<?x2xf32>) -> tensor<?x3xf32> {
    %c0 = arith.constant 0 : index
    %cst = arith.constant 0.000000e+00 : f32
    %c0_i64 = arith.constant 0 : i64
    %cst_0 = arith.constant 0xFF800000 : f32
    %cst_1 = arith.constant dense_resource<torch_tensor_3_torch.float32> : tensor<3xf32>
    %cst_2 = arith.constant dense_resource<torch_tensor_3_16_torch.float32> : tensor<3x16xf32>
    %cst_3 = arith.constant dense_resource<torch_tensor_16_torch.float32_1> : tensor<16xf32>
    %cst_4 = arith.constant dense_resource<torch_tensor_16_16_torch.float32> : tensor<16x16xf32>
    %cst_5 = arith.constant dense_resource<torch_tensor_16_torch.float32> : tensor<16xf32>
    %cst_6 = arith.constant dense_resource<torch_tensor_16_2_torch.float32> : tensor<16x2xf32>
    %0 = tensor.empty() : tensor<2x16xf32>
    %transposed = linalg.transpose ins(%cst_6 : tensor<16x2xf32>) outs(%0 : tensor<2x16xf32>) permutation = [1, 0] 
    %dim = tensor.dim %arg0, %c0 : tensor<?x2xf32>
    %1 = tensor.empty(%dim) : tensor<?x16xf32>
    %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<?x16xf32>) -> tensor<?x16xf32>
    %3 = linalg.matmul ins(%arg0, %transposed : tensor<?x2xf32>, tensor<2x16xf32>) outs(%2 : tensor<?x16xf32>) -> tensor<?x16xf32>
    %4 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel"]} ins(%3, %cst_5 : tensor<?x16xf32>, tensor<16xf32>) outs(%1 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_9: f32, %out: f32):
      %26 = arith.addf %in, %in_9 : f32
      linalg.yield %26 : f32
    } -> tensor<?x16xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%4 : tensor<?x16xf32>) outs(%1 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %26 = arith.cmpf ugt, %in, %cst : f32
      %27 = arith.select %26, %in, %cst : f32
      linalg.yield %27 : f32
    } -> tensor<?x16xf32>
    %6 = tensor.empty() : tensor<16x16xf32>
    %transposed_7 = linalg.transpose ins(%cst_4 : tensor<16x16xf32>) outs(%6 : tensor<16x16xf32>) permutation = [1, 0] 
    %7 = linalg.matmul ins(%5, %transposed_7 : tensor<?x16xf32>, tensor<16x16xf32>) outs(%2 : tensor<?x16xf32>) -> tensor<?x16xf32>
    %8 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel"]} ins(%7, %cst_3 : tensor<?x16xf32>, tensor<16xf32>) outs(%1 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %in_9: f32, %out: f32):
      %26 = arith.addf %in, %in_9 : f32
      linalg.yield %26 : f32
    } -> tensor<?x16xf32>
    %9 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%8 : tensor<?x16xf32>) outs(%1 : tensor<?x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %26 = arith.cmpf ugt, %in, %cst : f32
      %27 = arith.select %26, %in, %cst : f32
      linalg.yield %27 : f32
    } -> tensor<?x16xf32>
    %10 = tensor.empty() : tensor<16x3xf32>
    %transposed_8 = linalg.transpose ins(%cst_2 : tensor<3x16xf32>) outs(%10 : tensor<16x3xf32>) permutation = [1, 0] 
    %11 = tensor.empty(%dim) : tensor<?x3xf32>
    %12 = linalg.fill ins(%cst : f32) outs(%11 : tensor<?x3xf32>) -> tensor<?x3xf32>
    %13 = linalg.matmul ins(%9, %transposed_8 : tensor<?x16xf32>, tensor<16x3xf32>) outs(%12 : tensor<?x3xf32>) -> tensor<?x3xf32>
    %14 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel"]} ins(%13, %cst_1 : tensor<?x3xf32>, tensor<3xf32>) outs(%11 : tensor<?x3xf32>) {
    ^bb0(%in: f32, %in_9: f32, %out: f32):
      %26 = arith.addf %in, %in_9 : f32
      linalg.yield %26 : f32
    } -> tensor<?x3xf32>
    %15 = tensor.empty(%dim) : tensor<?xi64>
    %16 = linalg.fill ins(%c0_i64 : i64) outs(%15 : tensor<?xi64>) -> tensor<?xi64>
    %17 = tensor.empty(%dim) : tensor<?xf32>
    %18 = linalg.fill ins(%cst_0 : f32) outs(%17 : tensor<?xf32>) -> tensor<?xf32>
    %19:2 = linalg.generic {indexing_maps = [#map, #map2, #map2], iterator_types = ["parallel", "reduction"]} ins(%14 : tensor<?x3xf32>) outs(%18, %16 : tensor<?xf32>, tensor<?xi64>) {
    ^bb0(%in: f32, %out: f32, %out_9: i64):
      %26 = linalg.index 1 : index
      %27 = arith.index_cast %26 : index to i64
      %28 = arith.maximumf %in, %out : f32
      %29 = arith.cmpf ogt, %in, %out : f32
      %30 = arith.select %29, %27, %out_9 : i64
      linalg.yield %28, %30 : f32, i64
    } -> (tensor<?xf32>, tensor<?xi64>)
    %expanded = tensor.expand_shape %19#0 [[0, 1]] output_shape [%dim, 1] : tensor<?xf32> into tensor<?x1xf32>
    %20 = linalg.generic {indexing_maps = [#map, #map3, #map], iterator_types = ["parallel", "parallel"]} ins(%14, %expanded : tensor<?x3xf32>, tensor<?x1xf32>) outs(%11 : tensor<?x3xf32>) {
    ^bb0(%in: f32, %in_9: f32, %out: f32):
      %26 = arith.subf %in, %in_9 : f32
      linalg.yield %26 : f32
    } -> tensor<?x3xf32>
    %21 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%20 : tensor<?x3xf32>) outs(%11 : tensor<?x3xf32>) {
    ^bb0(%in: f32, %out: f32):
      %26 = math.exp %in : f32
      linalg.yield %26 : f32
    } -> tensor<?x3xf32>
    %22 = tensor.empty(%dim) : tensor<?x1xf32>
    %23 = linalg.fill ins(%cst : f32) outs(%22 : tensor<?x1xf32>) -> tensor<?x1xf32>
    %24 = linalg.generic {indexing_maps = [#map, #map3], iterator_types = ["parallel", "reduction"]} ins(%21 : tensor<?x3xf32>) outs(%23 : tensor<?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %26 = arith.addf %in, %out : f32
      linalg.yield %26 : f32
    } -> tensor<?x1xf32>
    %25 = linalg.generic {indexing_maps = [#map, #map3, #map], iterator_types = ["parallel", "parallel"]} ins(%21, %24 : tensor<?x3xf32>, tensor<?x1xf32>) outs(%11 : tensor<?x3xf32>) {
    ^bb0(%in: f32, %in_9: f32, %out: f32):
      %26 = arith.divf %in, %in_9 : f32
      linalg.yield %26 : f32
    } -> tensor<?x3xf32>
    return %25 : tensor<?x3xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_3_torch.float32: "0x04000000508266BD7832DBBE953C4E3E",
      torch_tensor_3_16_torch.float32: "0x04000000ADC35CBF611EC6BE22382CBFDBC431BFB01E463C8F3A5D3FD876163EC78A163E0987573F353EC43FBA958BBF11D431BFC042C23EDEB587BE01CE82BE3DCCB4BD92117E3FD498173F1106E5BD6ED0483F3E65BE3D6920D3BE4230523E9C177D3C8AAB25BFF476C13E1D10623F8DFCEABE5430D4BC41032FBF2F524DBF65AF1A3D351CF9BEB14A0E3EBA4F163FD7BA0C3E26BCA83DA7B7E3BEFECE32BE27BD483EA5B645BFB006C8BF529827BFAE22813F7BCF8C3B9E595E3FC80E543F38A959BD",
      torch_tensor_16_torch.float32_1: "0x04000000F9A3D6BE201C90B90E9A8C3E340413BECEC3AFBD1060193E9ADD51BE84AD25BE00BA1CBEC583443DE508D5BEB97D113F281686BE0B57ED3EED191A3F7E6933BE",
      torch_tensor_16_16_torch.float32: "0x04000000C811E3BD1FCB8D3E40BA233E827F7E3E2434CB3D748FCC3E747D163F38E7013E2EA5D1BEE5EFFABF215843BED23E04BE8CAAE73DB4EC633F2DE7DB3E4E9DA83E6E890C3EB2B83EBE40641C3C00446D3D00D11E3E9D80CA3DD08ED8BEC0D6E2BDFEBCE83EF13E923D246ED63E22E2613E78CA4B3DA5958D3DCA0873BEB64CBBBE8C946EBE7DEA5D3FF0A6423EFE5D7FBE08AA3F3D0F671F3FB3F6C0BE8DC4373D9775003F24A72BBF48FE2FBE1676013E5C43373EAFD3AA3D402D35BFF32913BF38A6FF3D97FA3E3E96B347BEE86813BEF2D4703E38CFEE3E6AE99A3EA5DE683E3E504EBFB70ADEBF9B8865BDA27745BE20B061BCEAF8193FD66A1D3FBF57EF3E38C91BBED383073DD06F2F3E64E157BE88DB7EBDAA6330BEBB1313BE8E5E00BEF1159BBDF0CF1C3EC6E04FBED445F23D569175BE3CC29FBE37327CBE9763FABD5C1DB3BDC6B3D4BF00D259BDF8E25A3D76C626BEBE8590BF26BEBF3EE78BB93D3668C03C35239A3F37A08B3E60C6223EBA7E723EF9FD7ABFD424B53E61A6A03E66F865BE40BAF2BDCE4F2E3E006BD4BADC7CFEBD022D44BE00946FBEEC1058BE70B44FBD56640C3E74670A3E02E576BE2EB01F3E8A5248BEF07B58BD1C9ACFBDF03C45BD100E49BDBAB865BE440A5DBE283C20BD1DB6F3BD61476FBE810BE3BC15EEB3BEC0368ABCE16FC23D38D7D0BD362B673E9A53F1BC263CB1BEA982103DF053ECBCCDD5DEBF14B64C3E54DF4EBEB0C2DB3C0B4B9ABF8AD6703FC7A3893E086DB63DE78BA73F42516B3E505A57BD00F752BE468066BF3FF6383F96C1183FAC9334BEE493B13F907634BE88EC0CBE302C15BE9FF5B33FB35E2D3ECA9521BF67058DBF932A46BF227B3CBF44BF2FBE3CA614BEA92E983F265520BF22F283BEA024B93D6720963E00EDF3BA086D4ABD407A003D1D2A823E6F27CB3E7E419D3E4B6018BFE9DFF8BFDEE04F3E86C14FBE200F93BCB5D38A3FD73D1E3F20EF493E26DA5DBE18CB553F085836BEA85691BDCCC8ABBD7458733FC886F8BE3BBF843EEBA2A53E4B7D24BFC17F03BFC6D821BE54A2E53DEC48CDBE432A67BF94591BBFF00EA93D7937663D28D2A4BD00D4D1397ACB033EB008BFBEB6534A3DCA11ADBE4CD002BEE0182EBD0AD406BED857073DF2B0533EF85351BE1ED78DBE845BBDBDE6BB7DBEEA087C3F20E5F5BDD0D62ABE627B13BE4FF47C3F861B09BE02483E3EF4F5B73E49ABA7BF689632BF9842973DDE70523E40F0A0BE48B181BFF17473BF420A72BEA5591F3FA8A90FBE503E64BEFA7A603E8DF0533FE46FA0BE30265F3E0998B83EC79CE0BFB5774DBF980D4C3E30BF263DE647C6BE0A5A3FBF85BB3EBF182A6ABD602736BC52EA1BBEAC28AD3D80E0A13D7B3C4ABEB6D0823D9C09B6BE403DE3BC94923EBE3101C4BD6C29ACBD0C06F7BDBF68A8BDE5F89DBE6E0B14BE",
      torch_tensor_16_torch.float32: "0x0400000085AAEABEB316B33E53EFFCBE208929BF2D56D3BE5F1B7A3E5CC5763F14A50F3FAA7A203F6FBDF4BE9140C73E4D0429BF68CC02BF871794BEF152EE3EABB59E3E",
      torch_tensor_16_2_torch.float32: "0x040000002279ADBB9C36C23E0F71DBBFF3608EBFD6708BBEAB2A423E578A65BC40870F3FDE8380BD97993F3EF63DCFBF5A7840BFC95494BFF4A8E5BD2E2805BF730D793E1DF9EB3E3E13B63E678908C00990273EE6D165BEE1A8323FE70315BE7A75073F1E6BE9BD353C993D2C79543FFA86B8BFAC09A2BF6922D03EA718A1BFFA90213F"
    }
  }
#-}
