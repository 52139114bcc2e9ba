//! MLIR's TOSA operations from before 1.0, and what each is today. `docs/older-models.md` explains
//! the TOML that these come from.

pub struct OlderForm {
    /// What follows `tosa.`.
    pub name: &'static str,
    /// Today's operator, which the tables may lack.
    pub operator: &'static str,
    /// The names of its operands, if their number has changed, and whether each is optional.
    pub operands: &'static [(&'static str, bool)],
    /// For bytecode: the last release of LLVM with these properties, and each as in `operands`.
    pub properties: &'static [(u32, &'static [(&'static str, bool)])],
    /// Today's shape of an argument that has gained axes of size 1. The other sizes have names.
    pub shapes: &'static [(&'static str, &'static [Option<&'static str>])],
    /// Of each argument, the first that applies counts.
    pub sources: &'static [OlderSource],
    /// The attributes with the result's shape, the padding that must lead to it, and the stride.
    pub pads_to: Option<[&'static str; 3]>,
}

/// One way to get an input or an attribute of today's operator.
pub struct OlderSource {
    pub argument: &'static str,
    /// A flag and `true` or `false`; or an argument and `float`, `unsigned` or the name of a type.
    pub conditions: &'static [(&'static str, &'static str)],
    /// The old attribute or operand that holds it.
    pub from: Option<&'static str>,
    /// What it is if `from` is not there.
    pub value: Option<OlderValue>,
    /// Its element type: the name of one, or of an argument that has it.
    pub ty: Option<&'static str>,
    /// Whether it is read without a sign, though its type has none.
    pub is_unsigned: bool,
}

#[derive(Clone, Copy)]
pub enum OlderValue {
    Bool(bool),
    Int(i64),
    Text(&'static str),
    List(&'static [i64]),
}
