//===- Parameters.h - The numbers of a schedule ---------------------------===//
//
// An emitter asks for each parameter with its heuristic's choice in hand, and
// gets the pinned value instead if there is one. So one piece of code chooses,
// completes and checks a schedule.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_PARAMETERS_H
#define TUFF_LIB_CODEGEN_PARAMETERS_H

#include "Cases.h"

#include "tuff/Dialect/Attributes.h"
#include "tuff/Index/IndexMap.h"

#include "mlir/IR/Location.h"
#include "mlir/IR/OperationSupport.h"

namespace tuff {

class Parameters {
public:
  /// `pinned` may be null.
  Parameters(mlir::Location loc, llvm::StringRef schedule,
             mlir::DictionaryAttr pinned, Cases &cases)
      : loc(loc), schedule(schedule), pinned(pinned), cases(cases) {}

  /// Forks the schedule, as Cases::getBound() does.
  std::optional<int64_t> getBound(const Extent &extent,
                                  llvm::ArrayRef<int64_t> limits) {
    return cases.getBound(extent, limits);
  }

  // A pinned value that breaks the rule is reported, and `preferred` returned.

  int64_t choose(llvm::StringRef name, int64_t preferred, int64_t min,
                 int64_t max);
  int64_t choosePowerOfTwo(llvm::StringRef name, int64_t preferred, int64_t min,
                           int64_t max);
  /// A pinned list that is shorter replaces the end of `preferred`.
  Shape chooseList(llvm::StringRef name, llvm::ArrayRef<int64_t> preferred,
                   int64_t min, int64_t max);

  bool isPinned(llvm::StringRef name) const {
    return pinned && pinned.contains(name);
  }

  /// Empty unless it is pinned. The values are not checked yet.
  llvm::ArrayRef<int64_t> getPinned(llvm::StringRef name) const;

  /// Values that the tuner should try together.
  using Change = llvm::SmallVector<std::pair<llvm::StringRef, Shape>, 2>;
  /// Has `changes` gain each suggestion, and the neighbours of each value.
  void collectInto(std::vector<Change> *changes) { collected = changes; }
  void suggest(Change change) {
    if (collected)
      collected->push_back(std::move(change));
  }

  /// Reports that the schedule expects `rule`, unless it `holds`.
  bool require(bool holds, const llvm::Twine &rule);

  /// Fails if a rule was broken, or a pinned parameter never asked for.
  mlir::FailureOr<ScheduleAttr> finish();

private:
  void suggestNeighbours(llvm::StringRef name, const Shape &values, int64_t min,
                         int64_t max);

  mlir::Location loc;
  llvm::StringRef schedule;
  mlir::DictionaryAttr pinned;
  Cases &cases;
  mlir::NamedAttrList chosen;
  std::vector<Change> *collected = nullptr;
  bool hasFailed = false;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_PARAMETERS_H
