//! Excel's `.xlsx` files.

use std::io::Write;

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};
use test_support::desk::Desk;

/// A deflate stream of `piece`, `times` over, made in the time that one piece takes.
fn deflate(piece: &[u8], times: usize) -> Vec<u8> {
    const LAST_BLOCK: [u8; 2] = [3, 0];
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(piece).and_then(|()| encoder.flush()).unwrap();
    [&encoder.get_ref().repeat(times)[..], &LAST_BLOCK].concat()
}

/// An archive whose members each repeat some text, but state the size of one repeat.
fn zip(members: &[(&str, &str, usize)]) -> Vec<u8> {
    let (mut archive, mut directory) = (Vec::new(), Vec::new());
    for &(name, text, times) in members {
        let (packed, mut crc) = (deflate(text.as_bytes(), times), Crc::new());
        crc.update(text.as_bytes());
        let sizes = [crc.sum(), packed.len() as u32, text.len() as u32, name.len() as u32];
        let fields =
            [b"\x14\0\0\0\x08\0\0\0\x21\0", sizes.map(u32::to_le_bytes).as_flattened()].concat();
        let (offset, name) = ((archive.len() as u32).to_le_bytes(), name.as_bytes());
        directory.extend([b"PK\x01\x02\x14\0", &fields[..], &[0; 10], &offset, name].concat());
        archive.extend([b"PK\x03\x04", &fields[..], name, &packed].concat());
    }
    let end = [0, members.len() as u32 * 0x1_0001, directory.len() as u32, archive.len() as u32];
    let end = end.map(u32::to_le_bytes);
    [&archive[..], &directory, b"PK\x05\x06", end.as_flattened(), &[0; 2]].concat()
}

/// A workbook of two like sheets. A cell is a reference and a value: a number, a date after `@`,
/// a formula with no saved value, or text.
fn workbook(cells: &[(&str, &str)], strings: (&str, usize)) -> Vec<u8> {
    let cell = |(at, value): &(&str, &str)| match value.strip_prefix('@') {
        Some(serial) => format!("<c r='{at}' s='1'><v>{serial}</v></c>"),
        None if value.starts_with('=') => format!("<c r='{at}'><f>{}</f><v/></c>", &value[1..]),
        None if value.parse::<f64>().is_ok() => format!("<c r='{at}'><v>{value}</v></c>"),
        None => format!("<c r='{at}' t='inlineStr'><is><t>{value}</t></is></c>"),
    };
    let cells: String = cells.iter().map(cell).collect();
    let relation = |kind, target| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(
            "<Relationships><Relationship Id='a' Type='{kind}' Target='{target}'/></Relationships>"
        )
    };
    let styles =
        "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/></cellXfs></styleSheet>";
    zip(&[
        ("_rels/.rels", &relation("officeDocument", "xl/workbook.xml"), 1),
        ("xl/_rels/workbook.xml.rels", &relation("worksheet", "worksheets/a.xml"), 1),
        (
            "xl/workbook.xml",
            "<workbook><sheets><sheet name='A' r:id='a'/><sheet name='B' r:id='a'/></sheets></workbook>",
            1,
        ),
        ("xl/styles.xml", styles, 1),
        ("xl/sharedStrings.xml", strings.0, strings.1),
        (
            "xl/worksheets/a.xml",
            &format!("<worksheet><sheetData>{cells}</sheetData></worksheet>"),
            1,
        ),
    ])
}

fn sheet(cells: &[(&str, &str)]) -> Vec<u8> {
    workbook(cells, ("<sst></sst>", 1))
}

#[test]
fn a_sheet_is_a_table_wherever_it_starts_and_its_numbers_are_never_in_doubt() {
    let cells = [
        ("A1", "Our words, \"spring\""),
        ("C3", "Word"),
        ("E3", "Score"),
        ("C4", "cold"),
        ("E4", "1.125"),
        ("C6", "warm"),
        ("E6", "2"),
    ];
    let run = Desk::new().write("a.XLSX", sheet(&cells)).run("dictionary export --words a.XLSX");
    assert!(run.out.ends_with("words=2\ncold\t2\t0\nwarm\t1\t0\n"), "{}{}", run.out, run.err);
    assert_eq!(run.err, "rungs: a.XLSX: read only its first sheet, \"A\"\n");
}

#[test]
fn a_bad_row_is_named_by_its_number_in_the_sheet() {
    let cells = [
        ("A1", "begin"),
        ("B1", "end"),
        ("C1", "note"),
        ("A2", "cold"),
        ("B2", "warm"),
        ("C2", "two\nlines"),
        ("A7", "card"),
    ];
    let run =
        Desk::new().write("a.xlsx", sheet(&cells)).run("solve --queries a.xlsx --words small.txt");
    assert_eq!(
        run.expect(3, "line 7: it has no end word").out,
        "cold -> warm  4 steps, length 5\n"
    );
}

#[test]
fn a_formula_with_no_saved_value_is_reported_and_keeps_its_row() {
    let desk = Desk::new();
    desk.write("a.xlsx", sheet(&[("A1", "cold"), ("B1", "warm"), ("A2", "=B1"), ("B2", "=A1")]));
    let run = desk.run("solve --queries a.xlsx --words small.txt --format csv");
    let out = run.expect(0, "no saved value reads as =UNSAVED_FORMULA, first in row 2").out;
    assert!(out.lines().nth(2).unwrap().contains("=unsaved_formula"), "{out}");

    desk.write("list.xlsx", sheet(&[("A1", "cold"), ("A2", "=A1")]));
    desk.run("dictionary export --words list.xlsx").expect(0, "no saved value");
}

#[test]
fn a_workbook_that_unpacks_past_the_limit_is_refused() {
    let desk = Desk::new();
    let strings = "<sst><si><t>".to_owned() + &"a".repeat(1 << 20);
    desk.write("strings.xlsx", workbook(&[], (&strings, 2000)));
    desk.run("solve --queries strings.xlsx").expect(2, "256 MiB");

    // Each of these has 16,383 empty cells before it.
    let far: Vec<_> = (1..20_000).map(|row| format!("XFD{row}")).collect();
    desk.write("far.xlsx", sheet(&far.iter().map(|at| (&at[..], "1")).collect::<Vec<_>>()));
    desk.run("dictionary export --words far.xlsx").expect(2, "256 MiB");
}

#[test]
fn what_is_only_named_as_a_workbook_is_refused() {
    let desk = Desk::new();
    desk.write("a.xlsx", "cold warm\n").run("solve --queries a.xlsx").expect(2, "as a workbook");
    desk.write("a.txt", sheet(&[])).run("solve --queries a.txt").expect(2, "end its name in .xlsx");
}
