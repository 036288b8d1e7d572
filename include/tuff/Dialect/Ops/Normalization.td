//===- Normalization.td - Normalization layers ----------------------------===//
//
// Statistics are computed in at least f32, and variances from centred values.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_NORMALIZATION_TD
#define TUFF_DIALECT_OPS_NORMALIZATION_TD

include "tuff/Dialect/OpBase.td"

defvar Tuff_NormAffine = (ins Optional<Tuff_FloatTensor>:$weight,
                              Optional<Tuff_FloatTensor>:$bias);
defvar Tuff_NormRunning = (ins Optional<Tuff_FloatTensor>:$running_mean,
                               Optional<Tuff_FloatTensor>:$running_var);
defvar Tuff_NormEps = (ins DefaultValuedAttr<Tuff_Float, "1e-5">:$eps);

class Tuff_NormOp<string mnemonic, dag rest,
                  list<Trait> traits = [AttrSizedOperandSegments]>
    : Tuff_Op<mnemonic, traits # [Tuff_Composite]> {
  let arguments = !con((ins Tuff_FloatTensor:$input), rest);
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_LayerNormOp : Tuff_NormOp<"layer_norm",
    !con(Tuff_NormAffine, (ins Tuff_Extents:$normalized_shape), Tuff_NormEps)> {
  let summary = "Standardizes over the last axes";
  let description = [{
    Computes `(x - mean) / sqrt(var + eps) * weight + bias`, with the mean and
    the biased variance of the last axes, whose extents are `normalized_shape`.
    `weight` and `bias` are optional, and have that shape.

    ```mlir
    %y = tuff.layer_norm %x, %w, %b normalized_shape = [8] : (tensor<4x8xf32>, tensor<8xf32>, tensor<8xf32>) -> tensor<4x8xf32>
    ```
  }];
}

def Tuff_RmsNormOp : Tuff_NormOp<"rms_norm",
    (ins Optional<Tuff_FloatTensor>:$weight, Tuff_Extents:$normalized_shape,
         OptionalAttr<Tuff_Float>:$eps), []> {
  let summary = "Divides by the root mean square of the last axes";
  let description = [{
    Computes `x / sqrt(mean(x * x) + eps) * weight` over the last axes, whose
    extents are `normalized_shape`. The optional `weight` has that shape. `eps`
    defaults to 2^-23, or to 2^-52 for f64.

    ```mlir
    %y = tuff.rms_norm %x, %w normalized_shape = [8] : (tensor<4x8xf32>, tensor<8xf32>) -> tensor<4x8xf32>
    ```
  }];
}

def Tuff_GroupNormOp : Tuff_NormOp<"group_norm",
    !con(Tuff_NormAffine, (ins Tuff_Int:$num_groups), Tuff_NormEps)> {
  let summary = "Standardizes each group of channels";
  let description = [{
    Computes `(x - mean) / sqrt(var + eps) * weight + bias` for an input of
    `[N, C, ...]`, with the mean and the biased variance of each of `num_groups`
    runs of channels in each sample. `num_groups` divides C. `weight` and
    `bias` are optional, and of shape `[C]`.

    ```mlir
    %y = tuff.group_norm %x num_groups = 2 : tensor<4x6x8xf32>
    ```
  }];
}

def Tuff_BatchNormOp : Tuff_NormOp<"batch_norm",
    !con(Tuff_NormRunning, Tuff_NormAffine,
         (ins Tuff_Flag<"false">:$training), Tuff_NormEps)> {
  let summary = "Standardizes each channel across a batch";
  let description = [{
    Computes `(x - mean) / sqrt(var + eps) * weight + bias` for an input of
    `[N, C, ...]`. The other operands are of shape `[C]`; `weight` and `bias` are
    optional. The statistics are `running_mean` and `running_var`.

    With `training` those two are `none`, and each channel's own mean
    and biased variance serve; a channel may then not hold exactly one element.
    `batch_norm_with_update` also gives new running statistics.

    ```mlir
    %y = tuff.batch_norm %x, %mean, %var : (tensor<4x6x8xf32>, tensor<6xf32>, tensor<6xf32>) -> tensor<4x6x8xf32>
    ```
  }];
}

def Tuff_InstanceNormOp : Tuff_NormOp<"instance_norm",
    !con(Tuff_NormRunning, Tuff_NormAffine,
         (ins Tuff_Flag<"true">:$use_input_stats), Tuff_NormEps)> {
  let summary = "Standardizes each channel of each sample";
  let description = [{
    Computes `(x - mean) / sqrt(var + eps) * weight + bias` for an input of
    `[N, C, ...]`, with the mean and the biased variance of each channel of each
    sample, which may not hold exactly one element. `weight` and `bias` are
    optional, and of shape `[C]`. `running_mean` and `running_var` are `none`;
    `instance_norm_with_update` takes them and gives new ones.

    With `use_input_stats = false` this is `batch_norm`, and needs those two.

    ```mlir
    %y = tuff.instance_norm %x, none, none, %w : (tensor<4x6x8xf32>, tensor<6xf32>) -> tensor<4x6x8xf32>
    ```
  }];
}

class Tuff_NormWithUpdateOp<string norm, string statistics>
    : Tuff_NormOp<norm # "_with_update",
        !con((ins Tuff_FloatTensor:$running_mean, Tuff_FloatTensor:$running_var),
             Tuff_NormAffine,
             (ins DefaultValuedAttr<Tuff_Float, "0.1">:$momentum),
             Tuff_NormEps)> {
  let summary = "Standardizes, and updates the running statistics";
  let description = [{
    Standardizes as `}] # norm # [{` does by the input's own statistics, and also
    gives `(1 - momentum) * running + momentum * observed` for the mean and the
    variance. What is observed is each channel's mean and unbiased variance}] #
    statistics # [{.
    An empty input leaves the running statistics as they are.

    ```mlir
    %y, %new_mean, %new_var = tuff.}] # opName # [{ %x, %mean, %var : (tensor<4x6x8xf32>, tensor<6xf32>, tensor<6xf32>) -> (tensor<4x6x8xf32>, tensor<6xf32>, tensor<6xf32>)
    ```
  }];
  let results = (outs Tuff_FloatTensor:$result, Tuff_FloatTensor:$new_mean,
                      Tuff_FloatTensor:$new_var);
}

def Tuff_BatchNormWithUpdateOp : Tuff_NormWithUpdateOp<"batch_norm", "">;
def Tuff_InstanceNormWithUpdateOp
    : Tuff_NormWithUpdateOp<"instance_norm", ", averaged over the samples">;

#endif // TUFF_DIALECT_OPS_NORMALIZATION_TD
