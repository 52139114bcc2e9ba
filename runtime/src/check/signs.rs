//! Refuses an unsigned type where it would not keep its meaning.
//!
//! TOSA's integers are signless, and operators read them as signed. MLIR also has unsigned types.
//! One is harmless where values are only moved, if both ends agree, and where an attribute tells
//! the operator how to read them. `[mlir.unsigned]` in `spec/formats/mlir.toml` lists both.

use std::fmt::Arguments;

use tosa_tables::rules::Num;
use tosa_tables::tables::{Argument, ArgumentType, Operator, TypeClass};
use tosa_tables::validate::{Check, Element, Observer, Side};
use tosa_tables::{Kind, Problem};

use crate::graph::{Attribute, Graph, Node, Run, Sign, ValueId};

/// An operation gets at most one finding.
#[inline]
pub fn check(graph: &Graph<'_>, node: &Node, observer: &mut dyn Observer) {
    // Tables that list no use were written before there was a list, and cannot tell.
    if graph.has_unsigned_type() && !graph.tables.mlir.unsigned.kept_by.is_empty() {
        Signs { graph, node, operator: node.operator }.check(observer);
    }
}

fn is_unsigned(graph: &Graph<'_>, value: ValueId) -> bool {
    let ty = graph.type_of(value);
    ty.sign == Sign::Unsigned
        && matches!(ty.element, Element::Known(id) if graph.tables[id].class == TypeClass::Integer)
}

/// Reports that `from` and `to`, which hold the same bits, differ in sign.
pub fn refuse_change(from: &str, to: &str, is_from_unsigned: bool, observer: &mut dyn Observer) {
    let [was, is] = if is_from_unsigned { ["unsigned", "signed"] } else { ["signed", "unsigned"] };
    let message = format_args!("{from} is {was} and {to} is {is}, but no value is converted");
    refuse(message, "convert it with `rescale`, or give both one type", observer);
}

fn refuse(message: Arguments<'_>, help: &str, observer: &mut dyn Observer) {
    let problem = Problem::new(Kind::Type, Check::Rule("signedness"), &message);
    observer.problem(problem.with_help(Some(&help)));
}

struct Signs<'g> {
    graph: &'g Graph<'g>,
    node: &'g Node,
    operator: &'static Operator,
}

impl Signs<'_> {
    #[inline(never)]
    fn check(&self, observer: &mut dyn Observer) {
        if let Some(argument) = self.read_as_signed() {
            let name = argument.name;
            let Some((flag, _)) = self.flag_of(argument) else {
                let message = format_args!("{name} is unsigned, but is taken as signed");
                return refuse(
                    message,
                    "convert it to or from a signed type with `rescale`",
                    observer,
                );
            };
            let message =
                format_args!("{name} is unsigned, but is taken as signed since {flag} is false");
            refuse(message, &format!("set {flag} to true"), observer);
        } else if let Some((from, to, is_unsigned)) =
            self.changed().or_else(|| self.changed_by_graph())
        {
            refuse_change(from, to, is_unsigned, observer);
        }
    }

    /// Each operand and then each result, with its argument.
    fn values(&self) -> impl Iterator<Item = (&'static Argument, ValueId)> {
        let inputs = self.side(Side::Inputs, self.operator.inputs, self.node.operands);
        inputs.chain(self.side(Side::Outputs, self.operator.outputs, self.node.results))
    }

    fn side(
        &self,
        side: Side,
        arguments: &'static [Argument],
        values: Run,
    ) -> impl Iterator<Item = (&'static Argument, ValueId)> {
        arguments.iter().enumerate().flat_map(move |(index, argument)| {
            self.argument(side, arguments, index, values)
                .iter()
                .map(move |value| (argument, *value))
        })
    }

    fn argument(
        &self,
        side: Side,
        arguments: &[Argument],
        index: usize,
        values: Run,
    ) -> &[ValueId] {
        let range = side.range(arguments, index, values.len());
        self.graph.linked(values).get(range).unwrap_or_default()
    }

    /// The first argument that is unsigned, and whose values the operator would misread.
    fn read_as_signed(&self) -> Option<&'static Argument> {
        let mut unsigned = self.values().filter(|(_, value)| is_unsigned(self.graph, *value));
        let misread = unsigned.find(|(argument, value)| {
            let is_flagged = self.flag_of(argument).is_some_and(|(_, is_set)| is_set);
            !is_flagged && !self.is_moved(argument) && !self.is_small_parameter(argument, *value)
        });
        misread.map(|(argument, _)| argument)
    }

    /// Whether the operator only moves the argument's values. Those that it reads, as it does
    /// indices, have another type than its result.
    fn is_moved(&self, argument: &Argument) -> bool {
        let keepers = self.graph.tables.mlir.unsigned.kept_by;
        let is_like_result = match self.operator.outputs.first().map(|output| output.ty) {
            Some(ArgumentType::Shape) | None => true,
            Some(ty) => ty == argument.ty,
        };
        is_like_result && self.operator.names().any(|name| keepers.contains(&name))
    }

    /// The attribute that says how to read the argument's type, and whether it is true.
    fn flag_of(&self, argument: &Argument) -> Option<(&'static str, bool)> {
        let (operator, flags) = (self.operator, self.graph.tables.mlir.unsigned.flags);
        // A zero point is read as the argument whose type it has.
        let is_of_its_type = |name: &str| {
            let mut arguments = operator.inputs.iter().chain(operator.outputs);
            arguments.any(|other| other.name == name && other.ty == argument.ty)
        };
        let (.., flag) = flags.iter().find(|(op, flagged, _)| {
            operator.names().any(|name| name == *op) && is_of_its_type(flagged)
        })?;
        let value =
            self.graph.attributes_of(self.node)[operator.attribute_index(flag.as_bytes())?];
        Some((flag, matches!(value, Attribute::Bool(true))))
    }

    /// Converters write a shift or a zero point with either sign. Without its top bit it reads the same.
    fn is_small_parameter(&self, argument: &Argument, value: ValueId) -> bool {
        let tensor = self.graph.view(value);
        let bits = tensor.element().bits();
        let is_small = |value: Num| value.int().is_some_and(|value| value >> (bits - 1) == 0);
        argument.constness.is_demand()
            && (tensor.elements().and_then(|elements| elements.summary()))
                .is_some_and(|summary| is_small(summary.least) && is_small(summary.greatest))
    }

    /// An input that is moved to a result of the other sign, and whether the input is unsigned.
    fn changed(&self) -> Option<(&'static str, &'static str, bool)> {
        let output = self.operator.outputs.first()?;
        let result = *self.graph.linked(self.node.results).first()?;
        if !matches!(output.ty, ArgumentType::Variable(_)) || !self.is_moved(output) {
            return None;
        }
        let inputs = self.side(Side::Inputs, self.operator.inputs, self.node.operands);
        let mut moved = inputs.filter(|(input, _)| input.ty == output.ty);
        moved.find_map(|(input, value)| {
            let is_unsigned = self.differ(value, result)?;
            // A signless parameter is only bits, and takes the sign of the result.
            let is_exempt = input.constness.is_demand() && !is_unsigned;
            (!is_exempt && !self.is_small_parameter(input, value)).then_some((
                input.name,
                output.name,
                is_unsigned,
            ))
        })
    }

    /// The same of the values that enter and leave a nested graph.
    fn changed_by_graph(&self) -> Option<(&'static str, &'static str, bool)> {
        let (graph, operator) = (self.graph, self.operator);
        operator.graphs().find_map(|(slot, wiring)| {
            let Attribute::Graph(id) = graph.attributes_of(self.node)[slot] else { return None };
            let taken =
                self.argument(Side::Inputs, operator.inputs, wiring.takes, self.node.operands);
            let given = wiring.gives.map_or(&[][..], |gives| {
                self.argument(Side::Outputs, operator.outputs, gives, self.node.results)
            });
            let (inputs, outputs) =
                (graph.linked(graph[id].inputs), graph.linked(graph[id].outputs));
            let pairs = [
                ("an operand", taken, "the input of its graph", inputs),
                ("what a graph yields", outputs, "the result", given),
                (
                    "what a graph yields",
                    outputs,
                    "its input",
                    if wiring.repeats { inputs } else { &[] },
                ),
                ("an operand", if wiring.repeats { taken } else { &[] }, "the result", given),
            ];
            pairs.into_iter().find_map(|(from, sources, to, targets)| {
                let is_unsigned =
                    sources.iter().zip(targets).find_map(|(a, b)| self.differ(*a, *b))?;
                Some((from, to, is_unsigned))
            })
        })
    }

    /// If two values of one element type differ in sign, whether the first is the unsigned one.
    fn differ(&self, a: ValueId, b: ValueId) -> Option<bool> {
        let [first, second] = [a, b].map(|value| is_unsigned(self.graph, value));
        let is_one_type = self.graph.type_of(a).element == self.graph.type_of(b).element;
        (is_one_type && first != second).then_some(first)
    }
}
