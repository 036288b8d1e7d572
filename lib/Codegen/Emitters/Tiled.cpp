//===- Tiled.cpp - Matmul and convolution through the tile library --------===//
//
// Each workgroup computes one tile of one product, and then the fusion's
// epilogue on its sums.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Tiled.h"

using namespace mlir;
using namespace tuff;

std::unique_ptr<Emitter> tuff::createTiledProductEmitter(
    kernel::FusionOp fusion, const TargetInfo &target, Parameters &parameters) {
  Operation *op = getAnchor(fusion);
  std::unique_ptr<Product> product = op ? Product::get(op) : nullptr;
  if (!parameters.require(product && product->size.depth != 0,
                          "a matmul or a convolution with terms to sum") ||
      !parameters.require(hasResultsShapedLike(fusion, op),
                          "results of the product's shape"))
    return nullptr;
  return std::make_unique<ProductEmitter>(
      TiledProduct(op, std::move(product), target, parameters), "tiled");
}
