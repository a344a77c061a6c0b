//! One thread's rows. Those of all threads wait in memory until every name is known, so they are kept small.

/// One timer, path or sample on one thread, in one metric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Row {
    pub name: u32,
    pub calls: f64,
    pub exclusive: f64,
    pub inclusive: f64,
}

/// Whole numbers, which most are, take seven bits a byte and as few bytes as they need.
#[derive(Clone, Default)]
pub(super) struct Rows {
    bytes: Vec<u8>,
    pub count: usize,
}

/// Stands before the eight bytes of any other number. Whole ones are doubled, and so are even.
const NOT_WHOLE: u64 = 1;

impl Rows {
    pub(super) fn push(&mut self, Row { name, calls, exclusive, inclusive }: Row) {
        self.push_whole(name.into());
        for number in [calls, exclusive, inclusive] {
            let whole = number as i64;
            if whole >= 0 && whole as f64 == number && whole < i64::MAX {
                self.push_whole(2 * whole as u64);
            } else {
                self.push_whole(NOT_WHOLE);
                self.bytes.extend(number.to_le_bytes());
            }
        }
        self.count += 1;
    }

    fn push_whole(&mut self, mut whole: u64) {
        while whole >= 0x80 {
            self.bytes.push(whole as u8 | 0x80);
            whole >>= 7;
        }
        self.bytes.push(whole as u8);
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.count = 0;
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Row> {
        let mut bytes = &self.bytes[..];
        std::iter::from_fn(move || {
            let bytes = &mut bytes;
            let name = take_whole(bytes)? as u32;
            Some(Row {
                name,
                calls: take(bytes)?,
                exclusive: take(bytes)?,
                inclusive: take(bytes)?,
            })
        })
    }
}

fn take_whole(bytes: &mut &[u8]) -> Option<u64> {
    let (mut whole, mut shift) = (0, 0);
    loop {
        let byte = *bytes.split_off_first()?;
        whole |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(whole);
        }
        shift += 7;
    }
}

fn take(bytes: &mut &[u8]) -> Option<f64> {
    match take_whole(bytes)? {
        NOT_WHOLE => Some(f64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?)),
        doubled => Some((doubled / 2) as i64 as f64),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_number_comes_back_as_it_was() {
        let numbers = [
            0.0,
            7.0,
            4_294_967_295.0,
            4_294_967_296.0,
            3.0,
            0.5,
            -2.0,
            2f64.powi(62),
            2f64.powi(63),
            1e20,
        ];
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
