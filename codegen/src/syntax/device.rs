//! The tables that describe devices. Any catalog file may hold them.

use serde::Deserialize;

use super::{Code, Entries, Example, MessageText, Spanned, Text};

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
    /// Numbers that its rules may name.
    pub limits: Entries<Spanned<i64>>,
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
    /// The rows that have one of these types; all rows if left out.
    pub types: Vec<Text>,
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
