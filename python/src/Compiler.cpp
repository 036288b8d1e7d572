//===- Compiler.cpp - tuff-c/compiler.h for Python ------------------------===//

#include "Bindings.h"

#include "tuff-c/compiler.h"
#include "tuff/runtime.hpp"

namespace tuff::python {
namespace {

template <typename T>
using Owner = std::unique_ptr<T, void (*)(T *)>;

void check(tuff_compiler_error *error) {
  Owner<tuff_compiler_error> owner(error, tuff_compiler_error_release);
  if (error)
    throw runtime::Error(TUFF_ERROR_INVALID_ARGUMENT,
                         tuff_compiler_error_message(error));
}

/// Calls a function that gives a handle through its last parameter.
template <typename T, typename Create, typename... Args>
Owner<T> create(void (*release)(T *), Create function, Args... args) {
  T *handle = nullptr;
  nb::gil_scoped_release unlocked;
  check(function(args..., &handle));
  return {handle, release};
}

Type convert(const tuff_program_type &type) {
  return {type.element, {type.extents, type.extents + type.rank}};
}

std::vector<Type> convert(const tuff_program_type *types, size_t count) {
  std::vector<Type> converted;
  for (const tuff_program_type &type : std::span(types, count))
    converted.push_back(convert(type));
  return converted;
}

Owner<tuff_compile_options> makeOptions(bool fuse,
                                        const std::string &precision) {
  auto options =
      create(tuff_compile_options_release, tuff_compile_options_create);
  check(tuff_compile_options_set_fuse(options.get(), fuse));
  check(tuff_compile_options_set_matmul_precision(options.get(),
                                                  precision.c_str()));
  return options;
}

class Program {
public:
  Program(const std::string &source, const std::string &fileName, bool infer)
      : handle(create(tuff_program_release,
                      infer ? tuff_program_infer : tuff_program_parse,
                      source.data(), source.size(), fileName.c_str())) {}

  uint64_t getLargestTensor() const {
    return tuff_program_largest_tensor(handle.get());
  }
  bool isPortable() const { return tuff_program_is_portable(handle.get()); }

  std::vector<Signature> getSignatures() const {
    std::vector<Signature> signatures;
    while (auto *next =
               tuff_program_function_at(handle.get(), signatures.size()))
      signatures.emplace_back(next->name,
                              convert(next->arguments, next->argument_count),
                              convert(next->results, next->result_count));
    return signatures;
  }

  /// An exception from `report`, such as an interrupt, ends the tuning.
  bool tune(const runtime::Device &device, const std::string &path,
            double budget, const nb::callable &report, bool fuse,
            const std::string &precision) const {
    struct Listener {
      const nb::callable &report;
      std::exception_ptr error;
    } listener{report};
    auto handler = [](const char *text, void *data) {
      auto &own = *static_cast<Listener *>(data);
      nb::gil_scoped_acquire locked;
      try {
        if (!own.error)
          own.report(text);
      } catch (...) {
        own.error = std::current_exception();
      }
      return !own.error;
    };
    auto options = makeOptions(fuse, precision);
    bool isDone = false;
    {
      nb::gil_scoped_release unlocked;
      check(tuff_program_tune(handle.get(), options.get(), device.get(),
                              path.c_str(), budget, handler, &listener,
                              &isDone));
    }
    if (listener.error)
      std::rethrow_exception(listener.error);
    return isDone;
  }

  nb::bytes compile(const std::vector<std::string> &targets, bool fuse,
                    const std::string &precision,
                    const std::string &tuning) const {
    auto options = makeOptions(fuse, precision);
    if (!tuning.empty())
      check(tuff_compile_options_set_tuning(options.get(), tuning.c_str()));
    for (const std::string &target : targets)
      check(tuff_compile_options_add_target(options.get(), target.c_str()));
    auto bytes = create(tuff_bytes_release, tuff_program_compile, handle.get(),
                        options.get());
    return nb::bytes(tuff_bytes_data(bytes.get()),
                     tuff_bytes_size(bytes.get()));
  }

  std::vector<std::pair<Type, nb::bytes>> interpret(
      const std::string &function,
      const std::vector<std::pair<Type, Bytes<const uint8_t>>> &inputs) const {
    std::vector<tuff_host_tensor> arguments;
    arguments.reserve(inputs.size());
    for (const auto &[type, data] : inputs) {
      const auto &[element, extents] = type;
      arguments.push_back({{element.c_str(), extents.size(), extents.data()},
                           data.data(),
                           data.size()});
    }
    auto reference =
        create(tuff_reference_release, tuff_program_interpret, handle.get(),
               function.c_str(), arguments.data(), arguments.size());
    std::vector<std::pair<Type, nb::bytes>> outputs;
    while (auto *next = tuff_reference_result(reference.get(), outputs.size()))
      outputs.emplace_back(convert(next->type),
                           nb::bytes(next->data, next->size));
    return outputs;
  }

private:
  Owner<tuff_program> handle;
};

/// Belongs to one thread at a time.
class Inference {
public:
  Inference() : handle(create(tuff_inference_release, tuff_inference_create)) {}

  std::string getResultTypes(const std::string &source) {
    return read(create(tuff_bytes_release, tuff_inference_result_types,
                       handle.get(), source.data(), source.size()));
  }

  std::string simplifyExtent(const std::string &extent) {
    return read(create(tuff_bytes_release, tuff_inference_simplify_extent,
                       handle.get(), extent.c_str()));
  }

private:
  static std::string read(const Owner<tuff_bytes> &text) {
    return {tuff_bytes_data(text.get()), tuff_bytes_size(text.get())};
  }

  Owner<tuff_inference> handle;
};

} // namespace

void bindCompiler(nb::module_ &module) {
  module.def("build_id", tuff_compiler_build_id);
  nb::class_<Program>(module, "Program")
      .def(nb::init<const std::string &, const std::string &, bool>(),
           nb::arg(), nb::arg(), nb::arg("infer") = false)
      .def_prop_ro("largest_tensor", &Program::getLargestTensor)
      .def_prop_ro("is_portable", &Program::isPortable)
      .def_prop_ro("signatures", &Program::getSignatures)
      .def("compile", &Program::compile, nb::arg(), nb::arg("fuse") = true,
           nb::arg("precision") = "highest", nb::arg("tuning") = "")
      .def("tune", &Program::tune, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg("fuse") = true, nb::arg("precision") = "highest")
      .def("interpret", &Program::interpret);
  nb::class_<Inference>(module, "Inference")
      .def(nb::init<>())
      .def("result_types", &Inference::getResultTypes)
      .def("simplify_extent", &Inference::simplifyExtent);
}

} // namespace tuff::python
