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

#endif // TUFF_DIALECT_ATTRIBUTES_TD
