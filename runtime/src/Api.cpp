//===- Api.cpp - The C boundary -------------------------------------------===//
//
// The functions of runtime.h. The work is done elsewhere.
//
//===----------------------------------------------------------------------===//

#include "Api.h"

#include "DeviceList.h"
#include "Report.h"
#include "TensorType.h"
#include "Timing.h"

using namespace tuff::impl;

struct tuff_device_list {
  DeviceList devices;
};
struct tuff_report {
  Report report;
};
struct tuff_profile {
  explicit tuff_profile(std::vector<LaunchTime> measured)
      : times(std::move(measured)) {
    for (const LaunchTime &time : times) {
      auto &list = statistics.emplace_back();
      for (const Statistic &statistic : time.statistics)
        list.push_back({statistic.name.c_str(), statistic.value});
      launches.push_back({time.kernel.c_str(), time.location.c_str(),
                          time.seconds, list.size(), list.data(), time.bytes,
                          time.flops, time.matrix.c_str()});
    }
  }

  /// Each points into those above it.
  std::vector<LaunchTime> times;
  std::deque<std::vector<tuff_statistic>> statistics;
  std::vector<tuff_launch_info> launches;
};

static std::vector<Call *> unwrap(tuff_call *const *calls, size_t count) {
  std::vector<Call *> unwrapped;
  for (tuff_call *call : std::span(requireData(calls, count), count))
    unwrapped.push_back(&NOT_NULL(call)->call);
  return unwrapped;
}

tuff_code tuff_status_code(tuff_status status) {
  return status ? status->code : TUFF_OK;
}

const char *tuff_status_message(tuff_status status) {
  return status ? status->message.c_str() : "";
}

void tuff_status_release(tuff_status status) {
  if (status != &outOfMemory)
    delete status;
}

const char *tuff_element_name(tuff_element_type element) {
  return getElementInfo(element).name;
}

size_t tuff_element_size(tuff_element_type element) {
  return getElementInfo(element).size;
}

tuff_status tuff_tensor_size(const tuff_tensor_type *type, uint64_t *out_size) {
  return produce(out_size, [&] { return getByteSize(*NOT_NULL(type)); });
}

tuff_status tuff_device_list_create(tuff_device_list **out_list) {
  return produce(out_list, [] { return new tuff_device_list{listDevices()}; });
}

size_t tuff_device_list_count(const tuff_device_list *list) {
  return list ? list->devices.size() : 0;
}

const tuff_device_info *tuff_device_list_info(const tuff_device_list *list,
                                              size_t index) {
  return index < tuff_device_list_count(list) ? &list->devices[index]->info
                                              : nullptr;
}

void tuff_device_list_release(tuff_device_list *list) { delete list; }

tuff_status tuff_device_open(const char *selector, tuff_device **out_device) {
  return produce(out_device, [&] {
    return new tuff_device{std::make_shared<Device>(
        selectDevice(listDevices(), selector ? selector : "auto"))};
  });
}

const tuff_device_info *tuff_device_get_info(const tuff_device *device) {
  return device ? &device->device->physical->info : nullptr;
}

void tuff_device_release(tuff_device *device) { delete device; }

tuff_status tuff_device_set_log(tuff_device *device, tuff_log_handler handler,
                                void *user_data) {
  return guard(
      [&] { NOT_NULL(device)->device->log.setHandler(handler, user_data); });
}

tuff_status tuff_device_set_cache_dir(tuff_device *device, const char *path) {
  return guard([&] { NOT_NULL(device)->device->setCacheDir(path); });
}

tuff_status tuff_device_get_stats(const tuff_device *device,
                                  tuff_device_stats *out_stats) {
  return produce(out_stats,
                 [&] { return NOT_NULL(device)->device->getStats(); });
}

tuff_status tuff_buffer_create(tuff_device *device, uint64_t size,
                               tuff_buffer **out_buffer) {
  return produce(out_buffer, [&] {
    return new tuff_buffer{
        std::make_shared<Buffer>(NOT_NULL(device)->device, size)};
  });
}

uint64_t tuff_buffer_size(const tuff_buffer *buffer) {
  return buffer ? buffer->buffer->size : 0;
}

tuff_status tuff_buffer_upload(tuff_buffer *buffer, uint64_t offset,
                               const void *data, size_t size) {
  return guard([&] {
    NOT_NULL(buffer)->buffer->upload(offset, requireData(data, size), size);
  });
}

tuff_status tuff_buffer_download(const tuff_buffer *buffer, uint64_t offset,
                                 void *out_data, size_t size) {
  return guard([&] {
    NOT_NULL(buffer)->buffer->download(offset, requireData(out_data, size),
                                       size);
  });
}

void tuff_buffer_release(tuff_buffer *buffer) { delete buffer; }

tuff_status tuff_module_load(tuff_device *device, const void *data, size_t size,
                             tuff_module **out_module) {
  return produce(out_module, [&] {
    std::span file(static_cast<const uint8_t *>(requireData(data, size)), size);
    return new tuff_module{
        std::make_shared<Module>(NOT_NULL(device)->device, file)};
  });
}

tuff_status tuff_module_load_file(tuff_device *device, const char *path,
                                  tuff_module **out_module) {
  return produce(out_module, [&] {
    return new tuff_module{
        Module::loadFile(NOT_NULL(device)->device, NOT_NULL(path))};
  });
}

const char *tuff_module_target(const tuff_module *module) {
  return module ? module->module->target->name.c_str() : nullptr;
}

size_t tuff_module_function_count(const tuff_module *module) {
  return module ? module->module->signatures.size() : 0;
}

const tuff_function_info *tuff_module_function_info(const tuff_module *module,
                                                    size_t index) {
  return index < tuff_module_function_count(module)
             ? &module->module->signatures[index].info
             : nullptr;
}

void tuff_module_release(tuff_module *module) { delete module; }

tuff_status tuff_call_create(tuff_module *module, const char *function,
                             tuff_call **out_call) {
  return produce(out_call, [&] {
    return new tuff_call{Call(NOT_NULL(module)->module, NOT_NULL(function))};
  });
}

const tuff_function_info *tuff_call_function_info(const tuff_call *call) {
  return call ? &call->call.getSignature().info : nullptr;
}

tuff_status tuff_call_bind_input(tuff_call *call, size_t index,
                                 tuff_buffer *buffer,
                                 const tuff_tensor_type *type) {
  return guard([&] {
    NOT_NULL(call)->call.bindInput(index, NOT_NULL(buffer)->buffer, type);
  });
}

tuff_status tuff_call_infer_types(const tuff_call *call,
                                  const tuff_tensor_type *inputs,
                                  tuff_tensor_type *out_types) {
  return guard([&] {
    const tuff_function_info &info = NOT_NULL(call)->call.getSignature().info;
    std::span types(requireData(inputs, info.input_count), info.input_count);
    std::ranges::copy(call->call.inferTypes(types),
                      requireData(out_types, info.output_count));
  });
}

tuff_status tuff_call_output_donor(const tuff_call *call, size_t index,
                                   size_t *out_input) {
  return produce(out_input, [&] {
    return NOT_NULL(call)->call.getDonor(index).value_or(TUFF_NO_DONOR);
  });
}

tuff_status tuff_call_output_type(const tuff_call *call, size_t index,
                                  tuff_tensor_type *out_type) {
  return produce(out_type,
                 [&] { return NOT_NULL(call)->call.getOutputType(index); });
}

tuff_status tuff_call_flops(const tuff_call *call, uint64_t *out_flops) {
  return produce(out_flops, [&] { return NOT_NULL(call)->call.getFlops(); });
}

tuff_status tuff_call_bind_output(tuff_call *call, size_t index,
                                  tuff_buffer *buffer) {
  return guard([&] {
    NOT_NULL(call)->call.bindOutput(index, NOT_NULL(buffer)->buffer);
  });
}

tuff_status tuff_call_bind_state(tuff_call *call, size_t index,
                                 tuff_buffer *buffer,
                                 const tuff_tensor_type *type) {
  return guard([&] {
    NOT_NULL(call)->call.bindState(index, NOT_NULL(buffer)->buffer, type);
  });
}

tuff_status tuff_call_prepare(tuff_call *call) {
  return guard([&] { NOT_NULL(call)->call.prepare(); });
}

tuff_status tuff_call_run(tuff_call *call) {
  return guard([&] {
    NOT_NULL(call)->call.submit({});
    call->call.wait();
  });
}

tuff_status tuff_call_submit(tuff_call *call) {
  return guard([&] { NOT_NULL(call)->call.submit({}); });
}

tuff_status tuff_call_poll(const tuff_call *call, bool *out_done) {
  return produce(out_done, [&] { return NOT_NULL(call)->call.isDone(); });
}

tuff_status tuff_call_wait(tuff_call *call) {
  return guard([&] { NOT_NULL(call)->call.wait(); });
}

void tuff_call_release(tuff_call *call) { delete call; }

tuff_status tuff_call_cost(tuff_call *call, tuff_cost *out_cost) {
  return produce(out_cost, [&] {
    const Recording &trace = NOT_NULL(call)->call.getTrace();
    return getCost(trace.dispatches, call->call.getArenaSize());
  });
}

tuff_status tuff_report_create(const void *data, size_t size,
                               tuff_report **out_report) {
  return produce(out_report, [&] {
    std::span file(static_cast<const uint8_t *>(requireData(data, size)), size);
    return new tuff_report{Report(file)};
  });
}

size_t tuff_report_plan_count(const tuff_report *report) {
  return report ? report->report.plans.size() : 0;
}

const tuff_plan_info *tuff_report_plan_info(const tuff_report *report,
                                            size_t index) {
  return index < tuff_report_plan_count(report) ? &report->report.plans[index]
                                                : nullptr;
}

void tuff_report_release(tuff_report *report) { delete report; }

tuff_status tuff_call_benchmark(tuff_call *const *calls, size_t count,
                                double *out_seconds) {
  return produce(out_seconds, [&] { return benchmark(unwrap(calls, count)); });
}

tuff_status tuff_call_profile(tuff_call *const *calls, size_t count,
                              tuff_profile **out_profile) {
  return produce(out_profile, [&] {
    return new tuff_profile(profile(unwrap(calls, count)));
  });
}

size_t tuff_profile_launch_count(const tuff_profile *profile) {
  return profile ? profile->launches.size() : 0;
}

const tuff_launch_info *tuff_profile_launch_info(const tuff_profile *profile,
                                                 size_t index) {
  return index < tuff_profile_launch_count(profile) ? &profile->launches[index]
                                                    : nullptr;
}

void tuff_profile_release(tuff_profile *profile) { delete profile; }
