// TOSA adds no integers narrower than 32 bits. Wren does.
func.func @main(%x: tensor<1x16xi8>, %y: tensor<1x16xi8>) -> tensor<1x16xi8> {
  %sum = tosa.add %x, %y : (tensor<1x16xi8>, tensor<1x16xi8>) -> tensor<1x16xi8>
  return %sum : tensor<1x16xi8>
}
