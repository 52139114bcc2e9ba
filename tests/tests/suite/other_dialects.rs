//! An operation of another dialect needs only balanced brackets, and hides no TOSA operation.

use tosa_compliance::{Checker, Verdict};

const FAULT: &str = "%bad = tosa.abs %x : (tensor<4xf32>) -> tensor<5xf32>";

/// Custom forms that look like a region, a comparison, a label or another operation, and are not.
const STATEMENTS: [&str; 17] = [
    "%a = shape.reshape %x : tensor<?xf32>{%n} -> tensor<?x?xf32>{%n, %n}",
    "offload.wait queues({%n : index, %n : index})",
    "offload.bind {%a = %n, %b = %n}",
    "offload.tie {%n -> %n}",
    "%a = pattern.operation \"tosa.identity\"(%x : !pattern.value) -> (%n : !pattern.type)",
    "%a = pattern.match names {[\"tosa.add\", \"tosa.sub\"]} in %x",
    "%a = native.call \"std.max\"(%n, %n) : (index, index) -> index",
    "%a = logic.compare %n < %n",
    "%a = logic.compare %n<%n",
    "%a = logic.compare lhs<rhs, {bound = a < b}",
    "%a = logic.compare %n >= %n => %n <- %n",
    "%a = range.make [%n, %n)",
    "loop.bounds\n %i = max(%n),\n %j = min #other.map<(d0) -> (d0 // 2)>",
    "native.invoke @f() to ^next unwind\n ^landing : () -> ()",
    "%a = arith.constant #other.value<[1, {2}]> : !other.type",
    "%a = arith.constant 340282366920938463463374607431768211455 : i128",
    "table.entries {1, 2, {}, {\"key\"}, {flag}}",
];

#[test]
fn the_operation_after_one_is_judged() {
    for statement in STATEMENTS {
        for (open, close) in [("", ""), ("loop.run {", "}"), ("\"loop.run\"() ({", "}) : () -> ()")]
        {
            let model = format!(
                "func.func @f(%x: tensor<4xf32>, %n: index) {{\n{open}\n{statement}\n{FAULT}\n{statement}\n{close}\nreturn\n}}"
            );
            let report = Checker::new().validate(&model);
            assert_eq!(
                (report.verdict(), report.operators()),
                (Verdict::Fail, 1),
                "{model}\n{report}"
            );
            assert_eq!(report.findings()[0].op(), Some("abs"), "{model}\n{report}");
        }
    }
}

#[test]
fn a_type_before_an_initial_value_is_no_alias() {
    let globals = "!t = i8\nstore.global @a : !t = 1\nstore.global @b : !io.device = #io.default\n";
    let model =
        format!("{globals}!u = tensor<4xf32>\nfunc.func @f(%x: !u) {{\n{FAULT}\nreturn\n}}");
    assert_eq!(Checker::new().validate(model).verdict(), Verdict::Fail);
}

#[test]
fn damage_is_still_refused() {
    for (damaged, cause) in [
        ("other.op (%x }", "expected a closing bracket, found `}`"),
        ("other.op %x ]", "expected an operation, found `]`"),
        ("other.op [%x", "this `[` is never closed"),
        ("other.op\n\"tosa.abs\"(%x : tensor<4xf32>)", "expected `)`, found `:`"),
        ("other.op { %y = \"tosa.abs\"(x) }", "expected `)`, found `x`"),
    ] {
        assert_eq!(Checker::new().validate(damaged).findings()[0].message(), cause, "{damaged}");
    }
}
