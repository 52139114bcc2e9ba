//! No TOML makes the generator panic, or work far longer than its size warrants.

mod support;

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use support::{Files, fixture, over_base, read};
use tosa_codegen::Build;

/// Many times what any case takes on a busy machine.
const PATIENCE: Duration = Duration::from_secs(30);

/// The messages, if `files` are refused.
#[track_caller]
fn generate(files: &Files, case: &str) -> Result<(), String> {
    let (sender, receiver) = mpsc::channel();
    let files = files.clone();
    thread::spawn(move || {
        let files = files.iter().map(|(path, text)| (path.trim_start_matches("spec/"), &**text));
        let written =
            Build::new(&Vec::from_iter(files)).with_enums().write_to(tempfile::tempdir().unwrap());
        sender.send(written.map(drop).map_err(|error| error.to_string()))
    });
    receiver.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("a panic or a hang on {case}"))
}

const SPLICES: [&str; 20] = [
    "",
    "0",
    "-1",
    "9223372036854775807",
    "true",
    "[]",
    "[[]]",
    "{}",
    "_",
    "-",
    "@",
    "=",
    "self",
    "é",
    "\\n",
    "{",
    "shape",
    "any",
    "graph",
    "MAX_RANK",
];

/// Words and what lies between them.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let chunks = text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b));
    chunks.map(|chunk| str::from_utf8(chunk).unwrap()).collect()
}

/// Most changes keep the text valid TOML, so that they reach the checks.
fn mutated(text: &str, rng: &mut Rng) -> String {
    let mut parts = if rng.bool() { tokens(text) } else { text.split_inclusive('\n').collect() };
    let words = Vec::from_iter((0..parts.len()).filter(|&index| parts[index].len() > 1));
    let [Some(&here), Some(&there)] = [(); 2].map(|()| rng.choice(&words)) else {
        return text.into();
    };
    match rng.u8(..8) {
        0 => parts.truncate(here),
        1 => parts.swap(here, there),
        2..5 => parts[here] = parts[there],
        _ => parts[here] = rng.choice(SPLICES).unwrap(),
    }
    parts.concat()
}

#[test]
fn damaged_toml_gives_output_or_messages() {
    let seeds = std::env::var("TOSA_SEEDS").map_or(1000, |count| count.parse().unwrap());
    let original = over_base(&read(fixture("pool.case")));
    let mut accepted = 0;
    for seed in 0..seeds {
        let (mut rng, mut files) = (Rng::with_seed(seed), original.clone());
        for _ in 0..rng.u8(1..3) {
            let text = files.values_mut().nth(rng.usize(..original.len())).unwrap();
            *text = mutated(text, &mut rng);
        }
        match generate(&files, &format!("seed {seed}")) {
            Ok(()) => accepted += 1,
            Err(messages) => assert!(messages.contains("error: "), "seed {seed}: {messages}"),
        }
    }
    assert!((seeds / 50..seeds / 2).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn what_is_too_large_is_refused() {
    let list = |count, item: fn(usize) -> String| Vec::from_iter((0..count).map(item)).join(",");
    let rule =
        |require: String| format!("rules = [{{ id = 'a', require = '{require}', message = '' }}]");
    let cases = [
        (format!("types.free = [{}]", list(1025, |i| format!("'t{i}'"))), "1024 items"),
        (format!("summary = '{}'", "a".repeat(4097)), "4096 bytes"),
        (format!("types.free = [{}]", list(8, |i| format!("'t{i}'"))), "8 type variables"),
        (format!("types.sizes = [{}]", list(9, |i| format!("'n{i}'"))), "8 `sizes`"),
        (
            format!("inputs.x = {{ type = 'i8', shape = [{}] }}", list(257, |_| "1".into())),
            "256 dimensions",
        ),
        (format!("inputs = {{{}}}", list(33, |i| format!("x{i}.type = 'i8'"))), "32 each"),
        (format!("equations = {{{}}}", list(257, |i| format!("e{i} = '1'"))), "256 equations"),
        (format!("legacy = [{{ any_of = [{}] }}]", list(9, |_| "'bf16'".into())), "8 choices"),
        (rule("!".repeat(200) + "true"), "160 signs"),
        (rule("(".repeat(17) + "true" + &")".repeat(17)), "nested 16 deep"),
        (format!("example.input = {}", "[".repeat(100_000)), "recursion"),
    ];
    for (line, refusal) in cases {
        let case = format!(
            "#--- spec/ops/big.toml\ninclude = ['unary']\n\
             supports = [{{ all_of = ['pro_int'], tuples = [['i8']] }}]\n{line}"
        );
        let messages = generate(&over_base(&case), refusal).expect_err(refusal);
        assert!(messages.contains(refusal), "{refusal}: {messages}");
    }
}
