//! Says where in a SPIR-V module a finding is, and what its debug information calls that place.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::{Id, Words, opcodes};
use crate::read::abridged;
use crate::report::diagnostic::Site;
use crate::report::location::{Locate, Location, OperatorPlace, Origin};

const ADVICE: &str = "this module has no debug information, which would name your layers and \
    source lines; give `--emit-debug-info` to the model converter; in ExecuTorch, pass \
    `emit_debug_info=True` to `VgfCompileSpec`";

/// What a [`Site`] of this format indexes.
#[derive(Clone, Copy)]
struct Place {
    graph: Option<u32>,
    /// Among the graph's operations.
    index: Option<u32>,
    result: Option<u32>,
}

#[derive(Default)]
pub struct Locator<'a> {
    /// By id, the strings and the names of the graphs.
    pub texts: HashMap<u32, Cow<'a, [u8]>>,
    places: Vec<Place>,
    /// The string that describes each result.
    descriptions: HashMap<u32, u32>,
    /// What each string says: operations may share one, and it may be long.
    origins: HashMap<u32, Origin>,
}

impl Locator<'_> {
    pub fn add_place(
        &mut self,
        graph: Option<u32>,
        index: Option<u32>,
        result: Option<u32>,
    ) -> Site {
        self.places.push(Place { graph, index, result });
        Site { start: self.places.len() - 1, end: 0 }
    }

    /// It is only a help, so an instruction of another shape tells nothing and is no error.
    pub fn add_debug_info(&mut self, number: u32, operands: Words<'_>) {
        let has_text = |id: &u32| self.texts.get(id).is_some_and(|text| !text.is_empty());
        let Some((subject, text)) = operands.get(0).zip(operands.get(1).filter(has_text)) else {
            return;
        };
        if number == opcodes::DEBUG_OPERATION {
            self.descriptions.extend(operands.iter().skip(2).map(|result| (result, text)));
        } else if number == opcodes::DEBUG_TENSOR {
            self.descriptions.entry(subject).or_insert(text);
        }
    }
}

impl Locate for Locator<'_> {
    fn locate(&mut self, site: Site) -> Location {
        let operator = self.places.get(site.start).map(|place| OperatorPlace {
            block: match place.graph.map(|id| (id, self.texts.get(&id))) {
                Some((_, Some(name))) => abridged(name),
                Some((id, None)) => Id(id).to_string(),
                None => "module".to_owned(),
            },
            index: place.index.map(|index| index as usize),
            tensor: place.result.map(|id| Id(id).to_string()).unwrap_or_default(),
        });
        Location { line: None, operator, origin: self.origin(site) }
    }

    fn origin(&mut self, site: Site) -> Origin {
        let result = self.places.get(site.start).and_then(|place| place.result);
        let Some(text) = result.and_then(|id| self.descriptions.get(&id)) else {
            return Origin::default();
        };
        let read = || origin_in(&String::from_utf8_lossy(&self.texts[text]));
        self.origins.entry(*text).or_insert_with(read).clone()
    }

    fn advice(&self) -> Option<&'static str> {
        self.descriptions.is_empty().then_some(ADVICE)
    }
}

/// MLIR writes a location as its name or as `file:line:column`, and joins fused ones with `;`.
fn origin_in(text: &str) -> Origin {
    if text.starts_with('{') {
        let first = text.find("};{").map(|end| Origin::name(&text[..=end]));
        return Origin::name(text).or(first.unwrap_or_default());
    }
    let names = text.split(';').filter(|part| frame(part).is_none() && !part.ends_with(':'));
    let layer = Origin::name(&Vec::from_iter(names).join(";"));
    text.split(';').filter_map(frame).fold(layer, Origin::or)
}

fn frame(text: &str) -> Option<Origin> {
    let (rest, column) = text.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    column.parse::<u32>().and(line.parse()).ok().map(|line| Origin::frame(file, line))
}
