//===- Trial.h - One fusion, run alone on scratch tensors -----------------===//
//
// Failures are thrown, as the runtime's C++ classes throw them.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_COMPILER_TRIAL_H
#define TUFF_LIB_COMPILER_TRIAL_H

#include "tuff/Kernel/Ops.h"
#include "tuff/runtime.hpp"

namespace tuff {

/// The text of a module whose @main holds just `fusion`.
std::string isolate(kernel::FusionOp fusion);

/// Compiles and loads such a module, after `edit` has changed its fusion. It
/// has a context of its own, so threads may call this at once.
runtime::Module
buildTrial(const runtime::Device &device, llvm::StringRef source,
           llvm::function_ref<mlir::LogicalResult(kernel::FusionOp)> edit);

class Scratch {
public:
  /// Fills inputs of the fusion's types with seeded random values.
  Scratch(const runtime::Device &device, kernel::FusionOp fusion);

  /// Binds set number `turn` of the buffers.
  void bind(const runtime::Call &call, size_t turn) const;
  /// Sets the inputs that may be indices to 0, which suits an axis of extent 1.
  void clearIndices() const;
  /// Runs `call`, which has the first set, and returns the host's seconds.
  double run(const runtime::Call &call) const;
  /// The device's seconds, with inputs that rotate out of the cache.
  double time(const runtime::Module &module) const;

  /// Takes the last run's results as the right ones.
  void keepResults();
  /// Says how the last run's results differ from those, or gives "".
  std::string findMismatch();

private:
  struct Tensor {
    mlir::RankedTensorType type;
    std::vector<runtime::Buffer> buffers;
    std::vector<uint8_t> expected;
    /// The largest finite magnitude in `expected`.
    double scale = 0;
  };

  std::vector<Tensor> inputs, results;
  size_t setCount = 1;
  /// The narrowest float that the fusion rounds to, or null.
  mlir::Type roughest;
  std::vector<uint8_t> spare;
};

} // namespace tuff

#endif // TUFF_LIB_COMPILER_TRIAL_H
