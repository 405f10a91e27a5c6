use lightmlp::classical::Basis;
use lightmlp::diagnosis::Diagnosis;
use lightmlp::diagnosis::views::{Agreement, Grid, Views};
use lightmlp::model::{Method, Model, Settings};
use lightmlp::table::{Column, Table};

const ROWS: usize = 200;

fn numbers(value: impl Fn(usize) -> f64) -> Column {
    Column::from_numbers((0..ROWS).map(value))
}

fn wave(row: usize, speed: f64) -> f64 {
    (row as f64 * speed).sin()
}

/// Least squares fits these tables exactly, so what each view must hold is known.
fn views(table: &Table) -> Views {
    let settings = Settings { method: Method::Linear { basis: Basis::Plain, ridge: 0.0 }, ..Settings::target("y") };
    let model = Model::fit(table, &settings).unwrap();
    Diagnosis::new(&model, table, 1).unwrap().views(&model, 1).unwrap()
}

#[test]
fn partial_dependence_recovers_each_kind_of_columns_effect() {
    let day = |row: usize| (row * 37 % ROWS * 7) as f64;
    let table = Table::new([
        ("kind", Column::from_texts((0..ROWS).map(|row| ["a", "b", "b"][row % 3]))),
        ("size", numbers(|row| 50.0 + wave(row, 1.0))),
        ("day", Column::from_times((0..ROWS).map(|row| Some(day(row) as i64 * 86_400_000)))),
        ("y", numbers(|row| 3.0 * wave(row, 1.0) + day(row) / 100.0 + if row % 3 == 0 { 2.0 } else { 0.0 })),
    ]);
    let Views { dependence, agreement, plane, .. } = views(&table.unwrap());
    assert_eq!(Vec::from_iter(dependence.iter().map(|view| view.column.as_str())), ["day", "size", "kind"]);
    for view in dependence {
        let rise = view.means[[1, 0]] - view.means[[0, 0]];
        let expected = match view.grid {
            Grid::Numbers(sizes) => 3.0 * (sizes[1] - sizes[0]),
            Grid::Dates(seconds) => (seconds[1] - seconds[0]) / 86_400.0 / 100.0,
            Grid::Levels(levels) => 2.0 * f64::from(levels == ["b", "a"]),
        };
        assert!((rise - expected).abs() < 1e-4, "{}: {rise} against {expected}", view.column);
    }
    let Some(Agreement::Numbers { predicted, truth }) = agreement else { panic!("{agreement:?}") };
    assert!((predicted - truth).iter().all(|error| error.abs() < 1e-4) && plane.is_none());
}

#[test]
fn a_map_has_a_row_for_each_y_and_a_column_for_each_x() {
    let table = Table::new([
        ("across", numbers(|row| wave(row, 1.0))),
        ("up", numbers(|row| 10.0 + wave(row, 2.3))),
        ("y", numbers(|row| wave(row, 1.0) - 4.0 * (10.0 + wave(row, 2.3)))),
    ]);
    let plane = views(&table.unwrap()).plane.unwrap();
    let (map, last) = (&plane.outputs[0], plane.outputs[0].nrows() - 1);
    for (corner, x, y) in [([0, last], plane.x.1, plane.y.0), ([last, 0], plane.x.0, plane.y.1)] {
        assert!((map[corner] - (x - 4.0 * y)).abs() < 1e-4);
    }
}
