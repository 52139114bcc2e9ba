//! Devices, and what they lack of each operator.

use std::collections::{BTreeMap, BTreeSet};

use super::{DeviceId, Example, Features, Model, Row, RuleInfo, Step, TypeId, VersionId};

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
    /// The limits and equations that the rules use, as written.
    pub equations: Vec<(String, String)>,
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

impl Gap {
    pub fn covers(&self, row: &Row) -> bool {
        self.types.is_empty() || row.types.iter().flatten().any(|ty| self.types.contains(ty))
    }
}

impl Model {
    pub fn device_ids(&self) -> impl Iterator<Item = DeviceId> + use<> {
        (0..self.devices.len()).map(DeviceId)
    }
}
