//! Carries out a region's plan: makes the functions that the work-group function calls for it.

use lanefold_abi::Variant;
use lanefold_llvm::Function;

use crate::analysis::{Order, Tile};
use crate::frame::Frame;
use crate::plan::{Plan, Version};
use crate::vectorise::vectorise;
use crate::waiting::Suspension;

pub struct Body<'m> {
    pub(super) execution: Execution<'m>,
    /// If its work-items may have to wait for one another.
    pub(super) suspension: Option<Suspension<'m>>,
    /// The suspension's continuation for a whole sub-group, if it needs one.
    pub(super) vector_continuation: Option<Function<'m>>,
}

/// A [`Plan`], with a function in place of each version.
pub(super) enum Execution<'m> {
    Once,
    Scalar,
    Vector { fast: Vectorised<'m>, general: Option<Vectorised<'m>>, goes_down: bool },
}

#[derive(Clone, Copy)]
pub(super) struct Vectorised<'m> {
    pub tile: Tile,
    pub function: Function<'m>,
}

impl<'m> Body<'m> {
    /// Suspended work-items get room in the frame.
    pub fn of(
        order: &Order<'m>,
        plan: &Plan<'_, 'm>,
        variant: &Variant,
        frame: &mut Frame,
    ) -> Self {
        let Plan::Vector { fast, general, goes_down } = plan else {
            let suspension = Suspension::plan(order, &[], variant.items(), frame);
            suspension.iter().for_each(Suspension::add_scalar_exits);
            let execution = if let Plan::Once = plan { Execution::Once } else { Execution::Scalar };
            return Body { execution, suspension, vector_continuation: None };
        };
        let versions: Vec<_> = [fast].into_iter().chain(general).map(|it| &it.divergence).collect();
        let suspension = Suspension::plan(order, &versions, variant.items(), frame);
        let make = |version: &Version<'_, 'm>| Vectorised {
            tile: version.tile,
            function: vectorise(version, suspension.as_ref()),
        };
        let (fast_code, general) = (make(fast), general.as_deref().map(make));
        let vector_continuation = suspension.as_ref().filter(|it| it.needs_lockstep).map(|it| {
            vectorise(&Version::general(&Order::of(it.continuation), fast.tile, fast.cpu), None)
        });
        let execution = Execution::Vector { fast: fast_code, general, goes_down: *goes_down };
        Body { execution, suspension, vector_continuation }
    }
}
