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

def Tuff_FloatTensor : RankedTensorOf<[F32, F16]>;
def Tuff_IndexTensor : RankedTensorOf<[I32, I64]>;
def Tuff_Tensor : RankedTensorOf<[F32, F16, I32, I64]>;

def Tuff_Int : SignlessIntegerAttrBase<I64, "64-bit integer"> {
  let returnType = "int64_t";
  let convertFromStorage = "$_self.getInt()";
}
defvar Tuff_Ints = DenseI64ArrayAttr;

class Tuff_Flag<string default> : DefaultValuedAttr<BoolAttr, default>;

// A list with one integer for each of `rank` spatial axes.
class Tuff_PerAxis<int rank, int default> : DefaultValuedAttr<Tuff_Ints,
    "{" # !interleave(!listsplat(default, rank), ", ") # "}">;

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

  list<string> clauses = !foreach(i,
      !filter(j, !range(!size(arguments)),
              !initialized(!getdagarg<Attr>(arguments, j))),
      "::tuff::Clause::of<" # !getdagarg<Attr>(arguments, i).storageType #
      ">(\"" # !getdagname(arguments, i) # "\")");
  defvar clauseList = "{" # !interleave(clauses, ", ") # "}";

  let hasCustomAssemblyFormat = 1;
  let extraClassDefinition = definitions #
    !if(hasCustomAssemblyFormat, [{
      ::mlir::ParseResult $cppClass::parse(::mlir::OpAsmParser &parser,
                                           ::mlir::OperationState &state) {
        return parseOp(parser, state, }] # clauseList # ", " # listLength # [{);
      }
      void $cppClass::print(::mlir::OpAsmPrinter &printer) {
        printOp(printer, *this, }] # clauseList # [{);
      }
    }], "") #
    !if(!empty(shapeRule), "", [{
      ::mlir::FailureOr<TensorTypes> $cppClass::computeResultTypes() {
        return }] # shapeRule # [{;
      }
    }]);
}

// An op from one float tensor to another of the same type.
class Tuff_UnaryOp<string mnemonic, list<Trait> traits = [Tuff_Pointwise]>
    : Tuff_Op<mnemonic, traits> {
  let arguments = (ins Tuff_FloatTensor:$input);
  let results = (outs Tuff_FloatTensor:$result);
  let shapeRule = "TensorTypes{getInput().getType()}";
}

#endif // TUFF_DIALECT_OPBASE_TD
