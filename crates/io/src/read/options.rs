use lightmlp::table::{DateOrder, Mark, Names};

/// What the user says about a file. Whatever is left unset is found from the file itself.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub separator: Option<u8>,
    pub decimal: Option<Mark>,
    pub date_order: Option<DateOrder>,
    /// The first row is data, and the columns are called `column_1`, `column_2` and so on.
    pub no_header: bool,
    /// The sheet of a workbook; otherwise the first visible one that has the `expected` names, or has cells.
    pub sheet: Option<String>,
    /// Names that the header should hold, such as the target's. They help to tell it from titles and data.
    pub expected: Vec<String>,
    pub verbatim: Verbatim,
    /// 0 and 1 both mean one thread. The table is the same on any number.
    pub threads: usize,
}

/// The columns whose cells must come back exactly as typed, at the cost of more memory.
#[derive(Clone, Debug, Default)]
pub enum Verbatim {
    #[default]
    None,
    Columns(Vec<String>),
    All,
}

impl Verbatim {
    /// Whether each of `names` is one of these columns.
    pub(super) fn of(&self, names: &Names) -> Vec<bool> {
        let mut chosen = vec![matches!(self, Self::All); names.len()];
        if let Self::Columns(wanted) = self {
            wanted.iter().filter_map(|name| names.find(name)).for_each(|column| chosen[column] = true);
        }
        chosen
    }
}
