//! Seeded random numbers whose values never change between releases.
//!
//! Stored games replay only as long as these functions give the same numbers. They therefore take
//! only raw output from ChaCha, and implement bounded draws and shuffling here. Test vectors pin
//! the results.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng as _, SeedableRng};
use sha2::{Digest, Sha256};

/// A stream of random numbers that is a pure function of its seed.
///
/// ```
/// use rungs::Rng;
///
/// assert_eq!(Rng::new(7).below(1000), Rng::new(7).below(1000));
/// ```
#[derive(Clone, Debug)]
pub struct Rng(ChaCha8Rng);

impl Rng {
    /// The stream of `seed`.
    pub fn new(seed: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    /// A uniform draw from `0..bound`, or 0 if that range is empty.
    pub fn below(&mut self, bound: u64) -> u64 {
        // Lemire's method: the high half of a 128-bit product is the draw.
        loop {
            let product = u128::from(self.0.next_u64()) * u128::from(bound);
            let low = product as u64;
            // Rejecting the lowest 2^64 mod `bound` remainders leaves every result equally likely.
            if low >= bound || low >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }

    /// One of `items`, or `None` if there are none.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len() as u64) as usize)
    }

    /// Puts `items` in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }

    /// True with probability `share`.
    pub(crate) fn chance(&mut self, share: f64) -> bool {
        const STEPS: u64 = 1 << 53;
        self.below(STEPS) < (share * STEPS as f64) as u64
    }
}

/// What a derived seed is for, so that two uses of one seed never share draws.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Pair = 1,
    Seat = 2,
    Move = 3,
    RandomMove = 4,
    Level = 5,
    Book = 6,
    Zobrist = 7,
    Search = 8,
    Noise = 9,
    Review = 10,
    Finish = 20,
}

/// Masks the seeds that users see to 48 bits, which JSON readers and spreadsheets hold exactly.
pub(crate) const SEED_MASK: u64 = (1 << 48) - 1;

/// The SplitMix64 step: a bijection that spreads each input bit over the output.
const fn mix(value: u64) -> u64 {
    let z = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// The `index`-th seed that `seed` gives for `purpose`.
pub(crate) const fn derive(seed: u64, purpose: Purpose, index: u64) -> u64 {
    mix(mix(mix(seed) ^ purpose as u64) ^ index)
}

/// The number strictly between 0 and 1 that the high 52 bits of `seed` stand for.
pub(crate) fn uniform(seed: u64) -> f64 {
    ((seed >> 12) as f64 + 0.5) / (1u64 << 52) as f64
}

/// A 64-bit digest of a list of texts. Splitting the same characters differently changes it.
pub(crate) fn fingerprint<'a>(texts: impl IntoIterator<Item = &'a str>) -> u64 {
    let mut hasher = Sha256::new();
    for text in texts {
        hasher.update((text.len() as u64).to_le_bytes());
        hasher.update(text);
    }
    let digest = hasher.finalize();
    u64::from_be_bytes(std::array::from_fn(|index| digest[index]))
}

/// The seed of one pair. It depends on no other pairing, so adding a rung changes no other games.
pub(crate) fn pair_seed(run_seed: u64, names: [&str; 2], index: u64) -> u64 {
    derive(mix(run_seed) ^ fingerprint(names), Purpose::Pair, index) & SEED_MASK
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sources_match_their_published_vectors() {
        // The first keystream bytes of ChaCha8 under an all-zero key and nonce.
        let keystream = [0x3e, 0x00, 0xef, 0x2f, 0x89, 0x5f, 0x40, 0xd6];
        assert_eq!(Rng::new(0).0.next_u64(), u64::from_le_bytes(keystream));
        // The first output of SplitMix64 from state 0.
        assert_eq!(mix(0), 0xe220_a839_7b1d_cdaf);
    }

    #[test]
    fn draws_never_change() {
        let mut rng = Rng::new(1);
        assert_eq!(
            [6, 1000, u64::MAX].map(|bound| rng.below(bound)),
            [2, 294, 14_725_191_807_199_933_457]
        );
        let mut items = [0, 1, 2, 3, 4, 5, 6, 7];
        rng.shuffle(&mut items);
        assert_eq!(items, [2, 6, 1, 4, 3, 0, 5, 7]);
        assert_eq!(pair_seed(1, ["b", "a"], 0), 139_954_221_703_091);
    }

    #[test]
    fn every_order_of_three_is_equally_likely() {
        let mut rng = Rng::new(2);
        let mut counts = std::collections::BTreeMap::new();
        for _ in 0..60_000 {
            let mut items = [0, 1, 2];
            rng.shuffle(&mut items);
            *counts.entry(items).or_insert(0) += 1;
        }
        assert_eq!(counts.len(), 6);
        assert!(counts.values().all(|count| (9_600..10_400).contains(count)), "{counts:?}");
    }

    #[test]
    fn the_boundary_between_names_affects_the_seed() {
        assert_ne!(pair_seed(1, ["ab", "c"], 0), pair_seed(1, ["a", "bc"], 0));
    }

    #[test]
    fn picking_from_an_empty_slice_gives_none() {
        assert_eq!(Rng::new(1).pick::<u8>(&[]), None);
    }
}
