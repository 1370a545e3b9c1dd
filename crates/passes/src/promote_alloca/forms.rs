//! Chooses among the [forms](Form) that an array can take in registers.

use super::costs::{AccessProfile, Rates};
use super::layout::{Form, RegisterLayout};
use crate::decision::Obstacle;

/// A small plain array keeps its vector, which the optimiser knows best, unless another form saves this
/// many instructions and this share of its price.
const MIN_GAIN: f64 = 64.0;
const MIN_GAIN_SHARE: f64 = 0.15;

/// A layout and its price.
type Priced<'m> = (RegisterLayout<'m>, f64);

/// Says whether the function has the registers for a layout, which saves so much against scratch.
type Fits<'a> = &'a mut dyn FnMut(&RegisterLayout, f64) -> Result<(), Obstacle>;

pub(super) struct Forms<'a, 'm> {
    /// The array in one vector, where one will do.
    pub layout: RegisterLayout<'m>,
    pub profile: &'a AccessProfile,
    pub rates: Rates,
}

impl<'m> Forms<'_, 'm> {
    /// The cheapest that fits. One that beats scratch must also do so with `short` loops.
    pub fn cheapest(&self, short: &AccessProfile, fits: Fits) -> Result<Priced<'m>, Obstacle> {
        let mut refusals = Vec::new();
        for (layout, price) in self.by_price() {
            let gain = self.gain(price);
            let may_lose = self.rates.in_registers(short, &layout) > self.rates.in_scratch(short);
            match fits(&layout, gain) {
                Ok(()) if gain > 0.0 && may_lose => {
                    refusals.push((0, Obstacle::CostsMoreInShortLoops))
                }
                Ok(()) => return Ok((layout, price)),
                Err(obstacle) => refusals.push((footprint(&layout, self.profile), obstacle)),
            }
        }
        // The layout that came nearest says most.
        Err(refusals.into_iter().min_by_key(|it| it.0).expect("there is a layout").1)
    }

    /// The cheapest that fits, or else the smallest.
    pub fn for_pin(&self, fits: Fits) -> Priced<'m> {
        let all = self.by_price();
        let fitting = all.iter().find(|(layout, price)| fits(layout, self.gain(*price)).is_ok());
        let smallest = all.iter().min_by_key(|(layout, _)| footprint(layout, self.profile));
        fitting.or(smallest).expect("there is a layout").clone()
    }

    /// The cheapest that fits, or else one that takes no more work or registers than LLVM's vector.
    pub fn for_small_array(&self, fits: Fits) -> Priced<'m> {
        let in_columns = self.vector_or_better(fits);
        // LLVM's vector has no columns, so it can be long enough for indexed moves where they are not.
        let may_gain = in_columns.0.selects_rows() && !self.profile.has_divergent_index();
        let flat = self.layout.in_one_column().in_form(Form::Vector).filter(|_| may_gain);
        let flat = flat.map(|layout| Forms { layout, ..*self }.vector_or_better(fits));
        flat.filter(|flat| flat.1 < in_columns.1).unwrap_or(in_columns)
    }

    fn vector_or_better(&self, fits: Fits) -> Priced<'m> {
        let is_divergent = self.profile.has_divergent_index();
        // At a divergent index the back end may copy an unpadded vector to the stack.
        let unpadded = self.layout.in_form(Form::UnpaddedVector).filter(|_| !is_divergent);
        let unpadded = unpadded.map(|layout| self.priced(layout));
        let (vector, limit) = self.priced(self.layout.clone());
        let mut all = self.by_price();
        let allows_scalars = (is_divergent && !vector.is_tiny) || vector.selects_rows();
        let is_padded = vector.padded_registers() > vector.registers;
        // A divergent write copies LLVM's unpadded vector to the stack, and any selects cost less.
        let is_stacked = is_padded && self.profile.has_divergent_write();
        all.retain(|(layout, price)| {
            let is_allowed = allows_scalars || layout.vector_registers() > 0;
            layout.form == vector.form || ((*price <= limit || is_stacked) && is_allowed)
        });
        let min_gain = MIN_GAIN.max(limit * MIN_GAIN_SHARE);
        let wastes_selects = if is_divergent { is_padded } else { vector.selects_rows() };
        if !wastes_selects && all.iter().all(|(_, price)| limit - price < min_gain) {
            if !is_padded {
                return (vector, limit);
            }
            all.sort_by_key(|(layout, _)| layout.form != vector.form);
        }
        if self.profile.is_written_apart {
            // Padding would be copied with the rest.
            all.retain(|(layout, _)| {
                unpadded.is_none() || layout.vector_registers() <= layout.registers
            });
        }
        let fitting = all.iter().find(|(layout, price)| fits(layout, self.gain(*price)).is_ok());
        let compact = all.iter().find(|(layout, _)| layout.padded_registers() == layout.registers);
        fitting.or(compact).cloned().or(unpadded).unwrap_or((vector, limit))
    }

    fn by_price(&self) -> Vec<Priced<'m>> {
        let mut all: Vec<_> =
            self.layout.with_alternatives().into_iter().map(|it| self.priced(it)).collect();
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        all
    }

    fn priced(&self, layout: RegisterLayout<'m>) -> Priced<'m> {
        let price = self.rates.in_registers(self.profile, &layout);
        (layout, price)
    }

    fn gain(&self, price: f64) -> f64 {
        self.rates.in_scratch(self.profile) - price
    }
}

/// The registers that a layout takes at the busiest point.
pub(super) fn footprint(layout: &RegisterLayout, profile: &AccessProfile) -> u64 {
    // Selects make a new vector beside the old one.
    let is_copied =
        profile.copies(layout) || profile.has_remainder_loop || profile.has_divergent_write();
    let beside = match layout.vector_registers() {
        registers if is_copied => registers,
        // Some of the sources die as the vectors fill. The share was read from LLVM 22's code.
        registers if profile.stages(layout) => registers * 3 / 4,
        _ => 0,
    };
    layout.padded_registers() + beside
}
