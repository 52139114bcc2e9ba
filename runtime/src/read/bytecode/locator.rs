//! Says where in a file of bytecode a finding is.

use hashbrown::HashMap;

use super::builtin;
use super::file::{Encoding, File};
use super::locations::Expansion;
use super::operations::Operation;
use super::stream::Stream;
use crate::graph::Built;
use crate::limits;
use crate::read::mlir;
use crate::report::diagnostic::Site;
use crate::report::location::{Locate, Location, OperatorPlace, Origin};

/// Any number of findings and frames may share one long name, of which a report shows only the start.
const LONGEST_NAME: usize = 4096;

/// A site starts where its operation does, and ends at that one's number in its function, from 1.
pub struct Locator<'a> {
    file: File<'a>,
    /// Where each function starts or resumes, and its name.
    functions: Vec<(usize, &'a [u8])>,
    /// What each location says, by its index.
    origins: HashMap<u64, Origin>,
    /// What each name says, by its address: locations may share one, and it may be long.
    names: HashMap<*const [u8], Origin>,
    /// How much more text locations may be written out to.
    allowance: usize,
}

impl Locate for Locator<'_> {
    fn locate(&mut self, site: Site) -> Location {
        let before = self.functions.partition_point(|(start, _)| *start <= site.start);
        let function = self.functions[..before].last().map_or(&[][..], |(_, name)| name);
        let operator = (site.start > 0).then(|| OperatorPlace {
            block: if function.is_empty() { "module".to_owned() } else { shown(function) },
            index: site.end.checked_sub(1),
            tensor: String::new(),
        });
        Location { line: None, operator, origin: self.origin(site) }
    }

    fn origin(&mut self, site: Site) -> Origin {
        self.location_at(site).map(|index| self.location(index, 0)).unwrap_or_default()
    }

    fn write_location(&mut self, site: Site, out: &mut Vec<u8>) {
        let Some(index) = self.location_at(site) else { return };
        if !(Expansion { file: &self.file, allowance: &mut self.allowance, out }).append(index) {
            self.origin(site).write_location(out);
        }
    }

    fn advice(&self) -> Option<&'static str> {
        use builtin::{FILE_LINE, FILE_RANGE, NAMED_LOCATION};
        let tells = |index| {
            matches!(
                self.file.builtin(index),
                Ok(Some((FILE_LINE | FILE_RANGE | NAMED_LOCATION, _)))
            )
        };
        (!(0..self.file.attribute_count as u64).any(tells)).then_some(mlir::LOCATION_ADVICE)
    }
}

impl<'a> Locator<'a> {
    pub fn new(file: File<'a>, functions: Vec<(usize, &'a [u8])>) -> Self {
        let allowance = limits::location_bytes(file.bytes.len());
        Self { file, functions, origins: HashMap::new(), names: HashMap::new(), allowance }
    }

    /// The index of the location of the operation at `site`.
    fn location_at(&self, site: Site) -> Option<u64> {
        let mut stream = Stream::new(self.file.bytes, site.start, self.file.bytes.len());
        let operation = Operation::read(&self.file, &mut stream).ok().filter(|_| site.start > 0)?;
        Some(operation.location)
    }

    /// What the location `index` says, which is inside `depth` others. A damaged one says nothing.
    fn location(&mut self, index: u64, depth: usize) -> Origin {
        if let Some(known) = self.origins.get(&index) {
            return known.clone();
        }
        if depth > limits::NESTING {
            return Origin::default();
        }
        // It may lead back to itself.
        self.origins.insert(index, Origin::default());
        let origin = self.decode(index, depth + 1).unwrap_or_default();
        self.origins.insert(index, origin.clone());
        origin
    }

    /// Every kind of location puts first what is nearest to the operation.
    fn decode(&mut self, index: u64, depth: usize) -> Built<Origin> {
        let mut stream = match self.file.attribute(index)? {
            (Encoding::Builtin, stream) => stream,
            (Encoding::Text, mut stream) => return Ok(mlir::origin_in(stream.text()?)),
            (Encoding::Dialect(_), _) => return Ok(Origin::default()),
        };
        let (mut origin, inner) = match stream.number()? {
            code @ (builtin::FILE_LINE | builtin::FILE_RANGE) => {
                let file = shown(self.file.string_attribute(stream.number()?)?);
                // A range says how many numbers it has. The first is its line.
                let has_line = code == builtin::FILE_LINE || stream.number()? > 0;
                (Origin::frame(&file, if has_line { stream.number()? as usize } else { 0 }), 0)
            }
            builtin::NAMED_LOCATION => {
                let name = self.file.string_attribute(stream.number()?)?;
                let origin = || Origin::name(&String::from_utf8_lossy(name));
                (self.names.entry(name).or_insert_with(origin).clone(), 1)
            }
            builtin::CALL_SITE => (Origin::default(), 2),
            builtin::FUSED | builtin::FUSED_WITH_METADATA => (Origin::default(), stream.count()?),
            _ => (Origin::default(), 0),
        };
        for _ in 0..inner {
            origin = origin.or(self.location(stream.number()?, depth));
        }
        Ok(origin)
    }
}

fn shown(name: &[u8]) -> String {
    String::from_utf8_lossy(&name[..name.len().min(LONGEST_NAME)]).into_owned()
}
