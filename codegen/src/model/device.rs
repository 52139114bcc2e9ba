//! Devices, and what they lack of each operator.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    DeviceId, Example, Expression, FeatureId, Features, Formula, Formulas, Model, Row, RuleInfo,
    Step, TypeId, VersionId,
};

pub type Devices = BTreeSet<DeviceId>;

#[derive(Clone, Default)]
pub struct Device {
    pub name: String,
    pub summary: String,
    pub aliases: Vec<String>,
    pub configurations: Vec<Configuration>,
    pub like: Option<DeviceId>,
    pub version: VersionId,
    pub features: Features,
    /// An index into the model's levels.
    pub level: usize,
    /// Whether a graph may give one of its own inputs as an output.
    pub returns_inputs: bool,
    pub limits: BTreeMap<String, i64>,
}

/// One size of a device, as an Ethos-U command stream names it.
#[derive(Clone)]
pub struct Configuration {
    pub name: String,
    pub product: u32,
    pub macs: u32,
}

impl Device {
    /// Every word for it in a target but its name.
    pub fn other_words(&self) -> impl Iterator<Item = &String> {
        self.aliases.iter().chain(self.configurations.iter().map(|one| &one.name))
    }
}

/// What some devices, whose limits are the same where it names them, lack of one operator.
#[derive(Default)]
pub struct Restriction {
    pub devices: Devices,
    pub gap: Option<Gap>,
    pub rule_list: Vec<RuleInfo>,
    /// The limits and equations that the rules use.
    pub equations: Vec<(String, Expression)>,
    /// Runs after the operator's own plan, and shares nothing with it.
    pub plan: Vec<Step>,
    pub examples: Vec<Example>,
    /// A restriction that has one has nothing else.
    pub simplification: Option<Simplification>,
}

/// One way in which a device's compiler simplifies a graph before it judges it.
pub struct Simplification {
    pub id: String,
    pub summary: String,
    pub action: Action,
    pub when: Option<Formula>,
    pub formulas: Formulas,
}

pub enum Action {
    Forward,
    Fold,
    Merge {
        /// The operator of what is merged into the operation.
        earlier: String,
        /// The indices of the inputs that it gives.
        inputs: Vec<usize>,
        /// By name, the new value of an attribute or the new shape of a tensor.
        sets: Vec<(String, Formula)>,
    },
}

impl Action {
    /// As in `forward` or `merge pad`.
    pub fn text(&self) -> String {
        match self {
            Self::Forward => "forward".into(),
            Self::Fold => "fold".into(),
            Self::Merge { earlier, .. } => format!("merge {earlier}"),
        }
    }

    pub fn sets(&self) -> &[(String, Formula)] {
        match self {
            Self::Forward | Self::Fold => &[],
            Self::Merge { sets, .. } => sets,
        }
    }
}

/// Rows that a device lacks.
#[derive(Clone, Default)]
pub struct Gap {
    /// The rows that have one of these. If neither list has an entry, all rows are lacked.
    pub types: Vec<TypeId>,
    /// The types of each other row that is lacked.
    pub tuples: Vec<Vec<Option<TypeId>>>,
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
    /// As in `the rows with i8 or i16`, or `the rows [i8, i32] and [i16, i32]`.
    pub fn text(&self, model: &Model) -> String {
        let name = |ty: &TypeId| &*model[*ty].name;
        let tuple = |types: &Vec<Option<TypeId>>| {
            format!("[{}]", Vec::from_iter(types.iter().flatten().map(name)).join(", "))
        };
        let types = Vec::from_iter(self.types.iter().map(name)).join(" or ");
        let tuples = Vec::from_iter(self.tuples.iter().map(tuple)).join(" and ");
        match (&*types, &*tuples) {
            ("", "") => "this operator".into(),
            (_, "") => format!("the rows with {types}"),
            ("", _) if self.tuples.len() == 1 => format!("the row {tuples}"),
            ("", _) => format!("the rows {tuples}"),
            _ => format!("the rows with {types}, and {tuples}"),
        }
    }

    pub fn covers(&self, row: &Row) -> bool {
        self.types.is_empty() && self.tuples.is_empty()
            || row.types.iter().flatten().any(|ty| self.types.contains(ty))
            || self.tuples.contains(&row.types)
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

    /// Whether the device's target allows the row, whatever the device then lacks.
    pub fn is_in_target(&self, device: &Device, row: &Row) -> bool {
        let counts = |id: &FeatureId| {
            device.features.contains(id)
                && self[*id].since <= device.version
                && !self[*id].owners.is_disjoint(&device.features)
        };
        row.since <= device.version && row.any_of.iter().any(|way| way.iter().all(counts))
    }

    pub fn device_ids(&self) -> impl Iterator<Item = DeviceId> + use<> {
        (0..self.devices.len()).map(DeviceId)
    }
}
