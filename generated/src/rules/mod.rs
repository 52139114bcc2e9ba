//! What compiled rules are made of. Each function of the rule language is a method here.

mod budget;
mod facts;
mod list;
mod neighbours;
mod number;
mod numbers;
mod operand;
mod reduction;
mod reporter;
mod sequence;
mod truth;

pub(crate) use budget::Budget;
pub use facts::{Choice, Facts, Type};
pub use list::{List, list};
pub use neighbours::{Neighbours, Relation};
pub use number::{Num, Undefined};
pub use numbers::Numbers;
pub use operand::{Nested, Operand, Operands};
pub use reduction::{Along, Reduction};
pub use reporter::Reporter;
pub use sequence::{ListKind, Sequence, of_kind};
pub use truth::Truth;

pub(crate) use operand::ArgumentSlot;
pub(crate) use sequence::{LONGEST_SHORT, computed};
