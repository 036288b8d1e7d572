//===- Trial.cpp - One fusion, run alone on scratch tensors ---------------===//

#include "Trial.h"

#include "tuff/Compiler/Pipelines.h"
#include "tuff/Plan/WriteModule.h"
#include "tuff/Reference/Compare.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>
#include <random>

using namespace mlir;
using namespace tuff;

std::string tuff::isolate(kernel::FusionOp fusion) {
  OpBuilder builder(fusion.getContext());
  Location loc = fusion.getLoc();
  OwningOpRef<func::FuncOp> function =
      func::FuncOp::create(loc, "main",
                           builder.getFunctionType(fusion.getOperandTypes(),
                                                   fusion.getResultTypes()));
  builder.setInsertionPointToEnd(function->addEntryBlock());
  Operation *copy = builder.clone(*fusion);
  copy->setOperands(function->getArguments());
  func::ReturnOp::create(builder, loc, copy->getResults());
  std::string text;
  llvm::raw_string_ostream stream(text);
  function->print(stream);
  return text;
}

runtime::Module
tuff::buildTrial(const runtime::Device &device, StringRef source,
                 function_ref<LogicalResult(kernel::FusionOp)> edit) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadAllAvailableDialects();
  std::string complaint;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &said) {
    if (complaint.empty())
      complaint = said.str();
  });
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(source, &context);
  kernel::FusionOp fusion;
  if (module)
    module->walk([&](kernel::FusionOp found) { fusion = found; });

  std::string target = device.info().description;
  PassManager passes(&context);
  passes.enableVerifier(false);
  buildFromFusionsPipeline(passes, {target});
  FailureOr<std::vector<uint8_t>> bytes;
  if (fusion && succeeded(edit(fusion)) && succeeded(passes.run(*module)))
    bytes = writeModule(LoweredProgram{"native", *module, target});
  if (failed(bytes))
    throw std::runtime_error(complaint);
  return {device, *bytes};
}

/// Floats lie in [-1, 1]. Wide integers may be indices, so they are 0 or 1
/// unless they are unsigned, as packed codes are.
static std::vector<uint8_t> makeRandom(RankedTensorType type,
                                       std::mt19937 &random) {
  // A block of prime length repeats, since no fault would share its period.
  auto block = type.clone(std::min<int64_t>(type.getNumElements(), 65521));
  Type element = type.getElementType();
  std::vector<double> reals(block.getNumElements());
  std::vector<int64_t> integers(block.getNumElements());
  bool isFree = element.isInteger(8) || element.isUnsignedInteger();
  for (auto [real, integer] : llvm::zip_equal(reals, integers)) {
    real = std::uniform_real_distribution(-1.0, 1.0)(random);
    integer = static_cast<int64_t>(random() & (isFree ? UINT32_MAX : 1));
  }
  HostTensor values = element.isFloat()
                          ? HostTensor::fromDoubles(block, reals)
                          : HostTensor::fromIntegers(block, integers);
  std::vector<uint8_t> bytes(HostTensor::getByteSize(type));
  for (size_t done = 0; done < bytes.size(); done += values.getBytes().size())
    llvm::copy(values.getBytes().take_front(bytes.size() - done), &bytes[done]);
  return bytes;
}

Scratch::Scratch(const runtime::Device &device, kernel::FusionOp fusion) {
  size_t total = 1;
  for (Value value : llvm::concat<Value>(ValueRange(fusion.getInputs()),
                                         ValueRange(fusion.getResults())))
    total += HostTensor::getByteSize(cast<RankedTensorType>(value.getType()));
  if (!device.isCpu())
    setCount = std::min<size_t>(llvm::divideCeil(120'000'000, total), 16);
  auto allocate = [&](Type type) {
    Tensor tensor{cast<RankedTensorType>(type)};
    for (size_t i = 0; i < setCount; ++i)
      tensor.buffers.emplace_back(device, HostTensor::getByteSize(tensor.type));
    return tensor;
  };
  std::mt19937 random; // NOLINT(bugprone-random-generator-seed): runs repeat.
  for (Type type : fusion.getOperandTypes()) {
    const Tensor &input = inputs.emplace_back(allocate(type));
    std::vector<uint8_t> bytes = makeRandom(input.type, random);
    for (const runtime::Buffer &buffer : input.buffers)
      buffer.upload(bytes.data(), bytes.size());
  }
  for (Type type : fusion.getResultTypes())
    results.push_back(allocate(type));

  auto note = [&](Type element) {
    if (element.isBF16() || (element.isF16() && !roughest))
      roughest = element;
  };
  for (Operation &op : fusion.getBody().front())
    for (Type type : op.getResultTypes())
      note(cast<ShapedType>(type).getElementType());
  if (fusion.getPrecision())
    note(fusion.getPrecision() == "high"
             ? Type(Float16Type::get(fusion.getContext()))
             : BFloat16Type::get(fusion.getContext()));
}

void Scratch::bind(const runtime::Call &call, size_t turn) const {
  for (auto [number, input] : llvm::enumerate(inputs))
    call.bindInput(number, input.buffers[turn]);
  for (auto [number, result] : llvm::enumerate(results))
    call.bindOutput(number, result.buffers[turn]);
}

void Scratch::clearIndices() const {
  for (const Tensor &input : inputs) {
    if (!input.type.getElementType().isInteger(32) &&
        !input.type.getElementType().isInteger(64))
      continue;
    std::vector<uint8_t> zeros(HostTensor::getByteSize(input.type));
    for (const runtime::Buffer &buffer : input.buffers)
      buffer.upload(zeros.data(), zeros.size());
  }
}

double Scratch::run(const runtime::Call &call) const {
  // An earlier result must not pass for this one.
  for (const Tensor &result : results)
    if (!result.expected.empty())
      result.buffers.front().upload(spare.data(), result.expected.size());
  auto start = std::chrono::steady_clock::now();
  call.run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
      .count();
}

double Scratch::time(const runtime::Module &module) const {
  std::vector<runtime::Call> calls;
  for (size_t turn = 0; turn < setCount; ++turn)
    bind(calls.emplace_back(module), turn);
  return runtime::benchmark(calls);
}

/// Calls `visit` with a function that reads element `i` of a float tensor.
template <typename Visit>
static void withReader(Type element, Visit visit) {
  auto load = []<typename T>(const uint8_t *bytes, size_t i, T value) {
    std::memcpy(&value, bytes + i * sizeof(T), sizeof(T));
    return value;
  };
  if (element.isF32())
    return visit([&](const uint8_t *bytes, size_t i) -> double {
      return load(bytes, i, 0.0F);
    });
  if (element.isF64())
    return visit(
        [&](const uint8_t *bytes, size_t i) { return load(bytes, i, 0.0); });
  auto tabulate = [](const llvm::fltSemantics &format) {
    std::vector<float> table(1 << 16);
    for (auto [bits, value] : llvm::enumerate(table))
      value = APFloat(format, APInt(16, bits)).convertToFloat();
    return table;
  };
  static const std::vector<float> halves = tabulate(APFloat::IEEEhalf()),
                                  brains = tabulate(APFloat::BFloat());
  const float *table = (element.isF16() ? halves : brains).data();
  visit([&](const uint8_t *bytes, size_t i) -> double {
    return table[load(bytes, i, uint16_t{})];
  });
}

void Scratch::keepResults() {
  for (Tensor &result : results) {
    result.expected.resize(HostTensor::getByteSize(result.type));
    result.buffers.front().download(result.expected.data(),
                                    result.expected.size());
    spare.assign(std::max(spare.size(), result.expected.size()), 0xff);
    if (result.type.getElementType().isFloat())
      withReader(result.type.getElementType(), [&](auto read) {
        for (int64_t i = 0, end = result.type.getNumElements(); i < end; ++i)
          if (double size = std::abs(read(result.expected.data(), i));
              size > result.scale && std::isfinite(size))
            result.scale = size;
      });
  }
}

std::string Scratch::findMismatch() {
  std::string mismatch;
  for (auto [number, result] : llvm::enumerate(results)) {
    size_t size = result.expected.size();
    result.buffers.front().download(spare.data(), size);
    Type element = result.type.getElementType();
    if (size == 0 ||
        std::memcmp(spare.data(), result.expected.data(), size) == 0)
      continue;
    if (!element.isFloat()) {
      mismatch = llvm::formatv("result {0} differs", number);
      break;
    }
    // Both sides have their own errors, and long sums more than most.
    Tolerance tolerance = getTolerance(roughest ? roughest : element);
    double floor = 4 * tolerance.ofScale * result.scale + tolerance.absolute;
    withReader(element, [&](auto read) {
      for (int64_t i = 0, end = result.type.getNumElements(); i < end; ++i) {
        double got = read(spare.data(), i),
               wanted = read(result.expected.data(), i);
        if (std::abs(got - wanted) <= floor || got == wanted ||
            (std::isnan(got) && std::isnan(wanted)))
          continue;
        mismatch =
            llvm::formatv("element {0} of result {1} is {2:e6}, not {3:e6}", i,
                          number, got, wanted);
        return;
      }
    });
  }
  llvm::fill(spare, 0xff);
  return mismatch;
}
