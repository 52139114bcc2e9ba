//! The generator as a build script calls it.

use std::path::{Path, PathBuf};
use std::{env, fmt, io, process};

use annotate_snippets::Renderer;

use crate::model::Model;
use crate::source::Sources;
use crate::{check, emit, output};

/// Generates tables and a validator from the specification and any overlays.
///
/// ```no_run
/// // build.rs
/// tosa_codegen::Build::new(tosa_spec::FILES).overlay("overlay").run();
/// ```
///
/// The crate then includes `tables.rs` from `OUT_DIR`, which defines `TABLES`, a
/// `tosa_tables::Tables`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Build<'a> {
    base: &'a [(&'a str, &'a str)],
    overlays: Vec<PathBuf>,
    with_enums: bool,
}

impl<'a> Build<'a> {
    /// Starts from `(path, text)` pairs, usually `tosa_spec::FILES`.
    pub fn new(base: &'a [(&'a str, &'a str)]) -> Self {
        Self { base, overlays: Vec::new(), with_enums: false }
    }

    /// Lays a directory of TOML over what is there so far.
    pub fn overlay(mut self, directory: impl Into<PathBuf>) -> Self {
        self.overlays.push(directory.into());
        self
    }

    /// Also emits the typed enums, which compile only inside `tosa-tables`.
    #[doc(hidden)]
    pub fn with_enums(mut self) -> Self {
        self.with_enums = true;
        self
    }

    /// Writes `tables.rs`, and the files that it includes, into `directory`. Returns the warnings
    /// as text.
    ///
    /// ```
    /// let directory = tempfile::tempdir()?;
    /// let warnings = tosa_codegen::Build::new(tosa_spec::FILES).write_to(directory.path())?;
    /// assert_eq!(warnings, "");
    /// assert!(directory.path().join("tables.rs").exists());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_to(&self, directory: impl AsRef<Path>) -> Result<String, Error> {
        let mut sources = Sources::default();
        sources.add_static("spec", self.base);
        for overlay in &self.overlays {
            sources.add_directory(overlay).map_err(Error::from_io)?;
        }
        let (model, messages) = checked(&sources)?;
        let files = emit::files(&model, self.with_enums);
        let changes = output::rust_changes(directory.as_ref(), &files).map_err(Error::from_io)?;
        output::write_together(&changes).map_err(Error::from_io)?;
        Ok(messages)
    }

    /// Generates into `OUT_DIR`, and tells Cargo what to watch and what to warn of. On a mistake
    /// in the TOML it prints the messages and ends the build script with a failure.
    pub fn run(&self) {
        for overlay in &self.overlays {
            println!("cargo::rerun-if-changed={}", overlay.display());
        }
        let directory = env::var_os("OUT_DIR")
            .ok_or_else(|| Error("error: OUT_DIR is not set; `run` is for build scripts".into()));
        match directory.and_then(|directory| self.write_to(directory)) {
            Ok(warnings) => warnings.lines().for_each(|line| println!("cargo::warning={line}")),
            Err(error) => {
                eprintln!("{error}");
                process::exit(1);
            }
        }
    }
}

/// The model and the warnings about it, as text.
#[doc(hidden)]
pub fn checked(sources: &Sources) -> Result<(Model, String), Error> {
    match check::check(sources) {
        (Some(model), warnings) => Ok((model, warnings.render(sources, &Renderer::plain()))),
        (None, mistakes) => Err(Error(mistakes.render(sources, &Renderer::plain()))),
    }
}

/// Why nothing was generated. It displays every mistake with its source line.
pub struct Error(String);

impl Error {
    fn from_io(error: io::Error) -> Self {
        Self(format!("error: {error}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.trim_end())
    }
}

/// The same as `Display`, so that `unwrap` and `?` in `main` show the messages as they are.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
