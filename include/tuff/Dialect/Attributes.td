//===- Attributes.td - Attributes of the tuff dialect ---------------------===//

#ifndef TUFF_DIALECT_ATTRIBUTES_TD
#define TUFF_DIALECT_ATTRIBUTES_TD

include "mlir/IR/AttrTypeBase.td"
include "tuff/Dialect/Dialect.td"

def Tuff_ScheduleAttr : AttrDef<Tuff_Dialect, "Schedule"> {
  let mnemonic = "schedule";
  let summary = "The algorithm and sizes with which an op becomes kernels";
  let description = [{
    A name, then parameters that are integers or lists of integers. Each
    parameter is held as a `DenseI64ArrayAttr`. The code generator decides
    which names and parameters are legal, and fills in those left out.

    ```mlir
    #tuff.schedule<phases, tile = [128, 64, 16], buffers = 2>
    ```
  }];
  let parameters = (ins "::mlir::StringAttr":$name,
                        "::mlir::DictionaryAttr":$parameters);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    /// The name under which an op holds its schedule.
    static constexpr ::llvm::StringLiteral kAttrName = "tuff.schedule";
  }];
}

// The storage owns its extents, so that their destructors run.
def Tuff_ExtentList : AttrOrTypeParameter<"::tuff::Extents", "extents"> {
  let cppAccessorType = "::llvm::ArrayRef<::tuff::Extent>";
}

def Tuff_ExtentsAttr : AttrDef<Tuff_Dialect, "Extents"> {
  let mnemonic = "extents";
  let summary = "Integers that are known at launch";
  let description = [{
    As the encoding of a tensor type, gives one expression for each `?` axis.
    An expression is made of integers, names, `+`, `-`, `*`, `floordiv`,
    `ceildiv`, `mod`, `min(a, b)` and `max(a, b)`.

    ```mlir
    tensor<?x3x?xf32, #tuff.extents<batch, width floordiv 2>>
    ```
  }];
  let parameters = (ins Tuff_ExtentList:$values);
  let skipDefaultBuilders = 1;
  let builders = [AttrBuilder<(ins "::llvm::ArrayRef<Extent>":$values), [{
    return $_get($_ctxt, Extents(values));
  }]>];
  let hasCustomAssemblyFormat = 1;
}

def Tuff_RequirementAttr : AttrDef<Tuff_Dialect, "Requirement"> {
  let mnemonic = "requirement";
  let summary = "What a call checks of its arguments' extents";
  let description = [{
    An expression that must be 0 (`eq`) or at least 0 (`ge`), with the message
    and the location for a call that breaks it. A function lists them in
    `tuff.requires`.

    ```mlir
    #tuff.requirement<width - 3 ge 0, "the window must fit", loc("m.mlir":4:8)>
    ```
  }];
  let parameters = (ins "::tuff::Extent":$value, "bool":$isEquality,
                        StringRefParameter<>:$message,
                        "::mlir::LocationAttr":$loc);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    /// The name under which a function holds its requirements.
    static constexpr ::llvm::StringLiteral kAttrName = "tuff.requires";
  }];
}

#endif // TUFF_DIALECT_ATTRIBUTES_TD
