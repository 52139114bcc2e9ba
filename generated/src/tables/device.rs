//! Devices: whole targets under one name, which lack some of what their profiles allow.

use super::{
    Answer, Features, Formula, Formulas, LevelId, Matched, Operator, RuleInfo, Rules, Target,
    TargetTables, Tuple, TypeId, VersionId,
};
use crate::names::spells;
use crate::rules::{Facts, Num, Reporter};

pub struct DeviceInfo {
    pub name: &'static str,
    pub summary: &'static str,
    /// Other words for it in a target.
    pub aliases: &'static [&'static str],
    pub configurations: &'static [Configuration],
    pub version: VersionId,
    pub features: Features,
    pub level: LevelId,
    /// Whether a graph may give one of its own inputs as an output.
    pub returns_inputs: bool,
}

/// One size of a device, with the fields by which an Ethos-U command stream names it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Configuration {
    pub name: &'static str,
    pub product: u32,
    pub macs: u32,
}

/// A set of devices. A device's index in the tables is its bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Devices(u32);

impl Devices {
    pub const NONE: Self = Self(0);

    pub const fn bit(index: usize) -> Self {
        Self(1 << index)
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub const fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// What some devices lack of one operator.
pub struct Restriction {
    pub devices: Devices,
    pub gap: Option<Gap>,
    pub rule_list: &'static [RuleInfo],
    pub rules: Rules,
    pub simplification: Option<Simplification>,
}

/// One way in which a device's compiler simplifies a graph before it judges it.
pub struct Simplification {
    pub id: &'static str,
    pub summary: &'static str,
    pub action: Action,
    pub when: Option<Formula>,
    /// In a merge, the second operation that they read is the earlier one.
    pub formulas: Formulas,
}

impl Simplification {
    /// Whether its condition holds of an operation, and in a merge, of the earlier one. A condition
    /// that is unknown does not.
    pub fn holds(&self, operations: &[&Facts<'_>]) -> bool {
        let Some(when) = self.when else { return true };
        let mut holds = false;
        let mut take = |value: Num| {
            holds = value == Num::Int(1);
            false
        };
        let matched = Matched { operations, numbers: &[] };
        (self.formulas)(&matched, when.index, &mut Answer { take: &mut take });
        holds
    }
}

/// What becomes of an operation.
pub enum Action {
    /// Its result has the elements of its first input, in their order.
    Forward,
    /// If its inputs are constants, so is its result.
    Fold,
    /// In place of each of `inputs`, it takes the first input of the operation that gives that one.
    Merge {
        /// The operator of those operations.
        earlier: &'static str,
        inputs: &'static [usize],
        /// By name, the new value of a list attribute, or the new shape of a tensor.
        sets: &'static [(&'static str, Formula)],
    },
}

pub fn no_rules(_: &Facts<'_>, _: &mut Reporter<'_>) {}

/// Rows that a device lacks.
pub struct Gap {
    /// The rows that have one of these. If neither list has an entry, all rows are lacked.
    pub types: &'static [TypeId],
    pub tuples: &'static [Tuple],
    pub help: Option<&'static str>,
}

impl Gap {
    pub fn covers(&self, tuple: Tuple) -> bool {
        self.types.is_empty() && self.tuples.is_empty()
            || tuple.types().any(|ty| self.types.contains(&ty))
            || self.tuples.contains(&tuple)
    }
}

impl Operator {
    pub fn restrictions_on(
        &self,
        target: &Target,
    ) -> impl Iterator<Item = &'static Restriction> + use<> {
        let device = target.device;
        self.restrictions.iter().filter(move |restriction| restriction.devices.overlaps(device))
    }

    /// The rules that the target's device adds.
    pub fn device_rules(&self, target: &Target) -> impl Iterator<Item = &'static RuleInfo> + use<> {
        self.restrictions_on(target).flat_map(|restriction| restriction.rule_list)
    }

    pub fn simplifications_on(
        &self,
        target: &Target,
    ) -> impl Iterator<Item = &'static Simplification> + use<> {
        self.restrictions_on(target).flat_map(|restriction| &restriction.simplification)
    }

    /// What to do about a row that the target's device lacks.
    pub fn help_for_gap(&self, target: &Target, tuple: Tuple) -> Option<&'static str> {
        let gaps = self.restrictions_on(target).filter_map(|restriction| restriction.gap.as_ref());
        gaps.filter(|gap| gap.covers(tuple)).find_map(|gap| gap.help)
    }
}

impl TargetTables {
    pub fn device_targets(&self) -> impl Iterator<Item = Target> {
        self.devices.iter().enumerate().map(|(index, info)| Target {
            device: Devices::bit(index),
            ..self.target(info.version, info.features, info.level)
        })
    }

    pub fn device_of(&self, target: &Target) -> Option<&'static DeviceInfo> {
        self.devices.get(target.device.0.trailing_zeros() as usize)
    }

    /// The device that an overlay is about, if it names just one.
    pub fn default_target(&self) -> Option<Target> {
        self.device_targets().find(|target| target.device == self.default_device)
    }

    /// The target of each configuration of each device.
    pub fn configuration_targets(&self) -> impl Iterator<Item = (Target, &'static Configuration)> {
        self.device_targets().zip(self.devices).flat_map(|(family, info)| {
            let configurations = info.configurations.iter();
            configurations.map(move |one| (Target { configuration: Some(one), ..family }, one))
        })
    }

    pub(super) fn device_called(&self, word: &str) -> Option<Target> {
        let is_it = |info: &DeviceInfo| {
            [&info.name].into_iter().chain(info.aliases).any(|name| spells(word, name))
        };
        let family = self.device_targets().zip(self.devices).find(|(_, info)| is_it(info));
        let sized = || self.configuration_targets().find(|(_, one)| spells(word, one.name));
        family.map(|(target, _)| target).or_else(|| Some(sized()?.0))
    }
}
