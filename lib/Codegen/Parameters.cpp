//===- Parameters.cpp - The numbers of a schedule -------------------------===//
//
// Merges pinned values with the heuristic's, and reports the first bad one.
//
//===----------------------------------------------------------------------===//

#include "Parameters.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tuff;

bool Parameters::require(bool holds, const Twine &rule) {
  if (!holds && !std::exchange(hasFailed, true))
    emitError(loc) << "schedule '" << schedule << "' expects " << rule;
  return holds;
}

void Parameters::suggestNeighbours(StringRef name, const Shape &values,
                                   int64_t min, int64_t max) {
  // A batch has a value for each of its many members.
  constexpr size_t kMaxVaried = 5;
  for (size_t i = values.size() - std::min(values.size(), kMaxVaried);
       i < values.size(); ++i) {
    Shape others = {values[i] / 2, values[i] * 2};
    if (max - min <= 2)
      others = llvm::to_vector(llvm::seq_inclusive(min, max));
    for (int64_t other : others) {
      Shape changed = values;
      changed[i] = other;
      if (other >= min && other <= max && other != values[i])
        suggest({{name, changed}});
    }
  }
}

ArrayRef<int64_t> Parameters::getPinned(StringRef name) const {
  auto list = pinned ? pinned.getAs<DenseI64ArrayAttr>(name) : nullptr;
  return list ? list.asArrayRef() : ArrayRef<int64_t>();
}

Shape Parameters::chooseList(StringRef name, ArrayRef<int64_t> preferred,
                             int64_t min, int64_t max) {
  Shape values(preferred);
  if (ArrayRef<int64_t> given = getPinned(name); !given.empty()) {
    auto isAllowed = [&](int64_t value) {
      return require(value >= min && value <= max,
                     name + " in [" + Twine(min) + ", " + Twine(max) +
                         "], but got " + Twine(value));
    };
    if (require(given.size() <= values.size(),
                name + " to have a length of at most " + Twine(values.size()) +
                    ", but got " + Twine(given.size())) &&
        llvm::all_of(given, isAllowed))
      llvm::copy(given, values.end() - given.size());
  }
  if (collected)
    suggestNeighbours(name, values, min, max);
  chosen.set(name, DenseI64ArrayAttr::get(loc.getContext(), values));
  return values;
}

int64_t Parameters::choose(StringRef name, int64_t preferred, int64_t min,
                           int64_t max) {
  return chooseList(name, std::clamp(preferred, min, max), min, max).front();
}

int64_t Parameters::choosePowerOfTwo(StringRef name, int64_t preferred,
                                     int64_t min, int64_t max) {
  auto top = static_cast<int64_t>(llvm::bit_floor<uint64_t>(max));
  preferred =
      std::clamp(static_cast<int64_t>(llvm::PowerOf2Ceil(preferred)), min, top);
  int64_t value = choose(name, preferred, min, top);
  return require(llvm::isPowerOf2_64(value),
                 name + " to be a power of two, but got " + Twine(value))
             ? value
             : preferred;
}

FailureOr<ScheduleAttr> Parameters::finish() {
  std::string names =
      llvm::join(llvm::map_range(chosen,
                                 [](NamedAttribute entry) {
                                   return entry.getName().getValue();
                                 }),
                 ", ");
  for (NamedAttribute entry :
       pinned ? pinned.getValue() : ArrayRef<NamedAttribute>())
    require(chosen.get(entry.getName()) != nullptr,
            "a parameter among " + names + ", but got '" +
                entry.getName().getValue() + "'");
  if (hasFailed)
    return failure();
  MLIRContext *context = loc.getContext();
  return ScheduleAttr::get(context, StringAttr::get(context, schedule),
                           chosen.getDictionary(context));
}
