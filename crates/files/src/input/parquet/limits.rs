//! Checks what a Parquet file claims, before the `parquet` crate acts on it.
//!
//! The crate allocates whatever a footer, a page's header or a list of lengths states, and recurses
//! as deep as a schema goes. It shows none of those first, so they are also read here.

use std::io::{self, Read};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use parquet::arrow::arrow_reader::RowGroups;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData,
};
use parquet::file::reader::ChunkReader;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};
use rungs_core::dictionary::quoted;

use super::damaged;
use crate::message::ReadError;

/// Enough for billions of puzzles, in row groups of any usual size.
const MAX_FOOTER_BYTES: u64 = 16 << 20;
/// Each column has a decoder of its own.
const MAX_COLUMNS: usize = 2000;
const MAX_DEPTH: usize = 32;
const MAX_NAME_BYTES: u64 = 1000;
/// For the pages that one batch needs. DuckDB's may hold 100 MB each.
const MAX_HELD_BYTES: u64 = 512 << 20;
const HELD_LIMIT: &str =
    "512 MiB of Parquet pages at once; if it is not damaged, write it with smaller row groups";
const BATCH_ROWS: u64 = 1024;
const BATCH_BYTES: u64 = 8 << 20;

const MARK: &[u8] = b"PAR1";
const NO_FOOTER: &str = "it has no Parquet footer, so it is cut off, or its writer did not finish";
const REWRITE: &str = "write it again with the defaults of pyarrow, Polars or DuckDB";

/// Reads the footer, and refuses a file that could not be read to its end.
pub fn read_footer(file: &impl ChunkReader) -> Result<ParquetMetaData, ReadError> {
    let read = |start, bytes: u64| file.get_bytes(start, bytes as usize).map_err(damaged);
    let tail_start = file.len().checked_sub(8).ok_or_else(|| ReadError::new(NO_FOOTER))?;
    let length = match read(tail_start, 8)?[..] {
        [a, b, c, d, b'P', b'A', b'R', b'1'] => u64::from(u32::from_le_bytes([a, b, c, d])),
        [.., b'P', b'A', b'R', b'E'] => return Err(ReadError::new("it is encrypted Parquet")),
        _ => return Err(ReadError::new(NO_FOOTER)),
    };
    let start = tail_start.checked_sub(length);
    let start = start.ok_or_else(|| damaged("its footer claims to be longer than the file"))?;
    if length > MAX_FOOTER_BYTES {
        return Err(ReadError::too_large("16 MiB for a Parquet footer"));
    }
    let footer = read(start, length)?;
    check_schema(&footer)?;
    let footer = ParquetMetaDataReader::decode_metadata(&footer).map_err(damaged)?;

    let columns = footer.file_metadata().schema_descr().columns();
    let row_bytes: u64 = columns.iter().map(|column| value_bytes(column)).sum();
    if columns.len() > MAX_COLUMNS || row_bytes > BATCH_BYTES {
        return Err(ReadError::too_large("2,000 columns, or 8 MiB of fixed widths, for Parquet"));
    }
    let rows: i128 = footer.row_groups().iter().map(|group| i128::from(group.num_rows())).sum();
    if rows != footer.file_metadata().num_rows().into() {
        return Err(damaged("its row groups do not add up to its count of rows"));
    }
    let mut end = MARK.len() as u64;
    for chunk in footer.row_groups().iter().flat_map(RowGroupMetaData::columns) {
        check_codec(chunk)?;
        end = end.max(end_of(chunk));
    }
    // The last of several files would find the first one's rows at its offsets.
    match start.checked_sub(end) {
        None => Err(damaged("its footer points beyond its rows")),
        Some(gap) if gap > 0 && read(gap, 4)? == MARK => Err(ReadError::new(
            "it is several Parquet files joined end to end; give each by itself",
        )),
        Some(_) => Ok(footer),
    }
}

/// Goes through all of a footer, so every list in it has the length that it claims.
fn check_schema(mut footer: &[u8]) -> Result<(), ReadError> {
    // The schema is field 2: a list of nodes in depth-first order. A node's field 4 is its name,
    // and 5 its count of children.
    let (mut children_left, mut children, mut fits) = (Vec::<u64>::new(), 0, true);
    let mut visit = |path: &[i64], value: Option<u64>| match (path, value) {
        ([2, 4], Some(bytes)) => fits &= bytes <= MAX_NAME_BYTES,
        ([2, 5], Some(count)) => children = count,
        ([2], None) if fits => {
            children_left.last_mut().into_iter().for_each(|left| *left -= 1);
            fits &= children <= MAX_COLUMNS as u64;
            children_left.push(std::mem::take(&mut children));
            fits &= children_left.len() <= MAX_DEPTH;
            while children_left.pop_if(|left| *left == 0).is_some() {}
        }
        _ => {}
    };
    walk_thrift(&mut footer, STRUCT, &mut Vec::new(), &mut visit)
        .map_err(|_| damaged("its footer cannot be read"))?;
    let limit = "2,000 columns, 32 levels of nesting or 1,000 bytes in a name, for Parquet";
    if fits { Ok(()) } else { Err(ReadError::too_large(limit)) }
}

fn check_codec(chunk: &ColumnChunkMetaData) -> Result<(), ReadError> {
    let codec = match chunk.compression() {
        Compression::UNCOMPRESSED | Compression::SNAPPY | Compression::ZSTD(_) => return Ok(()),
        Compression::GZIP(_) => "gzip",
        Compression::BROTLI(_) => "Brotli",
        Compression::LZ4 | Compression::LZ4_RAW => "LZ4",
        Compression::LZO => "LZO",
    };
    Err(ReadError::new(format!(
        "it is Parquet compressed with {codec}; write it again with Snappy, Zstandard or none"
    )))
}

/// Where the last of a column chunk's pages, indexes and Bloom filter ends.
fn end_of(chunk: &ColumnChunkMetaData) -> u64 {
    let (start, bytes) = chunk.byte_range();
    let others = [
        chunk.column_index_offset().zip(chunk.column_index_length()),
        chunk.offset_index_offset().zip(chunk.offset_index_length()),
        chunk.bloom_filter_offset().zip(chunk.bloom_filter_length()),
    ];
    let ends = others.into_iter().flatten().map(|(at, bytes)| at.saturating_add(bytes.into()));
    ends.map(|end| end as u64).fold(start + bytes, u64::max)
}

/// The memory that one decoded value takes, with its levels and offsets.
fn value_bytes(column: &ColumnDescriptor) -> u64 {
    32 + column.type_length().max(0) as u64
}

/// One row group, whose pages are checked as the crate asks for them.
pub struct RowGroup<F> {
    file: Arc<F>,
    footer: Arc<ParquetMetaData>,
    number: usize,
    held: Arc<Held>,
}

/// The memory that all the columns' pages take.
#[derive(Default)]
struct Held {
    bytes: AtomicU64,
    /// The part of `bytes` that only the latest batch needs.
    finished: AtomicU64,
    /// Why a page was refused. The crate would pass on only some text.
    refusal: OnceLock<ReadError>,
}

impl<F> RowGroup<F> {
    pub fn new(file: &Arc<F>, footer: &Arc<ParquetMetaData>, number: usize) -> Self {
        Self { file: file.clone(), footer: footer.clone(), number, held: Arc::default() }
    }

    fn stated(&self) -> &RowGroupMetaData {
        self.footer.row_group(self.number)
    }

    /// Fewer where rows are long.
    pub fn batch_rows(&self) -> usize {
        let rows = self.stated().num_rows().max(1) as u64;
        let row_bytes = self.stated().columns().iter().map(|chunk| {
            let values = (chunk.num_values() as u64 / rows).max(1);
            let decoded = values.saturating_mul(value_bytes(chunk.column_descr()));
            decoded.saturating_add(chunk.uncompressed_size() as u64 / rows)
        });
        (BATCH_BYTES / row_bytes.fold(1, u64::saturating_add)).clamp(1, BATCH_ROWS) as usize
    }

    /// Call once the batch before has been dropped.
    pub fn start_batch(&self) {
        self.held.bytes.fetch_sub(self.held.finished.swap(0, Relaxed), Relaxed);
    }

    pub fn explain(&self, error: impl std::fmt::Display) -> ReadError {
        self.held.refusal.get().cloned().unwrap_or_else(|| damaged(error))
    }
}

impl<F: ChunkReader + 'static> RowGroups for RowGroup<F> {
    fn num_rows(&self) -> usize {
        self.stated().num_rows() as usize
    }

    fn column_chunks(&self, column: usize) -> Result<Box<dyn PageIterator>, ParquetError> {
        let chunk = self.stated().column(column);
        let (start, bytes) = chunk.byte_range();
        Ok(Box::new(OneChunk(Some(Box::new(Pages {
            pages: SerializedPageReader::new(self.file.clone(), chunk, self.num_rows(), None)?,
            file: self.file.clone(),
            unread: start..start + bytes,
            column: chunk.column_descr_ptr(),
            held: self.held.clone(),
            page_bytes: 0,
        })))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.stated()))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.footer
    }
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}

/// The pages of one column in one row group.
struct Pages<F: ChunkReader> {
    pages: SerializedPageReader<F>,
    file: Arc<F>,
    unread: std::ops::Range<u64>,
    column: ColumnDescPtr,
    held: Arc<Held>,
    /// The memory of the latest page of data.
    page_bytes: u64,
}

impl<F: ChunkReader> Pages<F> {
    fn next_checked(&mut self) -> Result<Option<Page>, ReadError> {
        if self.unread.is_empty() {
            return Ok(None);
        }
        self.charge_next()?;
        let page = self.pages.get_next_page().map_err(damaged)?;
        match page.as_ref().map(|page| (page, page.encoding())) {
            // Each value repeats some of the one before, so no header bounds their size.
            Some((_, Encoding::DELTA_BYTE_ARRAY)) => Err(ReadError::new(format!(
                "its column {} has Parquet's encoding DELTA_BYTE_ARRAY; {REWRITE}",
                quoted(&self.column.path().string())
            ))),
            Some((page, Encoding::DELTA_LENGTH_BYTE_ARRAY))
                if self.count_of_lengths(page).is_none_or(|n| n > page.num_values().into()) =>
            {
                Err(damaged("a page has more lengths than values"))
            }
            _ => Ok(page),
        }
    }

    /// Reads the next page's header, and counts the memory that the page will take.
    fn charge_next(&mut self) -> Result<(), ReadError> {
        const DICTIONARY: u64 = 2;
        const DELTA_LENGTHS: u64 = 6;
        let room = self.unread.end - self.unread.start;
        let mut header = self.file.get_read(self.unread.start).map_err(damaged)?.take(room);
        let [mut kind, mut unpacked, mut packed, mut values, mut encoding] = [0; 5];
        let mut visit = |path: &[i64], value: Option<u64>| match (path, value) {
            ([1], Some(value)) => kind = value,
            ([2], Some(value)) => unpacked = value,
            ([3], Some(value)) => packed = value,
            ([5 | 7 | 8, 1], Some(value)) => values = value,
            ([5, 2] | [8, 4], Some(value)) => encoding = value,
            _ => {}
        };
        let is_read = walk_thrift(&mut header, STRUCT, &mut Vec::new(), &mut visit).is_ok();
        // Kind 1 is a page that nobody writes, and that the crate would pass over.
        if !is_read || kind == 1 || packed > header.limit() {
            return Err(damaged("a page's header cannot be read"));
        }
        self.unread.start = self.unread.end - header.limit() + packed;
        // Other pages are decoded only as far as a batch's rows go. A list may fill its page.
        let is_decoded_whole =
            kind == DICTIONARY || encoding == DELTA_LENGTHS || self.column.max_rep_level() > 0;
        let decoded = if is_decoded_whole { values } else { 0 };
        let decoded = decoded.saturating_mul(value_bytes(&self.column));
        let bytes = decoded.saturating_add(unpacked.max(packed)).min(MAX_HELD_BYTES + 1);
        if kind != DICTIONARY {
            self.held.finished.fetch_add(std::mem::replace(&mut self.page_bytes, bytes), Relaxed);
        }
        if self.held.bytes.fetch_add(bytes, Relaxed) + bytes > MAX_HELD_BYTES {
            return Err(ReadError::too_large(HELD_LIMIT));
        }
        Ok(())
    }

    /// What the third number after a page's levels states, in the encoding that lists lengths first.
    fn count_of_lengths(&self, page: &Page) -> Option<u64> {
        let mut rest = &page.buffer()[..];
        if let Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } = *page {
            rest = rest.get(rep_levels_byte_len as usize + def_levels_byte_len as usize..)?;
        } else {
            let levels = [self.column.max_rep_level(), self.column.max_def_level()];
            for _ in levels.into_iter().filter(|&highest| highest > 0) {
                let (bytes, after) = rest.split_first_chunk()?;
                rest = after.get(u32::from_le_bytes(*bytes) as usize..)?;
            }
        }
        // A page of nulls may end here.
        if rest.is_empty() { Some(0) } else { (0..3).try_fold(0, |_, _| varint(&mut rest).ok()) }
    }
}

impl<F: ChunkReader> Iterator for Pages<F> {
    type Item = Result<Page, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl<F: ChunkReader> PageReader for Pages<F> {
    fn get_next_page(&mut self) -> Result<Option<Page>, ParquetError> {
        self.next_checked().map_err(|refusal| {
            ParquetError::General(self.held.refusal.get_or_init(|| refusal).to_string())
        })
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>, ParquetError> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<(), ParquetError> {
        self.get_next_page().map(drop)
    }
}

const STRUCT: u8 = 12;

/// Reads one value of this kind in Thrift's compact protocol, and keeps none of it. `visit` is given
/// the field numbers that lead to each integer and to each string's length, and `None` at the end of
/// each struct. A negative integer is given as a huge one.
fn walk_thrift(
    input: &mut impl Read,
    kind: u8,
    path: &mut Vec<i64>,
    visit: &mut impl FnMut(&[i64], Option<u64>),
) -> io::Result<()> {
    let signed = |number: u64| (number >> 1) as i64 ^ -((number & 1) as i64);
    let skip = |input: &mut dyn Read, bytes| io::copy(&mut input.take(bytes), &mut io::sink());
    match kind {
        // A field's header holds its boolean.
        1 | 2 => {}
        3 => _ = byte(input)?,
        4..=6 => visit(path, Some(signed(varint(input)?) as u64)),
        7 => _ = skip(input, 8)?,
        8 => {
            let bytes = varint(input)?;
            visit(path, Some(bytes));
            skip(input, bytes)?;
        }
        9 => {
            let header = byte(input)?;
            let count = if header >> 4 == 15 { varint(input)? } else { (header >> 4).into() };
            for _ in 0..count {
                match header & 15 {
                    1 | 2 => _ = byte(input)?,
                    // Parquet has no lists of lists, and its doubles are in none.
                    7 | 9 => return Err(io::ErrorKind::InvalidData.into()),
                    kind => walk_thrift(input, kind, path, visit)?,
                }
            }
        }
        STRUCT if path.len() < MAX_DEPTH => {
            let mut field = 0_i64;
            while let header @ 1.. = byte(input)? {
                field = match header >> 4 {
                    0 => signed(varint(input)?),
                    step => field.wrapping_add(step.into()),
                };
                path.push(field);
                walk_thrift(input, header & 15, path, visit)?;
                path.pop();
            }
            visit(path, None);
        }
        _ => return Err(io::ErrorKind::InvalidData.into()),
    }
    Ok(())
}

fn byte(input: &mut impl Read) -> io::Result<u8> {
    let mut byte = [0];
    input.read_exact(&mut byte).map(|()| byte[0])
}

fn varint(input: &mut impl Read) -> io::Result<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = byte(input)?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(io::ErrorKind::InvalidData.into())
}
