//===- Ops.td - The internal dialect --------------------------------------===//
//
// Fusions, launches, and the memory accesses of kernels.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_KERNEL_OPS_TD
#define TUFF_KERNEL_OPS_TD

include "mlir/IR/AttrTypeBase.td"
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
  let useDefaultTypePrinterParser = 1;
}

class Kernel_Op<string mnemonic, list<Trait> traits = []>
    : Op<Kernel_Dialect, mnemonic, traits>;

def Kernel_FusionOp : Kernel_Op<"fusion", [IsolatedFromAbove, Pure]> {
  let summary = "Tensor ops that are computed together, under one schedule";
  let description = [{
    The body takes the inputs as arguments. Values inside it never reach memory
    unless they are yielded, and narrow floats among them keep f32 precision. Its
    kernels are named after `label`. Its f32 products may be rougher if it has a
    `precision`, which is "high" or "medium".
  }];
  let arguments = (ins Variadic<AnyRankedTensor>:$inputs,
                       OptionalAttr<StrAttr>:$label,
                       OptionalAttr<AnyAttr>:$schedule,
                       OptionalAttr<StrAttr>:$precision);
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

def Kernel_PackOp : Kernel_Op<"pack", [Pure]> {
  let summary = "A word of narrow elements, for a matrix operand";
  let description = [{
    Elements that were just loaded keep their bits. Others round to nearest, with
    ties to even for f16 and away from zero for bf16.
  }];
  let arguments = (ins Variadic<Kernel_Scalar>:$values, TypeAttr:$element);
  let results = (outs I32:$word);
  let assemblyFormat = "$values attr-dict `:` type($values) `to` $element";
}

def Kernel_AnyOp : Kernel_Op<"any"> {
  let summary = "Whether a condition holds in any thread of the subgroup";
  let arguments = (ins I1:$condition);
  let results = (outs I1:$result);
  let assemblyFormat = "$condition attr-dict";
}

def Kernel_SubgroupBarrierOp : Kernel_Op<"subgroup_barrier"> {
  let summary = "Orders a subgroup's accesses to workgroup memory";
  let assemblyFormat = "attr-dict";
}

def Kernel_Matrix : TypeDef<Kernel_Dialect, "Matrix"> {
  let mnemonic = "matrix";
  let summary = "A cooperative matrix, whose elements a subgroup shares out";
  let description = [{
    `use` is 0 for a left operand, 1 for a right one, and 2 for sums.
  }];
  let parameters = (ins "::mlir::Type":$element, "int64_t":$rows,
                        "int64_t":$columns, "unsigned":$use);
  let assemblyFormat = "`<` $element `,` $rows `,` $columns `,` $use `>`";
  let extraClassDeclaration = "enum Use : uint8_t { Left, Right, Sums };";
}

def Kernel_MatrixLoadOp : Kernel_Op<"matrix_load"> {
  let summary = "Reads a matrix from words in workgroup memory";
  let description = [{
    `position` and `stride` count vectors of `width` words, which no other
    access to the memory may exceed.
  }];
  let arguments = (ins Arg<Kernel_Buffer, "", [MemRead]>:$buffer, I32:$position,
                       I64Attr:$stride, I64Attr:$width, UnitAttr:$column_major);
  let results = (outs Kernel_Matrix:$result);
  let assemblyFormat = [{
    $buffer `[` $position `]` attr-dict `:` type($buffer) `->` type($result)
  }];
}

def Kernel_MatrixStoreOp : Kernel_Op<"matrix_store"> {
  let summary = "The counterpart of `matrix_load`, row by row";
  let arguments = (ins Arg<Kernel_Buffer, "", [MemWrite]>:$buffer, I32:$position,
                       Kernel_Matrix:$matrix, I64Attr:$stride, I64Attr:$width);
  let assemblyFormat = [{
    $buffer `[` $position `]` `,` $matrix attr-dict `:` type($buffer) `,`
    type($matrix)
  }];
}

class Kernel_MatrixOp<string mnemonic, string text, dag ins_, Type result>
    : Kernel_Op<mnemonic, [Pure]> {
  let summary = text;
  let arguments = ins_;
  let results = (outs result:$result);
  let assemblyFormat = [{
    `(` operands `)` attr-dict `:` functional-type(operands, results)
  }];
}

def Kernel_MatrixFillOp : Kernel_MatrixOp<"matrix_fill",
    "A matrix of one value", (ins Kernel_Scalar:$value), Kernel_Matrix>;
def Kernel_MatrixMultiplyOp : Kernel_MatrixOp<"matrix_multiply",
    "The product of two matrices, plus a third",
    (ins Kernel_Matrix:$left, Kernel_Matrix:$right, Kernel_Matrix:$sums),
    Kernel_Matrix>;
def Kernel_MatrixLengthOp : Kernel_MatrixOp<"matrix_length",
    "How many elements of a matrix each thread has",
    (ins Kernel_Matrix:$matrix), I32>;
def Kernel_MatrixExtractOp : Kernel_MatrixOp<"matrix_extract",
    "One of this thread's elements", (ins Kernel_Matrix:$matrix, I32:$slot),
    Kernel_Scalar>;
def Kernel_MatrixInsertOp : Kernel_MatrixOp<"matrix_insert",
    "A matrix with one of this thread's elements replaced",
    (ins Kernel_Matrix:$matrix, I32:$slot, Kernel_Scalar:$value), Kernel_Matrix>;

#endif // TUFF_KERNEL_OPS_TD
