//! The costs on AMD's GPUs: any home beats scratch, and none is worth a wave.

use super::{Costs, FEW_ROWS, Layout, Limits, Loss, Obstacle, PrivateArray, Slices};

pub(super) struct FullOccupancy(pub Limits);

impl<'m> Costs<'m> for FullOccupancy {
    fn prefers_registers(&self, _: &PrivateArray<'m>, layout: &Layout<'m>) -> bool {
        layout.rows <= FEW_ROWS
    }

    fn allow_registers(
        &self,
        _: &PrivateArray<'m>,
        layout: &Layout<'m>,
        in_use: u64,
        lds_bytes: u64,
    ) -> Result<(), Obstacle> {
        let needed = in_use + layout.padded_registers();
        let available = self.0.registers_at_full_occupancy(lds_bytes);
        if needed > available {
            return Err(Obstacle::RegistersCostWaves { needed, available });
        }
        Ok(())
    }

    fn allow_lds(&self, _: &PrivateArray<'m>, slices: &Slices) -> Result<Option<Loss>, Obstacle> {
        let [before, after] = slices.frame_bytes.map(|bytes| self.0.waves_with_lds(bytes));
        if after < before {
            return Err(Obstacle::LdsCostsWaves { needed: slices.bytes(), before, after });
        }
        Ok(None)
    }
}
