//===- Tiled.h - An emitter of one tiled product --------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_TILED_H
#define TUFF_LIB_CODEGEN_EMITTERS_TILED_H

#include "Emitters/Emitter.h"
#include "Tile/TiledProduct.h"

namespace tuff {

/// Serves every schedule that is a product and its epilogue, and no more.
class ProductEmitter final : public Emitter {
public:
  /// `role` ends the names of the kernels.
  ProductEmitter(TiledProduct product, llvm::StringRef role)
      : product(std::move(product)), role(role) {}

  mlir::FailureOr<Scalars> emit(const LaunchSite &site) const override {
    return product.emit(site, role);
  }

private:
  TiledProduct product;
  llvm::StringRef role;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_TILED_H
