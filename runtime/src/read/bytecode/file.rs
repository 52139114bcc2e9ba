//! The sections of a file, and the tables in them to which everything refers by index.

use super::stream::Stream;
use crate::graph::Built;
use crate::read::mlir::lossy;
use crate::report::diagnostic::Diagnostic;

pub const MAGIC: &[u8] = b"ML\xEFR";

/// The version of the format that brought each of these.
pub mod since {
    pub const DIALECT_VERSIONS: u64 = 1;
    pub const REGION_SECTIONS: u64 = 2;
    pub const USE_ORDERS: u64 = 3;
    pub const OPTIONAL_LOCATIONS: u64 = 4;
    pub const NAME_COUNT: u64 = 4;
    pub const PROPERTIES: u64 = 5;
}
const NEWEST_VERSION: u64 = 6;
/// That of LLVM 24, which has more attributes and types than version 0.
const NEWEST_BUILTIN_VERSION: u64 = 1;

pub mod section {
    pub const STRINGS: u8 = 0;
    pub const DIALECTS: u8 = 1;
    pub const ENTRIES: u8 = 2;
    pub const ENTRY_SIZES: u8 = 3;
    pub const OPERATIONS: u8 = 4;
    pub const RESOURCES: u8 = 5;
    pub const RESOURCE_SIZES: u8 = 6;
    pub const PROPERTIES: u8 = 8;
    pub const COUNT: usize = 9;
}

#[derive(Default)]
pub struct File<'a> {
    pub bytes: &'a [u8],
    pub version: u64,
    /// As in `MLIR22.1.8`.
    pub producer: &'a [u8],
    /// The release of LLVM, if the producer names one.
    pub release: Option<u32>,
    pub operations: Stream<'a>,
    pub names: Vec<OperationName<'a>>,
    pub attribute_count: usize,
    pub type_count: usize,
    strings: Vec<&'a [u8]>,
    dialects: Vec<&'a [u8]>,
    /// Where each attribute starts, then each type, and where the last ends. The lowest bit says
    /// whether what ends there is in its dialect's own encoding.
    bounds: Vec<usize>,
    /// For each run of those that are of one dialect, the index after its last.
    runs: Vec<(usize, Encoding<'a>)>,
    /// Where each set of properties starts.
    properties: Vec<usize>,
    /// `None` if it is no blob, or its data was left out.
    resources: Vec<Option<&'a [u8]>>,
}

#[derive(Clone, Copy)]
pub struct OperationName<'a> {
    pub dialect: &'a [u8],
    pub name: &'a [u8],
    /// Whether the producer knew the operation. If not, its properties are a dictionary.
    pub is_registered: bool,
}

/// How an attribute or a type is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding<'a> {
    Text,
    Builtin,
    /// As the dialect of this name encodes it.
    Dialect(&'a [u8]),
}

impl<'a> File<'a> {
    /// Reads the tables. What is in them is left until it is asked for.
    pub fn open(bytes: &'a [u8]) -> Built<Self> {
        let mut stream = Stream::new(bytes, MAGIC.len(), bytes.len());
        let (version, producer) = (stream.number()?, stream.text()?);
        let named = str::from_utf8(producer).ok().and_then(|it| it.strip_prefix("MLIR"));
        let release = named.and_then(|it| it.split('.').next()?.parse().ok());
        let mut file = Self { bytes, version, producer, release, ..Self::default() };
        if version > NEWEST_VERSION {
            return Err(file.unknown(&format!("a version of the format, {version},")));
        }
        let mut sections = [None; section::COUNT];
        while !stream.at_end() {
            let (start, (id, section)) = (stream, stream.section()?);
            match sections.get_mut(usize::from(id)) {
                Some(slot @ None) => *slot = Some(section),
                _ => return Err(start.damaged("a section is unknown or repeated")),
            }
        }
        let lacking = || stream.damaged("the file lacks a section, and may be cut short");
        let section = |id: u8| sections[usize::from(id)].ok_or_else(lacking);
        file.operations = section(section::OPERATIONS)?;
        file.read_strings(section(section::STRINGS)?)?;
        file.read_dialects(section(section::DIALECTS)?)?;
        file.read_entries(section(section::ENTRY_SIZES)?, section(section::ENTRIES)?)?;
        if version >= since::PROPERTIES {
            file.read_properties(section(section::PROPERTIES)?)?;
        }
        match (section(section::RESOURCE_SIZES), section(section::RESOURCES)) {
            (Err(_), Err(_)) => {}
            (sizes, data) => file.read_resources(sizes?, data?)?,
        }
        Ok(file)
    }

    /// The lengths come first, that of the last string foremost. Each string ends in a zero.
    fn read_strings(&mut self, mut section: Stream<'a>) -> Built<()> {
        let mut lengths = Vec::from_iter(section.list()?);
        while let Some(length) = lengths.pop() {
            let string = section.part(length)?.rest();
            self.strings.push(string.split_last().map_or(string, |(_, string)| string));
        }
        section.expect_end("the table of strings")
    }

    fn read_dialects(&mut self, mut section: Stream<'a>) -> Built<()> {
        for _ in 0..section.count()? {
            let (name, has_version) = section.flagged(self.version >= since::DIALECT_VERSIONS)?;
            let dialect = self.string(name)?;
            if has_version {
                self.check_version(dialect, section.section()?.1)?;
            }
            self.dialects.push(dialect);
        }
        if self.version >= since::NAME_COUNT {
            section.number()?;
        }
        while !section.at_end() {
            let dialect = self.dialect(section.number()?)?;
            for _ in 0..section.count()? {
                let (name, is_registered) = section.flagged(self.version >= since::PROPERTIES)?;
                self.names.push(OperationName { dialect, name: self.string(name)?, is_registered });
            }
        }
        Ok(())
    }

    /// A dialect gives itself a version when it changes its encodings. Most are only stepped over.
    fn check_version(&self, dialect: &[u8], mut version: Stream<'a>) -> Built<()> {
        let is_known = match dialect {
            b"builtin" => version.number()? <= NEWEST_BUILTIN_VERSION,
            b"tosa" | b"quant" | b"spirv" => version.at_end(),
            _ => true,
        };
        let unknown = || self.unknown(&format!("a version of the dialect `{}`", lossy(dialect)));
        if is_known { Ok(()) } else { Err(unknown()) }
    }

    fn read_entries(&mut self, mut sizes: Stream<'a>, mut entries: Stream<'a>) -> Built<()> {
        (self.attribute_count, self.type_count) = (sizes.count()?, sizes.count()?);
        let count = self.attribute_count + self.type_count;
        self.bounds.reserve(count + 1);
        self.bounds.push(entries.position << 1);
        while !sizes.at_end() {
            let encoding = match self.dialect(sizes.number()?)? {
                b"builtin" => Encoding::Builtin,
                dialect => Encoding::Dialect(dialect),
            };
            for _ in 0..sizes.count()? {
                let (size, is_encoded) = sizes.flagged(true)?;
                entries.part(size)?;
                self.bounds.push(entries.position << 1 | usize::from(is_encoded));
            }
            self.runs.push((self.bounds.len() - 1, encoding));
        }
        if self.bounds.len() - 1 == count {
            Ok(())
        } else {
            Err(sizes.damaged("the attributes and types are miscounted"))
        }
    }

    fn read_properties(&mut self, mut section: Stream<'a>) -> Built<()> {
        let count = if section.at_end() { 0 } else { section.count()? };
        self.properties.reserve(count);
        for _ in 0..count {
            self.properties.push(section.position);
            section.blob()?;
        }
        section.expect_end("the table of properties")
    }

    /// Those of tools come first. Only the dialects' have an index.
    fn read_resources(&mut self, mut sizes: Stream<'a>, mut data: Stream<'a>) -> Built<()> {
        const BLOB: u8 = 0;
        let mut groups_of_tools = sizes.count()?;
        while !sizes.at_end() {
            let _owner = sizes.number()?;
            for _ in 0..sizes.count()? {
                let (_key, mut resource) = (sizes.number()?, data.part(sizes.number()?)?);
                let mut blob = None;
                if sizes.byte()? == BLOB && !resource.at_end() {
                    let (alignment, length) = (resource.number()?, resource.number()?);
                    resource.align(alignment)?;
                    blob = Some(resource.part(length)?.rest());
                }
                self.resources.extend((groups_of_tools == 0).then_some(blob));
            }
            groups_of_tools = groups_of_tools.saturating_sub(1);
        }
        Ok(())
    }

    #[inline]
    pub fn string(&self, index: u64) -> Built<&'a [u8]> {
        Ok(self.strings[checked(index, self.strings.len(), "string")?])
    }

    fn dialect(&self, index: u64) -> Built<&'a [u8]> {
        Ok(self.dialects[checked(index, self.dialects.len(), "dialect")?])
    }

    pub fn resource(&self, index: u64) -> Built<Option<&'a [u8]>> {
        Ok(self.resources[checked(index, self.resources.len(), "resource")?])
    }

    #[inline(always)]
    pub fn properties(&self, index: u64) -> Built<Stream<'a>> {
        let start = self.properties[checked(index, self.properties.len(), "set of properties")?];
        Stream::new(self.bytes, start, self.bytes.len()).blob()
    }

    #[inline(always)]
    pub fn attribute(&self, index: u64) -> Built<(Encoding<'a>, Stream<'a>)> {
        Ok(self.entry(checked(index, self.attribute_count, "attribute")?))
    }

    #[inline]
    pub fn ty(&self, index: u64) -> Built<(Encoding<'a>, Stream<'a>)> {
        Ok(self.entry(self.attribute_count + checked(index, self.type_count, "type")?))
    }

    /// The attributes whose first number may be one of `codes`, which are below 128.
    pub fn attributes_starting_with(&self, codes: [u64; 2]) -> impl Iterator<Item = u64> {
        let firsts = codes.map(|code| (code << 1 | 1) as u8);
        let starts = (0..).zip(&self.bounds[..self.attribute_count]);
        starts.filter_map(move |(index, start)| {
            // A number may also be written in more bytes than it needs.
            let first = self.bytes.get(start >> 1)?;
            (firsts.contains(first) || first & 1 == 0).then_some(index)
        })
    }

    #[inline(always)]
    fn entry(&self, index: usize) -> (Encoding<'a>, Stream<'a>) {
        let (start, end) = (self.bounds[index], self.bounds[index + 1]);
        let run = || self.runs[self.runs.partition_point(|(after, _)| *after <= index)].1;
        let encoding = if end & 1 == 1 { run() } else { Encoding::Text };
        (encoding, Stream::new(self.bytes, start >> 1, end >> 1))
    }

    /// The refusal of something that a later or another MLIR may write.
    #[cold]
    pub fn unknown(&self, what: &str) -> Box<Diagnostic> {
        let producer = lossy(self.producer);
        let message =
            format!("this MLIR bytecode, from `{producer}`, has {what} that is not known");
        let help = "turn it into text with its producer's `mlir-opt FILE --mlir-print-debuginfo`";
        Box::new(Diagnostic::unreadable(None, message).help(help))
    }
}

/// An index into a table of `count`.
#[inline]
pub fn checked(index: u64, count: usize, what: &str) -> Built<usize> {
    #[cold]
    fn missing(index: u64, count: usize, what: &str) -> Box<Diagnostic> {
        let message =
            format!("this MLIR bytecode is damaged: it refers to {what} {index} of {count}");
        Box::new(Diagnostic::unreadable(None, message))
    }
    if index < count as u64 { Ok(index as usize) } else { Err(missing(index, count, what)) }
}
