//===- Rules.cpp - The table of gradient rules ----------------------------===//

#include "Rules.h"

#include "tuff/Dialect/Dialect.h"

using namespace mlir;
using namespace tuff::autodiff;

const Rules &Rules::get() {
  static const Rules all = [] {
    Rules table;
#define TUFF_FAMILY(Name) add##Name##Rules(table);
#include "Families.inc"
#undef TUFF_FAMILY
    return table;
  }();
  return all;
}

void Rules::add(StringRef name, Rule rule) {
  if (!rules.try_emplace(name, std::move(rule)).second)
    llvm::reportFatalInternalError("tuff." + name + " has two gradient rules");
}

const Rules::Rule *Rules::find(Operation *op) const {
  if (!isa_and_present<TuffDialect>(op->getDialect()))
    return nullptr;
  auto found = rules.find(op->getName().stripDialect());
  return found == rules.end() ? nullptr : &found->second;
}
