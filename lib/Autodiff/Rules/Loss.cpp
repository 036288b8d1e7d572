//===- Loss.cpp - Gradients of losses -------------------------------------===//

#include "tuff/Dialect/Ops/Loss.h"
#include "Rules/Formulas.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

static void ctcLoss(CtcLossOp op, Backward &pass) {
  SmallVector<Value> operands{pass.grad()};
  llvm::append_range(operands, op.getOperands());
  pass.add(op.getLogProbs(),
           pass.builder().call("ctc_loss_backward", operands, getClauses(op)));
}

void tuff::autodiff::addLossRules(Rules &rules) {
  rules.add(ctcLoss);
  rules.add("ctc_loss_backward", [](Backward &pass) {
    pass.refuse() << ", so 'tuff.ctc_loss' has no second derivative";
  });
}
