//! Parquet: what the encoder writes, and what the reader does with damaged files.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, Date32Array, Int64Array, RecordBatch, StringArray};
use arrow_schema::DataType;
use bytes::Bytes;
use fastrand::Rng;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder, WriterVersion};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use rungs_files::output::columns::{Column, Field, INDEX, LADDERS, TRUNCATED};
use rungs_files::output::{Encoder, FORMATS};
use rungs_files::{Event, OtherCell, RowKind, RowOptions, Source, read_rows};

thread_local!(static LARGEST_BLOCK: Cell<usize> = const { Cell::new(0) });

/// Notes what each thread asks for, since the system grants gigabytes that are never touched.
struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: Every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST_BLOCK.set(LARGEST_BLOCK.get().max(layout.size()));
        // SAFETY: The caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: The block came from `alloc` above.
        unsafe { System.dealloc(block, layout) }
    }
}

fn encoder(columns: &[Column]) -> Box<dyn Encoder> {
    let format = FORMATS.iter().find(|format| format.name == "parquet").unwrap();
    (format.encoder)(columns, &|| "{}".into())
}

/// The first rows of a file, up to this many.
fn table(file: Vec<u8>, rows: usize) -> RecordBatch {
    let reader = ParquetRecordBatchReaderBuilder::try_new(Bytes::from(file)).unwrap();
    reader.with_batch_size(rows).build().unwrap().next().unwrap().unwrap()
}

#[test]
fn row_groups_leave_as_they_fill_and_only_the_footer_waits() {
    let (mut encoder, mut file) = (encoder(&[INDEX]), Vec::new());
    (0..1 << 19).for_each(|index| encoder.row(&mut file, &[Field::Number(index)], &mut []));
    assert!(read(&file).unwrap_err().contains("its writer did not finish"));
    let before = file.len() as u64;
    encoder.finish(&mut file);
    let reader = ParquetRecordBatchReaderBuilder::try_new(Bytes::from(file)).unwrap();
    let [_, last] = reader.metadata().row_groups() else { panic!("expected two row groups") };
    let (start, bytes) = last.column(0).byte_range();
    assert_eq!(start + bytes, before);
}

#[test]
fn a_row_with_too_many_ladders_is_truncated_at_the_same_one_wherever_it_was_cut() {
    let ladder = "a".repeat(1 << 20) + "\n";
    let files = [1, 35].map(|at_once| {
        let (mut encoder, mut file, parts) =
            (encoder(&[TRUNCATED, LADDERS]), Vec::new(), 70 / at_once);
        let lines = &ladder.repeat(at_once);
        for part in 0..parts {
            let ladders = Field::Ladders { lines, resumes: part > 0, continues: part + 1 < parts };
            encoder.row(&mut file, &[Field::Flag(false), ladders], &mut []);
        }
        encoder.finish(&mut file);
        assert!(encoder.take_note().unwrap().starts_with("truncated each row's ladders at 64 MiB"));
        file
    });
    assert!(files[0] == files[1]);
    let rows = table(files[0].clone(), 2);
    assert_eq!(rows.num_rows(), 1);
    assert!(rows["truncated"].as_boolean().value(0));
    assert_eq!(rows["ladders"].as_list::<i64>().value_length(0), 63);
}

#[test]
fn other_columns_take_the_type_of_their_first_rows() {
    let json = |heading, json| OtherCell::new(heading, rungs_files::Cell::Json(json));
    let text = |heading, text| OtherCell::new(heading, rungs_files::Cell::Text(text));
    let first = [
        (json("index", "-1"), DataType::Int64),
        (json("score", "1"), DataType::Float64),
        (json("ladder_count", "1"), DataType::UInt64),
        (json("tenth", "-1.0000000000000001e-1"), DataType::Float64),
        (json("id", "9007199254740993"), DataType::LargeUtf8),
        (json("price", "1234567890.123456789"), DataType::LargeUtf8),
        (json("seen", "null"), DataType::Boolean),
        (json("tags", "[]"), DataType::new_large_list(DataType::LargeUtf8, true)),
        (json("more", "{\"a\":1}"), DataType::LargeUtf8),
        (text("code", "007"), DataType::LargeUtf8),
    ];
    let (mut encoder, mut file) = (encoder(&[INDEX]), Vec::new());
    let mut add = |cells: &mut [OtherCell]| encoder.row(&mut file, &[Field::Number(0)], cells);
    add(&mut first.clone().map(|(cell, _)| cell));
    add(&mut [json("seen", "true"), json("score", "0.50"), json("id", "0.5")]);
    (0..10_000).for_each(|_| add(&mut []));
    add(&mut [json("code", "8")]);
    encoder.finish(&mut file);
    assert_eq!(encoder.fault(), None);

    let rows = table(file, 20_000);
    let types = rows.columns()[1..].iter().map(|column| column.data_type().clone());
    assert_eq!(Vec::from_iter(types), first.map(|(_, wanted)| wanted));
    assert_eq!(rows.schema().field(1).name(), "input_index");
    assert_eq!(Vec::from_iter(rows["code"].as_string::<i64>().iter().flatten()), ["007", "8"]);
    assert_eq!(rows["score"].null_count(), 10_001);
}

/// Each row's pair or its fault, unless the whole file fails. No block of memory may be large.
fn read(file: &[u8]) -> Result<Vec<String>, String> {
    let path = tempfile::Builder::new().suffix(".parquet").tempfile().unwrap().into_temp_path();
    std::fs::write(&path, file).unwrap();
    let mut rows = Vec::new();
    LARGEST_BLOCK.set(0);
    let read = read_rows(&Source::new(&path, None), &RowOptions::new(RowKind::Queries), |event| {
        match event {
            Event::Row(row) => rows.push(format!("{} {}", row.begin, row.end)),
            Event::Bad { line, fault } => rows.push(format!("{line}: {fault}")),
            Event::Note(_) | Event::Drained { .. } => {}
        }
        ControlFlow::Continue(())
    });
    assert!(LARGEST_BLOCK.get() < 32 << 20, "{} bytes at once", LARGEST_BLOCK.get());
    read.map(|()| rows).map_err(|error| error.to_string())
}

const ROWS: usize = 40;

fn sample(properties: WriterPropertiesBuilder) -> Vec<u8> {
    let mut ladders = ListBuilder::new(StringBuilder::new());
    ladders.extend((0..ROWS).map(|row| (row % 5 > 0).then(|| vec![Some("cord"); row % 4])));
    let columns: [(_, ArrayRef); 5] = [
        ("begin", Arc::new(StringArray::from(["cold", "head"].repeat(ROWS / 2)))),
        ("end", Arc::new(StringArray::from(vec!["warm"; ROWS]))),
        ("tags", Arc::new(ladders.finish())),
        ("id", Arc::new(Int64Array::from_iter_values(0..ROWS as i64))),
        ("date", Arc::new(Date32Array::from_iter((0..ROWS).map(|_| Some(20_000))))),
    ];
    write(&RecordBatch::try_from_iter(columns).unwrap(), properties)
}

fn write(rows: &RecordBatch, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let properties = properties.set_max_row_group_row_count(Some(25)).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), rows.schema(), Some(properties)).unwrap();
    writer.write(rows).unwrap();
    writer.into_inner().unwrap()
}

fn samples() -> [Vec<u8>; 5] {
    let usual = WriterProperties::builder;
    let lengths_first = || {
        let properties = usual().set_dictionary_enabled(false);
        let paths = [vec!["begin"], vec!["end"], vec!["tags", "list", "item"]];
        paths.into_iter().fold(properties, |properties, path| {
            let path = Vec::from_iter(path.into_iter().map(String::from));
            properties.set_column_encoding(path.into(), Encoding::DELTA_LENGTH_BYTE_ARRAY)
        })
    };
    [
        usual(),
        usual().set_compression(Compression::SNAPPY),
        usual().set_compression(Compression::ZSTD(Default::default())),
        lengths_first(),
        lengths_first().set_writer_version(WriterVersion::PARQUET_2_0),
    ]
    .map(sample)
}

#[test]
fn damage_anywhere_gives_every_row_or_an_error_that_names_parquet() {
    for (seed, sound) in (0..).zip(samples()) {
        assert_eq!(read(&sound).unwrap(), ["cold warm", "head warm"].repeat(ROWS / 2));
        let (random, mut refused) = (&mut Rng::with_seed(seed), 0);
        for round in 0..600 {
            let mut file = sound.clone();
            let at = random.usize(..file.len() - 5);
            match round % 4 {
                0 => file[at] ^= 1 << random.u8(..8),
                1 => file[at] = random.u8(..),
                // Where a number starts, it becomes the largest that has 32 bits.
                2 => file[at..at + 5].copy_from_slice(b"\xfe\xff\xff\xff\x0f"),
                _ => drop(file.drain(at..random.usize(at..=file.len()))),
            }
            match read(&file) {
                Ok(rows) => assert_eq!(rows.len(), ROWS, "seed {seed}, round {round}"),
                Err(error) => {
                    assert!(error.contains("Parquet"), "seed {seed}, round {round}: {error}");
                    refused += 1;
                }
            }
        }
        assert!(refused > 200, "{refused}");
    }
}

#[test]
fn each_kind_of_bad_file_is_named() {
    let [plain, snappy, _, mut lengths, _] = samples();
    let tail = snappy.len() - 8;
    let with_length = |bytes: u32| [&snappy[..tail], &bytes.to_le_bytes(), b"PAR1"].concat();
    // The first header has the page's kind, and then one byte for its size when unpacked.
    let large_page =
        [&snappy[..7], b"\xfe\xff\xff\xff\x0f", &snappy[8..30], &snappy[34..]].concat();
    // A list of lengths starts with its block size, its blocks' parts and its count.
    let count = lengths.windows(4).position(|bytes| bytes == [0x80, 1, 4, 25]).unwrap() + 3;
    lengths[count..count + 5].copy_from_slice(b"\xff\xff\xff\xff\x7f");
    let deep = "optional group a {".repeat(40) + "optional int32 b;" + &"}".repeat(40);
    let deep = parse_message_type(&format!("message m {{{deep}}}")).unwrap();
    let deep = SerializedFileWriter::new(Vec::new(), deep.into(), Default::default()).unwrap();
    let prefixed = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_writer_version(WriterVersion::PARQUET_2_0);
    let long_footer = [b"PAR1\x15", &vec![0; 17 << 20][..], b"\0\0\x10\x01PAR1"].concat();
    for (file, wanted) in [
        (Vec::new(), "its writer did not finish"),
        (b"PAR1".into(), "its writer did not finish"),
        (snappy[..tail].into(), "it is cut off"),
        ([&snappy[..tail + 4], b"PARE"].concat(), "it is encrypted Parquet"),
        (with_length(u32::MAX), "its footer claims to be longer than the file"),
        (with_length(100), "it is a damaged Parquet file"),
        (long_footer, "16 MiB for a Parquet footer"),
        (plain.repeat(2), "several Parquet files joined end to end"),
        (large_page, "512 MiB of Parquet pages at once"),
        (lengths, "a page has more lengths than values"),
        (deep.into_inner().unwrap(), "32 levels of nesting"),
        (sample(prefixed), "its column \"begin\" has Parquet's encoding DELTA_BYTE_ARRAY"),
    ] {
        let error = read(&file).unwrap_err();
        assert!(error.contains(wanted), "no {wanted:?} in: {error}");
    }
}

#[test]
fn a_row_that_is_too_long_is_only_a_bad_row() {
    let long = "[".repeat(2 << 20);
    let columns = [("begin", ["cold"; 2]), ("end", ["warm"; 2]), ("note", [&long, ""])];
    let columns =
        columns.map(|(name, texts)| (name, Arc::new(StringArray::from(texts.to_vec())) as _));
    let file = write(&RecordBatch::try_from_iter(columns).unwrap(), WriterProperties::builder());
    assert_eq!(read(&file).unwrap(), ["1: it is longer than 1 MiB", "cold warm"]);
}
