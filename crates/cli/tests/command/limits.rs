//! Under a cap on memory and time, a job past a limit is refused with the cause, and one below it runs.

use crate::folder::{Folder, PENGUINS, QUICK, assert_says, csv, gzip, noise};

/// 500 MB of address space. The cap on processor time only keeps a broken build from hanging.
const CAP: &str = "ulimit -v 500000; ulimit -t 60";

fn train(table: impl AsRef<[u8]>, flags: &str, status: i32) -> String {
    Folder::with("t", table).run_limited(CAP, status, &format!("train t -o m --threads 1 {flags}"))
}

#[test]
fn a_network_past_a_limit_or_the_memory_is_refused() {
    let refusal = |flags: &str| train(PENGUINS, &format!("--target species {flags}"), 1);
    assert_says(&refusal("--hidden 9000,9000"), &["GB of memory", "narrower layers"]);
    assert_says(&train(PENGUINS, "--target species --hidden 1000000,1000000", 2), &["parameters"]);
}

#[test]
fn a_table_past_a_limit_is_refused() {
    let cases = [
        ("x,".repeat(100_000) + "y", "100001 columns"),
        (format!("x,y\n1,2\n{},3\n", "a".repeat(1 + (1 << 20))), "line 3: a cell is longer"),
        (csv("x,y", 50_000, |row| format!("{},c{row}", noise(row, 0))), "as an id has"),
        (csv("x,y", 20_002, |row| format!("{row},c{}", row / 2)), "10001 classes, and the limit is 10000"),
    ];
    for (table, cause) in cases {
        assert_says(&train(table, "--target y", 1), &[cause]);
    }
    let levels = csv("x,y", 1_000_001, |row| format!("{row},{}", row % 2));
    assert_says(&train(levels, "--target y --categorical x", 1), &["1000001 levels", "--ignore"]);
}

#[test]
fn a_table_that_would_unpack_past_the_memory_is_refused_from_its_first_part() {
    let million_cells = gzip(&"1,0,1,0,1,0,1,0,1,1\n".repeat(100_000));
    let table = |millions| [gzip("a,b,c,d,e,f,g,h,i,y\n"), million_cells.repeat(millions)].concat();
    assert_says(&train(table(1000), "--target y", 1), &["GB of memory", "a part of it"]);
    assert_says(&train(table(5000), "--target y", 1), &["limit of 2000000000 cells"]);
    let blank = [table(1), gzip(&"\n".repeat(1_000_000)).repeat(5000)].concat();
    assert_says(&train(blank, "--target y", 1), &["blank rows"]);
}

#[test]
fn memory_does_not_grow_as_rows_times_levels() {
    // One-hot columns would take 1.6 GB.
    let table = csv("shop,y", 40_000, |row| format!("s{},{}", row / 4, noise(row / 4, 0)));
    assert_says(&train(table, &format!("--target y --members 2 {QUICK}"), 0), &["10000 levels"]);
}

#[test]
fn rows_times_classes_are_streamed_or_refused() {
    let folder = Folder::with("t.csv", csv("x,y", 1000, |row| format!("{row},c{}", row / 2)));
    folder.run(&format!("train t.csv --target y -o m --members 1 {QUICK}"));
    // Their probabilities would take 600 MB.
    folder.write("new.csv", csv("x", 150_000, |row| (row % 1000).to_string()));
    folder.run_limited(CAP, 0, "predict m new.csv -o out.csv --threads 1");
    let written = String::from_utf8(folder.read("out.csv")).unwrap();
    let once = folder.run("predict m t.csv");
    assert!(written.lines().skip(1).eq(once.column("prediction").repeat(150)));

    folder.write("new.csv", csv("x,y", 150_000, |row| format!("{row},c0")));
    assert_says(&folder.run_limited(CAP, 1, "evaluate m new.csv --threads 1"), &["0.6 GB of memory"]);
}
