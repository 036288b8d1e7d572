// Mistakes in views.
// RUN: tuff-opt %s -split-input-file -verify-diagnostics

func.func @iota_of_scalar() {
  // expected-error @below {{expects a rank of at least 1, but got 'tensor<i32>'}}
  %0 = tuff.iota : () -> tensor<i32>
  return
}

// -----

func.func @bitcast_widens(%a: tensor<2xf32>) {
  // expected-error @below {{expects element types of one width, but got 'f32' and 'i64'}}
  %0 = tuff.bitcast %a : (tensor<2xf32>) -> tensor<2xi64>
  return
}

// -----

func.func @permute_omits_axis(%a: tensor<2x3xf32>) {
  // expected-error @below {{expects one of dims for each axis of 'tensor<2x3xf32>', but got [0]}}
  %0 = tuff.permute %a dims = [0] : (tensor<2x3xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @permute_repeats_axis(%a: tensor<2x3xf32>) {
  // expected-error @below {{expects dims to name each axis once, but got [0, -2]}}
  %0 = tuff.permute %a dims = [0, -2] : (tensor<2x3xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @expand_stretches_two(%a: tensor<2xf32>) {
  // expected-error @below {{cannot broadcast 'tensor<2xf32>' to the shape [4]}}
  %0 = tuff.expand %a : (tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @slice_past_rank(%a: tensor<2xf32>) {
  // expected-error @below {{expects end to hold at most one entry for each axis of 'tensor<2xf32>', but got [1, 1]}}
  %0 = tuff.slice %a end = [1, 1] : (tensor<2xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @slice_stands_still(%a: tensor<2xf32>) {
  // expected-error @below {{expects no step of 0, but got [0]}}
  %0 = tuff.slice %a step = [0] : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @values_of_other_shape(%a: tensor<4xf32>, %b: tensor<2xf32>) {
  // expected-error @below {{expects values of shape [1], but got 'tensor<2xf32>'}}
  %0 = tuff.slice_assign %a, %b end = [1] : (tensor<4xf32>, tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @cat_of_nothing() {
  // expected-error @below {{expects at least one tensor}}
  %0 = tuff.cat : () -> tensor<0xf32>
  return
}

// -----

func.func @cat_of_other_extents(%a: tensor<2x3xf32>, %b: tensor<2x4xf32>) {
  // expected-error @below {{expects tensors that differ only along axis 0, but got 'tensor<2x3xf32>' and 'tensor<2x4xf32>'}}
  %0 = tuff.cat %a, %b : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<4x3xf32>
  return
}

// -----

func.func @half_a_pair(%a: tensor<2xf32>) {
  // expected-error @below {{expects pad to hold at most one pair for each axis of 'tensor<2xf32>', but got [1]}}
  %0 = tuff.pad %a pad = [1] : (tensor<2xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @crops_too_much(%a: tensor<2xf32>) {
  // expected-error @below {{expects to crop no more than the extent, but got -3 and 4 for axis 0}}
  %0 = tuff.pad %a pad = [-3, 4] : (tensor<2xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @reflects_too_far(%a: tensor<2xf32>) {
  // expected-error @below {{expects reflected padding below the extent, but got 2 and 0}}
  %0 = tuff.pad %a pad = [2, 0] mode = "reflect" : (tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @replicates_nothing(%a: tensor<0xf32>) {
  // expected-error @below {{expects no replicated padding of an empty axis}}
  %0 = tuff.pad %a pad = [1, 0] mode = "replicate" : (tensor<0xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @wraps_twice(%a: tensor<2xf32>) {
  // expected-error @below {{expects circular padding from 0 to the extent, but got 0 and 3}}
  %0 = tuff.pad %a pad = [0, 3] mode = "circular" : (tensor<2xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @value_of_copied_border(%a: tensor<2xf32>) {
  // expected-error @below {{takes a value only in mode constant, but got 1.5 in mode reflect}}
  %0 = tuff.pad %a pad = [1, 0] mode = "reflect" value = 1.5 : (tensor<2xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @value_too_large(%a: tensor<2xi8>) {
  // expected-error @below {{expects value to fit 'i8', but got 128}}
  %0 = tuff.pad %a pad = [1, 0] value = 128 : (tensor<2xi8>) -> tensor<3xi8>
  return
}

// -----

func.func @unknown_mode(%a: tensor<2xf32>) {
  // expected-error @below {{one of constant, reflect, replicate, circular}}
  %0 = tuff.pad %a pad = [1, 0] mode = "edge" : (tensor<2xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @window_past_scalar(%a: tensor<f32>) {
  // expected-error @below {{expects a size of at most 1 for a scalar, but got 2}}
  %0 = tuff.unfold_copy %a dimension = 0 size = 2 step = 1 : (tensor<f32>) -> tensor<2xf32>
  return
}

// -----

func.func @flatten_backward(%a: tensor<2x3xf32>) {
  // expected-error @below {{expects start_dim no later than end_dim, but got axes 1 and 0}}
  %0 = tuff.flatten %a start_dim = 1 end_dim = 0 : (tensor<2x3xf32>) -> tensor<6xf32>
  return
}

// -----

func.func @new_axis_past_rank(%a: tensor<2xf32>) {
  // expected-error @below {{expects dim in [-2, 2) for 'tensor<2xf32>', but got 2}}
  %0 = tuff.unsqueeze %a dim = 2 : (tensor<2xf32>) -> tensor<2x1xf32>
  return
}

// -----

func.func @stack_of_nothing() {
  // expected-error @below {{expects at least one tensor}}
  %0 = tuff.stack : () -> tensor<0xf32>
  return
}

// -----

func.func @stack_of_other_shapes(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{expects tensors of shape [2], but got 'tensor<3xf32>'}}
  %0 = tuff.stack %a, %b : (tensor<2xf32>, tensor<3xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @moves_to_nowhere(%a: tensor<2x2xf32>) {
  // expected-error @below {{expects source and destination of one length, but got [0, 1] and [0]}}
  %0 = tuff.movedim %a source = [0, 1] destination = 0 : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @shift_without_axis(%a: tensor<2xf32>) {
  // expected-error @below {{expects one shift for each of dims, or one in all, but got [1, 2] and []}}
  %0 = tuff.roll %a shifts = [1, 2] : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @too_few_repeats(%a: tensor<2x3xf32>) {
  // expected-error @below {{expects one of repeats for each axis of 'tensor<2x3xf32>', but got [2]}}
  %0 = tuff.repeat %a repeats = [2] : (tensor<2x3xf32>) -> tensor<2x6xf32>
  return
}

// -----

func.func @narrow_past_end(%a: tensor<4xf32>) {
  // expected-error @below {{expects a range within dim 0 of 'tensor<4xf32>', but got start -1 and length 2}}
  %0 = tuff.narrow %a dim = 0 start = -1 length = 2 : (tensor<4xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @too_many_pieces(%a: tensor<70000xf32>) {
  // expected-error @below {{expects at most 65536 pieces, but got 70000}}
  %0 = tuff.split %a split_size = 1 : (tensor<70000xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @too_few_results(%a: tensor<4xf32>) {
  // expected-error @below {{expects 2 results, but got 1}}
  %0 = tuff.chunk %a chunks = 2 : (tensor<4xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @sizes_fall_short(%a: tensor<4xf32>) {
  // expected-error @below {{expects split_sizes that add up to dim 0 of 'tensor<4xf32>', but got [1, 2]}}
  %0:2 = tuff.split_with_sizes %a split_sizes = [1, 2] : (tensor<4xf32>) -> (tensor<1xf32>, tensor<2xf32>)
  return
}

// -----

func.func @triangle_of_vector(%a: tensor<4xf32>) {
  // expected-error @below {{expects a rank of at least 2, but got 'tensor<4xf32>'}}
  %0 = tuff.tril %a : (tensor<4xf32>) -> tensor<4xf32>
  return
}
