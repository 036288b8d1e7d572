//===- Tiled.cpp - Matmul and convolution through the tile library --------===//
//
// Each workgroup computes one tile of one product, and then the fusion's
// epilogue on its sums.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Emitter.h"
#include "Tile/TiledProduct.h"

using namespace mlir;
using namespace tuff;

namespace {
struct TiledEmitter final : Emitter {
  explicit TiledEmitter(TiledProduct product) : product(std::move(product)) {}
  FailureOr<Scalars> emit(const LaunchSite &site) const override {
    return product.emit(site, "tiled");
  }
  TiledProduct product;
};
} // namespace

std::unique_ptr<Emitter> tuff::createTiledProductEmitter(
    kernel::FusionOp fusion, const TargetInfo &target, Parameters &parameters) {
  Operation *op = getAnchor(fusion);
  std::unique_ptr<Product> product = op ? Product::get(op) : nullptr;
  if (!parameters.require(product && product->size.depth != 0,
                          "a matmul or a convolution with terms to sum") ||
      !parameters.require(hasResultsShapedLike(fusion, op),
                          "results of the product's shape"))
    return nullptr;
  return std::make_unique<TiledEmitter>(
      TiledProduct(op, std::move(product), target, parameters));
}
