//! A partitioner: splits a model into the runs of layers that a target takes, and those that must
//! stay on the host.
//!
//! `cargo run -p tosa-compliance --example partition -- tests/fixtures/models/classifier.mlir 1.0,pro_int,8k`

use std::collections::HashSet;
use std::error::Error;

use tosa_compliance::{Checker, Model, ModelOperation, ModelValue};

/// Operations that follow one another, and run in one place.
struct Segment<'m> {
    is_on_target: bool,
    operations: Vec<ModelOperation<'m>>,
}

impl<'m> Segment<'m> {
    /// The tensors that must be copied in. Constants are not: each segment gets its own.
    fn inputs(&self) -> Vec<ModelValue<'m>> {
        let own: HashSet<_> = self.operations.iter().map(|it| it.index()).collect();
        let is_outer =
            |value: &ModelValue<'m>| value.producer().is_none_or(|it| !own.contains(&it.index()));
        let mut seen = HashSet::new();
        let operands = self.operations.iter().flat_map(|operation| operation.inputs());
        operands
            .filter(|it| !it.tensor().is_constant() && is_outer(it) && seen.insert(it.index()))
            .collect()
    }

    /// The bytes of the constants that it takes.
    fn weights(&self) -> usize {
        let (mut seen, operands) =
            (HashSet::new(), self.operations.iter().flat_map(|it| it.inputs()));
        let distinct = operands.filter(|value| seen.insert(value.index()));
        distinct.filter_map(|value| Some(value.bytes()?.len())).sum()
    }
}

/// Why the target cannot take an operation: its own findings, and those of the constants that it
/// takes and of the graphs that it holds.
fn obstacles(operation: ModelOperation<'_>) -> Vec<&str> {
    let constants = operation.inputs().filter(|value| value.tensor().is_constant());
    let own = [operation].into_iter().chain(constants.filter_map(ModelValue::producer));
    let nested = operation.graphs().flat_map(|graph| graph.operations()).flat_map(obstacles);
    own.flat_map(ModelOperation::findings).map(|finding| finding.message()).chain(nested).collect()
}

fn partition<'m>(model: &'m Model<'_>) -> Vec<Segment<'m>> {
    let is_constant = |operation: &ModelOperation<'_>| {
        operation.outputs().len() > 0 && operation.outputs().all(|it| it.tensor().is_constant())
    };
    let mut segments: Vec<Segment<'_>> = Vec::new();
    for operation in model.operations().filter(|it| it.parent().is_none() && !is_constant(it)) {
        let is_on_target = obstacles(operation).is_empty();
        match segments.last_mut().filter(|last| last.is_on_target == is_on_target) {
            Some(last) => last.operations.push(operation),
            None => segments.push(Segment { is_on_target, operations: vec![operation] }),
        }
    }
    segments
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [path, target] = &arguments[..] else { return Err("usage: partition FILE TARGET".into()) };
    let bytes = std::fs::read(path).map_err(|error| format!("{path}: {error}"))?;
    let model = Checker::new().target(target)?.read(&bytes)?;
    for segment in partition(&model) {
        let place = if segment.is_on_target { "target" } else { "host" };
        let inputs = Vec::from_iter(segment.inputs().iter().map(|it| it.tensor().to_string()));
        println!(
            "{place}: takes [{}] and {} bytes of weights",
            inputs.join(", "),
            segment.weights()
        );
        for operation in segment.operations {
            println!("  {} {}", operation.name(), operation.layer().unwrap_or_default());
            obstacles(operation).iter().for_each(|obstacle| println!("    {obstacle}"));
        }
    }
    Ok(())
}

#[test]
fn the_float_layers_go_to_the_host() -> Result<(), Box<dyn Error>> {
    let text = "func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
      %c = tosa.const values(dense<[1, 2, 3, 4]> : tensor<4xi32>) : () -> tensor<4xi32>
      %0 = tosa.add %x, %c : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
      %1 = tosa.cast %0 : (tensor<4xi32>) -> tensor<4xf32>
      %2 = tosa.cast %1 : (tensor<4xf32>) -> tensor<4xi32>
      %3 = tosa.sub %2, %0 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
      return %3 : tensor<4xi32>
    }";
    let model = Checker::new().target("1.0,pro_int,8k")?.read(text)?;
    let shown =
        |it: &Segment<'_>| (it.is_on_target, it.operations.len(), it.inputs().len(), it.weights());
    let segments = Vec::from_iter(partition(&model).iter().map(shown));
    assert_eq!(segments, [(true, 1, 1, 16), (false, 2, 1, 0), (true, 1, 2, 0)]);
    Ok(())
}
