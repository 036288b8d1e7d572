//===- Modules.h - Modules written by hand for the tests --------*- C++ -*-===//
//
// These keep the runtime's tests independent of the compiler, and reach the
// mistakes that it never makes.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TEST_RUNTIME_MODULES_H
#define TUFF_TEST_RUNTIME_MODULES_H

#include "tuff/module_format.h"

namespace tuff::test {

/// Reads postfix text, with `n` and `m` for symbols 0 and 1: "n 63 + 64 /".
std::unique_ptr<format::ExprT> expr(const std::string &text);

std::unique_ptr<format::TensorTypeT> vectorType(const std::string &length);

/// A launch of kernel 0 that adds `addend` to the `n` elements of `from`.
std::unique_ptr<format::VariantT> addVariant(format::Space from,
                                             format::Space to, int addend);

/// Appends a launch to the plan of the first target's first function.
void addLaunch(format::ModuleT &module,
               std::unique_ptr<format::VariantT> variant);

/// Returns `main(x: tensor<?xi32>) -> x + 1`, for the target "plain".
format::ModuleT makeIncrement();

/// Returns a kernel like that of makeIncrement(), which adds the subgroup size.
std::vector<uint32_t> assembleAddSubgroupSize();

inline format::TargetT &getTarget(format::ModuleT &module) {
  return *module.targets[0];
}
inline format::KernelT &getKernel(format::ModuleT &module) {
  return *getTarget(module).kernels[0];
}
inline format::PlanT &getPlan(format::ModuleT &module) {
  return *getTarget(module).plans[0];
}
inline format::VariantT &getVariant(format::ModuleT &module) {
  return *getPlan(module).launches[0]->variants[0];
}

} // namespace tuff::test

#endif // TUFF_TEST_RUNTIME_MODULES_H
