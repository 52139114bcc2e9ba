//! Reading and writing the names of things, and targets.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use tosa_tables::*;

fn assert_round_trips<T: FromStr<Err = ParseError> + Display + Debug + PartialEq>(all: &[T]) {
    for value in all {
        let name = value.to_string();
        for text in [&name, &name.to_uppercase(), &name.to_lowercase().replace('_', "-")] {
            assert_eq!(text.parse().as_ref(), Ok(value));
        }
        assert_eq!(format!("{value:>64}"), format!("{name:>64}"));
        let longer = format!("{name}?");
        assert_eq!(longer.parse::<T>().unwrap_err().word(), longer);
    }
    assert!("".parse::<T>().is_err());
}

#[test]
fn every_enum_reads_what_it_writes() {
    assert_round_trips(Version::ALL);
    assert_round_trips(Profile::ALL);
    assert_round_trips(Extension::ALL);
    assert_round_trips(Level::ALL);
    assert_round_trips(Limit::ALL);
    assert_round_trips(ElementType::ALL);
    assert_round_trips(Op::ALL);
    assert_round_trips(ResizeMode::ALL);
    assert_round_trips(NanPropagationMode::ALL);
    assert_round_trips(RoundingMode::ALL);
    assert_round_trips(AccType::ALL);
    assert_round_trips(Var::ALL);
}

#[test]
fn a_name_may_have_the_affix_that_others_give_it() {
    assert_eq!("tosa.conv2d".parse(), Ok(Op::Conv2d));
    assert_eq!("EXT-MX-COMMON".parse(), Ok(Extension::MxCommon));
    assert_eq!("fp16_t".parse(), Ok(ElementType::Fp16));
    assert_eq!("1.0.2".parse(), Ok(Version::V1_0));
}

/// `_t` is also the suffix of a type, and `matmul` comes first.
#[test]
fn matmul_t_is_not_matmul_with_a_suffix() {
    for text in ["matmul_t", "MATMUL-T", "tosa.matmul_t"] {
        assert_eq!(text.parse(), Ok(Op::MatmulT), "{text}");
    }
}

#[test]
fn a_target_is_read_in_any_order_case_and_spelling() {
    for (text, canonical) in [
        ("1.0,pro_int,int16,8k", "1.0,pro_int,int16,8k"),
        ("8K, EXT-INT16, PRO-INT, 1.0", "1.0,pro_int,int16,8k"),
        ("TOSA-1.0+INT+int16", "1.0,pro_int,int16"),
        ("TOSA-1.0+FP+INT+cf", "1.0,pro_int,pro_fp,controlflow"),
        ("TOSA-1.00.0+INT+FP+int4+var+8k", "1.0,pro_int,pro_fp,int4,variable,8k"),
        ("TOSA-1+INT", "1.0,pro_int"),
        ("TOSA-01.01.300+FP+random+blockscale_ue5m3", "1.1,pro_fp"),
        ("1.1.draft,pro_fp,none", "1.1,pro_fp"),
        ("pro_fp,pro_fp,1.0,1.0.2,", "1.0,pro_fp"),
    ] {
        let target: Target = text.parse().unwrap();
        assert_eq!(target.to_string(), canonical);
        assert_eq!(canonical.parse(), Ok(target));
    }
}

#[test]
fn a_word_may_hold_only_after_a_plus() {
    assert_eq!("TOSA-1.0+FP+random".parse::<Target>(), "1.0,pro_fp".parse());
    assert_eq!("1.0,pro_fp,random".parse::<Target>().unwrap_err().word(), "random");
}

#[test]
fn a_target_defaults_to_the_newest_version_and_no_level() {
    let target: Target = "pro_int".parse().unwrap();
    assert_eq!(Some(&target.version()), Version::ALL.last());
    assert_eq!(target.level(), Level::None);
    assert_eq!("all,1.0".parse(), Ok(Target::everything(Version::V1_0)));
}

#[test]
fn an_extension_counts_only_beside_its_owner_and_from_its_version() {
    let target: Target = "1.0,pro_int,int16,bf16,int64".parse().unwrap();
    assert_eq!(Vec::from_iter(target.extensions()), [Extension::Int16]);
    let wider = target.with_profile(Profile::ProFp);
    assert_eq!(Vec::from_iter(wider.extensions()), [Extension::Int16, Extension::Bf16]);
}

#[test]
fn a_wrong_target_says_what_is_wrong() {
    let no_profile = "the target names no profile; add one, or `all` for everything";
    for (text, message) in [
        ("", no_profile),
        ("1.0,int16,8k", no_profile),
        ("pro_int,int61", "unknown version, profile, extension or level `int61`"),
        ("pro_int,1", "unknown version, profile, extension or level `1`"),
        ("pro_int,1.10", "unknown version, profile, extension or level `1.10`"),
        ("pro_int,\u{1b}é", "unknown version, profile, extension or level `\\u{1b}é`"),
        ("1.0,1.1,pro_int", "`1.1` is a second version; a target has one"),
        ("pro_int,8k,none", "`none` is a second level; a target has one"),
    ] {
        assert_eq!(text.parse::<Target>().unwrap_err().to_string(), message);
    }
    let long = format!("x{}", "é".repeat(30));
    assert_eq!(long.parse::<Target>().unwrap_err().word(), &long[..39]);
}

/// An insertion or a removal anywhere before it would move the last one of TOSA 1.0.
#[test]
fn the_last_variants_of_the_first_release_keep_their_values() {
    assert_eq!(Op::WhileLoop as usize, 99);
    assert_eq!(Extension::Inexactround as usize, 10);
    assert_eq!(ElementType::Fp32 as usize, 11);
}
