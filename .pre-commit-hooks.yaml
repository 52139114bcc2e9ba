- id: tosa-check
  name: tosa-check
  description: Checks that TOSA models fit a target.
  entry: tosa-check validate
  language: python
  files: '\.(mlir|mlirbc|tosa|b?pte|vgf|spv)$'
  # The command takes many files, and shares them among the cores itself.
  require_serial: true
