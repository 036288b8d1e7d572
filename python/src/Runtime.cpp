//===- Runtime.cpp - tuff/runtime.h for Python ----------------------------===//

#include "Bindings.h"

#include "tuff/runtime.hpp"

#include <nanobind/stl/optional.h>

#include <algorithm>

namespace tuff::python {
namespace {

using runtime::Buffer;
using runtime::Call;
using runtime::Device;
using runtime::Module;

Type convert(const tuff_tensor_type &type) {
  return {tuff_element_name(type.element),
          {type.extents, type.extents + type.rank}};
}

std::vector<Type> convert(const tuff_tensor_type *types, size_t count) {
  std::vector<Type> converted;
  for (const tuff_tensor_type &type : std::span(types, count))
    converted.push_back(convert(type));
  return converted;
}

std::vector<Signature> getSignatures(const Module &module) {
  std::vector<Signature> signatures;
  for (size_t index = 0; index < module.functionCount(); ++index) {
    const tuff_function_info &info = module.function(index);
    signatures.emplace_back(info.name, convert(info.inputs, info.input_count),
                            convert(info.outputs, info.output_count));
  }
  return signatures;
}

/// Binds a tensor that has the input's element type and rank.
void bindInput(const Call &call, size_t index, const Buffer &buffer,
               const std::vector<int64_t> &extents) {
  const tuff_function_info &info = call.function();
  if (index >= info.input_count || extents.size() != info.inputs[index].rank)
    throw nb::value_error("the function has no such input of that rank");
  tuff_tensor_type type = info.inputs[index];
  std::ranges::copy(extents, type.extents);
  call.bindInput(index, buffer, type);
}

/// The kernels, launches, transfers, barriers and arena bytes.
using Cost = std::tuple<size_t, size_t, size_t, size_t, int64_t>;

Cost convert(const tuff_cost &cost) {
  return {cost.kernel_count, cost.launch_count, cost.transfer_count,
          cost.barrier_count, cost.arena_size};
}

/// A function, a target, the cost, the conditional launches and weight bytes.
using Plan = std::tuple<std::string, std::string, Cost, size_t, uint64_t>;

std::vector<Plan> report(const nb::bytes &file) {
  runtime::Report found(
      {static_cast<const uint8_t *>(file.data()), file.size()});
  std::vector<Plan> plans;
  for (size_t index = 0; index < found.size(); ++index) {
    const tuff_plan_info &info = found[index];
    plans.emplace_back(info.function, info.target, convert(info.cost),
                       info.conditional_count, info.weight_size);
  }
  return plans;
}

using Statistics = std::vector<std::pair<std::string, double>>;
/// A kernel's name, location, seconds and statistics.
using Launch = std::tuple<std::string, std::string, double, Statistics>;

std::vector<Launch> profile(const std::vector<Call> &calls) {
  runtime::Profile measured(calls);
  std::vector<Launch> launches;
  for (size_t index = 0; index < measured.size(); ++index) {
    const tuff_launch_info &info = measured[index];
    Statistics statistics;
    for (auto [name, value] : std::span(info.statistics, info.statistic_count))
      statistics.emplace_back(name, value);
    launches.emplace_back(info.kernel, info.location, info.seconds, statistics);
  }
  return launches;
}

} // namespace

void bindRuntime(nb::module_ &module) {
  nb::class_<Device>(module, "Device")
      .def(nb::init<const std::string &>(), WithoutGil())
      .def_prop_ro("name", [](const Device &self) { return self.info().name; })
      .def_prop_ro("driver",
                   [](const Device &self) { return self.info().driver; })
      .def_prop_ro("description",
                   [](const Device &self) { return self.info().description; })
      .def_prop_ro(
          "reserved_bytes",
          [](const Device &self) { return self.stats().reserved_bytes; })
      .def_prop_ro("used_bytes",
                   [](const Device &self) { return self.stats().device_bytes; })
      .def_prop_ro("is_cpu", &Device::isCpu);

  nb::class_<Buffer>(module, "Buffer")
      .def(nb::init<const Device &, uint64_t>(), WithoutGil())
      .def(
          "upload",
          [](const Buffer &self, const Bytes<const uint8_t> &data) {
            self.upload(data.data(), data.size());
          },
          WithoutGil())
      .def(
          "download",
          [](const Buffer &self, const Bytes<uint8_t> &data) {
            self.download(data.data(), data.size());
          },
          nb::arg().noconvert(), WithoutGil());

  nb::class_<Module>(module, "Module")
      .def("__init__",
           [](Module *self, const Device &device, const nb::bytes &file) {
             std::span bytes(static_cast<const uint8_t *>(file.data()),
                             file.size());
             nb::gil_scoped_release unlocked;
             new (self) Module(device, bytes);
           })
      .def_prop_ro("signatures", getSignatures);

  nb::class_<Call>(module, "Call")
      .def(nb::init<const Module &, const std::string &>())
      .def("bind_input", bindInput)
      .def("bind_output", &Call::bindOutput)
      .def("output_type",
           [](const Call &self, size_t index) {
             return convert(self.outputType(index));
           })
      .def("output_donor", &Call::outputDonor)
      .def(
          "cost", [](const Call &self) { return convert(self.cost()); },
          WithoutGil())
      .def("prepare", &Call::prepare, WithoutGil())
      .def("run", &Call::run, WithoutGil());

  module.def(
      "benchmark",
      [](const std::vector<Call> &calls) { return runtime::benchmark(calls); },
      WithoutGil());
  module.def("profile", profile, WithoutGil());
  module.def("report", report);
}

} // namespace tuff::python
