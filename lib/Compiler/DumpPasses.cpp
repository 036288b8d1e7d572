//===- DumpPasses.cpp - The IR after each pass ----------------------------===//
//
// A pass that is nested under functions or kernels runs once on each, and all
// of those go into one file.
//
//===----------------------------------------------------------------------===//

#include "tuff/Compiler/DumpPasses.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

namespace tuff {
namespace {

/// Names come from device descriptions, so they may hold anything.
std::string makeFileName(StringRef name) {
  std::string result = name.take_front(100).str();
  for (char &c : result)
    if (!llvm::isAlnum(c) && c != '-')
      c = '_';
  return result;
}

class Dump {
public:
  explicit Dump(const Twine &folder) : folder(folder.str()) {
    error = fs::create_directories(folder);
    removeEarlierFiles();
  }

  /// Adds `op` to the file of `pass`, which is null for the input.
  void add(Pass *pass, Operation *op) {
    if (error)
      return;
    unsigned number = numbers.try_emplace(pass, numbers.size()).first->second;
    std::string path =
        llvm::formatv("{0}/{1,0+2}-{2}.mlir", folder, number,
                      pass ? makeFileName(pass->getArgument()) : "input");
    llvm::raw_fd_ostream file(path, error, fs::OF_Append);
    if (error)
      return;
    op->print(file);
    file << "\n";
    file.close();
    error = file.error();
    file.clear_error();
  }

  std::string folder;
  /// The first failure.
  std::error_code error;

private:
  void removeEarlierFiles() {
    llvm::Regex ours("^[0-9]{2,}-[-_a-zA-Z0-9]+[.]mlir$");
    if (error)
      return;
    for (fs::directory_iterator file(folder, error), end; file != end && !error;
         file.increment(error)) {
      if (ours.match(llvm::sys::path::filename(file->path())))
        error = fs::remove(file->path());
      if (error)
        return;
    }
  }

  DenseMap<Pass *, unsigned> numbers;
};

struct DumpInstrumentation final : PassInstrumentation {
  explicit DumpInstrumentation(std::shared_ptr<Dump> dump)
      : dump(std::move(dump)) {}

  void runAfterPass(Pass *pass, Operation *op) override {
    // MLIR's adaptor for nested passes has no name.
    if (!pass->getArgument().empty())
      dump->add(pass, op);
  }
  void runAfterPassFailed(Pass *pass, Operation *op) override {
    runAfterPass(pass, op);
  }

  std::shared_ptr<Dump> dump;
};

} // namespace

LogicalResult runAndDump(PassManager &passes, Operation *op, StringRef root,
                         StringRef name) {
  auto dump = std::make_shared<Dump>(root + "/" + makeFileName(name));
  dump->add(nullptr, op);
  passes.addInstrumentation(std::make_unique<DumpInstrumentation>(dump));
  if (!dump->error && failed(passes.run(op)))
    return failure();
  if (dump->error)
    return op->emitError() << "cannot write the IR into '" << dump->folder
                           << "': " << dump->error.message();
  return success();
}

} // namespace tuff
