//===- Report.cpp - Modules and their costs, for the commands -------------===//

#include "Common/Report.h"

#include "tuff/Compiler/Tool.h"
#include "tuff/module_format.h"
#include "tuff/runtime.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tuff::tools {

bool isModule(MemoryBufferRef file) {
  return file.getBufferIdentifier().ends_with(".tuff") ||
         file.getBuffer().starts_with(toStringRef(format::kMagic));
}

static std::string countOf(uint64_t count, StringRef noun,
                           StringRef plural = "s") {
  return formatv("{0} {1}{2}", count, noun, count == 1 ? "" : plural);
}

std::string describeCost(const tuff_cost &cost) {
  return formatv("{0}, {1}, {2}, {3}, arena {4}",
                 countOf(cost.kernel_count, "kernel"),
                 countOf(cost.launch_count, "launch", "es"),
                 countOf(cost.transfer_count, "transfer"),
                 countOf(cost.barrier_count, "barrier"),
                 cost.arena_size == TUFF_DYNAMIC_EXTENT
                     ? "sized at launch"
                     : countOf(cost.arena_size, "byte"));
}

static runtime::Report readReport(MemoryBufferRef module) {
  try {
    return runtime::Report(arrayRefFromStringRef(module.getBuffer()));
  } catch (const runtime::Error &error) {
    throw ToolError("cannot load '" + module.getBufferIdentifier() +
                    "': " + error.what());
  }
}

void printReport(MemoryBufferRef module, raw_ostream &os) {
  runtime::Report report = readReport(module);
  for (size_t i = 0; i < report.size(); ++i) {
    const tuff_plan_info &plan = report[i];
    os << "@" << plan.function << " for " << plan.target << ": "
       << describeCost(plan.cost) << ", weights "
       << countOf(plan.weight_size, "byte");
    if (plan.conditional_count > 0)
      os << " (the shapes choose among " << plan.conditional_count
         << " of the launches)";
    os << "\n";
  }
}

} // namespace tuff::tools
