//! What holds of the arguments of every operator, before its own rules.

use super::{Fault, Judgement, Oracle, same_types};
use crate::model::*;

impl Oracle<'_> {
    pub(super) fn tensor(
        &self,
        case: &Case,
        holder: Holder,
        item: usize,
        tensor: &Tensor,
        judgement: &mut Judgement,
    ) {
        let (operator, element) = (self.operator, &self.model[tensor.element]);
        let mut require =
            |holds: bool, fault: Fault| judgement.faults.extend((!holds).then_some(fault));
        let declared = match operator.type_at(holder, item) {
            ArgumentType::Variable(variable) => case.types[variable],
            ArgumentType::Fixed(id) => Some(id),
            ArgumentType::Shape | ArgumentType::Any => None,
        };
        require(declared.is_none_or(|id| id == tensor.element), Fault::Types);
        let fits = |value: &Number| match (element.class, *value) {
            (TypeClass::Float, _) => true,
            (_, Number::Float(_)) => element.class == TypeClass::BlockScaled,
            (TypeClass::Bool, Number::Int(value)) => matches!(value, 0 | 1),
            (_, Number::Int(value)) => matches!(value >> (element.bits - 1), -1 | 0),
        };
        require(tensor.values.iter().flatten().all(fits), Fault::Unwritable);
        // In the shape of a variable, MLIR reads -1 as `?`.
        if operator.effect == Some(Effect::DeclaresVariable) && element.class == TypeClass::Shape {
            let is_open = tensor.values.iter().flatten().any(|size| *size == Number::Int(-1));
            require(!is_open, Fault::Unwritable);
        }

        let rank = match holder {
            Holder::Input(index) => operator.inputs[index].rank,
            Holder::Output(index) => operator.outputs[index].rank,
            Holder::Attribute(index) | Holder::Takes(index) | Holder::Yields(index) => {
                let AttributeKind::Tensor(_, rank) = operator.attributes[index].kind else {
                    return;
                };
                rank
            }
        };
        if !self.is_list(case, holder, item) {
            let actual = tensor.dims.len();
            match rank {
                Rank::Exactly(rank) => require(actual == rank, Fault::Rank(holder)),
                Rank::Between(min, max) => {
                    require((min..=max).contains(&actual), Fault::Rank(holder))
                }
                Rank::UpToLevel { min, below_max } => {
                    require(actual >= min, Fault::Rank(holder));
                    require(actual as i64 <= self.limit("MAX_RANK") - below_max, Fault::MaxRank);
                }
                // The operator allows it; the graph that takes it as an input may not.
                Rank::Any => require(actual as i64 <= self.limit("MAX_RANK"), Fault::Undecided),
            }
            let sizes = tensor.dims.iter().flatten();
            let last = tensor.dims.last().unwrap_or(&Some(1)).unwrap_or(0);
            let is_whole =
                sizes.clone().all(|size| *size >= 1) && last % i64::from(element.block) == 0;
            require(is_whole, Fault::Extent(holder));
            let bytes = sizes.fold(element.bits.div_ceil(8).into(), |bytes: i128, size| {
                bytes.saturating_mul((*size).into())
            });
            require(bytes < 1 << self.limit("MAX_LOG2_SIZE").clamp(0, 64), Fault::MaxSize);
        }
        let Holder::Input(index) = holder else { return };
        if operator.inputs[index].presence != Presence::Required {
            judgement.demand(Fault::Given(holder), operator.inputs[index].since, Features::new());
        }
        if tensor.values.is_none() {
            match operator.inputs[index].constness {
                Constness::Required => judgement.unless(Fault::Constant(holder), None),
                Constness::RequiredUnless(id) => {
                    judgement.unless(Fault::Constant(holder), Some(id))
                }
                _ => {}
            }
        }
    }

    pub(super) fn attributes(&self, case: &Case, judgement: &mut Judgement) {
        for (index, (attribute, setting)) in
            self.operator.attributes.iter().zip(&case.attributes).enumerate()
        {
            let is_default = match (&attribute.presence, setting) {
                (_, Setting::Absent) => !matches!(attribute.kind, AttributeKind::Type(..)),
                (Presence::DefaultBool(default), Setting::Flag(flag)) => default == flag,
                (Presence::DefaultName(default), Setting::Word(word)) => default == word,
                (Presence::DefaultInt(default), Setting::Tensor(number)) => {
                    number.values == Some(vec![Number::Int(*default)])
                }
                _ => false,
            };
            if !is_default {
                judgement.demand(Fault::Attribute(index), attribute.since, Features::new());
            }
            match (attribute.kind, setting) {
                (AttributeKind::Enum(id), Setting::Word(word)) => {
                    match self.model[id].values.iter().find(|value| value.name == *word) {
                        Some(value) => judgement.demand(
                            Fault::Attribute(index),
                            VersionId(0),
                            value.needs.clone(),
                        ),
                        None => {
                            judgement.faults.extend([Fault::Unwritable, Fault::Attribute(index)])
                        }
                    }
                }
                (
                    AttributeKind::Graph { takes, gives, repeats },
                    Setting::Graph { takes: taken, yields },
                ) => {
                    let inputs = &case.inputs[takes];
                    let given = if repeats {
                        Some(inputs)
                    } else {
                        gives.map(|gives| &case.outputs[gives])
                    };
                    if !same_types(taken, inputs)
                        || given.is_some_and(|given| !same_types(yields, given))
                    {
                        judgement.faults.push(Fault::Signature(index));
                    }
                }
                _ => {}
            }
        }
    }
}
