use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

/// Distinct strings, numbered in order of arrival and stored end to end.
#[derive(Clone, Debug, Default)]
pub(super) struct Dictionary {
    text: String,
    ends: Vec<usize>,
    codes: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Dictionary {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(self.ends.as_slice()) + self.codes.allocation_size()
    }

    pub fn get(&self, code: usize) -> &str {
        &self.text[span(&self.ends, code)]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|code| self.get(code))
    }

    pub fn find(&self, word: &str) -> Option<usize> {
        if self.ends.is_empty() {
            return None;
        }
        // Comparing bytes saves the checks that a `str` is cut between letters.
        let is_word = |&code: &u32| self.text.as_bytes()[span(&self.ends, code as usize)] == *word.as_bytes();
        self.codes.find(self.hasher.hash_one(word), is_word).map(|&code| code as usize)
    }

    /// The code of `word`, which is added if it is new.
    pub fn insert(&mut self, word: &str) -> usize {
        let Self { text, ends, codes, hasher } = self;
        let stored = |code: &u32| &text[span(ends, *code as usize)];
        let slot =
            codes.entry(hasher.hash_one(word), |code| stored(code) == word, |code| hasher.hash_one(stored(code)));
        let code = *slot.or_insert(ends.len() as u32).get() as usize;
        if code == ends.len() {
            text.push_str(word);
            ends.push(text.len());
        }
        code
    }
}

#[inline]
fn span(ends: &[usize], code: usize) -> Range<usize> {
    code.checked_sub(1).map_or(0, |before| ends[before])..ends[code]
}
