//! MLIR's TOSA operations from before 1.0, as the tables have them.

#[derive(Clone, Default)]
pub struct OlderForm {
    pub name: String,
    pub operator: String,
    pub operands: Vec<(String, bool)>,
    /// Sorted by release.
    pub properties: Vec<(u32, Vec<(String, bool)>)>,
    pub shapes: Vec<(String, Vec<Option<String>>)>,
    pub sources: Vec<OlderSource>,
    pub pads_to: Option<[String; 3]>,
}

#[derive(Clone)]
pub struct OlderSource {
    pub argument: String,
    pub conditions: Vec<(String, String)>,
    pub from: Option<String>,
    pub value: Option<OlderValue>,
    pub ty: Option<String>,
    pub is_unsigned: bool,
}

#[derive(Clone)]
pub enum OlderValue {
    Bool(bool),
    Int(i64),
    Text(String),
    List(Vec<i64>),
}
