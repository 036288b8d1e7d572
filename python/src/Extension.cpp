//===- Extension.cpp - The entry point of tuff._native --------------------===//

#include "Bindings.h"

#include "tuff/runtime.hpp"

NB_MODULE(_native, module) {
  using namespace tuff::python;
  // The caches of `typing` outlive the module once a user names one of its
  // types.
  nb::set_leak_warnings(false);
  nb::exception<tuff::runtime::Error> error(module, "Error");
  error.attr("__module__") = "tuff";
  error.attr("__doc__") = "A failure to compile, load or run a program.";
  bindBfloat16(module);
  bindCompiler(module);
  bindRuntime(module);
}
