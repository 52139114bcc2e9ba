//! Extended instructions: TOSA's operators, debug information, and those that are not judged.

use tosa_tables::Kind;
use tosa_tables::rules::Num;
use tosa_tables::tables::{AttributeKind, Constness, EnumInfo, SpirvFormat, SpirvInstruction};
use tosa_tables::text::counted;

use super::constants::Certainty;
use super::graphs::{Item, OpenGraph};
use super::types::{Declared, Form};
use super::{Id, Module, Step, Words};
use crate::graph::{Attribute, Built, ConstantId, Literal, Scalar, Value, ValueId};
use crate::read::abridged;
use crate::read::spirv::Translation;
use crate::report::diagnostic::Site;

#[derive(Clone)]
pub enum InstructionSet {
    Tosa(&'static [SpirvInstruction]),
    /// Of TOSA, and not in the tables.
    Unknown(String),
    DebugInfo,
    NonSemantic,
    Foreign(String),
}

impl InstructionSet {
    pub fn called(format: &SpirvFormat, name: &[u8]) -> Self {
        match format.instruction_sets.iter().find(|(known, _)| known.as_bytes() == name) {
            Some((_, instructions)) => Self::Tosa(instructions),
            None if name.starts_with(b"TOSA.") => Self::Unknown(abridged(name)),
            None if name.starts_with(b"NonSemantic.Graph.DebugInfo.") => Self::DebugInfo,
            None if name.starts_with(b"NonSemantic.") => Self::NonSemantic,
            None => Self::Foreign(abridged(name)),
        }
    }
}

/// Reads an `OpExtInst` of a graph, from the set `set`.
pub fn read<'a>(
    module: &mut Module<'a, '_>,
    graph: &mut OpenGraph<'a>,
    set: InstructionSet,
    operands: Words<'a>,
) -> Step<()> {
    let ([ty, id, _, number], operands) = operands.take()?;
    let site = graph.next_site(module, id);
    let item = match module.types.get(ty) {
        Some(Declared::Struct(members)) => {
            module.spend_on_values(members.len())?;
            let members =
                members.iter().map(|ty| Ok(module.builder.fresh(module.types.tensor(ty)?)));
            Item::Structure(members.collect::<Step<_>>()?)
        }
        _ => Item::Tensor(module.builder.fresh(module.types.tensor(ty)?)),
    };
    let results = match &item {
        Item::Tensor(result) => std::slice::from_ref(result),
        Item::Structure(results) => results,
        Item::InputArray(..) => &[],
    };
    match set {
        InstructionSet::Tosa(set) => match set.binary_search_by_key(&number, |it| it.number) {
            Ok(at) => tosa(module, graph, &set[at], site, operands, results)?,
            Err(_) => module.builder.unknown_operator(&format!("number {number}"), site)?,
        },
        InstructionSet::Foreign(name) => {
            module.builder.foreign_operation(format!("{name}.{number}").as_bytes(), site);
        }
        _ => {}
    }
    graph.define(id, item);
    Ok(())
}

/// The attributes come first, each as a constant, and then the inputs.
fn tosa<'a>(
    module: &mut Module<'a, '_>,
    graph: &OpenGraph<'a>,
    instruction: &'static SpirvInstruction,
    site: Site,
    operands: Words<'a>,
    results: &[ValueId],
) -> Built<()> {
    let (entry, builder) = (&instruction.operation, &mut module.builder);
    let Some(operator) = builder.operator(entry.operator.as_bytes()) else {
        return builder.unknown_operator(entry.operator, site);
    };
    builder.begin_operation(operator, site);
    let Some((attributes, inputs)) = operands.split_at(instruction.attributes.len()) else {
        let (found, names) = (counted(operands.len(), "operand"), instruction.attributes);
        let message = format!("it has {found}, but takes {} and its inputs", names.join(", "));
        builder.report_structure("spirv-operands", message);
        return builder.abandon_operation();
    };
    for (name, id) in instruction.attributes.iter().zip(attributes.iter()) {
        let Some(slot) = operator.attributes.iter().position(|it| it.name == *name) else {
            module.builder.unknown_attribute(name);
            continue;
        };
        match attribute(module, &operator.attributes[slot].kind, id) {
            Ok(value) => module.builder.set_attribute(slot, value),
            Err(problem) => {
                let (builder, message) = (&mut module.builder, format!("{name} {problem}"));
                builder.report(builder.diagnostic(Kind::Attribute, "spirv-attribute", message));
            }
        }
    }
    let inputs = inputs.iter().map(|id| Some((graph.tensor(module, id)?, Id(id))));
    let Some(inputs) = inputs.collect::<Option<Vec<_>>>() else {
        return module.builder.abandon_operation();
    };
    Translation { builder: &mut module.builder, format: module.format, entry }
        .end_operation(&inputs, results)
}

/// The constant `id`, as the dialect would write an attribute of this kind; or what is wrong with it.
fn attribute<'a>(
    module: &mut Module<'a, '_>,
    kind: &AttributeKind,
    id: u32,
) -> Result<Attribute<'a>, String> {
    let constant = module.constants.get(id).filter(|it| it.certainty != Certainty::Undefined);
    let constant = constant.ok_or_else(|| format!("is %{id}, but must be a constant"))?;
    let (builder, element) = (&mut module.builder, constant.ty.element);
    if constant.ty.form != Form::Scalar {
        let tensor = module.constants.tensor(id, builder);
        return Ok(tensor.map_or(Attribute::Other, |value| Attribute::Tensor(builder[value])));
    }
    let bits = constant.bits().filter(|_| constant.certainty == Certainty::Fixed);
    match (kind, bits) {
        (AttributeKind::Enum(_) | AttributeKind::Type(..), _)
            if !Scalar::of(builder.tables, &builder[element]).is_integer() =>
        {
            let name = builder[element].element.name(builder.tables);
            Err(format!("is a constant of the type {name}, but must be an integer"))
        }
        (AttributeKind::Enum(info) | AttributeKind::Type(info, _), Some(number)) => {
            spelling(module.format, info, number).map(Attribute::Word)
        }
        (_, Some(bits)) => Ok(builder.number(Literal::Bits(bits), element)),
        (_, None) => Ok(Attribute::Number(Num::Unknown, element)),
    }
}

/// The instructions number an enum's values as the specification does.
fn spelling(format: &SpirvFormat, info: &EnumInfo, number: u64) -> Result<&'static str, String> {
    let Some(value) = info.values.iter().find(|value| value.number.try_into() == Ok(number)) else {
        let values = info.values.iter().map(|value| format!("{} ({})", value.number, value.name));
        return Err(format!(
            "is {number}, but must be one of {}",
            Vec::from_iter(values).join(", ")
        ));
    };
    let known = format.enums.iter().filter(|known| known.name == info.name);
    let spelt = known.flat_map(|known| known.spellings).find(|(_, name)| *name == value.name);
    Ok(spelt.map_or(value.name, |(spelling, _)| spelling))
}

/// A graph without instructions gives constants and its own inputs. In TOSA that takes operators,
/// which are judged. Returns the result of the one that gives `value`.
pub fn implicit(module: &mut Module<'_, '_>, site: Site, value: ValueId, id: Id) -> Built<ValueId> {
    let (builder, format) = (&mut module.builder, module.format);
    let held @ Value { ty, constant } = builder[value];
    let inputs = if constant == ConstantId::NONE { &[(value, id)][..] } else { &[] };
    let found = format.implicit.iter().find_map(|entry| {
        let operator = builder.tables.operator(entry.operator)?;
        (operator.inputs.len() == inputs.len()).then_some((entry, operator))
    });
    let Some((entry, operator)) = found else { return Ok(value) };
    builder.begin_operation(operator, site);
    if let Some(Constness::Attribute(slot)) = operator.outputs.first().map(|it| it.constness) {
        builder.set_attribute(slot, Attribute::Tensor(held));
    }
    let result = builder.fresh(ty);
    Translation { builder, format, entry }.end_operation(inputs, &[result]).map(|()| result)
}
