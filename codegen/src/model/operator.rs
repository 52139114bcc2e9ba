//! One checked operator, with its shared parts and overlays folded in.

use std::fmt;

use super::{
    Corrected, Devices, Effect, EnumId, Expression, FeatureId, Features, LimitId, Model,
    Requirement, Restriction, Rewriting, RuleKind, Step, Template, TypeId, VersionId, Withdrawal,
};

#[derive(Default)]
pub struct Operator {
    pub name: String,
    /// Its earlier names.
    pub formerly: Vec<String>,
    /// If it has left the specification, all its rows are legacy rows.
    pub withdrawn: Option<Withdrawal>,
    /// The directory under `ops/`.
    pub group: String,
    pub summary: String,
    pub since: VersionId,
    pub effect: Option<Effect>,
    pub inputs: Vec<Argument>,
    pub attributes: Vec<Attribute>,
    pub outputs: Vec<Argument>,
    /// The written columns, then the derived ones, then the free variables.
    pub variables: Vec<Variable>,
    /// Names of the numbers that rows carry.
    pub sizes: Vec<String>,
    /// What the TOML states once for all its rows. Each row has it too.
    pub needs: Features,
    /// Sorted and unique.
    pub rows: Vec<Row>,
    /// Each row of `[[supports]]`, with the position of the tuple that gives it.
    pub origins: Vec<(usize, Row)>,
    pub legacy: Vec<Legacy>,
    pub remedies: Vec<Remedy>,
    pub equations: Vec<(String, Expression)>,
    pub limits: Vec<Limit>,
    pub rules: Vec<Rule>,
    pub rewriting: Rewriting,
    pub corrections: Vec<Correction>,
    /// The shapes, equations, limits and rules, compiled and in the order that they run.
    pub plan: Vec<Step>,
    pub examples: Vec<Example>,
    /// Those of shared rules that are shown on another operator. They may not hold for this one.
    pub borrowed: Vec<Example>,
    pub restrictions: Vec<Restriction>,
}

impl Operator {
    /// The variables that rows give.
    pub fn columns(&self) -> &[Variable] {
        &self.variables[..self.variables.partition_point(|variable| variable.role != Role::Free)]
    }

    /// The columns that follow from another.
    pub fn derived_columns(&self) -> Vec<usize> {
        let is_derived =
            |column: &usize| matches!(self.variables[*column].role, Role::ElementOf(_));
        (0..self.variables.len()).filter(is_derived).collect()
    }

    /// The rules, then the limits.
    pub fn rule_list(&self, model: &Model) -> Vec<RuleInfo> {
        let rules = self.rules.iter().map(|rule| RuleInfo {
            id: rule.id.clone(),
            kind: rule.kind,
            is_warning: false,
            require: rule.require.clone(),
            summary: None,
            since: rule.since.unwrap_or_default(),
            until: rule.until,
            help: rule.help.clone(),
        });
        let limits = self.limits.iter().map(|limit| {
            let bounds = limit.of.iter().map(|value| format!("{value} <= {}", model[limit.max]));
            RuleInfo {
                id: limit.id.clone(),
                kind: RuleKind::Level,
                require: Vec::from_iter(bounds).join(" && ").into(),
                help: limit.help.clone(),
                ..RuleInfo::default()
            }
        });
        rules.chain(limits).collect()
    }
}

/// A rule or a limit, as the tables list it.
#[derive(Default)]
pub struct RuleInfo {
    pub id: String,
    pub kind: RuleKind,
    /// Only a device's rule may be.
    pub is_warning: bool,
    pub require: Expression,
    pub summary: Option<String>,
    pub since: VersionId,
    pub until: Option<VersionId>,
    pub help: Option<String>,
}

pub struct Variable {
    pub name: String,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Written,
    /// The element type of this column.
    ElementOf(usize),
    Free,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    /// One for each column; `None` where the row does without it, which is only at the end.
    pub types: Vec<Option<TypeId>>,
    pub sizes: Vec<i64>,
    pub since: VersionId,
    pub any_of: Requirement,
    pub lacked_by: Devices,
}

pub struct Legacy {
    pub reason: String,
    pub instead: String,
    pub rows: Vec<Row>,
}

/// What to do about tuples that are refused.
pub struct Remedy {
    /// Each as the `types` of a row.
    pub tuples: Vec<Vec<Option<TypeId>>>,
    pub help: String,
}

/// An input or an output.
pub struct Argument {
    pub name: String,
    pub ty: ArgumentType,
    pub rank: Rank,
    pub arity: Arity,
    pub constness: Constness,
    /// None, one, or one for each position of a list.
    pub shapes: Vec<Shape>,
    pub holds: Vec<String>,
    /// Only the last inputs may be left out, and a default is an integer.
    pub presence: Presence,
    pub since: VersionId,
    pub help: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArgumentType {
    /// An index into the operator's variables.
    Variable(usize),
    Fixed(TypeId),
    Shape,
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rank {
    Exactly(usize),
    Between(usize, usize),
    /// From `min` up to `MAX_RANK - below_max`.
    UpToLevel {
        min: usize,
        below_max: i64,
    },
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    One,
    List,
    /// A tensor, then perhaps its scales, whose type is this variable.
    WithScale(usize),
}

#[derive(Clone, PartialEq, Eq)]
pub enum Constness {
    Free,
    Required,
    RequiredUnless(FeatureId),
    /// An output that is the attribute with this index.
    Attribute(usize),
    /// An output that is this expression.
    Folded(Expression),
}

#[derive(Clone, PartialEq, Eq)]
pub enum Shape {
    Dimensions(Vec<Expression>),
    Whole(Expression),
}

impl Shape {
    /// Whether it is `[1]`.
    pub fn is_unit(&self) -> bool {
        matches!(self, Self::Dimensions(sizes) if sizes.len() == 1 && sizes[0].as_str() == "1")
    }

    pub fn expressions(&self) -> &[Expression] {
        match self {
            Self::Dimensions(sizes) => sizes,
            Self::Whole(list) => std::slice::from_ref(list),
        }
    }
}

/// As the TOML writes it, without quotes.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dimensions(sizes) => {
                write!(f, "[{}]", Vec::from_iter(sizes.iter().map(Expression::as_str)).join(", "))
            }
            Self::Whole(list) => list.fmt(f),
        }
    }
}

pub struct Attribute {
    pub name: String,
    pub alias: Option<String>,
    pub kind: AttributeKind,
    pub presence: Presence,
    pub since: VersionId,
    pub shape: Option<Shape>,
    pub holds: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AttributeKind {
    Bool,
    Text,
    Number(ArgumentType),
    Tensor(ArgumentType, Rank),
    Enum(EnumId),
    /// An element type that binds this variable.
    Type(EnumId, usize),
    /// `takes` and `gives` index the inputs and the outputs.
    Graph {
        takes: usize,
        gives: Option<usize>,
        repeats: bool,
    },
}

#[derive(Clone, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    DefaultBool(bool),
    DefaultInt(i64),
    DefaultName(String),
}

pub struct Limit {
    pub id: String,
    pub max: LimitId,
    pub of: Vec<Expression>,
    pub help: Option<String>,
}

/// A rule as written.
pub struct Rule {
    pub id: String,
    pub kind: RuleKind,
    pub require: Expression,
    pub message: Template,
    pub help: Option<String>,
    pub unless: Option<FeatureId>,
    pub since: Option<VersionId>,
    pub until: Option<VersionId>,
}

pub struct Correction {
    pub argument: String,
    pub of: Corrected,
    pub reason: String,
}

pub struct Example {
    pub rule: Option<String>,
    pub expectation: Expectation,
    pub target: String,
    pub case: Option<super::Case>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expectation {
    /// The operator's own example.
    Valid,
    Passes,
    Breaks,
    /// The operator or the rule ought to have an example and does not.
    Lacking,
}
