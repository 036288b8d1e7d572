//===- Main.cpp - tuff-compile --------------------------------------------===//
//
// Compiles a .mlir file to a .tuff module. Vulkan is needed only for the native
// target.
//
//===----------------------------------------------------------------------===//

#include "Common/DeviceFlag.h"
#include "Common/Program.h"
#include "tuff/Compiler/OutputFile.h"
#include "tuff/Compiler/Tool.h"
#include "llvm/Support/raw_ostream.h"

#include <optional>

using namespace llvm;
using namespace tuff;
using namespace tuff::tools;

static cl::opt<std::string> inputPath(cl::Positional, cl::Required,
                                      cl::cat(getToolCategory()),
                                      cl::desc("FILE.mlir"));
static cl::opt<std::string> outputPath("o", cl::Required,
                                       cl::cat(getToolCategory()),
                                       cl::value_desc("FILE.tuff"),
                                       cl::desc("Where to write the module"));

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
  Program program(*readInputFile(inputPath));
  std::vector<std::string> defaultTargets = {"portable"};
  if (!tuff_program_is_portable(program.get()))
    defaultTargets = {"native"};
  else if (!hasTargetFlag())
    if (std::optional<std::string> gpu = describeGpu())
      defaultTargets.insert(defaultTargets.begin(), *gpu);

  Bytes module = program.compile(defaultTargets, [] {
    return std::string(openDevice().info().description);
  });
  OutputFile(outputPath, {getText(module)}).commit();
}

int main(int argc, char **argv) {
  cl::HideUnrelatedOptions(getToolCategory());
  return runTool(argc, argv, "Compiles a Tuff program to a .tuff module\n",
                 compile);
}
