//! The lines that open the text report on a `.pte`: what runs where, and in how much memory.

use std::io::{self, Write};

use tosa_tables::text::counted;

use super::Named;
use crate::{CpuOperation, Placement};

pub fn write(out: &mut dyn Write, named: Named<'_>, placement: &Placement) -> io::Result<()> {
    let Placement { method, delegates, cpu, unlisted, conversions, ram } = placement;
    let (file, delegates) = (Named { part: None, ..named }, counted(*delegates, "delegate"));
    let left = match cpu.len() + unlisted {
        0 => "no operator".to_owned(),
        count => counted(count, "operator").to_string(),
    };
    write!(out, "{file}: {method} has {delegates}, and {left} on the CPU")?;
    if *conversions > 0 {
        write!(out, " besides {} to quantize or dequantize", counted(*conversions, "call"))?;
    }
    writeln!(out)?;
    for CpuOperation { kernel, inputs, outputs, reason } in cpu {
        writeln!(out, "  {kernel}({}) -> {}", inputs.join(", "), outputs.join(", "))?;
        if let Some(reason) = reason {
            writeln!(out, "    likely reason: {reason}")?;
        }
    }
    if *unlisted > 0 {
        writeln!(out, "  and {unlisted} more")?;
    }
    if let Some(ram) = ram {
        let kib = ram.total.div_ceil(1024);
        writeln!(out, "  RAM: {} bytes ({kib} KiB) = {}", ram.total, ram.parts())?;
    }
    Ok(())
}
