//! The text of a specification: a base and its overlays, with one space of positions for all.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{fs, ops};

use walkdir::{DirEntry, WalkDir};

/// Positions in [`Sources`]; they also tell the file.
pub type Span = ops::Range<usize>;

pub const LARGEST_FILE: u64 = 1 << 20;

#[derive(Clone)]
pub struct File {
    /// Relative to its directory, with `/`.
    pub path: String,
    /// As messages show it.
    pub shown: String,
    pub text: String,
    /// 0 for the base, then one for each overlay.
    pub layer: usize,
    /// The position of the first byte.
    pub start: usize,
}

#[derive(Clone, Default)]
pub struct Sources {
    pub files: Vec<File>,
    /// The directory of each layer, as messages show it.
    pub roots: Vec<String>,
}

impl Sources {
    /// The directory `spec`, or else `built_in`, and the overlays on top of it.
    pub fn read(
        built_in: &[(&str, &str)],
        spec: Option<&Path>,
        overlays: &[PathBuf],
    ) -> io::Result<Self> {
        let mut sources = Self::default();
        if spec.is_none() {
            sources.add_static("<built in>", built_in);
        }
        for directory in spec.into_iter().chain(overlays.iter().map(PathBuf::as_path)) {
            sources.add_directory(directory)?;
        }
        Ok(sources)
    }

    pub fn add_static(&mut self, root: &str, files: &[(&str, &str)]) {
        self.add(root, files.iter().map(|(path, text)| (path.to_string(), text.to_string())));
    }

    /// Adds a layer of `(path, text)` pairs.
    pub fn add(&mut self, root: &str, files: impl IntoIterator<Item = (String, String)>) {
        let mut files: Vec<(String, String)> = files.into_iter().collect();
        files.sort();
        for (path, text) in files {
            // How an editor saved a file changes neither its multi-line strings nor any message.
            let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
            let start = self.files.last().map_or(0, |last| last.start + last.text.len() + 1);
            let shown = format!("{}/{path}", root.trim_end_matches('/'));
            self.files.push(File { path, shown, text, layer: self.roots.len(), start });
        }
        self.roots.push(root.to_owned());
    }

    /// Adds the TOML files under `root` as a layer.
    pub fn add_directory(&mut self, root: &Path) -> io::Result<()> {
        self.add(&root.to_string_lossy(), read_directory(root)?);
        Ok(())
    }

    pub fn file_at(&self, position: usize) -> Option<&File> {
        self.files[..self.files.partition_point(|file| file.start <= position)].last()
    }

    /// Where `part` of the value of the TOML string at `string` is written.
    pub fn within_string(&self, string: &Span, part: &Span) -> Option<Span> {
        let file = self.file_at(string.start)?;
        let written = file.text.get(string.start - file.start..string.end - file.start)?;
        let quotes = ["\"\"\"\n", "'''\n", "\"\"\"", "'''", "\"", "'"];
        let mut rest = quotes.iter().find_map(|quote| written.strip_prefix(quote))?;
        // For each byte of the value, where its character is written.
        let mut places: Vec<Span> = Vec::new();
        while let Some(first) = rest.chars().next() {
            let code = |digits: usize| {
                let code = u32::from_str_radix(rest.get(2..2 + digits)?, 16).ok()?;
                Some((2 + digits, char::from_u32(code)?.len_utf8()))
            };
            let (width, bytes) = match rest.as_bytes() {
                _ if written.starts_with('\'') => (first.len_utf8(), first.len_utf8()),
                [b'\\', b' ' | b'\t' | b'\n', ..] => {
                    (rest.len() - rest[1..].trim_ascii_start().len(), 0)
                }
                [b'\\', b'x', ..] => code(2)?,
                [b'\\', b'u', ..] => code(4)?,
                [b'\\', b'U', ..] => code(8)?,
                [b'\\', ..] => (2, 1),
                _ => (first.len_utf8(), first.len_utf8()),
            };
            let start = string.end - rest.len();
            places.extend(std::iter::repeat_n(start..start + width, bytes));
            rest = rest.get(width..)?;
        }
        let last = part.end.max(part.start + 1) - 1;
        Some(places.get(part.start)?.start..places.get(last)?.end)
    }
}

/// Every specification file under `root`, as `(path, text)`.
pub fn read_directory(root: &Path) -> io::Result<Vec<(String, String)>> {
    fs::read_dir(root).map_err(|error| about(root, error))?;
    let mut files = Vec::new();
    let walk = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    for entry in
        walk.filter_entry(|entry: &DirEntry| is_spec_name(&entry.file_name().to_string_lossy()))
    {
        let path: PathBuf = match entry {
            Err(error) if error.path().is_some_and(|path| is_stray(root, path)) => continue,
            entry => entry?.into_path(),
        };
        if path.extension().is_some_and(|extension| extension == "toml") {
            let relative =
                path.strip_prefix(root).unwrap_or(&path).to_string_lossy().replace('\\', "/");
            files.push((relative, read_text(&path, LARGEST_FILE)?));
        }
    }
    Ok(files)
}

/// Whether it does not matter that `path` is a link to nowhere, as an editor's lock is.
fn is_stray(root: &Path, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let holds_operators = ["ops", "shared"].iter().any(|part| path.starts_with(root.join(part)));
    !path.exists() && !(is_spec_name(&name) && (name.ends_with(".toml") || holds_operators))
}

/// Whether a file or directory of this name can belong to the specification.
pub fn is_spec_name(name: &str) -> bool {
    !name.starts_with('.') && name != "Cargo.toml" && name != "target"
}

/// Reads UTF-8 text of at most `limit` bytes. The error names the file.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let read = || {
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit {
            return Err(io::Error::other(format!("larger than the limit of {} MiB", limit >> 20)));
        }
        String::from_utf8(bytes)
            .map_err(|error| io::Error::other(format!("not UTF-8 text: {error}")))
    };
    read().map_err(|error| about(path, error))
}

pub fn about(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
