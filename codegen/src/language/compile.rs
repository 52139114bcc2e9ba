//! Resolves the names in an expression, checks its sorts, and writes out its conversions.

use super::arguments::arguments;
use super::{
    BinaryOp, CONTEXT, Checked, Expression, FUNCTIONS, Form, Meaning, Mistake, Node, Piece, Scope,
    Signature, Sort, Syntax, Template, Typed,
};
use crate::diagnostic::Diagnostics;
use crate::model::{
    Arithmetic, Branches, Expr, Fact, Function, Local, Logic, Message, Model, OfList, OfNumber,
    OfTensors, OfTruth, OfType, Part,
};
use crate::source::Span;
use crate::syntax::Spanned;

/// Compiles expressions in one scope, and reports the first mistake in each.
pub struct Compiler<'a> {
    pub model: &'a Model,
    pub scope: &'a Scope,
    pub diagnostics: &'a mut Diagnostics,
}

impl Compiler<'_> {
    /// Compiles `written`, which must be of sort `wanted` if that is given.
    pub fn expression(
        &mut self,
        written: &Spanned<Expression>,
        wanted: Option<Sort>,
    ) -> Option<Typed> {
        let compiled = self.compile(written.get_ref()).and_then(|typed| match wanted {
            Some(sort) => Ok(sort.of(typed.into_sort(sort)?)),
            None => Ok(typed),
        });
        self.report(compiled, written.span())
    }

    pub fn message(&mut self, written: &Spanned<Template>) -> Option<Message> {
        let parts = match &written.get_ref().pieces {
            Ok(pieces) => pieces.iter().map(|piece| self.part(piece)).collect(),
            Err(mistake) => Err(mistake.clone()),
        };
        self.report(parts, written.span())
    }

    fn compile(&self, expression: &Expression) -> Checked {
        let tree = (*expression.tree).as_ref().map_err(Mistake::clone)?;
        Lowering { model: self.model, scope: self.scope, parameters: Vec::new() }.lower(tree)
    }

    fn part(&self, piece: &Piece) -> Checked<Part> {
        let (expression, place) = match piece {
            Piece::Text(text) => return Ok(Part::Text(text.clone())),
            Piece::Value(expression, place) => (expression, place),
        };
        let shown = self.compile(expression).and_then(|typed| {
            Ok(typed.shown().ok_or("a graph cannot be shown; show its `inputs` or `outputs`")?)
        });
        shown.map_err(|mistake| {
            let span = mistake.span.map(|span| place.start + span.start..place.start + span.end);
            Mistake { span, ..mistake }.or_at(place.clone())
        })
    }

    /// `string` is the place of the TOML string that was compiled.
    fn report<T>(&mut self, compiled: Checked<T>, string: Span) -> Option<T> {
        let report = |Mistake { message, span, unknown }| {
            let error = self.diagnostics.error(string, message).within(span);
            if let Some((name, known)) = unknown {
                error.suggest(&name, known.iter().map(String::as_str));
            }
        };
        compiled.map_err(report).ok()
    }
}

struct Lowering<'a> {
    model: &'a Model,
    scope: &'a Scope,
    /// Those of the enclosing closures, the innermost last.
    parameters: Vec<(Local, Sort)>,
}

impl Lowering<'_> {
    /// A mistake that has no place of its own is at `node`.
    fn lower(&mut self, node: &Node) -> Checked {
        self.syntax(node).map_err(|mistake| mistake.or_at(node.span.clone()))
    }

    fn lower_as(&mut self, node: &Node, sort: Sort) -> Checked<Expr> {
        convert(self.lower(node)?, sort, node)
    }

    fn syntax(&mut self, node: &Node) -> Checked {
        Ok(match &node.syntax {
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
            Syntax::Binary(op, left, right) => self.binary(*op, left, right)?,
            Syntax::Range(Some(start), Some(end)) => {
                let [start, end] = self.both(start, end, Sort::Number)?;
                Sort::List.of(start.call(OfNumber::Until, [end]))
            }
            Syntax::Range(..) => {
                return Err("only a slice may leave out an end of its range".into());
            }
            Syntax::Index(base, index) => self.index(base, index)?,
            Syntax::Field(neighbour, name) => self.field(neighbour, name, node.span.clone())?,
            Syntax::Array(items) => {
                let items = items.iter().map(|item| self.lower_as(item, Sort::Number));
                Sort::List.of(Expr::Array(items.collect::<Checked<_>>()?))
            }
            Syntax::If(parts) => self.choice(parts)?,
            Syntax::Call(name, arguments) => self.call(name, arguments, node.span.clone())?,
            Syntax::Closure(..) => return Err("a closure can only be a function's argument".into()),
        })
    }

    fn both(&mut self, left: &Node, right: &Node, sort: Sort) -> Checked<[Expr; 2]> {
        Ok([self.lower_as(left, sort)?, self.lower_as(right, sort)?])
    }

    fn name(&self, name: &str) -> Checked {
        if let Some((local, sort)) = self.parameters.iter().rfind(|(local, _)| local.name == name) {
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
        if let Some((_, fact, sort)) = CONTEXT.iter().find(|(known, ..)| *known == name) {
            return Ok(sort.of(Expr::Fact(*fact)));
        }
        let locals = self.parameters.iter().map(|(local, _)| &local.name).chain(self.scope.names());
        let known =
            locals.chain(&self.model.limits).chain(self.model.types.iter().map(|ty| &ty.name));
        Err(Mistake::unknown("name", name, known))
    }

    fn binary(&mut self, op: BinaryOp, left: &Node, right: &Node) -> Checked {
        enum Kind {
            Logic(Logic),
            Comparison(OfNumber),
            Arithmetic(Arithmetic),
        }
        let kind = match op {
            BinaryOp::Equal => return Ok(Sort::Truth.of(self.equality(left, right)?)),
            BinaryOp::Unequal => {
                return Ok(Sort::Truth.of(Expr::Not(Box::new(self.equality(left, right)?))));
            }
            BinaryOp::And => Kind::Logic(Logic::And),
            BinaryOp::Or => Kind::Logic(Logic::Or),
            BinaryOp::Below => Kind::Comparison(OfNumber::Below),
            BinaryOp::AtMost => Kind::Comparison(OfNumber::AtMost),
            BinaryOp::Above => Kind::Comparison(OfNumber::Above),
            BinaryOp::AtLeast => Kind::Comparison(OfNumber::AtLeast),
            BinaryOp::Add => Kind::Arithmetic(Arithmetic::Add),
            BinaryOp::Sub => Kind::Arithmetic(Arithmetic::Sub),
            BinaryOp::Mul => Kind::Arithmetic(Arithmetic::Mul),
            BinaryOp::Div => Kind::Arithmetic(Arithmetic::Div),
            BinaryOp::Rem => Kind::Arithmetic(Arithmetic::Rem),
        };
        let sort = if matches!(kind, Kind::Logic(_)) { Sort::Truth } else { Sort::Number };
        let [left, right] = self.both(left, right, sort)?;
        Ok(match kind {
            Kind::Logic(logic) => sort.of(Expr::Logic(logic, left.into(), right.into())),
            Kind::Comparison(comparison) => Sort::Truth.of(left.call(comparison, [right])),
            Kind::Arithmetic(op) => sort.of(Expr::Arithmetic(op, left.into(), right.into())),
        })
    }

    fn equality(&mut self, left: &Node, right: &Node) -> Checked<Expr> {
        let left = self.lower(left)?;
        if let (Sort::Enum(id), Syntax::Name(name)) = (left.sort, &right.syntax) {
            let values = self.model[id].values.iter().map(|value| &value.name);
            if values.clone().any(|value| value == name) {
                return Ok(Expr::Is(Box::new(left.expr), name.clone()));
            }
            let unknown = |_| Mistake::unknown("value", name, values).or_at(right.span.clone());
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

    fn index(&mut self, base: &Node, index: &Node) -> Checked {
        if let Syntax::Range(start, end) = &index.syntax {
            let list = self.lower_as(base, Sort::List)?;
            let mut bound = |node: &Node| self.lower_as(node, Sort::Number);
            let start = start.as_deref().map_or(Ok(Expr::Int(0)), &mut bound)?;
            return Ok(Sort::List.of(match end {
                Some(end) => list.call(OfList::Slice, [start, bound(end)?]),
                None => list.call(OfList::Skip, [start]),
            }));
        }
        let (items, position) = (self.lower(base)?, self.lower_as(index, Sort::Number)?);
        Ok(match items.sort {
            Sort::Tensors => {
                Sort::Tensor(Form::Tensor).of(items.expr.call(OfTensors::At, [position]))
            }
            _ => Sort::Number.of(convert(items, Sort::List, base)?.call(OfList::At, [position])),
        })
    }

    fn choice(&mut self, [condition, then, otherwise]: &[Node; 3]) -> Checked {
        let (condition, first) = (self.lower_as(condition, Sort::Truth)?, self.lower(then)?);
        let (sort, branches) = match first.sort {
            Sort::Truth => (Sort::Truth, Branches::Truths),
            sort if sort.converts_to(Sort::List) => (Sort::List, Branches::Lists),
            _ => (Sort::Number, Branches::Numbers),
        };
        let parts = [condition, convert(first, sort, then)?, self.lower_as(otherwise, sort)?];
        Ok(sort.of(Expr::If(branches, Box::new(parts))))
    }

    fn call(&mut self, name: &str, arguments: &[Node], span: Span) -> Checked {
        let overloads = FUNCTIONS.iter().filter(|function| function.name == name);
        if overloads.clone().next().is_none() {
            let known = FUNCTIONS.iter().map(|function| function.name);
            return Err(Mistake::unknown("function", name, known)
                .or_at(span.start..span.start + name.len()));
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
                receiver.call(function, rest.collect::<Checked<Vec<Expr>>>()?)
            }
            Meaning::Each(each, gives) => {
                let item =
                    if *sort == Sort::Tensors { Sort::Tensor(Form::Tensor) } else { Sort::Number };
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

    fn operator(&self, node: &Node) -> Checked<usize> {
        let Some(name) = node.as_name() else {
            return Err(Mistake::at(node.span.clone(), "expected the name of an operator"));
        };
        let operators = self.model.operators.iter();
        let found = operators
            .clone()
            .position(|one| one.name == name || one.formerly.iter().any(|old| old == name));
        let known = operators.map(|operator| &operator.name);
        found.ok_or_else(|| Mistake::unknown("operator", name, known).or_at(node.span.clone()))
    }

    fn field(&mut self, neighbour: &Node, name: &str, span: Span) -> Checked {
        let Typed { expr: Expr::Local(local), sort: Sort::Operation(operator) } =
            self.lower(neighbour)?
        else {
            return Err(
                "only a neighbour, as in `users(output, OPERATOR, |next| ...)`, has fields".into(),
            );
        };
        let mut fields =
            arguments(&self.model.operators[operator], |fact| Expr::Of(local.clone(), fact));
        fields.remove(name).ok_or_else(|| {
            Mistake::unknown("argument", name, fields.keys()).or_at(span.end - name.len()..span.end)
        })
    }

    fn parameter(&self, name: &str) -> Local {
        Local { slot: self.scope.first_free_slot() + self.parameters.len(), name: name.to_owned() }
    }

    fn closure(&mut self, node: &Node, takes: Sort, gives: Sort) -> Checked<(Local, Expr)> {
        let Syntax::Closure(name, body) = &node.syntax else {
            let message = "expected a closure of one parameter, as in `|x| x >= 1`";
            return Err(Mistake::at(node.span.clone(), message));
        };
        // The emitter escapes a keyword of Rust with a final `_`.
        if name.ends_with('_') {
            return Err(Mistake::at(node.span.clone(), "a parameter's name cannot end in `_`"));
        }
        let local = self.parameter(name);
        self.parameters.push((local.clone(), takes));
        let body = self.lower_as(body, gives);
        self.parameters.pop();
        Ok((local, body?))
    }
}

fn convert(value: Typed, sort: Sort, node: &Node) -> Checked<Expr> {
    value.into_sort(sort).map_err(|mistake| mistake.or_at(node.span.clone()))
}
