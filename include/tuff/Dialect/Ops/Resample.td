//===- Resample.td - Resizing and sampling images -------------------------===//
//
// Operands are `[N, C, spatial...]`. N and C may be 0; a spatial extent may not.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_RESAMPLE_TD
#define TUFF_DIALECT_OPS_RESAMPLE_TD

include "tuff/Dialect/OpBase.td"

defvar Tuff_ResizeClauses =
    (ins OptionalAttr<Tuff_Extents>:$size, OptionalAttr<Tuff_Floats>:$scale_factor,
         Tuff_Mode<["nearest", "nearest-exact", "linear", "bilinear",
                    "trilinear", "bicubic", "lanczos3", "lanczos", "area"]>:$mode,
         Tuff_Flag<"false">:$align_corners,
         Tuff_Flag<"false">:$recompute_scale_factor,
         Tuff_Flag<"false">:$antialias);

def Tuff_InterpolateOp : Tuff_Op<"interpolate", [Tuff_Composite]> {
  let summary = "Resizes the spatial axes";
  let description = [{
    Resizes 1, 2 or 3 spatial axes from `n` to `m` elements each, at most 2^24.
    Either `size` gives `m`, or `scale_factor` gives `floor(n * scale_factor)`; a
    list of one entry holds for every axis. Let `r` be `1 / scale_factor`; or
    `n / m` with `size` or `recompute_scale_factor`. Output `i` lies at the input
    coordinate `(i + 0.5) * r - 0.5`, or with `align_corners` at
    `i * (n - 1) / max(m - 1, 1)`.

    | `mode` | Output `i` is |
    |---|---|
    | "nearest" | input `floor(i * r)`, computed in f32 |
    | "nearest-exact" | input `floor((i + 0.5) * r)`, likewise |
    | "linear", "bilinear", "trilinear" | a blend of 2 inputs along each of 1, 2 or 3 axes |
    | "bicubic" | Keys' cubic with a = -0.75 over 4 inputs along each of 2 axes, repeating the border |
    | "lanczos3" | `sinc(t) * sinc(t / 3)` over those of 6 inputs that exist, along each of 2 axes, scaled to sum to 1 |
    | "lanczos" | that filter with `antialias`, which this mode needs |
    | "area" | as in `adaptive_avg_poolNd` |

    `antialias`, for "bilinear", "bicubic" (then a = -0.5) and "lanczos", widens
    the filter by `r` when shrinking, as Pillow does. The nearest modes, "area"
    and "lanczos" refuse `align_corners`. Only the nearest modes take tensors that
    are not float. As in PyTorch, the linear modes and `antialias` copy an axis
    with `m = n` whatever the `scale_factor`, and "nearest" on 2 axes ignores it
    where `m` is `n` or `2 * n`.

    ```mlir
    %y = tuff.interpolate %x scale_factor = 2.0 mode = "bilinear" : (tensor<1x3x4x4xf32>) -> tensor<1x3x8x8xf32>
    ```
  }];
  let arguments = !con((ins Tuff_AnyTensor:$input), Tuff_ResizeClauses);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_InterpolateBackwardOp : Tuff_Op<"interpolate_backward", [Tuff_Composite]> {
  let summary = "Gradient of resizing";
  let description = [{
    Each input element gets the sum of `grad_output`, weighted as `interpolate`
    weights that element in each output. `input` gives only the shape, and the
    clauses are those of the forward op; `size` defaults to the extents of
    `grad_output`.

    ```mlir
    %dx = tuff.interpolate_backward %dy, %x mode = "bilinear" : (tensor<1x3x8x8xf32>, tensor<1x3x4x4xf32>) -> tensor<1x3x4x4xf32>
    ```
  }];
  let arguments = !con(
      (ins Tuff_FloatTensor:$grad_output, Tuff_FloatTensor:$input),
      Tuff_ResizeClauses);
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_GridSampleOp : Tuff_Op<"grid_sample", [Tuff_Composite]> {
  let summary = "Reads an image at given coordinates";
  let description = [{
    `input` is `[N, C, H, W]`, `grid` is `[N, Ho, Wo, 2]` and the result
    `[N, C, Ho, Wo]`; or likewise with 3 spatial axes. `grid` holds `(x, y)` or
    `(x, y, z)`, the last axis first. Along an axis of `n` elements, `v` names
    the coordinate `((v + 1) * n - 1) / 2`, or with `align_corners`
    `(v + 1) * (n - 1) / 2`. A NaN counts as -1.

    `mode` is "bilinear", "nearest" (ties go to the even coordinate) or, for 2
    axes, "bicubic" (a = -0.75). Outside the image, `padding_mode` reads "zeros",
    the "border", or the image's "reflection" about -1 and 1.

    ```mlir
    %y = tuff.grid_sample %x, %grid padding_mode = "border" : (tensor<1x3x8x8xf32>, tensor<1x4x5x2xf32>) -> tensor<1x3x4x5xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input, Tuff_FloatTensor:$grid,
                       Tuff_Mode<["bilinear", "nearest", "bicubic"]>:$mode,
                       Tuff_Mode<["zeros", "border", "reflection"]>:$padding_mode,
                       Tuff_Flag<"false">:$align_corners);
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_AffineGridOp : Tuff_Op<"affine_grid", [Tuff_Composite]> {
  let summary = "The sampling grid of affine maps";
  let description = [{
    For `theta` of `[N, 2, 3]` and a `size` of `[N, C, H, W]`, gives the
    `[N, H, W, 2]` grid of `theta * (x, y, 1)`, where x and y are the coordinates
    that `grid_sample` gives to the centres of the pixels; or likewise with
    `[N, 3, 4]` and `[N, C, D, H, W]`. The only pixel of an axis lies at 0.

    ```mlir
    %grid = tuff.affine_grid %theta size = [1, 3, 4, 5] : (tensor<1x2x3xf32>) -> tensor<1x4x5x2xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$theta, Tuff_Extents:$size,
                       Tuff_Flag<"false">:$align_corners);
  let results = (outs Tuff_FloatTensor:$result);
}

#endif // TUFF_DIALECT_OPS_RESAMPLE_TD
