//! One use of an operator, with every type, size and constant spelled out.

use super::{ArgumentType, Arity, AttributeKind, Model, Operator, Role, Row, TypeId};

#[derive(Clone, PartialEq)]
pub struct Case {
    /// One for each of the operator's variables.
    pub types: Vec<Option<TypeId>>,
    /// The tensors of each input. One that is no list has one.
    pub inputs: Vec<Vec<Tensor>>,
    pub attributes: Vec<Setting>,
    pub outputs: Vec<Vec<Tensor>>,
    /// How many more copies of the operation stand in its first graph.
    pub nesting: usize,
}

/// The value of an attribute.
#[derive(Clone, PartialEq)]
pub enum Setting {
    /// Left out, or the type of a variable.
    Absent,
    Flag(bool),
    /// A string, or the name of an enum's value.
    Word(String),
    /// A number is a tensor of rank 0.
    Tensor(Tensor),
    Graph {
        takes: Vec<Tensor>,
        yields: Vec<Tensor>,
    },
}

/// A tensor, or a shape, whose one dimension is its length.
#[derive(Clone, PartialEq)]
pub struct Tensor {
    pub element: TypeId,
    /// `None` is `?`.
    pub dims: Vec<Option<i64>>,
    /// For a constant, every value or one for all.
    pub values: Option<Vec<Number>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Int(i64),
    Float(f64),
}

/// Where a case keeps a list of tensors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Input(usize),
    Attribute(usize),
    Output(usize),
    Takes(usize),
    Yields(usize),
}

impl Number {
    pub fn float(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

impl Tensor {
    pub fn count(&self) -> Option<i64> {
        self.dims.iter().try_fold(1i64, |count, size| count.checked_mul((*size)?))
    }

    pub fn has_type_of(&self, other: &Self) -> bool {
        self.element == other.element && self.dims == other.dims
    }

    /// Gives it other dimensions, and keeps a constant constant.
    pub fn resize(&mut self, dims: Vec<Option<i64>>) {
        self.dims = dims;
        let count = self.count();
        if let Some(values) = &mut self.values
            && count != Some(values.len() as i64)
        {
            values.resize(1, Number::Int(1));
        }
    }
}

impl Case {
    pub fn tensors(&self, holder: Holder) -> &[Tensor] {
        match holder {
            Holder::Input(index) => &self.inputs[index],
            Holder::Output(index) => &self.outputs[index],
            Holder::Attribute(index) | Holder::Takes(index) | Holder::Yields(index) => {
                match (&self.attributes[index], holder) {
                    (Setting::Tensor(tensor), _) => std::slice::from_ref(tensor),
                    (Setting::Graph { takes, .. }, Holder::Takes(_)) => takes,
                    (Setting::Graph { yields, .. }, Holder::Yields(_)) => yields,
                    _ => &[],
                }
            }
        }
    }

    /// The tensors of an argument; none of a graph.
    pub fn tensors_mut(&mut self, holder: Holder) -> &mut [Tensor] {
        match holder {
            Holder::Input(index) => &mut self.inputs[index],
            Holder::Output(index) => &mut self.outputs[index],
            Holder::Attribute(index) => match &mut self.attributes[index] {
                Setting::Tensor(tensor) => std::slice::from_mut(tensor),
                _ => &mut [],
            },
            Holder::Takes(_) | Holder::Yields(_) => &mut [],
        }
    }

    /// Each tensor of an argument, with its place.
    pub fn arguments(&self) -> impl Iterator<Item = (Holder, usize, &Tensor)> {
        let holders = (0..self.inputs.len())
            .map(Holder::Input)
            .chain((0..self.attributes.len()).map(Holder::Attribute))
            .chain((0..self.outputs.len()).map(Holder::Output));
        holders.flat_map(|holder| {
            self.tensors(holder).iter().enumerate().map(move |(item, one)| (holder, item, one))
        })
    }

    /// Sets a variable, those derived from it, and every tensor that has one of them.
    pub fn set_type(&mut self, model: &Model, operator: &Operator, variable: usize, ty: TypeId) {
        self.types[variable] = Some(ty);
        let places = Vec::from_iter(self.arguments().map(|(holder, item, _)| (holder, item)));
        for (holder, item) in places {
            if operator.type_at(holder, item) == ArgumentType::Variable(variable) {
                self.tensors_mut(holder)[item].element = ty;
            }
        }
        for (index, derived) in operator.variables.iter().enumerate() {
            if derived.role == Role::ElementOf(variable) {
                self.set_type(model, operator, index, model.element_of(ty));
            }
        }
    }

    /// This case on the types of `row`, with scales just where the row has them.
    pub fn on_row(&self, model: &Model, operator: &Operator, row: &Row) -> Self {
        let mut case = self.clone();
        let arguments = operator.inputs.iter().chain(&operator.outputs);
        for (argument, tensors) in arguments.zip(case.inputs.iter_mut().chain(&mut case.outputs)) {
            if let (Arity::WithScale(scale), Some(first)) = (argument.arity, tensors.first()) {
                let is_scaled = row.types.get(scale).is_some_and(Option::is_some);
                tensors.resize(1 + usize::from(is_scaled), first.clone());
            }
        }
        for (variable, ty) in row.types.iter().enumerate() {
            match ty {
                Some(ty) => case.set_type(model, operator, variable, *ty),
                None => case.types[variable] = None,
            }
        }
        case
    }
}

impl Operator {
    /// The type that a tensor of a case is declared to have.
    pub fn type_at(&self, holder: Holder, item: usize) -> ArgumentType {
        let argument = match holder {
            Holder::Input(index) => &self.inputs[index],
            Holder::Output(index) => &self.outputs[index],
            Holder::Attribute(index) | Holder::Takes(index) | Holder::Yields(index) => {
                return match self.attributes[index].kind {
                    AttributeKind::Number(ty) | AttributeKind::Tensor(ty, _) => ty,
                    _ => ArgumentType::Any,
                };
            }
        };
        match argument.arity {
            Arity::WithScale(scale) if item > 0 => ArgumentType::Variable(scale),
            _ => argument.ty,
        }
    }

    pub fn name_at(&self, holder: Holder) -> &str {
        match holder {
            Holder::Input(index) => &self.inputs[index].name,
            Holder::Output(index) => &self.outputs[index].name,
            Holder::Attribute(index) | Holder::Takes(index) | Holder::Yields(index) => {
                &self.attributes[index].name
            }
        }
    }
}
