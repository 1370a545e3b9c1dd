//! Dividing a device.

use std::sync::Arc;

use lanefold_device::topology::{ComputeUnit, Domain, split};
use opencl_sys::*;

use crate::boundary::{In, Info, Object, Out, Result, ensure};
use crate::objects::Device;

type Property = cl_device_partition_property;

/// In the order in which `CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE` tries them.
const DOMAINS: [(cl_device_affinity_domain, Domain); 5] = [
    (CL_DEVICE_AFFINITY_DOMAIN_NUMA, Domain::NumaNode),
    (CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, Domain::L4Cache),
    (CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, Domain::L3Cache),
    (CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, Domain::L2Cache),
    (CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE, Domain::L1Cache),
];
const SCHEMES: [Property; 3] = [
    CL_DEVICE_PARTITION_EQUALLY,
    CL_DEVICE_PARTITION_BY_COUNTS,
    CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
];

/// The units of each sub-device, and the properties that all of them report.
struct Division<'a> {
    parts: Vec<&'a [ComputeUnit]>,
    properties: Vec<Property>,
}

pub fn create_sub_devices(
    parent: Arc<Device>,
    properties: In<Property>,
    room: cl_uint,
    devices: Out<cl_device_id>,
    count: Out<cl_uint>,
) -> Result {
    ensure(is_divisible(&parent), CL_INVALID_VALUE)?;
    let Division { parts, properties } = match properties.read() {
        Some(CL_DEVICE_PARTITION_EQUALLY) => equally(&parent, only_value(properties)?),
        Some(CL_DEVICE_PARTITION_BY_COUNTS) => by_counts(&parent, properties.at(1)),
        Some(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN) => by_domain(&parent, only_value(properties)?),
        _ => Err(CL_INVALID_VALUE),
    }?;
    if !devices.is_null() {
        ensure(room as usize >= parts.len(), CL_INVALID_VALUE)?;
        let create =
            |units: &&[_]| Device::part_of(parent.clone(), properties.clone(), units.to_vec());
        devices.set_all(super::publish_all(parts.iter().map(create).map(Arc::new).collect())?);
    }
    count.set(parts.len() as cl_uint);
    Ok(())
}

/// The queries whose answers differ between a device and its parts.
pub(super) fn device_info(device: &Device, name: cl_device_info) -> Option<Info> {
    let (partition, units) = (device.partition.as_ref(), device.unit_count() as cl_uint);
    Some(match name {
        CL_DEVICE_MAX_COMPUTE_UNITS => units.into(),
        CL_DEVICE_REFERENCE_COUNT => device.handle().references().into(),
        CL_DEVICE_PARENT_DEVICE => partition.map(|it| &it.parent).into(),
        CL_DEVICE_PARTITION_TYPE => Info::list(partition.map_or(&[0], |it| &it.properties[..])),
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES if is_divisible(device) => units.into(),
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES => 0u32.into(),
        CL_DEVICE_PARTITION_PROPERTIES if is_divisible(device) => Info::list(&SCHEMES),
        CL_DEVICE_PARTITION_PROPERTIES => Info::list::<Property>(&[0]),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN if is_divisible(device) => {
            let next = CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
            domains_of(device).fold(next, |all, (bit, _)| all | bit).into()
        }
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN => 0u64.into(),
        _ => return None,
    })
}

fn is_divisible(device: &Device) -> bool {
    device.unit_count() > 1
}

/// That of a list with one name.
fn only_value(properties: In<Property>) -> Result<Property> {
    let value = properties.at(1).read().filter(|&value| value > 0);
    value.filter(|_| properties.at(2).read() == Some(0)).ok_or(CL_INVALID_VALUE)
}

fn equally(device: &Device, each: Property) -> Result<Division<'_>> {
    let parts = Vec::from_iter(device.units().chunks_exact(each as usize));
    ensure(!parts.is_empty(), CL_INVALID_DEVICE_PARTITION_COUNT)?;
    ensure(parts[0].len() < device.unit_count(), CL_DEVICE_PARTITION_FAILED)?;
    Ok(Division { parts, properties: vec![CL_DEVICE_PARTITION_EQUALLY, each, 0] })
}

fn by_counts(device: &Device, counts: In<Property>) -> Result<Division<'_>> {
    let (mut parts, mut rest) = (Vec::new(), device.units());
    let mut properties = vec![CL_DEVICE_PARTITION_BY_COUNTS];
    for count in (0..).map_while(|index| counts.at(index).read().filter(|&count| count != 0)) {
        let halves = usize::try_from(count).ok().and_then(|count| rest.split_at_checked(count));
        let (part, others) = halves.ok_or(CL_INVALID_DEVICE_PARTITION_COUNT)?;
        parts.push(part);
        properties.push(count);
        rest = others;
    }
    ensure(!parts.is_empty(), CL_INVALID_DEVICE_PARTITION_COUNT)?;
    properties.extend([CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0]);
    Ok(Division { parts, properties })
}

/// The root device may come out whole, so that a program which wants a sub-device for each node runs on any
/// machine. A sub-device may not, so that dividing again and again comes to an end.
fn by_domain(device: &Device, wanted: Property) -> Result<Division<'_>> {
    let (wanted, mut domains) = (wanted as cl_device_affinity_domain, domains_of(device));
    let (bit, parts) = match wanted {
        CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE => {
            domains.find(|(_, parts)| parts.len() > 1).ok_or(CL_DEVICE_PARTITION_FAILED)?
        }
        _ => domains.find(|&(bit, _)| bit == wanted).ok_or(CL_INVALID_VALUE)?,
    };
    ensure(parts.len() > 1 || device.partition.is_none(), CL_DEVICE_PARTITION_FAILED)?;
    let properties = vec![CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, bit as Property, 0];
    Ok(Division { parts, properties })
}

/// Those that the machine has, each with the parts that it divides the device into.
fn domains_of(
    device: &Device,
) -> impl Iterator<Item = (cl_device_affinity_domain, Vec<&[ComputeUnit]>)> {
    DOMAINS.into_iter().filter_map(|(bit, domain)| Some((bit, split(device.units(), domain)?)))
}
