//! Files that hold a model in a form that is not read, and the commands that convert them.

use memchr::memmem;

use crate::report::diagnostic::Diagnostic;

/// How far into a file its telltale parts are looked for.
const HEAD_BYTES: usize = 4096;

/// What the file is and what to do, if it is one of those.
pub fn refusal(bytes: &[u8]) -> Option<Diagnostic> {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let (what, command) = if is_tflite(head) {
        (
            "this is a TFLite model, not TOSA",
            "`tosa-converter-for-tflite model.tflite -o model.mlirbc`",
        )
    } else if is_onnx(head) {
        (
            "this is an ONNX model, not TOSA",
            "`torch-mlir-import-onnx model.onnx -o onnx.mlir`, then `torch-mlir-opt onnx.mlir \
             --torch-onnx-to-torch-backend-pipeline --torch-backend-to-tosa-backend-pipeline \
             -o model.mlir`",
        )
    } else if is_tosa_json(bytes) {
        (
            "this is the JSON form of a .tosa file, and only the binary form is read",
            "`flatc --binary tosa.fbs model.json`; Arm's tosa-tools has flatc and the schema",
        )
    } else {
        return None;
    };
    Some(Diagnostic::unreadable(None, what).help(format!("convert it with {command}")))
}

/// A FlatBuffer's identifier follows its root's offset, which is not text.
fn is_tflite(head: &[u8]) -> bool {
    head.get(4..8) == Some(b"TFL3") && head[..4].contains(&0)
}

/// Protobuf has no magic number, but a `ModelProto` starts with its small `ir_version` (field 1).
/// The tag of another of its fields follows: `producer_name` (2) to `opset_import` (8).
fn is_onnx(head: &[u8]) -> bool {
    matches!(head, [0x08, 1..=0x7F, 0x12 | 0x1A | 0x22 | 0x28 | 0x32 | 0x3A | 0x42, ..])
}

/// flatc quotes keys only on request, and an editor may sort them. MLIR may start with `{-#`.
fn is_tosa_json(bytes: &[u8]) -> bool {
    let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
    let has = |key: &str| memmem::find(text, key.as_bytes()).is_some();
    text.starts_with(b"{") && !text.starts_with(b"{-#") && has("regions") && has("blocks")
}
