//===- compiler.h - The C API of Tuff's compiler --------------------------===//
//
// Parses programs in the tuff dialect, compiles them to the bytes of a .tuff
// module, and runs them on the reference interpreter. Only tuning needs
// Vulkan, and this header does not depend on the runtime's.
//
// Failure: a function that can fail returns a tuff_compiler_error, or NULL on
// success. On failure it sets the handle that it would have made to NULL.
// Threads: any function may be called from several threads at once, on the same
// handles, unless it takes a handle that is not const.
// Ownership: nothing passed in is kept after the call returns. Each handle is
// freed by its own release function, which accepts NULL, and handles may be
// released in any order.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_C_COMPILER_H
#define TUFF_C_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define TUFF_COMPILER_API __attribute__((visibility("default")))
#else
#define TUFF_COMPILER_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

//===----------------------------------------------------------------------===//
// Errors and bytes
//===----------------------------------------------------------------------===//

typedef struct tuff_compiler_error tuff_compiler_error;

/// Returns what went wrong, with no final newline. A fault in the source reads
/// `file:line:column: error: ...`, followed by that line and a caret.
///
/// Ownership: the text lives as long as `error`.
TUFF_COMPILER_API const char *
tuff_compiler_error_message(const tuff_compiler_error *error);

TUFF_COMPILER_API void tuff_compiler_error_release(tuff_compiler_error *error);

/// A compiled module or a piece of text.
typedef struct tuff_bytes tuff_bytes;

/// Returns the bytes, followed by a zero that tuff_bytes_size() does not count.
///
/// Ownership: they live as long as `bytes`.
TUFF_COMPILER_API const char *tuff_bytes_data(const tuff_bytes *bytes);

TUFF_COMPILER_API size_t tuff_bytes_size(const tuff_bytes *bytes);

TUFF_COMPILER_API void tuff_bytes_release(tuff_bytes *bytes);

//===----------------------------------------------------------------------===//
// Programs
//===----------------------------------------------------------------------===//

/// A parsed and verified source file. It never changes.
typedef struct tuff_program tuff_program;

/// The type of a tensor.
typedef struct tuff_program_type {
  /// The element type as the source spells it: "f32", "bf16", "i8", "ui32",
  /// "i1", ...
  const char *element;
  size_t rank;
  /// `rank` extents, outermost first; -1 stands for `?`.
  const int64_t *extents;
} tuff_program_type;

/// The name and types of a function that can be called from outside.
typedef struct tuff_program_function {
  const char *name;
  size_t argument_count;
  const tuff_program_type *arguments;
  size_t result_count;
  const tuff_program_type *results;
} tuff_program_function;

/// Parses and verifies the `size` bytes of MLIR text at `source`, which may
/// open with a byte-order mark and end its lines with CRLF. `file_name` names
/// the source in errors and in the locations of kernels, and need not exist.
/// The files of any `tuff.weight` ops are read now, from that name's folder.
TUFF_COMPILER_API tuff_compiler_error *
tuff_program_parse(const char *source, size_t size, const char *file_name,
                   tuff_program **out_program);

/// Parses like tuff_program_parse(), for a front end that does not know the
/// types of its ops' results. Those in the source are only hints: each op gets
/// the types that follow from its operands and clauses, and each function those
/// of what it returns. An op reads from a hint what nothing else can say, such
/// as the element type of a cast or the shape of a reshape. A hint's element
/// type must be one that the op can give.
TUFF_COMPILER_API tuff_compiler_error *
tuff_program_infer(const char *source, size_t size, const char *file_name,
                   tuff_program **out_program);

/// Makes a program with all that `program` has, and the public function
/// `<function>_grad`. That takes the arguments of `function`, which may be
/// private, and gives the gradient of its first result with respect to each of
/// the `wrt_count` arguments at the positions `wrt`; with a count of 0, to each
/// float argument. With `with_results`, the results of `function` come first.
///
/// Failure: there is no such function, its first result is not one float, or a
/// position is not that of a float argument. An op with no gradient is reported
/// when the program is compiled or interpreted.
TUFF_COMPILER_API tuff_compiler_error *
tuff_program_add_grad(const tuff_program *program, const char *function,
                      const int64_t *wrt, size_t wrt_count, bool with_results,
                      tuff_program **out_program);

/// The same for `<function>_vjp`, where `function` may have any results. After
/// its arguments, that takes the gradient of each float result.
TUFF_COMPILER_API tuff_compiler_error *
tuff_program_add_vjp(const tuff_program *program, const char *function,
                     const int64_t *wrt, size_t wrt_count, bool with_results,
                     tuff_program **out_program);

TUFF_COMPILER_API void tuff_program_release(tuff_program *program);

/// Returns whether the target "portable" has every element type that the
/// program uses. It lacks only f64.
TUFF_COMPILER_API bool tuff_program_is_portable(const tuff_program *program);

/// Returns the bytes of the program's largest tensor, with each `?` taken as 1.
/// The target "portable" cannot pass the device's maxStorageBufferRange.
TUFF_COMPILER_API uint64_t
tuff_program_largest_tensor(const tuff_program *program);

/// Returns the number of public functions.
TUFF_COMPILER_API size_t
tuff_program_function_count(const tuff_program *program);

/// Returns the public function at `index` in source order, or NULL past the
/// last.
///
/// Ownership: the function, and all it points to, lives as long as `program`.
TUFF_COMPILER_API const tuff_program_function *
tuff_program_function_at(const tuff_program *program, size_t index);

/// Finds a public function by its name, given without the `@`.
///
/// Ownership: as for tuff_program_function_at().
/// Failure: the error lists the functions that the program has.
TUFF_COMPILER_API tuff_compiler_error *
tuff_program_find_function(const tuff_program *program, const char *name,
                           const tuff_program_function **out_function);

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

/// Returns a hash of this library, in hexadecimal. Under one hash, a source and
/// its options always compile to the same module, so a cache may be keyed on
/// it.
///
/// Ownership: the text is never freed.
TUFF_COMPILER_API const char *tuff_compiler_build_id(void);

typedef struct tuff_compile_options tuff_compile_options;

/// Makes options that hold the defaults.
TUFF_COMPILER_API tuff_compiler_error *
tuff_compile_options_create(tuff_compile_options **out_options);

TUFF_COMPILER_API void
tuff_compile_options_release(tuff_compile_options *options);

/// Adds a target. Add the best first: a device runs the first that it supports.
/// With no target added, a program is compiled for "portable".
///
/// `target` is "portable", the JSON text of a device description, or the path
/// of a file that holds one. To compile for a device at hand, pass the
/// description that the runtime gives of it.
/// Failure: the description cannot be read.
TUFF_COMPILER_API tuff_compiler_error *
tuff_compile_options_add_target(tuff_compile_options *options,
                                const char *target);

/// Asks for the IR after each pass to be written into the folder at `path`,
/// which is made if it is missing.
TUFF_COMPILER_API tuff_compiler_error *
tuff_compile_options_set_dump_dir(tuff_compile_options *options,
                                  const char *path);

/// Says whether ops may share kernels, as they do by default.
TUFF_COMPILER_API tuff_compiler_error *
tuff_compile_options_set_fuse(tuff_compile_options *options, bool fuse);

/// Says how exact f32 products must be: "highest", the default, is true f32,
/// "high" keeps about 16 bits of each operand, and "medium" 8.
TUFF_COMPILER_API tuff_compiler_error *
tuff_compile_options_set_matmul_precision(tuff_compile_options *options,
                                          const char *precision);

/// Has compilations take schedules from the tuning file at `path`.
///
/// Failure: the file cannot be read, or is no tuning file.
TUFF_COMPILER_API tuff_compiler_error *
tuff_compile_options_set_tuning(tuff_compile_options *options,
                                const char *path);

/// Takes a remark, which reads `file:line:column: remark: ...` and has no final
/// newline. `text` lives only during the call.
typedef void (*tuff_remark_handler)(const char *text, void *user_data);

/// Asks why ops do not share a kernel with those that feed them. `handler` may
/// be NULL, for no remarks.
///
/// Threads: it is called on the compiling thread, just before a successful
/// tuff_program_compile() returns.
TUFF_COMPILER_API tuff_compiler_error *
tuff_compile_options_set_remark_handler(tuff_compile_options *options,
                                        tuff_remark_handler handler,
                                        void *user_data);

/// Compiles every public function, and gives the bytes of a .tuff module.
/// `options` may be NULL for the defaults.
TUFF_COMPILER_API tuff_compiler_error *
tuff_program_compile(const tuff_program *program,
                     const tuff_compile_options *options,
                     tuff_bytes **out_module);

//===----------------------------------------------------------------------===//
// Tuning
//===----------------------------------------------------------------------===//

/// A device that tuff/runtime.h has opened.
struct tuff_device;

/// Takes a line of progress, and returns whether tuning should go on. It is
/// called on the tuning thread, and must not use the program.
typedef bool (*tuff_progress_handler)(const char *text, void *user_data);

/// Times candidate schedules for the program's kernels on `device`, and merges
/// the outcomes into the tuning file at `path`, which is made if it is missing.
/// What the file holds already is not measured again.
///
/// Of `options`, which may be NULL, only fusion and the precision count. After
/// `budget` seconds, unless that is 0, no more candidates are started.
/// `handler` may be NULL. `out_done`, which may be too, says whether nothing is
/// left.
TUFF_COMPILER_API tuff_compiler_error *tuff_program_tune(
    const tuff_program *program, const tuff_compile_options *options,
    struct tuff_device *device, const char *path, double budget,
    tuff_progress_handler handler, void *user_data, bool *out_done);

/// Adds the entries of the tuning file `source` to the one at `path`.
TUFF_COMPILER_API tuff_compiler_error *tuff_tuning_merge(const char *path,
                                                         const char *source);

/// Measures a ceiling of `device`: bytes per second, read plus written, for the
/// `kind` "memory"; operations per second for "fma", or for a
/// tuff_launch_info's `matrix` of floats.
TUFF_COMPILER_API tuff_compiler_error *
tuff_ceiling_measure(struct tuff_device *device, const char *kind,
                     double *out_rate);

//===----------------------------------------------------------------------===//
// The reference interpreter
//===----------------------------------------------------------------------===//

/// A tensor in host memory: dense, row-major, in the host's byte order. An i1
/// takes a byte, which is 0 or 1.
typedef struct tuff_host_tensor {
  tuff_program_type type;
  /// May be NULL if the tensor is empty.
  const void *data;
  /// In bytes.
  size_t size;
} tuff_host_tensor;

/// What the reference interpreter made of one call.
typedef struct tuff_reference tuff_reference;

/// Runs the public function named `function` on the CPU, with plain loops that
/// share no code with the kernels. It is slow, and meant as an oracle.
///
/// Failure: there is no such function, an argument does not match its type, an
/// index is out of range, or memory runs out.
TUFF_COMPILER_API tuff_compiler_error *
tuff_program_interpret(const tuff_program *program, const char *function,
                       const tuff_host_tensor *arguments, size_t argument_count,
                       tuff_reference **out_reference);

TUFF_COMPILER_API void tuff_reference_release(tuff_reference *reference);

/// Returns the function's result at `index`, or NULL past the last.
///
/// Ownership: the tensor, and all it points to, lives as long as `reference`.
TUFF_COMPILER_API const tuff_host_tensor *
tuff_reference_result(const tuff_reference *reference, size_t index);

/// Sets `*out_matches` to whether `actual` equals the result at `index`, within
/// the tolerance of its element type. Unless `out_report` is NULL, it gets a
/// line of text about the worst element.
///
/// Failure: there is no such result, or `actual` has another type. Values that
/// differ are not a failure.
TUFF_COMPILER_API tuff_compiler_error *
tuff_reference_compare(const tuff_reference *reference, size_t index,
                       const tuff_host_tensor *actual, bool *out_matches,
                       tuff_bytes **out_report);

//===----------------------------------------------------------------------===//
// Types, for a front end that traces
//===----------------------------------------------------------------------===//

/// Answers many small questions faster than tuff_program_infer() would. It
/// remembers every type that it has met, so replace it now and then.
typedef struct tuff_inference tuff_inference;

TUFF_COMPILER_API tuff_compiler_error *
tuff_inference_create(tuff_inference **out_inference);

TUFF_COMPILER_API void tuff_inference_release(tuff_inference *inference);

/// Reads `source` as tuff_program_infer() does, and gives a line of text for
/// each result of its first function: the element type and then each extent,
/// as in `f32;batch * 2;3`. An extent that has no name is `?`.
///
/// Failure: the message has no location.
TUFF_COMPILER_API tuff_compiler_error *
tuff_inference_result_types(tuff_inference *inference, const char *source,
                            size_t size, tuff_bytes **out_types);

/// Gives the normal form of an extent: `(n * 6) floordiv 2` becomes `n * 3`.
/// Two extents with the same normal form are always equal.
TUFF_COMPILER_API tuff_compiler_error *
tuff_inference_simplify_extent(tuff_inference *inference, const char *extent,
                               tuff_bytes **out_extent);

#ifdef __cplusplus
} // extern "C"
#endif

#endif // TUFF_C_COMPILER_H
