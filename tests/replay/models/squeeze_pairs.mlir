// One operation in each spelling: LLVM 22's, LLVM 24's, and the generic form.
func.func @main(%x: tensor<24x4xf32>) {
  %0 = tosa.squeeze_pairs %x {offset = 1 : i32, nan_mode = IGNORE} : (tensor<24x4xf32>) -> tensor<12x4xf32>
  %1 = tosa.squeeze_pairs %0 offset(1) nan_mode<IGNORE> : (tensor<12x4xf32>) -> tensor<6x4xf32>
  %2 = "tosa.squeeze_pairs"(%1) <{offset = 1 : i32, nan_mode = #tosa.nan_mode<IGNORE>}> : (tensor<6x4xf32>) -> tensor<3x4xf32>
  return
}
