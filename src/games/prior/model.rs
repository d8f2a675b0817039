//! The log-linear model behind a fitted prior: its features, and its weights.

use crate::search::Move;

/// What a weight of 1 adds to the logarithm of a prior. Weights are whole numbers, so their sums are
/// the same on every platform.
pub const WEIGHT_UNIT: f64 = 0.01;

/// A move's entry in one table of weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Feature {
    /// The table's name.
    pub table: &'static str,
    /// How many weights the table has.
    pub size: usize,
    /// Which of them is the move's.
    pub index: usize,
}

/// One of a fixed number of cases, such as which of the six pieces moves.
#[derive(Clone, Copy)]
pub struct Category {
    index: usize,
    count: usize,
}

impl Category {
    /// Case `index` of `count`. The last case stands for all higher ones too.
    #[inline(always)]
    pub fn new(index: usize, count: usize) -> Self {
        Self { index: index.min(count - 1), count }
    }

    #[inline(always)]
    pub fn flag(is_set: bool) -> Self {
        Self { index: is_set.into(), count: 2 }
    }

    /// The combination of two categories, with a case for each pair of theirs.
    #[inline(always)]
    pub fn and(self, other: Self) -> Self {
        Self { index: self.index * other.count + other.index, count: self.count * other.count }
    }

    /// The category with one more case, which takes every move for which `applies` is false.
    #[inline(always)]
    pub fn only_if(self, applies: bool) -> Self {
        Self { index: usize::from(applies) * (self.index + 1), count: self.count + 1 }
    }
}

/// Takes a move's case in each table of a model.
pub trait Tables {
    fn add(&mut self, table: &'static str, category: Category);
}

impl Tables for Vec<Feature> {
    fn add(&mut self, table: &'static str, Category { index, count }: Category) {
        self.push(Feature { table, size: count, index });
    }
}

/// A position, as a model sees it.
pub trait MoveFeatures {
    /// Adds a legal move's case to each table. Every move adds to the same tables in the same order.
    fn describe(&self, mv: Move, tables: &mut impl Tables);

    fn features(&self, mv: Move) -> Vec<Feature> {
        let mut features = Vec::with_capacity(32);
        self.describe(mv, &mut features);
        features
    }
}

/// The tables of a model, one after another.
pub struct Weights(Vec<i16>);

impl Weights {
    /// Reads a file that `examples/fit_prior.rs` wrote: whole numbers, and comments after `#`.
    pub fn read(text: &str) -> Self {
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        let words = lines.flat_map(str::split_ascii_whitespace);
        Self(words.map(|word| word.parse().expect("a built-in weight is a number")).collect())
    }

    /// The logarithm of the prior of a legal move, give or take a constant.
    #[inline]
    pub fn log_prior(&self, position: &impl MoveFeatures, mv: Move) -> f64 {
        let mut sum = Sum { weights: &self.0, table_start: 0, total: 0 };
        position.describe(mv, &mut sum);
        f64::from(sum.total) * WEIGHT_UNIT
    }

    /// Whether there is a weight for each entry of the tables of these `features`, and no other.
    #[cfg(test)]
    pub fn fit_tables_of(&self, features: &[Feature]) -> bool {
        self.0.len() == features.iter().map(|feature| feature.size).sum::<usize>()
    }
}

/// Adds up the weights of one move.
struct Sum<'a> {
    weights: &'a [i16],
    /// Where the next table starts among the weights.
    table_start: usize,
    total: i32,
}

impl Tables for Sum<'_> {
    #[inline(always)]
    fn add(&mut self, _: &'static str, category: Category) {
        // A weight is missing only between a change to the tables and their next fit.
        let weight = self.weights.get(self.table_start + category.index);
        self.total += weight.map_or(0, |&weight| i32::from(weight));
        self.table_start += category.count;
    }
}
