//! The whole vocabulary of the rule language. `docs/rules.md` describes each entry.

use std::fmt;

use Parameter::{Closure, Value};
use Sort::{Graph, List, Number, Operands, Text, Truth, Type};

use super::{Form, Sort};

/// Names for where an operation stands. Each is a method of `Facts`.
pub const CONTEXT: &[(&str, Sort)] = &[("nesting", Number), ("wildcards", Truth), ("level", Text)];

/// A function, which compiles to `method` on its first argument.
pub struct Function {
    pub name: &'static str,
    pub receiver: Sort,
    pub parameters: &'static [Parameter],
    pub result: Sort,
    pub method: &'static str,
}

#[derive(Clone, Copy)]
pub enum Parameter {
    Value(Sort),
    /// From an item of the first argument to this sort.
    Closure(Sort),
}

const TENSOR: Sort = Sort::Operand(Form::Tensor);

const fn function(
    name: &'static str,
    receiver: Sort,
    parameters: &'static [Parameter],
    result: Sort,
) -> Function {
    Function { name, receiver, parameters, result, method: name }
}

impl Function {
    const fn by(self, method: &'static str) -> Self {
        Self { method, ..self }
    }
}

/// Of two entries with one name, the first that takes the arguments is used.
pub const FUNCTIONS: &[Function] = &[
    function("exact_div", Number, &[Value(Number)], Number),
    function("ceil_div", Number, &[Value(Number)], Number),
    function("min", Number, &[Value(Number)], Number).by("least"),
    function("max", Number, &[Value(Number)], Number).by("greatest"),
    function("abs", Number, &[], Number),
    function("repeat", Number, &[Value(Number)], List),
    function("pow2", Number, &[], Number),
    function("log2_floor", Number, &[], Number),
    function("log2_ceil", Number, &[], Number),
    function("is_power_of_two", Number, &[], Truth),
    function("is_nan", Number, &[], Truth),
    function("len", List, &[], Number).by("length"),
    function("last", List, &[], Number),
    function("sum", List, &[], Number),
    function("product", List, &[], Number),
    function("common", List, &[], Number),
    function("all_equal", List, &[], Truth),
    function("is_permutation", List, &[], Truth),
    function("all", List, &[Closure(Truth)], Truth),
    function("any", List, &[Closure(Truth)], Truth),
    function("count", List, &[Closure(Truth)], Number),
    function("map", List, &[Closure(Number)], List),
    function("with", List, &[Value(Number), Value(Number)], List),
    function("without", List, &[Value(Number)], List),
    function("concat", List, &[Value(List)], List),
    function("broadcast", List, &[Value(List)], List),
    function("broadcasts_with", List, &[Value(List)], Truth),
    function("shape", TENSOR, &[], List),
    function("rank", TENSOR, &[], Number),
    function("dim", TENSOR, &[Value(Number)], Number),
    function("size", TENSOR, &[], Number),
    function("element", TENSOR, &[], Type),
    function("values", TENSOR, &[], List),
    function("min", TENSOR, &[], Number).by("least"),
    function("max", TENSOR, &[], Number).by("greatest"),
    function("has_zero", TENSOR, &[], Truth),
    function("has_repeats", TENSOR, &[], Truth),
    function("is_finite", TENSOR, &[], Truth),
    function("is_present", TENSOR, &[], Truth),
    function("len", Operands, &[], Number).by("length"),
    function("all", Operands, &[Closure(Truth)], Truth),
    function("any", Operands, &[Closure(Truth)], Truth),
    function("map", Operands, &[Closure(Number)], List),
    function("join", Operands, &[], List),
    function("same_types", Operands, &[Value(Operands)], Truth),
    function("inputs", Graph, &[], Operands),
    function("outputs", Graph, &[], Operands),
    function("is_integer", Type, &[], Truth),
    function("is_float", Type, &[], Truth),
    function("is_block_scaled", Type, &[], Truth),
    function("bits", Type, &[], Number),
    function("block", Type, &[], Number),
];

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({}", self.name, self.receiver)?;
        for parameter in self.parameters {
            match parameter {
                Value(sort) => write!(f, ", {sort}")?,
                Closure(sort) => write!(f, ", |item| {sort}")?,
            }
        }
        f.write_str(")")
    }
}

#[cfg(test)]
mod tests {
    use super::{CONTEXT, FUNCTIONS};

    #[test]
    fn every_function_and_name_is_documented() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/rules.md");
        let page = std::fs::read_to_string(path).unwrap();
        for function in FUNCTIONS {
            let title = format!("Of {}\n", function.receiver);
            let section = page.split("### ").find(|section| section.starts_with(&title));
            let call = format!("`{}(", function.name);
            assert!(section.is_some_and(|text| text.contains(&call)), "{path} lacks {function}");
        }
        for (name, _) in CONTEXT {
            assert!(page.contains(&format!("`{name}`")), "{path} lacks {name}");
        }
    }
}
