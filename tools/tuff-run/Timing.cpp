//===- Timing.cpp - --bench and --profile ---------------------------------===//
//
// The runtime does the timing; this file chooses the buffers and lays out the
// report.
//
//===----------------------------------------------------------------------===//

#include "tuff-run/Timing.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tuff::tools {

/// Three times the 50 MB cache of an H100.
constexpr uint64_t kRotationBytes = 150'000'000;
/// Calls too small to reach kRotationBytes within this many are bound by the
/// cost of a launch, not by memory.
constexpr size_t kMaxCalls = 512;

Rotation::Rotation(const DeviceFunction &function, ArrayRef<Tensor> inputs,
                   const BoundCall &first)
    : calls({first.call}), bytesPerCall(first.bytes) {
  while (calls.size() * bytesPerCall < kRotationBytes &&
         calls.size() < kMaxCalls)
    calls.push_back(function.bind(inputs).call);
}

static double divide(double amount, double seconds) {
  return seconds > 0 ? amount / seconds : 0;
}

void Rotation::printBenchmark(raw_ostream &os) const {
  double seconds = runtime::benchmark(calls);
  auto bytes = static_cast<double>(bytesPerCall);
  auto flops = static_cast<double>(calls.front().flops());
  os << formatv("bench: {0:f2} us, {1:f2} GB/s, {2:f2} GFLOP/s (median device "
                "time; {3} sets of buffers, {4:f1} MB in all)\n",
                seconds * 1e6, divide(bytes, seconds) / 1e9,
                divide(flops, seconds) / 1e9, calls.size(),
                bytes * static_cast<double>(calls.size()) / 1e6);
}

void Rotation::printProfile(raw_ostream &os) const {
  runtime::Profile profile(calls);
  StringRef heading = "kernel";
  size_t width = heading.size();
  double total = 0;
  for (size_t i = 0; i < profile.size(); ++i) {
    width = std::max(width, std::strlen(profile[i].kernel));
    total += profile[i].seconds;
  }

  os << "profile:\n   time (us)   share  " << left_justify(heading, width)
     << "  location\n";
  for (size_t i = 0; i < profile.size(); ++i) {
    const tuff_launch_info &launch = profile[i];
    os << format("%12.2f %6.1f%%  ", launch.seconds * 1e6,
                 100 * divide(launch.seconds, total))
       << left_justify(launch.kernel, width) << "  " << launch.location << "\n";
    ListSeparator comma;
    if (launch.statistic_count == 0)
      continue;
    os.indent(24);
    for (const tuff_statistic &statistic :
         ArrayRef(launch.statistics, launch.statistic_count))
      os << comma << statistic.name << format(" %.10g", statistic.value);
    os << "\n";
  }
  os << format("%12.2f          total\n", total * 1e6);
}

} // namespace tuff::tools
