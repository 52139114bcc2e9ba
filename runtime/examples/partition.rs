//! A partitioner: walks a small network, and splits off the layers that a target cannot take.
//!
//! `cargo run -p tosa-compliance --example partition -- 1.0,pro_int,8k`

use std::error::Error;

use tosa_compliance::Checker;
use tosa_tables::{AttributeValue, ElementType, Op, Target, Tensor};

/// A layer of a chain: it takes the result of the one before, and then its constants.
struct Layer {
    name: &'static str,
    op: Op,
    constants: Vec<Tensor<'static>>,
    attributes: Vec<(&'static str, AttributeValue<'static>)>,
    output: ElementType,
}

/// Neighbouring layers that run in one place.
struct Segment<'l> {
    input: (ElementType, Vec<i64>),
    layers: Vec<&'l Layer>,
    /// Why the target cannot take them. Empty if it can.
    obstacles: Vec<String>,
}

fn network() -> Vec<Layer> {
    use ElementType::{Fp32, I8, I32};
    let layer =
        |name, op, output| Layer { name, op, constants: vec![], attributes: vec![], output };
    let zero_point = Tensor::new(I8, &[1]).with_ints(&[0]);
    let (weight, bias) = (Tensor::new(I8, &[8, 3, 3, 3]), Tensor::new(I32, &[8]));
    vec![
        Layer {
            constants: vec![weight.constant(), bias.constant(), zero_point, zero_point],
            attributes: vec![
                ("pad", AttributeValue::Ints(&[1; 4])),
                ("stride", AttributeValue::Ints(&[1; 2])),
                ("dilation", AttributeValue::Ints(&[1; 2])),
                ("acc_type", I32.into()),
            ],
            ..layer("features", Op::Conv2d, I32)
        },
        layer("magnitude", Op::Abs, I32),
        layer("dequantize", Op::Cast, Fp32),
        layer("gate", Op::Sigmoid, Fp32),
        layer("quantize", Op::Cast, I8),
        Layer { attributes: vec![("axis", 3.into())], ..layer("best", Op::Argmax, I32) },
    ]
}

/// Asks the tables about each layer, which also gives the shape that the next one takes.
fn partition(layers: &[Layer], target: Target) -> Result<Vec<Segment<'_>>, Box<dyn Error>> {
    let mut segments: Vec<Segment<'_>> = Vec::new();
    let mut input = (ElementType::I8, vec![1, 16, 16, 3]);
    for layer in layers {
        let inputs = [&[Tensor::new(input.0, &input.1)][..], &layer.constants].concat();
        let mut obstacles = Vec::new();
        let answer = layer
            .op
            .on(&inputs)
            .with_attributes(&layer.attributes)
            .with_outputs(&[Tensor::unranked(layer.output)])
            .explain(target, |problem| {
                if problem.is_broken() {
                    obstacles.push(format!("{}: {problem}", layer.name));
                }
            });
        let dims = answer.output(0).and_then(|output| output.dims()?.collect::<Option<_>>());
        let output = (layer.output, dims.ok_or_else(|| format!("{} has no shape", layer.name))?);
        let input = std::mem::replace(&mut input, output);
        match segments.last_mut().filter(|last| last.obstacles.is_empty() == obstacles.is_empty()) {
            Some(last) => {
                last.layers.push(layer);
                last.obstacles.append(&mut obstacles);
            }
            None => segments.push(Segment { input, layers: vec![layer], obstacles }),
        }
    }
    Ok(segments)
}

/// Builds a segment as a graph of its own, and asks what that needs.
fn least_target(segment: &Segment<'_>) -> Result<String, Box<dyn Error>> {
    let checker = Checker::new();
    let mut builder = checker.network();
    let mut value = builder.input("x", Tensor::new(segment.input.0, &segment.input.1));
    for layer in &segment.layers {
        let constants = layer.constants.iter().map(|constant| builder.constant(*constant));
        let inputs = Vec::from_iter([value].into_iter().chain(constants));
        let operation = builder.operation(layer.op, &inputs).layer(layer.name);
        value = (layer.attributes.iter())
            .fold(operation, |operation, (name, value)| operation.attribute(name, *value))
            .output(Tensor::unranked(layer.output));
    }
    builder.output(value);
    let network = checker.infer_network(builder.finish()?)?;
    Ok(checker.requires_network(&network)?.join(" or "))
}

fn main() -> Result<(), Box<dyn Error>> {
    let target = std::env::args().nth(1).as_deref().unwrap_or("1.0,pro_int,8k").parse()?;
    for segment in partition(&network(), target)? {
        let place = if segment.obstacles.is_empty() { "target" } else { "host" };
        let names = Vec::from_iter(segment.layers.iter().map(|layer| layer.name)).join(", ");
        println!("{place}: {names} (needs {})", least_target(&segment)?);
        segment.obstacles.iter().for_each(|obstacle| println!("  {obstacle}"));
    }
    Ok(())
}

#[test]
fn the_float_layers_go_to_the_host() -> Result<(), Box<dyn Error>> {
    let layers = network();
    let segments = partition(&layers, "1.0,pro_int,8k".parse()?)?;
    let sizes = segments.iter().map(|segment| (segment.layers.len(), segment.obstacles.len()));
    assert!(sizes.eq([(2, 0), (3, 3), (1, 0)]));
    assert_eq!(least_target(&segments[1])?, "1.0,pro_fp,8k");
    Ok(())
}
