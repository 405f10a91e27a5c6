//! What columns are taken to mean, and the matrix that comes of it.

use lightmlp::encoder::{self, Encoder, Kind, Note, Prepared, Roles, Scaling, Target, Task, prepare};
use lightmlp::table::{Column, Table};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Columns given as cells between bars.
fn table(columns: &[(&str, &str)]) -> Table {
    Table::new(columns.iter().map(|(name, cells)| (name, Column::from_texts(cells.split('|'))))).unwrap()
}

fn fit(name: &str, column: Column, scaling: Scaling) -> Result<Prepared, String> {
    let y = Column::from_numbers((0..column.len()).map(|row| (row % 2) as f64));
    prepare(&Table::new([(name, column), ("y", y)]).unwrap(), &Roles::target("y"), scaling, 1)
        .map_err(|e| e.to_string())
}

fn feature(cells: &str) -> Result<Prepared, String> {
    fit("x", Column::from_texts(cells.split('|')), Scaling::Robust)
}

fn levels(cells: &str) -> String {
    let Kind::Category(levels) = &feature(&format!("{cells}|{cells}")).unwrap().encoder.features[0].kind else {
        panic!("{cells}")
    };
    levels.names().join("|")
}

fn encode(encoder: &Encoder, cells: &str) -> Vec<f32> {
    encoder.encode(&table(&[("x", cells)]), 1).unwrap().x.into_iter().collect()
}

fn assert_near(found: impl IntoIterator<Item = f32>, expected: &[f32]) {
    let found: Vec<f32> = found.into_iter().collect();
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6),
        "{found:?}"
    );
}

#[test]
fn numbers_are_scaled_by_median_and_quartiles_and_clipped() {
    let clip = |z: f32| z / (1.0 + (z / 3.0).powi(2)).sqrt();
    // The quartiles of 1, 2, 4, 8 are 1.75, 3 and 5.
    assert_near(feature("1|2|4|8").unwrap().x, &[-2.0, -1.0, 1.0, 5.0].map(|d| clip(d / 3.25)));
    assert_near(feature("0|0|0|0|0|0|0|2|6").unwrap().x.into_iter().skip(6), &[0.0, clip(0.5), clip(1.5)]);
}

#[test]
fn an_offset_or_a_wild_cell_leaves_the_other_rows_alone() {
    let numbers = || (0..400).map(|row| f64::from(row * 37 % 100));
    for scaling in [Scaling::Robust, Scaling::Standard] {
        let x = |column| fit("x", column, scaling).unwrap().x;
        let clean = x(Column::from_numbers(numbers()));
        for odd in [
            Column::from_numbers(numbers().map(|v| v + 1.7e12)),
            Column::from_numbers(numbers().chain([-9_999_999.0])),
            Column::from_numbers(numbers().chain([-1e9, 2e9])),
        ] {
            assert!(x(odd).column(0).iter().zip(&clean).all(|(a, b)| (a - b).abs() < 0.03), "{scaling:?}");
        }
    }
    assert_near(fit("x", Column::from_numbers([1.0, 3.0]), Scaling::Standard).unwrap().x, &[-1.0, 1.0]);
}

#[test]
fn the_matrix_holds_numbers_then_flags_then_codes() {
    let columns =
        [("c", "b|a|b"), ("n", "1|?|3"), ("d", "2025-03-03 06:00|2025-04-09 12:00|2025-12-28 18:00"), ("y", "p|q|p")];
    let Prepared { encoder, x, .. } = prepare(&table(&columns), &Roles::target("y"), Scaling::Robust, 1).unwrap();
    let names: Vec<String> = encoder.inputs().into_iter().map(|input| input.name).collect();
    assert_eq!(names, ["n", "d", "d (month)", "d (weekday)", "d (hour)", "n (gap)", "c"]);
    assert_eq!(x.row(1).to_vec(), [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    assert_eq!(x[[0, 6]], 1.0);
    let parts = [encoder::Part::Month, encoder::Part::Weekday, encoder::Part::Hour];
    // Wednesday, 31 December 1969, 18:00.
    assert_eq!(parts.map(|part| part.of(-21_600.0)), [12.0, 2.0, 18.0]);
    assert_eq!(serde_json::from_str::<Encoder>(&serde_json::to_string(&encoder).unwrap()).unwrap(), encoder);
}

#[test]
fn spellings_of_one_level_are_merged_and_codes_kept_apart() {
    assert_eq!(levels("Yes|yes|Yes| YES|No|no|no"), "no|Yes");
    assert_eq!(levels("café|cafe\u{301}|New  York|new york"), "café|New York");
    assert_eq!(levels("AA|Aa|aa|AA "), "AA|Aa|aa");
    assert_eq!(levels("AaBb|AABB|AAA|Aaa"), "AAA|Aaa|AABB|AaBb");
    assert_eq!(levels("1.1|1.10|beta"), "1.1|1.10|beta");
    assert_eq!(levels("1|2|3+|3+"), "1|2|3+");
}

#[test]
fn a_level_is_found_in_the_spellings_of_other_programs() {
    let encoder = feature("None|007|2.50|Oak|Oak|Oak").unwrap().encoder;
    assert_eq!(encode(&encoder, "|7|2,5| OAK|elm"), [0.0, 1.0, 2.0, 3.0, -1.0]);
    assert_eq!(encode(&feature("AA|aa|aa|BB").unwrap().encoder, "aa|Aa|bb"), [1.0, -1.0, -1.0]);
}

#[test]
fn stray_words_among_values_are_errors() {
    let numbers: String = (0..50).map(|row| format!("{row}.5|")).collect();
    assert!(
        feature(&format!("{numbers}12o")).unwrap_err().starts_with("row 51, column \"x\": \"12o\" is not a number")
    );
    assert!(feature(&format!("{numbers}{}1", "<0.5|".repeat(20))).unwrap_err().contains("--categorical"));
    assert!(feature(&format!("{numbers}1,5")).unwrap_err().contains("decimal mark"));
    assert!(feature(&format!("{}2025-02-30", "2025-01-01|".repeat(30))).unwrap_err().contains("is not a date"));
}

#[test]
fn only_ids_are_taken_for_ids() {
    let is_left_out = |name| fit(name, Column::from_numbers([1.0, 2.0, 3.0, 4.0]), Scaling::Robust).is_err();
    assert_eq!(
        ["", "id", "Customer ID", "PassengerId", "row_id", "index", "Unnamed: 0", "column_1"].map(is_left_out),
        [true; 8]
    );
    assert_eq!(["x", "year", "paid", "COVID", "width", "price_index"].map(is_left_out), [false; 6]);
    assert!(fit("shop_id", Column::from_numbers([1.0, 2.0, 1.0, 2.0]), Scaling::Robust).is_ok());
    assert!(feature("ann|bob|cy|di").unwrap_err().contains("a new text in every row"));
}

#[test]
fn the_target_decides_the_task() {
    let target = |cells| Target::fit(&table(&[("y", cells)]), &Roles::target("y")).unwrap().0;
    for cells in ["a|b", "true|FALSE", "0.5|7", "1|2|3|1|2|3|NA"] {
        assert_eq!(target(cells).task(), Task::Classification, "{cells}");
    }
    for cells in ["1|2|3|3", "0.5|1|2|0.5|1|2", "$5|$6|$7"] {
        assert_eq!(target(cells).task(), Task::Regression, "{cells}");
    }
    let Target::Classes { labels, .. } = target("10|9|-1|10.0|9|-1|10|?") else { panic!() };
    assert_eq!(labels.names(), ["-1", "9", "10"]);
}

#[test]
fn a_value_far_from_all_others_is_a_gap() {
    for code in ["-999", "1e30"] {
        let found = feature(&format!("1|{code}|2|4|{code}")).unwrap();
        assert_eq!(found.x, feature("1||2|4|").unwrap().x);
        assert!(found.notes.iter().any(|note| matches!(note, Note::MissingCode { .. })));
    }
    assert_eq!(feature("1|-998|2|4").unwrap().x.ncols(), 1);
}

#[test]
fn a_code_for_a_missing_target_is_left_out() {
    let found =
        prepare(&table(&[("x", "1|2|3|4"), ("y", "0.5|-9999999|2|1")]), &Roles::target("y"), Scaling::Robust, 1)
            .unwrap();
    assert_eq!(found.answers.rows, [0, 2, 3]);
    assert!(found.notes.contains(&Note::MissingCode { column: "y".into(), code: -9_999_999.0 }));
}

#[test]
fn weights_groups_and_times_follow_the_rows_that_have_a_target() {
    let columns =
        [("w", "1e40|-1|3e40|2e40"), ("g", "Ann|bob||ann"), ("t", "00:00:09|x|00:00:05|00:01"), ("y", "a||b|a")];
    let name = |name: &str| Some(name.to_owned());
    let roles = Roles { weight: name("w"), group: name("g"), time: name("t"), ..Roles::target("y") };
    let found = prepare(&table(&columns), &roles, Scaling::Robust, 1).unwrap();
    assert_near(found.weights.unwrap(), &[0.5, 1.5, 1.0]);
    assert_eq!((found.groups.unwrap(), found.times.unwrap()), (vec![0, 1, 0], vec![9.0, 5.0, 60.0]));
    assert_eq!(found.encoder.names(), ["t"]);
}

#[test]
fn one_column_cannot_stand_in_for_two() {
    let encoder = prepare(&table(&[("a", "1|2"), ("A", "3|5"), ("y", "p|q")]), &Roles::target("y"), Scaling::Robust, 1)
        .unwrap()
        .encoder;
    assert!(encoder.encode(&table(&[("A", "1")]), 1).unwrap_err().to_string().contains("no column \"a\""));
}

#[test]
fn threads_make_no_difference() {
    let numbers = |step: u32| Column::from_numbers((0..40_000).map(|row| f64::from(row * step % 1009)));
    let words = Column::from_texts((0..40_000).map(|row| format!("w{}", row % 11)));
    let table = Table::new([("a", numbers(3)), ("b", numbers(5)), ("c", words), ("y", numbers(7))]).unwrap();
    let [one, three] = [1, 3].map(|threads| prepare(&table, &Roles::target("y"), Scaling::Robust, threads).unwrap());
    assert!(one.encoder == three.encoder && one.x == three.x);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_finite_numbers_give_a_finite_matrix(
        values in prop::collection::vec(prop_oneof![Just(f64::MAX), Just(f64::MIN), Just(5e-324), Just(0.0), any::<f64>()], 1..12),
        scaling in prop::sample::select(vec![Scaling::Robust, Scaling::Standard]),
    ) {
        let found = fit("x", Column::from_numbers(values.into_iter().chain([f64::NAN])), scaling).unwrap();
        prop_assert!(found.x.iter().all(|x| x.is_finite()) && found.encoder.check().is_ok());
    }
}
