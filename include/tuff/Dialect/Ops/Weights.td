//===- Weights.td - Constants that are kept in files ----------------------===//

#ifndef TUFF_DIALECT_OPS_WEIGHTS_TD
#define TUFF_DIALECT_OPS_WEIGHTS_TD

include "tuff/Dialect/OpBase.td"

def Tuff_WeightOp : Tuff_Op<"weight">, Tuff_ProgramOp {
  let summary = "A constant from a .safetensors file";
  let description = [{
    Gives the tensor `key` of `file`, which must have the result's type. The file
    is read when the program is compiled, and lies in the folder of the source
    or below it. For a source that is no file, that is the current folder.

    ```mlir
    %w = tuff.weight file = "model.safetensors" key = "head.bias" : tensor<10xf32>
    ```
  }];
  let arguments = (ins StrAttr:$file, StrAttr:$key);
  let results = (outs Tuff_AnyTensor:$result);
}

#endif // TUFF_DIALECT_OPS_WEIGHTS_TD
