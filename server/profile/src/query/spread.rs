//! One value across ranks.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub min: f64,
    pub mean: f64,
    pub max: f64,
    pub max_rank: u32,
}

/// The extremes of many values, each across ranks.
pub(super) struct Extremes {
    min: Vec<f64>,
    max: Vec<(f64, u32)>,
}

impl Extremes {
    pub(super) fn new(values: usize) -> Self {
        Self { min: vec![f64::INFINITY; values], max: vec![(-1.0, 0); values] }
    }

    pub(super) fn add(&mut self, rank: u32, values: &[f64]) {
        for ((min, max), value) in self.min.iter_mut().zip(&mut self.max).zip(values) {
            *min = min.min(*value);
            if *value > max.0 {
                *max = (*value, rank);
            }
        }
    }

    /// On a tie the lower rank stays, so `later` holds the higher ones.
    pub(super) fn merge(&mut self, later: &Self) {
        self.min.iter_mut().zip(&later.min).for_each(|(min, other)| *min = min.min(*other));
        self.max
            .iter_mut()
            .zip(&later.max)
            .filter(|(max, other)| other.0 > max.0)
            .for_each(|(max, other)| *max = *other);
    }

    pub(super) fn spread(&self, index: usize, sum: f64, ranks: usize) -> Option<Spread> {
        let (max, max_rank) = self.max[index];
        (ranks > 1 && sum > 0.0).then(|| Spread {
            min: self.min[index],
            mean: sum / ranks as f64,
            max,
            max_rank,
        })
    }
}
