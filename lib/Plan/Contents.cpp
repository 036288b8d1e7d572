//===- Contents.cpp - Who writes and reads each tensor of a block ---------===//

#include "Contents.h"

#include "tuff/Dialect/Control.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::plan;

kernel::EitherOp plan::getEither(Value result) {
  return result.hasOneUse() ? dyn_cast<kernel::EitherOp>(*result.user_begin())
                            : nullptr;
}

bool plan::doesWork(Operation *op) {
  if (std::optional<ScalarKind> kind = getScalarKind(op))
    return kind == ScalarKind::Extract || kind == ScalarKind::FromElements;
  return !isAlias(op) && !op->hasTrait<OpTrait::ConstantLike>();
}

Content &Contents::get(Value tensor) {
  Content *&content = contents[tensor];
  if (!content)
    content = &all.emplace_back(Content{getByteSize(tensor)});
  return *content;
}

void Contents::addWrites(Operation &op) {
  for (OpResult result : op.getResults()) {
    kernel::EitherOp either = getEither(result);
    Content &content = get(either ? either->getResult(0) : result);
    content.writes.push_back(result);
    contents[result] = &content;
  }
}

Contents::Contents(Block &block) {
  for (Operation &op : block) {
    if (isAlias(&op)) {
      Content &source = get(op.getOperand(0));
      contents[op.getResult(0)] = &source;
    }
    if (!doesWork(&op))
      continue;
    for (OpOperand &operand : op.getOpOperands()) {
      if (!isTensor(operand.get()))
        continue;
      Content &content = get(operand.get());
      if (&op == &block.back())
        content.leaves = true;
      else
        content.reads.push_back({&op, operand.getOperandNumber()});
    }
    if (op.getNumRegions() > 0)
      for (Value captured : getCaptured(&op))
        if (isTensor(captured))
          get(captured).reads.push_back({&op, -1});
    if (isWriter(&op))
      addWrites(op);
  }
}
