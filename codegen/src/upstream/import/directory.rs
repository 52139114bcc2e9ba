//! The files of a spec directory, open for editing in memory.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use toml_edit::DocumentMut;

use super::comments;
use crate::source::{Sources, about, read_directory};

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Directory {
    root: PathBuf,
    /// By path under the root.
    pub documents: BTreeMap<String, DocumentMut>,
    originals: BTreeMap<String, Original>,
}

struct Original {
    text: String,
    /// How its document prints before any edit, which need not be `text`.
    printed: String,
}

pub struct FileChange {
    pub path: PathBuf,
    is_new: bool,
    /// `None` removes the file.
    pub text: Option<String>,
}

impl Directory {
    /// A directory that does not exist is empty.
    pub fn read(root: &Path) -> io::Result<Self> {
        let (mut documents, mut originals) = (BTreeMap::new(), BTreeMap::new());
        for (path, text) in if root.exists() { read_directory(root)? } else { Vec::new() } {
            let plain = text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n");
            let document: DocumentMut =
                plain.parse().map_err(|error| about(&root.join(&path), io::Error::other(error)))?;
            originals.insert(path.clone(), Original { text, printed: document.to_string() });
            documents.insert(path, document);
        }
        Ok(Self { root: root.to_owned(), documents, originals })
    }

    /// The document at `path`, which is made if it is new.
    pub fn open(&mut self, path: &str) -> &mut DocumentMut {
        self.documents.entry(path.to_owned()).or_default()
    }

    pub fn sources(&self) -> Sources {
        let mut sources = Sources::default();
        sources.add(&self.root.to_string_lossy(), self.texts());
        sources
    }

    pub fn changes(&self) -> Vec<FileChange> {
        let original = |path: &String| self.originals.get(path).map(|original| &original.text);
        let written = self.texts().filter(|(path, text)| original(path) != Some(text));
        let removed = self.originals.keys().filter(|path| !self.documents.contains_key(*path));
        let all = written.map(|(path, text)| (path, Some(text)));
        let all = all.chain(removed.map(|path| (path.clone(), None)));
        let change = |(path, text)| FileChange {
            is_new: original(&path).is_none(),
            path: self.root.join(path),
            text,
        };
        all.map(change).collect()
    }

    fn texts(&self) -> impl Iterator<Item = (String, String)> {
        self.documents.iter().map(|(path, document)| {
            let printed = document.to_string();
            let text = match self.originals.get(path) {
                Some(original) => original.updated(printed),
                None => printed,
            };
            (path.clone(), text)
        })
    }
}

impl Original {
    /// The text for a document that now prints as `printed`, in this file's own conventions.
    fn updated(&self, printed: String) -> String {
        if printed == self.printed {
            return self.text.clone();
        }
        let mark = if self.text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        mark.to_owned() + &comments::with_lost(&self.printed, printed).replace('\n', line_end)
    }
}

impl FileChange {
    pub fn verb(&self) -> &'static str {
        match self.text {
            None => "removed",
            Some(_) if self.is_new => "created",
            Some(_) => "changed",
        }
    }
}
