//===- Main.cpp - tuff-tune -----------------------------------------------===//
//
// Times the schedules of programs on a device, and keeps the outcomes in a
// tuning file. It also merges such files.
//
//===----------------------------------------------------------------------===//

#include "Common/DeviceFlag.h"
#include "Common/Program.h"
#include "tuff/Compiler/Tool.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace tuff;
using namespace tuff::tools;

static cl::opt<std::string> inputPath(cl::Positional,
                                      cl::cat(getToolCategory()),
                                      cl::desc("FILE.mlir"));
static cl::opt<std::string>
    outputPath("o", cl::Required, cl::cat(getToolCategory()),
               cl::value_desc("FILE"),
               cl::desc("The tuning file to make or add to"));
static cl::opt<double>
    budget("budget", cl::cat(getToolCategory()), cl::value_desc("SECONDS"),
           cl::desc("Stop after so long (default: at the end)"));
static cl::list<std::string>
    merged("merge", cl::cat(getToolCategory()), cl::value_desc("FILE"),
           cl::desc("Add the entries of another tuning file"));

/// The compiler's flags that have no bearing on a search.
static auto getIdleFlags() {
  return map_to_vector(
      ArrayRef<StringRef>{"target", "tuning", "dump-dir", "remarks"},
      [](StringRef name) { return cl::getRegisteredOptions().lookup(name); });
}

static void tune() {
  if (inputPath.empty() && merged.empty())
    throw UsageError("expected a file to tune, or --merge");
  for (const cl::Option *flag : getIdleFlags())
    if (flag->getNumOccurrences() > 0)
      throw UsageError(
          "this tunes for the device that --device names, into the file "
          "that -o names, and takes no --" +
          flag->ArgStr.str());
  for (const std::string &path : merged)
    check(tuff_tuning_merge(outputPath.c_str(), path.c_str()));
  if (inputPath.empty())
    return;
  Program program(*readProgramFile(inputPath));
  program.tune(openDevice().get(), outputPath, budget);
}

int main(int argc, char **argv) {
  cl::HideUnrelatedOptions(getToolCategory());
  for (cl::Option *flag : getIdleFlags())
    flag->setHiddenFlag(cl::ReallyHidden);
  return runTool(argc, argv,
                 "Tunes the kernels of a Tuff program for a device\n", tune);
}
