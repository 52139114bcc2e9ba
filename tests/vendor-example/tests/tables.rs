//! Wren's tables are listed and asked as TOSA's are.

use tosa_tables::ElementType::{I8, I32};
use tosa_tables::any::{Operator, Refusal, Target, Type};
use tosa_tables::{Legality, Op, Tensor};
use wren_check::TABLES;

fn target(text: &str) -> Target {
    Target::parse(&TABLES, text).unwrap()
}

#[test]
fn the_lists_have_what_the_overlay_adds_and_lack_what_it_removes() {
    assert!(TABLES.profiles().eq(["pro_int"]));
    assert!(TABLES.levels().eq(["none", "8k", "wren"]));
    assert!(TABLES.extensions().any(|name| name == "wren_narrow"));
    assert!(TABLES.extensions().all(|name| name != "doubleround"));
    let rows = Operator::parse(&TABLES, "add").unwrap().rows();
    let offered = rows.filter(|row| row.is_on(target("pro_int,wren_narrow")));
    assert!(offered.map(|row| row.to_string()).eq(["i8", "i16", "i32"]));
}

#[test]
fn the_targets_tables_judge_an_operation() {
    let inputs = [Tensor::new(I8, &[2, 3]); 2];
    let answer = Op::Add.on(&inputs).check(target("pro_int,wren_narrow"));
    assert!(answer.is_legal() && answer.outputs().eq([inputs[0]]));

    let mut missing = Vec::new();
    let answer = Op::Add.on(&inputs).explain(target("pro_int"), |problem| {
        missing.extend(problem.missing().unwrap().extensions());
    });
    assert_eq!((answer.legality(), missing), (Legality::Illegal, vec!["wren_narrow"]));
}

#[test]
fn a_vendors_operator_is_never_judged_by_other_tables() {
    let (mul, i32) = (Operator::parse(&TABLES, "mul").unwrap(), Type::from(I32));
    let tosa: tosa_tables::Target = "pro_int".parse().unwrap();
    assert_eq!(mul.check(&[i32, i32], target("pro_int")), Err(Refusal::NoSuchTuple));
    assert_eq!(mul.check(&[i32, i32], tosa), Err(Refusal::OtherTables));
    let abs = Operator::parse(&TABLES, "abs").unwrap();
    assert!(!abs.on(&[Tensor::new(I32, &[2])]).check(tosa).is_legal());
}
