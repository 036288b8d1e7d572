//===- Ops.td - The internal dialect --------------------------------------===//
//
// Fusions, launches, and the memory accesses of kernels.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_KERNEL_OPS_TD
#define TUFF_KERNEL_OPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// Including its definition would bring in a second dialect.
def Kernel_Extents : Attr<CPred<"::llvm::isa<::tuff::ExtentsAttr>($_self)">,
                          "list of extents"> {
  let storageType = "::tuff::ExtentsAttr";
  let returnType = "::llvm::ArrayRef<::tuff::Extent>";
  let convertFromStorage = "$_self.getValues()";
}

def Kernel_Dialect : Dialect {
  let name = "tuff_kernel";
  let cppNamespace = "::tuff::kernel";
  let summary = "What lies between the tuff dialect and SPIR-V";
  let description = [{
    This dialect is internal. It prints and parses so that passes can be run
    and tested alone, but it is not a stored format, and may change freely.
  }];
  let dependentDialects = ["::tuff::TuffDialect"];
}

class Kernel_Op<string mnemonic, list<Trait> traits = []>
    : Op<Kernel_Dialect, mnemonic, traits>;

def Kernel_FusionOp : Kernel_Op<"fusion", [IsolatedFromAbove, Pure]> {
  let summary = "Tensor ops that are computed together, under one schedule";
  let description = [{
    The body takes the inputs as arguments. Values inside it never reach memory
    unless they are yielded, and narrow floats among them keep f32 precision. Its
    kernels are named after `label`.
  }];
  let arguments = (ins Variadic<AnyRankedTensor>:$inputs,
                       OptionalAttr<StrAttr>:$label,
                       OptionalAttr<AnyAttr>:$schedule);
  let results = (outs Variadic<AnyRankedTensor>:$outputs);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs) $body
  }];
  let extraClassDeclaration = [{
    /// The values in the body that become the results.
    mlir::OperandRange getRoots() {
      return getBody().front().getTerminator()->getOperands();
    }
  }];
  let hasRegionVerifier = 1;
}

def Kernel_YieldOp : Kernel_Op<"yield", [HasParent<"FusionOp">, Pure, Terminator]> {
  let summary = "The results of a fusion";
  let arguments = (ins Variadic<AnyRankedTensor>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

def Kernel_DispatchOp : Kernel_Op<"dispatch", [Pure]> {
  let summary = "One launch of a kernel";
  let description = [{
    The kernel's buffers are the inputs and then the results. With `barrier`,
    all earlier launches finish first. A `checked` kernel has a last buffer of
    one word, which it sets if an index is out of range.

    The launch is skipped if its grid is empty, or unless each of `conditions`
    is at least 0. Otherwise the call fails unless each of `limits` is below
    2^31, which the kernel's index arithmetic relies on. The kernel takes
    `constants` as 32-bit push constants.
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel,
                       Kernel_Extents:$grid,
                       Variadic<AnyRankedTensor>:$inputs,
                       OptionalAttr<Kernel_Extents>:$constants,
                       OptionalAttr<Kernel_Extents>:$conditions,
                       OptionalAttr<Kernel_Extents>:$limits,
                       UnitAttr:$barrier,
                       UnitAttr:$checked);
  let results = (outs Variadic<AnyRankedTensor>:$outputs);
  let assemblyFormat = [{
    $kernel `(` $inputs `)` `grid` custom<ExtentList>($grid)
    (`push` custom<ExtentList>($constants)^)?
    (`when` custom<ExtentList>($conditions)^)?
    (`limits` custom<ExtentList>($limits)^)?
    (`barrier` $barrier^)? (`checked` $checked^)? attr-dict `:`
    functional-type($inputs, $outputs)
  }];
  let hasVerifier = 1;
}

def Kernel_EitherOp : Kernel_Op<"either", [Pure]> {
  let summary = "The result of whichever variant of a fusion ran";
  let description = [{
    Each operand is a launch's result that has no other use. Their conditions
    let just one of those launches run, so all write the buffer of this op's
    result. The operands' types may describe its extents in other words.
  }];
  let arguments = (ins Variadic<AnyRankedTensor>:$variants);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $variants attr-dict `:` functional-type($variants, $result)
  }];
}

def Kernel_Buffer : MemRefRankOf<[F16, BF16, F32, F64, AnyInteger], [1]>;
def Kernel_Scalar : AnyTypeOf<[F32, F64, I1, I32, I64]>;
def Kernel_Position : AnyTypeOf<[I32, I64]>;

def Kernel_LoadOp : Kernel_Op<"load"> {
  let summary = "Reads an aligned vector as scalars";
  let description = [{
    With `n` results, reads the elements from `n * position` on, in one access
    of at most 16 bytes. Narrow floats arrive as f32, and narrow integers as
    i32, extended as their type says.
  }];
  let arguments = (ins Arg<Kernel_Buffer, "", [MemRead]>:$buffer, Kernel_Position:$position);
  let results = (outs Variadic<Kernel_Scalar>:$values);
  let assemblyFormat = [{
    $buffer `[` $position `:` type($position) `]` attr-dict `:` type($buffer)
    `->` type($values)
  }];
  let hasVerifier = 1;
}

def Kernel_StoreOp : Kernel_Op<"store"> {
  let summary = "Writes scalars as an aligned vector";
  let description = [{
    The counterpart of `load`. Floats are rounded to nearest, ties to even.
  }];
  let arguments = (ins Arg<Kernel_Buffer, "", [MemWrite]>:$buffer, Kernel_Position:$position,
                       Variadic<Kernel_Scalar>:$values);
  let assemblyFormat = [{
    $buffer `[` $position `:` type($position) `]` `,` $values attr-dict `:`
    type($buffer) `,` type($values)
  }];
  let hasVerifier = 1;
}

def Kernel_RoundOp : Kernel_Op<"round", [Pure]> {
  let summary = "The f16 or bf16 value nearest to an f32, as an f32";
  let arguments = (ins F32:$input, TypeAttrOf<AnyTypeOf<[F16, BF16]>>:$precision);
  let results = (outs F32:$result);
  let assemblyFormat = "$input `to` $precision attr-dict";
}

def Kernel_JoinOp : Kernel_Op<"join", [Pure]> {
  let summary = "An i64 from its two words";
  let description = [{
    Kernels only move i64 values about. Their arithmetic is done on words, as a
    GPU would do it anyway, so no device needs 64-bit integers.
  }];
  let arguments = (ins I32:$low, I32:$high);
  let results = (outs I64:$result);
  let assemblyFormat = "$low `,` $high attr-dict";
}

def Kernel_SplitOp : Kernel_Op<"split", [Pure]> {
  let summary = "The two words of an i64";
  let arguments = (ins I64:$input);
  let results = (outs I32:$low, I32:$high);
  let assemblyFormat = "$input attr-dict";
}

def Kernel_Exp2Op : Kernel_Op<"exp2", [Pure]> {
  let summary = "The device's own base-2 exponential, for finite inputs";
  let arguments = (ins F32:$input);
  let results = (outs F32:$result);
  let assemblyFormat = "$input attr-dict";
}

#endif // TUFF_KERNEL_OPS_TD
