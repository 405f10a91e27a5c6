use lightmlp_report::{Axis, Bars, Field, Figure, Matrix, Page, Plot, Series, Shades, number};
use ndarray::{Array2, array};

/// Every label of a figure, which must be well-formed XML.
fn labels(figure: &Figure) -> Vec<String> {
    let document = roxmltree::Document::parse(figure.svg()).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap_or_default().to_owned()).collect()
}

fn plot(y: Axis, values: &[f64]) -> Figure {
    Plot::new("", Axis::linear(""), y).with(Series::curve("", values.iter().copied())).draw()
}

/// The points of the first path in the given stroke, in shares of the frame: (0, 0) is its lower left corner.
fn drawn(figure: &Figure, stroke: &str) -> Vec<(f64, f64)> {
    let document = roxmltree::Document::parse(figure.svg()).unwrap();
    let path = document.descendants().find(|node| node.attribute("stroke") == Some(stroke)).unwrap();
    let numbers = |text: &str| Vec::from_iter(text.split([' ', 'M']).filter_map(|part| part.parse::<f64>().ok()));
    let frame = numbers(path.parent().unwrap().attribute("viewBox").unwrap());
    let share = |point: &[f64]| ((point[0] - frame[0]) / frame[2], 1.0 - (point[1] - frame[1]) / frame[3]);
    numbers(path.attribute("d").unwrap()).chunks(2).map(share).collect()
}

#[test]
fn users_text_stays_text() {
    let name = "<b>$a$&\"\u{1}";
    let figures = [
        Plot::new(name, Axis::linear(name), Axis::log(name)).with(Series::points(name, [(1.0, 2.0)])).draw(),
        Bars::new(name, name, [(name, 1.0), (name, -1.0)]).draw(),
        Matrix::new(name, array![[1.0]], Shades::sequential(name, 0.0, 1.0))
            .rows(name, [name])
            .columns(name, [name])
            .draw(),
    ];
    for (figure, uses) in figures.iter().zip([4, 4, 6]) {
        assert_eq!(labels(figure).iter().filter(|label| *label == "<b>$a$&\" ").count(), uses);
    }
    let mut page = Page::new(name);
    page.section(name, name).paragraph(name).code(name).callout(name, &[name]).figures(&figures);
    let html = page.table(&[name], &[vec![name.to_owned()]]).html();
    assert!(!html.contains("<b>") && !html.contains("&\""));
}

#[test]
fn ticks_are_round_and_distinct() {
    let ticks = |axis, values: &[f64]| labels(&plot(axis, values)).join(" ").trim().to_owned();
    assert_eq!(ticks(Axis::linear(""), &[0.0, 0.3]), "0 0.05 0.1 0.15 0.2 0.25 0.3 1 2");
    assert_eq!(ticks(Axis::log(""), &[1e-4, 1.0]), "1e−4 0.001 0.01 0.1 1 1 2");
    assert_eq!(ticks(Axis::linear(""), &[4e9, 4e9 + 2.0]), "4000000000 4000000001 4000000002 1 2");
}

#[test]
fn numbers_read_well() {
    let written = [0.0, -0.0, 0.12961, -2.5e-7, 12345.6, 999.7, 3e9].map(number);
    assert_eq!(written, ["0", "0", "0.13", "−2.5e−7", "12346", "1000", "3e9"]);
}

#[test]
fn awkward_values_give_sound_figures() {
    let cases: [&[f64]; 7] = [
        &[],
        &[0.0],
        &[5.0, 5.0],
        &[f64::NAN, 1.0, f64::INFINITY],
        &[f64::MIN, f64::MAX],
        &[5e-324, 0.0],
        &[1e-300, 1e300],
    ];
    for values in cases {
        let field = Field::on_grid((0.0, 1.0), (0.0, 1.0), values.iter().copied().cycle());
        let map = Plot::new("", Axis::linear(""), Axis::linear("")).map(&field, Shades::diverging("", 0.0, 1.0));
        let cells = Array2::from_shape_vec((values.len(), 1), values.to_vec()).unwrap();
        for figure in [
            plot(Axis::linear(""), values),
            plot(Axis::log(""), values),
            map.regions(&[field.clone(), field], &[]).draw(),
            Bars::new("", "", values.iter().map(|&value| ("", value))).draw(),
            Matrix::new("", cells, Shades::sequential("", 0.0, 0.0)).rows("", ["a"]).draw(),
        ] {
            let document = roxmltree::Document::parse(figure.svg()).unwrap();
            for attribute in document.descendants().flat_map(|node| node.attributes()) {
                assert!(!attribute.value().contains("NaN") && !attribute.value().contains("inf"), "{values:?}");
            }
        }
    }
}

#[test]
fn a_long_noisy_curve_is_small_and_keeps_its_spike() {
    let mut values: Vec<f64> = (0..200_000).map(|step| f64::from(step).sin()).collect();
    values[123_456] = 9.0;
    let figure = plot(Axis::linear("").range(-1.0, 9.0), &values);
    assert!(figure.svg().len() < 40_000);
    assert!(drawn(&figure, "#0072b2").iter().any(|point| point.1 > 0.999));
}

#[test]
fn a_contour_lies_where_its_level_is() {
    let (unit, radius) = ((0.0, 1.0), |x: f64, y: f64| (x - 0.4).hypot(y - 0.6));
    let field = Field::on_grid(unit, unit, Field::grid(unit, unit).outer_iter().map(|at| -radius(at[0], at[1])));
    let figure = Plot::new("", Axis::linear(""), Axis::linear("")).contour("", &field, -0.3).draw();
    let ring = drawn(&figure, "#222");
    assert!(ring.len() > 20 && ring.iter().all(|&(x, y)| (radius(x, y) - 0.3).abs() < 0.002), "{ring:?}");
}
