//===- Autodiff.td - Requests for gradients -------------------------------===//
//
// --tuff-inline writes grad and vjp with watch and pullback, and
// --tuff-autodiff leaves none of this family.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_AUTODIFF_TD
#define TUFF_DIALECT_OPS_AUTODIFF_TD

include "mlir/IR/SymbolInterfaces.td"
include "tuff/Dialect/OpBase.td"

def Tuff_DetachOp : Tuff_Op<"detach", [Tuff_Composite]> {
  let summary = "A tensor through which no gradient flows";
  let description = [{
    Gives `input`, which counts as a constant in derivatives of every order.

    ```mlir
    %y = tuff.detach %x : tensor<4xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input);
  let results = (outs Tuff_AnyTensor:$result);
  let shapeRule = "TensorTypes{getInput().getType()}";
}

def Tuff_WatchOp : Tuff_UnaryOp<"watch", [Tuff_Composite]>, Tuff_ProgramOp {
  let summary = "A tensor to differentiate with respect to";
  let description = [{
    Gives `input` as a new value. A `pullback` to that value counts only its
    uses, and not the other uses of `input`.

    ```mlir
    %a = tuff.watch %x : tensor<4xf32>
    ```
  }];
}

def Tuff_PullbackOp : Tuff_Op<"pullback">, Tuff_ProgramOp {
  let summary = "Gradients of earlier values";
  let description = [{
    Takes as many outputs as `outputs` says, then a gradient for each of them,
    then any number of inputs. Gives the gradient of
    `sum(output * gradient)`, added over the outputs, with respect to each
    input. The gradients that it takes count as constants.

    The inputs are arguments or results in the op's own block, usually of
    `watch`. One that no output depends on gets zeros.

    ```mlir
    %dx = tuff.pullback %y, %dy, %x
        : (tensor<2xf32>, tensor<2xf32>, tensor<4xf32>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins Variadic<Tuff_FloatTensor>:$tensors,
                       DefaultValuedAttr<Tuff_Int, "1">:$outputs);
  let results = (outs Variadic<Tuff_FloatTensor>:$gradients);
  let extraClassDeclaration = [{
    ::mlir::OperandRange getOutputValues() {
      return getTensors().take_front(getOutputs());
    }
    ::mlir::OperandRange getOutputGradients() {
      return getTensors().slice(getOutputs(), getOutputs());
    }
    ::mlir::OperandRange getInputs() {
      return getTensors().drop_front(2 * getOutputs());
    }
  }];
}

// An op that differentiates the function `callee` at `inputs`.
class Tuff_DerivativeOp<string mnemonic, dag more, string moreFormat,
                        list<Trait> traits = []>
    : Op<Tuff_Dialect, mnemonic, traits # [
        Pure, DeclareOpInterfaceMethods<SymbolUserOpInterface>]>,
      Tuff_ProgramOp {
  let arguments = !con(
      (ins FlatSymbolRefAttr:$callee, Variadic<Tuff_AnyTensor>:$inputs), more,
      (ins OptionalAttr<Tuff_Ints>:$wrt, Tuff_Flag<"false">:$with_results));
  let results = (outs Variadic<Tuff_AnyTensor>:$values);
  let assemblyFormat = "$callee `(` $inputs `)` " # moreFormat # [{
    oilist(`wrt` `=` custom<Positions>($wrt)
           | `with_results` `=` $with_results)
    attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    /// Returns the positions of the inputs that get a gradient.
    ::llvm::SmallVector<int64_t> getPositions() {
      return getGradientPositions(getInputs().getTypes(), getWrt());
    }
  }];
}

def Tuff_GradOp : Tuff_DerivativeOp<"grad", (ins), ""> {
  let summary = "Gradient of a function that gives a number";
  let description = [{
    Calls the function `callee` on `inputs`, and gives the gradient of its first
    result, which is one float, with respect to each argument in `wrt`. Left
    out, `wrt` lists every float argument. With `with_results`, all the
    function's results come before the gradients.

    ```mlir
    func.func private @loss(%x: tensor<4xf32>, %w: tensor<4xf32>) -> tensor<f32> {
      %p = tuff.mul %x, %w : tensor<4xf32>
      %s = tuff.sum %p : (tensor<4xf32>) -> tensor<f32>
      return %s : tensor<f32>
    }
    func.func @step(%x: tensor<4xf32>, %w: tensor<4xf32>) -> (tensor<f32>, tensor<4xf32>) {
      %loss, %dw = tuff.grad @loss(%x, %w) wrt = [1] with_results = true
          : (tensor<4xf32>, tensor<4xf32>) -> (tensor<f32>, tensor<4xf32>)
      return %loss, %dw : tensor<f32>, tensor<4xf32>
    }
    ```
  }];
}

def Tuff_VjpOp : Tuff_DerivativeOp<"vjp",
    (ins Variadic<Tuff_FloatTensor>:$grad_outputs),
    "`grad_outputs` `(` $grad_outputs `)`", [AttrSizedOperandSegments]> {
  let summary = "Gradients of a function's arguments from those of its results";
  let description = [{
    Calls the function `callee` on `inputs`, and gives the product of
    `grad_outputs`, one for each float result, and the Jacobian: a gradient for
    each argument in `wrt`. `wrt` and `with_results` are as for `grad`.

    ```mlir
    func.func private @layer(%x: tensor<4xf32>) -> tensor<4xf32> {
      %y = tuff.tanh %x : tensor<4xf32>
      return %y : tensor<4xf32>
    }
    func.func @back(%x: tensor<4xf32>, %dy: tensor<4xf32>) -> tensor<4xf32> {
      %dx = tuff.vjp @layer(%x) grad_outputs(%dy)
          : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      return %dx : tensor<4xf32>
    }
    ```
  }];
}

#endif // TUFF_DIALECT_OPS_AUTODIFF_TD
