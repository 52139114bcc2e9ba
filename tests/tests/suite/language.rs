//! The rule language gives the right values, both compiled by rustc and evaluated.

mod draw;
mod random;

use std::fs;

use tosa_compliance::Checker;

use crate::loaded::whole;
use crate::support::{one_operation, root};

mod generated {
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

fn compiled_and_loaded() -> [Checker; 2] {
    let loaded = Checker::new().spec(root().join("tests/fixtures/language")).unwrap();
    [Checker::with_tables(&generated::TABLES), loaded]
}

#[test]
fn every_function_gives_the_value_that_its_rule_states() {
    let model = fs::read(root().join("tests/fixtures/language/model.mlir")).unwrap();
    let [compiled, loaded] = compiled_and_loaded().map(|checker| checker.validate(&model));
    assert_eq!(whole(&loaded), whole(&compiled));

    let probes = ["numbers", "lists", "tensors", "middle"]
        .map(|name| generated::TABLES.operator(name).unwrap());
    let rules: usize = probes.iter().map(|operator| operator.rule_list.len()).sum();
    assert_eq!(compiled.findings().len(), rules, "{compiled}");
    for finding in compiled.findings() {
        let (_, claims) = finding.message().split_once(": ").unwrap();
        for (actual, expected) in claims.split("; ").map(|claim| claim.split_once(" = ").unwrap()) {
            assert_eq!(actual, expected, "in the rule {}", finding.rule());
        }
    }
}

/// What `reduce` says of a constant, without the operator's name.
fn reduce(checker: &Checker, constant: &str, ty: &str, axis: usize) -> String {
    let model = format!(
        "func.func @main() {{
           %w = \"tosa.const\"() <{{values = {constant} : tensor<{ty}>}}> : () -> tensor<{ty}>
           tosa.reduce %w {{axis = {axis} : i32}} : (tensor<{ty}>) -> ()
           return
         }}"
    );
    let report = checker.validate(model);
    let [finding] = report.findings() else { panic!("{report}") };
    finding.message().trim_start_matches("reduce: ").to_owned()
}

fn hex(values: &[i64], bytes: usize) -> String {
    let digits = values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(bytes));
    format!("dense<\"0x{}\">", String::from_iter(digits.map(|byte| format!("{byte:02X}"))))
}

#[test]
fn a_reduction_is_the_same_however_the_constant_is_stored() {
    let (checkers, mut random) = (compiled_and_loaded(), fastrand::Rng::with_seed(12));
    for bits in [8, 16, 32].repeat(8) {
        let dims @ [a, b, c] = [(); 3].map(|()| random.usize(1..4));
        let mut draw =
            |_| if random.bool() { 0 } else { random.i64(-(1 << (bits - 1))..1 << (bits - 1)) };
        let values = Vec::from_iter((0..a * b * c).map(&mut draw));
        let place = |at: usize| [at / (b * c), at / c % b, at % c];

        let nested =
            Vec::from_iter(values.chunks(b * c).map(|plane| Vec::from_iter(plane.chunks(c))));
        let entries = values.iter().enumerate().filter(|(at, value)| **value != 0 || *at == 0);
        let (places, entries): (Vec<_>, Vec<i64>) =
            entries.map(|(at, value)| (place(at), value)).unzip();
        let spellings = [
            format!("dense<{nested:?}>"),
            hex(&values, bits / 8),
            format!("sparse<{places:?}, {entries:?}>"),
        ];

        for (axis, size) in dims.into_iter().enumerate() {
            let each = |fold: fn(&mut dyn Iterator<Item = i64>) -> i64| {
                let having = |index| (0..values.len()).filter(move |at| place(*at)[axis] == index);
                Vec::from_iter((0..size).map(|index| fold(&mut having(index).map(|at| values[at]))))
            };
            let expected = format!(
                "{:?} {:?} {:?} {:?} {}",
                each(|items| items.sum()),
                each(|items| items.map(|item| (item + 3).abs()).sum()),
                each(|items| items.min().unwrap()),
                each(|items| items.max().unwrap()),
                values.iter().sum::<i64>(),
            );
            for (checker, constant) in
                checkers.iter().flat_map(|one| spellings.iter().map(move |text| (one, text)))
            {
                let ty = format!("{a}x{b}x{c}xi{bits}");
                assert_eq!(
                    reduce(checker, constant, &ty, axis),
                    expected,
                    "{constant} along {axis}"
                );
            }
        }
    }
}

#[test]
fn the_last_element_of_a_long_constant_counts() {
    let mut values = vec![1; 2 * 70_000];
    values[2 * 70_000 - 1] = -9;
    for checker in compiled_and_loaded() {
        assert_eq!(
            reduce(&checker, &hex(&values, 1), "2x70000xi8", 0),
            "[70000, 69990] [280000, 280002] [1, -9] [1, 1] 139990"
        );
    }
}

#[test]
fn a_huge_shape_with_little_data_is_not_walked() {
    let (checker, ty) = (Checker::with_tables(&generated::TABLES), "2x1099511627776xi8");
    assert_eq!(
        reduce(&checker, "sparse<[[1, 5]], [-4]>", ty, 0),
        "[0, -4] [3298534883328, 3298534883326] [0, -4] [0, 0] undefined"
    );
    let open = one_operation("reduce", &[ty], "{axis = 0 : i32}", "")
        .replace("tensor<>", "()")
        .replace("%0 = ", "");
    assert_eq!(
        checker.validate(open).findings()[0].message(),
        "reduce: [?, ?] [?, ?] [?, ?] [?, ?] ?"
    );
}
