//! Says where in a `.tosa` file a finding is.

use super::schema::Text;
use crate::draft::Site;
use crate::location::{Locate, Location, OperatorPlace};

/// What a [`Site`] of this format indexes.
#[derive(Clone, Copy, Default)]
pub struct Place<'a> {
    pub block: Text<'a>,
    pub index: Option<u32>,
    pub tensor: Text<'a>,
    pub location: Text<'a>,
}

pub struct Locator<'a>(pub(super) Vec<Place<'a>>);

impl Locate for Locator<'_> {
    fn locate(&mut self, site: Site) -> Location {
        let Some(place) = self.0.get(site.start) else { return Location::default() };
        // A converter stores the text of MLIR's location, of which only a name says anything.
        let location = shown(place.location);
        let mut parts = location.split('"');
        let layer = match (parts.next(), parts.next(), parts.next()) {
            (Some(plain), None, _) if !plain.starts_with("loc(") => plain,
            (_, Some(name), Some(after)) if !after.starts_with(':') => name,
            _ => "",
        };
        let operator = OperatorPlace {
            block: shown(place.block),
            index: place.index.map(|index| index as usize),
            tensor: shown(place.tensor),
        };
        Location {
            operator: Some(operator),
            layer: (!layer.is_empty()).then(|| layer.to_owned()),
            ..Location::default()
        }
    }
}

/// Any number of findings may share one long name, of which a report shows only the start.
fn shown(Text(text): Text<'_>) -> String {
    const LONGEST: usize = 4096;
    Text(&text[..text.len().min(LONGEST)]).to_string()
}
