//! The program that Vela compiles for an Ethos-U, as ExecuTorch's `arm_vela.py` packs it.
//!
//! It is a row of blocks. Each has a header of 32 bytes (a name in 16, the data's length in 4, and a
//! byte that says whether the data is only the key of a `.ptd` file), and then its data, padded to a
//! multiple of 16 bytes. ExecuTorch's runtime refuses a block that it does not know, and so do we.

use crate::read::abridged;

const FIRST_BLOCK: &[u8] = b"vela_bin_stream";
const HEADER_BYTES: usize = 32;
const ALIGNMENT: usize = 16;

/// What a compiled program needs.
#[derive(Clone, Copy)]
pub struct Program {
    /// The fields of the NPU's CONFIG register that the driver compares with its own.
    pub product: u32,
    pub macs: u32,
    pub scratch: u64,
    /// The state that it keeps from one run to the next.
    pub persistent: u64,
    /// `None` if they are in another file.
    pub constants: Option<u64>,
}

struct Block<'a> {
    name: &'a [u8],
    /// `None` if it is in another file.
    data: Option<&'a [u8]>,
}

pub fn is_program(payload: &[u8]) -> bool {
    payload.starts_with(FIRST_BLOCK)
}

/// The error says what is wrong with it.
pub fn read(mut payload: &[u8]) -> Result<Program, String> {
    let (mut config, mut scratch, mut constants, mut persistent) = (None, None, None, 0);
    let mut seen = Vec::new();
    loop {
        let Block { name, data } = next_block(&mut payload)?;
        let shown = abridged(name);
        if seen.contains(&name) {
            return Err(format!("has two blocks `{shown}`"));
        }
        seen.push(name);
        let here = data.ok_or_else(|| format!("keeps its block `{shown}` in a .ptd file"));
        let size = |data: &[u8]| match data.try_into() {
            Ok(bytes) => Ok(u64::from(u32::from_le_bytes(bytes))),
            Err(_) => Err(format!("has a block `{shown}` that is no number of 32 bits")),
        };
        match name {
            b"cmd_data" => config = Some(config_register(here?)?),
            b"weight_data" => constants = Some(data.map(|data| data.len() as u64)),
            b"scratch_size" => scratch = Some(size(here?)?),
            // Early releases of ExecuTorch stored the scratch memory itself.
            b"scratch_data" => scratch = Some(here?.len() as u64),
            b"persistent_size" => persistent = size(here?)?,
            FIRST_BLOCK | b"persistent_init" | b"inputs" | b"outputs" => {}
            b"vela_end_stream" if payload.is_empty() => break,
            b"vela_end_stream" => return Err("goes on after its last block".to_owned()),
            _ => return Err(format!("has a block `{shown}`, whose layout is not known")),
        }
    }
    let lacks = |name: &str| format!("has no block `{name}`");
    let config = config.ok_or_else(|| lacks("cmd_data"))?;
    Ok(Program {
        product: config >> 28,
        macs: 1 << (config & 0xF),
        scratch: scratch.ok_or_else(|| lacks("scratch_size"))?,
        persistent,
        constants: constants.ok_or_else(|| lacks("weight_data"))?,
    })
}

/// Takes the block off the front of `rest`.
fn next_block<'a>(rest: &mut &'a [u8]) -> Result<Block<'a>, String> {
    let cut_short = || "is cut short".to_owned();
    let (header, body) = rest.split_first_chunk::<HEADER_BYTES>().ok_or_else(cut_short)?;
    let name = header[..16].split(|byte| *byte == 0).next().unwrap_or_default();
    let length = word(header, 4).ok_or_else(cut_short)? as usize;
    let padded = length.checked_next_multiple_of(ALIGNMENT).ok_or_else(cut_short)?;
    let (data, after) = body.split_at_checked(padded).ok_or_else(cut_short)?;
    *rest = after;
    match header[20..] {
        [is_external @ (0 | 1), ref reserved @ ..] if reserved.iter().all(|byte| *byte == 0) => {
            Ok(Block { name, data: (is_external == 0).then_some(&data[..length]) })
        }
        _ => Err(format!("has a block `{}` with flags that are not known", abridged(name))),
    }
}

/// The CONFIG register that Vela wrote into the payload for the driver, in either of its formats.
fn config_register(payload: &[u8]) -> Result<u32, String> {
    /// Version 1.0 in two numbers of 16 bits.
    const VERSION_1_0: u32 = 1;
    let is = |index: usize, value: u32| word(payload, index) == Some(value);
    let index = match payload {
        // The first action of the driver, whose code is 1, is to compare the register.
        [b'C', b'O', b'P', b'1', 1, ..] => Some(2),
        // The first entry, of type 1, is the command stream. Its metadata starts with the register.
        [b'C', b'O', b'P', b'2', ..] => {
            let has_metadata = is(7, u32::from_le_bytes(*b"VEUM")) && is(8, VERSION_1_0);
            (is(1, VERSION_1_0) && is(4, 1) && has_metadata).then_some(10)
        }
        _ => None,
    };
    let register = index.and_then(|index| word(payload, index));
    register.ok_or_else(|| "has a command stream whose layout is not known".to_owned())
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    bytes.get(4 * index..)?.first_chunk().copied().map(u32::from_le_bytes)
}
