//! The operators' entries.

use tosa_codegen::model::{
    self, Action, ArgumentType, Arity, AttributeKind, Constness, Effect, Model, Presence, Rank,
};
use tosa_tables::rules::Num;
use tosa_tables::tables::{self, RowIndex, Slot, Tuple};

use super::lower::{Lower, each, fields, leak, lower, variants};

pub fn operators(model: &'static Model) -> &'static [&'static tables::Operator] {
    each(&model.operators, |one| leak(operator(model, one)))
}

fn operator(model: &'static Model, operator: &'static model::Operator) -> tables::Operator {
    let (rows, derived) = (operator.rows.lower(), operator.derived_columns().leak());
    let slots = vec![Slot::EMPTY; tables::slot_count(rows)].leak();
    fields!(operator => Operator {
        name, formerly, summary, since, inputs, outputs, variables, legacy, remedies, effect,
        restrictions;
        is_withdrawn: operator.withdrawn.is_some(),
        attributes: each(&operator.attributes, |attribute| fields!(attribute => Attribute {
            name, alias, presence, since;
            kind: attribute_kind(model, &attribute.kind),
        })),
        column_count: operator.columns().len(),
        derived_columns: derived,
        size_columns: operator.sizes.lower(),
        rows: rows,
        index: RowIndex::fill(slots, rows, derived),
        rewriting: leak(operator.rewriting.lower()),
        rule_list: leak(operator.rule_list(model)).lower(),
        rules: operator.plan.lower(),
    })
}

fn attribute_kind(model: &'static Model, kind: &'static AttributeKind) -> tables::AttributeKind {
    use tables::AttributeKind as Raw;
    match kind {
        AttributeKind::Bool => Raw::Bool,
        AttributeKind::Text => Raw::Text,
        AttributeKind::Number(ty) => Raw::Number(ty.lower()),
        AttributeKind::Tensor(ty, rank) => Raw::Tensor(ty.lower(), rank.lower()),
        AttributeKind::Enum(id) => Raw::Enum(leak(model[*id].lower())),
        AttributeKind::Type(id, variable) => Raw::Type(leak(model[*id].lower()), *variable),
        &AttributeKind::Graph { takes, gives, repeats } => {
            Raw::Graph(tables::GraphInfo { takes, gives, repeats })
        }
    }
}

lower! {
    model::Variable => &'static str: |variable| &variable.name;
    Vec<Option<model::TypeId>> => Tuple: |types| {
        Tuple::of(&Vec::from_iter(types.iter().flatten().map(Lower::lower)))
    };
    model::Row => tables::Row: |row| {
        fields!(row => Row { since, any_of, sizes, lacked_by; tuple: row.types.lower() })
    };
    model::Legacy => tables::Legacy: |legacy| fields!(legacy => Legacy { reason, instead, rows });
    model::Remedy => tables::Remedy: |remedy| fields!(remedy => Remedy { tuples, help });
    model::RuleInfo => tables::RuleInfo: |rule| {
        fields!(rule => RuleInfo { id, kind, is_warning, require, summary, since, until, help })
    };
    model::Restriction => tables::Restriction: |restriction| {
        fields!(restriction => Restriction { devices, gap, rule_list, simplification; rules: restriction.plan.lower() })
    };
    model::Simplification => tables::Simplification: |one| {
        fields!(one => Simplification { id, summary, action, when, formulas })
    };
    model::Gap => tables::Gap: |gap| fields!(gap => Gap { types, tuples, help });
    model::Argument => tables::Argument: |argument| fields!(argument => Argument {
        name, ty, rank, arity, constness, since, help;
        is_optional: argument.presence != Presence::Required,
        default: match argument.presence {
            Presence::DefaultInt(value) => Some(Num::Int(value)),
            _ => None,
        },
    });
    Effect => tables::Effect: |effect| match effect {
        Effect::DeclaresVariable => tables::Effect::DECLARES,
        Effect::ReadsVariable => tables::Effect::READS,
        Effect::WritesVariable => tables::Effect::WRITES,
    };
    Constness => tables::Constness: |constness| match constness {
        Constness::Free => tables::Constness::Free,
        Constness::Required => tables::Constness::Required,
        Constness::RequiredUnless(feature) => tables::Constness::RequiredUnless(feature.lower()),
        Constness::Attribute(index) => tables::Constness::Attribute(*index),
        Constness::Folded(_) => tables::Constness::Folded,
    };
}

variants! {
    Action { Forward, Fold, Merge { earlier, inputs, sets } }
    ArgumentType { Variable(index), Fixed(ty), Shape, Any }
    Rank { Exactly(rank), Between(min, max), UpToLevel { min, below_max }, Any }
    Arity { One, List, WithScale(variable) }
    Presence { Required, Optional, DefaultBool(value), DefaultInt(value), DefaultName(name) }
}
