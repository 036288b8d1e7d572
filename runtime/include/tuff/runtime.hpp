//===- runtime.hpp - The runtime's C API as C++ classes ---------*- C++ -*-===//
//
// Each class shares one handle of runtime.h, which documents the functions.
// Copies refer to the same object, and a failed status is thrown as an Error.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_HPP
#define TUFF_RUNTIME_HPP

#include "tuff/runtime.h"

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace tuff::runtime {

class Error : public std::runtime_error {
public:
  Error(tuff_code code, const std::string &message)
      : std::runtime_error(message), errorCode(code) {}
  tuff_code code() const { return errorCode; }

private:
  tuff_code errorCode;
};

/// Releases `status`, and throws it if it is a failure.
inline void check(tuff_status status) {
  std::unique_ptr<tuff_error, void (*)(tuff_status)> owner(status,
                                                           tuff_status_release);
  if (status)
    throw Error(tuff_status_code(status), tuff_status_message(status));
}

inline uint64_t tensorSize(const tuff_tensor_type &type) {
  uint64_t size = 0;
  check(tuff_tensor_size(&type, &size));
  return size;
}

/// Shared ownership of a C handle.
template <typename T, void (*Release)(T *)>
class Handle {
public:
  T *get() const { return handle.get(); }

protected:
  template <typename Create, typename... Args>
  void create(Create function, Args... args) {
    T *created = nullptr;
    check(function(args..., &created));
    take(created);
  }
  void take(T *owned) { handle.reset(owned, Release); }
  void refer(T *borrowed) {
    handle.reset(borrowed, [](T *) {});
  }

private:
  std::shared_ptr<T> handle;
};

class DeviceList : public Handle<tuff_device_list, tuff_device_list_release> {
public:
  DeviceList() { create(tuff_device_list_create); }
  size_t size() const { return tuff_device_list_count(get()); }
  const tuff_device_info &operator[](size_t index) const {
    return *tuff_device_list_info(get(), index);
  }
};

class Device : public Handle<tuff_device, tuff_device_release> {
public:
  explicit Device(const std::string &selector = "auto") {
    create(tuff_device_open, selector.c_str());
  }
  const tuff_device_info &info() const { return *tuff_device_get_info(get()); }
  bool isCpu() const { return info().type == TUFF_DEVICE_CPU; }
  /// Refers to a device that the caller keeps, and releases.
  static Device borrow(tuff_device *device) { return {device, Borrowed()}; }
  /// Takes over a device that the C API has made.
  static Device own(tuff_device *device) { return {device, Owned()}; }

  void setLog(tuff_log_handler handler, void *userData = nullptr) const {
    check(tuff_device_set_log(get(), handler, userData));
  }
  void setCacheDir(const std::string &path) const {
    check(tuff_device_set_cache_dir(get(), path.c_str()));
  }
  tuff_device_stats stats() const {
    tuff_device_stats counts{};
    check(tuff_device_get_stats(get(), &counts));
    return counts;
  }

private:
  struct Borrowed {};
  struct Owned {};
  Device(tuff_device *device, Borrowed) { refer(device); }
  Device(tuff_device *device, Owned) { take(device); }
};

class Buffer : public Handle<tuff_buffer, tuff_buffer_release> {
public:
  Buffer(const Device &device, uint64_t size) {
    create(tuff_buffer_create, device.get(), size);
  }
  uint64_t size() const { return tuff_buffer_size(get()); }
  void upload(const void *data, size_t size, uint64_t offset = 0) const {
    check(tuff_buffer_upload(get(), offset, data, size));
  }
  void download(void *data, size_t size, uint64_t offset = 0) const {
    check(tuff_buffer_download(get(), offset, data, size));
  }
  /// Takes over a buffer that the C API has made.
  static Buffer own(tuff_buffer *handle) {
    Buffer buffer;
    buffer.take(handle);
    return buffer;
  }

private:
  Buffer() = default;
};

class Module : public Handle<tuff_module, tuff_module_release> {
public:
  Module(const Device &device, std::span<const uint8_t> bytes) {
    create(tuff_module_load, device.get(), bytes.data(), bytes.size());
  }
  Module(const Device &device, const void *data, size_t size) {
    create(tuff_module_load, device.get(), data, size);
  }
  static Module loadFile(const Device &device, const std::string &path) {
    Module module;
    module.create(tuff_module_load_file, device.get(), path.c_str());
    return module;
  }
  const char *target() const { return tuff_module_target(get()); }
  size_t functionCount() const { return tuff_module_function_count(get()); }
  const tuff_function_info &function(size_t index) const {
    return *tuff_module_function_info(get(), index);
  }

private:
  Module() = default;
};

class Call : public Handle<tuff_call, tuff_call_release> {
public:
  explicit Call(const Module &module, const std::string &function = "main") {
    create(tuff_call_create, module.get(), function.c_str());
  }
  const tuff_function_info &function() const {
    return *tuff_call_function_info(get());
  }
  void bindInput(size_t index, const Buffer &buffer) const {
    check(tuff_call_bind_input(get(), index, buffer.get(), nullptr));
  }
  void bindInput(size_t index, const Buffer &buffer,
                 const tuff_tensor_type &type) const {
    check(tuff_call_bind_input(get(), index, buffer.get(), &type));
  }
  tuff_tensor_type outputType(size_t index) const {
    tuff_tensor_type type{};
    check(tuff_call_output_type(get(), index, &type));
    return type;
  }
  std::vector<tuff_tensor_type>
  inferTypes(std::span<const tuff_tensor_type> inputs) const {
    if (inputs.size() != function().input_count)
      throw Error(TUFF_ERROR_INVALID_ARGUMENT,
                  "expected a type for each input");
    std::vector<tuff_tensor_type> types(function().output_count);
    check(tuff_call_infer_types(get(), inputs.data(), types.data()));
    return types;
  }
  std::optional<size_t> outputDonor(size_t index) const {
    size_t input = 0;
    check(tuff_call_output_donor(get(), index, &input));
    return input == TUFF_NO_DONOR ? std::nullopt : std::optional(input);
  }
  tuff_cost cost() const {
    tuff_cost counts{};
    check(tuff_call_cost(get(), &counts));
    return counts;
  }
  uint64_t flops() const {
    uint64_t count = 0;
    check(tuff_call_flops(get(), &count));
    return count;
  }
  void bindOutput(size_t index, const Buffer &buffer) const {
    check(tuff_call_bind_output(get(), index, buffer.get()));
  }
  void bindState(size_t index, const Buffer &buffer,
                 const tuff_tensor_type *type = nullptr) const {
    check(tuff_call_bind_state(get(), index, buffer.get(), type));
  }
  void prepare() const { check(tuff_call_prepare(get())); }
  void run() const { check(tuff_call_run(get())); }
  void submit() const { check(tuff_call_submit(get())); }
  bool poll() const {
    bool isDone = false;
    check(tuff_call_poll(get(), &isDone));
    return isDone;
  }
  void wait() const { check(tuff_call_wait(get())); }
};

class Report : public Handle<tuff_report, tuff_report_release> {
public:
  explicit Report(std::span<const uint8_t> module) {
    create(tuff_report_create, module.data(), module.size());
  }
  size_t size() const { return tuff_report_plan_count(get()); }
  const tuff_plan_info &operator[](size_t index) const {
    return *tuff_report_plan_info(get(), index);
  }
};

namespace detail {
inline std::vector<tuff_call *> getHandles(std::span<const Call> calls) {
  std::vector<tuff_call *> handles;
  for (const Call &call : calls)
    handles.push_back(call.get());
  return handles;
}
} // namespace detail

/// Returns the device's seconds for one call.
inline double benchmark(std::span<const Call> calls) {
  double seconds = 0;
  check(tuff_call_benchmark(detail::getHandles(calls).data(), calls.size(),
                            &seconds));
  return seconds;
}

class Profile : public Handle<tuff_profile, tuff_profile_release> {
public:
  explicit Profile(std::span<const Call> calls) {
    create(tuff_call_profile, detail::getHandles(calls).data(), calls.size());
  }
  size_t size() const { return tuff_profile_launch_count(get()); }
  const tuff_launch_info &operator[](size_t index) const {
    return *tuff_profile_launch_info(get(), index);
  }
};

} // namespace tuff::runtime

#endif // TUFF_RUNTIME_HPP
