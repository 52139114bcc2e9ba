//! The tables that describe devices. Any catalog file may hold them.

use serde::Deserialize;

use super::{Code, Entries, Example, Item, MessageText, Spanned, Text};

/// A whole target under one name.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Device {
    /// One sentence.
    pub summary: String,
    /// Its version, profiles, extensions and level, as in `1.0,pro_int,8k`.
    pub target: Option<Text>,
    /// An earlier device, whose restrictions it shares, and its target and limits unless given here.
    pub like: Option<Text>,
    /// Other words for it in a target.
    pub aliases: Vec<Text>,
    /// The sizes in which it is built. Each is a target with the device's rules.
    pub configurations: Entries<Configuration>,
    /// Whether a graph may give one of its own inputs as an output; it may if left out.
    pub returns_inputs: Option<bool>,
    /// Numbers that its rules may name.
    pub limits: Entries<Spanned<i64>>,
    /// All that it has, by operator or `"@group"`: `true`, or an array of types and tuples. It then lacks every other operator but the constants.
    pub has: Option<Entries<Spanned<Item>>>,
}

/// One size of a device, as an Ethos-U command stream names it. A compiled program runs on no other.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Configuration {
    /// The `product` field of the NPU's CONFIG register.
    pub product: u32,
    /// Its multiply-accumulates in a cycle.
    pub macs: u32,
}

/// What some devices lack of some operators.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Restriction {
    /// The devices concerned, and with them those that are `like` one of them.
    pub devices: Vec<Text>,
    /// Operators, and `"@group"` for a directory of `ops/`; all if left out. Examples run on the first.
    pub operators: Option<Spanned<Vec<Text>>>,
    /// Operators and groups to leave out of those.
    pub except: Vec<Text>,
    /// Rows that the devices lack.
    pub lacks: Option<Spanned<Gap>>,
    /// Named expressions, which every rule of this file may use on these operators.
    pub equations: Entries<Code>,
    /// Conditions that every use must meet.
    pub rules: Vec<DeviceRule>,
}

/// Rows that a device lacks.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Gap {
    /// The rows that have one of these types. Without it and `tuples`, all rows are lacked.
    pub types: Vec<Text>,
    /// These rows, each a tuple or the type of its first column.
    pub tuples: Vec<Spanned<Item>>,
    /// What to do about it.
    pub help: Option<String>,
}

/// A condition that a device adds.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct DeviceRule {
    /// The name in reports.
    pub id: Text,
    /// The condition in a sentence, for `query` and the reference. A limit in braces shows its value.
    pub summary: Option<String>,
    /// Whether breaking it fails a model.
    #[serde(default)]
    pub severity: RuleSeverity,
    /// The condition.
    pub require: Code,
    /// What is wrong. An expression in braces shows its value.
    pub message: MessageText,
    /// What to do about it.
    pub help: Option<String>,
    /// Changes to the operator's example that just meet it.
    pub passes: Option<Example>,
    /// Further changes that break it.
    pub breaks: Option<Example>,
}

/// What it means to break a device's rule.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum RuleSeverity {
    /// The model fails.
    #[default]
    Error,
    /// The model passes, unless the check is strict.
    Warning,
}
