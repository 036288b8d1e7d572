//===- Evaluate.cpp - Loops that the evaluators share ---------------------===//

#include "Evaluate.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

RankedTensorType reference::getResultType(Operation *op, unsigned index) {
  return cast<RankedTensorType>(op->getResult(index).getType());
}

Evaluation reference::asResult(HostTensor tensor) {
  SmallVector<HostTensor> results;
  results.push_back(std::move(tensor));
  return results;
}

Evaluation reference::asResults(HostTensor first, HostTensor second) {
  Evaluation results = asResult(std::move(first));
  results->push_back(std::move(second));
  return results;
}

Evaluation reference::wrapToResult(Operation *op, ArrayRef<int64_t> values) {
  return asResult(HostTensor::fromIntegers(getResultType(op), values));
}

Evaluation reference::roundToResult(Operation *op, ArrayRef<double> values) {
  return asResult(HostTensor::fromDoubles(getResultType(op), values));
}

void reference::forEachBroadcast(ArrayRef<int64_t> large,
                                 ArrayRef<int64_t> small,
                                 function_ref<void(int64_t, int64_t)> visit) {
  // An odometer, innermost axis first. A stretched axis has a stride of 0.
  struct Wheel {
    int64_t extent, stride, position;
  };
  std::vector<Wheel> wheels;
  int64_t stride = 1;
  for (auto [axis, extent] : llvm::enumerate(llvm::reverse(large))) {
    bool stretched = axis >= small.size() || small.rbegin()[axis] == 1;
    wheels.push_back({extent, stretched ? 0 : stride, 0});
    stride *= stretched ? 1 : extent;
  }

  int64_t count = ShapedType::getNumElements(large);
  for (int64_t offset = 0, smallOffset = 0; offset < count; ++offset) {
    visit(offset, smallOffset);
    for (Wheel &wheel : wheels) {
      smallOffset += wheel.stride;
      if (++wheel.position < wheel.extent)
        break;
      smallOffset -= wheel.stride * wheel.extent;
      wheel.position = 0;
    }
  }
}

Evaluation reference::mapUnary(Operation *op, Operands operands,
                               function_ref<double(double)> function) {
  std::vector<double> values = operands[0]->toDoubles();
  llvm::transform(values, values.begin(), function);
  return roundToResult(op, values);
}

Evaluation reference::mapBinary(Operation *op, Operands operands,
                                function_ref<double(double, double)> function) {
  RankedTensorType type = getResultType(op);
  std::vector<double> left = operands[0]->toDoubles();
  std::vector<double> right = operands[1]->toDoubles();
  std::vector<double> values(type.getNumElements());
  forEachBroadcast(type.getShape(), operands[0]->getShape(),
                   [&](int64_t to, int64_t from) { values[to] = left[from]; });
  forEachBroadcast(type.getShape(), operands[1]->getShape(),
                   [&](int64_t to, int64_t from) {
                     values[to] = function(values[to], right[from]);
                   });
  return roundToResult(op, values);
}

mlir::LogicalResult
tuff::reference::wrapIndices(mlir::Operation *op,
                             llvm::MutableArrayRef<int64_t> indices,
                             int64_t extent) {
  for (int64_t &index : indices) {
    if (index < -extent || index >= extent)
      return mlir::emitError(op->getLoc())
             << "an index is out of range: '" << op->getName()
             << "' expects one in [" << -extent << ", " << extent
             << "), but got " << index;
    index += index < 0 ? extent : 0;
  }
  return mlir::success();
}
