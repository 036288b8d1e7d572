tuff_add_part(TuffTransforms BindExtents.cpp CheckLowerable.cpp Decompose.cpp
  Empty.cpp FormFusions.cpp Inline.cpp LoadWeights.cpp
  GENERATED TuffPassesGen USES TuffDialect TuffFiles TuffKernel)

tuff_add_part(TuffSimplify
  Layouts/AssignLayouts.cpp
  Layouts/Preferences.cpp
  Layouts/Reorder.cpp
  Layouts/Windowed.cpp
  Simplify/ArithmeticRules.cpp
  Simplify/FoldConstants.cpp
  Simplify/FoldScales.cpp
  Simplify/Match.cpp
  Simplify/Rewrite.cpp
  Simplify/Simplify.cpp
  Simplify/ViewRules.cpp
  GENERATED TuffPassesGen USES TuffDialect TuffReference TuffTarget)
target_include_directories(TuffSimplify PRIVATE .)
target_link_libraries(TuffTransforms PUBLIC TuffSimplify)
