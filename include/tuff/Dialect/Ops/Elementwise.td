//===- Elementwise.td - Arithmetic on each element ------------------------===//

#ifndef TUFF_DIALECT_OPS_ELEMENTWISE_TD
#define TUFF_DIALECT_OPS_ELEMENTWISE_TD

include "tuff/Dialect/Ops/Pointwise.td"

defvar Tuff_Wraps = "Integers wrap around.";

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

def Tuff_AddOp : Tuff_BinaryOp<"add", "Sum of two tensors", Tuff_AnyTensor,
    "input + other", [{Shapes align at the last axis, and a missing axis or an
    extent of 1 stretches; a `?` extent never does. Floats follow IEEE 754,
    integers wrap around, and booleans give their `or`.}]>;

def Tuff_SubOp : Tuff_BinaryOp<"sub", "Difference of two tensors",
    Tuff_NumberTensor, "input - other", Tuff_Wraps>;

def Tuff_MulOp : Tuff_BinaryOp<"mul",
    "Product of two tensors, element by element", Tuff_AnyTensor,
    "input * other", "Integers wrap around, and booleans give their `and`.">;

def Tuff_DivOp : Tuff_BinaryOp<"div",
    "Quotient of two tensors, element by element", Tuff_NumberTensor,
    "input / other", [{`rounding_mode = "trunc"` rounds the quotient toward
    zero, and `"floor"` rounds it down. Integers stay integers, and truncate
    when no mode is given. An integer divided by 0 has all bits set (-1 if it is
    signed), and the lowest integer divided by -1 is itself.}]> {
  let arguments = (ins Tuff_NumberTensor:$input, Tuff_NumberTensor:$other,
      OptionalAttr<Tuff_OneOf<["trunc", "floor"]>>:$rounding_mode);
}

def Tuff_RemainderOp : Tuff_BinaryOp<"remainder",
    "Remainder with the divisor's sign", Tuff_NumberTensor,
    "input - floor(input / other) * other", [{-3 by 2 leaves 1. A float divisor
    of 0 or an infinite `input` gives NaN; an integer divisor of 0 gives
    `input`.}]>;

def Tuff_FmodOp : Tuff_BinaryOp<"fmod", "Remainder with the dividend's sign",
    Tuff_NumberTensor, "input - trunc(input / other) * other", [{The result is
    exact: -3 by 2 leaves -1. A float divisor of 0 or an infinite `input` gives
    NaN; an integer divisor of 0 gives `input`.}]>;

def Tuff_PowOp : Tuff_BinaryOp<"pow", "Power", Tuff_NumberTensor,
    "input ^ exponent", [{Floats follow C's `pow`: an exponent of 0 or a base of
    1 gives 1 even beside NaN, and a finite negative base gives NaN unless the
    exponent is whole. Integers are exact and wrap around; a negative exponent
    gives 0 unless the base is 1 or -1.}]> {
  let arguments = (ins Tuff_NumberTensor:$input, Tuff_NumberTensor:$exponent);
}

def Tuff_NegOp : Tuff_MapOp<"neg", "Negation", Tuff_NumberTensor, "-input",
    Tuff_Wraps>;

def Tuff_AbsOp : Tuff_MapOp<"abs", "Absolute value", Tuff_NumberTensor,
    "|input|", "The lowest signed integer stays as it is.">;

def Tuff_SignOp : Tuff_MapOp<"sign", "-1, 0 or 1", Tuff_NumberTensor,
    "(input > 0) - (input < 0)", "NaN gives 0.">;

def Tuff_SquareOp : Tuff_MapOp<"square", "Square", Tuff_NumberTensor,
    "input * input", Tuff_Wraps,
    with = [Tuff_Composite]>;

def Tuff_ReciprocalOp : Tuff_FunctionOp<"reciprocal", "Reciprocal",
    "1 / input", "A zero gives an infinity of its sign.",
    with = [Tuff_Composite]>;

def Tuff_MaximumOp : Tuff_BinaryOp<"maximum", "The larger of two elements",
    Tuff_AnyTensor, "max(input, other)", "NaN on either side gives NaN.">;

def Tuff_MinimumOp : Tuff_BinaryOp<"minimum", "The smaller of two elements",
    Tuff_AnyTensor, "min(input, other)", "NaN on either side gives NaN.">;

def Tuff_ClampMinOp : Tuff_BinaryOp<"clamp_min", "Elements raised to a bound",
    Tuff_NumberTensor, "max(input, min)", "NaN on either side gives NaN.",
    with = [Tuff_Composite]> {
  let arguments = (ins Tuff_NumberTensor:$input, Tuff_NumberTensor:$min);
}

def Tuff_ClampMaxOp : Tuff_BinaryOp<"clamp_max", "Elements lowered to a bound",
    Tuff_NumberTensor, "min(input, max)", "NaN on either side gives NaN.",
    with = [Tuff_Composite]> {
  let arguments = (ins Tuff_NumberTensor:$input, Tuff_NumberTensor:$max);
}

def Tuff_ClampOp : Tuff_Op<"clamp", [Tuff_Pointwise, Tuff_Composite]> {
  let summary = "Elements held between two bounds";
  let description = [{
    Computes `min(max(input, min), max)` for each element, so `max` wins where
    the bounds cross. The operands have one element type and broadcast. NaN in
    any of them gives NaN.

    ```mlir
    %y = tuff.clamp %x, %low, %high : (tensor<4xf32>, tensor<f32>, tensor<f32>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins Tuff_NumberTensor:$input, Tuff_NumberTensor:$min,
                       Tuff_NumberTensor:$max);
  let results = (outs Tuff_NumberTensor:$result);
  let shapeRule = "broadcastOperands(*this)";
}

//===----------------------------------------------------------------------===//
// Rounding
//===----------------------------------------------------------------------===//

class Tuff_RoundingOp<string mnemonic, string brief, string detail>
    : Tuff_MapOp<mnemonic, brief, Tuff_NumberTensor, mnemonic # "(input)",
                 detail # [{
    The sign is kept when the result is zero. Integers, infinities and NaN stay
    as they are.}]>;

def Tuff_RoundOp : Tuff_RoundingOp<"round", "Nearest whole number",
    "Halves go to the even neighbour: 2.5 gives 2, and 3.5 gives 4.">;

def Tuff_FloorOp : Tuff_RoundingOp<"floor", "Whole number at or below",
    "-1.5 gives -2.">;

def Tuff_CeilOp : Tuff_RoundingOp<"ceil", "Whole number at or above",
    "1.5 gives 2.">;

def Tuff_TruncOp : Tuff_RoundingOp<"trunc", "Whole part", "-1.5 gives -1.">;

//===----------------------------------------------------------------------===//
// Roots, exponentials and logarithms
//===----------------------------------------------------------------------===//

def Tuff_SqrtOp : Tuff_FunctionOp<"sqrt", "Square root", "sqrt(input)",
    "A negative number gives NaN, and -0 stays -0.">;

def Tuff_RsqrtOp : Tuff_FunctionOp<"rsqrt", "Reciprocal of the square root",
    "1 / sqrt(input)",
    "A negative number gives NaN, and a zero an infinity of its sign.">;

def Tuff_HypotOp : Tuff_BinaryOp<"hypot", "Length of a hypotenuse",
    Tuff_FloatTensor, "sqrt(input^2 + other^2)", [{The squares neither overflow
    nor underflow. An infinity gives inf even beside NaN.}]>;

def Tuff_ExpOp : Tuff_FunctionOp<"exp", "Natural exponential", "e^input",
    "-inf gives 0, and a result too large for the type gives inf.">;

def Tuff_Exp2Op : Tuff_FunctionOp<"exp2", "Power of two", "2^input",
    "A whole number gives an exact result.">;

def Tuff_Expm1Op : Tuff_FunctionOp<"expm1", "Natural exponential less one",
    "e^input - 1", "It keeps its accuracy near 0. -inf gives -1.">;

def Tuff_LogOp : Tuff_FunctionOp<"log", "Natural logarithm", "ln(input)",
    "Zero gives -inf, and a negative number gives NaN.">;

def Tuff_Log2Op : Tuff_FunctionOp<"log2", "Logarithm to base two",
    "ln(input) / ln(2)", [{A power of two gives an exact result, zero gives
    -inf, and a negative number gives NaN.}]>;

def Tuff_Log1pOp : Tuff_FunctionOp<"log1p", "Natural logarithm of one more",
    "ln(1 + input)", [{It keeps its accuracy near 0. -1 gives -inf, and anything
    lower gives NaN.}]>;

def Tuff_ErfOp : Tuff_FunctionOp<"erf", "Error function",
    "2 / sqrt(pi) * integral of exp(-t^2) from 0 to input",
    "An infinity gives 1 with its sign.">;

def Tuff_ErfcOp : Tuff_FunctionOp<"erfc", "Complementary error function",
    "1 - erf(input)", "It keeps its accuracy where it is tiny.">;

//===----------------------------------------------------------------------===//
// Circular and hyperbolic functions
//===----------------------------------------------------------------------===//

class Tuff_CircularOp<string mnemonic, string brief>
    : Tuff_FunctionOp<mnemonic, brief, mnemonic # "(input)", [{The angle is in
    radians, and may have any finite size. An infinity gives NaN.}]>;

def Tuff_SinOp : Tuff_CircularOp<"sin", "Sine">;
def Tuff_CosOp : Tuff_CircularOp<"cos", "Cosine">;
def Tuff_TanOp : Tuff_CircularOp<"tan", "Tangent">;

def Tuff_AsinOp : Tuff_FunctionOp<"asin", "Inverse sine", "asin(input)",
    "The result lies in `[-pi/2, pi/2]`. Outside `[-1, 1]` it is NaN.">;

def Tuff_AcosOp : Tuff_FunctionOp<"acos", "Inverse cosine", "acos(input)",
    "The result lies in `[0, pi]`. Outside `[-1, 1]` it is NaN.">;

def Tuff_AtanOp : Tuff_FunctionOp<"atan", "Inverse tangent", "atan(input)",
    "The result lies in `[-pi/2, pi/2]`.">;

def Tuff_Atan2Op : Tuff_BinaryOp<"atan2", "Angle of a point", Tuff_FloatTensor,
    "atan2(input, other)", [{That is the angle in `[-pi, pi]` of the point
    with y = `input` and x = `other`. Zeros and infinities follow C's `atan2`:
    the result has the sign of y, and x = -0 counts as negative.}]>;

def Tuff_SinhOp : Tuff_FunctionOp<"sinh", "Hyperbolic sine",
    "(e^input - e^-input) / 2", "It overflows only where the result does.">;

def Tuff_CoshOp : Tuff_FunctionOp<"cosh", "Hyperbolic cosine",
    "(e^input + e^-input) / 2", "It overflows only where the result does.">;

def Tuff_TanhOp : Tuff_FunctionOp<"tanh", "Hyperbolic tangent",
    "sinh(input) / cosh(input)",
    "A large or infinite input gives 1 with its sign.">;

def Tuff_AsinhOp : Tuff_FunctionOp<"asinh", "Inverse hyperbolic sine",
    "ln(input + sqrt(input^2 + 1))",
    "Every finite input gives a finite result.">;

def Tuff_AcoshOp : Tuff_FunctionOp<"acosh", "Inverse hyperbolic cosine",
    "ln(input + sqrt(input^2 - 1))", "Below 1 it is NaN.">;

def Tuff_AtanhOp : Tuff_FunctionOp<"atanh", "Inverse hyperbolic tangent",
    "ln((1 + input) / (1 - input)) / 2",
    "1 and -1 give infinities, and anything beyond them NaN.">;

def Tuff_Deg2radOp : Tuff_FunctionOp<"deg2rad", "Degrees as radians",
    "input * (pi / 180)", "The angle is not wrapped.",
    with = [Tuff_Composite]>;

def Tuff_Rad2degOp : Tuff_FunctionOp<"rad2deg", "Radians as degrees",
    "input * (180 / pi)", "The angle is not wrapped.",
    with = [Tuff_Composite]>;

//===----------------------------------------------------------------------===//
// Comparisons and tests
//===----------------------------------------------------------------------===//

// An op from two tensors of any one element type to booleans.
class Tuff_RelationOp<string mnemonic, string brief, string formula,
                      string detail, list<Trait> with = []>
    : Tuff_BinaryOp<mnemonic, brief, Tuff_AnyTensor, formula, detail,
                    "f32", "i1", with> {
  let results = (outs Tuff_BoolTensor:$result);
  let shapeRule = "broadcastToBooleans(*this)";
}

// An op from a tensor of any element type to booleans.
class Tuff_TestOp<string mnemonic, string brief, string formula, string detail,
                  list<Trait> with = []>
    : Tuff_MapOp<mnemonic, brief, Tuff_AnyTensor, formula, detail,
                 "(tensor<4xf32>) -> tensor<4xi1>", with = with> {
  let results = (outs Tuff_BoolTensor:$result);
  let shapeRule = "broadcastToBooleans(*this)";
}

defvar Tuff_Unordered = "NaN on either side gives false.";

def Tuff_EqOp : Tuff_RelationOp<"eq", "Whether elements are equal",
    "input == other", "NaN equals nothing, and the two zeros are equal.">;

def Tuff_NeOp : Tuff_RelationOp<"ne", "Whether elements differ",
    "input != other", "NaN on either side gives true.">;

def Tuff_GtOp : Tuff_RelationOp<"gt", "Whether an element is greater",
    "input > other", Tuff_Unordered>;

def Tuff_GeOp : Tuff_RelationOp<"ge", "Whether an element is greater or equal",
    "input >= other", Tuff_Unordered>;

def Tuff_LtOp : Tuff_RelationOp<"lt", "Whether an element is less",
    "input < other", Tuff_Unordered>;

def Tuff_LeOp : Tuff_RelationOp<"le", "Whether an element is less or equal",
    "input <= other", Tuff_Unordered>;

def Tuff_IsnanOp : Tuff_TestOp<"isnan", "Whether an element is NaN",
    "input != input", "Integers and booleans give false.">;

def Tuff_IsinfOp : Tuff_TestOp<"isinf", "Whether an element is infinite",
    "|input| == inf", "Integers and booleans give false.">;

def Tuff_IsfiniteOp : Tuff_TestOp<"isfinite",
    "Whether an element is neither infinite nor NaN", "|input| < inf",
    "Integers and booleans give true.">;

class Tuff_ClosenessOp<string mnemonic, list<Trait> traits = []>
    : Tuff_Op<mnemonic, traits # [Tuff_Composite]> {
  let arguments = (ins Tuff_FloatTensor:$input, Tuff_FloatTensor:$other,
                       Tuff_Setting<"1e-5">:$rtol, Tuff_Setting<"1e-8">:$atol,
                       Tuff_Flag<"false">:$equal_nan);
  let results = (outs Tuff_BoolTensor:$result);
}

def Tuff_IscloseOp : Tuff_ClosenessOp<"isclose", [Tuff_Pointwise]> {
  let summary = "Whether elements are nearly equal";
  let description = [{
    Computes `|input - other| <= atol + rtol * |other|` for each element, in at
    least f32. The operands have one element type and broadcast, and neither
    tolerance is negative. An infinity is close only to itself, and NaN is close
    to NaN only with `equal_nan`.

    ```mlir
    %y = tuff.isclose %a, %b rtol = 1.0e-3 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
    ```
  }];
}

def Tuff_AllcloseOp : Tuff_ClosenessOp<"allclose"> {
  let summary = "Whether all elements are nearly equal";
  let description = [{
    Gives one boolean: whether `isclose` holds everywhere. Empty tensors are
    close.

    ```mlir
    %y = tuff.allclose %a, %b atol = 0.5 : (tensor<4xf32>, tensor<4xf32>) -> tensor<i1>
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Logic and bits
//===----------------------------------------------------------------------===//

defvar Tuff_Truth = "Anything but zero counts as true, NaN included.";

def Tuff_LogicalAndOp : Tuff_RelationOp<"logical_and", "Whether both are true",
    "input and other", Tuff_Truth,
    with = [Tuff_Composite]>;

def Tuff_LogicalOrOp : Tuff_RelationOp<"logical_or", "Whether either is true",
    "input or other", Tuff_Truth,
    with = [Tuff_Composite]>;

def Tuff_LogicalXorOp : Tuff_RelationOp<"logical_xor",
    "Whether exactly one is true", "input xor other", Tuff_Truth,
    with = [Tuff_Composite]>;

def Tuff_LogicalNotOp : Tuff_TestOp<"logical_not",
    "Whether an element is false", "not input", Tuff_Truth,
    with = [Tuff_Composite]>;

defvar Tuff_OneBit = "A boolean counts as one bit.";

def Tuff_BitwiseAndOp : Tuff_BinaryOp<"bitwise_and", "Bits set in both",
    Tuff_BitsTensor, "input & other", Tuff_OneBit, "i32">;

def Tuff_BitwiseOrOp : Tuff_BinaryOp<"bitwise_or", "Bits set in either",
    Tuff_BitsTensor, "input | other", Tuff_OneBit, "i32">;

def Tuff_BitwiseXorOp : Tuff_BinaryOp<"bitwise_xor", "Bits set in exactly one",
    Tuff_BitsTensor, "input ^ other", Tuff_OneBit, "i32">;

def Tuff_BitwiseNotOp : Tuff_MapOp<"bitwise_not", "Every bit flipped",
    Tuff_BitsTensor, "~input", Tuff_OneBit, "tensor<4xi32>">;

def Tuff_BitwiseLeftShiftOp : Tuff_BinaryOp<"bitwise_left_shift",
    "Bits moved up", Tuff_IntegerTensor, "input << other", [{A count that is
    negative, or the type's width or more, gives 0.}], "i32">;

def Tuff_BitwiseRightShiftOp : Tuff_BinaryOp<"bitwise_right_shift",
    "Bits moved down", Tuff_IntegerTensor, "input >> other", [{A signed type
    repeats its sign bit. A count that is negative, or the type's width or more,
    gives 0, or -1 for a negative `input`.}], "i32">;

//===----------------------------------------------------------------------===//
// Selection and conversion
//===----------------------------------------------------------------------===//

def Tuff_WhereOp : Tuff_Op<"where", [Tuff_Pointwise]> {
  let summary = "Elements picked from two tensors";
  let description = [{
    Gives `input` where `condition` is true, and `other` elsewhere. The two have
    one element type, and all three broadcast. What is not picked, even NaN, has
    no effect.

    ```mlir
    %y = tuff.where %c, %a, %b : (tensor<4xi1>, tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins Tuff_BoolTensor:$condition, Tuff_AnyTensor:$input,
                       Tuff_AnyTensor:$other);
  let results = (outs Tuff_AnyTensor:$result);
  let shapeRule = "broadcastWithMask(*this, {getInput(), getOther()})";
}

def Tuff_MaskedFillOp : Tuff_Op<"masked_fill",
    [Tuff_Pointwise, Tuff_Composite]> {
  let summary = "Elements replaced under a mask";
  let description = [{
    Computes `where(mask, value, input)`. `value` has the element type of
    `input`, and usually rank 0; all three operands broadcast.

    ```mlir
    %y = tuff.masked_fill %x, %m, %v : (tensor<2x4xf32>, tensor<4xi1>, tensor<f32>) -> tensor<2x4xf32>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input, Tuff_BoolTensor:$mask,
                       Tuff_AnyTensor:$value);
  let results = (outs Tuff_AnyTensor:$result);
  let shapeRule = "broadcastWithMask(*this, {getInput(), getValue()})";
}

def Tuff_CastOp : Tuff_Op<"cast", [Tuff_Pointwise]> {
  let summary = "Conversion to another element type";
  let description = [{
    Converts each element to the result's element type. The shape is kept.

    - To a float, it rounds once, to nearest with ties to even. A number too
      large for the type becomes an infinity.
    - From a float to an integer, it rounds toward zero and saturates at the
      type's limits. NaN gives 0.
    - Between integers, it keeps the low bits of the two's complement.
    - To a boolean, anything but zero is true. Booleans count as 0 and 1.

    ```mlir
    %y = tuff.cast %x : (tensor<4xf32>) -> tensor<4xf16>
    ```
  }];
  let arguments = (ins Tuff_AnyTensor:$input);
  let results = (outs Tuff_AnyTensor:$result);
  let shapeRule =
      "TensorTypes{withResultElement(*this, getExtents(getInput()))}";
}

#endif // TUFF_DIALECT_OPS_ELEMENTWISE_TD
