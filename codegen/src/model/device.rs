//! Devices, and what they lack of each operator.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    DeviceId, Example, Expression, Features, Model, Row, RuleInfo, Step, TypeId, VersionId,
};

pub type Devices = BTreeSet<DeviceId>;

#[derive(Clone, Default)]
pub struct Device {
    pub name: String,
    pub summary: String,
    pub aliases: Vec<String>,
    pub like: Option<DeviceId>,
    pub version: VersionId,
    pub features: Features,
    /// An index into the model's levels.
    pub level: usize,
    pub limits: BTreeMap<String, i64>,
}

/// What some devices, whose limits are the same where it names them, lack of one operator.
pub struct Restriction {
    pub devices: Devices,
    pub gap: Option<Gap>,
    pub rule_list: Vec<RuleInfo>,
    /// The limits and equations that the rules use.
    pub equations: Vec<(String, Expression)>,
    /// Runs after the operator's own plan, and shares nothing with it.
    pub plan: Vec<Step>,
    pub examples: Vec<Example>,
}

/// Rows that a device lacks.
#[derive(Clone)]
pub struct Gap {
    /// The rows that have one of these; all rows if there is none.
    pub types: Vec<TypeId>,
    pub help: Option<String>,
}

impl Restriction {
    /// Those of `equations` that a rule's condition depends on.
    pub fn equations_of(&self, rule: &RuleInfo) -> Vec<&(String, Expression)> {
        let mut texts = vec![&rule.require];
        let mut used = Vec::new();
        // Each stands before its first use.
        for equation @ (name, text) in self.equations.iter().rev() {
            if texts.iter().flat_map(|text| text.names()).any(|word| word == name) {
                texts.push(text);
                used.insert(0, equation);
            }
        }
        used
    }
}

impl Gap {
    /// As in `the rows with i8 or i16`.
    pub fn text(&self, model: &Model) -> String {
        let names = Vec::from_iter(self.types.iter().map(|ty| &*model[*ty].name));
        if names.is_empty() {
            "this operator".into()
        } else {
            format!("the rows with {}", names.join(" or "))
        }
    }

    pub fn covers(&self, row: &Row) -> bool {
        self.types.is_empty() || row.types.iter().flatten().any(|ty| self.types.contains(ty))
    }
}

impl Model {
    pub fn device_names(&self, devices: &Devices) -> Vec<&str> {
        devices.iter().map(|id| &*self[*id].name).collect()
    }

    /// The words of its target.
    pub fn device_target(&self, device: &Device) -> Vec<&str> {
        let features = device.features.iter().map(|id| &*self[*id].name);
        let level = &*self.levels[device.level].name;
        [&*self[device.version].name].into_iter().chain(features).chain([level]).collect()
    }

    pub fn device_ids(&self) -> impl Iterator<Item = DeviceId> + use<> {
        (0..self.devices.len()).map(DeviceId)
    }
}
