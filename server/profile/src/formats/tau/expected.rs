//! Foretelling a file's next row. Ranks list their timers in much the same order, and most of a row
//! is its name, so comparing with what came next last time spares the searching and hashing.

use std::ops::Range;

/// The rows that have been met, without their numbers.
#[derive(Default)]
pub(super) struct Expected {
    text: Vec<u8>,
    rows: Vec<Met>,
    last: usize,
}

struct Met {
    name: u32,
    before: Range<usize>,
    after: Range<usize>,
    next: usize,
}

impl Expected {
    /// Returns the row's index. `before` and `after` are all the text around its numbers.
    pub(super) fn add(&mut self, name: u32, before: &[u8], after: &[u8]) -> usize {
        let [before, after] = [before, after].map(|part| {
            self.text.extend(part);
            self.text.len() - part.len()..self.text.len()
        });
        self.rows.push(Met { name, before, after, next: 0 });
        self.rows.len() - 1
    }

    /// Notes that a row has come, and returns its name.
    pub(super) fn meet(&mut self, row: usize) -> u32 {
        self.rows[std::mem::replace(&mut self.last, row)].next = row;
        self.rows[row].name
    }

    /// Takes a whole line off the text, if it is the expected row.
    pub(super) fn take<T>(
        &mut self,
        text: &mut &[u8],
        take_numbers: impl Fn(&mut &[u8]) -> Option<T>,
    ) -> Option<(u32, T)> {
        let next = self.rows.get(self.last)?.next;
        let Met { name, before, after, .. } = &self.rows[next];
        let mut rest = text.strip_prefix(&self.text[before.clone()])?;
        let numbers = take_numbers(&mut rest)?;
        let after = Some(&self.text[after.clone()]).filter(|after| after.ends_with(b"\n"))?;
        (*text, self.last) = (rest.strip_prefix(after)?, next);
        Some((*name, numbers))
    }
}
