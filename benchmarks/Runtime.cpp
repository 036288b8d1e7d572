//===- Runtime.cpp - The host's costs of a plan of 100 kernels ------------===//
//
// tuff-bench-runtime FOLDER
//
// The module and its pipeline cache are kept in the folder. So the first run
// gives the cold time to a result, and the next the warm one.
//
//===----------------------------------------------------------------------===//

#include "tuff/runtime.hpp"
#include "tuff-c/compiler.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numeric>

using namespace tuff::runtime;
using Clock = std::chrono::steady_clock;

static constexpr int kKernels = 100, kElements = 4096, kRuns = 2000;

// This counts for the runtime too, which takes its operator new from here.
static std::atomic<size_t> heapAllocations;
void *operator new(size_t size) {
  ++heapAllocations;
  if (void *memory = std::malloc(std::max<size_t>(size, 1)))
    return memory;
  throw std::bad_alloc();
}
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, size_t) noexcept { std::free(memory); }

/// Each kernel reads the one before it, and rolls by another distance.
static std::string writeProgram() {
  std::string text = "!t = tensor<" + std::to_string(kElements) +
                     "xi32>\nfunc.func @main(%0: !t) -> !t {\n";
  for (int i = 1; i <= kKernels; ++i)
    text += "%" + std::to_string(i) + " = tuff.roll %" + std::to_string(i - 1) +
            " shifts = [" + std::to_string(i) + "] dims = [0] : !t\n";
  return text + "return %" + std::to_string(kKernels) + " : !t\n}";
}

static void compile(const Device &device, const std::filesystem::path &path) {
  std::string source = writeProgram();
  tuff_program *program = nullptr;
  tuff_compile_options *options = nullptr;
  tuff_bytes *bytes = nullptr;
  auto must = [](tuff_compiler_error *error) {
    if (error)
      throw std::runtime_error(tuff_compiler_error_message(error));
  };
  must(
      tuff_program_parse(source.data(), source.size(), "rolls.mlir", &program));
  must(tuff_compile_options_create(&options));
  must(tuff_compile_options_set_fuse(options, false));
  must(tuff_compile_options_add_target(options, device.info().description));
  must(tuff_program_compile(program, options, &bytes));
  std::ofstream(path, std::ios::binary)
      .write(tuff_bytes_data(bytes),
             static_cast<int64_t>(tuff_bytes_size(bytes)));
  tuff_bytes_release(bytes);
  tuff_compile_options_release(options);
  tuff_program_release(program);
}

static double getMicroseconds(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start)
      .count();
}

static void printTimes(const char *name, std::vector<double> times) {
  std::ranges::sort(times);
  std::cout << name << ": median " << times[times.size() / 2]
            << " us, 99th percentile " << times[times.size() * 99 / 100]
            << " us\n";
}

static void measure(const std::filesystem::path &folder) {
  const char *selector = std::getenv("TUFF_DEVICE");
  Device device(selector ? selector : "auto");
  std::filesystem::path path = folder / "rolls.tuff";
  bool isWarm = exists(path);
  create_directories(folder);
  if (!isWarm)
    compile(device, path);
  device.setCacheDir(folder.string());
  std::vector<int32_t> x(kElements), y(kElements);
  std::iota(x.begin(), x.end(), 0);

  Clock::time_point start = Clock::now();
  Call call(Module::loadFile(device, path.string()));
  Buffer input(device, 4 * x.size()), output(device, 4 * y.size());
  call.bindInput(0, input);
  call.bindOutput(0, output);
  input.upload(x.data(), input.size());
  call.run();
  output.download(y.data(), output.size());
  double first = getMicroseconds(start);
  std::ranges::rotate(x, x.end() - kKernels * (kKernels + 1) / 2 % kElements);
  if (x != y || call.cost().kernel_count != kKernels)
    throw std::runtime_error("the result or the number of kernels is wrong");

  std::vector<double> submits(kRuns), runs(kRuns);
  tuff_device_stats before = device.stats();
  size_t heap = heapAllocations;
  for (int run = 0; run < kRuns; ++run) {
    start = Clock::now();
    call.bindInput(0, input);
    call.bindOutput(0, output);
    call.submit();
    submits[run] = getMicroseconds(start);
    call.wait();
    runs[run] = getMicroseconds(start);
  }
  heap = heapAllocations - heap;
  tuff_device_stats after = device.stats();

  std::cout << "device: " << device.info().name << " (" << device.info().driver
            << ")\nload to first result, " << (isWarm ? "warm: " : "cold: ")
            << first / 1e3 << " ms\nin " << kRuns << " repeated calls: " << heap
            << " heap allocations, "
            << after.allocation_count - before.allocation_count
            << " device allocations, "
            << after.recording_count - before.recording_count
            << " recordings\n";
  printTimes("bind and submit", submits);
  printTimes("the same, and wait", runs);
  std::cout << "on the device: " << benchmark({&call, 1}) * 1e6 << " us\n";
}

int main(int argc, char **argv) try {
  if (argc != 2) {
    std::cerr << "usage: tuff-bench-runtime FOLDER\n";
    return 2;
  }
  measure(argv[1]);
} catch (const std::exception &error) {
  std::cerr << "error: " << error.what() << "\n";
  return 1;
}
