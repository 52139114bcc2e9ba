func.func @main(%a: tensor<2x3x4xi8>, %b: tensor<1x5x4xi8>) {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.matmul_t %a, %b, %zero, %zero : (tensor<2x3x4xi8>, tensor<1x5x4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x5xi32>
  return
}
