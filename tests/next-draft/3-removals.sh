# The operators with scales in tensors of their own leave, and so does all that only they used.

withdraw() {
  echo "withdrawn = { reason = \"$2\", instead = \"\`$3\`\" }" >"$(operator "$1")"
}
for name in cast_from cast_to conv2d matmul_t reshape row_gather; do
  plain=${name/row_/}
  withdraw "${name}_block_scaled" "a block-scaled type holds its own scales" "${plain/cast_*/cast}"
done
withdraw row_gather "gather has a row_count" gather
rm shared/{batch_broadcast,blocks}.toml
edit shared/row_runs.toml 'row_gather_block_scaled' gather
edit shared/row_runs.toml ', output = \["1x2x3"\]' ''
edit shared/row_runs.toml '^passes = \{ indices' 'passes = { row_count = 2, output = "1x4x3", indices'

edit extensions.toml '\n\[extensions\.mxfp_conv\]\n(.+\n)*' ''
edit spec.toml '(^#.*\n)*^"\+mxfp" = .*\n' ''
edit enums.toml '^\[enums\.block_size\b.*\n(.+\n)*\n' ''
edit types.toml '(^#.*\n)*^mx_values = .*\n' ''
for name in const dim; do
  edit "$(operator $name)" '\["@mx_values"\], \["fp8ue8m0"\], ' ''
done
edit formats/llvm.toml '(^#.*\n)*^row_gather_block_scaled = .*\n' ''
