//===- Program.h - A parsed source file -----------------------------------===//
//
// What the C API is built on: a verified module in a context of its own, which
// can be compiled or interpreted any number of times. Diagnostics come back as
// the text of an llvm::Error. Calls from several threads take turns.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_COMPILER_PROGRAM_H
#define TUFF_COMPILER_PROGRAM_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tuff/Autodiff/Autodiff.h"
#include "tuff/Reference/HostTensor.h"
#include "tuff/Tuning/Tuner.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"

#include <functional>
#include <mutex>

namespace tuff {

struct CompileOptions {
  struct Target {
    std::string name;
    /// What TargetInfo::fromOption() takes.
    std::string option;
  };

  /// Best first. With none, the target is "portable".
  std::vector<Target> targets;
  /// If not empty, where the IR goes after each pass.
  std::string dumpDir;
  bool fuse = true;
  std::string precision = "highest";
  /// The path of a tuning file, or "".
  std::string tuning;
  /// If set, takes each remark on why two ops do not share a kernel.
  std::function<void(const std::string &)> takeRemark;
};

/// An argument that is still in the caller's memory.
struct ArgumentView {
  llvm::ArrayRef<int64_t> shape;
  llvm::ArrayRef<uint8_t> bytes;
};

class Program {
public:
  /// What the result types in a source file are.
  enum class Results { Exact, Hints };

  static llvm::Expected<std::unique_ptr<Program>>
  parse(llvm::MemoryBufferRef file, Results results,
        llvm::ArrayRef<Derivative> derivatives = {});

  /// Returns a program that has one more function.
  llvm::Expected<std::unique_ptr<Program>>
  withDerivative(const Derivative &derivative) const;

  /// Whether the program has no f64, which the portable target lacks.
  bool isPortable() const { return portable; }
  /// In bytes, with each `?` taken as 1.
  uint64_t getLargestTensor() const { return largestTensor; }

  llvm::StringRef getFileName() const { return fileName; }

  /// The public functions. They take and give only ranked tensors.
  llvm::ArrayRef<mlir::FunctionOpInterface> getFunctions() const {
    return functions;
  }

  /// Returns the bytes of a .tuff file.
  llvm::Expected<std::vector<uint8_t>> compile(CompileOptions options);

  /// Tunes the kernels that compile() would make for the device. Returns
  /// whether all are done.
  llvm::Expected<bool> tune(const CompileOptions &options,
                            const TuneOptions &tuning);

  /// `arguments` must fit the function in number and shape. The results use
  /// this program's context.
  llvm::Expected<llvm::SmallVector<HostTensor>>
  interpret(mlir::FunctionOpInterface function,
            llvm::ArrayRef<ArgumentView> arguments);

private:
  Program();

  /// Runs `work` under the lock, and turns its diagnostics into an error.
  llvm::Error diagnose(llvm::function_ref<mlir::LogicalResult()> work);
  mlir::LogicalResult collectFunctions();
  void surveyTypes();
  /// Returns `function` with no calls and no requests for gradients, or null.
  mlir::FunctionOpInterface expand(mlir::FunctionOpInterface function);

  std::string fileName;
  Results resultTypes = Results::Exact;
  std::vector<Derivative> added;
  bool portable = true;
  uint64_t largestTensor = 0;
  std::mutex mutex;
  mlir::MLIRContext context;
  llvm::SourceMgr sources;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// What expand() made of it.
  mlir::OwningOpRef<mlir::ModuleOp> expanded;
  llvm::SmallVector<mlir::FunctionOpInterface> functions;
};

} // namespace tuff

#endif // TUFF_COMPILER_PROGRAM_H
