//! Tables from TOML at run time.
//!
//! `tosa-codegen` checks the TOML, and its model already has the form of the tables. Where its
//! emitter prints each field, this copies it; where that prints a plan as Rust, this evaluates it.

mod catalog;
mod evaluate;
mod functions;
mod lower;
mod operator;
mod rewriting;
mod value;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Mutex;

use tosa_codegen::model::Model;
use tosa_codegen::source::Sources;
use tosa_tables::Tables;

use crate::Checker;
use crate::printable::make_printable;

/// Where a checker's TOML is.
#[derive(Clone, Default)]
pub(crate) struct Directories {
    /// `None` for the specification that is built in.
    pub spec: Option<PathBuf>,
    pub overlays: Vec<PathBuf>,
}

impl Checker {
    /// Lays a directory of TOML over the specification and any earlier overlays.
    ///
    /// The tables that this builds stay in memory until the process ends, and all checkers
    /// of the same text share them. It fails on tables that a build script made, whose TOML it
    /// cannot know.
    ///
    /// ```
    /// let overlay = tempfile::tempdir()?;
    /// let text = "format = 1\n[extensions.acme_mac]\nprofiles = [\"pro_int\"]";
    /// std::fs::write(overlay.path().join("spec.toml"), text)?;
    /// let checker = tosa_compliance::Checker::new().overlay(overlay.path())?;
    /// assert!(checker.target("1.0,pro_int,acme_mac").is_ok());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn overlay(self, directory: impl Into<PathBuf>) -> Result<Self, LoadError> {
        Ok(self.load(None, vec![directory.into()])?.0)
    }

    /// Reads the specification from a directory of TOML, in place of the one that is built in.
    /// Overlays stay on top of it, and its tables stay in memory as [theirs](Self::overlay) do.
    pub fn spec(self, directory: impl Into<PathBuf>) -> Result<Self, LoadError> {
        Ok(self.load(Some(directory.into()), Vec::new())?.0)
    }

    /// The tables that it judges by, which [`tosa_tables::any`] can ask about one operation.
    pub fn tables(&self) -> &'static Tables {
        self.tables
    }

    /// With the warnings about the TOML.
    pub(crate) fn load(
        mut self,
        spec: Option<PathBuf>,
        overlays: Vec<PathBuf>,
    ) -> Result<(Self, String), LoadError> {
        if spec.is_none() && overlays.is_empty() {
            return Ok((self, String::new()));
        }
        let mut directories = match self.directories.take() {
            Some(earlier) => earlier,
            None if spec.is_some() || std::ptr::eq(self.tables, &tosa_tables::TABLES) => {
                Directories::default()
            }
            None => {
                return Err(LoadError::new(
                    "these tables were compiled from TOML of their own; name it as the \
                     specification and its overlays, or use tosa-check",
                ));
            }
        };
        directories.spec = spec.or(directories.spec);
        directories.overlays.extend(overlays);

        let Directories { spec, overlays } = &directories;
        let sources =
            Sources::read(tosa_spec::FILES, spec.as_deref(), overlays).map_err(LoadError::new)?;
        let (model, warnings) =
            tosa_codegen::checked(&sources).map_err(|mistakes| LoadError(mistakes.to_string()))?;

        // Ids differ from one set of tables to the next, and names do not.
        let target = self.target.map(|target| self.text_of(target));
        self.tables = shared_tables(sources, model);
        self.directories = Some(directories);
        if let Some(text) = target {
            let refuse = |error| LoadError::new(format_args!("in the target {text}: {error}"));
            self = self.target(&text).map_err(refuse)?;
        }
        Ok((self, warnings))
    }
}

/// Tables are never freed, so each text makes them once. An edit makes another text.
fn shared_tables(sources: Sources, model: Model) -> &'static Tables {
    /// The layer, the path and the text of each file.
    type Text = Vec<(usize, String, String)>;
    static MADE: Mutex<BTreeMap<Text, &'static Tables>> = Mutex::new(BTreeMap::new());

    let text = sources.files.into_iter().map(|file| (file.layer, file.path, file.text));
    let text: Text = text.collect();
    // It never waits: after a `fork`, the thread that holds the lock is gone. A busy lock only costs
    // a second copy of the tables.
    let known = MADE.try_lock().ok().and_then(|made| made.get(&text).copied());
    known.unwrap_or_else(|| {
        let tables = lower::leak(catalog::tables(lower::leak(model)));
        MADE.try_lock().map_or(tables, |mut made| *made.entry(text).or_insert(tables))
    })
}

/// Why TOML could not be loaded. It displays every mistake with its source line.
pub struct LoadError(String);

impl LoadError {
    fn new(cause: impl fmt::Display) -> Self {
        let mut text = format!("error: {cause}");
        make_printable(&mut text);
        Self(text)
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same as `Display`, so that `?` in `main` shows the source lines as they are.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for LoadError {}
