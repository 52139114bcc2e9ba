//! Adding constants, whose data may come later in the file than their operations.

use super::{Builder, Data, Subject, fit};
use crate::graph::{Constant, ConstantId, TypeRef, Value};

/// A constant whose data comes later in the file.
#[derive(Clone, Copy)]
pub struct PendingConstant {
    pub value: Value,
    subject: Subject,
}

impl<'a> Builder<'a> {
    /// Data that does not fit is a finding, and leaves a constant of which nothing is known.
    #[inline]
    pub fn constant(&mut self, ty: TypeRef, data: Data<'a>) -> Value {
        let constant = self.measure(ty, data);
        Value { ty, constant: ConstantId::push(&mut self.graph, constant) }
    }

    pub fn pending_constant(&mut self, ty: TypeRef) -> PendingConstant {
        let subject = match self.subject {
            Subject::Open(node, _) => Subject::Ended(node),
            other => other,
        };
        PendingConstant { value: self.constant(ty, Data::Elsewhere), subject }
    }

    /// Call this between operations.
    pub fn fill_constant(&mut self, pending: PendingConstant, data: Data<'a>) {
        // Its operation may have been abandoned.
        if !matches!(pending.subject, Subject::Ended(node) if node.index() >= self.graph.nodes.len())
        {
            self.subject = pending.subject;
        }
        self.graph.constants[pending.value.constant.index()] = self.measure(pending.value.ty, data);
    }

    #[inline]
    fn measure(&mut self, ty: TypeRef, data: Data<'a>) -> Constant<'a> {
        fit::measure(self, &self[ty], data).unwrap_or_else(|problem| {
            self.report_structure("constant-data", problem);
            Constant::Opaque
        })
    }
}
