//! The instructions that a graph is made of: from core SPIR-V, `SPV_ARM_tensors`, `SPV_ARM_graph`
//! and `SPV_EXT_replicated_composites`. TOSA's own are in `spec/formats/spirv.toml`.

pub const NOP: u16 = 0;
pub const UNDEF: u16 = 1;
pub const NAME: u16 = 5;
pub const STRING: u16 = 7;
pub const LINE: u16 = 8;
pub const EXT_INST_IMPORT: u16 = 11;
pub const EXT_INST: u16 = 12;
pub const ENTRY_POINT: u16 = 15;
pub const TYPE_BOOL: u16 = 20;
pub const TYPE_INT: u16 = 21;
pub const TYPE_FLOAT: u16 = 22;
pub const TYPE_ARRAY: u16 = 28;
pub const TYPE_RUNTIME_ARRAY: u16 = 29;
pub const TYPE_STRUCT: u16 = 30;
pub const CONSTANT_TRUE: u16 = 41;
pub const CONSTANT_FALSE: u16 = 42;
pub const CONSTANT: u16 = 43;
pub const CONSTANT_COMPOSITE: u16 = 44;
pub const CONSTANT_NULL: u16 = 46;
pub const SPEC_CONSTANT_TRUE: u16 = 48;
pub const SPEC_CONSTANT_FALSE: u16 = 49;
pub const SPEC_CONSTANT: u16 = 50;
pub const SPEC_CONSTANT_COMPOSITE: u16 = 51;
pub const SPEC_CONSTANT_OP: u16 = 52;
pub const COMPOSITE_EXTRACT: u16 = 81;
pub const NO_LINE: u16 = 317;
pub const TYPE_TENSOR: u16 = 4163;
pub const GRAPH_CONSTANT: u16 = 4181;
pub const GRAPH_ENTRY_POINT: u16 = 4182;
pub const GRAPH: u16 = 4183;
pub const GRAPH_INPUT: u16 = 4184;
pub const GRAPH_SET_OUTPUT: u16 = 4185;
pub const GRAPH_END: u16 = 4186;
pub const TYPE_GRAPH: u16 = 4190;
pub const EXT_INST_WITH_FORWARD_REFS: u16 = 4433;
pub const CONSTANT_REPLICATE: u16 = 4461;
pub const SPEC_CONSTANT_REPLICATE: u16 = 4462;

/// In `NonSemantic.Graph.DebugInfo.1`.
pub const DEBUG_OPERATION: u32 = 2;
pub const DEBUG_TENSOR: u32 = 3;

pub fn is_type(opcode: u16) -> bool {
    matches!(opcode, TYPE_BOOL..=TYPE_FLOAT | TYPE_ARRAY..=TYPE_STRUCT | TYPE_TENSOR | TYPE_GRAPH)
}

/// Whether it declares a constant, or an undefined value in the place of one.
pub fn is_constant(opcode: u16) -> bool {
    matches!(
        opcode,
        UNDEF
            | CONSTANT_TRUE..=CONSTANT_COMPOSITE
            | CONSTANT_NULL
            | SPEC_CONSTANT_TRUE..=SPEC_CONSTANT_OP
            | CONSTANT_REPLICATE
            | SPEC_CONSTANT_REPLICATE
            | GRAPH_CONSTANT
    )
}

/// Which operand is the id that it defines, if it is one of the instructions here and defines one.
pub fn result_position(opcode: u16) -> Option<usize> {
    match opcode {
        STRING | EXT_INST_IMPORT => Some(0),
        EXT_INST | EXT_INST_WITH_FORWARD_REFS | COMPOSITE_EXTRACT | GRAPH | GRAPH_INPUT => Some(1),
        _ if is_type(opcode) => Some(0),
        _ => is_constant(opcode).then_some(1),
    }
}
