//===- Shape.td - Constants and changes of shape --------------------------===//

#ifndef TUFF_DIALECT_OPS_SHAPE_TD
#define TUFF_DIALECT_OPS_SHAPE_TD

include "tuff/Dialect/OpBase.td"

def Tuff_DenseElements : ElementsAttrBase<
    CPred<"::llvm::isa<::mlir::DenseElementsAttr>($_self)">, "dense elements"> {
  let storageType = "::mlir::DenseElementsAttr";
  let returnType = storageType;
  let convertFromStorage = "$_self";
}

def Tuff_ConstantOp : Tuff_Op<"constant",
    [ConstantLike, AllTypesMatch<["value", "result"]>]> {
  let summary = "A tensor whose elements are part of the program";
  let description = [{
    Gives `value`, whose shape is static. One element stands for all.

    ```mlir
    %c = tuff.constant dense<[1.0, 2.0]> : tensor<2xf32>
    ```
  }];
  let arguments = (ins Tuff_DenseElements:$value);
  let results = (outs Tuff_AnyTensor:$result);
  let builders = [OpBuilder<(ins "::mlir::DenseElementsAttr":$value), [{
    build($_builder, $_state, value.getType(), value);
  }]>];
  let shapeRule = "TensorTypes{getType()}";
  let hasCustomAssemblyFormat = 0;
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
}

def Tuff_ReshapeOp : Tuff_Op<"reshape"> {
  let summary = "The same elements in another shape";
  let description = [{
    Gives the elements of `input`, in row-major order, the shape of the result
    type. Both types have the same element type and number of elements.

    ```mlir
    %y = tuff.reshape %x : (tensor<2x6xf32>) -> tensor<3x4xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input);
  let results = (outs Tuff_AnyTensor:$result);
}

#endif // TUFF_DIALECT_OPS_SHAPE_TD
