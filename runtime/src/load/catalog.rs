//! The tables as a whole, and all in them that is not an operator.

use tosa_codegen::model::{self, Model, TypeClass};
use tosa_tables::tables::{self, Tables};

use super::lower::{Lower, each, fields, lower};
use super::operator::operators;

pub fn tables(model: &'static Model) -> Tables {
    fields!(model => Tables {
        types, narrowings, mlir, flatbuffer, executorch;
        targets: targets(model),
        operators: operators(model),
        spirv: model.spirv.dialect.as_ref().map(|dialect| spirv(model, dialect)),
    })
}

fn targets(model: &'static Model) -> tables::TargetTables {
    fields!(model => TargetTables {
        versions, features, aliases, devices;
        default_device: model.default_device.map_or(tables::Devices::NONE, |id| tables::Devices::bit(id.0)),
        levels: each(&model.levels, |level| fields!(level => LevelInfo {
            name, limits;
            max_rank: model.bound(level, "MAX_RANK"),
            max_log2_size: model.bound(level, "MAX_LOG2_SIZE"),
        })),
    })
}

lower! {
    model::Version => tables::VersionInfo: |version| {
        fields!(version => VersionInfo { name, draft, dynamic_shapes })
    };
    model::Feature => tables::FeatureInfo: |feature| {
        fields!(feature => FeatureInfo { name, formerly, is_profile, since, owners, is_withdrawn, help })
    };
    model::Device => tables::DeviceInfo: |device| fields!(device => DeviceInfo {
        name, summary, aliases, configurations, version, features, returns_inputs;
        level: tables::LevelId(device.level as u8),
    });
    model::Configuration => tables::Configuration: |one| {
        fields!(one => Configuration { name, product, macs })
    };
    model::Type => tables::TypeInfo: |ty| {
        fields!(ty => TypeInfo { name, formerly, bits, block, mlir, help; class: class(ty) })
    };
    model::Enum => tables::EnumInfo: |info| fields!(info => EnumInfo { name, values });
    model::EnumValue => tables::EnumValue: |value| {
        fields!(value => EnumValue { name, number, needs, ty })
    };
    model::MlirFormat => tables::MlirFormat: |format| fields!(format => MlirFormat {
        inert_operations, unsigned,
        foreign_types, i32_arrays, enums, older, older_groups
    });
    model::OlderForm => tables::OlderForm: |form| fields!(form => OlderForm {
        name, operator, operands, properties, shapes, sources;
        pads_to: form.pads_to.as_ref().map(|names| names.each_ref().map(String::as_str)),
    });
    model::OlderSource => tables::OlderSource: |source| {
        fields!(source => OlderSource { argument, conditions, from, value, ty, is_unsigned })
    };
    model::OlderValue => tables::OlderValue: |value| match value {
        model::OlderValue::Bool(flag) => tables::OlderValue::Bool(*flag),
        model::OlderValue::Int(number) => tables::OlderValue::Int(*number),
        model::OlderValue::Text(text) => tables::OlderValue::Text(text),
        model::OlderValue::List(items) => tables::OlderValue::List(items),
    };
    model::UnsignedUses => tables::UnsignedUses: |uses| fields!(uses => UnsignedUses {
        kept_by;
        flags: uses.flags.iter().map(|(op, argument, flag)| (&**op, &**argument, &**flag)).collect::<Vec<_>>().leak(),
    });
    model::FlatbufferFormat => tables::FlatbufferFormat: |format| {
        fields!(format => FlatbufferFormat { operators, types })
    };
    model::FlatbufferOperator => tables::FlatbufferOperator: |operator| {
        fields!(operator => FlatbufferOperator { code, name, fields })
    };
    model::ExecutorchFormat => tables::ExecutorchFormat: |format| {
        fields!(format => ExecutorchFormat { quantize, dequantize, views, types, kernels })
    };
    model::Kernel => tables::Kernel: |kernel| {
        fields!(kernel => Kernel { names, when, operator, arguments })
    };
    model::KernelCondition => tables::KernelCondition: |condition| {
        fields!(condition => KernelCondition { at, item, is })
    };
    model::KernelArgument => tables::KernelArgument: |source| {
        fields!(source => KernelArgument { at, take, fill, word })
    };
    model::FlatbufferType => tables::FlatbufferType: |entry| {
        fields!(entry => FlatbufferType { code, scale_code, ty })
    };
}

fn class(ty: &model::Type) -> tables::TypeClass {
    match ty.class {
        TypeClass::Bool => tables::TypeClass::Bool,
        TypeClass::Integer => tables::TypeClass::Integer,
        TypeClass::Float => {
            tables::TypeClass::Float { exponent_bits: ty.exponent_bits, has_infinity: ty.infinity }
        }
        TypeClass::Opaque => tables::TypeClass::Opaque,
        TypeClass::BlockScaled => tables::TypeClass::BlockScaled,
        TypeClass::Shape => tables::TypeClass::Shape,
    }
}

fn spirv(model: &'static Model, dialect: &'static model::SpirvDialect) -> tables::SpirvFormat {
    let name = |key: &str| {
        dialect.names.iter().find(|(known, _)| *known == key).map_or("", |(_, name)| name)
    };
    let operation = |name: &'static str, entry: &'static model::SpirvOperation| {
        tables::SpirvOperation { name, operator: &entry.operator, drops_axis: entry.drops_axis }
    };
    fields!(dialect => SpirvFormat {
        shape_element;
        version: model.spirv.version.lower(),
        lacks: model.spirv.lacks.lower(),
        prefix: name("prefix"),
        graph: name("graph"),
        graph_outputs: name("graph_outputs"),
        constant: name("constant"),
        repeated_constant: name("repeated_constant"),
        external_constant: name("external_constant"),
        tensor_type: name("tensor_type"),
        struct_type: name("struct_type"),
        stand_ins: model.spirv.stand_ins.lower(),
        operations: each(&model.spirv.operations, |(name, entry)| operation(name, entry)),
        implicit: each(&model.spirv.implicit, |entry| operation("", entry)),
        instruction_sets: each(&model.spirv.instructions, |(set, instructions)| {
            let instructions = each(instructions, |(&number, (entry, attributes))| {
                let (operation, attributes) = (operation("", entry), attributes.lower());
                tables::SpirvInstruction { number, operation, attributes }
            });
            (set.as_str(), instructions)
        }),
        floats: each(&model.spirv.floats, |(&(bits, encoding), ty)| {
            tables::SpirvFloat { bits, encoding, ty: ty.lower() }
        }),
        enums: each(&model.spirv.enums, |(id, spellings)| {
            tables::SpirvEnum { name: &model[*id].name, spellings: spellings.lower() }
        }),
    })
}
