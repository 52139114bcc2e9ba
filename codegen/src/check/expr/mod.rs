//! Checks the names and sorts in an expression of the rule language, and compiles it.

mod functions;
mod message;
mod sort;

use std::collections::BTreeMap;

use functions::{FUNCTIONS, Parameter};
pub use sort::{Form, Sort, Typed};
use syn::{BinOp, Lit, UnOp};

use crate::diagnostic::Diagnostics;
use crate::model::{Arithmetic, Expr, Model};
use crate::source::Span;
use crate::syntax::Text;

/// These keep the parser's recursion, and rustc's, shallow.
const MOST_SYMBOLS: usize = 160;
const DEEPEST_NESTING: usize = 16;

/// The words of `text` that could be names: not numbers, and not functions being called.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let is_break = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let words = text.split_inclusive(is_break).filter(|word| !word.ends_with('('));
    words
        .map(move |word| word.trim_end_matches(is_break))
        .filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

/// A mistake in an expression.
struct Mistake {
    message: String,
    /// A name that is unknown, and the names that are known.
    unknown: Option<(String, Vec<String>)>,
}

impl<T: Into<String>> From<T> for Mistake {
    fn from(message: T) -> Self {
        Self { message: message.into(), unknown: None }
    }
}

type Compiled<T = Typed> = Result<T, Mistake>;

pub struct Compiler<'a> {
    pub model: &'a Model,
    /// The operator's arguments and symbols.
    pub scope: &'a BTreeMap<String, Sort>,
    pub diagnostics: &'a mut Diagnostics,
}

impl Compiler<'_> {
    /// Compiles `text`, which must be of sort `wanted` if that is given.
    pub fn expression(&mut self, text: &Text, wanted: Option<Sort>) -> Option<Typed> {
        let compiled = self.compile(text.get_ref()).and_then(|typed| match wanted {
            Some(sort) => Ok(Typed { expr: typed.into_sort(sort)?, sort }),
            None => Ok(typed),
        });
        self.report(compiled, text.span())
    }

    fn compile(&self, text: &str) -> Compiled {
        check_size(text)?;
        let parsed: syn::Expr = syn::parse_str(text)
            .map_err(|error| format!("cannot read this expression: {error}"))?;
        Lowering { model: self.model, scope: self.scope, parameters: Vec::new() }.lower(&parsed)
    }

    fn report<T>(&mut self, compiled: Compiled<T>, span: Span) -> Option<T> {
        compiled
            .map_err(|Mistake { message, unknown }| {
                let error = self.diagnostics.error(span, message);
                if let Some((name, known)) = unknown {
                    error.suggest(&name, known.iter().map(String::as_str));
                }
            })
            .ok()
    }
}

fn check_size(text: &str) -> Compiled<()> {
    if let Some(odd) = text
        .chars()
        .find(|c| !c.is_ascii_alphanumeric() && !" \t\r\n_()[]{},.+-*/%<>=!&|".contains(*c))
    {
        return Err(format!("`{}` has no meaning in an expression", odd.escape_debug()).into());
    }
    let (mut depth, mut deepest) = (0usize, 0);
    for c in text.chars() {
        depth = if "([{".contains(c) {
            depth + 1
        } else {
            depth.saturating_sub(")]}".contains(c).into())
        };
        deepest = deepest.max(depth);
    }
    let symbols = text.matches(|c: char| c.is_ascii_punctuation() && c != '_').count()
        + identifiers(text).count();
    if symbols > MOST_SYMBOLS || deepest > DEEPEST_NESTING {
        return Err(format!("an expression may have {MOST_SYMBOLS} names and signs, nested {DEEPEST_NESTING} deep; give a part a name in `[equations]`").into());
    }
    Ok(())
}

struct Lowering<'a> {
    model: &'a Model,
    scope: &'a BTreeMap<String, Sort>,
    /// Those of the enclosing closures.
    parameters: Vec<(String, Sort)>,
}

impl Lowering<'_> {
    fn lower(&mut self, expr: &syn::Expr) -> Compiled {
        match expr {
            syn::Expr::Paren(inner) => self.lower(&inner.expr),
            syn::Expr::Lit(literal) => match &literal.lit {
                Lit::Bool(value) => Ok(Sort::Truth.of(Expr::Truth(value.value))),
                Lit::Int(value) if value.suffix().is_empty() => {
                    Ok(Sort::Number.of(Expr::Int(value.base10_parse().map_err(|_| "this number needs more than 64 bits")?)))
                }
                _ => Err("a literal is an integer, `true` or `false`".into()),
            },
            syn::Expr::Path(_) => self.name(&name_of(expr).ok_or("expected a plain name")?),
            syn::Expr::Unary(unary) => match unary.op {
                UnOp::Not(_) => Ok(Sort::Truth.of(Expr::Not(Box::new(self.lower_as(&unary.expr, Sort::Truth)?)))),
                UnOp::Neg(_) => Ok(Sort::Number.of(match self.lower_as(&unary.expr, Sort::Number)? {
                    Expr::Int(value) => Expr::Int(-value),
                    value => Expr::Arithmetic(Arithmetic::Sub, Box::new(Expr::Int(0)), Box::new(value)),
                })),
                _ => Err("the prefix operators are `!` and `-`".into()),
            },
            syn::Expr::Binary(binary) => self.binary(binary),
            syn::Expr::Index(index) => {
                if let syn::Expr::Range(range @ syn::ExprRange { limits: syn::RangeLimits::HalfOpen(_), .. }) = &*index.index {
                    let list = self.lower_as(&index.expr, Sort::List)?;
                    let start = range.start.as_ref().map_or(Ok(Expr::Int(0)), |start| self.lower_as(start, Sort::Number))?;
                    return Ok(Sort::List.of(match &range.end {
                        Some(end) => list.call("slice", [start, self.lower_as(end, Sort::Number)?]),
                        None => list.call("skip", [start]),
                    }));
                }
                let (base, position) = (self.lower(&index.expr)?, self.lower_as(&index.index, Sort::Number)?);
                Ok(match base.sort {
                    Sort::Operands => Sort::Operand(Form::Tensor).of(base.expr.call("at", [position])),
                    _ => Sort::Number.of(base.into_sort(Sort::List)?.call("at", [position])),
                })
            }
            syn::Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), limits: syn::RangeLimits::HalfOpen(_), .. }) => {
                Ok(Sort::List.of(self.lower_as(start, Sort::Number)?.call("until", [self.lower_as(end, Sort::Number)?])))
            }
            syn::Expr::Array(array) => {
                let items = array.elems.iter().map(|item| self.lower_as(item, Sort::Number));
                Ok(Sort::List.of(Expr::Array(items.collect::<Compiled<_>>()?)))
            }
            syn::Expr::If(choice) => self.choice(choice),
            syn::Expr::Block(block) if block.label.is_none() => self.block(&block.block),
            syn::Expr::Call(call) => self.call(&name_of(&call.func).ok_or("expected the name of a function")?, &Vec::from_iter(&call.args)),
            syn::Expr::MethodCall(call) => Err(format!("there are no methods; write `{}(...)`", call.method).into()),
            _ => Err("the rule language has numbers, names, arithmetic, comparisons, `&&`, `||`, `!`, `if`, `a[i]`, `a..b`, `[a, b]` and its functions".into()),
        }
    }

    fn lower_as(&mut self, expr: &syn::Expr, sort: Sort) -> Compiled<Expr> {
        self.lower(expr)?.into_sort(sort)
    }

    fn name(&self, name: &str) -> Compiled {
        let parameter =
            self.parameters.iter().find(|(parameter, _)| parameter == name).map(|(_, sort)| sort);
        if let Some(sort) = parameter.or(self.scope.get(name)) {
            return Ok(sort.of(Expr::Local(name.to_owned())));
        }
        if let Some(index) = self.model.limits.iter().position(|limit| limit == name) {
            return Ok(Sort::Number.of(Expr::Fact("limit", Some(index))));
        }
        if let Some(id) = self.model.type_named(name) {
            return Ok(Sort::Type.of(Expr::Type(id)));
        }
        if let Some((fact, sort)) = functions::CONTEXT.iter().find(|(fact, _)| *fact == name) {
            return Ok(sort.of(Expr::Fact(fact, None)));
        }
        let locals = self.parameters.iter().map(|(name, _)| name).chain(self.scope.keys());
        let known =
            locals.chain(&self.model.limits).chain(self.model.types.iter().map(|ty| &ty.name));
        Err(unknown("name", name, known.cloned()))
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Compiled {
        let left = self.lower(&binary.left)?;
        let arithmetic = match binary.op {
            BinOp::Eq(_) => {
                return self.equality(left, &binary.right).map(|equal| Sort::Truth.of(equal));
            }
            BinOp::Ne(_) => {
                return self
                    .equality(left, &binary.right)
                    .map(|equal| Sort::Truth.of(Expr::Not(Box::new(equal))));
            }
            BinOp::And(_) | BinOp::Or(_) => {
                let method = if matches!(binary.op, BinOp::And(_)) { "and" } else { "or" };
                return Ok(Sort::Truth.of(left
                    .into_sort(Sort::Truth)?
                    .call(method, [self.lower_as(&binary.right, Sort::Truth)?.lazy()])));
            }
            BinOp::Lt(_) => Err("below"),
            BinOp::Le(_) => Err("at_most"),
            BinOp::Gt(_) => Err("above"),
            BinOp::Ge(_) => Err("at_least"),
            BinOp::Add(_) => Ok(Arithmetic::Add),
            BinOp::Sub(_) => Ok(Arithmetic::Sub),
            BinOp::Mul(_) => Ok(Arithmetic::Mul),
            BinOp::Div(_) => Ok(Arithmetic::Div),
            BinOp::Rem(_) => Ok(Arithmetic::Rem),
            _ => return Err("the operators are + - * / % == != < <= > >= && and ||".into()),
        };
        let (left, right) =
            (left.into_sort(Sort::Number)?, self.lower_as(&binary.right, Sort::Number)?);
        Ok(match arithmetic {
            Ok(operator) => {
                Sort::Number.of(Expr::Arithmetic(operator, Box::new(left), Box::new(right)))
            }
            Err(comparison) => Sort::Truth.of(left.call(comparison, [right])),
        })
    }

    fn equality(&mut self, left: Typed, right: &syn::Expr) -> Compiled<Expr> {
        if let (Sort::Enum(id), Some(name)) = (left.sort, name_of(right)) {
            let values = self.model[id].values.iter().map(|value| value.name.clone());
            if values.clone().any(|value| value == name) {
                return Ok(left.expr.call("is", [Expr::Name(name)]));
            }
            self.name(&name).map_err(|_| unknown("value", &name, values))?;
        }
        let right = self.lower(right)?;
        let sorts = [Sort::Number, Sort::Truth, Sort::Type, Sort::List];
        let common = sorts
            .into_iter()
            .find(|sort| left.sort.converts_to(*sort) && right.sort.converts_to(*sort));
        let common =
            common.ok_or_else(|| format!("cannot compare {} with {}", left.sort, right.sort))?;
        Ok(left.into_sort(common)?.call("is", [right.into_sort(common)?]))
    }

    fn choice(&mut self, choice: &syn::ExprIf) -> Compiled {
        let (_, otherwise) = choice.else_branch.as_ref().ok_or("`if` needs an `else`")?;
        let condition = self.lower_as(&choice.cond, Sort::Truth)?;
        let then = self.block(&choice.then_branch)?;
        if then.sort.converts_to(Sort::List) {
            let branches = [then.into_sort(Sort::List)?, self.lower_as(otherwise, Sort::List)?];
            return Ok(Sort::List.of(condition.call("pick", branches)));
        }
        let (sort, method) = if then.sort == Sort::Truth {
            (Sort::Truth, "decide")
        } else {
            (Sort::Number, "choose")
        };
        let branches = [then.into_sort(sort)?.lazy(), self.lower_as(otherwise, sort)?.lazy()];
        Ok(sort.of(condition.call(method, branches)))
    }

    fn block(&mut self, block: &syn::Block) -> Compiled {
        match &block.stmts[..] {
            [syn::Stmt::Expr(expr, None)] => self.lower(expr),
            _ => Err("braces hold one expression".into()),
        }
    }

    fn call(&mut self, name: &str, arguments: &[&syn::Expr]) -> Compiled {
        let overloads: Vec<&functions::Function> =
            FUNCTIONS.iter().filter(|function| function.name == name).collect();
        if overloads.is_empty() {
            return Err(unknown(
                "function",
                name,
                FUNCTIONS.iter().map(|function| function.name.to_owned()),
            ));
        }
        let misuse = || {
            format!(
                "expected {}",
                overloads
                    .iter()
                    .map(|function| format!("`{function}`"))
                    .collect::<Vec<_>>()
                    .join(" or ")
            )
        };
        let takes_as_many =
            |function: &&functions::Function| function.parameters.len() + 1 == arguments.len();
        let (first, rest) = arguments
            .split_first()
            .filter(|_| overloads.iter().any(takes_as_many))
            .ok_or_else(misuse)?;
        let receiver = self.lower(first)?;
        let fits = |function: &&&functions::Function| {
            function.parameters.len() == rest.len() && receiver.sort.converts_to(function.receiver)
        };
        let function = overloads
            .iter()
            .find(fits)
            .ok_or_else(|| format!("{}, but it is given {} first", misuse(), receiver.sort))?;

        let item = if function.receiver == Sort::Operands {
            Sort::Operand(Form::Tensor)
        } else {
            Sort::Number
        };
        let arguments =
            function.parameters.iter().zip(rest).map(|(parameter, argument)| match *parameter {
                Parameter::Value(sort) => self.lower_as(argument, sort),
                Parameter::Closure(result) => self.closure(argument, item, result),
            });
        let arguments: Vec<Expr> = arguments.collect::<Compiled<_>>()?;
        Ok(function
            .result
            .of(receiver.into_sort(function.receiver)?.call(function.method, arguments)))
    }

    fn closure(&mut self, expr: &syn::Expr, item: Sort, result: Sort) -> Compiled<Expr> {
        let expected = "expected a closure of one parameter, as in `|x| x >= 1`";
        let syn::Expr::Closure(closure) = expr else { return Err(expected.into()) };
        let [syn::Pat::Ident(parameter)] = Vec::from_iter(&closure.inputs)[..] else {
            return Err(expected.into());
        };
        let name = parameter.ident.to_string();
        if self.name(&name).is_ok() || name.ends_with('_') {
            return Err(format!("the name `{name}` is taken").into());
        }
        self.parameters.push((name.clone(), item));
        let body = self.lower_as(&closure.body, result);
        self.parameters.pop();
        Ok(Expr::Closure(Some(name), Box::new(body?)))
    }
}

fn name_of(expr: &syn::Expr) -> Option<String> {
    match expr {
        syn::Expr::Path(path) if path.qself.is_none() => {
            path.path.get_ident().map(ToString::to_string)
        }
        _ => None,
    }
}

fn unknown(what: &str, name: &str, known: impl Iterator<Item = String>) -> Mistake {
    Mistake {
        message: format!("unknown {what} `{name}`"),
        unknown: Some((name.to_owned(), known.collect())),
    }
}
