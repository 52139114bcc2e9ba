//! What the search can vary in a case. Each parameter is read and set as one integer, so that the
//! search can step and bisect without knowing what it changes.

use crate::check::MOST_REPEATS;
use crate::model::{
    ArgumentType, Arity, AttributeKind, Case, Holder, Number, Rank, Role, Setting, TypeClass,
    TypeId,
};
use crate::oracle::{Oracle, resize};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parameter {
    /// A size: the argument, the tensor's position in it, and the axis.
    Dimension(Holder, usize, usize),
    /// One value of a list of integers: the argument, the list's position in it, and the index.
    Element(Holder, usize, usize),
    /// Every value of a tensor, which becomes a constant.
    Fill(Holder, usize),
    /// A flag, or the position of an enum's value.
    Choice(usize),
    /// A type variable that no row gives.
    FreeType(usize),
    /// The rank of one argument or, for `None`, of all that have no fixed rank.
    Rank(Option<Holder>),
    /// How many tensors an argument that is a list has.
    Count(Holder),
    /// How deep the operation is nested in its own graph.
    Nesting,
}

impl Parameter {
    pub fn all(oracle: &Oracle<'_>, case: &Case) -> Vec<Self> {
        let (operator, mut parameters) = (oracle.operator, Vec::new());
        for (index, attribute) in operator.attributes.iter().enumerate() {
            match attribute.kind {
                AttributeKind::Bool | AttributeKind::Enum(_) => {
                    parameters.push(Self::Choice(index))
                }
                AttributeKind::Graph { .. } if !parameters.contains(&Self::Nesting) => {
                    parameters.push(Self::Nesting)
                }
                _ => {}
            }
        }
        let free = operator.variables.iter().enumerate().filter(|(_, one)| one.role == Role::Free);
        parameters.extend(free.map(|(index, _)| Self::FreeType(index)));
        // Only the first two tensors of a list are varied, to keep the search small.
        for (holder, item, tensor) in case.arguments().filter(|(_, item, _)| *item < 2) {
            let is_list = oracle.is_list(case, holder, item);
            let is_output = matches!(holder, Holder::Output(_));
            if let Holder::Output(index) = holder
                && (is_list
                    || !operator.outputs[index].shapes.is_empty() && !case.inputs.is_empty())
            {
                continue;
            }
            let length = tensor.values.as_ref().filter(|_| is_list).map_or(0, Vec::len);
            parameters.extend((0..length.min(8)).map(|index| Self::Element(holder, item, index)));
            let has_literals = !matches!(
                oracle.model[tensor.element].class,
                TypeClass::Opaque | TypeClass::BlockScaled
            );
            if !is_output && has_literals && operator.type_at(holder, item) != ArgumentType::Any {
                parameters.push(Self::Fill(holder, item));
            }
            let axes = (0..tensor.dims.len()).rev().take(8);
            parameters.extend(axes.map(|axis| Self::Dimension(holder, item, axis)));
        }
        let ranked = Self::ranked(oracle, case);
        parameters.extend((!ranked.is_empty()).then_some(Self::Rank(None)));
        parameters.extend(ranked.into_iter().map(|holder| Self::Rank(Some(holder))));
        let inputs = operator.inputs.iter().zip((0..).map(Holder::Input));
        let arguments = inputs.chain(operator.outputs.iter().zip((0..).map(Holder::Output)));
        parameters.extend(
            arguments.filter(|(one, _)| one.arity != Arity::One).map(|(_, at)| Self::Count(at)),
        );
        parameters
    }

    /// The arguments whose rank is free to choose.
    fn ranked(oracle: &Oracle<'_>, case: &Case) -> Vec<Holder> {
        let operator = oracle.operator;
        let inputs = operator.inputs.iter().zip((0..).map(Holder::Input));
        let outputs = operator.outputs.iter().zip((0..).map(Holder::Output));
        let outputs = outputs.filter(|(output, _)| output.shapes.is_empty());
        let tensors = inputs.chain(outputs).filter(|(one, _)| one.ty != ArgumentType::Shape);
        let attributes = operator.attributes.iter().zip((0..).map(Holder::Attribute));
        let attributes = attributes.filter_map(|(one, holder)| match one.kind {
            AttributeKind::Tensor(ArgumentType::Variable(_), rank) => Some((rank, holder)),
            _ => None,
        });
        let all = tensors.map(|(one, holder)| (one.rank, holder)).chain(attributes);
        all.filter(|(rank, at)| !matches!(rank, Rank::Exactly(_)) && !case.tensors(*at).is_empty())
            .map(|(_, holder)| holder)
            .collect()
    }

    /// Whether its settings are numbers that can be bisected, and not unordered choices.
    pub fn is_ordered(self) -> bool {
        !matches!(self, Self::Choice(_) | Self::FreeType(_))
    }

    /// The least and the greatest setting that can be written.
    pub fn range(self, oracle: &Oracle<'_>, case: &Case) -> (i64, i64) {
        let model = oracle.model;
        match self {
            Self::Dimension(holder, item, _) if oracle.is_list(case, holder, item) => (0, 128),
            Self::Dimension(..) => (1, 1 << oracle.limit("MAX_LOG2_SIZE").clamp(0, 40)),
            Self::Element(holder, item, _) | Self::Fill(holder, item) => {
                let element = &model[case.tensors(holder)[item].element];
                match element.class {
                    TypeClass::Integer | TypeClass::Shape => {
                        let most = i64::MAX >> (64 - element.bits.min(32));
                        (-most - 1, most)
                    }
                    TypeClass::Float => (-2, 2),
                    _ => (0, 1),
                }
            }
            Self::Choice(index) => match oracle.operator.attributes[index].kind {
                AttributeKind::Enum(id) => (0, model[id].values.len() as i64 - 1),
                _ => (0, 1),
            },
            Self::FreeType(_) => (0, model.types.len() as i64 - 1),
            Self::Rank(_) => (0, oracle.limit("MAX_RANK").clamp(0, 64) + 1),
            Self::Count(holder) => {
                let arity = match holder {
                    Holder::Input(index) => oracle.operator.inputs[index].arity,
                    Holder::Output(index) => oracle.operator.outputs[index].arity,
                    _ => Arity::One,
                };
                if arity == Arity::List { (0, MOST_REPEATS as i64) } else { (1, 2) }
            }
            Self::Nesting => (0, 64),
        }
    }

    /// `None` where the case has no one number for it.
    pub fn get(self, oracle: &Oracle<'_>, case: &Case) -> Option<i64> {
        let value = |holder: Holder, item: usize, index: usize| match case.tensors(holder)[item]
            .values
            .as_ref()?
            .get(index)?
        {
            Number::Int(value) => Some(*value),
            Number::Float(_) => None,
        };
        match self {
            Self::Dimension(holder, item, axis) => case.tensors(holder)[item].dims[axis],
            Self::Element(holder, item, index) => value(holder, item, index),
            Self::Fill(holder, item) => value(holder, item, 0),
            Self::Choice(_) | Self::FreeType(_) => None,
            Self::Rank(holder) => {
                let holder = holder.or_else(|| Self::ranked(oracle, case).first().copied())?;
                Some(case.tensors(holder).first()?.dims.len() as i64)
            }
            Self::Count(holder) => Some(case.tensors(holder).len() as i64),
            Self::Nesting => Some(case.nesting as i64),
        }
    }

    /// `case` with this parameter at `value`, and nothing else changed.
    pub fn set(self, oracle: &Oracle<'_>, case: &Case, value: i64) -> Case {
        let (model, operator, mut case) = (oracle.model, oracle.operator, case.clone());
        match self {
            Self::Dimension(holder, item, axis) => {
                let is_list = oracle.is_list(&case, holder, item);
                let tensor = &mut case.tensors_mut(holder)[item];
                let mut dims = tensor.dims.clone();
                dims[axis] = Some(value);
                resize(tensor, dims, is_list);
            }
            Self::Element(holder, item, index) => {
                if let Some(values) = &mut case.tensors_mut(holder)[item].values {
                    values[index] = Number::Int(value);
                }
            }
            Self::Fill(holder, item) => {
                let is_list = oracle.is_list(&case, holder, item);
                let tensor = &mut case.tensors_mut(holder)[item];
                let count = tensor.count().filter(|_| is_list).unwrap_or(1);
                tensor.values = Some(vec![Number::Int(value); count as usize]);
            }
            Self::Choice(index) => {
                case.attributes[index] = match operator.attributes[index].kind {
                    AttributeKind::Enum(id) => {
                        Setting::Word(model[id].values[value as usize].name.clone())
                    }
                    _ => Setting::Flag(value != 0),
                }
            }
            Self::FreeType(variable) => {
                let ty = TypeId(value as usize);
                if matches!(model[ty].class, TypeClass::Integer | TypeClass::Float) {
                    case.set_type(model, operator, variable, ty);
                }
            }
            Self::Rank(holder) => {
                for holder in holder.map_or_else(|| Self::ranked(oracle, &case), |one| vec![one]) {
                    for tensor in case.tensors_mut(holder) {
                        let dims =
                            tensor.dims.iter().rev().copied().chain(std::iter::repeat(Some(1)));
                        let mut dims = Vec::from_iter(dims.take(value as usize));
                        dims.reverse();
                        tensor.resize(dims);
                    }
                }
            }
            Self::Count(holder @ (Holder::Input(index) | Holder::Output(index))) => {
                let side = if holder == Holder::Input(index) {
                    &mut case.inputs
                } else {
                    &mut case.outputs
                };
                if let Some(last) = side[index].last().cloned() {
                    side[index].resize(value as usize, last);
                }
            }
            Self::Count(_) => {}
            Self::Nesting => case.nesting = value as usize,
        }
        case
    }
}
