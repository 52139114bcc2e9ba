//! Whoever follows a help of `check` gets no further message, and the rows that were meant.

mod support;

use support::Project;

/// `before` draws `help`. `after`, which follows it, gives `rows` to the operator `neg`.
#[track_caller]
fn follow(before: &str, help: &str, after: &str, rows: &[&str]) {
    let [before, after] = [before, after].map(|text| {
        Project::of_case(&format!("#--- spec/ops/neg.toml\ninclude = ['unary']\n{text}"))
    });
    let said = before.run("check").stderr;
    assert!(said.contains(help), "{said}");
    after.run("check").success();
    let all = after.run("export rows").success().replace('\t', " ");
    assert_eq!(Vec::from_iter(all.lines().filter_map(|row| row.strip_prefix("neg in_t="))), rows);
}

#[test]
fn floats_that_lose_their_profile() {
    let mixed = "since = '1.1'
        supports = [{ all_of = ['int64'], implied = true, tuples = [['i16'], ['fp32']] }]";
    let rows = ["fp32 1.1 int64+pro_fp", "i16 1.1 int16+int64"];
    let once = "since = '1.1'
        needs = ['int64']
        supports = [{ implied = true, tuples = [['i16'], ['fp32']] }]";
    follow(mixed, "if all the operator's rows need `int64`, move it to `needs`", once, &rows);
    let apart = "since = '1.1'
        supports = [
          { all_of = ['int64'], implied = true, tuples = [['i16']] },
          { all_of = ['int64', 'pro_fp'], implied = true, tuples = [['fp32']] },
        ]";
    follow(mixed, "give the rows with floats a block of their own, with `pro_fp`", apart, &rows);

    let floats = mixed.replace("['i16'], ", "");
    let with_profile = floats.replace("'int64'", "'int64', 'pro_fp'");
    follow(&floats, "otherwise add `pro_fp` to `all_of`", &with_profile, &rows[..1]);
}

#[test]
fn a_redundant_row() {
    let with =
        |more: &str| format!("supports = [{{ all_of = ['pro_int'], tuples = [['i8']] }}, {more}]");
    let (alone, product) = (
        with("{ all_of = ['int16'], tuples = [['i8']] }"),
        with("{ all_of = ['int16'], tuples = [[['i8', 'i16']]] }"),
    );
    follow(&alone, "help: remove it or", &with(""), &["i8 1.0 pro_int"]);
    let without = with("{ all_of = ['int16'], tuples = [['i16']] }");
    follow(
        &product,
        "write this tuple without that row",
        &without,
        &["i16 1.0 int16", "i8 1.0 pro_int"],
    );
}

#[test]
fn a_row_that_joins_a_released_version() {
    let with = |blocks: &str| {
        format!("supports = [{blocks}]\n#--- spec/released.toml\nreleased.'1.0'.neg = ['i8: pro_int']
            released.'1.0'.abs = ['i32: pro_int|pro_fp', 'i16: int16', 'bf16: bf16', 'fp32: pro_fp']")
    };
    let old = "{ all_of = ['pro_int'], tuples = [['i8']] }";
    let dated =
        with(&format!("{old}, {{ since = '1.1', all_of = ['pro_int'], tuples = [['i32']] }}"));
    let rows = ["i32 1.1 pro_int", "i8 1.0 pro_int"];
    follow(
        &dated.replace("since = '1.1', ", ""),
        "give its block `since = \"1.1\"`",
        &dated,
        &rows,
    );
    let joined = with("{ all_of = ['pro_int'], tuples = [['i8'], ['i32']] }");
    follow(&joined, "move this row to a new block with `since = \"1.1\"`", &dated, &rows);
}

#[test]
fn a_row_that_is_older_than_its_extension() {
    follow(
        "supports = [{ implied = true, tuples = [[['i16', 'i64']]] }]",
        "move the rows that need it to a block with `since = \"1.1\"`",
        "supports = [
          { implied = true, tuples = [['i16']] },
          { since = '1.1', implied = true, tuples = [['i64']] },
        ]",
        &["i16 1.0 int16", "i64 1.1 int64"],
    );
    let undated = "needs = ['int64']\nsupports = [{ all_of = ['pro_int'], tuples = [['i8']] }]";
    let dated = format!("since = '1.1'\n{undated}");
    follow(undated, "give the operator `since = \"1.1\"`", &dated, &["i8 1.1 int64+pro_int"]);
}

#[test]
fn an_argument_or_a_row_that_says_too_little() {
    let row = "supports = [{ all_of = ['pro_int'], tuples = [['i8']] }]";
    let follow = |before: &str, help, after: &str| {
        follow(&format!("{row}\n{before}"), help, &format!("{row}\n{after}"), &["i8 1.0 pro_int"]);
    };
    let output = "outputs.output.type = 'in_t'";
    follow(output, "`shape = \"_\"`", &format!("{output}\noutputs.output.shape = '_'"));
    let list = "outputs.more = { type = 'in_t', list = true";
    follow(&format!("{list} }}"), "`shapes = [\"_\"]`", &format!("{list}, shapes = ['_'] }}"));
    let rank = "inputs.input = { type = 'in_t', rank = ";
    follow(
        &format!("{rank}[1] }}"),
        "[0, \"MAX_RANK - 1\"]",
        &format!("{rank}[0, 'MAX_RANK - 1'] }}"),
    );
    follow("inputs.2d.type = 'i8'", "with a letter first", "inputs.d2.type = 'i8'");
    self::follow(
        &row.replace("all_of = ['pro_int'], ", ""),
        "give `any_of`, `all_of`",
        row,
        &["i8 1.0 pro_int"],
    );
}

#[test]
fn a_catalog_that_is_out_of_order_or_incomplete() {
    let follow = |before: &str, help, after: &str| {
        let row = "supports = [{ all_of = ['pro_int'], tuples = [['i8']] }]";
        let [before, after] = [before, after].map(|file| format!("{row}\n#--- {file}"));
        follow(&before, help, &after, &["i8 1.0 pro_int"]);
    };
    let version = "versions.'1.2' = { draft = true }";
    follow(&format!("spec/a.toml\n{version}"), "oldest first", &format!("spec/z.toml\n{version}"));
    let level = "levels.tiny.limits = { MAX_RANK = 2, MAX_LOG2_SIZE = 9 }";
    follow(&format!("spec/a.toml\n{level}"), "declare it later", &format!("spec/z.toml\n{level}"));
    let partial = "spec/z.toml\nlevels.tiny.limits.MAX_RANK = 2";
    follow(partial, "this one is `like`", &format!("{partial}\nlevels.tiny.like = '8k'"));
    follow("overlay/spec.toml\n", "put `format = 1` at the top", "overlay/spec.toml\nformat = 1");
    follow(
        "spec/z.toml\ndevices.npu = { target = '1.0,pro_int', limits.MAX_RANK = 2 }",
        "declare a level that has this value",
        &format!("spec/z.toml\n{level}\ndevices.npu.target = '1.0,pro_int,tiny'"),
    );
}
