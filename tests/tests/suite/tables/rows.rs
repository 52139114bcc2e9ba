//! The compiled tables answer as the exported rows say, on each row and all around it.

use std::collections::{BTreeMap, BTreeSet};

use tosa_tables::ElementType::{self, Bf16, Fp32, I8, I16, I48, I64};
use tosa_tables::{Extension, Op, Profile, Refusal, Version};

use super::oracle::{self, Feature, ROWS, Terms, Tuple};

fn features(
    profiles: impl Iterator<Item = Profile>,
    extensions: impl Iterator<Item = Extension>,
) -> BTreeSet<Feature> {
    profiles.map(Feature::Profile).chain(extensions.map(Feature::Extension)).collect()
}

fn profiles() -> impl Iterator<Item = Feature> {
    Profile::ALL.iter().copied().map(Feature::Profile)
}

/// Each tuple with each least target for it: one requirement, and a profile to own it.
fn least_offers() -> impl Iterator<Item = (&'static Tuple, Terms)> {
    ROWS.iter().flat_map(|(tuple, ways)| ways.iter().map(move |way| (tuple, way))).flat_map(
        |(tuple, way)| {
            let mut offers = Vec::from_iter(profiles().map(|profile| way.with([profile])));
            offers.retain(|offer| offer.meets(way));
            assert!(!offers.is_empty(), "no profile owns {way:?} of {tuple:?}");
            offers.into_iter().map(move |offer| (tuple, offer))
        },
    )
}

/// Asks the tables and the oracle, which must agree, as must what is said to be missing.
fn is_allowed(tuple: &Tuple, offer: &Terms) -> bool {
    let ((op, types), target) = (tuple, offer.target().unwrap());
    let expected = oracle::allows(tuple, offer);
    assert_eq!(op.allows(types, target), expected, "{tuple:?} on {target}");
    match op.check(types, target) {
        Ok(()) => assert!(expected, "{tuple:?} on {target}"),
        Err(Refusal::Missing(missing)) => {
            let added = features(missing.profiles(), missing.extensions());
            let version = missing.version().unwrap_or(offer.version);
            let mended = Terms { version, ..offer.with(added.clone()) };
            let is_needed = |feature| !oracle::allows(tuple, &mended.without(feature));
            let is_enough = !expected && oracle::allows(tuple, &mended);
            let on_old_version = Terms { version: offer.version, ..mended.clone() };
            let is_least = added.into_iter().all(is_needed)
                && missing.version().is_none_or(|_| !oracle::allows(tuple, &on_old_version));
            assert!(is_enough && is_least, "{tuple:?} on {target} is said to need {missing}");
        }
        Err(_) => assert!(!ROWS.contains_key(tuple), "{tuple:?} on {target}"),
    }
    expected
}

/// Some near misses hit another row, but a test in which all do has tested nothing.
fn assert_near_misses<I: Iterator<Item = (Tuple, Terms)>>(near: impl Fn(&Tuple, Terms) -> I) {
    let cases = least_offers().flat_map(|(tuple, offer)| near(tuple, offer));
    let cases = cases.filter(|(_, offer)| offer.target().is_some());
    let refused = cases.filter(|(tuple, offer)| !is_allowed(tuple, offer)).count();
    assert!(refused > ROWS.len() / 2, "only {refused} were refused");
}

fn assert_near_targets(near: impl Fn(&Terms) -> Vec<Terms>) {
    assert_near_misses(|tuple, offer| {
        Vec::from_iter(near(&offer).into_iter().map(|offer| (tuple.clone(), offer))).into_iter()
    });
}

#[test]
fn the_tables_list_the_same_rows() {
    let mut listed = BTreeMap::<Tuple, BTreeSet<Terms>>::new();
    for &op in Op::ALL {
        for row in op.rows() {
            let ways = row.requirements().map(|way| Terms {
                version: row.since(),
                features: features(way.profiles(), way.extensions()),
            });
            listed.entry((op, row.types().collect())).or_default().extend(ways);
        }
    }
    for tuple in listed.keys().chain(ROWS.keys()) {
        assert_eq!(listed.get(tuple), ROWS.get(tuple), "{tuple:?}");
    }
}

#[test]
fn each_row_is_enabled_by_its_requirement_from_its_version() {
    for (tuple, offer) in least_offers() {
        for &version in Version::ALL.iter().filter(|version| **version >= offer.version) {
            assert!(is_allowed(tuple, &Terms { version, ..offer.clone() }));
        }
    }
}

#[test]
fn near_miss_with_one_type_changed() {
    assert_near_misses(|(op, types), offer| {
        let mut cases = Vec::new();
        for column in 0..types.len() {
            for &ty in ElementType::ALL {
                let mut changed = types.clone();
                changed[column] = ty;
                cases.push(((*op, changed), offer.clone()));
            }
        }
        cases.into_iter()
    });
}

#[test]
fn near_miss_with_one_type_more_or_less() {
    assert_near_misses(|(op, types), offer| {
        let shorter = types[..types.len().saturating_sub(1)].to_vec();
        [shorter, [types, &[I8][..]].concat()]
            .map(|types| ((*op, types), offer.clone()))
            .into_iter()
    });
}

#[test]
fn near_miss_with_one_feature_dropped() {
    assert_near_targets(|offer| offer.features.iter().map(|one| offer.without(*one)).collect());
}

#[test]
fn near_miss_beside_another_profile() {
    assert_near_targets(|offer| {
        let extensions = profiles().fold(offer.clone(), |rest, profile| rest.without(profile));
        profiles().map(|profile| extensions.with([profile])).collect()
    });
}

#[test]
fn near_miss_at_an_older_version() {
    assert_near_targets(|offer| {
        let older = Version::ALL.iter().filter(|version| **version < offer.version);
        older.map(|&version| Terms { version, ..offer.clone() }).collect()
    });
}

#[test]
fn an_operator_appears_where_its_rows_do() {
    for &op in Op::ALL {
        let ways = ROWS.iter().filter(|((of, _), _)| *of == op).flat_map(|(_, ways)| ways);
        let first = ways.clone().map(|way| way.version).min();
        let versions = Version::ALL.iter().copied();
        let versions = versions.filter(|version| first.is_some_and(|first| *version >= first));
        assert!(op.versions().eq(versions), "{op}");
        let named = BTreeSet::from_iter(ways.flat_map(|way| way.features.iter().copied()));
        assert_eq!(features(op.profiles(), op.extensions()), named, "{op}");
    }
}

/// The oracle takes these two facts from the tables.
#[test]
fn an_extension_knows_its_owners_and_its_version() {
    for (extension, owners, since) in [
        (Extension::Int16, &[Profile::ProInt][..], Version::V1_0),
        (Extension::Bf16, &[Profile::ProFp], Version::V1_0),
        (Extension::Int64, &[Profile::ProInt, Profile::ProFp], Version::V1_1),
    ] {
        assert_eq!(Vec::from_iter(extension.profiles()), owners);
        assert_eq!(extension.since(), since);
    }
}

#[test]
fn a_refusal_says_what_is_missing() {
    for (op, types, target, needs) in [
        (Op::Exp, &[Fp32][..], "1.0,pro_int", "the pro_fp profile"),
        (Op::Matmul, &[I16, I16, I48], "1.0,pro_int", "the int16 extension"),
        (Op::Exp, &[Bf16], "1.0,pro_int,bf16", "the pro_fp profile"),
        (Op::Exp, &[Bf16], "1.0,pro_int", "the pro_fp profile and the bf16 extension"),
        (Op::Add, &[I64], "1.0,pro_int,int64", "TOSA 1.1"),
        (Op::Argmax, &[I16, I64], "1.0,pro_fp", "TOSA 1.1 and the int64 extension"),
    ] {
        let refusal = op.check(types, target.parse().unwrap()).unwrap_err();
        assert_eq!(refusal.to_string(), format!("these types need {needs}"));
    }
    let refusal = Op::Exp.check(&[I8; 9], "all".parse().unwrap()).unwrap_err();
    assert_eq!(refusal, Refusal::WrongLength { given: 9, expected: 1 });
    assert_eq!(refusal.to_string(), "the tuple has 9 types, but the operator has 1 type variable");
}
