//===- Timing.cpp - --bench and --profile ---------------------------------===//
//
// The runtime does the timing; this file chooses the buffers and lays out the
// report.
//
//===----------------------------------------------------------------------===//

#include "tuff-run/Timing.h"

#include "Common/Program.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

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

namespace {
/// Measures each of a device's ceilings when it is first needed.
class Ceilings {
public:
  explicit Ceilings(const runtime::Device &device) : device(device) {}

  /// The share of the nearest ceiling that `launch` reaches, and its name.
  std::pair<double, StringRef> rate(const tuff_launch_info &launch) {
    double memory = static_cast<double>(launch.bytes) / get("memory"),
           compute = 0;
    StringRef matrix = launch.matrix;
    // Matrices of bytes have no measured ceiling.
    if (launch.flops > 0 && !matrix.contains("i8_"))
      compute = launch.flops / get(matrix.empty() ? "fma" : matrix.str());
    StringRef unit = matrix.empty() ? "fma" : "matrix";
    return {divide(std::max(memory, compute), launch.seconds),
            memory >= compute ? "memory" : unit};
  }

  void print(raw_ostream &os) const {
    ListSeparator comma;
    os << "ceilings: ";
    for (const auto &[kind, value] : rates)
      os << comma << kind << format(" %.1f", value / 1e9)
         << (kind == "memory" ? " GB/s" : " GFLOP/s");
    os << "\n";
  }

private:
  double get(const std::string &kind) {
    auto [entry, isNew] = rates.try_emplace(kind);
    if (isNew)
      check(tuff_ceiling_measure(device.get(), kind.c_str(), &entry->second));
    return entry->second;
  }

  const runtime::Device &device;
  std::map<std::string, double> rates;
};
} // namespace

/// Goes by NVIDIA's name for the statistic, and AMD's.
static std::string countRegisters(const tuff_launch_info &launch) {
  for (const tuff_statistic &statistic :
       ArrayRef(launch.statistics, launch.statistic_count))
    if (StringRef name = statistic.name;
        name.equals_insensitive("register count") ||
        name.equals_insensitive("vgprs"))
      return formatv("{0:f0}", statistic.value);
  return "-";
}

void printProfile(const runtime::Profile &profile,
                  const runtime::Device &device, raw_ostream &os) {
  Ceilings ceilings(device);
  StringRef heading = "kernel";
  size_t width = heading.size();
  double total = 0;
  for (size_t i = 0; i < profile.size(); ++i) {
    width = std::max(width, std::strlen(profile[i].kernel));
    total += profile[i].seconds;
  }

  os << "profile:\n   time (us)   share      of ceiling  registers  "
     << left_justify(heading, width) << "  location\n";
  for (size_t i = 0; i < profile.size(); ++i) {
    const tuff_launch_info &launch = profile[i];
    auto [reached, ceiling] = ceilings.rate(launch);
    os << format("%12.2f %6.1f%%  %6.1f%% ", launch.seconds * 1e6,
                 100 * divide(launch.seconds, total), 100 * reached)
       << left_justify(ceiling, 6) << right_justify(countRegisters(launch), 11)
       << "  " << left_justify(launch.kernel, width) << "  " << launch.location
       << "\n";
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
  if (profile.size() > 0)
    ceilings.print(os);
}

} // namespace tuff::tools
