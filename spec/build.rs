//! Embeds every specification file, so that dependants never reach outside their own package.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use walkdir::{DirEntry, WalkDir};

fn main() -> Result<(), Box<dyn Error>> {
    // Cargo scans a directory recursively, so a new operator file is noticed too.
    println!("cargo::rerun-if-changed=.");

    let root = env::current_dir()?;
    let mut files = String::from("&[\n");
    let walk = WalkDir::new(&root).min_depth(1).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(is_ours) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "toml") {
            let name = path.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
            // No absolute path: Cargo does not run this script again when the checkout moves.
            let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/", {name:?})"#);
            writeln!(files, "({name:?}, include_str!({path})),")?;
        }
    }
    files.push(']');
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), files)?)
}

fn is_ours(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    !name.starts_with('.') && name != "Cargo.toml" && name != "target"
}
