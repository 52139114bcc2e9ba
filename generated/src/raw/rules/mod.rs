//! What compiled rules are made of. Each function of the rule language is a method here.

mod facts;
mod judge;
mod list;
mod number;
mod operand;
mod truth;

pub use facts::{Choice, Facts, Type};
pub use judge::Judge;
pub use list::{List, Sequence, list};
pub use number::{Num, Undefined};
pub use operand::{Nested, Operand, Operands};
pub use truth::Truth;

pub(super) use operand::ArgumentSlot;
