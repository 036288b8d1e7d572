//===- Reference.cpp - Runs on the reference interpreter ------------------===//
//
// The interpreter and its tolerances live in the compiler's library.
//
//===----------------------------------------------------------------------===//

#include "tuff-run/Reference.h"

#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace tuff::tools {

Reference::Reference(const Program &program, const std::string &function,
                     ArrayRef<Tensor> inputs) {
  SmallVector<tuff_host_tensor> views;
  for (const Tensor &input : inputs)
    views.push_back(input.getView());
  tuff_reference *reference = nullptr;
  check(tuff_program_interpret(program.get(), function.c_str(), views.data(),
                               views.size(), &reference));
  handle.reset(reference, tuff_reference_release);
}

std::vector<Tensor> Reference::getResults() const {
  std::vector<Tensor> results;
  while (const tuff_host_tensor *result =
             tuff_reference_result(handle.get(), results.size()))
    results.emplace_back(*result);
  return results;
}

bool Reference::compare(ArrayRef<Tensor> results, raw_ostream &os) const {
  bool allMatch = true;
  for (auto [i, result] : enumerate(results)) {
    tuff_host_tensor view = result.getView();
    bool matches = false;
    tuff_bytes *report = nullptr;
    check(tuff_reference_compare(handle.get(), i, &view, &matches, &report));
    os << "check: result " << i << (matches ? " matches: " : " DIFFERS: ")
       << getText(own(report)) << "\n";
    allMatch &= matches;
  }
  return allMatch;
}

} // namespace tuff::tools
