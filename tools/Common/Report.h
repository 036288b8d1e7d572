//===- Report.h - Modules and their costs, for the commands ---------------===//

#ifndef TUFF_TOOLS_COMMON_REPORT_H
#define TUFF_TOOLS_COMMON_REPORT_H

#include "tuff/runtime.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Support/raw_ostream.h"

namespace tuff::tools {

/// Whether `file` is meant as a compiled module, and not as source.
bool isModule(llvm::MemoryBufferRef file);

/// As in "2 kernels, 3 launches, 0 transfers, 2 barriers, arena 512 bytes".
std::string describeCost(const tuff_cost &cost);

/// Prints a line for each function and target of a compiled module.
void printReport(llvm::MemoryBufferRef module, llvm::raw_ostream &os);

} // namespace tuff::tools

#endif // TUFF_TOOLS_COMMON_REPORT_H
