//===- OptMain.h - The entry point of tuff-opt ----------------------------===//
//
// tuff-opt lives in libtuff_compiler, so that MLIR is linked only once. This is
// not part of the public API.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_COMPILER_OPTMAIN_H
#define TUFF_COMPILER_OPTMAIN_H

extern "C" int tuff_internal_opt_main(int argc, char **argv);

#endif // TUFF_COMPILER_OPTMAIN_H
