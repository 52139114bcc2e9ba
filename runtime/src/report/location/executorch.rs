//! The JSON in which ExecuTorch's Arm backend records where an operator came from
//! (`backends/arm/debug/schema.py`).

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

use super::Origin;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    aten_info: Lenient<Node>,
    torch_info: Lenient<TorchInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    #[serde(alias = "name")]
    node_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TorchInfo {
    /// The lines of a Python traceback, outermost first, and then those of each pass.
    stack_trace: Lenient<Vec<String>>,
    /// The nodes that this one was made from, the user's own first.
    node_trace: Lenient<Vec<Node>>,
    nn_module_stack: Lenient<InnermostModule>,
}

/// A field that has nothing to tell holds a sentence that says so.
#[derive(Deserialize)]
#[serde(untagged)]
enum Lenient<T> {
    Given(T),
    Other(IgnoredAny),
}

impl<T: Default> Default for Lenient<T> {
    fn default() -> Self {
        Self::Given(T::default())
    }
}

impl<T: Default> Lenient<T> {
    fn get(self) -> T {
        if let Self::Given(value) = self { value } else { T::default() }
    }
}

/// The last path in a map whose values are a module's path and its class, outermost first.
#[derive(Default)]
struct InnermostModule(String);

impl<'de> Deserialize<'de> for InnermostModule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for InnermostModule {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a stack of modules")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut modules: A) -> Result<Self, A::Error> {
        while let Some((IgnoredAny, (path, IgnoredAny))) = modules.next_entry()? {
            self.0 = path;
        }
        Ok(self)
    }
}

/// Locations are only a help, so JSON of another shape tells nothing and is no error.
pub fn origin(json: &str) -> Origin {
    let event: Event = serde_json::from_str(json).unwrap_or_default();
    let torch = event.torch_info.get();
    let first_node = torch.node_trace.get().into_iter().next().unwrap_or_default();
    // An operation in no submodule goes by the name of its node.
    let names =
        [torch.nn_module_stack.get().0, first_node.node_name, event.aten_info.get().node_name];
    let trace = torch.stack_trace.get();
    let frames = trace.iter().flat_map(|lines| lines.lines()).rev().filter_map(frame);
    names.iter().map(|name| Origin::layer(name)).chain(frames).fold(Origin::default(), Origin::or)
}

/// From `File "model.py", line 24, in forward`.
fn frame(line: &str) -> Option<Origin> {
    let (file, rest) = line.trim_start().strip_prefix("File \"")?.split_once("\", line ")?;
    Some(Origin::frame(file, rest.split(',').next()?.parse().ok()?))
}
