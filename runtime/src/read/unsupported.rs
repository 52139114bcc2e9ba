//! Files that are given in place of a model, and what to do about each.

use memchr::memmem;

use super::flatbuffer::old_schemas;
use crate::report::diagnostic::Diagnostic;

/// How many of a file's first bytes tell whether it is text.
const HEAD_BYTES: usize = 64;

/// The first bytes of each kind of archive, what messages call it, and the command that unpacks it.
const ARCHIVES: [(&[u8], &str, &str); 4] = [
    (b"\x1F\x8B\x08", "gzip", "gzip -dc"),
    (b"\xFD7zXZ\0", "xz", "xz -dc"),
    (b"\x28\xB5\x2F\xFD", "Zstandard", "zstd -dc"),
    (b"BZh", "bzip2", "bzip2 -dc"),
];

/// For a file that is in none of the binary formats: why it cannot be MLIR text either, if that
/// shows at its start.
pub fn refusal(bytes: &[u8]) -> Option<Diagnostic> {
    let refuse = |what: &str, help: &str| Some(Diagnostic::unreadable(None, what).help(help));
    let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
    if let Some((_, name, command)) = ARCHIVES.iter().find(|(magic, ..)| bytes.starts_with(magic)) {
        refuse(
            &format!("this file is compressed with {name}"),
            &format!("unpack it first, as in `{command} FILE | tosa-check validate -`"),
        )
    } else if bytes.starts_with(b"PK\x03\x04") {
        refuse(
            "this is a ZIP archive, as a saved PyTorch or Keras model is, and not TOSA",
            "unpack it, or export the model that it holds to TOSA",
        )
    } else if text.starts_with(b"version https://git-lfs.github.com/spec/") {
        refuse(
            "this is a Git LFS pointer, not the model itself",
            "fetch the model with `git lfs pull`",
        )
    } else if is_tflite(bytes) {
        refuse(
            "this is a TFLite model, not TOSA",
            "for an Ethos-U, give it to Vela, which takes a .tflite by other rules: the converted \
             model may fail here though the .tflite runs wholly on the NPU. For a compiler that takes \
             TOSA, convert it with `tosa-converter-for-tflite model.tflite -o model.mlirbc`",
        )
    } else if old_schemas::lacks_identifier(bytes) {
        let cause = "it lacks the identifier `TOSA`, as files from before TOSA 1.0 do";
        Some(*old_schemas::refusal(cause))
    } else if is_onnx(bytes) {
        refuse(
            "this is an ONNX model, not TOSA",
            "convert it with `torch-mlir-import-onnx model.onnx -o onnx.mlir`, then \
             `torch-mlir-opt onnx.mlir --torch-onnx-to-torch-backend-pipeline \
             --torch-backend-to-tosa-backend-pipeline -o model.mlir`",
        )
    } else if is_tosa_json(text) {
        refuse(
            "this is the JSON form of a .tosa file, and only the binary form is read",
            "convert it with `flatc --binary tosa.fbs model.json`; Arm's tosa-tools has flatc and \
             the schema",
        )
    } else if is_spirv_assembly(text) {
        refuse(
            "this is SPIR-V assembly, and only binary modules are read",
            "convert it with `spirv-as model.spvasm -o model.spv`",
        )
    } else if bytes.iter().take(HEAD_BYTES).any(|byte| *byte == 0) {
        refuse(
            "this is not UTF-8 text, MLIR bytecode, SPIR-V, or a .tosa, .pte or .vgf file",
            "save MLIR as UTF-8; convert a model of another framework to TOSA first",
        )
    } else {
        None
    }
}

/// Its comments start with `;`, and its first instruction declares a capability.
fn is_spirv_assembly(text: &[u8]) -> bool {
    // No MLIR starts so, and this spares looking through its first line, which may be long.
    if !matches!(text, [b';' | b'O', ..]) {
        return false;
    }
    let mut lines = text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_start);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b";"));
    text.starts_with(b"; SPIR-V") || first.is_some_and(|line| line.starts_with(b"OpCapability"))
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
fn is_tosa_json(text: &[u8]) -> bool {
    let has = |key: &str| memmem::find(text, key.as_bytes()).is_some();
    text.starts_with(b"{") && !text.starts_with(b"{-#") && has("regions") && has("blocks")
}
