//===- Main.cpp - tuff-compile --------------------------------------------===//
//
// Compiles a .mlir file to a .tuff module. Vulkan is needed only for the native
// target. With --report it also takes a module, and describes that.
//
//===----------------------------------------------------------------------===//

#include "Common/DeviceFlag.h"
#include "Common/Program.h"
#include "Common/Report.h"
#include "Embed.h"
#include "tuff/Compiler/Tool.h"
#include "tuff/Files/OutputFile.h"
#include "llvm/Support/raw_ostream.h"

#include <optional>

using namespace llvm;
using namespace tuff;
using namespace tuff::tools;

static cl::opt<std::string> inputPath(cl::Positional, cl::Required,
                                      cl::cat(getToolCategory()),
                                      cl::desc("FILE.mlir"));
static cl::opt<std::string> outputPath("o", cl::cat(getToolCategory()),
                                       cl::value_desc("FILE.tuff"),
                                       cl::desc("Where to write the module"));

static cl::opt<std::string>
    embedName("embed", cl::cat(getToolCategory()), cl::value_desc("NAME"),
              cl::desc("Write C source that defines NAME_data and NAME_size"));

static cl::opt<bool> reportFlag(
    "report", cl::cat(getToolCategory()),
    cl::desc("Count each function's kernels, barriers, memory and weights"));

/// Returns the description of the chosen device, if that is a GPU.
static std::optional<std::string> describeGpu() {
  if (isDeviceReference())
    return std::nullopt;
  try {
    runtime::Device device = openDevice();
    if (!device.isCpu())
      return device.info().description;
  } catch (const runtime::Error &error) {
    if (!isDeviceAutomatic())
      throw;
    if (!is_contained(
            {TUFF_ERROR_NO_LOADER, TUFF_ERROR_NO_DRIVER, TUFF_ERROR_NO_DEVICE},
            error.code()))
      errs() << "tuff-compile: warning: leaving out the native target: "
             << error.what() << "\n";
  }
  return std::nullopt;
}

static void compile() {
  bool writes = outputPath.getNumOccurrences() > 0;
  if (!writes && !reportFlag)
    throw UsageError("expected -o FILE.tuff, or --report");
  bool embeds = embedName.getNumOccurrences() > 0;
  if (embeds && (!writes || !isIdentifier(embedName)))
    throw UsageError("--embed needs a C identifier, and -o FILE.c");
  std::unique_ptr<MemoryBuffer> file = readProgramFile(inputPath);
  if (reportFlag && isModule(*file)) {
    if (writes || hasCompilerFlags())
      throw UsageError("'" + inputPath +
                       "' is compiled already, so it takes only --report");
    return printReport(*file, outs());
  }

  Program program(*file);
  std::vector<std::string> defaultTargets = {"portable"};
  if (!tuff_program_is_portable(program.get()))
    defaultTargets = {"native"};
  else if (!hasTargetFlag())
    if (std::optional<std::string> gpu = describeGpu())
      defaultTargets.insert(defaultTargets.begin(), *gpu);

  Bytes module = program.compile(defaultTargets, [] {
    return std::string(openDevice().info().description);
  });
  if (embeds)
    OutputFile(outputPath, {embed(getText(module), embedName)}).commit();
  else if (writes)
    OutputFile(outputPath, {getText(module)}).commit();
  if (reportFlag)
    printReport({getText(module), inputPath},
                writes && isStandardOutput(outputPath) ? errs() : outs());
}

int main(int argc, char **argv) {
  cl::HideUnrelatedOptions(getToolCategory());
  return runTool(argc, argv, "Compiles a Tuff program to a .tuff module\n",
                 compile);
}
