//! Knows by its first bytes a file that would otherwise be misread row by row.

use crate::error::Cause;

const SIGNATURES: [(&[u8], &str); 8] = [
    (b"PK\x03\x04", "a zip archive; unpack it or, if it is a workbook, end its name in .xlsx"),
    (b"\x1f\x8b", "a gzip archive; unpack it, or end its name in .gz"),
    (b"BZh91AY&SY", "a bzip2 archive; unpack it"),
    (b"\xfd7zXZ", "an xz archive; unpack it"),
    (b"\x28\xb5\x2f\xfd", "a zstd archive; unpack it"),
    (b"7z\xbc\xaf", "a 7z archive; unpack it"),
    (b"\xd0\xcf\x11\xe0", "an old or encrypted Office file; save it as .xlsx or CSV"),
    (b"%PDF-", "a PDF document; save its words as text"),
];

const CODE_EXTENSIONS: [&str; 22] = [
    "c", "cjs", "cpp", "cs", "dart", "go", "h", "hpp", "java", "js", "jsx", "kt", "lua", "mjs",
    "php", "pl", "py", "rb", "rs", "swift", "ts", "tsx",
];

const SAMPLE_BYTES: usize = 8 << 10;

/// What a file is, if it is not text.
pub fn binary_kind(start: &[u8]) -> Option<Cause> {
    if let Some((_, kind)) = SIGNATURES.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Some(Cause::Binary(kind));
    }
    let sample = &start[..start.len().min(SAMPLE_BYTES)];
    let is_control = |byte: &&u8| matches!(byte, 0..=8 | 14..=26 | 28..=31);
    let controls = sample.iter().filter(is_control).count();
    // A tenth of random bytes are controls. One damaged row among sound ones is only a bad row.
    let starts_badly =
        sample.iter().take_while(|byte| !b"\r\n".contains(byte)).any(|b| is_control(&b));
    let least = if starts_badly { 4 } else { 64 };
    (controls >= least && controls * 20 > sample.len()).then_some(Cause::NotText)
}

/// `words.cs` may be Czech, and `words.js` plain JSON, so the extension is not enough.
pub fn is_source_code(extension: &str, start: &[u8]) -> bool {
    let start = &start[..start.len().min(SAMPLE_BYTES)];
    let inside = match start.trim_ascii_start() {
        [b'[' | b'{', inside @ ..] => inside.trim_ascii_start(),
        _ => &[],
    };
    CODE_EXTENSIONS.contains(&extension)
        && !matches!(inside.first(), Some(b'"' | b'[' | b'{'))
        && start.iter().any(|byte| b"=([{".contains(byte))
}
