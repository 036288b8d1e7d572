tuff_add_part(TuffCodegen
  Assumptions.cpp Cases.cpp Elemental.cpp EmitKernels.cpp Launch.cpp
  LaunchPattern.cpp Parameters.cpp PrepareContractions.cpp SelectSchedules.cpp
  Variants.cpp Views.cpp
  Emitters/Batch.cpp Emitters/Col2Im.cpp Emitters/Column.cpp
  Emitters/ConvTranspose.cpp Emitters/Ctc.cpp Emitters/Direct.cpp
  Emitters/Emitter.cpp Emitters/Loop.cpp Emitters/MergeThreads.cpp
  Emitters/Phases.cpp Emitters/Reduce.cpp Emitters/ReductionKernel.cpp
  Emitters/ReductionLayout.cpp
  Emitters/Row.cpp Emitters/Scatter.cpp Emitters/Stages.cpp Emitters/Tiled.cpp
  Emitters/Transpose.cpp
  Emitters/Attention/Attention.cpp Emitters/Attention/Block.cpp
  Emitters/Attention/KeyKernel.cpp Emitters/Attention/QueryKernel.cpp
  Emitters/Attention/Schedule.cpp
  Emitters/Scan/Scan.cpp Emitters/Scan/ScanLayout.cpp Emitters/Scan/ScanRule.cpp
  Emitters/Scan/ScanThreads.cpp
  Emitters/Sort/MergeSort.cpp Emitters/Sort/Search.cpp
  Emitters/Sort/SharedRecords.cpp Emitters/Sort/Sort.cpp
  Emitters/Sort/SortKernels.cpp Emitters/Sort/SortLayout.cpp
  Folds/Convolution.cpp Folds/Fold.cpp Folds/Pooling.cpp Folds/Product.cpp
  Folds/Reduction.cpp Folds/WindowAxis.cpp
  Fusion/Assess.cpp Fusion/BuildFusion.cpp Fusion/Cost.cpp Fusion/Fuse.cpp
  Fusion/Graph.cpp Fusion/GroupGraph.cpp Fusion/Inline.cpp Fusion/Merge.cpp
  Fusion/Partition.cpp Fusion/SplitFusions.cpp Fusion/Unwrap.cpp
  Fusion/Variance.cpp
  Math/Bitcast.cpp Math/Circular.cpp Math/Convert.cpp Math/Division.cpp
  Math/Exponentials.cpp Math/Gaussian.cpp Math/Integers.cpp Math/Logarithms.cpp
  Math/Operators.cpp Math/Philox.cpp Math/Pointwise.cpp Math/Power.cpp
  Math/Roots.cpp Math/ScalarMath.cpp Math/Tables.cpp
  Tile/ChooseProduct.cpp Tile/ChooseTile.cpp
  Tile/ConvolutionProduct.cpp Tile/Factor.cpp
  Tile/FmaContraction.cpp Tile/MatmulProduct.cpp Tile/MatrixContraction.cpp
  Tile/MatrixMemory.cpp Tile/Slide.cpp Tile/TileTime.cpp
  Tile/TiledProduct.cpp
  Tuning/Candidates.cpp Tuning/Peak.cpp Tuning/TuningFile.cpp
  GENERATED TuffPassesGen USES TuffDialect TuffKernel TuffTransforms TuffTarget)
target_include_directories(TuffCodegen PRIVATE .)
