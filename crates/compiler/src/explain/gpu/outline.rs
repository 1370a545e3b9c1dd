//! What each kernel of a module reaches, in a form that outlives the module.

use std::collections::BTreeSet;
use std::rc::Rc;

use lanefold_ir::{GpuIntrinsic, space};
use lanefold_llvm::{Function, Inst, Location, Module, Opcode, Value};
use lanefold_passes::Processor;
use lanefold_passes::analysis::frame::Item;
use lanefold_passes::analysis::launch_bounds::LaunchBounds;
use lanefold_passes::analysis::local::{LocalNeeds, Storage};
use lanefold_passes::analysis::reach::Reach;
use lanefold_passes::analysis::references::symbols_in;
use lanefold_passes::decision::{FrameVariable, PrivateVariable};

#[derive(Default)]
pub struct Outline {
    pub kernels: Vec<KernelOutline>,
}

pub struct KernelOutline {
    pub itself: Rc<FunctionOutline>,
    /// The other functions that it reaches, in the module's order.
    pub callees: Vec<Rc<FunctionOutline>>,
    /// The processor as it runs this kernel.
    pub processor: Processor,
    /// The least and the most of `amdgpu-waves-per-eu`, if it states both.
    pub requested_waves: Option<(u64, u64)>,
    /// The symbols of all the LDS variables in its module.
    pub module_lds: Rc<BTreeSet<String>>,
    /// Those that it needs and that came with an address.
    pub placed_lds: Vec<FrameVariable>,
    /// The others that it needs, by symbol, each with its room unless it is dynamic.
    pub unplaced_lds: Vec<(String, Option<Item>)>,
    /// The names of its parameters that point to LDS.
    pub local_parameters: Vec<String>,
    pub bounds: LaunchBounds,
}

pub struct FunctionOutline {
    pub symbol: String,
    pub location: Option<Location>,
    pub is_defined: bool,
    /// Whether it stands for a built-in function that the author called.
    pub is_builtin: bool,
    /// Its private arrays, structs and unions.
    pub arrays: Vec<PrivateVariable>,
    /// The symbols of the LDS variables that it names.
    pub lds: BTreeSet<String>,
}

impl Outline {
    pub fn of(module: &Module, processor: &Processor) -> Outline {
        let reach = Reach::of(module);
        let needs = LocalNeeds::of(module, &reach);
        let module_lds = Rc::new(needs.locals.iter().map(|it| it.variable.name()).collect());
        let outline = |function| (function, Rc::new(FunctionOutline::of(function)));
        let functions: Vec<_> = module.functions().into_iter().map(outline).collect();

        let mut kernels = Vec::new();
        let is_kernel = |it: &Function| it.is_kernel() && !it.is_declaration();
        for (kernel, itself) in functions.iter().filter(|(it, _)| is_kernel(it)) {
            let reached = reach.beyond([*kernel]);
            let callees =
                functions.iter().filter(|(it, _)| it != kernel && reached.contains(&it.global()));
            let placed = needs.needed_by(*kernel).filter_map(|local| {
                let range = Some(local.placed_range()?).filter(|range| !range.is_empty());
                Some(FrameVariable { name: local.variable.name(), range })
            });
            let unplaced = needs.needed_by(*kernel).filter(|local| local.placed_range().is_none());
            let unplaced = unplaced.map(|it| {
                (it.variable.name(), (it.storage != Storage::Dynamic).then_some(it.item))
            });
            let is_local = |it: &Value| it.ty().address_space() == Some(space::LOCAL);
            let local_parameters = kernel.params().into_iter().filter(is_local);
            kernels.push(KernelOutline {
                itself: Rc::clone(itself),
                callees: callees.map(|(_, outline)| Rc::clone(outline)).collect(),
                processor: processor.running(*kernel),
                requested_waves: requested_waves(*kernel),
                module_lds: Rc::clone(&module_lds),
                placed_lds: placed.collect(),
                unplaced_lds: unplaced.collect(),
                local_parameters: local_parameters.map(|it| it.name()).collect(),
                bounds: LaunchBounds::of(*kernel),
            });
        }
        Outline { kernels }
    }

    pub fn kernel(&self, symbol: &str) -> Option<&KernelOutline> {
        self.kernels.iter().find(|kernel| kernel.itself.symbol == symbol)
    }
}

impl KernelOutline {
    /// The kernel, and then its callees.
    pub fn functions(&self) -> impl Iterator<Item = &FunctionOutline> {
        [&self.itself].into_iter().chain(&self.callees).map(Rc::as_ref)
    }

    pub fn function(&self, symbol: &str) -> Option<&FunctionOutline> {
        self.functions().find(|function| function.symbol == symbol)
    }
}

impl FunctionOutline {
    fn of(function: Function) -> FunctionOutline {
        let insts = function.insts();
        let is_array =
            |it: &Inst| it.opcode() == Opcode::Alloca && it.allocated_type().is_aggregate();
        // Special registers stand for variables, such as `threadIdx`.
        let is_builtin = match GpuIntrinsic::of(function) {
            Some(family) => family != GpuIntrinsic::SpecialRegister,
            None => function.is_declaration() && function.intrinsic_name().is_none(),
        };
        let symbols = insts.iter().flat_map(|inst| symbols_in(inst.value()));
        let lds = symbols.filter(|it| it.address_space() == space::LOCAL).map(|it| it.name());
        FunctionOutline {
            symbol: function.name(),
            location: function.location(),
            is_defined: !function.is_declaration(),
            is_builtin,
            arrays: insts.iter().copied().filter(is_array).map(PrivateVariable::of).collect(),
            lds: lds.collect(),
        }
    }
}

fn requested_waves(kernel: Function) -> Option<(u64, u64)> {
    let text = kernel.attributes().text("amdgpu-waves-per-eu")?;
    let (least, most) = text.split_once(',')?;
    Some((least.trim().parse().ok()?, most.trim().parse().ok()?))
}
