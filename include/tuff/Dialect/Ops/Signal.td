//===- Signal.td - Fourier transforms and windows -------------------------===//
//
// There is no complex type: a complex tensor is two real ones.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_SIGNAL_TD
#define TUFF_DIALECT_OPS_SIGNAL_TD

include "tuff/Dialect/OpBase.td"

defvar Tuff_ComplexInput = (ins Tuff_FloatTensor:$real, Tuff_FloatTensor:$imag);
defvar Tuff_ComplexResult = (outs Tuff_FloatTensor:$result_real,
                                  Tuff_FloatTensor:$result_imag);

class Tuff_FourierOp<string mnemonic, dag inputs, string meaning,
                     string example> : Tuff_Op<mnemonic, [Tuff_Composite]> {
  let description = meaning # [{
    `n` is any length from 1 to 2^26, and the work grows as `n log n`. `norm`
    names the direction that divides by `n`: `"backward"` or `"forward"`; with
    `"ortho"` both divide by `sqrt(n)`. A NaN or an infinity may turn every
    result of its signal into NaN.

    ```mlir
    }] # example # [{
    ```
  }];
  let arguments = !con(inputs, (ins OptionalAttr<Tuff_Int>:$n,
                                    DefaultValuedAttr<Tuff_Int, "-1">:$dim,
                                    Tuff_Mode<["backward", "forward",
                                               "ortho"]>:$norm));
  let results = Tuff_ComplexResult;
}

def Tuff_FftOp : Tuff_FourierOp<"fft", Tuff_ComplexInput, [{
    Computes `X[k] = sum(x[j] * exp(-2 pi i j k / n))` along `dim`, for
    `x = real + i imag`. The input is cut, or padded with zeros, to length `n`,
    which defaults to its own.
  }], [{%re, %im = tuff.fft %a, %b
        : (tensor<4x12xf32>, tensor<4x12xf32>) -> (tensor<4x12xf32>, tensor<4x12xf32>)}]> {
  let summary = "Discrete Fourier transform";
}

def Tuff_IfftOp : Tuff_FourierOp<"ifft", Tuff_ComplexInput, [{
    Computes `x[j] = sum(X[k] * exp(2 pi i j k / n))` along `dim`, for
    `X = real + i imag`. The input is cut, or padded with zeros, to length `n`,
    which defaults to its own.
  }], [{%re, %im = tuff.ifft %a, %b dim = 0 norm = "ortho"
        : (tensor<7x2xf32>, tensor<7x2xf32>) -> (tensor<7x2xf32>, tensor<7x2xf32>)}]> {
  let summary = "Inverse discrete Fourier transform";
}

def Tuff_RfftOp : Tuff_FourierOp<"rfft", (ins Tuff_FloatTensor:$input), [{
    Gives the first `n / 2 + 1` bins of the `fft` of a real signal. The others
    are their conjugates.
  }], [{%re, %im = tuff.rfft %x n = 16
        : (tensor<4x12xf32>) -> (tensor<4x9xf32>, tensor<4x9xf32>)}]> {
  let summary = "Fourier transform of a real signal";
}

def Tuff_IrfftOp : Tuff_FourierOp<"irfft", Tuff_ComplexInput, [{
    Gives the real signal of length `n` whose `rfft` is `real + i imag`. The
    bins are cut, or padded with zeros, to `n / 2 + 1`, and `n` defaults to
    `2 * (bins - 1)`. The imaginary part of bin 0 is ignored, and for an even
    `n` that of the last bin too.
  }], [{%x = tuff.irfft %re, %im : (tensor<4x9xf32>, tensor<4x9xf32>) -> tensor<4x16xf32>}]> {
  let summary = "Inverse of rfft";
  let results = (outs Tuff_FloatTensor:$result);
}

defvar Tuff_FrameClauses = (ins Tuff_Int:$n_fft,
                                OptionalAttr<Tuff_Int>:$hop_length,
                                OptionalAttr<Tuff_Int>:$win_length,
                                Tuff_Flag<"true">:$center,
                                Tuff_Flag<"false">:$normalized);

def Tuff_StftOp : Tuff_Op<"stft", [Tuff_Composite]> {
  let summary = "Short-time Fourier transform";
  let description = [{
    Cuts a real `[length]` or `[batch, length]` signal into frames of `n_fft`
    samples, `hop_length` apart, multiplies each by the window, and transforms
    it. The results are `[bins, frames]` after the batch, with `n_fft / 2 + 1`
    bins, or `n_fft` with `onesided = false`.

    `hop_length` defaults to `n_fft / 4`, `win_length` to `n_fft`, and `window`
    to `win_length` ones. A shorter window is centred between zeros. `center`
    pads the signal by `n_fft / 2` at each end, in `pad_mode` (see `pad`).
    `normalized` divides by `sqrt(n_fft)`.

    ```mlir
    %re, %im = tuff.stft %x, %window n_fft = 16 hop_length = 8
        : (tensor<2x64xf32>, tensor<16xf32>) -> (tensor<2x9x9xf32>, tensor<2x9x9xf32>)
    ```
  }];
  let arguments = !con((ins Tuff_FloatTensor:$input,
                            Optional<Tuff_FloatTensor>:$window),
                       Tuff_FrameClauses,
                       (ins Tuff_Mode<["reflect", "constant", "replicate",
                                       "circular"]>:$pad_mode,
                            Tuff_Flag<"true">:$onesided));
  let results = Tuff_ComplexResult;
}

def Tuff_IstftOp : Tuff_Op<"istft", [Tuff_Composite]> {
  let summary = "Inverse of stft";
  let description = [{
    Takes the `irfft` of each frame, multiplies it by the window, adds the
    frames where they overlap, and divides by the squared window added up in the
    same way. There are `n_fft / 2 + 1` bins, or `n_fft` of which the rest are
    ignored. The clauses are those of `stft`, and `hop_length` is at most
    `win_length`.

    `center` drops `n_fft / 2` samples at each end; with `length`, the far end is
    instead cut, or padded with zeros, to that many. A sample that no window
    covers is NaN, where PyTorch raises an error.

    ```mlir
    %x = tuff.istft %re, %im, %window n_fft = 16 hop_length = 8
        : (tensor<2x9x9xf32>, tensor<2x9x9xf32>, tensor<16xf32>) -> tensor<2x64xf32>
    ```
  }];
  let arguments = !con(Tuff_ComplexInput,
                       (ins Optional<Tuff_FloatTensor>:$window),
                       Tuff_FrameClauses, (ins OptionalAttr<Tuff_Int>:$length));
  let results = (outs Tuff_FloatTensor:$result);
}

class Tuff_CosineWindowOp<string mnemonic, string formula, dag weights = (ins)>
    : Tuff_Op<mnemonic, [Tuff_Composite]> {
  let description = [{
    Gives `}] # formula # [{` with `t = 2 pi j / m`, for each `j` below
    `window_length`, which is at most 2^26. `m` is `window_length`, or one less
    with `periodic = false`. A window of length 1 is `[1]`.

    ```mlir
    %w = tuff.}] # mnemonic # [{ window_length = 16 : () -> tensor<16xf32>
    ```
  }];
  let arguments = !con((ins Tuff_Int:$window_length,
                            Tuff_Flag<"true">:$periodic), weights);
  let results = (outs Tuff_FloatTensor:$result);
  let shapeRule = "computeWindowTypes(*this, getWindowLength())";
}

def Tuff_HannWindowOp
    : Tuff_CosineWindowOp<"hann_window", "0.5 - 0.5 cos(t)"> {
  let summary = "The Hann window";
}

def Tuff_HammingWindowOp
    : Tuff_CosineWindowOp<"hamming_window", "alpha - beta cos(t)",
                          (ins DefaultValuedAttr<Tuff_Float, "0.54">:$alpha,
                               DefaultValuedAttr<Tuff_Float, "0.46">:$beta)> {
  let summary = "The Hamming window";
}

def Tuff_BlackmanWindowOp
    : Tuff_CosineWindowOp<"blackman_window",
                          "0.42 - 0.5 cos(t) + 0.08 cos(2 t)"> {
  let summary = "The Blackman window";
}

#endif // TUFF_DIALECT_OPS_SIGNAL_TD
