//! Reading models, and writing to files and to the standard streams.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::ops::Deref;
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use memmap2::Mmap;

use super::Failure;
use crate::draft::Draft;
use crate::limits;
use crate::report::Report;

/// Below this size, copying a file is quicker than mapping it.
const LEAST_MAPPED: u64 = 1 << 16;

pub enum Contents {
    Mapped(Mmap),
    Copied(Vec<u8>),
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Copied(bytes) => bytes,
        }
    }
}

/// The error is the report of an unreadable model.
pub fn load(path: &Path) -> Result<Contents, Report> {
    let contents = if path == Path::new("-") { copy(io::stdin().lock()) } else { open(path) };
    contents.map_err(|error| {
        Report::unreadable(
            Draft::unreadable(None, format!("cannot read the file: {error}")),
            &mut crate::location::Nowhere,
        )
    })
}

fn open(path: &Path) -> io::Result<Contents> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.len() > limits::FILE_BYTES {
        return Err(io::Error::other(limits::exceeded(
            "its size",
            format_args!("{} GiB", limits::FILE_BYTES >> 30),
        )));
    }
    if !metadata.is_file() || metadata.len() < LEAST_MAPPED {
        return copy(file);
    }
    #[allow(unsafe_code)]
    // SAFETY: this relies on nobody changing the file while it is being checked, as does every
    // tool that maps its input. This program itself only ever replaces a file by renaming.
    unsafe { Mmap::map(&file) }.map(Contents::Mapped)
}

fn copy(stream: impl Read) -> io::Result<Contents> {
    let mut bytes = Vec::with_capacity(LEAST_MAPPED as usize);
    if stream.take(limits::STREAM_BYTES + 1).read_to_end(&mut bytes)? as u64 > limits::STREAM_BYTES
    {
        return Err(io::Error::other(limits::exceeded(
            "the size of a stream",
            format_args!("{} GiB", limits::STREAM_BYTES >> 30),
        )));
    }
    Ok(Contents::Copied(bytes))
}

/// Writes to `path`, or to standard output. A file is either wholly replaced or left as it was.
pub fn save(
    path: Option<&Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        write(&mut out).and_then(|()| out.flush())
    };
    let Some(path) = path.filter(|path| *path != Path::new("-")) else {
        return unless_closed(buffered(&mut io::stdout().lock()));
    };
    let replace = || {
        // Follow a link, and write straight to what renaming would destroy, such as a device.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let old = fs::metadata(&path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return buffered(&mut File::create(&path)?);
        }
        let mut file = tempfile::Builder::new()
            .make_in(path.parent().unwrap_or(Path::new(".")), |path| File::create_new(path))?;
        buffered(&mut file)?;
        old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
        file.persist(&path).map(drop).map_err(io::Error::from)
    };
    replace().map_err(|error| Failure(format!("cannot write {}: {error}", path.display()), None))
}

/// A reader that stops early, as `head` does, is no error, and does not change the exit status.
fn unless_closed(result: io::Result<()>) -> Result<(), Failure> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub struct Stdout {
    pub is_colored: bool,
}

impl Stdout {
    pub fn new() -> Self {
        Self { is_colored: AutoStream::choice(&io::stdout()) != ColorChoice::Never }
    }

    pub fn print(&self, text: &[u8]) -> Result<(), Failure> {
        let choice = if self.is_colored { ColorChoice::Always } else { ColorChoice::AlwaysAnsi };
        let mut out = AutoStream::new(io::stdout().lock(), choice);
        unless_closed(out.write_all(text).and_then(|()| out.flush()))
    }
}

/// Writes to standard error, without colour unless that is a terminal.
pub fn tell(text: &str) {
    // There is nowhere left to report a failure of this.
    let _ = anstream::stderr().write_all(text.as_bytes());
}
