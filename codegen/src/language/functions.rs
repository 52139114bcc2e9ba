//! The whole vocabulary of the rule language.
//!
//! To add a function, add its line to the list below. The compiler then asks for its arm in the
//! oracle and in the runtime's loader, and so for its method in `tosa_tables::rules`. Tests ask for
//! its row in `docs/rules.md` and for a call in `tests/fixtures/language/`.

use std::fmt;

use Sort::{Graph, List, Number, Tensors, Text, Truth, Type};

use super::{Form, Sort};
use crate::model::Fact;

const TENSOR: Sort = Sort::Tensor(Form::Tensor);

/// Derives from one list an enum for each sort of first argument, [`Function`] and [`FUNCTIONS`].
macro_rules! functions {
    (
        $($family:ident($of:ident): $receiver:ident {
            $($variant:ident $(= $name:literal($($other:ident),*) -> $result:ident)?,)*
        })*
        @closures {
            $($closure_name:literal($first:ident) = $meaning:expr => $closure_result:ident,)*
        }
    ) => {
        /// By the sort of its first argument. Each is the method of that sort that has its name.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Function {
            $($family($of),)*
        }

        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub enum $of {
                $($variant,)*
            }

            impl From<$of> for Function {
                fn from(function: $of) -> Self {
                    Self::$family(function)
                }
            }
        )*

        /// Of two entries with one name, the first that takes the arguments is used.
        pub const FUNCTIONS: &[Signature] = &[
            $($($(Signature {
                name: $name,
                receiver: $receiver,
                meaning: Meaning::Call(Function::$family($of::$variant), &[$($other),*]),
                result: $result,
            },)?)*)*
            $(Signature {
                name: $closure_name,
                receiver: $first,
                meaning: $meaning,
                result: $closure_result,
            },)*
        ];
    };
}

// `Variant = "name"(the arguments after the first) -> result`. A variant without a name is what an
// operator, an index, a conversion or a repeated symbol compiles to.
functions! {
    Number(OfNumber): Number {
        Is, Below, AtMost, Above, AtLeast, Or, Until,
        ExactDiv = "exact_div"(Number) -> Number,
        CeilDiv = "ceil_div"(Number) -> Number,
        Least = "min"(Number) -> Number,
        Greatest = "max"(Number) -> Number,
        Abs = "abs"() -> Number,
        Repeat = "repeat"(Number) -> List,
        Pow2 = "pow2"() -> Number,
        Log2Floor = "log2_floor"() -> Number,
        Log2Ceil = "log2_ceil"() -> Number,
        IsPowerOfTwo = "is_power_of_two"() -> Truth,
        IsNan = "is_nan"() -> Truth,
    }
    // Before the lists, so that `min` takes a tensor that also stands for a list as a tensor.
    Tensor(OfTensor): TENSOR {
        Value,
        Shape = "shape"() -> List,
        Rank = "rank"() -> Number,
        Dim = "dim"(Number) -> Number,
        Size = "size"() -> Number,
        Element = "element"() -> Type,
        Values = "values"() -> List,
        Least = "min"() -> Number,
        Greatest = "max"() -> Number,
        HasZero = "has_zero"() -> Truth,
        HasRepeats = "has_repeats"() -> Truth,
        IsFinite = "is_finite"() -> Truth,
        IsPresent = "is_present"() -> Truth,
        IsConstant = "is_constant"() -> Truth,
        Sums = "sums"(Number) -> List,
        AbsSums = "abs_sums"(Number, Number) -> List,
        Minima = "minima"(Number) -> List,
        Maxima = "maxima"(Number) -> List,
        Uses = "users"() -> Number,
    }
    List(OfList): List {
        Is, Or, At, Slice, Skip,
        Length = "len"() -> Number,
        Last = "last"() -> Number,
        Sum = "sum"() -> Number,
        Product = "product"() -> Number,
        Least = "min"() -> Number,
        Greatest = "max"() -> Number,
        Common = "common"() -> Number,
        AllEqual = "all_equal"() -> Truth,
        IsPermutation = "is_permutation"() -> Truth,
        With = "with"(Number, Number) -> List,
        Without = "without"(Number) -> List,
        Concat = "concat"(List) -> List,
        Broadcast = "broadcast"(List) -> List,
        BroadcastsWith = "broadcasts_with"(List) -> Truth,
    }
    Tensors(OfTensors): Tensors {
        At,
        Length = "len"() -> Number,
        Join = "join"() -> List,
        SameTypes = "same_types"(Tensors) -> Truth,
    }
    Graph(OfGraph): Graph {
        Inputs = "inputs"() -> Tensors,
        Outputs = "outputs"() -> Tensors,
    }
    Type(OfType): Type {
        Is,
        IsInteger = "is_integer"() -> Truth,
        IsFloat = "is_float"() -> Truth,
        IsBlockScaled = "is_block_scaled"() -> Truth,
        Bits = "bits"() -> Number,
        Block = "block"() -> Number,
    }
    Truth(OfTruth): Truth { Is, }
    Enum(OfEnum): Enum { Number, }

    @closures {
        "all"(List) = Meaning::Each(Each::All, Truth) => Truth,
        "any"(List) = Meaning::Each(Each::Any, Truth) => Truth,
        "count"(List) = Meaning::Each(Each::Count, Truth) => Number,
        "map"(List) = Meaning::Each(Each::Map, Number) => List,
        "all"(Tensors) = Meaning::Each(Each::All, Truth) => Truth,
        "any"(Tensors) = Meaning::Each(Each::Any, Truth) => Truth,
        "map"(Tensors) = Meaning::Each(Each::Map, Number) => List,
        "users"(TENSOR) = Meaning::Neighbours(Relation::Users) => Number,
        "made_by"(TENSOR) = Meaning::Neighbours(Relation::MadeBy) => Truth,
    }
}

/// Names for where an operation stands. Any other name hides one of these.
pub const CONTEXT: &[(&str, Fact, Sort)] = &[
    ("nesting", Fact::Nesting, Number),
    ("wildcards", Fact::Wildcards, Truth),
    ("level", Fact::Level, Text),
    ("operands", Fact::Operands, Tensors),
    ("results", Fact::Results, Tensors),
];

/// A function that applies a closure to each item of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Each {
    All,
    Any,
    Count,
    Map,
}

/// A function that applies a closure to the operations next to a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Users,
    MadeBy,
}

pub struct Signature {
    pub name: &'static str,
    /// The sort of the first argument.
    pub receiver: Sort,
    pub meaning: Meaning,
    pub result: Sort,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    /// With the sorts of the other arguments.
    Call(Function, &'static [Sort]),
    /// With the sort that the closure gives.
    Each(Each, Sort),
    /// An operator follows the tensor, and perhaps a closure.
    Neighbours(Relation),
}

impl Signature {
    pub fn takes(&self, arguments: usize) -> bool {
        match self.meaning {
            Meaning::Call(_, others) => arguments == 1 + others.len(),
            Meaning::Each(..) => arguments == 2,
            Meaning::Neighbours(_) => matches!(arguments, 2 | 3),
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({}", self.name, self.receiver)?;
        match self.meaning {
            Meaning::Call(_, others) => others.iter().try_for_each(|sort| write!(f, ", {sort}"))?,
            Meaning::Each(_, gives) => write!(f, ", |item| {gives}")?,
            Meaning::Neighbours(_) => write!(f, ", an operator[, |operation| {Truth}]")?,
        }
        f.write_str(")")
    }
}

#[cfg(test)]
mod tests {
    use super::{CONTEXT, FUNCTIONS, Meaning};
    use crate::model::Expr;
    use crate::source::Sources;

    /// The tests of `tests/` compile that specification with rustc, and load it.
    #[test]
    fn the_language_fixture_calls_every_function() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/language");
        let mut sources = Sources::default();
        sources.add_directory(path.as_ref()).unwrap();
        let (model, _) = crate::checked(&sources).unwrap();
        let steps = model.operators.iter().flat_map(|operator| &operator.plan);
        let (mut all, mut next) = (Vec::from_iter(steps.flat_map(|step| step.expressions())), 0);
        while let Some(expr) = all.get(next) {
            all.extend(expr.parts());
            next += 1;
        }
        for function in FUNCTIONS {
            let calls = |expr: &&Expr| match (function.meaning, expr) {
                (Meaning::Call(wanted, _), Expr::Call(called, ..)) => wanted == *called,
                (Meaning::Each(wanted, _), Expr::Each(called, ..)) => wanted == *called,
                (Meaning::Neighbours(wanted), Expr::Neighbours(called, ..)) => wanted == *called,
                _ => false,
            };
            assert!(all.iter().any(calls), "{path} never calls {function}");
        }
    }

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
        for (name, ..) in CONTEXT {
            assert!(page.contains(&format!("`{name}`")), "{path} lacks {name}");
        }
    }
}
