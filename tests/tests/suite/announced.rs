//! What Arm has announced, replayed: an XML with the change is imported, and models are judged by
//! the result, which `tosa-check` reads as it runs.

use std::fs;

use tempfile::TempDir;

use crate::support::{Run, check, codegen, one_operation};

const XML: &str = include_str!("../../fixtures/replays/announced/tosa.xml");
const CATALOG: &str = include_str!("../../fixtures/replays/announced/spec.toml");

/// A spec directory that is in step with `XML`.
struct Maintained(TempDir);

impl Maintained {
    fn new() -> Self {
        let spec = Self(TempDir::new().unwrap());
        fs::write(spec.path("spec.toml"), CATALOG).unwrap();
        assert_eq!(spec.import(XML).status, 0);
        spec
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "{text}");
        fs::write(self.path(name), text.replacen(from, to, 1)).unwrap();
    }

    /// Afterwards, `diff` must find nothing.
    fn import(&self, xml: &str) -> Run {
        fs::write(self.path("tosa.xml"), xml).unwrap();
        let run = codegen(&["import", &self.path("tosa.xml"), "--spec", &self.path("")]);
        let diff = codegen(&["diff", &self.path(""), &self.path("tosa.xml")]);
        assert_eq!((diff.status, &*diff.stdout), (0, ""), "{}{}", run.stderr, diff.stderr);
        run
    }

    /// The kinds of the findings, or `pass`.
    fn judge(&self, target: &str, model: &str) -> String {
        let spec = self.path("");
        let arguments = ["validate", "--spec", &spec, "--target", target, "--format", "json", "-"];
        let run = check(&arguments, model);
        assert!(run.status < 2, "{}{}", run.stdout, run.stderr);
        let report = &run.json()[0];
        let kinds = report["findings"].as_array().unwrap().iter().map(|one| &one["kind"]);
        let kinds = Vec::from_iter(kinds.filter_map(|kind| kind.as_str())).join(" ");
        if run.status == 0 { "pass".to_owned() } else { kinds }
    }
}

fn gather(element: &str, more: &[&str]) -> String {
    let values = format!("1x5x3x{element}");
    let operands = [&[&values, "1x2xi32"], more].concat();
    one_operation("gather", &operands, "", &format!("1x2x3x{element}"))
}

fn smooth(name: &str, element: &str) -> String {
    one_operation(name, &[&format!("2x{element}")], "", &format!("2x{element}"))
}

#[test]
fn a_type_and_its_extension_are_renamed() {
    let spec = Maintained::new();
    spec.edit("spec.toml", "fp8e4m3 = {", "fp8e4m3fn = { formerly = [\"fp8e4m3\"],");
    spec.edit(
        "spec.toml",
        "[extensions.fp8e4m3]",
        "[extensions.fp8e4m3fn]\nformerly = [\"fp8e4m3\"]",
    );
    let xml = XML.replace("fp8e4m3", "fp8e4m3fn").replace("FP8E4M3", "FP8E4M3FN");
    assert_eq!(spec.import(&xml).status, 0);
    for model in [gather("f8E4M3FN", &[]), smooth("smooth", "f8E4M3FN")] {
        assert_eq!(spec.judge("1.1,pro_fp,fp8e4m3fn", &model), "pass");
        assert_eq!(spec.judge("1.1,pro_fp,EXT-FP8E4M3", &model), "pass");
        assert_eq!(spec.judge("1.1,pro_fp", &model), "extension");
    }
}

#[test]
fn an_operator_gains_an_optional_input() {
    let spec = Maintained::new();
    let input = r#"<argument category="input" name="row_count" type="tensor_t" shape="[1]"
        tensor-element-type="i32_t" optional="true"><rank min="1" max="1"/></argument>"#;
    let xml = XML.replace("<!-- further inputs -->", input);
    let run = spec.import(&xml);
    assert!(run.status == 1 && run.stderr.contains("to do: `gather` gains `row_count`"));
    for default in ["optional = true", "default = 1"] {
        spec.edit("ops/rows/gather.toml", "optional = true", default);
        assert_eq!(spec.judge("1.0,pro_fp", &gather("f32", &[])), "pass");
        assert_eq!(spec.judge("1.0,pro_fp", &gather("f32", &["1xi32"])), "version");
        assert_eq!(spec.judge("1.1,pro_fp", &gather("f32", &["1xi32"])), "pass");
        assert_eq!(spec.judge("1.1,pro_fp", &gather("f32", &["1xf32"])), "type");
        assert_eq!(spec.judge("1.1,pro_fp", &gather("f32", &["2xi32"])), "shape");
    }
    assert_eq!(spec.import(&xml).status, 0);
}

#[test]
fn an_operator_is_renamed() {
    let spec = Maintained::new();
    spec.edit("ops/draft/smooth.toml", "since", "formerly = [\"smooth\"]\nsince");
    fs::rename(spec.path("ops/draft/smooth.toml"), spec.path("ops/draft/smooth_v2.toml")).unwrap();
    assert_eq!(spec.import(&XML.replace("SMOOTH", "SMOOTH_V2")).status, 0);
    for name in ["smooth", "smooth_v2"] {
        assert_eq!(spec.judge("1.1,pro_fp", &smooth(name, "f32")), "pass");
    }
}

#[test]
fn an_operator_leaves_the_draft() {
    let spec = Maintained::new();
    let (kept, _) = XML.split_once(r#"<operatorgroup name="draft">"#).unwrap();
    assert_eq!(spec.import(&format!("{kept}</operators></tosa>")).status, 1);
    let model = smooth("smooth", "f32");
    assert_ne!(spec.judge("1.1,pro_fp", &model), "pass");
    let run = check(&["validate", "--spec", &spec.path(""), "--allow-legacy-rows", "-"], model);
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
}
