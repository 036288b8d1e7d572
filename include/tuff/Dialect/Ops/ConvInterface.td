//===- ConvInterface.td - What passes may ask of a convolution ------------===//
//
// Convolution.h declares this interface.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_CONVINTERFACE_TD
#define TUFF_DIALECT_OPS_CONVINTERFACE_TD

include "tuff/Dialect/Interfaces.td"

def Tuff_ConvOpInterface : Tuff_OpInterface<"ConvOpInterface"> {
  let description = [{
    A convolution of `(input, weight)` or `(input, weight, bias)`.
  }];
  let methods = Tuff_ConvTransposeOpInterface.methods;
}

#endif // TUFF_DIALECT_OPS_CONVINTERFACE_TD
