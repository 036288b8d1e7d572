//===- Dialect.td - The tuff dialect --------------------------------------===//
//
// Declares the dialect of public ops. Its ops are in Ops/, one file a family.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_DIALECT_TD
#define TUFF_DIALECT_DIALECT_TD

include "mlir/IR/DialectBase.td"

def Tuff_Dialect : Dialect {
  let name = "tuff";
  let cppNamespace = "::tuff";
  let summary = "Operations on ranked tensors, with PyTorch's meaning";
  let description = [{
    Tensors are values of rank 0 to 8, row-major and channels first. Every op
    is written as operands, `name = value` clauses, attributes, then types.
  }];

  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;

  let extraClassDeclaration = [{
    /// Marks a function argument whose memory a result may overwrite.
    static constexpr ::llvm::StringLiteral kDonateAttrName = "tuff.donate";

    /// Each family's source file adds its ops, so that no one file has to
    /// compile them all.
    using Dialect::addOperations;

  private:
    void registerAttributes();
  }];
}

#endif // TUFF_DIALECT_DIALECT_TD
