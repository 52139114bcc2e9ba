//! The one way that files are written: all of them, whole, or none.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;
use walkdir::WalkDir;

use crate::emit::HEADER;
use crate::source::about;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Text by relative path.
pub(crate) type Files = BTreeMap<String, String>;

/// Gives `path` what `write` writes, or on any failure leaves it as it was. The error names it.
///
/// A link is followed, and a file keeps its mode. A device, a pipe or an open descriptor such as
/// `/dev/stdout` cannot be replaced, and is appended to as the output comes.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let attempt = || match Destination::of(path)? {
        Destination::Stream(stream) => buffered(stream, write),
        Destination::File(file) => Ok(stage(&file, write)?.persist(file)?),
    };
    attempt().map_err(|error| about(path, error))
}

/// Gives each path its text, or for `None` removes it. On any failure, all are as they were.
pub(crate) fn write_together(changes: &[(PathBuf, Option<&str>)]) -> io::Result<()> {
    let mut undo = Vec::new();
    let outcome = changes.iter().try_for_each(|(path, text)| {
        undo.push(Undo::prepare(path, text.is_some()).map_err(|error| about(path, error))?);
        let Some(text) = text else { return Ok(()) };
        fs::create_dir_all(directory_of(path)).map_err(|error| about(path, error))?;
        write_file(path, |out| out.write_all(text.as_bytes()))
    });
    if outcome.is_err() {
        // The first error is the one to tell; an undo that fails has nothing to add to it.
        undo.into_iter().rev().for_each(|step| _ = step.run());
    }
    outcome
}

/// What must change under `root` for it to hold `files`: new text, or `None` to remove the file.
pub(crate) fn changes<'a>(root: &Path, files: &'a Files) -> Vec<(PathBuf, Option<&'a str>)> {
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
pub(crate) fn write_all(root: &Path, files: &Files) -> io::Result<usize> {
    let changes = changes(root, files);
    write_together(&changes).map(|()| changes.len())
}

/// Where a path leads once its links are followed.
enum Destination {
    /// A regular file, which need not exist.
    File(PathBuf),
    Stream(Box<dyn Write>),
}

impl Destination {
    fn of(path: &Path) -> io::Result<Self> {
        let stream = |path| Ok(Self::Stream(Box::new(File::options().append(true).open(path)?)));
        let descriptors = fs::canonicalize("/dev/fd").ok();
        let mut path = path.to_owned();
        // One link at a time: the last may dangle, and a descriptor leads on to the file behind it.
        for _ in 0..=MOST_LINKS {
            if descriptors.is_some() && fs::canonicalize(directory_of(&path)).ok() == descriptors {
                // Opened again, these two would not share their position with the shell.
                return match path.file_name().and_then(|name| name.to_str()) {
                    Some("1") => Ok(Self::Stream(Box::new(io::stdout().lock()))),
                    Some("2") => Ok(Self::Stream(Box::new(io::stderr().lock()))),
                    _ => stream(path),
                };
            }
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_symlink() => {
                    path = directory_of(&path).join(fs::read_link(&path)?);
                }
                Ok(found) if !found.is_file() => return stream(path),
                _ => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }
}

/// How to take back the change of one path.
enum Undo {
    /// Put this copy back.
    Restore(TempPath, PathBuf),
    /// Remove the new file, then the directories that were made for it, the innermost first.
    Remove(PathBuf, Vec<PathBuf>),
    Nothing,
}

impl Undo {
    /// A path that is not to be written is moved aside, and goes when this is dropped.
    fn prepare(path: &Path, will_write: bool) -> io::Result<Self> {
        if !will_write {
            let aside = tempfile::NamedTempFile::new_in(directory_of(path))?.into_temp_path();
            fs::rename(path, &aside)?;
            return Ok(Self::Restore(aside, path.to_owned()));
        }
        Ok(match Destination::of(path)? {
            Destination::Stream(_) => Self::Nothing,
            Destination::File(file) if file.exists() => {
                let copy = stage(&file, |out| io::copy(&mut File::open(&file)?, out).map(drop))?;
                Self::Restore(copy, file)
            }
            Destination::File(file) => {
                let missing = path.ancestors().skip(1).take_while(|directory| !directory.exists());
                Self::Remove(file, missing.map(Path::to_owned).collect())
            }
        })
    }

    fn run(self) -> io::Result<()> {
        match self {
            Self::Restore(copy, path) => copy.persist(path)?,
            Self::Remove(file, directories) => {
                _ = fs::remove_file(file);
                directories.iter().try_for_each(fs::remove_dir)?;
            }
            Self::Nothing => {}
        }
        Ok(())
    }
}

/// Writes a temporary file beside `path`, ready to take its place.
fn stage(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<TempPath> {
    let old = fs::metadata(path).ok();
    let create = |path: &Path| create_like(path, old.as_ref());
    let mut file = tempfile::Builder::new().make_in(directory_of(path), create)?;
    buffered(file.as_file_mut(), write)?;
    old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
    Ok(file.into_temp_path())
}

/// A file that replaces `old` is its owner's alone until it is whole. Any other has the usual mode.
#[cfg(unix)]
fn create_like(path: &Path, old: Option<&Metadata>) -> io::Result<File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
    let mode = old.map_or(0o666, |old| old.mode() & 0o700);
    let file = File::options().write(true).create_new(true).mode(mode).open(path)?;
    if let Some(old) = old {
        // Each needs a right that the user may lack.
        _ = fchown(&file, None, Some(old.gid()));
        _ = fchown(&file, Some(old.uid()), None);
    }
    Ok(file)
}

#[cfg(not(unix))]
fn create_like(path: &Path, _: Option<&Metadata>) -> io::Result<File> {
    File::create_new(path)
}

fn buffered(
    out: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write(&mut out).and_then(|()| out.flush())
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
