//===- Quantization.td - Quantization -------------------------------------===//
//
// There is no quantized type: codes, scales and zero points are plain tensors,
// and clauses say how to read them. The clauses come in groups, which mean the
// same on every op that has them.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_QUANTIZATION_TD
#define TUFF_DIALECT_OPS_QUANTIZATION_TD

include "tuff/Dialect/OpBase.td"

defvar Tuff_GridClauses = (ins OptionalAttr<Tuff_Int>:$axis,
                               DefaultValuedAttr<Tuff_Ints, "{}">:$block_size);
defvar Tuff_FormatClause = (ins Tuff_Mode<["i8", "i4", "i2", "ui8", "ui4",
    "ui2", "e4m3", "e5m2", "e2m1"]>:$format);
defvar Tuff_RangeClauses = (ins OptionalAttr<Tuff_Int>:$quant_min,
                                OptionalAttr<Tuff_Int>:$quant_max);
defvar Tuff_ScaleClause = (ins Tuff_Mode<["f32", "f16", "bf16", "ue8m0",
    "ue4m3"]>:$scale_format);
defvar Tuff_PackingClauses = (ins Tuff_Mode<["none", "ui32", "ui8"]>:$packing,
    DefaultValuedAttr<Tuff_Int, "-1">:$packed_dim);
defvar Tuff_MethodClause = (ins Tuff_Mode<["min_max", "abs_mean"]>:$method);
defvar Tuff_ChoiceClauses = (ins Tuff_Flag<"false">:$symmetric,
    DefaultValuedAttr<Tuff_Float, "1.1920928955078125e-7">:$eps,
    Tuff_Flag<"false">:$truncate_zero_point);
defvar Tuff_RoundingClause = (ins Tuff_Flag<"false">:$round_last);

def Tuff_CalibrateOp : Tuff_Op<"calibrate", [Tuff_Composite]> {
  let summary = "The range that each scale must cover";
  let description = [{
    Splits `input` into groups, and gives each group's range in f32: its least
    and greatest element for `method = "min_max"`, or minus and plus the mean of
    its magnitudes for `"abs_mean"`. An empty group has the range 0 to 0.

    By default the whole tensor is one group, and the results are scalars. With
    `axis`, each position along that axis is a group, and the results have rank
    1. With `block_size`, the groups are blocks with those extents on the last
    axes and 1 on the others, and the results are the grid of blocks, of the
    input's rank. The last block of an axis may be short.

    ```mlir
    %min, %max = tuff.calibrate %w block_size = [32]
        : (tensor<8x96xf16>) -> (tensor<8x3xf32>, tensor<8x3xf32>)
    ```
  }];
  let arguments = !con((ins Tuff_FloatTensor:$input), Tuff_MethodClause,
                       Tuff_GridClauses);
  let results = (outs Tuff_FloatTensor:$min, Tuff_FloatTensor:$max);
}

def Tuff_ChooseQparamsOp : Tuff_Op<"choose_qparams", [Tuff_Composite]> {
  let summary = "Scales and zero points for given ranges";
  let description = [{
    Broadcasts `min` and `max` together, widens each range to hold 0, and computes
    in f32, as PyTorch's observers do:

    - `scale = (max - min) / (quant_max - quant_min)`, and
      `zero_point = quant_min - round(min / scale)`, clamped to the range;
    - with `symmetric = true`, and always for a float `format`,
      `scale = 2 * max(-min, max) / (quant_max - quant_min)`. The zero point is
      0, or for an unsigned format `(quant_min + quant_max + 1) / 2`.

    `format`, `quant_min` and `quant_max` are as in `quantize`. A scale is at
    least `eps`, which is at least 2^-126. It is then rounded up to
    `scale_format`, or down to that format's largest finite value: `"f32"`,
    `"f16"`, `"bf16"`, or `"ue8m0"` or `"ue4m3"`, whose bits are a ui8. The zero
    point is an i32, and fits the scale as stored. With
    `truncate_zero_point = true` it is `trunc(quant_min - min / scale)`. A NaN
    gives a NaN scale.

    ```mlir
    %scale, %zero = tuff.choose_qparams %min, %max format = "i4" scale_format = "f16"
        : (tensor<8xf32>, tensor<8xf32>) -> (tensor<8xf16>, tensor<8xi32>)
    ```
  }];
  let arguments = !con((ins Tuff_FloatTensor:$min, Tuff_FloatTensor:$max),
                       Tuff_FormatClause, Tuff_RangeClauses, Tuff_ScaleClause,
                       Tuff_ChoiceClauses);
  let results = (outs Tuff_NumberTensor:$scale, Tuff_IntegerTensor:$zero_point);
}

def Tuff_QuantizeOp : Tuff_Op<"quantize", [Tuff_Composite]> {
  let summary = "Floats to narrow codes";
  let description = [{
    Computes `clamp(round(input * (1 / scale)) + zero_point, quant_min,
    quant_max)` in f32, with halves going to even. With `round_last = true` it
    rounds `input / scale + zero_point` instead. NaN counts as 0.

    `format` is `"i8"`, `"i4"` or `"i2"`, held in an i8; or `"ui8"`, `"ui4"` or
    `"ui2"`, held in a ui8. `quant_min` and `quant_max` default to its full
    range. It may also be a small float, `"e4m3"`, `"e5m2"` or `"e2m1"`, whose
    bits are a ui8. These take no range and no zero point, round to nearest
    even, and saturate at 448, 57344 and 6. The first two keep NaN.

    `axis` and `block_size` are as in `calibrate`, and give the shape of `scale`
    and `zero_point`; for a whole tensor, any shape of one element serves. A
    scale is a positive float, or the ui8 bits of a `scale_format` of `"ue8m0"`
    or `"ue4m3"`.

    With `packing = "ui32"` or `"ui8"`, neighbours along `packed_dim` share a
    word of that type, the first in the lowest bits. Zeros fill the last word.

    ```mlir
    %q = tuff.quantize %w, %scale format = "i4" block_size = [32] packing = "ui32"
        : (tensor<8x96xf32>, tensor<8x3xf16>) -> tensor<8x12xui32>
    ```
  }];
  let arguments = !con((ins Tuff_FloatTensor:$input, Tuff_NumberTensor:$scale,
                            Optional<Tuff_IntegerTensor>:$zero_point),
                       Tuff_FormatClause, Tuff_RangeClauses, Tuff_GridClauses,
                       Tuff_ScaleClause, Tuff_PackingClauses,
                       Tuff_RoundingClause);
  let results = (outs Tuff_IntegerTensor:$result);
}

def Tuff_DequantizeOp : Tuff_Op<"dequantize", [Tuff_Composite]> {
  let summary = "Narrow codes to floats";
  let description = [{
    Computes `(input - zero_point) * scale` in f32, and converts it to the
    result's element type. The clauses are those given to `quantize`. Packed
    words give all their codes, or the first `packed_size` along `packed_dim`,
    which must reach into the last word.

    ```mlir
    %w = tuff.dequantize %q, %scale format = "i4" block_size = [32] packing = "ui32"
        : (tensor<8x12xui32>, tensor<8x3xf16>) -> tensor<8x96xf16>
    ```
  }];
  let arguments = !con((ins Tuff_IntegerTensor:$input, Tuff_NumberTensor:$scale,
                            Optional<Tuff_IntegerTensor>:$zero_point),
                       Tuff_FormatClause, Tuff_GridClauses, Tuff_ScaleClause,
                       Tuff_PackingClauses,
                       (ins OptionalAttr<Tuff_Int>:$packed_size));
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_QuantizeDynamicOp : Tuff_Op<"quantize_dynamic", [Tuff_Composite]> {
  let summary = "Quantization by the input's own range";
  let description = [{
    Runs `calibrate`, `choose_qparams` and `quantize`, with the clauses of all
    three, and gives the codes with their scales and zero points.

    ```mlir
    %q, %scale, %zero = tuff.quantize_dynamic %x format = "ui8" axis = 0
        : (tensor<8x96xf32>) -> (tensor<8x96xui8>, tensor<8xf32>, tensor<8xi32>)
    ```
  }];
  let arguments = !con((ins Tuff_FloatTensor:$input), Tuff_FormatClause,
                       Tuff_RangeClauses, Tuff_GridClauses, Tuff_ScaleClause,
                       Tuff_PackingClauses, Tuff_MethodClause,
                       Tuff_ChoiceClauses, Tuff_RoundingClause);
  let results = (outs Tuff_IntegerTensor:$result, Tuff_NumberTensor:$scale,
                      Tuff_IntegerTensor:$zero_point);
}

def Tuff_QuantizeScaleOp : Tuff_Op<"quantize_scale", [Tuff_Composite]> {
  let summary = "Scales to two levels";
  let description = [{
    Splits positive scales into narrow block scales and one f32 factor.
    `global_scale` is the largest scale over the largest finite value of
    `scale_format`, and at least 2^-126. `block_scale` is
    `scale / global_scale`, rounded up to that format as in `choose_qparams`.

    ```mlir
    %block, %global = tuff.quantize_scale %scale scale_format = "ue4m3"
        : (tensor<8x6xf32>) -> (tensor<8x6xui8>, tensor<f32>)
    ```
  }];
  let arguments = !con((ins Tuff_FloatTensor:$scale), Tuff_ScaleClause);
  let results = (outs Tuff_NumberTensor:$block_scale,
                      Tuff_FloatTensor:$global_scale);
}

def Tuff_DequantizeScaleOp : Tuff_Op<"dequantize_scale", [Tuff_Composite]> {
  let summary = "Two levels of scales to one";
  let description = [{
    Computes `block_scale * global_scale` in f32: the scales to hand to
    `quantize` and `dequantize`. `global_scale` has one element, and
    `scale_format` is as in `quantize`.

    ```mlir
    %scale = tuff.dequantize_scale %block, %global scale_format = "ue4m3"
        : (tensor<8x6xui8>, tensor<f32>) -> tensor<8x6xf32>
    ```
  }];
  let arguments = !con((ins Tuff_NumberTensor:$block_scale,
                            Tuff_FloatTensor:$global_scale), Tuff_ScaleClause);
  let results = (outs Tuff_FloatTensor:$result);
}

#endif // TUFF_DIALECT_OPS_QUANTIZATION_TD
