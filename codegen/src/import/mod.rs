//! Brings a spec directory up to a `tosa.xml`.
//!
//! Every edit is made to a draft in memory and only where the facts differ. The draft is then
//! checked and compared with the XML like any other directory, so the report rests on the result
//! and not on what the edits were meant to do.

mod arguments;
mod catalog;
mod comments;
mod draft;
mod edit;
mod existing;
mod layout;
mod limits;
mod operator;
mod orphans;
mod present;
mod products;
mod spelling;
mod supports;
mod unshare;
mod update;
mod vocabulary;

use std::io;
use std::path::Path;

use annotate_snippets::Renderer;
use draft::Draft;
pub use draft::FileChange;
use existing::Existing;
use present::Present;
use vocabulary::Vocabulary;

use crate::check::check;
use crate::diff::{self, Change, Side};
use crate::output::write_together;
use crate::statements::Statements;
use crate::xml::{self, Types};

/// An import that is worked out and not yet written.
pub struct Import {
    pub files: Vec<FileChange>,
    /// What was done that a maintainer might not expect.
    pub notes: Vec<String>,
    /// The rules, limits and equations that mention something that is gone.
    pub orphans: Vec<String>,
    /// What the checker says of the result.
    pub diagnostics: String,
    /// How the result still differs from the XML; `None` if it has errors.
    pub remaining: Option<Vec<Change>>,
}

impl Import {
    pub fn plan(xml: &Path, root: &Path) -> io::Result<Self> {
        let mut draft = Draft::read(root)?;
        let mut present = Present::of(&draft)?;
        let types = Types::of(&present.model).or(Types::bundled());
        let wanted = xml::read(xml, &types)?;
        refuse_older(xml, &wanted, &present.statements)?;

        let vocabulary = Vocabulary::new(&present.model, &wanted, &types);
        let mut notes = unshare::where_needed(&mut draft, &present, &vocabulary);
        if !notes.is_empty() {
            present = Present::of(&draft)?;
        }
        catalog::update(&mut draft, &present, &vocabulary);
        notes.extend(operator::remove_unwanted(&mut draft, &present, &wanted));
        let mut orphans = Vec::new();
        for (name, operator) in &wanted.operators {
            let existing = Existing::find(&present, name);
            notes.extend(operator::update(
                &mut draft,
                name,
                operator,
                existing.as_ref(),
                &vocabulary,
            ));
            orphans.extend(existing.iter().flat_map(|existing| orphans::find(existing, operator)));
        }

        let sources = draft.sources();
        let (model, diagnostics) = check(&sources);
        let wanted = Side { statements: wanted, types, model: None };
        Ok(Self {
            files: draft.changes(),
            notes,
            orphans,
            diagnostics: diagnostics.render(&sources, &Renderer::styled()),
            remaining: model.map(|model| diff::compare(&Side::of(model), &wanted)),
        })
    }

    /// Writes every file or none.
    pub fn write(&self) -> io::Result<()> {
        let changes = self.files.iter().map(|file| (file.path.clone(), file.text.as_deref()));
        write_together(&Vec::from_iter(changes))
    }

    /// Whether it leaves nothing to be done by hand.
    pub fn is_complete(&self) -> bool {
        self.orphans.is_empty() && self.remaining.as_ref().is_some_and(Vec::is_empty)
    }
}

/// To go back a version would delete its operators with all their rules.
fn refuse_older(xml: &Path, wanted: &Statements, present: &Statements) -> io::Result<()> {
    match (wanted.versions.keys().last(), present.versions.keys().last()) {
        (Some(theirs), Some(ours)) if theirs < ours => Err(io::Error::other(format!(
            "{} is of version {theirs}, and the directory already has {ours}",
            xml.display()
        ))),
        _ => Ok(()),
    }
}
