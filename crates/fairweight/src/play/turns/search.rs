//! The player `mcts(N)`: information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012).
//!
//! The tree holds actions and no states. Each simulation starts from a fresh deal and rolls fresh
//! dice, so one tree serves for chance, hidden information and any number of seats. Each seat
//! plays for its own share of the win.

use fairweight_core::Rng;

use super::rules::{Checked, Ruled, Rules, split_the_win};

/// The weight of exploration in UCB1, for rewards from 0 to 1.
const EXPLORATION: f64 = 0.7;
/// The most random moves in one roll-out. One that is cut short is judged by the scores so far.
const LONGEST_ROLL_OUT: u32 = 1_000;
/// While no roll-out reaches the end, each move halves their length, down to this.
const SHORTEST_ROLL_OUT: u32 = 15;
/// A tree with this many edges stops growing, which bounds its memory.
const MOST_EDGES: usize = 4_000_000;
/// The root is no edge's child, so its index marks a leaf.
const ROOT: usize = 0;

struct Edge<A> {
    action: A,
    /// Chance may give the turn at one node to different seats.
    seat: usize,
    child: usize,
    /// How often the action was legal when its node was reached.
    offers: u32,
    visits: u32,
    wins: f64,
    mean: f64,
    /// One over the root of `visits`.
    doubt: f64,
}

/// One seat's search. It keeps its memory from move to move, but none of its findings.
pub(super) struct Search<A> {
    nodes: Vec<Vec<Edge<A>>>,
    nodes_used: usize,
    edges_used: usize,
    /// The node and edge of each step of this simulation.
    path: Vec<(usize, usize)>,
    actions: Vec<A>,
    untried: Vec<usize>,
    shares: Vec<f64>,
    /// The exploration term for each number of offers, as logarithms are slow.
    urges: Vec<f64>,
    roll_out: u32,
}

impl<A: Clone + PartialEq> Search<A> {
    pub fn new() -> Self {
        Self {
            nodes: Vec::new(),
            nodes_used: 0,
            edges_used: 0,
            path: Vec::new(),
            actions: Vec::new(),
            untried: Vec::new(),
            shares: Vec::new(),
            urges: vec![0.0],
            roll_out: LONGEST_ROLL_OUT,
        }
    }

    pub fn new_game(&mut self) {
        self.roll_out = LONGEST_ROLL_OUT;
    }

    /// An index into `actions`.
    pub fn choose<R: Rules<Action = A>>(
        &mut self,
        game: &Checked<'_, R>,
        state: &R::State,
        seat: usize,
        actions: &[A],
        simulations: u32,
        rng: &mut Rng,
    ) -> Ruled<usize> {
        let known = self.urges.len() as u32;
        self.urges.extend((known..=simulations).map(|offers| EXPLORATION * libm::log(offers.into()).sqrt()));
        (self.nodes_used, self.edges_used) = (0, 0);
        self.add_node();
        let mut any_ended = false;
        for _ in 0..simulations {
            // A new generator, and not just new draws: `Rng::fork` would repeat itself otherwise.
            let mut dice = Rng::new(rng.bits());
            let mut guess = game.imagine(state, seat, &mut dice)?;
            self.actions.clear();
            self.actions.extend_from_slice(actions);
            any_ended |= self.simulate(game, &mut guess, seat, &mut dice, rng)?;
            game.scores(&guess, &mut self.shares)?;
            self.learn();
        }
        self.roll_out = if any_ended { LONGEST_ROLL_OUT } else { SHORTEST_ROLL_OUT.max(self.roll_out / 2) };
        Ok(self.most_visited(rng))
    }

    /// Follows the tree as far as it goes, and then plays at random. True if the game ended.
    fn simulate<R: Rules<Action = A>>(
        &mut self,
        game: &Checked<'_, R>,
        state: &mut R::State,
        mut seat: usize,
        dice: &mut Rng,
        rng: &mut Rng,
    ) -> Ruled<bool> {
        self.path.clear();
        let mut node = Some(ROOT);
        while let Some(here) = node {
            let edge = self.select(here, seat, rng);
            self.path.push((here, edge));
            game.try_out(state, &self.nodes[here][edge].action, dice)?;
            let Some(next) = game.turn(state, &mut self.actions)? else { return Ok(true) };
            (seat, node) = (next, self.child(here, edge));
        }
        for _ in 0..self.roll_out {
            game.try_out(state, rng.pick(&self.actions), dice)?;
            if game.turn(state, &mut self.actions)?.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The edge to follow among the legal actions: an untried one, or else the best by UCB1.
    #[inline]
    fn select(&mut self, node: usize, seat: usize, rng: &mut Rng) -> usize {
        let edges = &mut self.nodes[node];
        let known = edges.len();
        let (mut best, mut best_worth, mut next) = (0, f64::NEG_INFINITY, 0);
        self.untried.clear();
        for action in &self.actions {
            // Games mostly list their actions in the same order, so the first place tried is right.
            let is_it = |at: &usize| edges[*at].seat == seat && edges[*at].action == *action;
            let found = Some(next).filter(|at| *at < known && is_it(at)).or_else(|| (0..known).find(is_it));
            let at = found.unwrap_or_else(|| {
                let action = action.clone();
                edges.push(Edge { action, seat, child: ROOT, offers: 0, visits: 0, wins: 0.0, mean: 0.0, doubt: 0.0 });
                edges.len() - 1
            });
            next = at + 1;
            let edge = &mut edges[at];
            edge.offers += 1;
            if edge.visits == 0 {
                self.untried.push(at);
                continue;
            }
            // An action that is listed twice is offered twice.
            let worth = edge.mean + edge.doubt * self.urges[(edge.offers as usize).min(self.urges.len() - 1)];
            if worth > best_worth {
                (best, best_worth) = (at, worth);
            }
        }
        self.edges_used += edges.len() - known;
        if self.untried.is_empty() { best } else { *rng.pick(&self.untried) }
    }

    /// The node below an edge, which is made on the edge's second visit.
    #[inline]
    fn child(&mut self, node: usize, edge: usize) -> Option<usize> {
        let Edge { child, visits, .. } = self.nodes[node][edge];
        if child != ROOT {
            return Some(child);
        }
        (visits > 0 && self.edges_used < MOST_EDGES).then(|| {
            let child = self.add_node();
            self.nodes[node][edge].child = child;
            child
        })
    }

    fn add_node(&mut self) -> usize {
        match self.nodes.get_mut(self.nodes_used) {
            Some(edges) => edges.clear(),
            None => self.nodes.push(Vec::new()),
        }
        self.nodes_used += 1;
        self.nodes_used - 1
    }

    #[inline]
    fn learn(&mut self) {
        split_the_win(&mut self.shares);
        for &(node, edge) in &self.path {
            let edge = &mut self.nodes[node][edge];
            edge.visits += 1;
            edge.wins += self.shares[edge.seat];
            let weight = 1.0 / f64::from(edge.visits);
            (edge.mean, edge.doubt) = (edge.wins * weight, weight.sqrt());
        }
    }

    /// The root's edges are in the order of the real actions. Ties go to the more wins, then by lot.
    fn most_visited(&mut self, rng: &mut Rng) -> usize {
        let edges = &self.nodes[ROOT];
        let merit = |at: usize| (edges[at].visits, edges[at].wins);
        let best = (0..edges.len()).map(merit).fold((0, 0.0), |best, next| if next > best { next } else { best });
        self.untried.clear();
        self.untried.extend((0..edges.len()).filter(|at| merit(*at) == best));
        *rng.pick(&self.untried)
    }
}
