//! However a file was saved, it gives the model of its clean twin, or a message that names the cause.

use std::fs::File;

use serde_json::Value;

use crate::folder::{Folder, Printed, QUICK, assert_says, csv, gzip, noise};

const ROWS: usize = 40;

/// The cells of one row, as a clean file has them.
struct Row {
    amount: f64,
    day: usize,
    month: usize,
    town: &'static str,
    y: usize,
}

impl Row {
    fn new(row: usize) -> Self {
        let amount = ((noise(row, 0) - 0.2) * 20_000.0).round() / 4.0;
        let town = ["Besançon", "Orléans", "Le Mans"][row % 3];
        Self { amount, day: 1 + row * 5 % 28, month: 1 + row % 12, town, y: (noise(row, 1) * 500.0) as usize }
    }

    fn date(&self) -> String {
        format!("2025-{:02}-{:02}", self.month, self.day)
    }
}

fn table(amount: impl Fn(f64) -> String, date: impl Fn(&Row) -> String) -> String {
    let line = |row: Row| format!("{};{};{};{}", amount(row.amount), date(&row), row.town, row.y);
    csv("amount;day;town;y", ROWS, |row| line(Row::new(row)))
}

fn clean() -> String {
    table(|amount| amount.to_string(), Row::date).replace(';', ",")
}

/// A folder with the clean file, its model, and what that model makes of it.
struct Twins {
    folder: Folder,
    expected: String,
    verdicts: [Value; 2],
}

fn judge(folder: &Folder, file: &str) -> [Value; 2] {
    ["evaluate", "diagnose"].map(|command| folder.json(&format!("{command} clean {file}")))
}

impl Twins {
    fn new() -> Self {
        let folder = Folder::with("clean.csv", clean());
        folder.run(&format!("train clean.csv --target y -o clean {QUICK}"));
        Self { expected: folder.run("predict clean clean.csv").out, verdicts: judge(&folder, "clean.csv"), folder }
    }

    /// Checks that every command treats `content` as the clean file. Returns what training said.
    #[track_caller]
    fn check(&self, content: impl AsRef<[u8]>) -> String {
        self.folder.write("twin", content);
        let said = self.folder.run(&format!("train twin --target y -o m {QUICK}")).err;
        assert_eq!(self.folder.run("predict m clean.csv").out, self.expected, "{said}");
        assert_eq!(self.folder.run("predict clean twin").out, self.expected);
        assert_eq!(judge(&self.folder, "twin"), self.verdicts);
        said
    }
}

#[test]
fn separators_and_quotes() {
    let twins = Twins::new();
    for separator in [";", "\t", "|"] {
        twins.check(clean().replace(',', separator));
    }
    twins.check(format!("sep=;\n{}", clean().replace(',', ";")));
    twins.check(clean().replace('\n', ",,\n"));
    twins.check(clean().replace(',', ", "));
    twins.check(clean().replace("Le Mans", "\"Le\nMans\""));
    twins.check(String::from_iter(clean().lines().map(|line| format!("\"{}\"\n", line.replace(',', "\", \"")))));
}

#[test]
fn two_stray_quotes_do_not_swallow_the_rows_between_them() {
    let folder = Folder::with("t.csv", clean().replacen("Le Mans", "\"Le Mans", 2));
    assert_says(&folder.fail(1, "train t.csv --target y -o m"), &["line 4: a quote opens"]);
}

#[test]
fn encodings_line_breaks_and_accents() {
    let twins = Twins::new();
    let marked = format!("\u{feff}{}", clean());
    twins.check(&marked);
    twins.check(Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes)));
    twins.check(Vec::from_iter(marked.encode_utf16().flat_map(u16::to_be_bytes)));
    // These letters have the same numbers in Windows-1252 as in Unicode.
    twins.check(Vec::from_iter(clean().chars().map(|letter| letter as u8)));
    twins.check(clean().replace('\n', "\r\n"));
    twins.check(clean().replace('\n', "\r"));
    twins.check(clean().replacen('é', "e\u{301}", 5));
}

#[test]
fn rows_round_the_data_are_left_out_and_named() {
    let (twins, clean) = (Twins::new(), clean());
    let (header, data) = clean.split_once('\n').unwrap();
    let (first, rest) = data.split_once('\n').unwrap();
    let total: usize = (0..ROWS).map(|row| Row::new(row).y).sum();
    let said =
        twins.check(format!("Sales\n\n{header}\n[EUR],,,pieces\n{first}\n,,,\n{header}\n{rest}Total,,,{total}\n"));
    assert_says(&said, &["title row", "units row", "blank row", "repeated header", "total row (line 47)"]);
}

#[test]
fn letter_case_and_stray_spaces() {
    let twins = Twins::new();
    let said = twins.check(clean().replace("town,y", " Town ,Y").replacen("Le Mans", "LE MANS ", 2));
    assert_says(&said, &["merged", "\"Le Mans\" = \"LE MANS \""]);
    let said = twins.check(clean().replacen("Le Mans", "Le Mans.", 1).replacen("Orléans", "Ｏｒléans", 1));
    assert_says(&said, &["\"Le Mans\" = \"Le Mans.\"", "\"Orléans\" = \"Ｏｒléans\""]);
    twins.folder.write("genes.csv", csv("gene,y", 30, |row| format!("{},{row}", ["AA", "Aa", "aa"][row % 3])));
    assert_says(&twins.folder.run(&format!("train genes.csv --target y -o m {QUICK}")).err, &["3 levels"]);
}

#[test]
fn an_exact_name_wins() {
    let folder = Folder::with("t.csv", csv("x,Y,y", 20, |row| format!("{row},{},{}", row % 2, noise(row, 0))));
    for (target, task) in [("Y", "classification"), ("y", "regression")] {
        assert_eq!(folder.json(&format!("train t.csv --target {target} -o m {QUICK}"))["task"], task);
    }
}

#[test]
fn real_rows_that_look_like_headers_or_totals_are_kept() {
    let tables = [
        "colour,shape,y\nred,round,a\nblue,square,b\nred,square,a\nblue,round,b\n",
        "a,b,c,y\n,,,1.5\n1,2,3,4\n2,,,5\n,,7,6\n",
        "x,y\nred,y\nblue,n\nred,y\nblue,y\n",
        "firm,staff,y\nShell,3,5\nBP,4,7\nShell,2,6\nTotal,8,9\n",
    ];
    for table in tables {
        assert_eq!(Folder::with("t.csv", table).json(&format!("train t.csv --target y -o m {QUICK}"))["rows"], 4);
    }
}

#[test]
fn duplicate_or_empty_names_and_no_header() {
    let Twins { folder, expected, .. } = Twins::new();
    for (header, flags) in
        [("a,a,,y\n", "--target y"), ("", "--target column_4"), ("", "--target column_4 --no-header")]
    {
        folder.write("t.csv", clean().replace("amount,day,town,y\n", header));
        folder.run(&format!("train t.csv {flags} -o m {QUICK}"));
        assert_eq!(folder.run("predict m t.csv").out, expected);
    }
}

/// `1234.5` with its thousands set off, without its sign.
fn grouped(amount: f64, separator: char, mark: &str) -> String {
    let mut text = format!("{:.2}", amount.abs()).replace('.', mark);
    if text.len() > 6 {
        text.insert(text.len() - 6, separator);
    }
    text
}

#[test]
fn spellings_of_numbers() {
    let twins = Twins::new();
    let sign = |amount: f64, minus| if amount < 0.0 { minus } else { "" };
    let spellings: [&dyn Fn(f64) -> String; 7] = [
        &|x| x.to_string().replace('.', ","),
        &|x| format!("{}{}", sign(x, "-"), grouped(x, '.', ",")),
        &|x| format!("{}{} €", sign(x, "−"), grouped(x, ' ', ",")),
        &|x| format!("{}${}", sign(x, "-"), grouped(x, ',', ".")),
        &|x| if x < 0.0 { format!("({})", -x) } else { x.to_string() },
        &|x| format!("{}%", x * 100.0),
        &|x| format!("{x:E}"),
    ];
    for spelling in spellings {
        twins.check(table(spelling, Row::date));
    }
}

#[test]
fn the_decimal_mark_is_the_dot_beside_commas_and_otherwise_may_need_a_flag() {
    let table = |separator: &str, price: &dyn Fn(usize) -> String| {
        csv(&["price", "x", "y"].join(separator), 20, |row| {
            [price(row), format!("20.{}", 456 + row), row.to_string()].join(separator)
        })
    };
    let folder = Folder::with("clean.csv", table(",", &|row| format!("1{row:02}000")));
    let train = |file: &str| format!("train {file} --target y -o m {QUICK}");
    let predictions = |file: &str| {
        folder.run(&train(file));
        folder.run("predict m clean.csv").out
    };
    folder.write("prices.csv", table(",", &|row| format!("\"$1{row:02},000\"")));
    assert_eq!(predictions("prices.csv"), predictions("clean.csv"));

    folder.write("t.tsv", table("\t", &|row| format!("1{row:02},000")));
    assert_says(&folder.fail(1, &train("t.tsv")), &["line 2, column \"price\"", "ambiguous", "--decimal"]);
    assert_eq!(predictions("t.tsv --decimal ."), predictions("clean.csv"));
}

#[test]
fn spellings_of_dates() {
    let twins = Twins::new();
    let dates: [&dyn Fn(&Row) -> String; 5] = [
        &|row| format!("{} 01:00 CET", row.date()),
        &|row| format!("{:02}/{:02}/2025", row.day, row.month),
        &|row| format!("{}/{}/25 12:00 AM", row.month, row.day),
        &|row| format!("{}.{}.2025", row.day, row.month),
        &|row| format!("{}T00:00:00Z", row.date()),
    ];
    for date in dates {
        twins.check(table(|amount| amount.to_string(), date));
    }
}

#[test]
fn ambiguous_dates_need_a_flag() {
    let folder = Folder::with("t.csv", csv("day,y", 12, |row| format!("03/{:02}/2025,{row}", row + 1)));
    let train = format!("train t.csv --target y -o m {QUICK}");
    assert_says(&folder.fail(1, &train), &["line 2, column \"day\"", "--day-first", "--month-first"]);
    folder.run(&format!("{train} --month-first"));
    folder.write("iso.csv", csv("day", 12, |row| format!("2025-03-{:02}", row + 1)));
    assert_eq!(folder.run("predict m t.csv").out, folder.run("predict m iso.csv").out);
}

#[test]
fn dates_teach_month_weekday_and_hour() {
    // 1 January and 1 July 2024 were both Mondays.
    let row = |row: usize| {
        let [month, day, hour] = [2.0, 28.0, 24.0].map(|count| (noise(row, count as usize) * count) as usize);
        let y = month + usize::from(day % 7 > 4) * 2 + usize::from(hour >= 12) * 4;
        format!("{}-{:02}-{:02} {hour:02}:00,{y}", [2024, 1996][row % 2], 1 + 6 * month, day + 1)
    };
    let folder = Folder::with("t.csv", csv("when,y", 600, row));
    let summary = folder.json("train t.csv --target y -o m --hidden 32 --members 1");
    assert!(summary["scores"]["classification"]["accuracy"].as_f64().unwrap() > 0.95, "{summary}");
}

#[test]
fn gzip_parquet_workbooks_and_standard_input() {
    let twins = Twins::new();
    twins.check(gzip(&clean()));

    let Twins { folder, expected, .. } = &twins;
    folder.run("predict clean clean.csv --keep all -o all.parquet");
    folder.run(&format!("train all.parquet --target y --ignore prediction -o m {QUICK}"));
    for file in ["clean.csv", "all.parquet"] {
        let output = folder.command("predict m -").stdin(File::open(folder.path(file)).unwrap()).output();
        assert_eq!(&Printed::expecting(0, output.unwrap()).out, expected);
    }

    folder.write("book.xlsx", include_bytes!("../../../io/tests/fixtures/book.xlsx"));
    folder.write(
        "sales.csv",
        "shop,day,opens,share,open\nnorth,2025-03-04,8:30,25%,TRUE\nsouth,2025-03-04 14:30:15.25,9:00,0.5,FALSE\n",
    );
    for (file, model) in [("book.xlsx --sheet Sales", "a"), ("sales.csv", "b")] {
        folder.run(&format!("train {file} --target open -o {model} {QUICK}"));
    }
    assert_eq!(
        folder.run("predict a sales.csv --probabilities").out,
        folder.run("predict b sales.csv --probabilities").out
    );
}
