//! Brings a spec directory up to a `tosa.xml`.
//!
//! Every edit is made to a draft in memory and only where the facts differ. The draft is then
//! checked and compared with the XML like any other directory, so the report rests on the result
//! and not on what the edits were meant to do.

mod arguments;
mod catalog;
mod comments;
mod departures;
mod draft;
mod earlier;
mod edit;
mod existing;
mod layout;
mod limits;
mod operator;
mod orphans;
mod present;
mod products;
mod remarks;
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
use remarks::Remarks;
use update::Update;
use vocabulary::Vocabulary;

use crate::check::check;
use crate::output::write_together;
use crate::upstream::common::CommonSpec;
use crate::upstream::diff::{self, Change, Side};
use crate::upstream::xml::{self, Types};

/// An import that is worked out and not yet written.
pub struct Import {
    pub files: Vec<FileChange>,
    pub remarks: Remarks,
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
        refuse_older(xml, &wanted, &present.spec)?;

        let vocabulary = Vocabulary::new(&present.model, &wanted, &types);
        let mut remarks = Remarks::default();
        remarks.notes.extend(departures::readmit(&mut draft, &wanted));
        if !remarks.notes.is_empty() {
            present = Present::of(&draft)?;
        }
        let copies = unshare::where_needed(&mut draft, &present, &vocabulary);
        if !copies.is_empty() {
            present = Present::of(&draft)?;
        }
        remarks.notes.extend(copies);
        catalog::update(&mut draft, &present, &vocabulary, &mut remarks);
        departures::remove_unwanted(&mut draft, &present, &wanted, &mut remarks);
        for (name, operator) in &wanted.operators {
            let existing = Existing::find(&present, name);
            let update = Update::new(operator, existing.as_ref(), &vocabulary);
            operator::update(&mut draft, name, &update, &mut remarks);
            if existing.is_none() && !present.model.operators.is_empty() {
                remarks.notes.push(format!(
                    "`{name}` is new; the XML does not tell its summary, defaults, result shapes, \
                     rules, example or codes in formats/"
                ));
            }
        }

        let sources = draft.sources();
        let (model, diagnostics) = check(&sources);
        let wanted = Side::of_xml(wanted, types);
        Ok(Self {
            files: draft.changes(),
            remarks,
            diagnostics: diagnostics.render(&sources, &Renderer::styled()),
            remaining: model.map(|model| diff::compare(&Side::of_toml(model, None), &wanted)),
        })
    }

    /// Writes every file or none.
    pub fn write(&self) -> io::Result<()> {
        let changes = self.files.iter().map(|file| (file.path.clone(), file.text.as_deref()));
        write_together(&Vec::from_iter(changes))
    }

    /// Whether it leaves nothing to be done by hand.
    pub fn is_complete(&self) -> bool {
        self.remarks.to_do.is_empty() && self.remaining.as_ref().is_some_and(Vec::is_empty)
    }
}

/// To go back a version would delete its operators with all their rules.
fn refuse_older(xml: &Path, wanted: &CommonSpec, present: &CommonSpec) -> io::Result<()> {
    match (wanted.versions.keys().last(), present.versions.keys().last()) {
        (Some(theirs), Some(ours)) if theirs < ours => Err(io::Error::other(format!(
            "{} is of version {theirs}, and the directory already has {ours}",
            xml.display()
        ))),
        _ => Ok(()),
    }
}
