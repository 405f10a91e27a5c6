//! Where a table's rows came from, for messages.

/// The source of a table.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// A file's name, say.
    pub name: Option<String>,
    /// Whether the numbers in `lines` are lines of a text file rather than rows.
    pub is_text: bool,
    pub lines: Lines,
}

impl Origin {
    /// What to call the table in a message.
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or("the table")
    }

    /// What the numbers in `lines` count.
    pub fn unit(&self) -> &'static str {
        if self.is_text { "line" } else { "row" }
    }

    pub(super) fn place(&self, row: usize) -> String {
        let place = format!("{} {}", self.unit(), self.lines.of(row));
        self.name.as_ref().map(|name| format!("{name}, {place}")).unwrap_or(place)
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let mut lines = Lines::default();
        rows.iter().enumerate().for_each(|(new, &old)| lines.set(new, self.lines.of(old)));
        Self { name: self.name.clone(), is_text: self.is_text, lines }
    }
}

/// The line of each row, from 1. Only the rows that do not follow on from the one before take memory.
#[derive(Clone, Debug, Default)]
pub struct Lines {
    jumps: Vec<(usize, usize)>,
}

impl Lines {
    /// Records the line of `row`. Rows must come in order.
    #[inline]
    pub fn set(&mut self, row: usize, line: usize) {
        let (from, start) = self.jumps.last().copied().unwrap_or((0, 1));
        if start + (row - from) != line {
            self.jumps.push((row, line));
        }
    }

    /// Records the lines of `other`, moved on by `offset`, for the rows from `first` on.
    pub fn append(&mut self, first: usize, other: &Self, offset: usize) {
        let start = Some((0, 1)).filter(|_| other.jumps.first().is_none_or(|&(row, _)| row > 0));
        start.iter().chain(&other.jumps).for_each(|&(row, line)| self.set(first + row, line + offset));
    }

    pub fn of(&self, row: usize) -> usize {
        let before = &self.jumps[..self.jumps.partition_point(|&(from, _)| from <= row)];
        let (from, start) = before.last().copied().unwrap_or((0, 1));
        start + (row - from)
    }
}
