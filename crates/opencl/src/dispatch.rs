//! The table through which the ICD loader calls the driver, and the symbols by which it finds it.

#![allow(unsafe_code, reason = "this exports C names")]

use std::ffi::{c_char, c_void};
use std::mem;
use std::sync::atomic::Ordering::SeqCst;

use lanefold_threads::fork::Lazy;
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::api::*;
use crate::boundary::{Address, DISPATCH_TABLE, In, Result, entry, refusal, release, retain};
use crate::objects::{
    Context, EventObject, KernelObject, Memory, Platform, ProgramObject, SamplerObject,
};

fn table() -> &'static cl_icd_dispatch {
    static TABLE: Lazy<cl_icd_dispatch> = Lazy::new(|| cl_icd_dispatch {
        clGetPlatformIDs: entry(platform::get_platform_ids),
        clGetPlatformInfo: entry(platform::get_platform_info),
        clUnloadCompiler: entry(platform::unload_compiler),
        clUnloadPlatformCompiler: entry(platform::unload_platform_compiler),

        clGetDeviceIDs: entry(device::get_device_ids),
        clGetDeviceInfo: entry(device::get_device_info),
        clCreateSubDevices: entry(sub_device::create_sub_devices),
        clRetainDevice: entry(device::retain_device),
        clReleaseDevice: entry(device::release_device),
        clGetDeviceAndHostTimer: entry(device::get_device_and_host_timer),
        clGetHostTimer: entry(device::get_host_timer),

        clCreateContext: entry(context::create_context),
        clCreateContextFromType: entry(context::create_context_from_type),
        clRetainContext: entry(retain::<Context>),
        clReleaseContext: entry(release::<Context>),
        clGetContextInfo: entry(context::get_context_info),
        clSetContextDestructorCallback: entry(context::set_context_destructor_callback),

        clCreateCommandQueue: entry(queue::create_command_queue),
        clRetainCommandQueue: entry(queue::retain_command_queue),
        clReleaseCommandQueue: entry(queue::release_command_queue),
        clGetCommandQueueInfo: entry(queue::get_command_queue_info),
        clSetDefaultDeviceCommandQueue: entry(device_queue::set_default_device_command_queue),
        clFlush: entry(queue::flush),
        clFinish: entry(queue::finish),
        clEnqueueMarker: entry(queue::enqueue_marker),
        clEnqueueWaitForEvents: entry(queue::enqueue_wait_for_events),
        clEnqueueBarrier: entry(queue::enqueue_barrier),
        clEnqueueMarkerWithWaitList: entry(queue::enqueue_marker_with_wait_list),
        clEnqueueBarrierWithWaitList: entry(queue::enqueue_barrier_with_wait_list),
        clCreateCommandQueueWithProperties: entry(queue::create_command_queue_with_properties),

        clWaitForEvents: entry(event::wait_for_events),
        clGetEventInfo: entry(event::get_event_info),
        clRetainEvent: entry(retain::<EventObject>),
        clReleaseEvent: entry(release::<EventObject>),
        clGetEventProfilingInfo: entry(event::get_event_profiling_info),
        clSetEventCallback: entry(event::set_event_callback),
        clCreateUserEvent: entry(event::create_user_event),
        clSetUserEventStatus: entry(event::set_user_event_status),

        clCreateBuffer: entry(buffer::create_buffer),
        clRetainMemObject: entry(retain::<Memory>),
        clReleaseMemObject: entry(release::<Memory>),
        clGetMemObjectInfo: entry(buffer::get_mem_object_info),
        clCreateSubBuffer: entry(buffer::create_sub_buffer),
        clSetMemObjectDestructorCallback: entry(buffer::set_mem_object_destructor_callback),
        clEnqueueMigrateMemObjects: entry(buffer::enqueue_migrate_mem_objects),
        clCreateBufferWithProperties: entry(buffer::create_buffer_with_properties),

        clEnqueueReadBuffer: entry(
            transfer::enqueue_read_or_write_buffer::<CL_COMMAND_READ_BUFFER>,
        ),
        clEnqueueWriteBuffer: entry(
            transfer::enqueue_read_or_write_buffer::<CL_COMMAND_WRITE_BUFFER>,
        ),
        clEnqueueCopyBuffer: entry(transfer::enqueue_copy_buffer),
        clEnqueueReadBufferRect: entry(
            transfer::enqueue_read_or_write_buffer_rect::<CL_COMMAND_READ_BUFFER_RECT>,
        ),
        clEnqueueWriteBufferRect: entry(
            transfer::enqueue_read_or_write_buffer_rect::<CL_COMMAND_WRITE_BUFFER_RECT>,
        ),
        clEnqueueCopyBufferRect: entry(transfer::enqueue_copy_buffer_rect),
        clEnqueueFillBuffer: entry(transfer::enqueue_fill_buffer),

        clEnqueueMapBuffer: entry(map::enqueue_map_buffer),
        clEnqueueUnmapMemObject: entry(map::enqueue_unmap_mem_object),

        clCreateImage2D: entry(image::create_image_2d),
        clCreateImage3D: entry(image::create_image_3d),
        clCreateImage: entry(image::create_image),
        clCreateImageWithProperties: entry(image::create_image_with_properties),
        clGetSupportedImageFormats: entry(image::get_supported_image_formats),
        clGetImageInfo: entry(image::get_image_info),

        clEnqueueReadImage: entry(
            image_transfer::enqueue_read_or_write_image::<CL_COMMAND_READ_IMAGE>,
        ),
        clEnqueueWriteImage: entry(
            image_transfer::enqueue_read_or_write_image::<CL_COMMAND_WRITE_IMAGE>,
        ),
        clEnqueueCopyImage: entry(image_transfer::enqueue_copy_image),
        clEnqueueCopyImageToBuffer: entry(image_transfer::enqueue_copy_image_to_buffer),
        clEnqueueCopyBufferToImage: entry(image_transfer::enqueue_copy_buffer_to_image),
        clEnqueueFillImage: entry(image_transfer::enqueue_fill_image),
        clEnqueueMapImage: entry(image_transfer::enqueue_map_image),

        clCreatePipe: entry(pipe::create_pipe),
        clGetPipeInfo: entry(pipe::get_pipe_info),

        clCreateSampler: entry(sampler::create_sampler),
        clCreateSamplerWithProperties: entry(sampler::create_sampler_with_properties),
        clRetainSampler: entry(retain::<SamplerObject>),
        clReleaseSampler: entry(release::<SamplerObject>),
        clGetSamplerInfo: entry(sampler::get_sampler_info),

        clSVMAlloc: entry(svm::svm_alloc),
        clEnqueueSVMFree: entry(svm::enqueue_svm_free),
        clEnqueueSVMMemcpy: entry(svm::enqueue_svm_memcpy),
        clEnqueueSVMMemFill: entry(svm::enqueue_svm_mem_fill),
        clEnqueueSVMMap: entry(svm::enqueue_svm_map),
        clEnqueueSVMUnmap: entry(svm::enqueue_svm_unmap),
        clEnqueueSVMMigrateMem: entry(svm::enqueue_svm_migrate_mem),

        clCreateProgramWithSource: entry(program::create_program_with_source),
        clCreateProgramWithBinary: entry(program::create_program_with_binary),
        clRetainProgram: entry(retain::<ProgramObject>),
        clReleaseProgram: entry(release::<ProgramObject>),
        clGetProgramInfo: entry(program::get_program_info),
        clGetProgramBuildInfo: entry(program::get_program_build_info),
        clCreateProgramWithBuiltInKernels: entry(program::create_program_with_built_in_kernels),

        clBuildProgram: entry(build::build_program),
        clCompileProgram: entry(build::compile_program),
        clLinkProgram: entry(build::link_program),

        clCreateKernel: entry(kernel::create_kernel),
        clCreateKernelsInProgram: entry(kernel::create_kernels_in_program),
        clRetainKernel: entry(retain::<KernelObject>),
        clReleaseKernel: entry(release::<KernelObject>),
        clSetKernelArg: entry(kernel::set_kernel_arg),
        clSetKernelArgSVMPointer: entry(kernel::set_kernel_arg_svm_pointer),
        clSetKernelExecInfo: entry(kernel::set_kernel_exec_info),
        clCloneKernel: entry(kernel::clone_kernel),

        clGetKernelInfo: entry(kernel_info::get_kernel_info),
        clGetKernelWorkGroupInfo: entry(kernel_info::get_kernel_work_group_info),
        clGetKernelArgInfo: entry(kernel_info::get_kernel_arg_info),
        clGetKernelSubGroupInfoKHR: entry(kernel_info::get_kernel_sub_group_info),
        clGetKernelSubGroupInfo: entry(kernel_info::get_kernel_sub_group_info),

        clEnqueueNDRangeKernel: entry(launch::enqueue_nd_range_kernel),
        clEnqueueTask: entry(launch::enqueue_task),
        clEnqueueNativeKernel: entry(launch::enqueue_native_kernel),

        clSVMFree: Some(svm_free),
        clGetExtensionFunctionAddress: entry(extension_function),
        clGetExtensionFunctionAddressForPlatform: entry(extension_function_for_platform),

        clSetCommandQueueProperty: refusal::<CL_INVALID_OPERATION, _>(),
        clCreateFromGLBuffer: refusal::<CL_INVALID_OPERATION, _>(),
        clCreateFromGLTexture2D: refusal::<CL_INVALID_OPERATION, _>(),
        clCreateFromGLTexture3D: refusal::<CL_INVALID_OPERATION, _>(),
        clCreateFromGLRenderbuffer: refusal::<CL_INVALID_OPERATION, _>(),
        clGetGLObjectInfo: refusal::<CL_INVALID_OPERATION, _>(),
        clGetGLTextureInfo: refusal::<CL_INVALID_OPERATION, _>(),
        clEnqueueAcquireGLObjects: refusal::<CL_INVALID_OPERATION, _>(),
        clEnqueueReleaseGLObjects: refusal::<CL_INVALID_OPERATION, _>(),
        clGetGLContextInfoKHR: refusal::<CL_INVALID_OPERATION, _>(),
        clCreateSubDevicesEXT: refusal::<CL_INVALID_OPERATION, _>(),
        clRetainDeviceEXT: refusal::<CL_INVALID_OPERATION, _>(),
        clReleaseDeviceEXT: refusal::<CL_INVALID_OPERATION, _>(),
        clCreateEventFromGLsyncKHR: refusal::<CL_INVALID_OPERATION, _>(),
        clCreateFromGLTexture: refusal::<CL_INVALID_OPERATION, _>(),
        clCreateFromEGLImageKHR: refusal::<CL_INVALID_OPERATION, _>(),
        clEnqueueAcquireEGLObjectsKHR: refusal::<CL_INVALID_OPERATION, _>(),
        clEnqueueReleaseEGLObjectsKHR: refusal::<CL_INVALID_OPERATION, _>(),
        clCreateEventFromEGLSyncKHR: refusal::<CL_INVALID_OPERATION, _>(),
        clCreateProgramWithIL: entry(program::create_program_with_il),
        clSetProgramReleaseCallback: refusal::<CL_INVALID_OPERATION, _>(),
        clSetProgramSpecializationConstant: entry(program::set_program_specialization_constant),

        // SAFETY: each field may be null. Those that stay so are for Windows or for later versions.
        ..unsafe { mem::zeroed() }
    });
    &TABLE
}

/// The one symbol that a loader needs.
///
/// # Safety
/// `name` must be null or a C string.
#[unsafe(export_name = "clGetExtensionFunctionAddress")]
unsafe extern "C" fn exported_lookup(name: *const c_char) -> *mut c_void {
    DISPATCH_TABLE.store(std::ptr::from_ref(table()).cast_mut(), SeqCst);
    // SAFETY: the caller's promise.
    table()
        .clGetExtensionFunctionAddress
        .map_or(std::ptr::null_mut(), |lookup| unsafe { lookup(name) })
}

fn extension_function(name: In<c_char>) -> Result<Address> {
    let table = table();
    let address = match name.text().as_deref() {
        Some("clIcdGetPlatformIDsKHR") => table.clGetPlatformIDs.map(|it| it as *const ()),
        // Not of an extension, but one loader asks for it here.
        Some("clGetPlatformInfo") => table.clGetPlatformInfo.map(|it| it as *const ()),
        Some("clCreateProgramWithILKHR") => table.clCreateProgramWithIL.map(|it| it as *const ()),
        Some("clGetKernelSubGroupInfoKHR") => {
            table.clGetKernelSubGroupInfo.map(|it| it as *const ())
        }
        Some("clCreateCommandQueueWithPropertiesKHR") => {
            table.clCreateCommandQueueWithProperties.map(|it| it as *const ())
        }
        name => name.and_then(crate::extensions::find),
    };
    address.map(Address::of).ok_or(CL_INVALID_VALUE)
}

fn extension_function_for_platform(
    _: std::sync::Arc<Platform>,
    name: In<c_char>,
) -> Result<Address> {
    extension_function(name)
}

/// The only entry point that returns nothing.
unsafe extern "C" fn svm_free(context: cl_context, start: *mut c_void) {
    let shim: Option<unsafe extern "C" fn(cl_context, *mut c_void) -> cl_int> =
        entry(svm::svm_free);
    // SAFETY: these are the call's arguments.
    shim.inspect(|shim| _ = unsafe { shim(context, start) });
}
