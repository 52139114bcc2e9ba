//! ExecuTorch's programs (`schema/program.fbs`), whose delegates may hold TOSA, a `.vgf` or what
//! Vela has compiled.

use super::method::{DELEGATES, Method};
use super::{Opener, Payload, ethos_u, span, u64_at, vgf};
use crate::read::table::{Access, Budget, Table, identifier, table};
use crate::read::{abridged, flatbuffer};

table!(bundle { PROGRAM = 2 });
table!(program { METHODS = 1, INLINE_DATA = 3, SEGMENTS = 4 });
table!(inline_data { DATA = 0 });
table!(segment { OFFSET = 0, SIZE = 1 });
table!(delegate { BACKEND = 0, DATA = 1, COMPILE_SPECS = 2 });
table!(reference { LOCATION = 0, INDEX = 1 });
table!(compile_spec { KEY = 0, VALUE = 1 });

const PROGRAM: &[u8] = b"ET12";
/// A program together with inputs to test it on: a `.bpte` file.
const BUNDLE: &[u8] = b"BP08";
/// A payload is told by its content. That of one of these is damaged if it is not ours.
const OUR_BACKENDS: [&[u8]; 3] = [b"TOSABackend", b"VgfBackend", b"EthosUBackend"];

pub fn is_pte(bytes: &[u8]) -> bool {
    matches!(identifier(bytes), Some([b'E', b'T', b'0'..=b'9', b'0'..=b'9'] | BUNDLE))
}

/// The data of delegates, by a reference's location and then its index.
type Payloads<'a> = [Vec<&'a [u8]>; 2];

pub(super) fn open<'a>(opener: &mut Opener<'a, '_>, mut file: &'a [u8]) -> Access<()> {
    if identifier(file) == Some(BUNDLE) {
        file = Table::root(file, opener.budget)?.payload(bundle::PROGRAM, 1)?;
    }
    if identifier(file) != Some(PROGRAM) {
        let found = abridged(identifier(file).unwrap_or(b"none"));
        return Err(opener.budget.refuse(format_args!("its format is {found}, not ET12")));
    }
    let root = Table::root(file, opener.budget)?;
    let inline = root.tables(program::INLINE_DATA)?.map(|it| it?.payload(inline_data::DATA, 1));
    let payloads = [inline.collect::<Access<_>>()?, segments(opener.budget, file, root)?];
    for method in root.tables(program::METHODS)? {
        opener.group(|opener| read_method(opener, method?, &payloads))?;
    }
    let other = opener.foreign.iter().find_map(|it| it.name.strip_suffix(" delegate"));
    let others = other.map(|name| format!(" of TOSA, VGF or Ethos-U, only such as {name}"));
    opener.require_part(
        format!("this .pte file has no delegate{}", others.unwrap_or_default()),
        "export the model with `EthosUPartitioner`, `TOSAPartitioner` or `VgfPartitioner`, and \
         check that .pte file; if you did, the partitioner left every operator on the CPU",
    )
}

/// All of them, so that a file does not pass when its weights are cut off.
fn segments<'a>(budget: &Budget, file: &'a [u8], root: Table<'a, '_>) -> Access<Vec<&'a [u8]>> {
    // After its name and length, this header has the program's size and where the segments start.
    let has_header = file.get(8..12) == Some(b"eh00");
    let [size, base] = [16, 24].map(|at| u64_at(file, at).filter(|_| has_header).unwrap_or(0));
    let short = |what: &str| budget.refuse(format_args!("it is cut short, in {what}"));
    span(file, 0, size).ok_or_else(|| short("the program"))?;
    let segment = |(index, table): (usize, Access<Table<'a, '_>>)| {
        let table = table?;
        match (table.scalar(segment::OFFSET)?, table.scalar(segment::SIZE)?) {
            (_, 0) => Ok(&file[..0]),
            _ if base == 0 => Err(budget.refuse("it does not say where its segments are")),
            (offset, size) => span(file, base.saturating_add(offset), size)
                .ok_or_else(|| short(&format!("segment {index}"))),
        }
    };
    root.tables(program::SEGMENTS)?.enumerate().map(segment).collect()
}

/// A delegate that no instruction calls is a part too: the runtime loads them all.
fn read_method<'a>(
    opener: &mut Opener<'a, '_>,
    table: Table<'a, '_>,
    payloads: &Payloads<'a>,
) -> Access<()> {
    opener.budget.spend_on("methods", 1)?;
    let (method, first_part) = (Method::read(table, opener.budget)?, opener.container.parts.len());
    for (index, delegate) in table.tables(DELEGATES)?.enumerate() {
        let (name, delegate) = (format!("{}/{index}", method.name), delegate?);
        let (backend, tosa_spec) = (delegate.text(delegate::BACKEND)?.0, tosa_spec(delegate)?);
        let payload = payload(delegate, payloads)?
            .ok_or_else(|| opener.budget.refuse(format_args!("the delegate {name} has no data")))?;
        let identity = (payload as *const [u8], 0, tosa_spec);
        if flatbuffer::is_flatbuffer(payload) {
            opener.add_part(name, identity, || Ok(Payload::Tosa(payload)))?;
        } else if vgf::is_vgf(payload) {
            let prefix = format!("{name}/");
            if let Err(diagnostic) =
                opener.group(|it| vgf::add_parts(it, payload, &prefix, tosa_spec))
            {
                opener.add_part(name, (identity.0, usize::MAX, tosa_spec), || Err(diagnostic))?;
            }
        } else if ethos_u::is_program(payload) {
            let budget = opener.budget;
            let refuse = |fault| budget.refuse(format_args!("this Ethos-U delegate {fault}"));
            let read = || ethos_u::read(payload).map(Payload::Compiled).map_err(refuse);
            opener.add_part(name, identity, read)?;
        } else if OUR_BACKENDS.contains(&backend) {
            let diagnostic =
                opener.budget.refuse("this delegate holds no TOSA, VGF or Ethos-U program");
            opener.add_part(name, identity, || Err(diagnostic))?;
        } else {
            opener.add_foreign(format!("{} delegate", abridged(backend)), 1)?;
        }
    }
    opener.container.methods.push((method, first_part..opener.container.parts.len()));
    Ok(())
}

fn payload<'a>(delegate: Table<'a, '_>, payloads: &Payloads<'a>) -> Access<Option<&'a [u8]>> {
    let Some(reference) = delegate.table(delegate::DATA)? else { return Ok(None) };
    let location = usize::from(reference.scalar::<u8>(reference::LOCATION)?);
    let index = reference.scalar::<u32>(reference::INDEX)? as usize;
    Ok(payloads.get(location).and_then(|list| list.get(index)).copied())
}

fn tosa_spec<'a>(delegate: Table<'a, '_>) -> Access<Option<&'a [u8]>> {
    for spec in delegate.tables(delegate::COMPILE_SPECS)? {
        let spec = spec?;
        if spec.text(compile_spec::KEY)?.0 == b"tosa_spec" {
            return spec.bytes(compile_spec::VALUE).map(Some);
        }
    }
    Ok(None)
}
