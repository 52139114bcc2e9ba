//! The files under `ops/`, and the parts of such files under `shared/`.

use serde::Deserialize;

use super::{Code, Cost, Entries, Item, MessageText, Movement, Rewrite, Spanned, Text};

/// One operator, or a part that several include.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct OperatorFile {
    /// What the operator does, in one sentence.
    pub summary: Option<Text>,
    /// The version that added it; the first if left out.
    pub since: Option<Text>,
    /// Its earlier names, which stay readable.
    pub formerly: Vec<Text>,
    /// It has left the specification. Its rows are then legacy rows.
    pub withdrawn: Option<Withdrawal>,
    /// Extensions that all its rows need, beside what each block asks for.
    pub needs: Vec<Text>,
    /// An overlay that has inputs, outputs and rows under this name replaces it, and does not merge.
    pub replaceable: bool,
    /// Files of `shared/` to start from. An argument given again here replaces theirs in place.
    pub include: Vec<Text>,
    /// In a shared file, the operator on which its rules' examples run.
    pub example_of: Option<Text>,
    /// What it does to a variable.
    pub effect: Option<Spanned<Effect>>,
    /// The operands, in order.
    pub inputs: Entries<Argument>,
    /// The attributes, in order.
    pub attributes: Entries<Argument>,
    /// The results, in order.
    pub outputs: Entries<Argument>,
    /// The type variables.
    pub types: Types,
    /// Named sets of types for this file alone.
    pub sets: Entries<Vec<Text>>,
    /// The legal type tuples.
    pub supports: Vec<Spanned<Support>>,
    /// Tuples that LLVM shipped and the specification lacks.
    pub legacy: Vec<Spanned<Support>>,
    /// In an overlay, tuples to take away.
    pub removes: Vec<Removal>,
    /// What to do about tuples that are refused.
    pub remedies: Vec<Remedy>,
    /// Named expressions. One that names a dimension of a result both checks and infers it.
    pub equations: Entries<Code>,
    /// What a level bounds.
    pub limits: Vec<Limit>,
    /// Conditions that every use must meet.
    pub rules: Vec<Rule>,
    /// The least and the greatest value of an integer result, from the `min` and `max` of its inputs.
    pub range: Option<Code>,
    /// Where each element of the result comes from, if it only moves or converts them.
    pub moves: Option<Movement>,
    /// The work that it takes.
    pub costs: Vec<Cost>,
    /// Ways to write the operation with others.
    pub rewrites: Vec<Rewrite>,
    /// Another name for `rewrites`.
    pub downgrades: Vec<Rewrite>,
    /// Where this file departs from `tosa.xml` on purpose.
    pub corrections: Vec<Correction>,
    /// A valid use, which each rule's `passes` and `breaks` start from.
    pub example: Example,
}

/// Why an operator has left the specification.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Withdrawal {
    /// What became of it.
    pub reason: String,
    /// What to use instead.
    pub instead: String,
}

/// What an operator does to a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[allow(clippy::enum_variant_names, reason = "they are the words of the TOML")]
pub enum Effect {
    /// Its attributes are the name, the shape, the type and the initial value.
    DeclaresVariable,
    /// Its first attribute is the name, and its result the value.
    ReadsVariable,
    /// Its first attribute is the name, and its operand the value.
    WritesVariable,
}

/// An input, an attribute or an output.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Argument {
    /// A type variable, an element type, `shape` or `any`; for an attribute also an enum, `string` or `graph`.
    #[serde(rename = "type")]
    pub ty: Text,
    /// An array with an expression for each dimension, or one expression for the whole shape.
    pub shape: Option<Spanned<Item>>,
    /// For a list, the `shape` of each position.
    #[serde(default)]
    pub shapes: Vec<Spanned<Item>>,
    /// The least and the greatest rank, as in `[1, "MAX_RANK"]`.
    pub rank: Option<Spanned<Vec<Spanned<Item>>>>,
    /// Names for the elements of a vector; they also fix its length.
    #[serde(default)]
    pub holds: Vec<Text>,
    /// It is a list of any length.
    #[serde(default)]
    pub list: bool,
    /// It is a list of a tensor and perhaps its scales, which have this type variable.
    pub scale: Option<Text>,
    /// The input must be a compile-time constant.
    #[serde(default)]
    pub constant: bool,
    /// The input must be a compile-time constant unless the target has this extension.
    pub constant_unless: Option<Text>,
    /// The output is a compile-time constant with this value.
    pub value: Option<Code>,
    /// The type variable that an enum of types binds.
    pub binds: Option<Text>,
    /// The value of an attribute, or of an input of one element, that is left out.
    pub default: Option<Spanned<Item>>,
    /// The attribute or input may be left out and has no default.
    #[serde(default)]
    pub optional: bool,
    /// The version that added it. Before that, an attribute must have its default and an input be left out.
    pub since: Option<Text>,
    /// Another name that MLIR gives the attribute.
    pub alias: Option<Text>,
    /// The input list that a graph receives.
    pub takes: Option<Text>,
    /// The output list that a graph produces.
    pub gives: Option<Text>,
    /// The graph's outputs are fed back as its inputs.
    #[serde(default)]
    pub repeats: bool,
    /// What to do when the input or output does not have its `shape`.
    pub help: Option<String>,
}

/// The type variables of an operator.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Types {
    /// The variables that each tuple gives, in order.
    pub columns: Vec<Text>,
    /// Names of numbers that each tuple gives after its types.
    pub sizes: Vec<Text>,
    /// Variables that are the element type of a column: the same type, unless that is block-scaled.
    pub element_of: Entries<Text>,
    /// Variables that no tuple gives and a rule constrains.
    pub free: Vec<Text>,
}

/// Tuples with one version and one requirement.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Support {
    /// The version that added these rows; the operator's if left out.
    pub since: Option<Text>,
    /// Any one of these enables the rows. An inner array needs all of its members.
    pub any_of: Option<Spanned<Vec<Spanned<Item>>>>,
    /// All of these are needed, whichever of `any_of` is taken.
    pub all_of: Vec<Text>,
    /// Each row also needs the extensions that its types imply.
    pub implied: bool,
    /// A cell is a type, `"@set"`, an array of those, `"=column"`, or `"-"` for no type. Cells multiply.
    pub tuples: Option<Spanned<Vec<Tuple>>>,
    /// Why some of these rows repeat others, which silences that warning.
    pub redundant: Option<Text>,
    /// For legacy rows, why they exist.
    pub reason: Option<Text>,
    /// For legacy rows, what to use instead.
    pub instead: Option<Text>,
}

pub type Tuple = Spanned<Vec<Spanned<Item>>>;

/// Tuples to take away.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Removal {
    /// As in `supports`.
    pub tuples: Vec<Tuple>,
}

/// What to do about tuples that a target refuses.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Remedy {
    /// As in `supports`.
    pub tuples: Vec<Tuple>,
    /// What to do.
    pub help: String,
}

/// Values that a level bounds.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Limit {
    /// The name in reports.
    pub id: Text,
    /// The limit, such as `MAX_KERNEL`.
    pub max: Text,
    /// The expressions that may not exceed it.
    pub of: Vec<Code>,
    /// What to do when it is exceeded.
    pub help: Option<String>,
    /// Changes to the example that just meet it.
    pub passes: Option<Example>,
    /// Further changes that break it.
    pub breaks: Option<Example>,
}

/// A condition that every use must meet.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The name in reports.
    pub id: Text,
    /// The kind of its findings; `shape` if left out.
    #[serde(default)]
    pub kind: RuleKind,
    /// The condition.
    pub require: Code,
    /// What is wrong. An expression in braces shows its value.
    pub message: MessageText,
    /// What to do about it.
    pub help: Option<String>,
    /// A profile or extension that lifts the rule. The message is then the subject of "needs".
    pub unless: Option<Text>,
    /// The first version in which it holds.
    pub since: Option<Text>,
    /// The last version in which it holds. What only this rule refuses then needs a later version.
    pub until: Option<Text>,
    /// Changes to the example that just meet it.
    pub passes: Option<Example>,
    /// Further changes that break it.
    pub breaks: Option<Example>,
}

/// The kind of a rule's findings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum RuleKind {
    /// Ranks and dimensions.
    #[default]
    Shape,
    /// The value of an attribute or of a constant parameter.
    Attribute,
    /// Element types.
    Type,
    /// A limit of the level.
    Level,
    /// How the graph is wired.
    Structure,
    /// What a device lacks. Every rule of a restriction has it, and no other.
    #[serde(skip)]
    Device,
}

/// A departure from `tosa.xml`, which `diff` and `import` leave alone.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Correction {
    /// The argument concerned.
    pub argument: Text,
    /// What about it differs.
    pub of: Corrected,
    /// Why.
    pub reason: String,
}

/// The property of an argument that a correction is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Corrected {
    /// Its type.
    Type,
    /// Its shape.
    Shape,
    /// Its range of ranks.
    Rank,
    /// Whether it must be constant.
    Constant,
}

/// A value for each argument by name, and perhaps `types`, `target` and `nesting`.
pub type Example = Entries<Spanned<Item>>;
