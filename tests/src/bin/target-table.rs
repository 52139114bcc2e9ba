//! Prints many targets, each with a tab and what the checker makes of it: the target as it prints, or
//! the error. `tests/page/targets.js` holds the reference page's parser to this table.

use std::collections::BTreeSet;

use tosa_tables::{TABLES, Target};

/// Spellings that no table lists, good and bad.
const ODD_WORDS: [&str; 20] = [
    "all",
    "1",
    "TOSA-1",
    "tosa.1",
    "TOSA-2",
    "1.00.2",
    "1.1.draft",
    "1.1-DRAFT",
    "1.1_draft",
    "1.0.",
    "1.0.x",
    "01.1",
    "1.0.99999999999999999999",
    "TOSA-",
    "EXT-",
    "nothing",
    "int61",
    "8K_T",
    "ethos",
    "",
];

fn main() {
    let mut words = Vec::from_iter(ODD_WORDS.map(str::to_owned));
    for name in names() {
        let upper = name.to_uppercase().replace('_', "-");
        words.extend([
            name.into(),
            format!("EXT-{upper}"),
            format!("TOSA-{upper}"),
            format!("{name}_t"),
        ]);
    }
    let mut texts = BTreeSet::new();
    for word in &words {
        for before in ["", "pro_fp,", "TOSA-1.0+INT+", "ethos-u55 "] {
            texts.insert(format!("{before}{word}"));
        }
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let text = (0..random.usize(2..6)).flat_map(|_| {
            let separator = [",", ",", "+", "+", " ", ", ", "++"][random.usize(..7)];
            let profile = random.bool().then_some("pro_int").filter(|_| random.bool());
            [separator, profile.unwrap_or(&words[random.usize(..words.len())])]
        });
        texts.insert(String::from_iter(text.skip(1)));
    }
    for text in texts {
        match text.parse::<Target>() {
            Ok(target) => println!("{text}\t{target}"),
            Err(error) => println!("{text}\terror: {error}"),
        }
    }
}

fn names() -> Vec<&'static str> {
    let mut names = Vec::from_iter(TABLES.versions.iter().map(|version| version.name));
    names.extend(TABLES.levels.iter().map(|level| level.name));
    names.extend(TABLES.aliases.iter().map(|(name, _)| name.trim_start_matches('+')));
    for feature in TABLES.features {
        names.extend([feature.name].iter().chain(feature.formerly));
    }
    for device in TABLES.devices {
        names.extend([device.name].iter().chain(device.aliases));
        names.extend(device.configurations.iter().map(|size| size.name));
    }
    names
}
