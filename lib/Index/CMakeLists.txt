tuff_add_part(TuffIndex Extent.cpp ExtentArithmetic.cpp Guard.cpp IndexExpr.cpp
  IndexMap.cpp Simplify.cpp)
