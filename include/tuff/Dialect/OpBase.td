//===- OpBase.td - What every tuff op is made of --------------------------===//
//
// Defines the operand types, the clause types and the base class, which gives
// an op the dialect's one syntax by listing its attributes as clauses.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPBASE_TD
#define TUFF_DIALECT_OPBASE_TD

include "mlir/Interfaces/SideEffectInterfaces.td"
include "tuff/Dialect/Dialect.td"
include "tuff/Dialect/Interfaces.td"

defvar Tuff_FloatTypes = [F32, F16, BF16, F64];
defvar Tuff_IntegerTypes = [I8, I16, I32, I64, UI8, UI16, UI32, UI64];

class Tuff_TensorOf<list<Type> types, string what>
    : RankedTensorOf<types, [], "ranked tensor"> {
  let summary = "a ranked tensor of " # what;
}

def Tuff_FloatTensor : Tuff_TensorOf<Tuff_FloatTypes, "f32, f16, bf16 or f64">;
def Tuff_IntegerTensor
    : Tuff_TensorOf<Tuff_IntegerTypes, "i8 to i64 or ui8 to ui64">;
def Tuff_BoolTensor : Tuff_TensorOf<[I1], "i1">;
def Tuff_IndexTensor : Tuff_TensorOf<[I32, I64], "i32 or i64">;
def Tuff_BitsTensor
    : Tuff_TensorOf<Tuff_IntegerTypes # [I1], "i1, i8 to i64 or ui8 to ui64">;
def Tuff_NumberTensor : Tuff_TensorOf<Tuff_FloatTypes # Tuff_IntegerTypes,
    "f32, f16, bf16, f64, i8 to i64 or ui8 to ui64">;
def Tuff_AnyTensor : Tuff_TensorOf<Tuff_FloatTypes # Tuff_IntegerTypes # [I1],
    "f32, f16, bf16, f64, i1, i8 to i64 or ui8 to ui64">;

// Clauses. Each is required unless it is wrapped in DefaultValuedAttr or
// OptionalAttr, or its class takes a default.

def Tuff_Int : SignlessIntegerAttrBase<I64, "64-bit integer"> {
  let returnType = "int64_t";
  let convertFromStorage = "$_self.getInt()";
}
defvar Tuff_Ints = DenseI64ArrayAttr;

// Integers that may be expressions of the names of `?` extents.
def Tuff_Extents : Attr<CPred<"::llvm::isa<::tuff::ExtentsAttr>($_self)">,
                        "list of extents"> {
  let storageType = "::tuff::ExtentsAttr";
  let returnType = "::llvm::ArrayRef<::tuff::Extent>";
  let convertFromStorage = "$_self.getValues()";
  let constBuilderCall = "::tuff::ExtentsAttr::get($_builder.getContext(), $0)";
}

def Tuff_Float : FloatAttrBase<F64, "64-bit float"> {
  let returnType = "double";
  let convertFromStorage = "$_self.getValueAsDouble()";
}
defvar Tuff_Floats = DenseF64ArrayAttr;

// An element's value: an integer, which is kept exactly, or a float.
def Tuff_Scalar : Attr<CPred<"::tuff::Scalar::isScalar($_self)">,
                       "64-bit integer or float"> {
  let storageType = "::mlir::TypedAttr";
  let returnType = "::tuff::Scalar";
  let convertFromStorage = "::tuff::Scalar::fromAttr($_self)";
  let constBuilderCall = "::tuff::Scalar($0).toAttr($_builder.getContext())";
}

// One of a few strings.
class Tuff_OneOf<list<string> values> : StringBasedAttr<
    And<[CPred<"::llvm::isa<::mlir::StringAttr>($_self)">,
         Or<!foreach(value, values, CPred<
             "::llvm::cast<::mlir::StringAttr>($_self).getValue() == \"" #
             value # "\"">)>]>,
    "one of " # !interleave(values, ", ")> {
  list<string> choices = values;
}

// One of a few strings, of which the first is the default.
class Tuff_Mode<list<string> values>
    : DefaultValuedStrAttr<Tuff_OneOf<values>, !head(values)> {
  list<string> choices = values;
}

class Tuff_Flag<string default> : DefaultValuedAttr<BoolAttr, default>;

// A list with one integer for each of `rank` spatial axes.
class Tuff_PerAxis<int rank, int default> : DefaultValuedAttr<Tuff_Ints,
    "{" # !interleave(!listsplat(default, rank), ", ") # "}">;

defvar Tuff_Composite = DeclareOpInterfaceMethods<Tuff_DecomposableOpInterface>;

// An op with several Optional operands needs the trait
// AttrSizedOperandSegments, and cannot have a Variadic one too.
class Tuff_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tuff_Dialect, mnemonic, traits # [
        Pure, DeclareOpInterfaceMethods<Tuff_ShapeRuleOpInterface>]> {
  // A C++ expression for the result types. An op that leaves it empty defines
  // computeResultTypes() in its family's source file.
  code shapeRule = "";

  // How many entries a list clause gets when it is given as one integer.
  int listLength = 1;

  // Further member definitions, in place of `extraClassDefinition`.
  code definitions = "";

  defvar positions = !range(!size(arguments));
  defvar operandList = !interleave(!foreach(i,
      !filter(j, positions,
              !initialized(!getdagarg<TypeConstraint>(arguments, j))),
      "{\"" # !getdagname(arguments, i) # "\", " #
      !if(!isa<Optional>(!getdagarg<TypeConstraint>(arguments, i)),
          "true}", "false}")), ", ");
  defvar clauseList = !interleave(!foreach(i,
      !filter(j, positions, !initialized(!getdagarg<Attr>(arguments, j))),
      "Clause::of<" # !getdagarg<Attr>(arguments, i).storageType #
      ">(\"" # !getdagname(arguments, i) # "\")"), ", ");

  let hasCustomAssemblyFormat = 1;
  let extraClassDefinition = definitions # [{
      OpSyntax $cppClass::getSyntax() {
        return {{}] # operandList # "}, {" # clauseList # "}, " # listLength #
            ", " # !size(results) # [{};
      }
    }] #
    !if(hasCustomAssemblyFormat, [{
      ::mlir::ParseResult $cppClass::parse(::mlir::OpAsmParser &parser,
                                           ::mlir::OperationState &state) {
        return parseOp(parser, state, getSyntax());
      }
      void $cppClass::print(::mlir::OpAsmPrinter &printer) {
        printOp(printer, *this, getSyntax());
      }
    }], "") #
    !if(!empty(shapeRule), "", [{
      ::mlir::FailureOr<TensorTypes> $cppClass::computeResultTypes() {
        return }] # shapeRule # [{;
      }
    }]);
}

// Marks an op that means something only within a whole program, and so is no
// function of `tuff.ops`.
class Tuff_ProgramOp;

// An op from one float tensor to another of the same type.
class Tuff_UnaryOp<string mnemonic, list<Trait> traits = [Tuff_Pointwise]>
    : Tuff_Op<mnemonic, traits> {
  let arguments = (ins Tuff_FloatTensor:$input);
  let results = (outs Tuff_FloatTensor:$result);
  let shapeRule = "TensorTypes{getInput().getType()}";
}

#endif // TUFF_DIALECT_OPBASE_TD
