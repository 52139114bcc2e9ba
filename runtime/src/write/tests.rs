//! Constants of every type, with seeded bits, go through both writers and come back the same.

use tosa_tables::TABLES;
use tosa_tables::tables::{TypeClass, TypeInfo, VersionId};

use super::{Error, flatbuffer, mlir};
use crate::graph::Attribute;
use crate::read::{Source, read};

#[derive(Clone, Copy, Debug)]
enum Format {
    Text,
    Tosa,
}

fn written(file: &[u8], format: Format) -> Result<Vec<u8>, String> {
    let mut document = read(&TABLES, Source::whole(file)).map_err(|error| error.0.message)?;
    let (graph, locator, mut out) = (&document.graph, &mut *document.locator, Vec::new());
    let outcome = match format {
        Format::Text => mlir::write(graph, locator, &mut out),
        Format::Tosa => flatbuffer::write(graph, locator, VersionId::FIRST, &mut out),
    };
    outcome.map(|()| out).map_err(|error| match error {
        Error::Refused(diagnostic) => diagnostic.message,
        Error::Io(error) => error.to_string(),
    })
}

/// The elements and the scales of the first operation's constant.
fn first_constant(file: &[u8]) -> (Vec<u64>, Vec<u8>) {
    let graph = read(&TABLES, Source::whole(file)).ok().unwrap().graph;
    let [Attribute::Tensor(held)] = graph.attributes_of(&graph[graph.schedule()[0]]) else {
        panic!("the first operation is no constant")
    };
    (graph.contents(*held).unwrap().words().collect(), graph.scales(&graph[held.ty]).to_vec())
}

fn model(constant: &str, ty: &str) -> String {
    format!(
        "func.func @main() -> {ty} {{
           %0 = \"tosa.const\"() <{{values = {constant}}}> : () -> {ty}
           return %0 : {ty}
         }}"
    )
}

fn assert_survives(text: &str, expected: &(Vec<u64>, Vec<u8>)) {
    let mut file = text.as_bytes().to_vec();
    for format in [Format::Text, Format::Tosa, Format::Text, Format::Tosa] {
        file = written(&file, format).unwrap();
        assert_eq!(first_constant(&file), *expected, "as {format:?}: {text}");
    }
}

#[test]
fn every_bit_of_every_type_survives() {
    let mut random = fastrand::Rng::with_seed(18);
    let is_tensor_element = |ty: &&TypeInfo| ty.class != TypeClass::Shape;
    for ty in TABLES.types.iter().filter(is_tensor_element) {
        // One element, a list, and more than a list may hold.
        for count in [1, 3, 99, 131].map(|count| count * ty.block as usize) {
            let mask = u64::MAX >> (64 - ty.bits);
            let extremes = [0, mask, mask >> 1, mask ^ mask >> 1, 1];
            let draw = |_| match random.bool() {
                true => random.choice(extremes).unwrap(),
                false => random.u64(..) & mask,
            };
            let words = Vec::from_iter((0..count).map(draw));
            let bytes = words
                .iter()
                .flat_map(|word| word.to_le_bytes().into_iter().take(ty.bits.div_ceil(8).into()));
            let digits = String::from_iter(bytes.map(|byte| format!("{byte:02x}")));
            let blocks = if ty.block == 1 { 0 } else { count / ty.block as usize };
            let scales = Vec::from_iter((0..blocks).map(|_| random.u8(..)));
            let listed = Vec::from_iter(scales.iter().map(|scale| format!("0x{scale:X}")));
            let element = match ty.mlir[0].strip_suffix('>') {
                Some(stem) => format!("{stem}, {{{}}}>", listed.join(", ")),
                None => ty.mlir[0].to_owned(),
            };
            let constant = format!("dense<\"0x{digits}\"> : tensor<{count}x{element}>");
            let text = model(&constant, &format!("tensor<{count}x{}>", ty.mlir[0]));
            assert_survives(&text, &(words, scales));
        }
    }
}

#[test]
fn each_encoding_gives_its_elements() {
    let blob = "{-# dialect_resources: { builtin: { w: \"0x040000000100FFFF0300\" } } #-}";
    for (data, ty, words) in [
        ("dense<0x7FA00001>", "2xf32", &[0x7FA0_0001, 0x7FA0_0001][..]),
        ("dense<[-0.0, 1.0e-45]>", "2xf32", &[0x8000_0000, 1]),
        ("dense<[[-1], [7]]>", "2x1xi4", &[0xF, 7]),
        ("dense<\"0x05\">", "3xi1", &[1, 0, 1]),
        ("dense<[0.5, 4.0]>", "2xf8E8M0FNU", &[126, 129]),
        ("sparse<[[1]], [-2]>", "3xi8", &[0, 0xFE, 0]),
        ("dense_resource<w>", "3xi16", &[1, 0xFFFF, 3]),
    ] {
        let text = model(&format!("{data} : tensor<{ty}>"), &format!("tensor<{ty}>")) + blob;
        assert_survives(&text, &(words.to_vec(), Vec::new()));
    }
}

#[test]
fn what_a_format_cannot_hold_is_refused() {
    let function = |ty: &str, operation: &str| {
        format!(
            "func.func @main(%x: tensor<{ty}>) -> tensor<{ty}> {{
               %y = {operation} : (tensor<{ty}>) -> tensor<{ty}>
               %z = tosa.identity %y : (tensor<{ty}>) -> tensor<{ty}>
               return %z : tensor<{ty}>
             }}"
        )
    };
    let huge = "tensor<1099511627x1000xi8>";
    for (text, format, message) in [
        (function("2xf32", "\"my.op\"(%x)"), Format::Text, "`my.op` is no TOSA operation"),
        (
            function(
                "i1",
                r#""tosa.cond_if"(%x) ({ tosa.yield %x : tensor<i1> }, { tosa.yield %x : tensor<i1> })"#,
            ),
            Format::Tosa,
            "no TOSA operation of its graph defines",
        ),
        (function("?xf32", "tosa.abs %x"), Format::Tosa, "has a `?`"),
        (function("2xf64", "tosa.abs %x"), Format::Tosa, "no type f64"),
        (
            function("2xui8", "tosa.clamp %x {min_val = 1 : ui8, max_val = 200 : ui8}"),
            Format::Tosa,
            "no unsigned type",
        ),
        (model(&format!("dense<0> : {huge}"), huge), Format::Tosa, "past the limit"),
        (
            model("dense_resource<__elided__> : tensor<2xi8>", "tensor<2xi8>"),
            Format::Text,
            "not in the file",
        ),
    ] {
        let refusal = written(text.as_bytes(), format).unwrap_err();
        assert!(refusal.contains(message), "{refusal}");
    }
}
