//===- WritePlan.cpp - One function's launches as the format's plan -------===//
//
// Loops and branches become jumps, and each scalar a variable. A loop copies
// nothing: it points its carried buffers at the initial values, and after each
// iteration at what that yielded.
//
//===----------------------------------------------------------------------===//

#include "WritePlan.h"

#include "Expressions.h"
#include "Storage.h"

#include "tuff/Dialect/Control.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::plan;
using format::Action;
using format::Opcode;
using format::Space;

std::string plan::describeLocation(Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return "";
  return (place.getFilename().getValue() + ":" + Twine(place.getLine()) + ":" +
          Twine(place.getColumn()))
      .str();
}

std::string plan::locate(Location loc, const Twine &message) {
  std::string place = describeLocation(loc);
  return (place.empty() ? "" : place + ": ") + message.str();
}

/// Kernels' buffers are bound in whole 32-bit words, and at least one.
static Extent getBoundSize(Value tensor) {
  return max(alignTo(getByteSize(tensor), 4), 4);
}

namespace {
using Binding = std::unique_ptr<format::BindingT>;

class PlanWriter {
public:
  PlanWriter(FunctionOpInterface function, const StorageMap &map,
             PlanReferences references, format::PlanT &plan)
      : function(function), map(map), references(references), plan(plan),
        extents(function, &plan.values) {}

  LogicalResult run() {
    auto size = function->getAttrOfType<IntegerAttr>(kernel::kArenaSizeAttr);
    plan.arena_size = extents(size ? size.getInt() : 0);
    for (const Storage &storage : map.table)
      indices.push_back(addStorage(storage));
    writeBlock(function.front());
    placeVariables();
    return extents.check();
  }

private:
  /// Returns the index that bindings of `storage` have.
  uint32_t addStorage(const Storage &storage) {
    using enum Storage::Kind;
    if (storage.kind == Argument)
      return indices.size();
    if (storage.kind == Result)
      return indices.size() - function.getNumArguments();
    if (storage.kind != Arena)
      return plan.slot_count++;
    if (storage.offset)
      return 0;
    auto &block = *plan.blocks.emplace_back(std::make_unique<format::BlockT>());
    block.size = extents(storage.size);
    block.first = storage.first;
    block.last = storage.last;
    for (const Extent &condition : storage.conditions)
      block.conditions.push_back(extents(condition));
    return plan.blocks.size() - 1;
  }

  Binding bind(Space space, uint32_t index, int64_t offset,
               const Extent &size) {
    auto binding = std::make_unique<format::BindingT>();
    binding->space = space;
    binding->index = index;
    binding->offset = extents(offset);
    binding->size = extents(size);
    return binding;
  }

  Binding bind(int64_t buffer, const Extent &size) {
    const Storage &storage = map.table[buffer];
    std::array spaces = {Space::Argument, Space::Result,
                         storage.offset ? Space::Arena : Space::Block,
                         Space::Slot, Space::Slot};
    return bind(spaces[static_cast<size_t>(storage.kind)], indices[buffer],
                storage.offset.value_or(0), size);
  }

  Binding bind(Value tensor, const Extent &size) {
    DenseElementsAttr elements;
    if (matchPattern(map.getSource(tensor), m_Constant(&elements)))
      return bind(Space::Constant, references.getConstant(elements), 0, size);
    return bind(map.getBuffer(tensor), size);
  }

  format::LaunchT &add(Action action, bool barrier = false) {
    auto &launch =
        *plan.launches.emplace_back(std::make_unique<format::LaunchT>());
    launch.action = action;
    launch.barrier = std::exchange(owesBarrier, false) || barrier;
    return launch;
  }

  /// Variables are numbered after the plan's values, whose count is not yet
  /// known. Until it is, variable v is the symbol -1 - v.
  static Code getVariable(uint32_t index) {
    return Code::symbol(-1 - int64_t{index});
  }

  void placeVariables() {
    auto base =
        static_cast<int64_t>(extents.getSymbolCount() + plan.values.size());
    auto place = [&](const std::unique_ptr<format::ExprT> &expr) {
      for (format::Step &step : expr->steps)
        if (step.opcode() == Opcode::Symbol && step.operand() < 0)
          step = {base - 1 - step.operand(), Opcode::Symbol};
    };
    for (const auto &launch : plan.launches) {
      llvm::for_each(launch->conditions, place);
      if (launch->value)
        place(launch->value);
    }
  }

  void assign(uint32_t variable, const Code &value, std::string failure) {
    format::LaunchT &launch = add(Action::Assign);
    launch.index = variable;
    launch.value = value.finish();
    launch.failure = std::move(failure);
  }

  format::LaunchT &point(int64_t slot, Binding source) {
    format::LaunchT &launch = add(Action::Point);
    launch.index = indices[slot];
    launch.source = std::move(source);
    return launch;
  }

  format::LaunchT &copy(Value source, Value target) {
    format::LaunchT &launch = add(Action::Copy);
    launch.source = bind(source, getByteSize(target));
    launch.target = bind(target, getByteSize(target));
    return launch;
  }

  void writeDispatch(kernel::DispatchOp dispatch) {
    format::LaunchT &launch = add(Action::Dispatch, dispatch.getBarrier());
    auto &variant =
        *launch.variants.emplace_back(std::make_unique<format::VariantT>());
    variant.kernel = references.getKernel(dispatch.getKernelAttr().getAttr());
    auto writeAll = [&](ExtentsAttr list, auto &exprs) {
      if (list)
        for (const Extent &extent : list.getValues())
          exprs.push_back(extents(extent));
    };
    writeAll(dispatch.getGridAttr(), variant.grid);
    writeAll(dispatch.getConstantsAttr(), variant.push_constants);
    writeAll(dispatch.getConditionsAttr(), launch.conditions);
    writeAll(dispatch.getLimitsAttr(), launch.limits);
    if (!launch.limits.empty())
      launch.failure =
          locate(dispatch.getLoc(),
                 "a tensor is too large for a kernel with dynamic extents, "
                 "whose indices have 32 bits");

    for (Value tensor : llvm::concat<Value>(ValueRange(dispatch.getInputs()),
                                            ValueRange(dispatch.getResults())))
      variant.bindings.push_back(bind(tensor, getBoundSize(tensor)));
    if (!dispatch.getChecked())
      return;
    variant.bindings.push_back(bind(
        Space::Status, 0,
        static_cast<int64_t>(plan.failures.size() * format::kAlignment), 4));
    plan.failures.push_back(
        locate(dispatch.getLoc(), "an index is out of range"));
  }

  void writeScalar(Operation *op, ScalarKind kind) {
    Value result = op->getResult(0);
    if (APInt constant; matchPattern(op, m_ConstantInt(&constant))) {
      scalars[result] = constant.getSExtValue();
      return;
    }
    if (kind == ScalarKind::Dim) {
      scalars[result] =
          extents.write(getScalarExtent(result).value_or(Extent::unknown()));
      return;
    }
    if (kind == ScalarKind::FromElements) {
      format::LaunchT &launch = add(Action::Write);
      Value scalar = op->getOperand(0);
      Code value = scalars.at(scalar);
      launch.value =
          (scalar.getType().isInteger(1) ? 0 - value : value).finish();
      launch.target = bind(result, getBoundSize(result));
      launch.failure = locate(op->getLoc(), "the scalar overflows");
      return;
    }

    uint32_t variable = plan.variable_count++;
    Code value = getVariable(variable);
    if (kind == ScalarKind::Extract) {
      format::LaunchT &launch = add(Action::Read);
      launch.index = variable;
      launch.source = bind(op->getOperand(0), getByteSize(op->getOperand(0)));
      // Any byte but 0 is true.
      if (result.getType().isInteger(1))
        value = 0 - (value * value).apply(Opcode::Min, 1);
    } else {
      auto operands =
          llvm::map_to_vector(op->getOperands(), [&](Value operand) {
            return scalars.at(operand);
          });
      assign(variable, writeScalarOp(op, operands),
             locate(op->getLoc(), "'" + op->getName().getStringRef() +
                                      "' overflows or divides by zero"));
    }
    scalars[result] = value;
  }

  void writeLoop(Loop loop) {
    LoopBuffers buffers(loop.op);
    auto sizes = llvm::map_to_vector(loop.op->getResults(), getBoundSize);
    std::string failure = locate(
        loop.op->getLoc(),
        "'scf.for' expects a positive step, and bounds that do not overflow");
    uint32_t left = plan.variable_count++, counter = plan.variable_count++;
    Code lower = scalars.at(loop.getLower()), step = scalars.at(loop.getStep());
    Code span = scalars.at(loop.getUpper()).apply(Opcode::Max, lower) - lower;
    assign(left, ceilDivide(span, step.apply(Opcode::Max, 0)), failure);
    assign(counter, lower, failure);
    scalars[loop.getCounter()] = getVariable(counter);

    format::LaunchT &enter = add(Action::Jump);
    enter.conditions.push_back((getVariable(left) - 1).finish());
    // With no iteration, the results are the initial values.
    owesBarrier = true;
    for (auto [init, result] :
         llvm::zip_equal(loop.getInits(), loop.op->getResults()))
      copy(init, result);
    format::LaunchT &skip = add(Action::Jump);

    enter.index = plan.launches.size();
    for (auto [i, init] : llvm::enumerate(loop.getInits()))
      point(buffers.carried[i], bind(init, sizes[i]));
    uint32_t top = plan.launches.size();
    owesBarrier = true;
    for (auto [i, slot] : llvm::enumerate(buffers.yielded)) {
      point(slot, bind(buffers.results[i], sizes[i]));
      // The last iteration has one left, and so writes the result.
      if (buffers.spares[i] != kNoBuffer)
        point(slot, bind(buffers.spares[i], sizes[i]))
            .conditions.push_back(
                (0 - getVariable(left).apply(Opcode::Modulo, 2)).finish());
    }
    writeBlock(loop.getBody());
    for (auto [i, slot] : llvm::enumerate(buffers.carried))
      point(slot, bind(buffers.yielded[i], sizes[i]));
    assign(left, getVariable(left) - 1, failure);
    assign(counter, getVariable(counter) + step, failure);
    format::LaunchT &again = add(Action::Jump);
    again.index = top;
    again.conditions.push_back((getVariable(left) - 1).finish());
    skip.index = plan.launches.size();
    owesBarrier = true;
  }

  void writeBranch(Branch branch) {
    format::LaunchT &test = add(Action::Jump, /*barrier=*/true);
    // False is 0 and true is -1, so this jumps if the condition is false.
    test.conditions.push_back(scalars.at(branch.getCondition()).finish());
    writeBlock(branch.getThen());
    format::LaunchT &leave = add(Action::Jump);
    test.index = plan.launches.size();
    if (Block *block = branch.getElse())
      writeBlock(*block);
    // A barrier that is still owed goes to the launch where the sides meet.
    leave.index = plan.launches.size();
    owesBarrier = true;
  }

  void writeBlock(Block &block) {
    for (Operation &op : block.without_terminator()) {
      owesBarrier |= op.hasAttr(kBarrierAttr);
      if (auto dispatch = dyn_cast<kernel::DispatchOp>(op))
        writeDispatch(dispatch);
      else if (isCopy(&op) && getByteSize(op.getResult(0)) != 0)
        copy(op.getOperand(0), op.getResult(0));
      else if (std::optional<ScalarKind> kind = getScalarKind(&op))
        writeScalar(&op, *kind);
      else if (isLoop(&op))
        writeLoop({&op});
      else if (isBranch(&op))
        writeBranch({&op});
    }
  }

  FunctionOpInterface function;
  const StorageMap &map;
  PlanReferences references;
  format::PlanT &plan;
  ExtentWriter extents;
  /// For each buffer, as addStorage() gives it.
  std::vector<uint32_t> indices;
  DenseMap<Value, Code> scalars;
  /// Whether the next launch to be added needs a barrier.
  bool owesBarrier = false;
};
} // namespace

LogicalResult plan::writePlan(FunctionOpInterface function,
                              PlanReferences references, format::PlanT &plan) {
  std::optional<StorageMap> map = StorageMap::read(function);
  if (!map)
    return failure();
  for (auto [argument, result] : getDonations(function))
    if (map->table[function.getNumArguments() + result].overwrites == argument)
      plan.in_place.emplace_back(argument, result);
  return PlanWriter(function, *map, references, plan).run();
}
