//! The sums that are compared across members. Rows that add up the same spots share one.
//!
//! In a profile without lines, a function's row, its line's row and that line's work are mostly the
//! same sum, so each member is counted once and not three times.

use super::flow::Network;
use super::graph::Lists;
use crate::model::{Combine, Interner};

/// Each line's `own`, each function's `self`, and each line's work.
pub(super) type Rows<T> = [T; 3];

pub(super) struct Columns {
    pub count: usize,
    pub of_row: Rows<Vec<u32>>,
    pub of_spot: Lists,
}

impl Columns {
    /// In an estimated graph a line's `own` is no sum of spots, and has the column of the line's index.
    pub(super) fn new(network: Network, combine: Combine, is_estimated: bool) -> Self {
        let Network { profile, keys, .. } = network;
        let rows_of = |spot: usize| {
            let (account, function) =
                (keys.accounts[spot], profile.nodes[profile.spots[spot].node as usize]);
            match combine {
                Combine::Sum => [
                    (!is_estimated).then_some(account.line),
                    Some(function),
                    account.activity.is_work().then_some(account.line),
                ],
                _ => [Some(keys.spot_line[spot]), Some(function), None],
            }
        };
        let rows = [keys.lines.len(), profile.functions.len(), keys.lines.len()];
        let spots = [0, 1, 2].map(|kind| {
            let pairs = (0..profile.spots.len())
                .filter_map(|spot| Some((rows_of(spot)[kind]?, spot as u32)));
            Lists::new(rows[kind], pairs)
        });

        let (first, mut sums) =
            (if is_estimated { rows[0] as u32 } else { 0 }, Interner::default());
        let of_row = [0, 1, 2].map(|kind| {
            let column = |row| match kind {
                0 if is_estimated => row,
                _ => first + sums.intern(spots[kind].of(row)),
            };
            (0..rows[kind] as u32).map(column).collect()
        });
        let pairs = (sums.items.iter().zip(first..))
            .flat_map(|(spots, column)| spots.iter().map(move |spot| (*spot, column)));
        Self {
            count: first as usize + sums.items.len(),
            of_row,
            of_spot: Lists::new(profile.spots.len(), pairs),
        }
    }
}
