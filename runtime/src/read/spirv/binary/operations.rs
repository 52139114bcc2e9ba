//! Extended instructions: TOSA's operators, debug information, and those that are not judged.

use tosa_tables::Kind;
use tosa_tables::rules::Num;
use tosa_tables::tables::{AttributeKind, Constness, EnumInfo, SpirvFormat, SpirvInstruction};
use tosa_tables::text::counted;

use super::graphs::OpenGraph;
use super::types::{Declared, Form};
use super::{Id, Reader, Words};
use crate::graph::{Attribute, Built, ConstantId, Literal, Value, ValueId};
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

impl<'a> Reader<'a, '_> {
    pub(super) fn extended_instruction(&mut self, operands: Words<'a>) -> Built<()> {
        let ([ty, id, set, number], operands) = self.take(operands)?;
        self.define(id)?;
        let set = match self.sets.get(&set) {
            None => return Err(self.damaged(format_args!("%{set} is no set of instructions"))),
            Some(InstructionSet::Unknown(name)) => {
                let diagnostic =
                    self.damaged(format_args!("the instructions of {name} are not known"));
                return Err(Box::new(diagnostic.help("update tosa-check")));
            }
            Some(InstructionSet::DebugInfo) => {
                self.locator.add_debug_info(number, operands);
                return Ok(());
            }
            Some(InstructionSet::NonSemantic) => return Ok(()),
            // A shader is counted as a whole.
            Some(InstructionSet::Foreign(_)) if self.graph.is_none() => return Ok(()),
            Some(set) => set.clone(),
        };
        self.in_graph(operands, |reader, graph, operands| {
            let site = reader.locator.add_place(Some(graph.id), Some(graph.operations), Some(id));
            graph.operations += 1;
            let (results, is_structure) = reader.results(ty)?;
            match set {
                InstructionSet::Tosa(set) => {
                    match set.binary_search_by_key(&number, |instruction| instruction.number) {
                        Ok(at) => reader.operation(graph, &set[at], site, operands, &results)?,
                        Err(_) => {
                            reader.builder.unknown_operator(&format!("number {number}"), site)?
                        }
                    }
                }
                InstructionSet::Foreign(name) => {
                    reader.builder.foreign_operation(format!("{name}.{number}").as_bytes(), site);
                }
                _ => {}
            }
            if is_structure {
                graph.structures.insert(id, results);
            } else {
                graph.values.insert(id, results[0]);
            }
            Ok(())
        })
    }

    /// A value for each result, and whether they are bundled.
    fn results(&mut self, ty: u32) -> Built<(Vec<ValueId>, bool)> {
        let Some(&Declared::Struct(members)) = self.types.get(&ty) else {
            return Ok((vec![self.builder.fresh(self.tensor(ty)?)], false));
        };
        self.spend_on_values(members.len())?;
        let members = members.iter().map(|ty| Ok(self.builder.fresh(self.tensor(ty)?)));
        Ok((members.collect::<Built<_>>()?, true))
    }

    /// The attributes come first, each as a constant, and then the inputs.
    fn operation(
        &mut self,
        graph: &OpenGraph<'a>,
        instruction: &'static SpirvInstruction,
        site: Site,
        operands: Words<'a>,
        results: &[ValueId],
    ) -> Built<()> {
        let entry = &instruction.operation;
        let Some(operator) = self.builder.operator(entry.operator.as_bytes()) else {
            return self.builder.unknown_operator(entry.operator, site);
        };
        self.builder.begin_operation(operator, site);
        let Some((attributes, inputs)) = operands.split_at(instruction.attributes.len()) else {
            let (found, names) = (counted(operands.len(), "operand"), instruction.attributes);
            let message = format!("it has {found}, but takes {} and its inputs", names.join(", "));
            self.builder.report_structure("spirv-operands", message);
            return self.builder.abandon_operation();
        };
        for (name, id) in instruction.attributes.iter().zip(attributes.iter()) {
            match operator.attributes.iter().position(|attribute| attribute.name == *name) {
                Some(slot) => self.attribute(slot, id),
                None => self.builder.unknown_attribute(name),
            }
        }
        let inputs = inputs.iter().map(|id| Some((self.value(graph, id)?, Id(id))));
        let Some(inputs) = inputs.collect::<Option<Vec<_>>>() else {
            return self.builder.abandon_operation();
        };
        Translation { builder: &mut self.builder, format: self.format, entry }
            .end_operation(&inputs, results)
    }

    /// Sets it as the dialect would write it.
    fn attribute(&mut self, slot: usize, id: u32) {
        let attribute = &self.builder.operation().operator.attributes[slot];
        let Some(constant) = self.constants.get(&id).copied() else {
            let message = format!("{} is %{id}, but must be a constant", attribute.name);
            return self.builder.report(self.builder.diagnostic(
                Kind::Attribute,
                "spirv-attribute",
                message,
            ));
        };
        let value = match (&attribute.kind, constant.ty.form, constant.bits()) {
            (AttributeKind::Enum(info) | AttributeKind::Type(info, _), _, Some(number)) => {
                self.spelling(info, number).map_or(Attribute::Other, Attribute::Word)
            }
            (_, _, Some(bits)) => self.builder.number(Literal::Bits(bits), constant.ty.element),
            (_, Form::Scalar, _) => Attribute::Number(Num::Unknown, constant.ty.element),
            _ => (self.constant_tensor(id))
                .map_or(Attribute::Other, |value| Attribute::Tensor(self.builder[value])),
        };
        self.builder.set_attribute(slot, value);
    }

    /// The instructions number an enum's values as the specification does.
    fn spelling(&self, info: &EnumInfo, number: u64) -> Option<&'static str> {
        let name = info.values.iter().find(|value| value.number.try_into() == Ok(number))?.name;
        let known = self.format.enums.iter().filter(|known| known.name == info.name);
        let spelt = known.flat_map(|known| known.spellings).find(|(_, value)| *value == name);
        Some(spelt.map_or(name, |(spelling, _)| spelling))
    }

    /// A graph without instructions gives constants and its own inputs. In TOSA that takes operators,
    /// which are judged. Returns the result of the one that gives `value`.
    pub(super) fn implicit_operation(
        &mut self,
        graph: u32,
        value: ValueId,
        id: Id,
    ) -> Built<ValueId> {
        let Value { ty, constant } = self.builder[value];
        let inputs = if constant == ConstantId::NONE { &[(value, id)][..] } else { &[] };
        let found = self.format.implicit.iter().find_map(|entry| {
            let operator = self.builder.tables.operator(entry.operator)?;
            (operator.inputs.len() == inputs.len()).then_some((entry, operator))
        });
        let Some((entry, operator)) = found else { return Ok(value) };
        let site = self.locator.add_place(Some(graph), None, Some(id.0));
        self.builder.begin_operation(operator, site);
        let result = self.builder.fresh(ty);
        let mut translation =
            Translation { builder: &mut self.builder, format: self.format, entry };
        if let Some(Constness::Attribute(slot)) = operator.outputs.first().map(|it| it.constness) {
            let ty = translation.tensor(value);
            translation.builder.set_attribute(slot, Attribute::Tensor(Value { ty, constant }));
        }
        translation.end_operation(inputs, &[result]).map(|()| result)
    }
}
