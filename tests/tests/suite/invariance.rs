//! What must not change a report: how a model is spelt, ordered or handed over. On seeded samples.

use fastrand::Rng;
use tosa_compliance::{Checker, Network, NetworkValue, Report, Verdict};
use tosa_tables::{AttributeValue, ElementType, Op, Tensor};

const TYPES: [(ElementType, &str); 4] = [
    (ElementType::I8, "i8"),
    (ElementType::I32, "i32"),
    (ElementType::Fp32, "f32"),
    (ElementType::Bf16, "bf16"),
];
const TARGETS: [&str; 4] = ["1.0,pro_int,8k", "1.0,pro_fp,bf16", "1.1,all", "1.1,pro_fp,shape,8k"];

#[derive(Clone)]
enum Type {
    Tensor(usize, Vec<Option<i64>>),
    Shape(Vec<Option<i64>>),
}

/// Its result is the value after that of the operation before; value 0 is the input.
struct Operation {
    op: Op,
    inputs: Vec<usize>,
    axis: Option<i64>,
    data: Option<i64>,
}

/// A few operations, each with a fair chance of a fault.
struct Sample {
    types: Vec<Type>,
    operations: Vec<Operation>,
}

impl Type {
    fn text(&self) -> String {
        match self {
            Self::Shape(sizes) => format!("!tosa.shape<{}>", sizes.len()),
            Self::Tensor(ty, dims) => {
                let size = |size: &Option<i64>| size.map_or("?x".into(), |size| format!("{size}x"));
                format!("tensor<{}{}>", String::from_iter(dims.iter().map(size)), TYPES[*ty].1)
            }
        }
    }

    fn tensor(&self) -> Tensor<'_> {
        match self {
            Self::Shape(sizes) => Tensor::dynamic_shape(sizes),
            Self::Tensor(ty, dims) => Tensor::dynamic(TYPES[*ty].0, dims),
        }
    }
}

impl Sample {
    fn new(rng: &mut Rng) -> Self {
        let (element, dims) = (rng.usize(..4), vec![Some(2), Some(2)]);
        let mut sample =
            Self { types: vec![Type::Tensor(element, dims.clone())], operations: vec![] };
        for _ in 0..rng.usize(1..5) {
            let last = sample.types.len() - 1;
            let ty = match rng.u8(..12) {
                0 => Type::Tensor(rng.usize(..4), dims.clone()),
                1 => Type::Tensor(element, vec![None, Some(2)]),
                2 => Type::Tensor(element, vec![Some(4), Some(1)]),
                _ => Type::Tensor(element, dims.clone()),
            };
            match rng.u8(..5) {
                0 => sample.add(Op::Abs, &[last], None, None, ty),
                1 => sample.add(Op::Add, &[last, 0], None, None, ty),
                2 => sample.add(Op::Reverse, &[last], Some(rng.i64(0..3)), None, ty),
                3 => {
                    let constant = Type::Tensor(element, dims.clone());
                    sample.add(Op::Const, &[], None, Some(rng.i64(0..3)), constant);
                    sample.add(Op::Intdiv, &[last, last + 1], None, None, ty);
                }
                _ => {
                    let shape = Type::Shape(vec![Some(rng.i64(1..3)); 2]);
                    sample.add(Op::ConstShape, &[], None, None, shape.clone());
                    sample.add(Op::AddShape, &[last + 1, last + 1], None, None, shape);
                    sample.add(Op::Reshape, &[last, last + 2], None, None, ty);
                }
            }
        }
        sample
    }

    fn add(&mut self, op: Op, inputs: &[usize], axis: Option<i64>, data: Option<i64>, ty: Type) {
        self.operations.push(Operation { op, inputs: inputs.into(), axis, data });
        self.types.push(ty);
    }

    fn statements(&self) -> Vec<String> {
        let statement = |(index, operation): (usize, &Operation)| {
            let result = &self.types[index + 1];
            let attribute = match (operation.axis, operation.data, result) {
                (Some(axis), ..) => format!("axis = {axis} : i32"),
                (_, Some(data), _) => format!("values = dense<{data}> : {}", result.text()),
                (.., Type::Shape(sizes)) if operation.inputs.is_empty() => {
                    format!("values = dense<{}> : tensor<2xindex>", sizes[0].unwrap())
                }
                _ => String::new(),
            };
            let list = |show: &dyn Fn(&usize) -> String| {
                Vec::from_iter(operation.inputs.iter().map(show)).join(", ")
            };
            let (names, types) =
                (list(&|value| format!("%v{value}")), list(&|value| self.types[*value].text()));
            let (name, result) = (operation.op.name(), result.text());
            format!(
                "%v{} = \"tosa.{name}\"({names}) {{{attribute}}} : ({types}) -> {result} loc(\"op{index}\")\n",
                index + 1
            )
        };
        self.operations.iter().enumerate().map(statement).collect()
    }

    fn function(&self, body: &str) -> String {
        format!("func.func @main(%v0: {}) {{\n{body}}}\n", self.types[0].text())
    }

    fn text(&self) -> String {
        self.function(&(self.statements().concat() + "return\n"))
    }

    fn network(&self, checker: &Checker) -> Network {
        let mut builder = checker.network();
        let mut values: Vec<NetworkValue> = vec![builder.input("v0", self.types[0].tensor())];
        for (index, operation) in self.operations.iter().enumerate() {
            let inputs = Vec::from_iter(operation.inputs.iter().map(|value| values[*value]));
            let (result, data) = (self.types[index + 1].tensor(), Vec::from_iter(operation.data));
            let attribute: Option<(&str, AttributeValue<'_>)> = match operation.op {
                Op::Const => Some(("values", result.with_ints(&data).into())),
                Op::ConstShape => Some(("values", result.into())),
                _ => operation.axis.map(|axis| ("axis", axis.into())),
            };
            let added = builder.operation(operation.op, &inputs).layer(&format!("op{index}"));
            let added = attribute
                .into_iter()
                .fold(added, |added, (name, value)| added.attribute(name, value));
            values.push(added.output(result));
        }
        builder.finish().unwrap()
    }
}

fn outcome(report: &Report) -> (Verdict, usize, Option<String>, Vec<String>) {
    let findings = report.findings().iter().chain(report.warnings());
    let mut findings = Vec::from_iter(
        findings.map(|one| format!("{:?} {} {}", one.layer(), one.rule(), one.message())),
    );
    findings.sort();
    (report.verdict(), report.skipped_count(), report.passes_with().map(str::to_owned), findings)
}

/// Runs `test` on samples of which many pass and many fail.
fn for_samples(seed: u64, mut test: impl FnMut(&mut Rng, &Sample, &Checker, &Report)) {
    let (mut rng, mut passed) = (Rng::with_seed(seed), 0);
    for _ in 0..300 {
        let sample = Sample::new(&mut rng);
        let checker = Checker::new().target(rng.choice(TARGETS).unwrap()).unwrap();
        let report = checker.validate(sample.text());
        assert_ne!(report.verdict(), Verdict::Unreadable, "{report}\n{}", sample.text());
        passed += usize::from(report.verdict() == Verdict::Pass);
        test(&mut rng, &sample, &checker, &report);
    }
    assert!((20..280).contains(&passed), "{passed} passed");
}

#[test]
fn a_graph_in_memory_gets_the_findings_of_its_text() {
    for_samples(1, |_, sample, checker, report| {
        let (network, text) = (sample.network(checker), sample.text());
        assert_eq!(outcome(&checker.validate_network(&network)), outcome(report), "{text}");
        assert_eq!(checker.requires_network(&network).ok(), checker.requires(&text).ok(), "{text}");
        assert_eq!(outcome(&checker.validate_network(&network)), outcome(report), "a second run");
    });
}

#[test]
fn shuffling_blocks_changes_nothing() {
    for_samples(2, |rng, sample, checker, report| {
        let block = |(index, statement)| format!("^b{index}:\n{statement}cf.br ^b{}\n", index + 1);
        let mut blocks = Vec::from_iter(sample.statements().into_iter().enumerate().map(block));
        blocks.push(format!("^b{}:\nreturn\n", blocks.len()));
        rng.shuffle(&mut blocks);
        let text = sample.function(&format!("cf.br ^b0\n{}", blocks.concat()));
        assert_eq!(outcome(&checker.validate(&text)), outcome(report), "{text}");
    });
}

/// The reader remembers types and attributes by their text, which comments make new each time.
#[test]
fn what_the_reader_remembers_changes_nothing() {
    for_samples(3, |_, sample, checker, report| {
        let text = sample.text();
        let pieces = text.split_inclusive(['{', '<']).enumerate();
        let unique =
            String::from_iter(pieces.map(|(index, piece)| match piece.ends_with("shape<") {
                true => format!("{piece}{}", " ".repeat(index)),
                false => format!("{piece} // {index}\n"),
            }));
        assert_eq!(outcome(&checker.validate(&unique)), outcome(report), "{unique}");
    });
}

#[test]
fn a_model_large_enough_for_threads_gets_the_findings_of_its_functions() {
    let (mut rng, checker) = (Rng::with_seed(5), Checker::new().target(TARGETS[3]).unwrap());
    let functions = Vec::from_iter((0..1200).map(|_| Sample::new(&mut rng).text()));
    let messages = |report: &Report| {
        Vec::from_iter(report.findings().iter().map(|one| one.message().to_owned()))
    };
    let (whole, apart) =
        (checker.validate(functions.concat()), functions.iter().map(|one| checker.validate(one)));
    let (findings, skipped): (Vec<_>, Vec<_>) =
        apart.map(|one| (messages(&one), one.skipped_count())).unzip();
    assert!(whole.operators() > 4096, "{}", whole.operators());
    assert_eq!(
        (messages(&whole), whole.skipped_count()),
        (findings.concat(), skipped.iter().sum())
    );
}

/// Constants of one type are checked once, unless a rule reads their data.
#[test]
fn each_constant_gets_its_own_findings() {
    let constants = [(0, "i8"), (1, "i8"), (0, "i8"), (1, "i48"), (1, "i48"), (1, "i16")];
    let lines = constants.iter().enumerate().map(|(index, (value, ty))| {
        format!("%c{index} = tosa.const values(dense<{value}> : tensor<2x{ty}>) : () -> tensor<2x{ty}>\n")
    });
    let model = String::from_iter(lines);
    let faulty = |checker: Checker| {
        let report = checker.target("1.0,pro_int").unwrap().validate(&model);
        Vec::from_iter(report.findings().iter().filter_map(|finding| finding.line()))
    };
    assert_eq!(faulty(Checker::new()), [4, 5]);

    // The rule holds of data that is unknown.
    let overlay = tempfile::tempdir().unwrap();
    let rule = r#"rules = [{ id = "zero", require = "common([max(values), 0]) == 0", message = "not zero" }]"#;
    std::fs::create_dir(overlay.path().join("ops")).unwrap();
    std::fs::write(overlay.path().join("spec.toml"), "format = 1").unwrap();
    std::fs::write(overlay.path().join("ops/const.toml"), rule).unwrap();
    let mut lines = faulty(Checker::new().overlay(overlay.path()).unwrap());
    lines.dedup();
    assert_eq!(lines, [2, 4, 5, 6]);
}

#[test]
fn a_text_long_enough_to_be_prefetched_gets_the_same_report() {
    let (mut rng, checker) = (Rng::with_seed(6), Checker::new().target(TARGETS[0]).unwrap());
    for _ in 0..4 {
        let text = Sample::new(&mut rng).text();
        let long = format!("{text}\n// {}\n", "x".repeat(5 << 20));
        assert_eq!(outcome(&checker.validate(long)), outcome(&checker.validate(&text)), "{text}");
    }
}

#[test]
fn a_model_that_passes_has_a_least_target_and_survives_rewriting() {
    for_samples(4, |_, sample, checker, report| {
        let text = sample.text();
        tosa_tests::harness::model(text.as_bytes());
        if report.verdict() == Verdict::Pass {
            assert!(checker.requires(&text).is_ok(), "{text}");
        }
        if let Ok(refined) = checker.infer(&text, &[]) {
            let in_memory = checker.infer_network(sample.network(checker)).unwrap();
            let (written, expected) =
                (checker.validate(&refined), checker.validate_network(&in_memory));
            assert_eq!(outcome(&written), outcome(&expected), "{text}");
        }
    });
}

#[test]
fn a_network_has_nested_graphs_and_refuses_the_values_of_another() {
    use ElementType::{Bool, I32};
    let checker = Checker::new().target("1.0,pro_int,controlflow").unwrap();
    let mut builder = checker.network();
    let flag = builder.input("flag", Tensor::new(Bool, &[]));
    let x = builder.input("x", Tensor::dynamic(I32, &[None, Some(3)]));
    let branch = |builder: &mut tosa_compliance::NetworkBuilder| {
        let inner = builder.input("", Tensor::unranked(I32));
        let result = builder.operation(Op::Abs, &[inner]).output(Tensor::unranked(I32));
        builder.output(result);
    };
    let graphs = [builder.nested(branch), builder.nested(branch)];
    let choice = builder.operation(Op::CondIf, &[flag, x]).graph(graphs[0]).graph(graphs[1]);
    let y = choice.output(Tensor::unranked(I32));
    let network = builder.finish().unwrap();
    assert_eq!(checker.validate_network(&network).verdict(), Verdict::Fail);

    let sized = checker.clone().input("batch=2").unwrap();
    assert_eq!(sized.validate_network(&network).verdict(), Verdict::Pass);
    assert_eq!(sized.infer_network(network).unwrap().dims(y), Some(vec![Some(2), Some(3)]));

    let mut other = checker.network();
    other.output(y);
    assert_eq!(other.finish().unwrap_err().to_string(), "a value is of another network");
}

/// The reader has shortcuts for types, signatures and numbers that are written as MLIR prints them.
#[test]
fn unusual_spacing_and_long_numbers_change_no_report() {
    let entries = |text: &str| {
        let report = Checker::new().list_skipped(true).validate(text);
        let all = report.findings().iter().chain(report.warnings()).chain(report.skipped());
        (report.verdict(), Vec::from_iter(all.map(|it| (it.rule(), it.line()))))
    };
    let mut compared = 0;
    for file in std::fs::read_dir(crate::support::root().join("tests/fixtures/cases")).unwrap() {
        let Ok(text) = std::fs::read_to_string(file.unwrap().path()) else { continue };
        let spaced = text.replace("tensor<", "tensor< ").replace(") ->", ")  ->");
        let padded =
            spaced.replace("<1", &format!("<{:020}", 1)).replace("[1", &format!("[{:020}", 1));
        for chunk in text.split("// -----").zip(padded.split("// -----")) {
            assert_eq!(entries(chunk.0), entries(chunk.1), "{}", chunk.1);
            compared += 1;
        }
    }
    assert!(compared > 20);
}
