// Valid TOSA, in which each operation needs something that Wren lacks.
func.func @main(%real: tensor<4xf32>, %wide: tensor<4xi32>, %rows: tensor<1x4x2xi8>, %at: tensor<1x4xi32>) {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %scale = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<32> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.abs %real : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.mul %wide, %wide, %zero : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  %2 = tosa.scatter %rows, %at, %rows : (tensor<1x4x2xi8>, tensor<1x4xi32>, tensor<1x4x2xi8>) -> tensor<1x4x2xi8>
  %3 = tosa.rescale %wide, %scale, %shift, %zero32, %zero {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<4xi8>
  return
}
