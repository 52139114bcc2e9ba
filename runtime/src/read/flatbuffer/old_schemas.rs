//! Recognizes files in the schemas from before the release of TOSA 1.0.
//!
//! Those number operators and types in other ways, so reading one would give nonsense. Most state a
//! version below 1.0, but from April 2024 on they are stamped as drafts of 1.0 or 1.1, as today's
//! files are. Such a file is told by what it holds:
//!
//! - It has neither of two fields that came later: its writer's version, and a block's shapes.
//! - Until November 2024, attribute tables were not numbered as their operators are.
//! - Until 2025, an unsigned byte had the type number 2, so each type after it had the next number
//!   up. The size of a constant's data shows that.

use tosa_tables::tables::Tables;

use super::blocks::Blocks;
use super::schema::{self, Access, Budget, Table, unreadable};
use crate::report::diagnostic::Diagnostic;

/// Writers pad data to a multiple of this many bytes at most.
const ALIGNMENT: u64 = 8;

pub fn refusal(cause: &str) -> Box<Diagnostic> {
    Box::new(unreadable(cause).help("export it again with current tools"))
}

/// Whether the file is one of those up to 2021, which have no identifier. Each starts with a version
/// and a list of blocks, of which the first is `main`.
pub fn lacks_identifier(file: &[u8]) -> bool {
    let budget = Budget::for_file(schema::FORMAT, file);
    let first_name = || {
        let root = Table::root(file, &budget).ok()?;
        root.table(schema::graph::VERSION).ok()??;
        root.tables(schema::graph::REGIONS).ok()?.next()?.ok()?.text(schema::region::NAME).ok()
    };
    first_name().is_some_and(|name| name.0 == b"main")
}

/// Refuses a file that is stamped as a draft of a known version, and is in an old schema.
pub fn refuse_old_draft(
    root: Table<'_, '_>,
    blocks: &Blocks<'_, '_>,
    tables: &Tables,
) -> Access<()> {
    let draft = root.table(schema::graph::VERSION)?.map(|it| it.get(schema::version::DRAFT));
    if draft.transpose()?.flatten() == Some(false)
        || root.has(schema::graph::SOFTWARE)
        || blocks.tables().any(|block| block.has(schema::block::SHAPES))
    {
        return Ok(());
    }
    let (mut has_operator, mut has_own_table, mut has_old_type) = (false, false, false);
    for block in blocks.tables() {
        for operator in block.tables(schema::block::OPERATORS)? {
            let operator = operator?;
            let attribute_type = operator.scalar::<u8>(schema::operator::ATTRIBUTE_TYPE)?;
            has_own_table |=
                operator.scalar::<u32>(schema::operator::CODE)? == u32::from(attribute_type);
            has_operator = true;
        }
        for tensor in block.tables(schema::block::TENSORS)? {
            has_old_type |= has_data_of_previous_type(tensor?, tables)?;
        }
    }
    if has_old_type || (has_operator && !has_own_table) {
        return Err(refusal(
            "it is in a draft of the schema from before the release of TOSA 1.0, which numbers \
             operators and types in another way",
        ));
    }
    Ok(())
}

/// Whether a tensor's data does not fit its type, and does fit the type that has the number before.
fn has_data_of_previous_type(tensor: Table<'_, '_>, tables: &Tables) -> Access<bool> {
    let size = tensor.payload(schema::tensor::DATA, 1)?.len() as u64;
    let code = tensor.scalar::<u32>(schema::tensor::TYPE)?;
    let sizes = tensor.integers(schema::tensor::SHAPE)?.into_iter().flatten();
    let count = sizes.fold(1u64, |count, size| count.saturating_mul(size.unsigned_abs().into()));
    let fits = |code: u32| {
        let entry = tables.flatbuffer.types.iter().find(|it| (it.code, it.scale_code) == (code, 0));
        entry.is_some_and(|entry| {
            // A boolean takes a byte.
            let bits = Some(tables[entry.ty].bits).filter(|bits| *bits > 1).unwrap_or(8);
            let needed = count.saturating_mul(bits.into()).div_ceil(8);
            (needed..needed.saturating_add(ALIGNMENT)).contains(&size)
        })
    };
    Ok(size > 0 && !fits(code) && fits(code.wrapping_sub(1)))
}
