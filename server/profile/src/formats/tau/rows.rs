//! One thread's rows. Those of all threads wait in memory until every name is known, so they are kept small.

/// One timer, path or sample on one thread, in one metric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Row {
    pub name: u32,
    pub calls: f64,
    pub exclusive: f64,
    pub inclusive: f64,
}

#[derive(Clone, Default)]
pub(super) struct Rows {
    pub names: Vec<u32>,
    calls: Column,
    exclusive: Column,
    inclusive: Column,
}

/// Numbers take four bytes each until one comes that needs eight.
#[derive(Clone, Default)]
struct Column {
    whole: Vec<u32>,
    later: Vec<f64>,
}

impl Column {
    fn push(&mut self, number: f64) {
        if self.later.is_empty() && f64::from(number as u32) == number {
            self.whole.push(number as u32);
        } else {
            self.later.push(number);
        }
    }

    fn get(&self, index: usize) -> f64 {
        self.whole.get(index).map_or_else(|| self.later[index - self.whole.len()], |n| (*n).into())
    }
}

impl Rows {
    pub(super) fn push(&mut self, row: Row) {
        self.names.push(row.name);
        self.calls.push(row.calls);
        self.exclusive.push(row.exclusive);
        self.inclusive.push(row.inclusive);
    }

    pub(super) fn clear(&mut self) {
        self.names.clear();
        for column in [&mut self.calls, &mut self.exclusive, &mut self.inclusive] {
            column.whole.clear();
            column.later.clear();
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Row> + Clone {
        self.names.iter().enumerate().map(|(index, &name)| Row {
            name,
            calls: self.calls.get(index),
            exclusive: self.exclusive.get(index),
            inclusive: self.inclusive.get(index),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_number_comes_back_as_it_was() {
        let numbers = [0.0, 7.0, 4_294_967_295.0, 4_294_967_296.0, 3.0, 0.5, -2.0, 1e20];
        let row = |index: usize| Row {
            name: index as u32,
            calls: index as f64,
            exclusive: numbers[index],
            inclusive: numbers[numbers.len() - 1 - index],
        };
        let mut rows = Rows::default();
        (0..numbers.len()).for_each(|index| rows.push(row(index)));
        assert!(rows.iter().eq((0..numbers.len()).map(row)));
    }
}
