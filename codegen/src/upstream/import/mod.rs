//! Brings a spec directory up to a `tosa.xml`.
//!
//! The files are opened in memory, and edited only where their facts differ from the XML's. First
//! an operator gets its own copy of any shared file that it no longer fits; then the catalog is
//! brought up to date, and then each operator. The result is checked and compared with the XML like
//! any other directory, so the report rests on it and not on what the edits were meant to do.

mod arguments;
mod catalog;
mod comments;
mod current;
mod directory;
mod edit;
mod existing;
mod layout;
mod limits;
mod operator;
mod orphans;
mod products;
mod ranks;
mod remarks;
mod spelling;
mod supports;
mod unshare;
mod update;
mod vocabulary;
mod withdrawals;

use std::io;
use std::path::Path;

use annotate_snippets::Renderer;
use current::Current;
use directory::Directory;
pub use directory::FileChange;
use existing::Existing;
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
        let mut directory = Directory::read(root)?;
        let mut current = Current::of(&directory)?;
        let types = Types::of(&current.model).or(Types::bundled());
        let wanted = xml::read(xml, &types)?;
        refuse_older(xml, &wanted, &current.spec)?;

        let vocabulary = Vocabulary::new(&current.model, &wanted, &types);
        let mut remarks = Remarks::default();
        remarks.notes.extend(withdrawals::readmit(&mut directory, &wanted));
        if !remarks.notes.is_empty() {
            current = Current::of(&directory)?;
        }
        let copies = unshare::where_needed(&mut directory, &current, &vocabulary);
        if !copies.is_empty() {
            current = Current::of(&directory)?;
        }
        remarks.notes.extend(copies);
        catalog::update(&mut directory, &current, &vocabulary, &mut remarks);
        withdrawals::remove_unwanted(&mut directory, &current, &wanted, &mut remarks);
        for (name, operator) in &wanted.operators {
            let existing = Existing::find(&current, name);
            let update = Update::new(operator, existing.as_ref(), &vocabulary);
            operator::update(&mut directory, name, &update, &mut remarks);
            if existing.is_none() && !current.model.operators.is_empty() {
                remarks.notes.push(format!(
                    "`{name}` is new; the XML does not tell its summary, defaults, result shapes, \
                     rules, example or codes in formats/"
                ));
            }
        }

        let sources = directory.sources();
        let (model, diagnostics) = check(&sources);
        let wanted = Side::of_xml(wanted, types);
        Ok(Self {
            files: directory.changes(),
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
fn refuse_older(xml: &Path, wanted: &CommonSpec, current: &CommonSpec) -> io::Result<()> {
    match (wanted.versions.keys().last(), current.versions.keys().last()) {
        (Some(theirs), Some(ours)) if theirs < ours => Err(io::Error::other(format!(
            "{} is of version {theirs}, and the directory already has {ours}",
            xml.display()
        ))),
        _ => Ok(()),
    }
}
