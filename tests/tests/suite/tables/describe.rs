//! What operators, types and whole tables tell of themselves.

use tosa_tables::ElementType::*;
use tosa_tables::*;

#[test]
fn an_operator_tells_its_arguments_and_rules() {
    let zero_point = Op::Conv2d.inputs().nth(3).unwrap();
    assert_eq!((zero_point.name(), zero_point.type_variable()), ("input_zp", Some("in_zp_t")));
    assert_eq!((zero_point.min_rank(), zero_point.max_rank()), (1, Some(1)));
    assert!(zero_point.must_be_constant() && !zero_point.is_list() && !zero_point.is_optional());
    assert_eq!(Op::Reshape.inputs().last().unwrap().fixed_type().unwrap(), TensorSize);
    assert!(Op::Concat.inputs().all(|input| input.is_list()));
    assert_eq!(Op::Fft2d.outputs().len(), 2);

    let nan_mode = Op::Clamp.attributes().last().unwrap();
    assert_eq!(nan_mode.default(), Some(NanPropagationMode::Propagate.into()));
    assert!(!nan_mode.is_required() && nan_mode.choices().eq(["PROPAGATE", "IGNORE"]));

    let rule = Op::Clamp.rules().find(|rule| rule.id() == "bounds-ordered").unwrap();
    assert_eq!((rule.kind(), rule.condition()), (Kind::Attribute, "!(max_val < min_val)"));
    assert_eq!((Op::Add.since(), Op::MatmulT.since()), (Version::V1_0, Version::V1_1));
}

#[test]
fn a_type_tells_its_width_and_class() {
    let told = |ty: ElementType| (ty.bits(), ty.class(), ty.block_size());
    assert_eq!(told(Bool), (1, Class::Bool, 1));
    assert_eq!(told(Bf16), (16, Class::Float, 1));
    assert_eq!(told(Bs32Fp8ue8m0Mxint8), (8, Class::BlockScaled, 32));
}

#[test]
fn the_tables_list_what_the_enums_do() {
    assert_eq!(TABLES.operators().len(), Op::ALL.len());
    assert!(TABLES.types().all(|ty| any::Type::from(ty.to_enum().unwrap()) == ty));
    // No profile owns an extension that has been withdrawn.
    let in_force = Extension::ALL.iter().filter(|one| one.profiles().next().is_some());
    assert_eq!(TABLES.extensions().count(), in_force.count());
    let target: Target = "1.0,pro_int,int16".parse().unwrap();
    for &op in Op::ALL {
        let operator = any::Operator::parse(&TABLES, op.name()).unwrap();
        assert_eq!(operator, op.into());
        for (row, typed) in operator.rows().zip(op.rows()) {
            let types = Vec::from_iter(row.types());
            assert!(row.types().eq(typed.types()) && row.is_on(target) == typed.is_on(target));
            let expected = op.check(&Vec::from_iter(typed.types()), target);
            assert_eq!(
                operator.check(&types, target).map_err(|refusal| refusal.to_string()),
                expected.map_err(|refusal| refusal.to_string())
            );
        }
    }
}

#[test]
fn a_tuple_has_all_of_its_derived_types_or_none() {
    let refusal = Op::Conv2d.check(&[I8, I8, I32, I32, I8], "all".parse().unwrap());
    assert_eq!(refusal, Err(Refusal::WrongLength { given: 5, expected: 6 }));
}
