//===- Fold.cpp - Ops that combine many elements into one -----------------===//
//
// What the folds of all families share.
//
//===----------------------------------------------------------------------===//

#include "Folds/Fold.h"

using namespace mlir;
using namespace tuff;

std::unique_ptr<Fold> Fold::get(Operation *op) {
  for (auto *getFamilyFold :
       {getReductionFold, getPoolingFold, getConvolutionFold, getProductFold}) {
    if (std::unique_ptr<Fold> fold = getFamilyFold(op)) {
      // A family gives the periods of the trailing axes alone.
      size_t rank = getExtents(op->getResult(0)).size();
      fold->periods.insert(fold->periods.begin(), rank - fold->periods.size(),
                           1);
      return fold;
    }
  }
  return nullptr;
}

void tuff::shareCounts(const SplittableFold &fold,
                       MutableArrayRef<Scalars> states) {
  if (fold.countsSteps)
    for (Scalars &state : states)
      state.front() = states.front().front();
}

Scalars tuff::chooseState(Elemental &e, Value condition, const Scalars &ifTrue,
                          const Scalars &ifFalse) {
  Scalars state;
  for (auto [a, b] : llvm::zip_equal(ifTrue, ifFalse)) {
    // A driver that assumes no NaN may turn a choice of floats into a maximum.
    bool asBits = !e.math.preservesSpecials && a.getType().isFloat();
    auto recast = [&](Value value) {
      return asBits ? e.builder.apply(ScalarOp::Bitcast, value) : value;
    };
    Value first = recast(a), second = recast(b);
    state.push_back(
        recast(e.builder.apply(ScalarOp::Select, condition, first, second)));
  }
  return state;
}

Scalars tuff::addIf(Elemental &e, const Scalars &state, const Guard &live,
                    Value term) {
  if (live.isNever())
    return state;
  return {e.builder.apply(
      ScalarOp::AddF, state[0],
      e.builder.select(live, term, e.builder.zero(term.getType())))};
}

Scalars tuff::packStates(ArrayRef<Scalars> states) {
  Scalars all;
  for (const Scalars &state : states)
    all.append(state);
  return all;
}

void tuff::unpackStates(MutableArrayRef<Scalars> states, ArrayRef<Value> all) {
  for (Scalars &state : states)
    for (Value &value : state)
      value = all.consume_front();
}

void tuff::loopOverStates(KernelBuilder &builder, IndexExpr count,
                          MutableArrayRef<Scalars> states,
                          function_ref<void(IndexExpr)> body) {
  unpackStates(states, builder.loop(count, packStates(states),
                                    [&](IndexExpr counter, const Scalars &all) {
                                      unpackStates(states, all);
                                      body(counter);
                                      return packStates(states);
                                    }));
}
