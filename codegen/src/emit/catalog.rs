//! Emits the named ids, and the `TABLES` that tie everything together.

use proc_macro2::TokenStream;
use quote::quote;

use super::idents::{self, features, number, option};
use super::{devices, executorch, spirv};
use crate::model::{EnumId, FeatureId, Model, Type, TypeClass, TypeId, VersionId};

/// Only this file has the numbers, so a new type or extension renumbers nothing elsewhere.
pub fn ids(model: &Model) -> TokenStream {
    let versions = (0..model.versions.len()).map(|id| {
        let (name, id) = (idents::version(model, VersionId(id)), number(id));
        quote!(pub const #name: VersionId = VersionId(#id);)
    });
    let features = (0..model.features.len()).map(|id| {
        let (name, id) = (idents::feature(model, FeatureId(id)), number(id));
        quote!(pub const #name: Features = Features::bit(#id);)
    });
    let types = (0..model.types.len()).map(|id| {
        let (name, id) = (idents::ty(model, TypeId(id)), number(id));
        quote!(pub const #name: TypeId = TypeId(#id);)
    });
    let limits = (0..model.limits.len()).map(|index| {
        let (name, index) = (idents::limit(model, index), number(index));
        quote!(pub const #name: usize = #index;)
    });
    let enums = (0..model.enums.len()).map(|id| enum_info(model, EnumId(id)));
    let devices = devices::ids(model);
    quote! {
        use ::tosa_tables::tables::*;
        #(#versions)* #(#features)* #(#devices)* #(#types)* #(#limits)* #(#enums)*
    }
}

fn enum_info(model: &Model, id: EnumId) -> TokenStream {
    let (ident, name) = (idents::enum_info(model, id), &model[id].name);
    let values = model[id].values.iter().map(|value| {
        let (name, number, needs) =
            (&value.name, number(value.number), features(model, &value.needs));
        let ty = option(value.ty.map(|ty| idents::ty(model, ty)));
        quote!(EnumValue { name: #name, number: #number, needs: #needs, ty: #ty })
    });
    quote!(pub static #ident: EnumInfo = EnumInfo { name: #name, values: &[#(#values),*] };)
}

pub fn tables(model: &Model) -> TokenStream {
    let versions = model.versions.iter().map(|version| {
        let (name, draft, dynamic_shapes) = (&version.name, version.draft, version.dynamic_shapes);
        quote!(VersionInfo { name: #name, draft: #draft, dynamic_shapes: #dynamic_shapes })
    });
    let all_features = model.features.iter().map(|feature| {
        let (name, is_profile) = (&feature.name, feature.is_profile);
        let (since, owners) =
            (idents::version(model, feature.since), features(model, &feature.owners));
        let (formerly, is_withdrawn) = (&feature.formerly, feature.is_withdrawn);
        let help = option(feature.help.as_ref());
        quote!(FeatureInfo { name: #name, formerly: &[#(#formerly),*], is_profile: #is_profile, since: #since, owners: #owners, is_withdrawn: #is_withdrawn, help: #help })
    });
    let aliases = model.aliases.iter().map(|(name, members)| {
        let members = features(model, members);
        quote!((#name, #members))
    });
    let levels = model.levels.iter().map(|level| {
        let named = |limit: &str| number(model.bound(level, limit));
        let (name, max_rank, max_log2_size) = (&level.name, named("MAX_RANK"), named("MAX_LOG2_SIZE"));
        let limits = level.limits.iter().copied().map(number);
        quote!(LevelInfo { name: #name, max_rank: #max_rank, max_log2_size: #max_log2_size, limits: &[#(#limits),*] })
    });
    let default_device = devices::set(model, &model.default_device.into_iter().collect());
    let (devices, types) = (devices::infos(model), model.types.iter().map(type_info));
    let narrowings = model.narrowings.iter().map(|(wide, narrow)| {
        let narrow = idents::ty(model, *narrow);
        quote!((#wide, #narrow))
    });
    let operators = model.operators.iter().map(|operator| idents::module(&operator.name));
    let (mlir, flatbuffer, spirv) = (mlir(model), flatbuffer(model), spirv::format(model));
    let executorch = executorch::format(&model.executorch);
    quote! {
        use ::tosa_tables::tables::*;
        use super::{ids::*, ops};

        /// The compiled specification.
        pub static TABLES: Tables = Tables {
            targets: TargetTables {
                versions: &[#(#versions),*],
                features: &[#(#all_features),*],
                aliases: &[#(#aliases),*],
                levels: &[#(#levels),*],
                devices: &[#(#devices),*],
                default_device: #default_device,
            },
            types: &[#(#types),*],
            operators: &[#(&ops::#operators::OPERATOR),*],
            narrowings: &[#(#narrowings),*],
            mlir: #mlir,
            flatbuffer: #flatbuffer,
            spirv: #spirv,
            executorch: #executorch,
        };
    }
}

fn type_info(ty: &Type) -> TokenStream {
    let (exponent_bits, has_infinity) = (number(ty.exponent_bits), ty.infinity);
    let class = match ty.class {
        TypeClass::Bool => quote!(Bool),
        TypeClass::Integer => quote!(Integer),
        TypeClass::Float => {
            quote!(Float { exponent_bits: #exponent_bits, has_infinity: #has_infinity })
        }
        TypeClass::Opaque => quote!(Opaque),
        TypeClass::BlockScaled => quote!(BlockScaled),
        TypeClass::Shape => quote!(Shape),
    };
    let (name, bits, block, mlir) = (&ty.name, number(ty.bits), number(ty.block), &ty.mlir);
    let (formerly, help) = (&ty.formerly, option(ty.help.as_ref()));
    quote!(TypeInfo {
        name: #name,
        formerly: &[#(#formerly),*],
        class: TypeClass::#class,
        bits: #bits,
        block: #block,
        mlir: &[#(#mlir),*],
        help: #help,
    })
}

fn mlir(model: &Model) -> TokenStream {
    let (older, groups) =
        (model.mlir.older.iter().map(super::older::form), &model.mlir.older_groups);
    let foreign = model.mlir.foreign_types.iter().map(|(name, help)| quote!((#name, #help)));
    let arrays = model.mlir.i32_arrays.iter().map(|(name, attribute)| quote!((#name, #attribute)));
    let enums = model.mlir.enums.iter().map(|(name, spelling)| quote!((#name, #spelling)));
    let inert = &model.mlir.inert_operations;
    let (kept_by, flags) = (&model.mlir.unsigned.kept_by, model.mlir.unsigned.flags.iter());
    let flags = flags.map(|(operator, argument, flag)| quote!((#operator, #argument, #flag)));
    quote!(MlirFormat {
        inert_operations: &[#(#inert),*],
        unsigned: UnsignedUses { kept_by: &[#(#kept_by),*], flags: &[#(#flags),*] },
        i32_arrays: &[#(#arrays),*],
        enums: &[#(#enums),*],
        foreign_types: &[#(#foreign),*],
        older: &[#(#older),*],
        older_groups: &[#(#groups),*],
    })
}

fn flatbuffer(model: &Model) -> TokenStream {
    let operators = model.flatbuffer.operators.iter().map(|operator| {
        let (code, name, fields) = (number(operator.code), &operator.name, &operator.fields);
        quote!(FlatbufferOperator { code: #code, name: #name, fields: &[#(#fields),*] })
    });
    let types = model.flatbuffer.types.iter().map(|entry| {
        let (code, scale_code, ty) =
            (number(entry.code), number(entry.scale_code), idents::ty(model, entry.ty));
        quote!(FlatbufferType { code: #code, scale_code: #scale_code, ty: #ty })
    });
    quote!(FlatbufferFormat { operators: &[#(#operators),*], types: &[#(#types),*] })
}
