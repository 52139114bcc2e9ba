# Four operators of the draft each get an extension, and the two pools get new names.

for kind in avg max; do
  old=$(operator "${kind}_pool2d_adaptive")
  mv "$old" "${old/adaptive/v2}"
  prepend "${old/adaptive/v2}" "formerly = [\"${kind}_pool2d_adaptive\"]"
done

for pair in avg_pool2d_v2:avgpool2d_v2 max_pool2d_v2:maxpool2d_v2 argmin:argmin matmul_t:matmul_t; do
  name=${pair%:*} extension=${pair#*:}
  prepend "$(operator "$name")" "needs = [\"$extension\"]"
  cat >>extensions.toml <<TOML

[extensions.$extension]
summary = "The operator $name."
profiles = ["pro_int", "pro_fp"]
since = "1.1"
TOML
done

# It was only a word that targets might use.
edit spec.toml '(^#.*\n)*^argmin = \[\]\n' ''
