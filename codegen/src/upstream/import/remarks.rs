//! What an import has to tell the maintainer.

#[derive(Default)]
pub struct Remarks {
    /// What was done that one might not expect.
    pub notes: Vec<String>,
    /// What only a person can finish.
    pub to_do: Vec<String>,
}
