//===- Main.cpp - tuff-run ------------------------------------------------===//
//
// Runs one function of a .mlir or .tuff file on a Vulkan device or the
// reference interpreter, then shows, writes, checks or times its results.
//
//===----------------------------------------------------------------------===//

#include "Common/DeviceFlag.h"
#include "Common/Program.h"
#include "Common/Report.h"
#include "tuff-run/DeviceFunction.h"
#include "tuff-run/Inputs.h"
#include "tuff-run/Npy.h"
#include "tuff-run/Reference.h"
#include "tuff-run/Summary.h"
#include "tuff-run/Timing.h"
#include "tuff-run/Trace.h"
#include "tuff/Compiler/Tool.h"
#include "tuff/Files/OutputFile.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"

#include <list>

using namespace llvm;

namespace tuff::tools {
namespace {

const cl::cat category(getToolCategory());
cl::opt<std::string> programPath(cl::Positional, category,
                                 cl::desc("FILE.mlir|FILE.tuff"));
cl::opt<std::string>
    functionName("function", category, cl::init("main"), cl::value_desc("NAME"),
                 cl::desc("The function to run (default: main)"));
cl::list<std::string>
    inputFlags("input", category, cl::value_desc("@FILE[:KEY]|random[:SHAPE]"),
               cl::desc("The next argument, from a .npy, .npz or .safetensors "
                        "file; those left out are random"));
cl::list<std::string> outputFlags("output", category,
                                  cl::value_desc("@FILE.npy"),
                                  cl::desc("Where to write the next result"));
cl::opt<uint64_t> seed("seed", category, cl::value_desc("N"),
                       cl::desc("The seed of random inputs (default: 0)"));
cl::opt<bool>
    checkFlag("check", category,
              cl::desc("Compare the results with the reference interpreter's"));
cl::opt<bool> benchFlag("bench", category,
                        cl::desc("Give the device's time, GB/s and FLOP/s"));
cl::opt<bool> profileFlag(
    "profile", category,
    cl::desc("Give each kernel's time, share of its ceiling and source"));
cl::opt<std::string>
    tracePath("trace", category, cl::value_desc("FILE.json"),
              cl::desc("Write --profile's kernels as a trace for Perfetto"));
cl::opt<bool>
    tuneFlag("tune", category,
             cl::desc("Tune the kernels first, into --tuning's file if any"));
cl::opt<double> tuneBudget("budget", category, cl::value_desc("SECONDS"),
                           cl::desc("How long --tune may take"));
cl::opt<bool>
    reportFlag("report", category,
               cl::desc("Count the launches, barriers and memory of the run"));
cl::opt<bool> listFlag("list-devices", category,
                       cl::desc("List the Vulkan devices"));
cl::opt<bool>
    describeFlag("describe-device", category,
                 cl::desc("Print the device's description, for --target"));

/// What --input and --output name.
struct Files {
  std::vector<InputFlag> inputs;
  std::vector<std::string> outputs;
};

std::string getOutputPath(StringRef value) {
  if (value.size() < 2 || !value.starts_with("@"))
    throw UsageError(
        formatv("--output takes a file as @FILE.npy, but got '{0}'", value));
  return value.drop_front().str();
}

Files parseFileFlags() {
  Files files;
  for (const std::string &value : inputFlags)
    files.inputs.push_back(InputFlag::parse(value));
  bool takesPart = any_of(files.inputs, [](const InputFlag &flag) {
    return flag.path == "-" && flag.key;
  });
  if (count(inputFlags, "@-") + takesPart + (programPath == "-") > 1)
    throw UsageError("standard input can be read only once");

  for (const std::string &value : outputFlags) {
    std::string path = getOutputPath(value);
    sys::fs::file_status status;
    bool isStream =
        path == "-" || (!sys::fs::status(path, status) && is_other(status));
    if (is_contained(files.outputs, path) && !isStream)
      throw UsageError("two results would be written to '" + path + "'");
    files.outputs.push_back(path);
  }
  return files;
}

/// Reports go to standard output, unless a file does.
raw_ostream &getReportStream(const Files &files) {
  bool isTaken =
      any_of(files.outputs, isStandardOutput) || isStandardOutput(tracePath);
  return isTaken ? errs() : outs();
}

std::string describe(const tuff_device_info &info) {
  StringRef kind = info.type == TUFF_DEVICE_CPU
                       ? "software device: runs on the CPU, not on a GPU"
                       : info.type_name;
  return formatv("{0} [{1}; {2}]", info.name, kind, info.driver);
}

void listDevices() {
  runtime::DeviceList devices;
  for (size_t i = 0; i < devices.size(); ++i) {
    outs() << i << ": " << describe(devices[i]);
    if (const char *reason = devices[i].unusable_reason)
      outs() << " (unusable: " << reason << ")";
    outs() << "\n";
  }
}

void checkFileCount(StringRef flag, size_t given, StringRef noun,
                    size_t limit) {
  if (given > limit)
    throw ToolError(formatv("@{0} has {1} {2}{3}, but got {4} --{5} option{6}",
                            functionName, limit, noun, limit == 1 ? "" : "s",
                            given, flag, given == 1 ? "" : "s"));
}

uint64_t estimateHostBytes(const TensorType &type) {
  if (isDynamic(type))
    return 0;
  uint64_t size = runtime::tensorSize(type);
  if (!checkFlag && !isDeviceReference())
    return size;
  // The interpreter keeps a copy of its own, and computes in doubles.
  uint64_t width = tuff_element_size(type.element);
  return SaturatingMultiply<uint64_t>(size / width, 2 * width + sizeof(double));
}

void requireRoom(ArrayRef<TensorType> arguments, ArrayRef<TensorType> results) {
  uint64_t bytes = 0;
  for (const TensorType &type : concat<const TensorType>(arguments, results))
    bytes = SaturatingAdd(bytes, estimateHostBytes(type));
  requireHostMemory(bytes, "the arguments and results");
}

std::vector<Tensor> prepareInputs(const Files &files,
                                  ArrayRef<TensorType> arguments,
                                  ArrayRef<TensorType> results) {
  checkFileCount("input", files.inputs.size(), "argument", arguments.size());
  checkFileCount("output", files.outputs.size(), "result", results.size());
  std::vector<Input> inputs = openInputs(files.inputs, arguments);
  if (inputs.size() > arguments.size())
    throw ToolError(formatv("the inputs hold {0} tensors, but @{1} takes {2}; "
                            "name one as in --input=@FILE.npz:KEY",
                            inputs.size(), functionName, arguments.size()));
  std::vector<TensorType> shaped = applyShapes(arguments, inputs);
  requireRoom(shaped, results);
  return makeInputs(shaped, inputs, seed);
}

/// No file is replaced until all have been written.
void emitResults(const Files &files, ArrayRef<Tensor> results) {
  std::list<OutputFile> written;
  for (auto [path, result] : zip_first(files.outputs, results))
    written.emplace_back(
        path, ArrayRef<StringRef>{makeNpyHeader(result.type),
                                  {result.bytes.data(), result.bytes.size()}});
  for (OutputFile &file : written)
    file.commit();
  for (size_t i = files.outputs.size(); i < results.size(); ++i)
    getReportStream(files) << "result " << i << ": " << summarize(results[i])
                           << "\n";
}

void runOnReference(const Program &program, const Files &files) {
  const tuff_program_function &function = program.getFunction(functionName);
  auto convert = [](const tuff_program_type *types, size_t count) {
    return to_vector<4>(map_range(ArrayRef(types, count), convertType));
  };
  std::vector<Tensor> inputs =
      prepareInputs(files, convert(function.arguments, function.argument_count),
                    convert(function.results, function.result_count));
  raw_ostream &os = getReportStream(files);
  os << "device: reference [the interpreter: runs on the CPU, without "
        "Vulkan]\n";
  emitResults(files, Reference(program, functionName, inputs).getResults());
  if (checkFlag)
    os << "check: skipped, since these are the reference's own results\n";
}

/// `program` is null if there is no source.
void runOnDevice(const runtime::Device &device, MemoryBufferRef module,
                 const Program *program, const Files &files) {
  DeviceFunction function(device, module, functionName);
  std::vector<Tensor> inputs = prepareInputs(files, function.getArgumentTypes(),
                                             function.getResultTypes());
  auto types =
      map_to_vector<4>(inputs, [](const Tensor &input) { return input.type; });
  requireRoom(types, function.inferResultTypes(types));
  raw_ostream &os = getReportStream(files);
  os << "device: " << describe(device.info()) << "\n"
     << "target: " << function.getTarget() << "\n";
  os.flush();

  BoundCall call = function.bind(inputs);
  if (checkFlag)
    call.poisonOutputs();
  std::vector<Tensor> results = call.run();
  emitResults(files, results);
  if (checkFlag) {
    if (!Reference(*program, functionName, inputs).compare(results, os))
      throw ToolError("check failed: the device and the reference disagree");
    os << "check: passed\n";
  }
  if (reportFlag)
    os << "report: " << describeCost(call.call.cost()) << "\n";
  if (!benchFlag && !profileFlag)
    return;
  Rotation rotation(function, inputs, call);
  if (benchFlag)
    rotation.printBenchmark(os);
  if (!profileFlag)
    return;
  runtime::Profile profile = rotation.profile();
  printProfile(profile, device, os);
  if (!tracePath.empty())
    OutputFile(tracePath, {makeTrace(profile, device.info().name)}).commit();
}

void runModule(MemoryBufferRef file, const Files &files) {
  auto refuseIf = [&](bool given, StringRef option) {
    if (given)
      throw UsageError(formatv("{0} needs the .mlir source, but '{1}' is a "
                               "compiled module and holds none",
                               option, file.getBufferIdentifier()));
  };
  refuseIf(checkFlag, "--check");
  refuseIf(isDeviceReference(), "the reference interpreter");
  refuseIf(hasDerivativeFlags(), "--grad or --vjp");
  refuseIf(tuneFlag, "--tune");
  refuseIf(hasCompilerFlags(), "a flag of the compiler");
  runOnDevice(openDevice(), file, nullptr, files);
}

void runSource(MemoryBufferRef file, const Files &files) {
  Program program(file);
  if (functionName.getNumOccurrences() == 0 && hasDerivativeFlags())
    functionName = program.getDerivative();
  if (isDeviceReference())
    return runOnReference(program, files);

  // A mistaken name should not wait for the compiler.
  program.getFunction(functionName);
  runtime::Device device = openDevice();
  SmallString<128> tuning(getTuningFlag());
  std::optional<FileRemover> remover;
  if (tuneFlag && tuning.empty()) {
    sys::fs::createUniquePath("tuff-%%%%%%%%%%%%.json", tuning,
                              /*MakeAbsolute=*/true);
    remover.emplace(tuning);
  }
  if (tuneFlag)
    program.tune(device.get(), tuning.str().str(), tuneBudget);
  Bytes module = program.compile(
      {"native"}, [&] { return std::string(device.info().description); });
  runOnDevice(device, {getText(module), file.getBufferIdentifier()}, &program,
              files);
}

void run() {
  if (listFlag + describeFlag + !programPath.empty() != 1)
    throw UsageError(
        "expected one of a file to run, --list-devices and --describe-device");
  if (listFlag)
    return listDevices();
  if (describeFlag) {
    outs() << StringRef(openDevice().info().description).rtrim() << "\n";
    return;
  }
  if (isDeviceReference() && (benchFlag || profileFlag))
    throw UsageError("--bench and --profile time a Vulkan device, not the "
                     "reference interpreter");

  if (isDeviceReference() && tuneFlag)
    throw UsageError(
        "--tune times a Vulkan device, not the reference interpreter");
  if (!tracePath.empty() && !profileFlag)
    throw UsageError("--trace needs --profile");
  if (tuneBudget.getNumOccurrences() > 0 && !tuneFlag)
    throw UsageError("--budget needs --tune");
  if (isDeviceReference() && reportFlag)
    throw UsageError("--report describes a run on a Vulkan device, not on the "
                     "reference interpreter");

  Files files = parseFileFlags();
  std::unique_ptr<MemoryBuffer> file = readProgramFile(programPath);
  if (isModule(*file))
    runModule(*file, files);
  else
    runSource(*file, files);
}

} // namespace
} // namespace tuff::tools

int main(int argc, char **argv) {
  cl::HideUnrelatedOptions(tuff::tools::getToolCategory());
  return tuff::runTool(argc, argv, "Runs a Tuff program or a compiled module\n",
                       tuff::tools::run);
}
