//! What a file says of itself: its version, and what a reader must know to read it.

use tosa_tables::Kind;
use tosa_tables::tables::{Tables, VersionId};

use super::old_schemas;
use super::schema::{self, Access, Table, unreadable};
use crate::graph::Builder;
use crate::report::diagnostic::{Diagnostic, Site};

pub fn read(root: Table<'_, '_>, builder: &mut Builder<'_>) -> Access<()> {
    builder.mark_version(version(root, builder.tables)?);
    require_whole(root)?;
    let Some(table) = root.table(schema::graph::COMPATIBILITY)? else { return Ok(()) };
    let unknown = table.scalar::<u64>(schema::compatibility::FEATURES)? & !schema::KNOWN_FEATURES;
    if unknown != 0 {
        let message = format!(
            "the file needs compatibility feature {}, which is not known here, so part of it may be misread",
            unknown.trailing_zeros()
        );
        let warning = Diagnostic::new(Kind::Version, "compatibility", "", Site::default(), message);
        let help = "it is from a later release of Arm's tools; update tosa-check";
        builder.report(Diagnostic { site: None, ..warning }.help(help).warning());
    }
    Ok(())
}

fn version(root: Table<'_, '_>, tables: &Tables) -> Access<VersionId> {
    let table =
        root.table(schema::graph::VERSION)?.ok_or_else(|| unreadable("it states no version"))?;
    // Until 2023 the schema's defaults were its own version, so a writer left them out.
    let (Some(major), minor) =
        (table.get::<i32>(schema::version::MAJOR)?, table.scalar::<i32>(schema::version::MINOR)?)
    else {
        return Err(old_schemas::refusal("it is from before TOSA 1.0"));
    };
    let name = format!("{major}.{minor}");
    tables.version_ids().find(|id| tables[*id].name == name).ok_or_else(|| match major {
        0 => old_schemas::refusal(&format!("it is for TOSA {name}, from before TOSA 1.0")),
        _ => {
            let newest = tables[tables.newest_version()].name;
            unreadable(format!("it is for TOSA {name}, and the newest known here is {newest}"))
        }
    })
}

/// Nothing here is used, but these fields lie at the very end, and a file cut short must not pass.
fn require_whole(root: Table<'_, '_>) -> Access<()> {
    use schema::{compatibility, graph, software, version};
    if let Some(table) = root.table(graph::VERSION)? {
        table.scalar::<i32>(version::PATCH)?;
        table.scalar::<bool>(version::DRAFT)?;
    }
    let reader = root
        .table(graph::COMPATIBILITY)?
        .map(|table| table.table(compatibility::READER))
        .transpose()?;
    for table in root.table(graph::SOFTWARE)?.into_iter().chain(reader.flatten()) {
        for field in [software::MAJOR, software::MINOR, software::MICRO] {
            table.scalar::<i32>(field)?;
        }
        table.text(software::MODIFIER)?;
    }
    Ok(())
}
