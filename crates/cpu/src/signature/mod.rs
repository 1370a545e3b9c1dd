//! Reads what a kernel takes, and lays its arguments out for the work-group function.

mod contiguity;
mod copies;
mod grouping;
mod loop_bounds;
mod param_types;

use lanefold_abi::group::runtime::WAIT_FOR_GRID;
use lanefold_abi::limits::GROUP_ITEMS;
use lanefold_abi::{Access, Member, Param, ParamKind, Shape, Signature};
use lanefold_ir::names::metadata;
use lanefold_ir::space::LOCAL;
use lanefold_llvm::{Function, Type, TypeKind, Value};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::frame::lay_out;
use lanefold_passes::analysis::launch_bounds::LaunchBounds;
use lanefold_passes::analysis::local::{Local, Storage};
use lanefold_passes::analysis::references::closure;

use self::grouping::has_warps;
use self::param_types::{accessed_type, element_from_ir, element_from_source};
use crate::frame::DYNAMIC_LOCAL_BYTES;
use crate::sub_groups;

pub use self::param_types::members_of;

/// Reads a kernel's parameters and the metadata that clang attaches.
pub fn signature_of(kernel: Function) -> Result<Signature, Diagnostic> {
    let mut end = 0;
    let mut params = Vec::new();
    let bounds = loop_bounds::among_params(kernel);
    for (index, param) in kernel.params().into_iter().enumerate() {
        let mut param = Param { bounds_loop: bounds[index], ..describe(kernel, index, param) };
        param.offset = usize::next_multiple_of(end, alignment(kernel, index, &param));
        end = param.offset + param.size();
        params.push(param);
    }
    let for_nvidia = || LaunchBounds::of(kernel).required_size.map(Vec::from);
    let required_size =
        match kernel.metadata_integers(metadata::REQUIRED_SIZE).or_else(for_nvidia).as_deref() {
            None => None,
            Some(&[x, y, z])
                if [x, y, z].iter().all(|&size| u32::try_from(size).is_ok_and(|size| size > 0)) =>
            {
                Some([x, y, z].map(|size| size as u32))
            }
            Some(_) => {
                return Err(Diagnostic::error(
                    "reqd_work_group_size must be three positive numbers",
                )
                .within(kernel));
            }
        };
    let max_group_items = grouping::max_items(kernel).unwrap_or(GROUP_ITEMS).min(GROUP_ITEMS);
    let shares_memory = params.iter().any(|param| param.kind == ParamKind::Local);
    let reached = closure([kernel.global()], |_| Vec::new());
    // The module's order decides the padding.
    let locals =
        kernel.module().variables().into_iter().filter(|it| reached.contains(&it.global()));
    let (unsized_locals, sized): (Vec<_>, Vec<_>) =
        locals.filter_map(Local::of).partition(|local| local.storage == Storage::Dynamic);
    Ok(Signature {
        name: kernel.name(),
        params,
        required_size,
        required_sub_group_size: sub_groups::required_size(kernel),
        max_group_items,
        uniform_groups: grouping::must_be_uniform(kernel),
        observes_groups: shares_memory || grouping::is_observed(kernel),
        may_wait: grouping::may_wait(kernel),
        contiguous_dimension: contiguity::contiguous_dimension(kernel),
        waits_for_grid: reached.iter().any(|symbol| symbol.name() == WAIT_FOR_GRID),
        static_local_bytes: lay_out(&Vec::from_iter(sized.iter().map(|local| local.item))).size,
        dynamic_local_bytes: (!unsized_locals.is_empty()).then_some(DYNAMIC_LOCAL_BYTES),
        is_large: grouping::is_large(kernel),
        is_block: false,
    })
}

/// The arguments of CUDA and HIP lie as the members of a struct, which is how a kernel that launches passes them.
fn alignment(kernel: Function, index: usize, param: &Param) -> usize {
    let natural = || {
        let attributes = kernel.param_attributes(index);
        let stated = attributes.number("align").filter(|_| attributes.has("byval"));
        stated.unwrap_or_else(|| kernel.params()[index].ty().alignment()) as usize
    };
    let wanted = if has_warps(kernel) { natural() } else { param.size().next_power_of_two() };
    wanted.min(lanefold_abi::ALIGNMENT as usize)
}

fn describe(kernel: Function, index: usize, param: Value) -> Param {
    let recorded = |list: &str| kernel.metadata(list)?.operand(index);
    let text = |list: &str| recorded(list)?.as_text();
    let space = recorded(metadata::ARG_SPACE).and_then(|space| space.as_constant()?.as_uint());
    let attributes = kernel.param_attributes(index);
    let by_value = attributes.ty("byval").or(attributes.ty("byref"));
    let base_type = text(metadata::ARG_BASE_TYPE);
    let qualifiers = text(metadata::ARG_QUALIFIERS).unwrap_or_default();
    let is_qualified = |word| qualifiers.split(' ').any(|each| each == word);
    let is_pointer = by_value.is_none() && param.ty().address_space().is_some();
    let is_handle = |name: &str| name == "sampler_t" || (is_pointer && !name.ends_with('*'));
    let is_opaque = !param.ty().is_sized()
        || param.ty().kind() == TypeKind::Target
        || is_qualified("pipe")
        || (!has_warps(kernel) && base_type.as_deref().is_some_and(is_handle));
    let kind = if is_opaque {
        let access = Access::named(&text(metadata::ARG_ACCESS).unwrap_or_default());
        match base_type.as_deref().unwrap_or_default() {
            _ if is_pointer && is_qualified("pipe") => ParamKind::Pipe,
            "sampler_t" => ParamKind::Sampler,
            "queue_t" => ParamKind::Queue,
            name => Shape::named(name)
                .map_or(ParamKind::Opaque, |shape| ParamKind::Image { shape, access }),
        }
    } else if !is_pointer {
        ParamKind::Value(by_value.unwrap_or(param.ty()).size() as usize)
    } else if space.or(param.ty().address_space().map(u64::from)) == Some(LOCAL.into()) {
        ParamKind::Local
    } else {
        let is_only_read = attributes.has("readonly") || attributes.has("readnone");
        ParamKind::Buffer { writable: !is_qualified("const") && !is_only_read }
    };
    let element = match &base_type {
        Some(spelling) if !is_opaque => element_from_source(spelling),
        // SPIR-V spells a type, but does not vouch for it.
        None if is_pointer => (accessed_type(param).and_then(element_from_ir))
            .or_else(|| element_from_source(&text(metadata::ARG_TYPE)?)),
        _ => None,
    };
    let stated_size = recorded(metadata::ARG_POINTEE_SIZE)
        .and_then(|size| Some(size.as_constant()?.as_uint()? as usize))
        .filter(|&size| size > 0);
    let record = by_value.or_else(|| {
        let name = base_type.as_ref()?.strip_suffix('*')?.rsplit(' ').next()?;
        let find = |kind| kernel.module().named_type(&format!("{kind}.{name}"));
        ["struct", "class", "union"].into_iter().filter_map(find).find(|ty: &Type| ty.is_sized())
    });
    let members = match text(metadata::ARG_MEMBERS) {
        Some(stated) => Member::read_all(&stated),
        None => record.filter(|_| element.is_none()).map(members_of),
    };
    Param {
        members: members.unwrap_or_default(),
        pointee_size: stated_size
            .or(element.map(|element| element.number.size() * element.stored_count()))
            .or(record.filter(|_| is_pointer).map(|ty| ty.size() as usize)),
        name: text(metadata::ARG_NAME).unwrap_or_else(|| param.name()),
        type_name: text(metadata::ARG_TYPE)
            .unwrap_or_else(|| by_value.unwrap_or(param.ty()).to_string()),
        element: element.or_else(|| element_from_ir(param.ty()).filter(|_| !is_opaque)),
        has_source_type: base_type.is_some(),
        kind,
        offset: 0,
        bounds_loop: false,
    }
}
