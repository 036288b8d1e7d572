//===- Dispatch.h - A launch, worked out for one call ---------------------===//
//
// Picks a launch's variant, evaluates its expressions, and checks the results
// against the buffers and the device's limits.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_DISPATCH_H
#define TUFF_RUNTIME_SRC_DISPATCH_H

#include "Frame.h"
#include "Module.h"

#include <array>

namespace tuff::impl {

/// A kernel's launch or, with no pipeline, a transfer. A transfer copies the
/// first of two `buffers` to the second, or writes `words` to the only one.
struct Dispatch {
  bool operator==(const Dispatch &) const = default;

  /// The floating-point operations of its products, or 0 if they are unknown.
  double getFlops() const;
  /// A guess at its time, in operations.
  double estimateWork() const;

  /// It may not be compiled yet.
  Pipeline *pipeline = nullptr;
  /// Whether all earlier dispatches must finish first.
  bool barrier = false;
  std::array<uint32_t, 3> grid{};
  /// A kernel's push constants.
  std::vector<uint32_t> words;
  std::vector<Region> buffers;
  /// The size of all that a kernel reaches, by descriptors or by addresses.
  uint64_t bytes = 0;
};

/// Returns the bytes that `binding` names. `kernel` is null unless it is one of
/// a kernel's buffers.
Region resolveBinding(const Module &module, const Frame &frame,
                      const format::BindingT &binding,
                      const format::KernelT *kernel = nullptr);

/// Gives nothing if the launch's grid is empty.
std::optional<Dispatch> resolveKernel(Module &module, const Frame &frame,
                                      const format::LaunchT &launch);

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_DISPATCH_H
