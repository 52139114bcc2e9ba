//! Emits a fingerprint of each TOML file. With those, the build script of `tosa-tables` can tell,
//! without the generator, that its committed tables are stale.

use quote::quote;

use super::format;
use crate::source::Sources;

pub fn file(sources: &Sources) -> String {
    // The generator writes that one itself.
    let files = sources.files.iter().filter(|file| file.path != "variants.toml");
    let lines = files.map(|file| format!("({:?}, {:#018X})", file.path, fingerprint(&file.text)));
    let table = format::table(0);
    format::file(quote!(const SOURCES: &[(&str, u64)] = #table;), &[lines.collect()])
}

/// FNV-1a of the lines that are neither blank nor a comment, as in `generated/freshness.rs`.
fn fingerprint(text: &str) -> u64 {
    let lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let bytes = lines.flat_map(|line| line.bytes().chain([b'\n']));
    bytes.fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
    })
}
