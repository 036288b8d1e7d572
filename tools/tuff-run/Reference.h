//===- Reference.h - Runs on the reference interpreter --------------------===//
//
// Serves --device=reference and --check.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TOOLS_RUN_REFERENCE_H
#define TUFF_TOOLS_RUN_REFERENCE_H

#include "Common/Program.h"
#include "tuff-run/Tensor.h"

namespace tuff::tools {

class Reference {
public:
  Reference(const Program &program, const std::string &function,
            llvm::ArrayRef<Tensor> inputs);

  std::vector<Tensor> getResults() const;

  /// Prints a line for each of `results`, and returns whether all match.
  bool compare(llvm::ArrayRef<Tensor> results, llvm::raw_ostream &os) const;

private:
  std::shared_ptr<tuff_reference> handle;
};

} // namespace tuff::tools

#endif // TUFF_TOOLS_RUN_REFERENCE_H
