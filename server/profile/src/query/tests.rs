use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::{Builder, Function, Site, Spot, TIME};

/// A profile under construction. File 0 is the project's; file 1 is a library's header.
#[derive(Default)]
struct Sketch {
    builder: Builder,
    ranks: Vec<RankValues>,
}

const OURS: u32 = 0;
const THEIRS: u32 = 1;

impl Sketch {
    fn function(&mut self, name: &str) -> u32 {
        self.builder.functions.intern(Function { name: name.into(), file: None, line: None })
    }

    fn at(&mut self, name: &str, file: u32, line: u32) -> Spot {
        let function = self.function(name);
        Spot { node: self.builder.node(function), site: Some(Site { file, line }) }
    }

    fn inlined(&mut self, into: Spot, name: &str, file: u32, line: u32) -> Spot {
        let function = self.function(name);
        Spot { node: self.builder.inlined_node(function, into), site: Some(Site { file, line }) }
    }

    fn rank(&mut self, rank: u32) -> &mut RankValues {
        while self.ranks.len() <= rank as usize {
            self.ranks.push(RankValues { rank: self.ranks.len() as u32, ..RankValues::default() });
        }
        &mut self.ranks[rank as usize]
    }

    fn spend(&mut self, rank: u32, spot: Spot, cost: f64) {
        let spot = self.builder.spots.intern(spot);
        self.rank(rank).costs.push((spot, cost));
    }

    fn call(&mut self, rank: u32, from: Spot, to: Spot, count: u64) {
        let call = self.builder.call(from, to.node);
        self.rank(rank).counts.push((call, count));
    }

    fn analyse(self) -> Analysis {
        Analysis::new(Arc::new(self.builder.finish("test", TIME, self.ranks)), &[true, false], None)
            .unwrap()
    }
}

fn line(analysis: &Analysis, line: u32) -> [f64; 3] {
    let costs = analysis.lines().iter().find(|row| row.site == Some((OURS, line))).unwrap().costs;
    [costs.self_cost, costs.own, costs.total]
}

fn total(analysis: &Analysis, name: &str) -> f64 {
    analysis
        .functions()
        .iter()
        .find(|row| analysis.profile.function_name(row.function) == name)
        .unwrap()
        .costs
        .total
}

#[test]
fn outside_code_counts_on_the_calling_line_but_its_callback_does_not() {
    let mut sketch = Sketch::default();
    let (main, compare) = (sketch.at("main", OURS, 5), sketch.at("compare", OURS, 9));
    let sort = sketch.inlined(main, "sort", THEIRS, 700);
    sketch.call(0, sort, compare, 10);
    [(main, 1.0), (sort, 2.0), (compare, 4.0)]
        .into_iter()
        .for_each(|(spot, cost)| sketch.spend(0, spot, cost));
    let analysis = sketch.analyse();
    assert_eq!(line(&analysis, 5), [1.0, 3.0, 7.0]);
    assert_eq!(line(&analysis, 9), [4.0, 4.0, 4.0]);
    assert_eq!(analysis.lines().len(), 2);
}

#[test]
fn each_rank_is_shared_out_by_its_own_calls() {
    let mut sketch = Sketch::default();
    let (read, solve, work) =
        (sketch.at("read", OURS, 1), sketch.at("solve", OURS, 2), sketch.at("work", OURS, 3));
    sketch.call(0, read, work, 1000);
    sketch.spend(0, work, 1.0);
    sketch.call(1, solve, work, 1);
    sketch.spend(1, work, 9.0);
    let analysis = sketch.analyse();
    assert_eq!((total(&analysis, "read"), total(&analysis, "solve")), (1.0, 9.0));
    assert_eq!(
        analysis.lines()[0].spread,
        Some(Spread { min: 1.0, mean: 5.0, max: 9.0, max_rank: 1 })
    );
}

#[test]
fn a_helper_inlined_twice_on_one_path_counts_once() {
    let mut sketch = Sketch::default();
    let (outer, inner) = (sketch.at("outer", OURS, 1), sketch.at("inner", OURS, 2));
    let (first, second) =
        (sketch.inlined(outer, "each", OURS, 8), sketch.inlined(inner, "each", OURS, 8));
    sketch.call(0, first, inner, 3);
    sketch.spend(0, first, 1.0);
    sketch.spend(0, second, 2.0);
    let analysis = sketch.analyse();
    assert_eq!(total(&analysis, "each"), 3.0);
    assert_eq!(line(&analysis, 8), [3.0, 3.0, 3.0]);
}

#[test]
fn a_cycle_is_opened_where_most_calls_enter() {
    let mut sketch = Sketch::default();
    let [rare, usual, a, b] = [("rare", 1), ("usual", 2), ("a", 3), ("b", 4)]
        .map(|(name, line)| sketch.at(name, OURS, line));
    [(rare, a, 1), (usual, b, 99), (a, b, 50), (b, a, 99)]
        .into_iter()
        .for_each(|(from, to, count)| sketch.call(0, from, to, count));
    sketch.spend(0, a, 100.0);
    let analysis = sketch.analyse();
    assert_eq!((total(&analysis, "rare"), total(&analysis, "usual")), (1.0, 99.0));
}

fn self_below(analysis: &Analysis, node: &TreeNode) -> f64 {
    node.costs.self_cost
        + analysis.children(node).iter().map(|child| self_below(analysis, child)).sum::<f64>()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_view_gains_or_loses_cost(
        places in prop::collection::vec((0..5u8, 0..2u32, 1..5u32, prop::option::of(0..5u8)), 1..10),
        calls in prop::collection::vec((0..3u32, any::<prop::sample::Index>(), 0..5u8, 1..50u64), 0..14),
        costs in prop::collection::vec((0..3u32, any::<prop::sample::Index>(), 1..100u32), 1..14),
    ) {
        let mut sketch = Sketch::default();
        let spots: Vec<Spot> = places.into_iter().map(|(function, file, line, inlined)| {
            let spot = sketch.at(&function.to_string(), file, line);
            inlined.map_or(spot, |inlined| sketch.inlined(spot, &inlined.to_string(), 1 - file, line))
        }).collect();
        for (rank, from, callee, count) in calls {
            let callee = sketch.at(&callee.to_string(), OURS, 1);
            sketch.call(rank, *from.get(&spots), callee, count);
        }
        costs.iter().for_each(|(rank, spot, cost)| sketch.spend(*rank, *spot.get(&spots), f64::from(*cost)));
        let spent: f64 = costs.iter().map(|cost| f64::from(cost.2)).sum();

        let analysis = sketch.analyse();
        let roots = analysis.roots(Direction::TopDown);
        for sum in [
            analysis.total(),
            analysis.lines().iter().map(|row| row.costs.own).sum(),
            analysis.functions().iter().map(|row| row.costs.self_cost).sum(),
            roots.iter().map(|root| root.costs.total).sum(),
            roots.iter().map(|root| self_below(&analysis, root)).sum(),
            analysis.roots(Direction::BottomUp).iter().map(|root| root.costs.self_cost).sum(),
        ] {
            prop_assert!((sum - spent).abs() < 1e-6, "{sum} of {spent}");
        }
        let totals = analysis.lines().iter().map(|row| row.costs).chain(analysis.functions().iter().map(|row| row.costs));
        for costs in totals {
            prop_assert!(costs.total <= spent + 1e-6, "{costs:?} of {spent}");
        }
    }
}
