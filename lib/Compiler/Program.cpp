//===- Program.cpp - A parsed source file ---------------------------------===//
//
// Drives the parser, the pipelines and the interpreter. No thread outlives a
// call, so a process that has compiled may still fork.
//
//===----------------------------------------------------------------------===//

#include "tuff/Compiler/Program.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "tuff/Compiler/DumpPasses.h"
#include "tuff/Compiler/InferTypes.h"
#include "tuff/Compiler/Pipelines.h"
#include "tuff/Compiler/Source.h"
#include "tuff/Dialect/Dialect.h"
#include "tuff/Passes.h"
#include "tuff/Plan/WriteModule.h"
#include "tuff/Reference/Interpreter.h"
#include "tuff/Target/TargetInfo.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ThreadPool.h"

using namespace mlir;

namespace tuff {

/// The most that the runtime's tensor types can hold.
constexpr int64_t kMaxRank = 8;

/// A diagnostic quotes its source line, which may hold a constant of megabytes.
static std::string shortenLines(StringRef text) {
  constexpr size_t kMaxLength = 1000;
  std::string result;
  for (StringRef line : llvm::split(text.rtrim(), '\n')) {
    result += line.take_front(kMaxLength).rtrim();
    result += line.size() > kMaxLength ? "...\n" : "\n";
  }
  result.pop_back();
  return result;
}

void Program::surveyTypes() {
  auto add = [&](TypeRange types) {
    for (Type type : types) {
      portable &= !getElementTypeOrSelf(type).isF64();
      auto tensor = dyn_cast<RankedTensorType>(type);
      if (!tensor || !tensor.getElementType().isIntOrFloat())
        continue;
      uint64_t size = llvm::divideCeil(tensor.getElementTypeBitWidth(), 8);
      for (int64_t extent : tensor.getShape())
        if (ShapedType::isStatic(extent))
          size = llvm::SaturatingMultiply<uint64_t>(size, extent);
      largestTensor = std::max(largestTensor, size);
    }
  };
  module->walk([&](Block *block) {
    add(block->getArgumentTypes());
    for (Operation &op : *block)
      add(op.getResultTypes());
  });
}

namespace {
/// Lends the context of a long program threads, which make its kernels.
class Workers {
public:
  explicit Workers(ModuleOp module) : context(*module.getContext()) {
    constexpr int64_t kLongProgram = 100;
    int64_t ops = 0;
    module.walk([&](Operation *) { ++ops; });
    if (ops >= kLongProgram)
      context.setThreadPool(pool.emplace());
  }
  Workers(const Workers &) = delete;
  Workers &operator=(const Workers &) = delete;
  ~Workers() { context.disableMultithreading(); }

private:
  MLIRContext &context;
  std::optional<llvm::DefaultThreadPool> pool;
};
} // namespace

Program::Program() : context(MLIRContext::Threading::DISABLED) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  // A `?` gets its name from this dialect, even in a file with no op of it.
  context.loadDialect<TuffDialect>();
  context.printOpOnDiagnostic(false);
}

llvm::Error Program::diagnose(function_ref<LogicalResult()> work) {
  std::scoped_lock lock(mutex);
  std::string text;
  llvm::raw_string_ostream stream(text);
  SourceMgrDiagnosticHandler handler(sources, &context, stream);
  if (succeeded(work()))
    return llvm::Error::success();
  if (text.empty())
    text = "internal error: the compiler failed and gave no reason";
  return llvm::createStringError(shortenLines(text));
}

llvm::Expected<std::unique_ptr<Program>>
Program::parse(llvm::MemoryBufferRef file, Results results,
               ArrayRef<Derivative> derivatives) {
  auto source = prepareSource(file);
  if (!source)
    return source.takeError();
  std::unique_ptr<Program> program(new Program());
  program->fileName = file.getBufferIdentifier();
  program->resultTypes = results;
  program->added = derivatives;
  program->sources.AddNewSourceBuffer(std::move(*source), llvm::SMLoc());
  if (llvm::Error error = program->diagnose([&] {
        bool exact = results == Results::Exact;
        program->module = parseSourceFile<ModuleOp>(
            program->sources,
            ParserConfig(&program->context, /*verifyAfterParse=*/exact));
        if (!program->module ||
            (!exact && failed(inferTypes(*program->module))))
          return failure();
        // The files may be gone by the time that the program is compiled.
        PassManager passes(&program->context);
        passes.enableVerifier(false);
        passes.addPass(createLoadWeightsPass());
        if (failed(passes.run(*program->module)))
          return failure();
        for (const Derivative &derivative : derivatives)
          if (failed(addDerivative(*program->module, derivative)))
            return failure();
        program->surveyTypes();
        return program->collectFunctions();
      }))
    return error;
  return program;
}

llvm::Expected<std::unique_ptr<Program>>
Program::withDerivative(const Derivative &derivative) const {
  std::vector<Derivative> derivatives = added;
  derivatives.push_back(derivative);
  return parse(*sources.getMemoryBuffer(sources.getMainFileID()), resultTypes,
               derivatives);
}

FunctionOpInterface Program::expand(FunctionOpInterface function) {
  if (!expanded) {
    if (!hasCallsOrGradients(*module))
      return function;
    OwningOpRef<ModuleOp> copy = module->clone();
    PassManager passes(&context);
    passes.addPass(createSymbolDCEPass());
    passes.addPass(createAutodiffPass());
    if (failed(passes.run(*copy)))
      return {};
    expanded = std::move(copy);
  }
  return expanded->lookupSymbol<FunctionOpInterface>(function.getName());
}

LogicalResult Program::collectFunctions() {
  for (auto function : module->getOps<FunctionOpInterface>()) {
    if (!function.isPublic())
      continue;
    for (ArrayRef<Type> types :
         {function.getArgumentTypes(), function.getResultTypes()})
      for (Type type : types)
        if (!isa<RankedTensorType>(type) ||
            cast<RankedTensorType>(type).getRank() > kMaxRank)
          return function.emitError()
                 << "expects @" << function.getName()
                 << " to take and return only tensors of rank 0 to " << kMaxRank
                 << ", but got " << type;
    functions.push_back(function);
  }
  return success();
}

/// Writes `diagnostic` and its notes, each with its source line.
static std::string describe(Diagnostic &diagnostic, llvm::SourceMgr &sources) {
  struct Printer : SourceMgrDiagnosticHandler {
    using SourceMgrDiagnosticHandler::emitDiagnostic;
    using SourceMgrDiagnosticHandler::SourceMgrDiagnosticHandler;
  };
  std::string text;
  llvm::raw_string_ostream stream(text);
  Printer(sources, diagnostic.getLocation().getContext(), stream)
      .emitDiagnostic(diagnostic);
  return shortenLines(text);
}

/// Lowers `module` in place for the target at `index`.
static LogicalResult lower(ModuleOp module, const CompileOptions &options,
                           size_t index) {
  const CompileOptions::Target &target = options.targets[index];
  LoweringOptions lowering{target.option, options.fuse,
                           options.takeRemark != nullptr, options.precision,
                           options.tuning};
  PassManager passes(module.getContext());
  buildToFusionsPipeline(passes, lowering);
  if (options.dumpDir.empty()) {
    // Kernels are most of the IR, and SPIRV-Tools checks each in the end.
    PassManager rest(module.getContext());
    rest.enableVerifier(false);
    buildFromFusionsPipeline(rest, lowering);
    return failure(failed(passes.run(module)) || failed(rest.run(module)));
  }
  buildFromFusionsPipeline(passes, lowering);
  passes.addPass(createConvertKernelsPass({target.option}));
  return runAndDump(passes, module, options.dumpDir,
                    std::to_string(index) + "-" + target.name);
}

llvm::Expected<std::vector<uint8_t>> Program::compile(CompileOptions options) {
  if (functions.empty())
    return llvm::createStringError("'" + fileName +
                                   "' has no public function to compile");
  if (options.targets.empty())
    options.targets.push_back({"portable", "portable"});

  FailureOr<std::vector<uint8_t>> bytes;
  SetVector<std::string, std::vector<std::string>, llvm::StringSet<>> texts;
  if (llvm::Error error = diagnose([&]() -> LogicalResult {
        Workers workers(*module);
        SmallVector<OwningOpRef<ModuleOp>> clones;
        std::vector<Diagnostic> remarks;
        ScopedDiagnosticHandler keepRemarks(&context, [&](Diagnostic &said) {
          if (said.getSeverity() != DiagnosticSeverity::Remark)
            return failure();
          remarks.push_back(std::move(said));
          return success();
        });
        SmallVector<LoweredProgram> lowered;
        for (auto [index, target] : llvm::enumerate(options.targets)) {
          ModuleOp clone = *clones.emplace_back(module->clone());
          if (failed(lower(clone, options, index)))
            return failure();
          lowered.push_back({target.name, clone, target.option});
        }
        // Targets mostly agree, so each remark is made once.
        for (Diagnostic &remark : remarks)
          texts.insert(describe(remark, sources));
        bytes = writeModule(lowered);
        return bytes;
      }))
    return error;
  if (options.takeRemark)
    llvm::for_each(texts, options.takeRemark);
  return std::move(*bytes);
}

llvm::Expected<bool> Program::tune(const CompileOptions &options,
                                   const TuneOptions &tuning) {
  llvm::Expected<StringRef> precision = parsePrecision(options.precision);
  if (!precision)
    return precision.takeError();
  bool isDone = false;
  std::string failure;
  if (llvm::Error error = diagnose([&]() -> LogicalResult {
        OwningOpRef<ModuleOp> clone = module->clone();
        PassManager passes(&context);
        buildToFusionsPipeline(
            passes, {.target = tuff_device_get_info(tuning.device)->description,
                     .fuse = options.fuse,
                     .precision = options.precision,
                     .selects = false});
        if (failed(passes.run(*clone)))
          return mlir::failure();
        if (llvm::Error fault =
                tuneFusions(*clone, *precision, tuning).moveInto(isDone))
          failure = toString(std::move(fault));
        return success();
      }))
    return error;
  if (!failure.empty())
    return llvm::createStringError(failure);
  return isDone;
}

llvm::Expected<SmallVector<HostTensor>>
Program::interpret(FunctionOpInterface function,
                   ArrayRef<ArgumentView> arguments) {
  FailureOr<SmallVector<HostTensor>> results;
  if (llvm::Error error = diagnose([&]() -> LogicalResult {
        SmallVector<HostTensor> tensors;
        for (auto [declared, argument] :
             llvm::zip_equal(function.getArgumentTypes(), arguments)) {
          RankedTensorType type =
              cast<RankedTensorType>(declared).clone(argument.shape);
          if (!HostTensor::supports(type))
            return function.emitError()
                   << "the reference interpreter does not support " << type;
          if (argument.bytes.size() != HostTensor::getByteSize(type))
            return function.emitError()
                   << "expects " << HostTensor::getByteSize(type)
                   << " bytes for argument " << tensors.size() << ", but got "
                   << argument.bytes.size();
          tensors.emplace_back(type, argument.bytes);
        }
        if (FunctionOpInterface plain = expand(function))
          results = tuff::interpret(plain, tensors);
        return results;
      }))
    return error;
  return std::move(*results);
}

} // namespace tuff
