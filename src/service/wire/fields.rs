//! Steps over the fields of an encoded message.

use std::ops::Range;

use crate::service::runtime::Fault;

/// The key of the field at `at`, and where its value lies.
pub fn field(bytes: &[u8], at: usize) -> Option<(u64, Range<usize>)> {
    let varint = |at: usize| {
        let mut rest = bytes.get(at..)?;
        let value = prost::encoding::decode_varint(&mut rest).ok()?;
        Some((value, bytes.len() - rest.len()))
    };
    let (key, start) = varint(at).filter(|&(key, _)| key >> 3 != 0)?;
    let value = match key & 7 {
        0 => start..varint(start)?.1,
        1 => start..start + 8,
        2 => varint(start)
            .and_then(|(size, start)| Some(start..start.checked_add(size.try_into().ok()?)?))?,
        5 => start..start + 4,
        _ => return None,
    };
    (value.end <= bytes.len()).then_some((key, value))
}

pub fn malformed(cause: impl ToString) -> Fault {
    Fault::invalid("request", cause)
}
