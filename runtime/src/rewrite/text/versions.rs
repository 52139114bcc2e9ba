//! What still speaks of another version once every operation passes.

use tosa_tables::tables::{Tables, Target, VersionId};

use super::edits::Edits;
use super::spelling::Spellings;
use crate::check::Targets;
use crate::graph::{Attribute, DeclaredTarget, Graph, Node, ScopeKind};
use crate::read::mlir::spans::{self, Entry, Group};

/// Makes each `tosa.target_env` of a later version say the target that now holds there.
pub fn restate_targets(spellings: &Spellings<'_, '_>, targets: &Targets, edits: &mut Edits<'_>) {
    let (text, graph) = (spellings.text, &spellings.work.graph);
    for (index, DeclaredTarget { text: words, site }) in graph.targets().iter().enumerate() {
        let target = targets.declared.get(index).unwrap_or(&targets.default).target;
        let is_old_enough =
            graph.tables.parse_target(words).is_ok_and(|own| own.version <= target.version);
        if let (false, Some(span)) = (is_old_enough, spans::dialect_attribute(text, site.start)) {
            edits.replace(span, target_env(graph.tables, target));
        }
    }
}

fn target_env(tables: &Tables, target: Target) -> String {
    let names = |is_profile: bool| {
        let features = tables.select(target.effective, |info| info.is_profile == is_profile);
        Vec::from_iter(tables.feature_names(features)).join(", ")
    };
    let (version, level) = (tables[target.version].name, tables[target.level].name);
    let (profiles, extensions) = (names(true), names(false));
    format!(
        "#tosa.target_env<specification_version = \"{version}\", level = \"{level}\", \
         profiles = [{profiles}], extensions = [{extensions}]>"
    )
}

/// Takes out the attributes that `version` lacks, which older tools may refuse. The
/// operation passes, so they are at their defaults.
pub fn drop_later_attributes(
    text: &[u8],
    graph: &Graph<'_>,
    node: &Node,
    version: VersionId,
    edits: &mut Edits<'_>,
) {
    let is_later = |slot: usize| node.operator.attributes[slot].since > version;
    let mut values = graph.attributes_of(node).iter().enumerate();
    if !values.any(|(slot, value)| is_later(slot) && !matches!(value, Attribute::Absent)) {
        return;
    }
    for group in spans::attribute_groups(text, node.site.start) {
        drop_entries(edits, &group, |entry| {
            node.operator.attribute_index(&text[entry.name.clone()]).is_some_and(is_later)
        });
    }
}

fn drop_entries(edits: &mut Edits<'_>, group: &Group, goes: impl Fn(&Entry) -> bool) {
    let entries = &group.entries;
    let Some(first_kept) = entries.iter().position(|entry| !goes(entry)) else {
        return edits.replace(group.span.clone(), "");
    };
    // Before the first entry that stays, each goes with the comma after it; later, the one before.
    edits.replace(entries[0].span.start..entries[first_kept].span.start, "");
    for pair in entries[first_kept..].windows(2).filter(|pair| goes(&pair[1])) {
        edits.replace(pair[0].span.end..pair[1].span.end, "");
    }
}

/// In a model from before TOSA 1.0, gives each function the name that MLIR has had since LLVM 15.
pub fn restate_functions(spellings: &Spellings<'_, '_>, edits: &mut Edits<'_>) {
    let graph = &spellings.work.graph;
    if graph.defects().iter().any(|defect| defect.is_cured_by_writing()) {
        let functions = graph.scopes().iter().filter(|scope| scope.kind == ScopeKind::Function);
        for start in functions.map(|function| function.site.start) {
            if spellings.text[start..].starts_with(b"func ") {
                edits.replace(start..start, "func.");
            }
        }
    }
}
