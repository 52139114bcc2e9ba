//! The tables answer about each example of the specification as the checker does about its MLIR.

use std::collections::BTreeSet;

use tosa_tables::any::{Operator, Target, Type};
use tosa_tables::{AttributeValue, Class, Kind, Legality, Op, Operation, TABLES, Tensor};

use crate::examples::{Example, examples};

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// Splits at the commas outside angle brackets.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |c: char| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        c == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).filter(|item| !item.is_empty())
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(['[', ']', ',', ' ']).filter(|item| !item.is_empty())
}

fn ints(text: &str) -> &'static [i64] {
    let int = |item: &str| item.parse().unwrap_or_else(|_| item.parse::<bool>().unwrap().into());
    Vec::from_iter(numbers(text).map(int)).leak()
}

/// The examples write only `f32` and the infinity of `f16` in bits.
fn float(text: &str) -> f64 {
    match text.strip_prefix("0x") {
        Some("7C00") => f64::INFINITY,
        Some(bits) => f32::from_bits(u32::from_str_radix(bits, 16).unwrap()).into(),
        None => text.parse().unwrap(),
    }
}

fn tensor(ty: &str) -> Tensor<'static> {
    let element =
        |name: &str| Type::parse(&TABLES, name.replace("index", "tensor_size").as_str()).unwrap();
    if let Some(length) = between(ty, "!tosa.shape<", ">") {
        return Tensor::new(element("index"), ints(length));
    }
    let body = &ty["tensor<".len()..ty.len() - 1];
    let sizes = body
        .split_inclusive('x')
        .take_while(|size| size.starts_with(|c: char| c == '?' || c.is_ascii_digit()));
    let dims = Vec::from_iter(sizes.clone().map(|size| size.trim_end_matches('x').parse().ok()));
    Tensor::dynamic(element(&body[sizes.map(str::len).sum()..]), dims.leak())
}

fn tensors(list: &str) -> &'static [Tensor<'static>] {
    Vec::from_iter(items(list).map(|item| tensor(item.rsplit(": ").next().unwrap()))).leak()
}

fn filled(tensor: Tensor<'static>, dense: &str) -> Tensor<'static> {
    let data = between(dense, "dense<", ">").unwrap();
    match tensor.element().class() {
        Class::Float => tensor.with_floats(Vec::from_iter(numbers(data).map(float)).leak()),
        Class::Opaque | Class::BlockScaled => tensor.constant(),
        _ => tensor.with_ints(ints(data)),
    }
}

fn attribute(text: &'static str) -> AttributeValue<'static> {
    let (value, ty) = text.split_once(" : ").unwrap_or((text, ""));
    match text.as_bytes()[0] {
        _ if text.starts_with("dense") => filled(tensor(ty), value).into(),
        _ if text.starts_with("array") => ints(between(text, ":", ">").unwrap_or("")).into(),
        b'#' => between(text, "<", ">").unwrap().into(),
        b'-' | b'0'..=b'9' if ty.contains('f') => float(value).into(),
        b'-' | b'0'..=b'9' => ints(value)[0].into(),
        _ => text.parse::<bool>().map_or(text.trim_matches('"').into(), Into::into),
    }
}

/// The last operation of an example, and its results. `None` if it has graphs within graphs,
/// whose depth no one operation tells.
fn operation(
    example: &'static Example,
) -> Option<(Operation<'static>, &'static [Tensor<'static>])> {
    let operator = Operator::parse(&TABLES, &example.operator).unwrap();
    let (before, text) = example.mlir.rsplit_once(&format!("\"tosa.{operator}\"(")).unwrap();
    if example.mlir.matches("({").count() > 1 {
        return None;
    }
    let (head, signature) = text.rsplit_once(" : (").unwrap();
    let (types, results) = signature.lines().next().unwrap().split_once(") -> ").unwrap();
    let input = |(name, tensor): (&str, &Tensor<'static>)| {
        let definition = between(before, &format!("{name} = \"tosa.const"), "\n");
        definition.map_or(*tensor, |definition| filled(*tensor, definition))
    };
    let inputs = items(head.split_once(')').unwrap().0).zip(tensors(types)).map(input);
    let written = items(between(head.lines().next().unwrap(), "<{", "}>").unwrap_or(""));
    let mut attributes = Vec::from_iter(written.map(|item| {
        let (name, value) = item.split_once(" = ").unwrap();
        (name, attribute(value))
    }));
    let graphs = operator.attributes().filter(|attribute| attribute.takes() == "a graph");
    attributes.extend(graphs.zip(head.split("}, {")).map(|(graph, region)| {
        let yielded = region.split_once("\"tosa.yield\"").unwrap().1;
        let inputs = tensors(between(region, "^bb0(", "):").unwrap_or(""));
        let outputs = tensors(between(yielded, ": (", ") ->").unwrap());
        (graph.name(), AttributeValue::Graph { inputs, outputs })
    }));
    let operation = operator.on(Vec::from_iter(inputs).leak()).with_attributes(attributes.leak());
    Some((operation, tensors(results.trim_matches(['(', ')']))))
}

#[test]
fn each_example_breaks_the_rules_that_the_checker_finds() {
    let (mut compared, mut differences) = (0, String::new());
    for example in ["valid", "passes", "breaks"].into_iter().flat_map(examples) {
        let Some((operation, outputs)) = operation(example) else { continue };
        // Only MLIR lets -1 stand for a size that is to be worked out.
        let has_wildcards =
            ["reshape", "slice"].iter().any(|name| example.operator.starts_with(name));
        if has_wildcards && example.mlir.contains("-1") {
            continue;
        }
        let (mut problems, mut skipped) = (BTreeSet::new(), BTreeSet::new());
        let target = Target::parse(&TABLES, &example.target).unwrap();
        let answer = operation.with_outputs(outputs).explain(target, |problem| {
            match problem.is_broken() {
                true => problems.insert((problem.kind(), problem.id().to_string())),
                false => skipped.insert(problem.id().to_string()),
            };
        });
        let report = example.report();
        let own =
            report.findings().iter().filter(|finding| finding.op() == Some(&example.operator));
        // One operation does not show the neighbours that a device's rule may ask about.
        let findings = own
            .map(|finding| (finding.kind(), finding.rule()))
            .filter(|(kind, rule)| *kind != Kind::Device || !skipped.contains(rule));
        if problems != findings.collect() {
            differences +=
                &format!("{}\n{report}\nbut the tables say {problems:?}\n", example.mlir);
        }
        assert_eq!(answer.legality() == Legality::Illegal, !problems.is_empty());
        let is_refused = report.findings().iter().any(|it| it.op() == Some(&example.operator));
        assert!(!(answer.is_legal() && is_refused), "{}", example.mlir);
        compared += 1;
    }
    assert!(differences.is_empty(), "{differences}");
    assert!(compared > 3 * Op::ALL.len(), "{compared}");
}

#[test]
fn the_outputs_of_each_example_are_inferred_or_said_to_be_undecided() {
    let shown = |tensor: Tensor<'_>| tensor.to_string().split(" = ").next().unwrap().to_owned();
    let mut decided = 0;
    for example in examples("valid") {
        let (operation, outputs) = operation(example).unwrap();
        let target = Target::parse(&TABLES, &example.target).unwrap();
        let unranked =
            Vec::from_iter(outputs.iter().map(|output| Tensor::unranked(output.element())));
        let is_free = [Op::Custom, Op::VariableRead].iter().any(|op| op.name() == example.operator);
        for (operation, is_typed) in [(operation, false), (operation.with_outputs(&unranked), true)]
        {
            let answer = operation.check(target);
            if answer.legality() == Legality::Undecided {
                assert!(is_free || !is_typed, "{}", example.mlir);
                continue;
            }
            assert!(answer.is_legal(), "{answer:?}\n{}", example.mlir);
            let expected = Vec::from_iter(outputs.iter().copied().map(shown));
            assert_eq!(Vec::from_iter(answer.outputs().map(shown)), expected, "{}", example.mlir);
            decided += usize::from(!is_typed);
        }
    }
    assert!(decided > examples("valid").count() * 9 / 10, "{decided}");
}
