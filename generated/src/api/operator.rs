//! The typed questions about an operator.

use core::fmt;

use super::features;
use crate::tables::lookup::{Lookup, Sizes};
use crate::tables::{self, Features, Tuple, TypeId};
use crate::{
    ElementType, Extension, Missing, Op, Operation, Profile, Requirement, TABLES, Target, Tensor,
    Version, any,
};

const SIZES: Sizes = Sizes::of(TABLES.operators);
static LOOKUP: Lookup<
    { Op::ALL.len() },
    { SIZES.entries },
    { SIZES.slots },
    { SIZES.feature_sets },
> = Lookup::of(TABLES.operators);

impl Op {
    fn entry(self) -> &'static tables::Operator {
        TABLES.operators[self.index()]
    }

    /// What the operator does, in one sentence.
    pub fn summary(self) -> &'static str {
        self.entry().summary
    }

    /// The version that added it.
    pub fn since(self) -> Version {
        Version::from_id(self.entry().since)
    }

    /// The inputs, in order.
    ///
    /// ```
    /// use tosa_tables::Op;
    /// assert!(Op::Reshape.inputs().map(|input| input.name()).eq(["input1", "shape"]));
    /// ```
    pub fn inputs(self) -> impl ExactSizeIterator<Item = any::Argument> {
        any::Operator::from(self).inputs()
    }

    /// The attributes.
    pub fn attributes(self) -> impl ExactSizeIterator<Item = any::Attribute> {
        any::Operator::from(self).attributes()
    }

    /// The outputs, in order.
    pub fn outputs(self) -> impl ExactSizeIterator<Item = any::Argument> {
        any::Operator::from(self).outputs()
    }

    /// Its own rules and limits, beside the checks of types and shapes that every operator gets.
    pub fn rules(self) -> impl ExactSizeIterator<Item = any::Rule> {
        any::Operator::from(self).rules()
    }

    /// Starts a question about one operation: this operator on `inputs`.
    #[inline]
    pub fn on<'a>(self, inputs: &'a [Tensor<'a>]) -> Operation<'a> {
        Operation::new(self.into(), inputs)
    }

    /// The specification's type variables, in the order that a tuple gives them.
    ///
    /// A zero point that has a variable of its own is part of the tuple too.
    ///
    /// ```
    /// let variables = tosa_tables::Op::MatmulT.type_variables();
    /// assert_eq!(variables, ["A_t", "B_t", "out_t", "A_zp_t", "B_zp_t"]);
    /// ```
    pub fn type_variables(self) -> &'static [&'static str] {
        self.entry().columns()
    }

    /// Whether `target` allows this tuple. [`check`](Self::check) also says why not.
    ///
    /// It links only a table of rows, and none of the rules or their messages.
    #[inline]
    pub fn allows(self, types: &[ElementType], target: Target) -> bool {
        let types = types.iter().map(|ty| TypeId(ty.index() as u8));
        Tuple::collect(types).is_some_and(|tuple| LOOKUP.allows(self.index(), tuple, &target.0))
    }

    /// Whether `target` allows this tuple and, if not, what is missing.
    ///
    /// `types` has one entry for each of the [type variables](Self::type_variables). Those at the
    /// end that follow from the others, such as the types of zero points, may be left out. So must
    /// any that the row does without, such as the scale of an unscaled tensor.
    ///
    /// ```
    /// use tosa_tables::{ElementType::*, Op};
    ///
    /// let target = "1.0,pro_int".parse()?;
    /// assert_eq!(Op::Conv2d.check(&[I8, I8, I32, I32], target), Ok(()));
    /// assert_eq!(Op::Conv2d.check(&[I8, I8, I32, I32, I8, I8], target), Ok(()));
    /// assert!(Op::Conv2d.check(&[I8, I8, I32, I48], target).is_err());
    /// # Ok::<(), tosa_tables::ParseError>(())
    /// ```
    pub fn check(self, types: &[ElementType], target: Target) -> Result<(), Refusal> {
        let types = types.iter().map(|ty| any::Type::from(*ty));
        any::Operator::from(self).check_types(types, target.into()).map_err(|why| match why {
            any::Refusal::NoSuchTuple | any::Refusal::OtherTables => Refusal::NoSuchTuple,
            any::Refusal::Missing(missing) => Refusal::Missing(Missing(missing.ids)),
            any::Refusal::WrongLength { given, expected } => {
                Refusal::WrongLength { given, expected }
            }
            any::Refusal::Device => Refusal::Device,
        })
    }

    /// Everything that the operator supports. A tuple has one row for each way to enable it.
    ///
    /// ```
    /// use tosa_tables::{ElementType::*, Op};
    ///
    /// let target = "1.0,pro_fp".parse()?;
    /// let rows = Op::Tanh.rows().filter(|row| row.is_on(target));
    /// assert!(rows.flat_map(|row| row.types()).eq([Fp16, Fp32]));
    /// # Ok::<(), tosa_tables::ParseError>(())
    /// ```
    pub fn rows(self) -> impl ExactSizeIterator<Item = Row> {
        self.entry().rows.iter().map(Row)
    }

    /// The versions that have this operator, oldest first. None has one that has been withdrawn.
    ///
    /// ```
    /// use tosa_tables::{Op, Version};
    /// assert_eq!(Op::MatmulT.versions().next(), Some(Version::V1_1));
    /// ```
    pub fn versions(self) -> impl Iterator<Item = Version> {
        let (since, is_withdrawn) = (self.entry().since, self.entry().is_withdrawn);
        Version::BY_ID[usize::from(since.0)..].iter().copied().filter(move |_| !is_withdrawn)
    }

    /// The profiles that some row names. An operator that exists only in extensions has none.
    pub fn profiles(self) -> impl Iterator<Item = Profile> {
        features::profiles(self.named_features())
    }

    /// The extensions that some row names.
    pub fn extensions(self) -> impl Iterator<Item = Extension> {
        features::extensions(self.named_features())
    }

    fn named_features(self) -> Features {
        self.entry().named_features()
    }
}

/// One line of an operator's table: a tuple of types, and what enables it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row(&'static tables::Row);

impl Row {
    /// The types, in the order of [`Op::type_variables`].
    pub fn types(self) -> impl Iterator<Item = ElementType> {
        self.0.tuple.types().map(|id| ElementType::BY_ID[usize::from(id.0)])
    }

    /// The version that added the row.
    pub fn since(self) -> Version {
        Version::from_id(self.0.since)
    }

    /// The requirements, any one of which enables the row.
    pub fn requirements(self) -> impl Iterator<Item = Requirement> {
        self.0.any_of.iter().copied().map(Requirement)
    }

    /// Whether `target` enables the row.
    pub fn is_on(self, target: Target) -> bool {
        self.0.is_on(&target.0)
    }
}

/// Why a target does not allow a tuple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// No target allows it.
    NoSuchTuple,
    /// A larger target allows it.
    Missing(Missing),
    /// No tuple of the operator has this many types.
    WrongLength {
        /// The length of the tuple.
        given: usize,
        /// How many [type variables](Op::type_variables) the operator has.
        expected: usize,
    },
    /// It is valid TOSA, which the target's device lacks.
    Device,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let refusal = match *self {
            Self::NoSuchTuple => any::Refusal::NoSuchTuple,
            Self::Missing(Missing(ids)) => {
                any::Refusal::Missing(any::Missing { tables: &TABLES, ids })
            }
            Self::Device => any::Refusal::Device,
            Self::WrongLength { given, expected } => any::Refusal::WrongLength { given, expected },
        };
        fmt::Display::fmt(&refusal, f)
    }
}

impl core::error::Error for Refusal {}

#[cfg(test)]
mod tests {
    /// `Op::allows` may add 100 kB to a program, of which code and names take about 41.
    /// `tests/install.sh` measures that whole.
    #[test]
    fn the_rows_fit_their_share_of_a_small_program() {
        let bytes = size_of_val(&super::LOOKUP);
        assert!(bytes <= 59_000, "the table of `Op::allows` takes {bytes} bytes");
    }
}
