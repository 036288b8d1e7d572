//===- Quantization.cpp - Gradients of quantization -----------------------===//
//
// Codes are integers, which end a gradient. The ranges of `calibrate` and the
// scales of `dequantize` get theirs through the decompositions.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

void tuff::autodiff::addQuantizationRules(Rules &rules) {
  rules.add({"choose_qparams", "quantize_dynamic", "quantize_scale"},
            [](Backward &pass) {
              pass.refuse() << ", since it rounds scales to their format; "
                               "apply it to a 'tuff.detach' of its operands";
            });
}
