func.func @main(%image: tensor<1x4x4x1xf8E4M3FN>, %volume: tensor<1x4x4x4x1xf8E4M3FN>, %w2: tensor<1x1x1x1xf8E4M3FN>, %w3: tensor<1x1x1x1x1xf8E4M3FN>, %bias: tensor<1xf16>) {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf8E4M3FN>}> : () -> tensor<1xf8E4M3FN>
  %0 = tosa.conv2d %image, %w2, %bias, %zero, %zero {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x4x4x1xf8E4M3FN>, tensor<1x1x1x1xf8E4M3FN>, tensor<1xf16>, tensor<1xf8E4M3FN>, tensor<1xf8E4M3FN>) -> tensor<1x4x4x1xf16>
  %1 = tosa.conv3d %volume, %w3, %bias, %zero, %zero {acc_type = f32, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>, dilation = array<i64: 1, 1, 1>} : (tensor<1x4x4x4x1xf8E4M3FN>, tensor<1x1x1x1x1xf8E4M3FN>, tensor<1xf16>, tensor<1xf8E4M3FN>, tensor<1xf8E4M3FN>) -> tensor<1x4x4x4x1xf16>
  %2 = tosa.depthwise_conv2d %image, %w2, %bias, %zero, %zero {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x4x4x1xf8E4M3FN>, tensor<1x1x1x1xf8E4M3FN>, tensor<1xf16>, tensor<1xf8E4M3FN>, tensor<1xf8E4M3FN>) -> tensor<1x4x4x1xf16>
  %3 = tosa.transpose_conv2d %image, %w2, %bias, %zero, %zero {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x1xf8E4M3FN>, tensor<1x1x1x1xf8E4M3FN>, tensor<1xf16>, tensor<1xf8E4M3FN>, tensor<1xf8E4M3FN>) -> tensor<1x4x4x1xf16>
  return
}
