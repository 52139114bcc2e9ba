//! One line of JSON a model.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::Named;
use crate::Report;

#[derive(Serialize)]
struct Line<'a> {
    file: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_line: Option<usize>,
    #[serde(flatten)]
    report: Option<&'a Report>,
    #[serde(skip_serializing_if = "Option::is_none")]
    requires: Option<&'a [String]>,
}

pub fn line(
    out: &mut dyn Write,
    named: Named<'_>,
    report: Option<&Report>,
    requires: Option<&[String]>,
) -> io::Result<()> {
    let file = named.path.to_string_lossy();
    // Each mark is a write, which is too slow through `dyn`.
    let mut out = BufWriter::new(out);
    serde_json::to_writer(
        &mut out,
        &Line { file, first_line: named.chunk_line, report, requires },
    )?;
    out.write_all(b"\n")?;
    out.into_inner().map(drop).map_err(io::Error::from)
}
