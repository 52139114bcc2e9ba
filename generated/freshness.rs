//! Compares a directory of TOML with the one that `committed/` was generated from. The build script
//! has no dependency, so this repeats the generator's fingerprint; a test holds the two together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

include!("committed/sources.rs");

/// Each file that has been edited, added or removed.
pub fn changed_files(spec: &Path) -> io::Result<Vec<String>> {
    let mut found = BTreeMap::new();
    add_fingerprints(spec, "", &mut found)?;
    let recorded = BTreeMap::from_iter(SOURCES.iter().map(|(path, it)| (path.to_string(), *it)));
    let paths = BTreeSet::from_iter(found.keys().chain(recorded.keys()));
    Ok(paths.into_iter().filter(|path| found.get(*path) != recorded.get(*path)).cloned().collect())
}

fn add_fingerprints(
    folder: &Path,
    prefix: &str,
    found: &mut BTreeMap<String, u64>,
) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if name.starts_with('.') || ["Cargo.toml", "target", "variants.toml"].contains(&&*name) {
            continue;
        }
        if path.is_dir() {
            add_fingerprints(&path, &format!("{prefix}{name}/"), found)?;
        } else if name.ends_with(".toml") {
            found.insert(format!("{prefix}{name}"), fingerprint(&fs::read_to_string(path)?));
        }
    }
    Ok(())
}

/// FNV-1a of the lines that are neither blank nor a comment.
fn fingerprint(text: &str) -> u64 {
    let lines = text.trim_start_matches('\u{FEFF}').lines().map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let bytes = lines.flat_map(|line| line.bytes().chain([b'\n']));
    bytes.fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
    })
}
