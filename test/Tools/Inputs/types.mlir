// Shows what tuff-run read for the less common element types.
func.func @main(%a: tensor<3xbf16>, %b: tensor<3xi1>, %c: tensor<2xi8>, %d: tensor<1xui64>,
                %e: tensor<2x3x2xf64>)
    -> (tensor<3xbf16>, tensor<3xi1>, tensor<2xi8>, tensor<1xui64>, tensor<2x3x2xf64>) {
  return %a, %b, %c, %d, %e
      : tensor<3xbf16>, tensor<3xi1>, tensor<2xi8>, tensor<1xui64>, tensor<2x3x2xf64>
}
