# The floats without an infinity get the suffix `fn`, as do the types and extensions named for them.
# Every other file goes on with the old names.

for float in fp8e4m3 fp4e2m1 fp6e2m3 fp6e3m2; do
  edit types.toml "^$float = \{" "${float}fn = { formerly = [\"$float\"],"
  scaled=bs32_fp8ue8m0_$float
  edit types.toml "^\[types\.$scaled\]" "[types.${scaled}fn]"$'\n'"formerly = [\"$scaled\"]"
done
for name in fp8e4m3 mx_fp8e4m3 mx_fp4e2m1 mx_fp6e2m3 mx_fp6e3m2; do
  edit extensions.toml "^\[extensions\.$name\]" "[extensions.${name}fn]"$'\n'"formerly = [\"$name\"]"
done
