//! Arm's `.vgf` files: a header, three FlatBuffers (`schema/vgf.fbs`) and the constants.

use hashbrown::HashMap;

use super::{Opener, Payload, span, u64_at};
use crate::read::abridged;
use crate::read::spirv::binary::{Bindings, Input, SHADER};
use crate::read::table::{Access, Budget, Table, table};

table!(modules { ALL = 0 });
table!(module { TYPE = 0, NAME = 1, ENTRY_POINT = 2, CODE_TYPE = 3, CODE = 4 });
table!(spirv { WORDS = 0 });
table!(sequence { SEGMENTS = 0, INPUTS = 1, INPUT_NAMES = 3 });
table!(segment { NAME = 1, MODULE = 2, INPUTS = 4, CONSTANTS = 6, CONSTANT_BINDINGS = 9 });
table!(slot { RESOURCE = 1 });
table!(binding { GRAPH_CONSTANT = 0, CONSTANT = 1 });
table!(resources { ALL = 0 });
table!(resource { DESCRIPTION = 3 });
table!(description { SHAPE = 0 });
table!(constants { ALL = 0 });
table!(constant { DATA = 2 });

/// The second is that of the first releases.
const MAGIC_NUMBERS: [[u8; 4]; 2] = [*b"VGF1", 0xF0E1_D2C3_u32.to_le_bytes()];
const NEWEST_VERSION: (u8, u8) = (0, 5);
const HEADER_BYTES: usize = 128;
const COMPUTE_MODULE: u8 = 0;
const SPIRV_CODE: u8 = 1;

pub fn is_vgf(bytes: &[u8]) -> bool {
    MAGIC_NUMBERS.iter().any(|magic| bytes.starts_with(magic))
}

/// What the segments of one file share.
struct Resources<'a> {
    constants: Vec<&'a [u8]>,
    shapes: Vec<&'a [[u8; 8]]>,
    /// By the index of their resource.
    input_names: HashMap<u32, &'a [u8]>,
}

pub(super) fn open<'a>(opener: &mut Opener<'a, '_>, file: &'a [u8]) -> Access<()> {
    add_parts(opener, file, "", None)?;
    opener.require_part(
        "this .vgf file holds no graph, so no TOSA operation",
        "check the TOSA model that it was converted from",
    )
}

/// Each segment that runs a graph is a part, and so is each graph that none runs.
pub(super) fn add_parts<'a>(
    opener: &mut Opener<'a, '_>,
    file: &'a [u8],
    prefix: &str,
    tosa_spec: Option<&'a [u8]>,
) -> Access<()> {
    let ([modules, sequence, resources, constants], budget) =
        (sections(opener.budget, file)?, opener.budget);
    let modules = Table::root(modules, budget)?.tables(modules::ALL)?;
    let modules = modules.collect::<Access<Vec<_>>>()?;
    let sequence = Table::root(sequence, budget)?;
    let resources = Resources {
        constants: read_constants(budget, constants)?,
        shapes: shapes(Table::root(resources, budget)?)?,
        input_names: input_names(sequence)?,
    };

    let (mut runs, mut is_run) = (Vec::new(), vec![false; modules.len()]);
    for segment in sequence.tables(sequence::SEGMENTS)? {
        let segment = segment?;
        let index = segment.scalar::<u32>(segment::MODULE)? as usize;
        let lacking = || budget.refuse(format_args!("it runs module {index}, which it lacks"));
        let module = *modules.get(index).ok_or_else(lacking)?;
        is_run[index] = true;
        runs.push((segment.text(segment::NAME)?, module, Some(segment)));
    }
    for (module, _) in modules.iter().zip(is_run).filter(|(_, is_run)| !is_run) {
        runs.push((module.text(module::NAME)?, *module, None));
    }

    // Segments that run one module on the same data are one model: that of the first.
    let mut firsts = HashMap::new();
    for (index, (name, module, segment)) in runs.into_iter().enumerate() {
        if module.scalar::<u8>(module::TYPE)? == COMPUTE_MODULE {
            opener.add_foreign(SHADER.to_owned(), 1)?;
            continue;
        }
        let code = code(module)?;
        if code.is_empty() {
            opener.add_foreign("graph without SPIR-V".to_owned(), 1)?;
            continue;
        }
        let name = if name.0.is_empty() { index.to_string() } else { abridged(name.0) };
        let run = Run::read(module, segment, budget);
        let first = match &run {
            Ok(run) => *firsts.entry((code as *const [u8], run.clone())).or_insert(index),
            Err(_) => index,
        };
        opener.add_part(
            format!("{prefix}{name}"),
            (file as *const [u8], first, tosa_spec),
            || Ok(Payload::Spirv(code, resources.bind(run?, budget)?)),
        )?;
    }
    Ok(())
}

/// The modules, the sequence, the resources and the constants.
fn sections<'a>(budget: &Budget, file: &'a [u8]) -> Access<[&'a [u8]; 4]> {
    let short = |what| budget.refuse(format_args!("it is cut short, in the VGF's {what}"));
    let header = file.get(..HEADER_BYTES).ok_or_else(|| short("header"))?;
    let ((major, minor), newest) = ((header[8], header[9]), NEWEST_VERSION);
    if (major, minor) > newest {
        let diagnostic = budget.refuse(format_args!(
            "it is VGF {major}.{minor}, and the newest known here is {}.{}",
            newest.0, newest.1
        ));
        return Err(Box::new(diagnostic.help("update tosa-check")));
    }
    let section = |at: usize, what| {
        let range = u64_at(header, at).zip(u64_at(header, at + 8));
        range.and_then(|(offset, size)| span(file, offset, size)).ok_or_else(|| short(what))
    };
    let (modules, sequence) = (section(16, "modules")?, section(32, "sequence")?);
    Ok([modules, sequence, section(48, "resources")?, section(64, "constants")?])
}

/// A count, a record for each and then their data; in older files, a FlatBuffer.
fn read_constants<'a>(budget: &Budget, section: &'a [u8]) -> Access<Vec<&'a [u8]>> {
    const RECORD_BYTES: usize = 24;
    let rest = match section.strip_prefix(b"CONST00\0") {
        Some(rest) => rest,
        None if section.is_empty() => return Ok(Vec::new()),
        None if section.starts_with(b"CONST") => {
            return Err(budget.refuse("its constants have a layout that is not known here"));
        }
        None => {
            let all = Table::root(section, budget)?.tables(constants::ALL)?;
            return all.map(|constant| constant?.payload(constant::DATA, 1)).collect();
        }
    };
    let damaged = || budget.refuse("a constant lies outside its section");
    let split = u64_at(rest, 0).and_then(|count| {
        rest[8..].split_at_checked(usize::try_from(count).ok()?.checked_mul(RECORD_BYTES)?)
    });
    let (records, data) = split.ok_or_else(damaged)?;
    budget.spend(records.len())?;
    let constant = |record: &[u8]| span(data, u64_at(record, 16)?, u64_at(record, 8)?);
    records.chunks(RECORD_BYTES).map(constant).collect::<Option<_>>().ok_or_else(damaged)
}

/// What a segment gives its module.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Run<'a> {
    entry_point: &'a [u8],
    /// The id of each graph constant, and the index of its data.
    constants: Vec<(u32, u32)>,
    /// The resource of each input.
    inputs: Vec<u32>,
}

impl<'a> Run<'a> {
    fn read(
        module: Table<'a, '_>,
        segment: Option<Table<'a, '_>>,
        budget: &Budget,
    ) -> Access<Self> {
        let mut run = Self { entry_point: module.text(module::ENTRY_POINT)?.0, ..Self::default() };
        let Some(segment) = segment else { return Ok(run) };
        for binding in segment.tables(segment::CONSTANT_BINDINGS)? {
            let binding = binding?;
            run.constants.push((
                binding.scalar(binding::GRAPH_CONSTANT)?,
                binding.scalar(binding::CONSTANT)?,
            ));
        }
        if run.constants.is_empty() {
            // Before version 0.5, a graph constant's id is the index of its data.
            let indices = segment.integers(segment::CONSTANTS)?.into_iter().flatten();
            run.constants.extend(indices.map(|index| (index as u32, index as u32)));
        }
        budget.spend_on("constants", run.constants.len())?;
        for slot in segment.tables(segment::INPUTS)? {
            run.inputs.push(slot?.scalar(slot::RESOURCE)?);
        }
        Ok(run)
    }
}

impl<'a> Resources<'a> {
    fn bind(&self, run: Run<'a>, budget: &Budget) -> Access<Bindings<'a>> {
        let mut bindings = Bindings { entry_point: run.entry_point, ..Bindings::default() };
        for (id, index) in run.constants {
            let lacking =
                || budget.refuse(format_args!("it uses constant {index}, which it lacks"));
            let data = self.constants.get(index as usize).ok_or_else(lacking)?;
            budget.spend(data.len())?;
            bindings.constants.insert(id, data);
        }
        for resource in run.inputs {
            bindings.inputs.push(Input {
                name: self.input_names.get(&resource).copied().unwrap_or_default(),
                shape: self.shapes.get(resource as usize).copied().unwrap_or_default(),
            });
        }
        Ok(bindings)
    }
}

/// Empty if the application is to supply it.
fn code<'a>(module: Table<'a, '_>) -> Access<&'a [u8]> {
    match (module.scalar(module::CODE_TYPE)?, module.table(module::CODE)?) {
        (SPIRV_CODE, Some(code)) => code.payload(spirv::WORDS, 4),
        _ => Ok(&[]),
    }
}

fn input_names<'a>(sequence: Table<'a, '_>) -> Access<HashMap<u32, &'a [u8]>> {
    let named = sequence.tables(sequence::INPUTS)?.zip(sequence.texts(sequence::INPUT_NAMES)?);
    named.map(|(slot, name)| Ok((slot?.scalar(slot::RESOURCE)?, name?.0))).collect()
}

fn shapes<'a>(resources: Table<'a, '_>) -> Access<Vec<&'a [[u8; 8]]>> {
    let shapes = resources.tables(resources::ALL)?.map(|resource| {
        let Some(description) = resource?.table(resource::DESCRIPTION)? else { return Ok(&[][..]) };
        Ok(description.payload(description::SHAPE, 8)?.as_chunks().0)
    });
    shapes.collect()
}
