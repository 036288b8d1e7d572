//===- Main.cpp - tuff-opt ------------------------------------------------===//
//
// Runs passes on a program and prints the result, as mlir-opt does.
//
//===----------------------------------------------------------------------===//

#include "tuff/Compiler/OptMain.h"

int main(int argc, char **argv) { return tuff_internal_opt_main(argc, argv); }
