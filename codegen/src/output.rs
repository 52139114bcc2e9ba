//! Writing generated files. Writing and checking for staleness share one comparison.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::emit::HEADER;
use crate::source::about;

/// Text by relative path.
pub type Files = BTreeMap<String, String>;

/// What must change under `root` for it to hold `files`: new text, or `None` to remove the file.
pub fn changes<'a>(root: &Path, files: &'a Files) -> Vec<(PathBuf, Option<&'a str>)> {
    let read = |path: &Path| fs::read_to_string(path).ok().map(|text| text.replace("\r\n", "\n"));
    let wanted = files.iter().map(|(path, text)| (root.join(path), Some(text.as_str())));
    let mut changes: Vec<(PathBuf, Option<&str>)> =
        wanted.filter(|(path, text)| read(path).as_deref() != *text).collect();

    // Only a file that carries the header is ours to remove.
    let present =
        WalkDir::new(root.join("ops")).max_depth(1).sort_by_file_name().into_iter().flatten();
    for entry in present {
        let is_wanted = files.contains_key(&format!("ops/{}", entry.file_name().to_string_lossy()));
        if !is_wanted && read(entry.path()).is_some_and(|text| text.starts_with(HEADER)) {
            changes.push((entry.into_path(), None));
        }
    }
    changes
}

/// Makes `root` hold `files`, touching only those that differ. Returns how many did.
pub fn write_all(root: &Path, files: &Files) -> io::Result<usize> {
    let changes = changes(root, files);
    for (path, text) in &changes {
        match text {
            Some(text) => write_atomically(path, text)?,
            None => fs::remove_file(path).map_err(|error| about(path, error))?,
        }
    }
    Ok(changes.len())
}

pub fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    let write = || {
        let directory = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(directory)?;
        // `File::create_new` gives the usual permissions, where a plain temporary file is private.
        let mut file =
            tempfile::Builder::new().make_in(directory, |path| fs::File::create_new(path))?;
        file.write_all(text.as_bytes())?;
        file.persist(path).map(drop).map_err(io::Error::from)
    };
    write().map_err(|error| about(path, error))
}
