//! Says where in a `.tosa` file a finding is.

use hashbrown::HashMap;

use super::schema::Text;
use crate::limits;
use crate::read::mlir;
use crate::report::diagnostic::Site;
use crate::report::location::{Locate, Location, OperatorPlace, Origin};

const ADVICE: &str = "this model has no locations, which would name your layers and source lines; \
    in ExecuTorch, call `dump_debug_info(ArmCompileSpec.DebugMode.TOSA)` on the compile spec; \
    from MLIR, serialize a model that has its `loc`s";

/// What a [`Site`] of this format indexes.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub block: u32,
    /// Among the block's operators, or [`NO_OPERATOR`].
    pub index: u32,
    pub tensor: Text<'a>,
    pub location: Text<'a>,
}

const NO_OPERATOR: u32 = u32::MAX;

impl Place<'_> {
    pub fn of_block(block: usize) -> Self {
        Self { block: block as u32, index: NO_OPERATOR, tensor: Text(b""), location: Text(b"") }
    }
}

#[derive(Default)]
pub struct Locator<'a> {
    pub block_names: Vec<Text<'a>>,
    places: Vec<Place<'a>>,
    /// What each location says, by its address: operators may share one, and it may be long.
    origins: HashMap<*const [u8], Origin>,
}

impl<'a> Locator<'a> {
    pub fn reserve(&mut self, places: usize) {
        self.places.reserve(places.min(limits::OPERATIONS));
    }

    #[inline]
    pub fn add(&mut self, place: Place<'a>) -> Site {
        self.places.push(place);
        Site { start: self.places.len() - 1, end: 0 }
    }
}

impl Locate for Locator<'_> {
    fn locate(&mut self, site: Site) -> Location {
        let operator = self.places.get(site.start).map(|place| OperatorPlace {
            block: shown(self.block_names[place.block as usize]),
            index: (place.index != NO_OPERATOR).then_some(place.index as usize),
            tensor: shown(place.tensor),
        });
        Location { line: None, operator, origin: self.origin(site) }
    }

    fn origin(&mut self, site: Site) -> Origin {
        match self.places.get(site.start).map(|place| place.location.0) {
            None | Some([]) => Origin::default(),
            Some(text) => self.origins.entry(text).or_insert_with(|| origin_in(text)).clone(),
        }
    }

    fn write_location(&mut self, site: Site, out: &mut Vec<u8>) {
        self.places.get(site.start).inspect(|place| mlir::write_location_in(place.location.0, out));
    }

    fn write_free_location(&mut self, site: Site, out: &mut Vec<u8>) {
        out.extend(self.places.get(site.start).map_or(&[][..], |place| place.location.0));
    }

    fn advice(&self) -> Option<&'static str> {
        let mut locations = self.places.iter().map(|place| place.location.0);
        locations.all(|text| text.is_empty() || text == b"loc(unknown)").then_some(ADVICE)
    }
}

/// The schema leaves the text free: it is MLIR's location, ExecuTorch's JSON or a bare name.
fn origin_in(text: &[u8]) -> Origin {
    let starts: [&[u8]; 4] = [b"loc(", b"\"", b"callsite(", b"fused["];
    if starts.iter().any(|start| text.starts_with(start)) {
        mlir::origin_in(text)
    } else {
        Origin::name(&String::from_utf8_lossy(text))
    }
}

/// Any number of findings may share one long name, of which a report shows only the start.
fn shown(Text(text): Text<'_>) -> String {
    const LONGEST: usize = 4096;
    Text(&text[..text.len().min(LONGEST)]).to_string()
}
