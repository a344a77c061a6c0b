//! Whether samples came from a binary, where no build id tells.

use rustc_hash::FxHashMap;

use super::{Binary, Instruction};

/// An address of a call chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampled {
    pub address: u64,
    /// The address lies in a call instruction. Any other is where an instruction starts.
    pub is_call: bool,
}

type Decoded = FxHashMap<u64, Option<Vec<Instruction>>>;

impl Binary<'_> {
    /// In another build, most addresses fall inside an instruction or on one that is no call.
    pub(crate) fn fits(&self, sampled: &[Sampled]) -> bool {
        self.fits_at(0, sampled, &mut Decoded::default())
    }

    fn fits_at(&self, bias: u64, sampled: &[Sampled], decoded: &mut Decoded) -> bool {
        let mut is_sound = |sampled: &Sampled| {
            let address = sampled.address.wrapping_sub(bias);
            let Some(symbol) = self.symbol_at(address) else {
                return self.is_stripped() && address < self.code_end();
            };
            let all = decoded.entry(symbol.start).or_insert_with(|| self.instructions(symbol));
            let Some(all) = all else { return true };
            let found = all.get(all.partition_point(|instruction| instruction.end() <= address));
            found.is_some_and(|found| {
                if sampled.is_call { found.is_call() } else { found.start == address }
            })
        };
        // Signals and broken chains leave a few odd addresses in any profile.
        sampled.iter().filter(|sampled| !is_sound(sampled)).nth(sampled.len() / 10).is_none()
    }
}
