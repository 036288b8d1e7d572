tuff_add_part(TuffIndex Guard.cpp IndexExpr.cpp IndexMap.cpp Simplify.cpp)
