//! Resolves the names in an expression and checks its sorts.

use super::arguments::arguments;
use super::functions::{self, FUNCTIONS, Meaning, Signature};
use super::parse::{Node, Syntax, Token};
use super::{Compiled, Form, Mistake, Scope, Sort, Typed};
use crate::model::{
    Arithmetic, Branches, Expr, Fact, Function, Local, Logic, Model, OfList, OfNumber, OfTensors,
    OfTruth, OfType,
};

pub struct Lowering<'a> {
    pub model: &'a Model,
    pub scope: &'a Scope,
    /// Those of the enclosing closures.
    pub parameters: Vec<(Local, Sort)>,
}

impl Lowering<'_> {
    /// A mistake that has no place of its own is at `node`.
    pub fn lower(&mut self, node: &Node<'_>) -> Compiled {
        self.syntax(&node.syntax).map_err(|mistake| mistake.or_at(&node.span))
    }

    pub fn lower_as(&mut self, node: &Node<'_>, sort: Sort) -> Compiled<Expr> {
        convert(self.lower(node)?, sort, node)
    }

    fn syntax(&mut self, syntax: &Syntax<'_>) -> Compiled {
        Ok(match syntax {
            Syntax::Int(value) => Sort::Number.of(Expr::Int(*value)),
            Syntax::Truth(value) => Sort::Truth.of(Expr::Truth(*value)),
            Syntax::Name(name) => self.name(name)?,
            Syntax::Not(inner) => {
                Sort::Truth.of(Expr::Not(Box::new(self.lower_as(inner, Sort::Truth)?)))
            }
            Syntax::Negative(inner) => {
                Sort::Number.of(match self.lower_as(inner, Sort::Number)? {
                    Expr::Int(value) => Expr::Int(-value),
                    value => {
                        Expr::Arithmetic(Arithmetic::Sub, Box::new(Expr::Int(0)), Box::new(value))
                    }
                })
            }
            Syntax::Binary(sign, left, right) => self.binary(sign.text, left, right)?,
            Syntax::Range(Some(start), Some(end)) => {
                let [start, end] = self.both(start, end, Sort::Number)?;
                Sort::List.of(start.call(OfNumber::Until, [end]))
            }
            Syntax::Range(..) => {
                return Err("only a slice may leave out an end of its range".into());
            }
            Syntax::Index(base, index) => self.index(base, index)?,
            Syntax::Field(neighbour, name) => self.field(neighbour, *name)?,
            Syntax::Array(items) => {
                let items = items.iter().map(|item| self.lower_as(item, Sort::Number));
                Sort::List.of(Expr::Array(items.collect::<Compiled<_>>()?))
            }
            Syntax::If(parts) => self.choice(parts)?,
            Syntax::Call(name, arguments) => self.call(*name, arguments)?,
            Syntax::Closure(..) => return Err("a closure can only be a function's argument".into()),
        })
    }

    fn both(&mut self, left: &Node<'_>, right: &Node<'_>, sort: Sort) -> Compiled<[Expr; 2]> {
        Ok([self.lower_as(left, sort)?, self.lower_as(right, sort)?])
    }

    fn name(&self, name: &str) -> Compiled {
        if let Some((local, sort)) = self.parameters.iter().find(|(local, _)| local.name == name) {
            return Ok(sort.of(Expr::Local(local.clone())));
        }
        if let Some(symbol) = self.scope.get(name) {
            return Ok(symbol);
        }
        if let Some(index) = self.model.limits.iter().position(|limit| limit == name) {
            return Ok(Sort::Number.of(Expr::Fact(Fact::Limit(index))));
        }
        if let Some(id) = self.model.type_named(name) {
            return Ok(Sort::Type.of(Expr::Type(id)));
        }
        if let Some((_, fact, sort)) = functions::CONTEXT.iter().find(|(known, ..)| *known == name)
        {
            return Ok(sort.of(Expr::Fact(*fact)));
        }
        let locals = self.parameters.iter().map(|(local, _)| &local.name).chain(self.scope.names());
        let known =
            locals.chain(&self.model.limits).chain(self.model.types.iter().map(|ty| &ty.name));
        Err(Mistake::unknown("name", name, known))
    }

    fn binary(&mut self, sign: &str, left: &Node<'_>, right: &Node<'_>) -> Compiled {
        enum Operator {
            Logic(Logic),
            Comparison(OfNumber),
            Arithmetic(Arithmetic),
        }
        let operator = match sign {
            "==" => return Ok(Sort::Truth.of(self.equality(left, right)?)),
            "!=" => return Ok(Sort::Truth.of(Expr::Not(Box::new(self.equality(left, right)?)))),
            "&&" => Operator::Logic(Logic::And),
            "||" => Operator::Logic(Logic::Or),
            "<" => Operator::Comparison(OfNumber::Below),
            "<=" => Operator::Comparison(OfNumber::AtMost),
            ">" => Operator::Comparison(OfNumber::Above),
            ">=" => Operator::Comparison(OfNumber::AtLeast),
            "+" => Operator::Arithmetic(Arithmetic::Add),
            "-" => Operator::Arithmetic(Arithmetic::Sub),
            "*" => Operator::Arithmetic(Arithmetic::Mul),
            "/" => Operator::Arithmetic(Arithmetic::Div),
            _ => Operator::Arithmetic(Arithmetic::Rem),
        };
        let sort = if matches!(operator, Operator::Logic(_)) { Sort::Truth } else { Sort::Number };
        let [left, right] = self.both(left, right, sort)?;
        Ok(match operator {
            Operator::Logic(logic) => sort.of(Expr::Logic(logic, left.into(), right.into())),
            Operator::Comparison(comparison) => Sort::Truth.of(left.call(comparison, [right])),
            Operator::Arithmetic(sign) => {
                sort.of(Expr::Arithmetic(sign, left.into(), right.into()))
            }
        })
    }

    fn equality(&mut self, left: &Node<'_>, right: &Node<'_>) -> Compiled<Expr> {
        let left = self.lower(left)?;
        if let (Sort::Enum(id), Syntax::Name(name)) = (left.sort, &right.syntax) {
            let values = self.model[id].values.iter().map(|value| &value.name);
            if values.clone().any(|value| value == name) {
                return Ok(Expr::Is(Box::new(left.expr), (*name).to_owned()));
            }
            let unknown = |_| Mistake::unknown("value", name, values).or_at(&right.span);
            self.name(name).map_err(unknown)?;
        }
        let right = self.lower(right)?;
        let tests: [(Sort, Function); 4] = [
            (Sort::Number, OfNumber::Is.into()),
            (Sort::Truth, OfTruth::Is.into()),
            (Sort::Type, OfType::Is.into()),
            (Sort::List, OfList::Is.into()),
        ];
        let (common, test) = tests
            .into_iter()
            .find(|(sort, _)| left.sort.converts_to(*sort) && right.sort.converts_to(*sort))
            .ok_or_else(|| format!("cannot compare {} with {}", left.sort, right.sort))?;
        Ok(left.into_sort(common)?.call(test, [right.into_sort(common)?]))
    }

    fn index(&mut self, base: &Node<'_>, index: &Node<'_>) -> Compiled {
        if let Syntax::Range(start, end) = &index.syntax {
            let list = self.lower_as(base, Sort::List)?;
            let mut bound = |node: &Node<'_>| self.lower_as(node, Sort::Number);
            let start = start.as_deref().map_or(Ok(Expr::Int(0)), &mut bound)?;
            return Ok(Sort::List.of(match end {
                Some(end) => list.call(OfList::Slice, [start, bound(end)?]),
                None => list.call(OfList::Skip, [start]),
            }));
        }
        let (items, position) = (self.lower(base)?, self.lower_as(index, Sort::Number)?);
        Ok(match items.sort {
            Sort::Operands => {
                Sort::Operand(Form::Tensor).of(items.expr.call(OfTensors::At, [position]))
            }
            _ => Sort::Number.of(convert(items, Sort::List, base)?.call(OfList::At, [position])),
        })
    }

    fn choice(&mut self, [condition, then, otherwise]: &[Node<'_>; 3]) -> Compiled {
        let (condition, first) = (self.lower_as(condition, Sort::Truth)?, self.lower(then)?);
        let (sort, branches) = match first.sort {
            Sort::Truth => (Sort::Truth, Branches::Truths),
            sort if sort.converts_to(Sort::List) => (Sort::List, Branches::Lists),
            _ => (Sort::Number, Branches::Numbers),
        };
        let parts = [condition, convert(first, sort, then)?, self.lower_as(otherwise, sort)?];
        Ok(sort.of(Expr::If(branches, Box::new(parts))))
    }

    fn call(&mut self, name: Token<'_>, arguments: &[Node<'_>]) -> Compiled {
        let overloads = FUNCTIONS.iter().filter(|function| function.name == name.text);
        if overloads.clone().next().is_none() {
            let known = FUNCTIONS.iter().map(|function| function.name);
            return Err(Mistake::unknown("function", name.text, known).or_at(&name.span()));
        }
        let misuse = || {
            let forms = Vec::from_iter(overloads.clone().map(|function| format!("`{function}`")));
            format!("expected {}", forms.join(" or "))
        };
        let mut candidates = overloads.clone().filter(|function| function.takes(arguments.len()));
        let (first, rest) = arguments
            .split_first()
            .filter(|_| candidates.clone().next().is_some())
            .ok_or_else(misuse)?;
        let receiver = self.lower(first)?;
        let Some(Signature { receiver: sort, meaning, result, .. }) =
            candidates.find(|function| receiver.sort.converts_to(function.receiver))
        else {
            let message = format!("{}, but it is given {} first", misuse(), receiver.sort);
            return Err(Mistake::at(first.span.clone(), message));
        };
        let receiver = receiver.into_sort(*sort)?;
        Ok(result.of(match *meaning {
            Meaning::Call(function, parameters) => {
                let rest =
                    rest.iter().zip(parameters).map(|(node, sort)| self.lower_as(node, *sort));
                receiver.call(function, rest.collect::<Compiled<Vec<Expr>>>()?)
            }
            Meaning::Each(each, gives) => {
                let item = if *sort == Sort::Operands {
                    Sort::Operand(Form::Tensor)
                } else {
                    Sort::Number
                };
                let (parameter, body) = self.closure(&rest[0], item, gives)?;
                Expr::Each(each, Box::new(receiver), parameter, Box::new(body))
            }
            Meaning::Neighbours(relation) => {
                let operator = self.operator(&rest[0])?;
                let (parameter, body) = match rest.get(1) {
                    Some(test) => self.closure(test, Sort::Operation(operator), Sort::Truth)?,
                    None => (self.parameter("_"), Expr::Truth(true)),
                };
                let name = self.model.operators[operator].name.clone();
                Expr::Neighbours(relation, Box::new(receiver), name, parameter, Box::new(body))
            }
        }))
    }

    fn operator(&self, node: &Node<'_>) -> Compiled<usize> {
        let Syntax::Name(name) = node.syntax else {
            return Err(Mistake::at(node.span.clone(), "expected the name of an operator"));
        };
        let operators = self.model.operators.iter();
        let found = operators
            .clone()
            .position(|one| one.name == name || one.formerly.iter().any(|old| old == name));
        let known = operators.map(|operator| &operator.name);
        found.ok_or_else(|| Mistake::unknown("operator", name, known).or_at(&node.span))
    }

    fn field(&mut self, neighbour: &Node<'_>, name: Token<'_>) -> Compiled {
        let Typed { expr: Expr::Local(local), sort: Sort::Operation(operator) } =
            self.lower(neighbour)?
        else {
            return Err(
                "only a neighbour, as in `users(output, OPERATOR, |next| ...)`, has fields".into(),
            );
        };
        let mut fields =
            arguments(&self.model.operators[operator], |fact| Expr::Of(local.clone(), fact));
        fields.remove(name.text).ok_or_else(|| {
            Mistake::unknown("argument", name.text, fields.keys()).or_at(&name.span())
        })
    }

    fn parameter(&self, name: &str) -> Local {
        Local { slot: self.scope.names().len() + self.parameters.len(), name: name.to_owned() }
    }

    fn closure(&mut self, node: &Node<'_>, takes: Sort, gives: Sort) -> Compiled<(Local, Expr)> {
        let Syntax::Closure(parameter, body) = &node.syntax else {
            let message = "expected a closure of one parameter, as in `|x| x >= 1`";
            return Err(Mistake::at(node.span.clone(), message));
        };
        let name = parameter.text;
        let is_context =
            |expr: &Expr| matches!(expr, Expr::Fact(fact) if !matches!(fact, Fact::Limit(_)));
        if self.name(name).is_ok_and(|known| !is_context(&known.expr)) || name.ends_with('_') {
            return Err(Mistake::at(parameter.span(), format!("the name `{name}` is taken")));
        }
        let local = self.parameter(name);
        self.parameters.push((local.clone(), takes));
        let body = self.lower_as(body, gives);
        self.parameters.pop();
        Ok((local, body?))
    }
}

fn convert(value: Typed, sort: Sort, node: &Node<'_>) -> Compiled<Expr> {
    value.into_sort(sort).map_err(|mistake| mistake.or_at(&node.span))
}
