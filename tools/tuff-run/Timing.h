//===- Timing.h - --bench and --profile -----------------------------------===//
//
// Times a function on the device and prints the figures.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TOOLS_RUN_TIMING_H
#define TUFF_TOOLS_RUN_TIMING_H

#include "tuff-run/DeviceFunction.h"
#include "llvm/Support/raw_ostream.h"

namespace tuff::tools {

/// Calls of one function on copies of the same inputs. They take turns, so that
/// none finds its data in the device's cache.
class Rotation {
public:
  Rotation(const DeviceFunction &function, llvm::ArrayRef<Tensor> inputs,
           const BoundCall &first);

  void printBenchmark(llvm::raw_ostream &os) const;
  runtime::Profile profile() const { return runtime::Profile(calls); }

private:
  std::vector<runtime::Call> calls;
  uint64_t bytesPerCall;
};

void printProfile(const runtime::Profile &profile,
                  const runtime::Device &device, llvm::raw_ostream &os);

} // namespace tuff::tools

#endif // TUFF_TOOLS_RUN_TIMING_H
