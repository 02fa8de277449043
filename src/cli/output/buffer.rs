//! What the formats share in filling and emptying their buffers.

use crate::cli::{CliError, console};

pub fn flush(out: &mut Vec<u8>) -> Result<(), CliError> {
    console::print(out)?;
    out.clear();
    Ok(())
}

pub fn put_number(out: &mut Vec<u8>, number: u64) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Whether some text needs no escaping in any format, as most words do not.
pub fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
