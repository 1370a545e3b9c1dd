//! The homes that could take one array, each with its price, and the choice among them.

use super::layout::RegisterLayout;
use super::lds::Slices;
use super::original::Original;
use super::table::ConstantTable;
use crate::decision::{Choice, HomeKind, Loss, Obstacle, PricedHome, Reason};

/// How to give an array a home.
pub(super) enum Placement<'m> {
    Scratch,
    Registers(RegisterLayout<'m>),
    ConstantTable(ConstantTable<'m>),
    Original(Original<'m>),
    Lds(Slices, Option<Loss>),
}

#[derive(Default)]
pub(super) struct Candidates<'m> {
    /// Of two at one price, the earlier is taken.
    priced: Vec<(PricedHome, Placement<'m>)>,
    refused: Vec<(HomeKind, Obstacle)>,
}

impl<'m> Candidates<'m> {
    /// Adds a home with its price, or with what keeps the array out of it.
    pub fn add(&mut self, kind: HomeKind, candidate: Result<(Placement<'m>, f64), Obstacle>) {
        match candidate {
            Ok((plan, price)) => {
                self.priced.push((PricedHome { kind, price: price.round() as u64 }, plan))
            }
            Err(obstacle) => self.refused.push((kind, obstacle)),
        }
    }

    /// Takes the cheapest home that the first rule to allow any allows, or else the cheapest of all.
    pub fn choose(&self, rules: &[(Reason, &dyn Fn(HomeKind) -> bool)]) -> Choice {
        let scratch =
            self.cheapest(&|kind| kind == HomeKind::Scratch).expect("scratch takes any array");
        let cheapest = self.cheapest(&|_| true).unwrap_or(scratch);
        let ruled =
            rules.iter().find_map(|&(reason, allows)| Some((reason, self.cheapest(allows)?)));
        let (reason, chosen) = match ruled {
            Some((reason, home)) if reason == Reason::Pin || home.price > cheapest.price => {
                (reason, home)
            }
            Some((_, home)) => (Reason::Price, home),
            None => (Reason::Price, cheapest),
        };
        let next_best = self.cheapest(&|kind| kind != chosen.kind);
        Choice { chosen, next_best, in_scratch: scratch.price, reason }
    }

    /// What keeps the array out of a home that was not chosen, unless a rule does.
    pub fn obstacle(&self, kind: HomeKind, choice: &Choice) -> Option<Obstacle> {
        let refusal = self.refused.iter().find(|it| it.0 == kind).map(|it| it.1);
        let (price, chosen) =
            (self.cheapest(&|it| it == kind).map(|it| it.price), choice.chosen.price);
        let is_dearer = |&price: &u64| kind != choice.chosen.kind && price >= chosen;
        refusal.or(price.filter(is_dearer).map(|price| Obstacle::CostsMore { price, chosen }))
    }

    pub fn into_plan(self, choice: &Choice) -> Placement<'m> {
        let candidate = self.priced.into_iter().find(|(home, _)| *home == choice.chosen);
        candidate.expect("the choice is among the candidates").1
    }

    fn cheapest(&self, allows: &dyn Fn(HomeKind) -> bool) -> Option<PricedHome> {
        let homes = self.priced.iter().map(|&(home, _)| home);
        homes.filter(|home| allows(home.kind)).min_by_key(|home| home.price)
    }
}
