//===- Random.td - Random numbers -----------------------------------------===//
//
// Every op draws from `random_bits`, so a value depends only on the key and on
// its position.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_RANDOM_TD
#define TUFF_DIALECT_OPS_RANDOM_TD

include "tuff/Dialect/Ops/Pointwise.td"

def Tuff_WordTensor : Tuff_TensorOf<[UI32], "ui32">;

def Tuff_RandomBitsOp : Tuff_Op<"random_bits"> {
  let summary = "Random words from Philox4x32-10";
  let description = [{
    Gives a tensor of the result's shape, with at most 2^34 elements. The one at
    row-major position `p` is word `p % 4` of the Philox4x32-10 block with the
    two words of `key` and the counter `p / 4`. The four words of `counter`,
    least significant first, are added to that 128-bit number if they are given.

    One key always gives the same words, so each draw needs a key of its own.
    Keys that differ in any way give independent streams. They are not fit for
    cryptography.

    ```mlir
    %bits = tuff.random_bits %key : (tensor<2xui32>) -> tensor<3x5xui32>
    ```
  }];
  let arguments = (ins Tuff_WordTensor:$key,
                       Optional<Tuff_WordTensor>:$counter);
  let results = (outs Tuff_WordTensor:$result);
}

class Tuff_DrawOp<string mnemonic> : Tuff_Op<mnemonic, [Tuff_Composite]> {
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_RandOp : Tuff_DrawOp<"rand"> {
  let summary = "Uniform numbers in [0, 1)";
  let description = [{
    Gives a tensor of the result's type: `uniform` with its default bounds. An
    f32 is the top 24 bits of its word of `random_bits`, over 2^24.

    ```mlir
    %u = tuff.rand %key : (tensor<2xui32>) -> tensor<3x5xf32>
    ```
  }];
  let arguments = (ins Tuff_WordTensor:$key);
  let shapeRule = "computeDrawTypes(*this, getKey())";
}

def Tuff_UniformOp : Tuff_DrawOp<"uniform"> {
  let summary = "Uniform numbers between two bounds";
  let description = [{
    Gives `low + u * (high - low)` in the result's type, where `u` has 24 random
    bits, or 53 for f64. What would round up to `high` gives `low` instead.
    `low` is at most `high`, and they and their distance are finite in the type.

    ```mlir
    %u = tuff.uniform %key low = -1.0 high = 1.0 : (tensor<2xui32>) -> tensor<3x5xf32>
    ```
  }];
  let arguments = (ins Tuff_WordTensor:$key, Tuff_Setting<"0.0">:$low,
                       Tuff_Setting<"1.0">:$high);
}

def Tuff_RandnOp : Tuff_DrawOp<"randn"> {
  let summary = "Standard normal numbers";
  let description = [{
    Gives a tensor of the result's type: `normal` with mean 0 and deviation 1.

    ```mlir
    %z = tuff.randn %key : (tensor<2xui32>) -> tensor<3x5xf32>
    ```
  }];
  let arguments = (ins Tuff_WordTensor:$key);
  let shapeRule = "computeDrawTypes(*this, getKey())";
}

def Tuff_NormalOp : Tuff_DrawOp<"normal"> {
  let summary = "Normal numbers";
  let description = [{
    Gives `mean + std * sqrt(-2 ln u) * cos(2 pi v)` in the result's type, for
    uniform `u` and `v`. `u` is never 0, so every draw lies within 6.8
    deviations of the mean, or 9.5 for f64. `std` is not negative.

    ```mlir
    %z = tuff.normal %key mean = 2.0 std = 0.5 : (tensor<2xui32>) -> tensor<3x5xf32>
    ```
  }];
  let arguments = (ins Tuff_WordTensor:$key, Tuff_Setting<"0.0">:$mean,
                       Tuff_Setting<"1.0">:$std);
}

def Tuff_RandintOp : Tuff_DrawOp<"randint"> {
  let summary = "Uniform integers";
  let description = [{
    Gives integers from `low` up to, but not including, `high`, in the result's
    type. An integer type must hold them all. Each is made from 64 random bits,
    so its probability is off by less than 2^-64.

    ```mlir
    %i = tuff.randint %key low = 1 high = 7 : (tensor<2xui32>) -> tensor<3x5xi32>
    ```
  }];
  let arguments = (ins Tuff_WordTensor:$key,
                       DefaultValuedAttr<Tuff_Int, "0">:$low, Tuff_Int:$high);
  let results = (outs Tuff_AnyTensor:$result);
}

def Tuff_BernoulliOp : Tuff_DrawOp<"bernoulli"> {
  let summary = "Ones with given probabilities";
  let description = [{
    Computes `rand < input` for each element, in at least f32, and gives 1 or 0
    in the result's element type. A probability of 1 or more always gives 1, and
    one of 0 or less, or NaN, never does.

    ```mlir
    %b = tuff.bernoulli %p, %key : (tensor<3x5xf32>, tensor<2xui32>) -> tensor<3x5xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input, Tuff_WordTensor:$key);
  let results = (outs Tuff_AnyTensor:$result);
  let shapeRule = "computeDrawTypes(*this, getKey(), getInput().getType())";
}

def Tuff_DropoutOp : Tuff_DrawOp<"dropout"> {
  let summary = "Elements zeroed at random";
  let description = [{
    Multiplies each element by 0 with probability `p`, and otherwise by
    `1 / (1 - p)`. `p` lies in `[0, 1]`. As in PyTorch, a dropped NaN or
    infinity gives NaN. With `training = false` the result is `input`.

    ```mlir
    %y = tuff.dropout %x, %key p = 0.1 : (tensor<3x5xf32>, tensor<2xui32>) -> tensor<3x5xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input, Tuff_WordTensor:$key,
                       Tuff_Setting<"0.5">:$p, Tuff_Flag<"true">:$training);
}

def Tuff_CategoricalOp : Tuff_DrawOp<"categorical"> {
  let summary = "Class indices drawn by weight";
  let description = [{
    Draws `num_samples` indices, with replacement, from each row of weights
    along the last axis of `input`, which they replace. A row need not sum to 1,
    and a weight of 0 is never drawn. A row of zeros, or one with a negative
    number or NaN, gives some index in range. The work, and the count of random
    words, is the size of `input` times `num_samples`.

    ```mlir
    %i = tuff.categorical %w, %key num_samples = 4 : (tensor<3x5xf32>, tensor<2xui32>) -> tensor<3x4xi64>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$input, Tuff_WordTensor:$key,
                       DefaultValuedAttr<Tuff_Int, "1">:$num_samples);
  let results = (outs Tuff_IndexTensor:$result);
}

#endif // TUFF_DIALECT_OPS_RANDOM_TD
