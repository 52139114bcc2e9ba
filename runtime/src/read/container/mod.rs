//! Files that hold several models. Opening one finds its parts, and leaves them to the readers.

pub mod ethos_u;
pub mod method;
pub(super) mod pte;
pub(super) mod vgf;

use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use method::Method;
use tosa_tables::tables::Tables;

use super::spirv::binary::{self, Bindings};
use super::table::{Access, Budget};
use super::{Document, Format, Read, Source, Unreadable, flatbuffer};
use crate::limits::{self, Share};
use crate::report::Foreign;
use crate::report::diagnostic::Diagnostic;
use crate::report::location::Nowhere;

pub struct Container<'a> {
    /// There is at least one.
    pub parts: Vec<Part>,
    /// Parts may share a model.
    pub models: Vec<Model<'a>>,
    /// The methods of a `.pte`, each with the indices of its parts.
    pub methods: Vec<(Method, Range<usize>)>,
}

pub struct Part {
    pub name: String,
    /// Its index among the models.
    pub model: usize,
    /// What runs beside it and is not judged.
    pub foreign: Vec<Foreign>,
}

pub struct Model<'a> {
    payload: Payload<'a>,
    /// The target that it was exported for, as ExecuTorch writes it.
    pub tosa_spec: Option<&'a [u8]>,
    /// The size of all models of its container.
    all_bytes: usize,
}

enum Payload<'a> {
    Tosa(&'a [u8]),
    Spirv(&'a [u8], Bindings<'a>),
    Compiled(ethos_u::Program),
    Unreadable(Box<Diagnostic>),
}

impl<'a> Model<'a> {
    /// What Vela made of it, if it is compiled. It then has no graph to [`read`](Self::read).
    pub fn compiled(&self) -> Option<ethos_u::Program> {
        let Payload::Compiled(program) = self.payload else { return None };
        Some(program)
    }

    /// The bytes that hold it.
    pub fn source(&self) -> Source<'a> {
        let bytes = match self.payload {
            Payload::Tosa(bytes) | Payload::Spirv(bytes, _) => bytes,
            _ => &[],
        };
        Source { share: Share::new(bytes.len(), self.all_bytes), ..Source::whole(bytes) }
    }

    pub fn read(&self, tables: &'static Tables) -> Read<'a, Document<'a>> {
        match &self.payload {
            Payload::Tosa(_) => flatbuffer::read(tables, self.source()),
            Payload::Spirv(_, bindings) => binary::read(tables, self.source(), Some(bindings)),
            Payload::Compiled(_) => Err(unreadable(Diagnostic::unreadable(
                None,
                "this delegate holds Vela's command stream, and no TOSA is left in it",
            ))),
            Payload::Unreadable(diagnostic) => Err(unreadable(Diagnostic::clone(diagnostic))),
        }
    }
}

/// `None` if the file is no container.
pub fn open(bytes: &[u8]) -> Option<Read<'static, Container<'_>>> {
    let format @ (Format::Pte | Format::Vgf) = Format::of(bytes) else { return None };
    let budget = Budget::for_file(format.name(), bytes);
    let mut opener = Opener {
        budget: &budget,
        container: Container { parts: Vec::new(), models: Vec::new(), methods: Vec::new() },
        known: HashMap::new(),
        names: HashSet::new(),
        foreign: Vec::new(),
        model_bytes: 0,
        most_model_bytes: bytes.len().saturating_mul(2).saturating_add(limits::SPARE_MODEL_BYTES),
    };
    let opened = if format == Format::Pte {
        pte::open(&mut opener, bytes)
    } else {
        vgf::open(&mut opener, bytes)
    };
    Some(opened.map(|()| opener.finish()).map_err(|diagnostic| unreadable(*diagnostic)))
}

fn unreadable(diagnostic: Diagnostic) -> Box<Unreadable<'static>> {
    Box::new(Unreadable(diagnostic, Box::new(Nowhere)))
}

/// Models are the same if they are at one place in the file and have one target. The number tells
/// apart those of a `.vgf`.
type Identity<'a> = (*const [u8], usize, Option<&'a [u8]>);

struct Opener<'a, 'b> {
    budget: &'b Budget,
    container: Container<'a>,
    known: HashMap<Identity<'a>, usize>,
    names: HashSet<String>,
    /// What is not judged and has no part to go with yet.
    foreign: Vec<Foreign>,
    /// The size of the models so far. They may overlap in the file, and each takes time to check.
    model_bytes: usize,
    most_model_bytes: usize,
}

impl<'a> Opener<'a, '_> {
    fn add_part(
        &mut self,
        mut name: String,
        identity: Identity<'a>,
        payload: impl FnOnce() -> Access<Payload<'a>>,
    ) -> Access<()> {
        self.budget.spend_on("models", 1)?;
        let Container { parts, models, .. } = &mut self.container;
        let model = self.known.get(&identity).copied().unwrap_or(models.len());
        if model == models.len() {
            let payload = payload().unwrap_or_else(Payload::Unreadable);
            if let Payload::Tosa(bytes) | Payload::Spirv(bytes, _) = payload {
                self.model_bytes += bytes.len();
            }
            if self.model_bytes > self.most_model_bytes {
                let what = "for a file of this size, the number of bytes in its different models";
                return Err(self.budget.refuse(limits::exceeded(what, self.most_model_bytes)));
            }
            models.push(Model { payload, tosa_spec: identity.2, all_bytes: 0 });
            self.known.insert(identity, model);
        }
        while !self.names.insert(name.clone()) {
            name += &format!("#{}", parts.len());
        }
        parts.push(Part { name, model, foreign: Vec::new() });
        Ok(())
    }

    fn add_foreign(&mut self, name: String, count: usize) -> Access<()> {
        self.foreign.push(Foreign { name, count, site: None });
        self.budget.spend_on("kernels and delegates", 1)
    }

    /// Runs `read`. What it finds that is not judged goes with the first part that it finds, if any.
    fn group(&mut self, read: impl FnOnce(&mut Self) -> Access<()>) -> Access<()> {
        let (parts, foreign) = (self.container.parts.len(), self.foreign.len());
        read(self)?;
        if let Some(first) = self.container.parts.get_mut(parts) {
            first.foreign.extend(self.foreign.drain(foreign..));
        }
        Ok(())
    }

    /// The refusal of a file in which no part was found.
    fn require_part(&self, message: impl Into<String>, help: &str) -> Access<()> {
        match self.container.parts[..] {
            [] => Err(Box::new(Diagnostic::unreadable(None, message).help(help))),
            _ => Ok(()),
        }
    }

    fn finish(mut self) -> Container<'a> {
        self.container.parts[0].foreign.append(&mut self.foreign);
        self.container.models.iter_mut().for_each(|model| model.all_bytes = self.model_bytes);
        self.container
    }
}

/// The `size` bytes at `offset`, if they are all there.
fn span(bytes: &[u8], offset: u64, size: u64) -> Option<&[u8]> {
    bytes.get(offset.try_into().ok()?..)?.get(..size.try_into().ok()?)
}

fn u64_at(bytes: &[u8], offset: usize) -> Option<u64> {
    bytes.get(offset..)?.first_chunk().copied().map(u64::from_le_bytes)
}
