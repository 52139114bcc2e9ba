//! Walking a model that was read from a file or built in memory.

use std::fs;

use tosa_compliance::{Checker, Model, ModelOperation, Verdict};
use tosa_tables::{AttributeValue, ElementType::*, Legality, Op, Tensor, any};

use crate::support::root;

/// Every sample in every format, containers included.
fn samples() -> Vec<(String, Vec<u8>)> {
    let folders =
        ["models", "bytecode", "containers"].map(|it| root().join("tests/fixtures").join(it));
    let paths = folders
        .iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap())
        .map(|it| it.unwrap().path());
    paths.filter_map(|path| Some((path.display().to_string(), fs::read(&path).ok()?))).collect()
}

fn names<'m>(operations: impl Iterator<Item = ModelOperation<'m>>) -> Vec<&'static str> {
    operations.map(ModelOperation::name).collect()
}

fn assert_wired(model: &Model<'_>, name: &str) {
    for (index, operation) in model.operations().enumerate() {
        assert_eq!(operation.index(), index, "{name}");
        for value in operation.inputs() {
            assert!(value.users().any(|user| user == operation), "{name}");
            assert!(value.producer().is_none_or(|it| it.index() < index), "{name}");
            assert_eq!(model.value(value.index()), Some(value), "{name}");
        }
        assert!(operation.outputs().all(|value| value.producer() == Some(operation)), "{name}");
        let mut nested = operation.graphs().flat_map(|graph| graph.operations());
        assert!(nested.all(|inner| inner.parent() == Some(operation)), "{name}");
    }
}

#[test]
fn in_every_format_each_finding_goes_to_its_operation() {
    let checker = Checker::new().target("1.0,pro_fp,8k").unwrap();
    let mut with_findings = 0;
    for (name, bytes) in samples() {
        let report = checker.validate(&bytes);
        let Ok(model) = checker.read(&bytes) else {
            assert_eq!(report.verdict(), Verdict::Unreadable, "{name}");
            continue;
        };
        assert_wired(&model, &name);
        let own = model.operations().flat_map(|operation| {
            assert!(operation.findings().all(|it| it.op() == Some(operation.name())), "{name}");
            operation.findings().map(ToString::to_string)
        });
        let listed = report
            .findings()
            .iter()
            .filter(|it| it.op().is_some_and(|op| op.parse::<Op>().is_ok()));
        let [mut own, mut listed] =
            [own.collect::<Vec<_>>(), listed.map(ToString::to_string).collect()];
        // Parts that repeat a model repeat its findings.
        for list in [&mut own, &mut listed] {
            list.sort();
            list.dedup();
        }
        assert_eq!(own, listed, "{name}");
        with_findings += usize::from(!own.is_empty());
    }
    assert!(with_findings > 10, "{with_findings}");
}

#[test]
fn what_a_walk_gives_can_be_asked_about() {
    let (checker, mut asked) = (Checker::new().target("all").unwrap(), 0);
    let target = any::Target::everything(&tosa_tables::TABLES);
    for (name, bytes) in samples() {
        let Ok(model) = checker.read(&bytes) else { continue };
        let is_plain = |it: &ModelOperation<'_>| {
            it.graphs().count() + it.findings().len() + it.warnings().len() == 0
        };
        for operation in model.operations().filter(is_plain) {
            let inputs = Vec::from_iter(operation.inputs().map(|value| value.tensor()));
            let outputs = Vec::from_iter(operation.outputs().map(|value| value.tensor()));
            let attributes = Vec::from_iter(operation.attributes());
            let question = operation.operator().on(&inputs).with_attributes(&attributes);
            let answer = question.with_outputs(&outputs).check(target);
            assert_eq!(answer.legality(), Legality::Legal, "{name}: {question:?}");
            asked += 1;
        }
    }
    assert!(asked > 150, "{asked}");
}

#[test]
fn attributes_constants_and_casts() {
    let text = r#"func.func @main(%x: tensor<2x3xf64>, %y: tensor<2x3xf32>) -> tensor<?x?xf32> {
      %c = tosa.const values(dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 0.5]]> : tensor<3x2xf32>) : () -> tensor<3x2xf32>
      %0 = tosa.transpose %y {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<*xf32>
      %1 = tensor.cast %0 : tensor<*xf32> to tensor<?x?xf32>
      %2 = tosa.maximum %1, %c : (tensor<?x?xf32>, tensor<3x2xf32>) -> tensor<?x?xf32>
      return %2 : tensor<?x?xf32>
    }"#;
    let model = Checker::new().read(text).unwrap();
    assert_eq!(names(model.operations()), ["const", "transpose", "maximum"]);
    let [_, transpose, maximum] = [0, 1, 2].map(|index| model.operation(index).unwrap());
    assert_eq!(transpose.attribute("perms"), Some(AttributeValue::Ints(&[1, 0])));
    assert_eq!(maximum.attribute("nan_mode"), Some("PROPAGATE".into()));
    assert_eq!(names(transpose.outputs().flat_map(|value| value.users())), ["maximum"]);

    let [cast, constant] = maximum.inputs().collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!((cast.producer(), cast.tensor()), (Some(transpose), Tensor::new(Fp32, &[3, 2])));
    assert!(constant.tensor().float_values().unwrap().eq([1.0, 2.0, 3.0, 4.0, 5.0, 0.5]));
    assert_eq!(constant.bytes().unwrap()[20..], 0.5f32.to_le_bytes());
    assert!(maximum.outputs().eq(model.outputs()) && model.outputs().all(|it| it.is_output()));

    let foreign = model.inputs().next().unwrap().tensor();
    assert_eq!((foreign.element_name(), foreign.element().name()), ("f64", "unknown"));
}

#[test]
fn one_bad_operation_keeps_the_shapes_of_the_others() {
    let checker = Checker::new().target("1.0,pro_int").unwrap();
    let mut builder = checker.network();
    let x = builder.input("x", Tensor::new(I32, &[2, 3]));
    let open = Tensor::unranked(I32);
    let sum = builder.operation(Op::ReduceSum, &[x]).attribute("axis", 1).output(open);
    builder.operation(Op::ReduceSum, &[sum]).attribute("axis", 7).layer("bad").output(open);
    builder.operation(Op::Abs, &[sum]).output(open);
    let network = builder.finish().unwrap();

    let model = checker.read_network(&network).unwrap();
    let shown = |it: ModelOperation<'_>| {
        (it.outputs().next().unwrap().tensor().to_string(), it.findings().len() > 0)
    };
    let [first, bad, last] = [0, 1, 2].map(|index| shown(model.operation(index).unwrap()));
    assert_eq!([first, last], [("2x1xi32".to_owned(), false), ("2x1xi32".to_owned(), false)]);
    assert!(bad.1);
    assert_eq!(model.operation(1).unwrap().layer(), Some("bad"));
}
