//===- Ceilings.cpp - The most that a device can do -----------------------===//
//
// Times a plain copy, or a kernel that only multiplies.
//
//===----------------------------------------------------------------------===//

#include "tuff/Tuning/Tuner.h"

#include "Trial.h"

#include "tuff/Tuning/Candidates.h"

#include "mlir/AsmParser/AsmParser.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tuff;

static constexpr const char *kCopy = R"(
!t = tensor<{0}xf32>
func.func @main(%x: !t) -> !t {{
  %y = tuff_kernel.fusion(%x) : (!t) -> !t {{
  ^bb0(%inside: !t):
    tuff_kernel.yield %inside : !t
  }
  return %y : !t
})";

llvm::Expected<double> tuff::measureCeiling(tuff_device *handle,
                                            StringRef kind) {
  runtime::Device device = runtime::Device::borrow(handle);
  llvm::Expected<TargetInfo> target =
      TargetInfo::fromJson(device.info().description);
  if (!target)
    return target.takeError();
  bool isMemory = kind == "memory";
  if (!isMemory && kind != "fma" && !kind.starts_with("matrix_"))
    return llvm::createStringError(
        "expected 'memory', 'fma' or the feature of a "
        "matrix, but got '" +
        kind + "'");
  int64_t count = isMemory ? 1 << 25 : target->computeUnits * 8192;
  if (device.isCpu())
    count = isMemory ? 1 << 22 : 1024;
  try {
    runtime::Call call(buildTrial(
        device, llvm::formatv(kCopy, count).str(),
        [&](kernel::FusionOp fusion) {
          if (isMemory)
            return success();
          Type operand = parseType(
              kind == "fma" ? "f32" : kind.split('_').second.split('_').first,
              fusion.getContext());
          return operand ? replaceByPeakKernel(fusion, *target, operand)
                         : failure();
        }));
    call.bindInput(0, runtime::Buffer(device, 4 * count));
    call.bindOutput(0, runtime::Buffer(device, 4 * count));
    double work = isMemory ? 8 * static_cast<double>(count)
                           : runtime::Profile({&call, 1})[0].flops;
    return work / runtime::benchmark({&call, 1});
  } catch (const std::runtime_error &error) {
    return llvm::createStringError(error.what());
  }
}
