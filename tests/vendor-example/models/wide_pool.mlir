// The window fits level 8k, and not level wren.
func.func @main(%x: tensor<1x8x8x4xi8>) -> tensor<1x1x1x4xi8> {
  %max = tosa.max_pool2d %x {kernel = array<i64: 8, 8>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x8x8x4xi8>) -> tensor<1x1x1x4xi8>
  return %max : tensor<1x1x1x4xi8>
}
