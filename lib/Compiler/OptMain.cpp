//===- OptMain.cpp - The entry point of tuff-opt --------------------------===//
//
// Runs MLIR's opt driver with the input handling, output files and exit
// statuses of Tuff's other commands.
//
//===----------------------------------------------------------------------===//

#include "tuff/Compiler/OptMain.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tuff/Compiler/Pipelines.h"
#include "tuff/Compiler/Source.h"
#include "tuff/Compiler/Tool.h"
#include "tuff/Files/OutputFile.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace tuff {
namespace {

/// An error already shows the source line; the op's generic form only buries
/// it.
void hideOpsInDiagnostics() {
  cl::Option *option =
      cl::getRegisteredOptions().lookup("mlir-print-op-on-diagnostic");
  static_cast<cl::opt<bool> *>(option)->setInitialValue(false);
}

std::unique_ptr<MemoryBuffer> readProgram(StringRef path) {
  std::unique_ptr<MemoryBuffer> file = readProgramFile(path);
  if (mlir::isBytecode(*file))
    return file;
  Expected<std::unique_ptr<MemoryBuffer>> source = prepareSource(*file);
  if (!source) {
    errs() << toString(source.takeError()) << "\n";
    throw ReportedError();
  }
  return std::move(*source);
}

void optimize(StringRef inputPath, StringRef outputPath,
              mlir::DialectRegistry &registry) {
  auto config = mlir::MlirOptMainConfig::createFromCLOptions();
  bool onlyLists = config.shouldShowDialects() || config.shouldListPasses();
  std::unique_ptr<MemoryBuffer> input =
      onlyLists ? MemoryBuffer::getMemBuffer("") : readProgram(inputPath);

  std::string text;
  raw_string_ostream stream(text);
  bool succeeded =
      mlir::MlirOptMain(stream, std::move(input), registry, config).succeeded();
  // With -split-input-file, the parts that passed are still worth seeing.
  if (succeeded || outputPath == "-")
    OutputFile(outputPath, {text}).commit();
  if (!succeeded)
    throw ReportedError();
}

} // namespace
} // namespace tuff

int tuff_internal_opt_main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  tuff::registerDialects(registry);
  tuff::registerPasses();
  std::string overview =
      mlir::registerCLIOptions("Runs passes on a Tuff program", registry);
  tuff::hideOpsInDiagnostics();

  static cl::opt<std::string> input(cl::Positional, cl::desc("FILE.mlir"),
                                    cl::init("-"));
  static cl::opt<std::string> output("o", cl::desc("Where to write the result"),
                                     cl::value_desc("FILE"), cl::init("-"));
  return tuff::runTool(argc, argv, overview,
                       [&] { tuff::optimize(input, output, registry); });
}
