//===- runtime.h - Run compiled Tuff modules on a Vulkan device ---*- C -*-===//
//
// Open a device, load a module onto it, bind buffers to a call, and run it.
// runtime_vulkan.h adds what an app with its own Vulkan device needs.
//
// Failure: a function that can fail returns a tuff_status, and leaves NULL in
// any handle that it would have made. Nothing prints, aborts or throws. A
// function that returns no status gives zero or NULL for a NULL handle.
//
// Ownership: every handle is freed by its own release function, which accepts
// NULL. An object keeps alive what it uses, so handles may be released in any
// order. Strings and `info` structures belong to the handle that they came
// from. Later versions may add fields at the end of an `info` structure.
//
// Threads: devices, modules and buffers may be shared between threads, provided
// that a buffer is not written while something else uses it. A call belongs to
// one thread at a time.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_H
#define TUFF_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef TUFF_API
#if defined(_WIN32) && defined(TUFF_BUILDING_DLL)
#define TUFF_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define TUFF_API __attribute__((visibility("default")))
#else
#define TUFF_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

//===----------------------------------------------------------------------===//
// Status
//===----------------------------------------------------------------------===//

typedef enum tuff_code {
  TUFF_OK = 0,
  /// The caller passed a wrong handle, index, name, type or size.
  TUFF_ERROR_INVALID_ARGUMENT = 1,
  /// A file could not be read.
  TUFF_ERROR_IO = 2,
  /// The Vulkan loader is not installed.
  TUFF_ERROR_NO_LOADER = 3,
  /// The loader found no Vulkan driver.
  TUFF_ERROR_NO_DRIVER = 4,
  /// No usable device matches the selector.
  TUFF_ERROR_NO_DEVICE = 5,
  TUFF_ERROR_NOT_A_MODULE = 6,
  TUFF_ERROR_TRUNCATED_MODULE = 7,
  TUFF_ERROR_DAMAGED_MODULE = 8,
  /// The module's format is newer than this runtime.
  TUFF_ERROR_NEWER_MODULE = 9,
  /// The device lacks a feature, or the work is beyond one of its limits.
  TUFF_ERROR_UNSUPPORTED = 10,
  TUFF_ERROR_OUT_OF_MEMORY = 11,
  /// The device is of no further use. Release it and open another.
  TUFF_ERROR_DEVICE_LOST = 12,
  /// Any other failure of the driver or of the runtime.
  TUFF_ERROR_INTERNAL = 13,
  /// An op met an index that is out of range. The outputs hold arbitrary
  /// values, no other buffer has changed, and the call can be run again.
  TUFF_ERROR_INDEX = 14
} tuff_code;

/// NULL on success. Any other value must go to tuff_status_release().
typedef struct tuff_error *tuff_status;

TUFF_API tuff_code tuff_status_code(tuff_status status);
/// Returns a sentence that names the cause, or "" on success.
TUFF_API const char *tuff_status_message(tuff_status status);
TUFF_API void tuff_status_release(tuff_status status);

//===----------------------------------------------------------------------===//
// Tensor types
//===----------------------------------------------------------------------===//

typedef enum tuff_element_type {
  TUFF_ELEMENT_F32 = 0,
  TUFF_ELEMENT_F16 = 1,
  TUFF_ELEMENT_BF16 = 2,
  TUFF_ELEMENT_F64 = 3,
  TUFF_ELEMENT_I8 = 4,
  TUFF_ELEMENT_I16 = 5,
  TUFF_ELEMENT_I32 = 6,
  TUFF_ELEMENT_I64 = 7,
  TUFF_ELEMENT_U8 = 8,
  TUFF_ELEMENT_U16 = 9,
  TUFF_ELEMENT_U32 = 10,
  TUFF_ELEMENT_U64 = 11,
  /// One byte, 0 or 1.
  TUFF_ELEMENT_BOOL = 12
} tuff_element_type;

#define TUFF_MAX_RANK 8
/// Stands for an extent that is known only once inputs are bound.
#define TUFF_DYNAMIC_EXTENT (-1)

/// The type of a dense, row-major tensor.
typedef struct tuff_tensor_type {
  tuff_element_type element;
  uint32_t rank;
  int64_t extents[TUFF_MAX_RANK];
} tuff_tensor_type;

/// Returns the name that MLIR uses, such as "f32", or NULL for an unknown type.
TUFF_API const char *tuff_element_name(tuff_element_type element);
/// Returns the bytes of one element, or 0 for an unknown type.
TUFF_API size_t tuff_element_size(tuff_element_type element);

/// Gives the bytes that a tensor takes.
///
/// Failure: an extent is dynamic, or the size overflows.
TUFF_API tuff_status tuff_tensor_size(const tuff_tensor_type *type,
                                      uint64_t *out_size);

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

typedef enum tuff_device_type {
  TUFF_DEVICE_OTHER = 0,
  TUFF_DEVICE_INTEGRATED = 1,
  TUFF_DEVICE_DISCRETE = 2,
  TUFF_DEVICE_VIRTUAL = 3,
  TUFF_DEVICE_CPU = 4
} tuff_device_type;

typedef struct tuff_device_info {
  const char *name;
  tuff_device_type type;
  /// `type` as a description spells it, such as "discrete" or "cpu".
  const char *type_name;
  /// The driver's name and version.
  const char *driver;
  /// The limits and features as JSON, which the compiler takes as a target.
  const char *description;
  /// Why the device cannot be opened, or NULL if it can.
  const char *unusable_reason;
} tuff_device_info;

typedef struct tuff_device_list tuff_device_list;
typedef struct tuff_device tuff_device;

/// Lists every Vulkan device, usable or not.
///
/// Failure: there is no loader, or no driver.
TUFF_API tuff_status tuff_device_list_create(tuff_device_list **out_list);
TUFF_API size_t tuff_device_list_count(const tuff_device_list *list);
/// Returns NULL if `index` is out of range.
TUFF_API const tuff_device_info *
tuff_device_list_info(const tuff_device_list *list, size_t index);
TUFF_API void tuff_device_list_release(tuff_device_list *list);

/// Opens the device that `selector` picks: a position in the list, written in
/// decimal; part of a name, in either case; or "auto" (also NULL and ""), which
/// prefers a discrete GPU, then an integrated one, and takes a CPU last.
///
/// Setting TUFF_ROBUST_ACCESS=1 in the environment turns on Vulkan's robust
/// buffer access, at some cost in speed.
TUFF_API tuff_status tuff_device_open(const char *selector,
                                      tuff_device **out_device);
TUFF_API const tuff_device_info *
tuff_device_get_info(const tuff_device *device);
TUFF_API void tuff_device_release(tuff_device *device);

typedef enum tuff_log_level {
  /// Slow steps: loading a module, building pipelines, recording a call.
  TUFF_LOG_INFO = 0,
  /// Trouble that fails nothing, such as a cache that cannot be written.
  TUFF_LOG_WARNING = 1
} tuff_log_level;

/// Takes one line, with no newline, which lives only during the call. It is
/// called on one thread at a time, and must not use the runtime.
typedef void (*tuff_log_handler)(tuff_log_level level, const char *text,
                                 void *user_data);

/// `handler` may be NULL, as at first, for no log.
TUFF_API tuff_status tuff_device_set_log(tuff_device *device,
                                         tuff_log_handler handler,
                                         void *user_data);

/// Has the modules that are loaded from now on keep the driver's machine code
/// in the folder at `path`, which is made if it is missing. NULL or "" turns
/// that off. The default is TUFF_PIPELINE_CACHE in the environment.
TUFF_API tuff_status tuff_device_set_cache_dir(tuff_device *device,
                                               const char *path);

typedef struct tuff_device_stats {
  /// Device memory in buffers, weights and arenas, now and at its highest.
  uint64_t device_bytes;
  uint64_t peak_device_bytes;
  /// Host memory that the device can reach, for transfers and statuses.
  uint64_t host_bytes;
  /// What is held from the driver for both, with the room that is free in it.
  uint64_t reserved_bytes;
  /// These count from when the device was opened.
  uint64_t allocation_count;
  uint64_t pipeline_count;
  uint64_t recording_count;
  uint64_t submission_count;
} tuff_device_stats;

TUFF_API tuff_status tuff_device_get_stats(const tuff_device *device,
                                           tuff_device_stats *out_stats);

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

typedef struct tuff_buffer tuff_buffer;

/// Allocates `size` bytes of device memory, whose contents are undefined.
/// `size` may be 0.
TUFF_API tuff_status tuff_buffer_create(tuff_device *device, uint64_t size,
                                        tuff_buffer **out_buffer);
TUFF_API uint64_t tuff_buffer_size(const tuff_buffer *buffer);
/// Copies `size` bytes to `offset` in the buffer, and waits until that is done.
TUFF_API tuff_status tuff_buffer_upload(tuff_buffer *buffer, uint64_t offset,
                                        const void *data, size_t size);
/// Copies `size` bytes from `offset` in the buffer, and waits likewise.
TUFF_API tuff_status tuff_buffer_download(const tuff_buffer *buffer,
                                          uint64_t offset, void *out_data,
                                          size_t size);
TUFF_API void tuff_buffer_release(tuff_buffer *buffer);

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

typedef struct tuff_module tuff_module;

typedef struct tuff_function_info {
  const char *name;
  size_t input_count;
  const tuff_tensor_type *inputs;
  size_t output_count;
  const tuff_tensor_type *outputs;
} tuff_function_info;

/// Loads the compiled module held in the `size` bytes at `data`, taking the
/// first of its targets that the device supports. A module holds code for the
/// driver to run: load only modules that you trust.
///
/// Ownership: `data` may be freed on return.
/// Failure: the status tells a damaged file from a feature that the device
/// lacks.
TUFF_API tuff_status tuff_module_load(tuff_device *device, const void *data,
                                      size_t size, tuff_module **out_module);
/// Loads the .tuff file at `path` likewise. The file is mapped, so its weights
/// take no copy on the heap; nothing may shorten it during the call.
TUFF_API tuff_status tuff_module_load_file(tuff_device *device,
                                           const char *path,
                                           tuff_module **out_module);
/// Returns the name of the target that was taken.
TUFF_API const char *tuff_module_target(const tuff_module *module);
TUFF_API size_t tuff_module_function_count(const tuff_module *module);
/// Returns NULL if `index` is out of range.
TUFF_API const tuff_function_info *
tuff_module_function_info(const tuff_module *module, size_t index);
TUFF_API void tuff_module_release(tuff_module *module);

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

/// A function with buffers bound to it. The first run records its commands, and
/// later runs replay them for as long as the bindings stay the same.
typedef struct tuff_call tuff_call;

#define TUFF_NO_DONOR SIZE_MAX

/// Failure: the module has no function of that name.
TUFF_API tuff_status tuff_call_create(tuff_module *module, const char *function,
                                      tuff_call **out_call);
TUFF_API const tuff_function_info *
tuff_call_function_info(const tuff_call *call);

/// Binds a tensor of `type`, at the start of `buffer`, to input `index`. `type`
/// may be NULL if the input has no dynamic extent.
///
/// Failure: the function expects another type, or the buffer is too small.
TUFF_API tuff_status tuff_call_bind_input(tuff_call *call, size_t index,
                                          tuff_buffer *buffer,
                                          const tuff_tensor_type *type);
/// Gives the types of all the outputs for inputs of these types, with nothing
/// bound. `inputs` and `out_types` have the function's counts of elements.
///
/// Failure: the function does not take such inputs.
TUFF_API tuff_status tuff_call_infer_types(const tuff_call *call,
                                           const tuff_tensor_type *inputs,
                                           tuff_tensor_type *out_types);
/// Gives the type of output `index`. Inputs with dynamic extents must be bound.
TUFF_API tuff_status tuff_call_output_type(const tuff_call *call, size_t index,
                                           tuff_tensor_type *out_type);
/// Gives the floating-point operations of one run, on the same condition.
TUFF_API tuff_status tuff_call_flops(const tuff_call *call,
                                     uint64_t *out_flops);
/// Gives the input, marked `tuff.donate`, whose buffer may be bound to output
/// `index` as well, or TUFF_NO_DONOR. The two have the same type. The result is
/// the same either way, and an input whose buffer is not shared is unchanged.
TUFF_API tuff_status tuff_call_output_donor(const tuff_call *call, size_t index,
                                            size_t *out_input);
/// Binds `buffer` to output `index`. By the time of the run, the buffer must be
/// large enough, and be neither another output nor any input but the donor.
TUFF_API tuff_status tuff_call_bind_output(tuff_call *call, size_t index,
                                           tuff_buffer *buffer);
/// Binds `buffer` to input `index`, which is marked `tuff.donate`, and to the
/// output that it is the donor of. Each run then updates it on the device.
TUFF_API tuff_status tuff_call_bind_state(tuff_call *call, size_t index,
                                          tuff_buffer *buffer,
                                          const tuff_tensor_type *type);

/// Does ahead of time what the next run would do first: checks the bindings,
/// builds the pipelines and records the commands.
TUFF_API tuff_status tuff_call_prepare(tuff_call *call);
/// Runs the function, and waits until its outputs are written.
TUFF_API tuff_status tuff_call_run(tuff_call *call);
/// Starts a run, and returns without waiting for it. Later runs, uploads and
/// downloads on the device come after it. Changing a binding of the call, or
/// releasing it, waits. So does a function whose control flow depends on data.
TUFF_API tuff_status tuff_call_submit(tuff_call *call);
/// Tells whether tuff_call_wait() would return at once.
TUFF_API tuff_status tuff_call_poll(const tuff_call *call, bool *out_done);
/// Waits for the runs that were submitted since the last wait.
///
/// Failure: one of them met an index out of range.
TUFF_API tuff_status tuff_call_wait(tuff_call *call);
TUFF_API void tuff_call_release(tuff_call *call);

//===----------------------------------------------------------------------===//
// Reports
//===----------------------------------------------------------------------===//

typedef struct tuff_cost {
  /// Distinct kernels, and their launches.
  size_t kernel_count;
  size_t launch_count;
  /// Copies of tensors, and scalars written or read by the host.
  size_t transfer_count;
  size_t barrier_count;
  /// Bytes of intermediate values, or TUFF_DYNAMIC_EXTENT if not known.
  int64_t arena_size;
} tuff_cost;

/// Counts what a run does with the present bindings. If that depends on data,
/// the function is run once.
TUFF_API tuff_status tuff_call_cost(tuff_call *call, tuff_cost *out_cost);

typedef struct tuff_plan_info {
  const char *function;
  const char *target;
  /// Counts each launch in the module once: those of a loop's body, of both
  /// sides of a branch, and of all the variants for dynamic shapes.
  tuff_cost cost;
  /// The launches that run only for some shapes.
  size_t conditional_count;
  /// Bytes of the constants that the function uses.
  uint64_t weight_size;
} tuff_plan_info;

typedef struct tuff_report tuff_report;

/// Describes the module in the `size` bytes at `data`. It needs no device.
TUFF_API tuff_status tuff_report_create(const void *data, size_t size,
                                        tuff_report **out_report);
/// Each function has a plan for each target, best first.
TUFF_API size_t tuff_report_plan_count(const tuff_report *report);
/// Returns NULL if `index` is out of range.
TUFF_API const tuff_plan_info *tuff_report_plan_info(const tuff_report *report,
                                                     size_t index);
TUFF_API void tuff_report_release(tuff_report *report);

//===----------------------------------------------------------------------===//
// Timing
//===----------------------------------------------------------------------===//

/// Gives the device's time for one call: the median over repeated replays of
/// all `count` calls, one after another, after a warm-up. The calls run one
/// function of one module on inputs of the same shapes. Give them different
/// buffers, together larger than the device's cache, to time memory traffic.
/// Control flow that depends on data is timed along the path of a first run,
/// without the host's waits.
TUFF_API tuff_status tuff_call_benchmark(tuff_call *const *calls, size_t count,
                                         double *out_seconds);

/// A figure that the driver reports for a kernel, under the driver's own name.
typedef struct tuff_statistic {
  const char *name;
  double value;
} tuff_statistic;

typedef struct tuff_launch_info {
  const char *kernel;
  /// Where the op that the kernel computes was written, or "".
  const char *location;
  /// The median time on the device.
  double seconds;
  /// The register count and the like. There are none unless the driver has
  /// VK_KHR_pipeline_executable_properties.
  size_t statistic_count;
  const tuff_statistic *statistics;
  /// The size of the tensors that it reads and writes, each counted once.
  uint64_t bytes;
  /// The floating-point operations of its matrix products, or 0 if unknown.
  double flops;
  /// The device's feature for its matrices, such as "matrix_f16_16x16x16", or
  /// "".
  const char *matrix;
} tuff_launch_info;

typedef struct tuff_profile tuff_profile;

/// Times each launch alone, over calls like those of tuff_call_benchmark().
/// Launches do not overlap here and each is timed separately, so their times
/// add up to somewhat more than a call's.
TUFF_API tuff_status tuff_call_profile(tuff_call *const *calls, size_t count,
                                       tuff_profile **out_profile);
TUFF_API size_t tuff_profile_launch_count(const tuff_profile *profile);
/// Returns NULL if `index` is out of range.
TUFF_API const tuff_launch_info *
tuff_profile_launch_info(const tuff_profile *profile, size_t index);
TUFF_API void tuff_profile_release(tuff_profile *profile);

#ifdef __cplusplus
}
#endif

#endif // TUFF_RUNTIME_H
