//===- Pointwise.td - Forms that pointwise ops share ----------------------===//
//
// Base classes that write an op's description and example from its formula.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_POINTWISE_TD
#define TUFF_DIALECT_OPS_POINTWISE_TD

include "tuff/Dialect/OpBase.td"

// A real clause with a default.
class Tuff_Setting<string default> : DefaultValuedAttr<Tuff_Float, default>;

// An op from one tensor to another of the same type.
class Tuff_MapOp<string mnemonic, string brief, Type tensor, string formula,
                 string detail, string exampleType = "tensor<4xf32>",
                 string exampleClauses = "", list<Trait> with = []>
    : Tuff_Op<mnemonic, [Tuff_Pointwise] # with> {
  let summary = brief;
  let description = [{
    Computes `}] # formula # [{` for each element.
    }] # detail # [{

    ```mlir
    %y = tuff.}] # mnemonic # " %x" #
    !if(!empty(exampleClauses), "", " " # exampleClauses) # " : " #
    exampleType # [{
    ```
  }];
  let arguments = (ins tensor:$input);
  let results = (outs tensor:$result);
  let shapeRule = "TensorTypes{getInput().getType()}";
}

// A function of one float.
class Tuff_FunctionOp<string mnemonic, string brief, string formula,
                      string detail, list<Trait> with = []>
    : Tuff_MapOp<mnemonic, brief, Tuff_FloatTensor, formula, detail,
                 with = with>;

// An op on two tensors that broadcast. `from` and `to` are the element types in
// its example.
class Tuff_BinaryOp<string mnemonic, string brief, Type tensor, string formula,
                    string detail, string from = "f32", string to = from,
                    list<Trait> with = []>
    : Tuff_Op<mnemonic, [Tuff_Pointwise] # with> {
  let summary = brief;
  let description = [{
    Computes `}] # formula # [{` for each element.
    The operands have one element type, and broadcast as in NumPy.
    }] # detail # [{

    ```mlir
    %y = tuff.}] # mnemonic # " %a, %b : (tensor<4x3x" # from #
    ">, tensor<3x" # from # ">) -> tensor<4x3x" # to # [{>
    ```
  }];
  let arguments = (ins tensor:$input, tensor:$other);
  let results = (outs tensor:$result);
  let shapeRule = "broadcastOperands(*this)";
}

#endif // TUFF_DIALECT_OPS_POINTWISE_TD
