//===- Loss.td - Loss functions -------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_LOSS_TD
#define TUFF_DIALECT_OPS_LOSS_TD

include "tuff/Dialect/OpBase.td"

defvar Tuff_CtcArguments = (ins Tuff_FloatTensor:$log_probs,
                                Tuff_IndexTensor:$targets,
                                Tuff_IndexTensor:$input_lengths,
                                Tuff_IndexTensor:$target_lengths,
                                DefaultValuedAttr<Tuff_Int, "0">:$blank,
                                Tuff_Mode<["mean", "sum", "none"]>:$reduction,
                                Tuff_Flag<"false">:$zero_infinity);

def Tuff_CtcLossOp : Tuff_Op<"ctc_loss", [Tuff_Composite]> {
  let summary = "Connectionist temporal classification loss";
  let description = [{
    Gives minus the log of the probability of all paths through `log_probs`,
    which is `[time, batch, classes]`, that spell a sample's target once repeats
    are merged and the class `blank` is dropped. `targets` is `[batch, longest]`,
    or all the targets end to end; the lengths are `[batch]`. Without a batch,
    `log_probs` is `[time, classes]` and each length has one element.

    `reduction = "none"` gives a loss for each sample, `"sum"` their sum, and
    `"mean"` the mean of each over its target's length, or over 1 for an empty
    target. A target that no path spells has an infinite loss, or 0 with
    `zero_infinity`.

    A target holds at most 4095 labels. A length that is negative or too large,
    or a label past the classes, fails the call as an index out of range does.

    ```mlir
    %loss = tuff.ctc_loss %log_probs, %targets, %input_lengths, %target_lengths
        : (tensor<50x4x20xf32>, tensor<4x10xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<f32>
    ```
  }];
  let arguments = Tuff_CtcArguments;
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_CtcLossBackwardOp : Tuff_Op<"ctc_loss_backward", [Tuff_Composite]> {
  let summary = "Gradient of ctc_loss";
  let description = [{
    Gives the gradient that PyTorch gives for `log_probs`: `grad_output` times
    `exp(log_probs)` less the share of the paths that take each class at each
    time. The first term is not part of the loss's own derivative, and vanishes
    in the gradient of a `log_softmax` before it. `grad_output` has the type of
    the loss, and the rest is as in `ctc_loss`.

    Steps past a sample's length get 0. Its other steps get NaN where
    `log_probs` is -inf, and everywhere if the loss is infinite, unless
    `zero_infinity` makes them 0.

    ```mlir
    %dx = tuff.ctc_loss_backward %g, %log_probs, %targets, %input_lengths, %target_lengths
        : (tensor<f32>, tensor<50x4x20xf32>, tensor<4x10xi32>, tensor<4xi32>, tensor<4xi32>)
        -> tensor<50x4x20xf32>
    ```
  }];
  let arguments = !con((ins Tuff_FloatTensor:$grad_output), Tuff_CtcArguments);
  let results = (outs Tuff_FloatTensor:$result);
}

def Tuff_CtcAlphaOp : Tuff_Op<"ctc_alpha"> {
  let summary = "The recursion over time beneath ctc_loss";
  let description = [{
    For `emissions` of `[batch, time, states]` and `skips` of `[batch, states]`,
    computes in each sample

        alpha[t, s] = emissions[t, s] + log(exp(alpha[t - 1, s])
            + exp(alpha[t - 1, s - 1]) + skips[s] * exp(alpha[t - 1, s - 2]))

    where states below 0 hold -inf. At `t = 0` the logarithm is 0 for the first
    two states and -inf for the others. There are at most 8191 states.

    ```mlir
    %alpha = tuff.ctc_alpha %emissions, %skips
        : (tensor<4x50x21xf32>, tensor<4x21xi1>) -> tensor<4x50x21xf32>
    ```
  }];
  let arguments = (ins Tuff_FloatTensor:$emissions, Tuff_BoolTensor:$skips);
  let results = (outs Tuff_FloatTensor:$result);
}

#endif // TUFF_DIALECT_OPS_LOSS_TD
