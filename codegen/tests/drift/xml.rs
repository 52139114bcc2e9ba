use insta::assert_snapshot;

use crate::toy::{Toy, XML};

const DIFF: &str = "diff old.xml new.xml";

#[test]
fn an_unknown_construct_is_an_error_at_its_line() {
    let edits = [
        ("<types>", "<kinds/><types>"),
        ("<types>", "<types>text"),
        ("<tosa>", r#"<tosa xmlns="urn:other">"#),
        (r#"name="gain""#, r#"name="gain" layout="x""#),
        (r#"in_t="i8_t""#, r#"in_t="i8_t" until="1.0""#),
        (r#"in_t="i8_t" "#, ""),
        (r#"in_t="i8_t""#, r#"in_t="i7_t""#),
        ("fp16_t bf16_t", "fp16_t bs8_set_t"),
        ("fp16_t bf16_t", "fp16_t i64_t"),
        (r#"version_added="1.0""#, r#"version_added="1.2""#),
        (r#"<op_profile name="DEDUCE-EXT"/>"#, ""),
        ("DEDUCE-EXT", "EXT-OTHER"),
        (r#"same_as="in_t""#, r#"same_as="out_t""#),
        (r#"set="F""#, r#"set="G""#),
        (r#"category="input""#, r#"category="input(MI)""#),
        (r#"type="edge_t""#, r#"type="map_t""#),
        (r#"tensor-element-type="i32_t""#, r#"tensor-element-type="i33_t""#),
        ("[N,H,W]", "[N,H,ceil(W)]"),
        (r#"max="MAX_RANK""#, r#"max="MAX_RANK + 1""#),
        (r#"value="span_x""#, r#"value="span_x ^ 2""#),
        (r#"limit="MAX_SPAN""#, r#"limit="MAX_OTHER""#),
        (r#"name="left""#, r#"name="left" optional="true""#),
        (r#"name="result""#, r#"name="result" optional="true""#),
        (r#"name="right""#, r#"name="left""#),
        ("SMEAR", "BLEND"),
        (r#"max_span="7""#, r#"max_span="lots""#),
        (r#"status="Experimental""#, r#"status="Gone&#x9b;""#),
        (r#"name="WRAP""#, r#"name="WRAP" or_extension="EXT-BF16""#),
    ];
    let toy = Toy::new();
    let error = |(from, to): (&str, &str)| {
        toy.write("new.xml", XML);
        let run = toy.edit("new.xml", from, to).run(DIFF);
        assert_eq!(run.status, 2, "{to}: {run:?}");
        run.err
    };
    assert_snapshot!(String::from_iter(edits.map(error)));
}

#[test]
fn a_type_that_the_toml_declares_is_known() {
    let toy = Toy::new();
    toy.edit("new.xml", r#"in_t="fp32_t""#, r#"in_t="i7_t""#).edit(
        "new/types.toml",
        "i8 =",
        "i7 = { class = \"integer\", bits = 7 }\ni8 =",
    );
    assert!(toy.run("diff new new.xml").out.contains("+ row in_t=i7"));
}

#[test]
fn a_byte_order_mark_and_line_ends_mean_nothing() {
    let toy = Toy::new();
    toy.write("new.xml", format!("\u{feff}{}", XML.replace('\n', "\r\n")));
    toy.assert_same("old new.xml");
}

#[test]
fn damaged_and_oversized_files_are_refused() {
    let laughs = (1..30).map(|n| format!("<!ENTITY e{n} \"&e{0};&e{0};\">", n - 1));
    let bomb =
        format!("<!DOCTYPE t [<!ENTITY e0 \"x\">{}]><tosa>&e29;</tosa>", String::from_iter(laughs));
    let attributes = String::from_iter((0..100_000).map(|n| format!(" a{n}=''")));
    let variables = String::from_iter((0..6).map(|n| format!("<type name='v{n}_t'/>")));
    let bindings = String::from_iter((0..6).map(|n| format!("<type_bind type='v{n}_t' set='S'/>")));
    let set = "<type_set name='S' values='bool_t i8_t i16_t i32_t fp16_t bf16_t fp32_t'/>";
    let product = format!(
        "</arguments><types>{variables}</types><typesupport version_added='1.1'>{set}{bindings}"
    );
    let files = [
        (String::new(), "new.xml:1: not well-formed XML"),
        (XML[..XML.find("<levels>").unwrap()].to_owned(), "new.xml:21: not well-formed XML"),
        ("<html/>".to_owned(), "expected <tosa>, found <html>"),
        (" ".repeat(5 << 20), "larger than the limit of 4 MiB"),
        ("<a b='/>'>".repeat(200_000), "nested more than 32 deep"),
        (bomb, "may not declare entities"),
        (format!("<tosa{attributes}/>"), "does not end within 4096 bytes"),
        (format!("<tosa>{}</tosa>", "<enum/>".repeat(300)), "may hold 256 of <enum>"),
        (
            XML.replace(
                "</arguments>\n        <typesupport mode=\"PROSE\" version_added=\"1.1\">",
                &product,
            ),
            "expands to more than 50000 rows",
        ),
    ];
    let toy = Toy::new();
    for (text, cause) in files {
        toy.write("new.xml", text);
        toy.assert_refused(DIFF, cause);
    }
    toy.write("new.xml", b"<tosa>\xff");
    toy.assert_refused(DIFF, "new.xml: not UTF-8 text");
}

/// Mostly stays well formed, so that the damage reaches past the parser.
fn mutated(random: &mut fastrand::Rng) -> String {
    let separator = if random.bool() { "\"" } else { "\n" };
    let mut pieces = Vec::from_iter(XML.split(separator));
    let (target, source) =
        (random.usize(..pieces.len() - 2) | 1, random.usize(..pieces.len() - 2) | 1);
    match random.u8(..8) {
        0 => pieces.truncate(target),
        1 => pieces[target] = ["", "-", "[", "é(", "99999999999999999999"][source % 5],
        2 | 3 if separator == "\n" => _ = pieces.remove(target),
        _ if separator == "\n" => pieces.swap(target, target + 1),
        // Another value of the same attribute.
        _ => {
            let key = |index: usize| pieces[index - 1].rsplit(' ').next();
            let alike = (1..pieces.len()).step_by(2).filter(|index| key(*index) == key(target));
            pieces[target] = pieces[random.choice(Vec::from_iter(alike)).unwrap()];
        }
    }
    pieces.join(separator)
}

#[test]
fn a_mutated_file_is_refused_or_imported_faithfully() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut statuses = [0; 3];
    for _ in 0..300 {
        let (toy, xml) = (Toy::new(), mutated(&mut random));
        toy.write("new.xml", &xml);
        let run = toy.run("import new.xml --spec new");
        match run.status {
            0 => toy.assert_same("new new.xml"),
            1 => assert!(run.err.contains("to do: "), "{run:?}"),
            2 => {
                assert!(run.err.starts_with("error: new.xml"), "{run:?}");
                assert_eq!(toy.files("new"), toy.files("old"));
            }
            _ => panic!("{run:?}\n{xml}"),
        }
        statuses[run.status as usize] += 1;
    }
    assert!(statuses.iter().all(|count| *count > 0), "{statuses:?}");
}
