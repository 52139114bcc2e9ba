//! The operators that leave the specification, and those that come back.

use toml_edit::{InlineTable, Item, Value};

use super::current::Current;
use super::directory::Directory;
use super::edit::set;
use super::existing::{Existing, stem};
use super::remarks::Remarks;
use crate::upstream::common::CommonSpec;

/// An operator of a draft is withdrawn, since models and programs name it. Any other is deleted.
pub fn remove_unwanted(
    directory: &mut Directory,
    current: &Current,
    wanted: &CommonSpec,
    remarks: &mut Remarks,
) {
    let unwanted =
        current.spec.operators.keys().filter(|name| !wanted.operators.contains_key(*name));
    let arrivals =
        wanted.operators.keys().filter(|name| !current.spec.operators.contains_key(*name));
    let has_arrivals = arrivals.count() > 0;
    for existing in unwanted.filter_map(|name| Existing::find(current, name)) {
        let name = &existing.checked.name;
        if has_arrivals {
            remarks.notes.push(format!(
                "if `{name}` only has a new name, undo this import, give its file that name, and add `formerly = [\"{name}\"]`"
            ));
        }
        if existing.model[existing.checked.since].draft {
            let withdrawal = [("reason", "it has left the draft"), ("instead", "another operator")];
            let withdrawal = Value::from(InlineTable::from_iter(withdrawal));
            let document = directory.open(existing.own.path).as_table_mut();
            let is_gone =
                |ty: &String| current.spec.enums.contains_key(ty) && !wanted.enums.contains_key(ty);
            if let Some(argument) = existing.spec.arguments.iter().find(|one| is_gone(&one.ty)) {
                document.clear();
                let gone = &argument.ty;
                remarks.notes.push(format!(
                    "the enum `{gone}` goes too, so only the name of `{name}` stays"
                ));
            }
            set(document, "withdrawn", withdrawal);
            remarks.to_do.push(format!(
                "the XML has no `{name}`, so it is `withdrawn`; say there why, and what to use instead"
            ));
            continue;
        }
        directory.documents.remove(existing.own.path);
        for document in directory.documents.values_mut() {
            if document.get("example_of").and_then(Item::as_str) == Some(name) {
                document.remove("example_of");
            }
        }
        let rules = existing.own.file.rules.iter().map(|rule| format!(", with rule `{}`", rule.id));
        let rules = String::from_iter(rules);
        remarks.notes.push(format!("the XML has no `{name}`, so its file goes{rules}"));
    }
}

/// Returns a note for each withdrawn operator that the XML has.
pub fn readmit(directory: &mut Directory, wanted: &CommonSpec) -> Vec<String> {
    let files = directory.documents.iter_mut().filter(|(path, _)| path.starts_with("ops/"));
    let files = files.filter(|(path, _)| wanted.operators.contains_key(stem(path)));
    let readmitted =
        files.filter_map(|(path, document)| document.remove("withdrawn").and(Some(path)));
    readmitted.map(|path| format!("`{}` is no longer withdrawn", stem(path))).collect()
}
