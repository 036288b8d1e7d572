//===- CApi.cpp - The C API of the compiler -------------------------------===//
//
// Defines the handles of tuff-c/compiler.h, checks what callers pass in, and
// lets no exception out.
//
//===----------------------------------------------------------------------===//

#include "tuff-c/compiler.h"

#include "tuff/Compiler/Inference.h"
#include "tuff/Compiler/Program.h"
#include "tuff/Reference/Compare.h"
#include "tuff/Target/TargetInfo.h"
#include "tuff/Tuning/TuningFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/StringSaver.h"

#include <stdexcept>

using namespace llvm;

struct tuff_compiler_error {
  std::string message;
};

struct tuff_bytes {
  std::string data;
};

struct tuff_program {
  std::shared_ptr<tuff::Program> program;
  /// In the order of Program::getFunctions().
  std::vector<tuff_program_function> functions;
  /// Holds all that `functions` points to.
  BumpPtrAllocator storage;
};

struct tuff_compile_options {
  tuff::CompileOptions options;
};

struct tuff_inference {
  tuff::Inference inference;
};

struct tuff_reference {
  /// Owns the types of `results`.
  std::shared_ptr<tuff::Program> program;
  SmallVector<tuff::HostTensor> results;
  std::vector<tuff_host_tensor> views;
  BumpPtrAllocator storage;
};

namespace {

/// Needs no allocation, and is never freed.
tuff_compiler_error outOfMemory = {"out of memory"};

[[noreturn]] void fail(const Twine &message) {
  throw std::runtime_error(message.str());
}

template <typename T>
T unwrap(Expected<T> value) {
  if (!value)
    fail(toString(value.takeError()));
  return std::move(*value);
}

void require(const void *pointer, StringRef name) {
  if (!pointer)
    fail(name + " is NULL");
}

template <typename T>
void clearOutput(T **out, StringRef name) {
  require(static_cast<const void *>(out), name);
  *out = nullptr;
}

/// LLVM would end the process. Our copy of it is private to this library, so
/// these handlers affect nobody else.
void throwOnFatalErrors() {
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { throw std::bad_alloc(); });
  install_fatal_error_handler([](void *, const char *reason, bool) {
    fail(Twine("internal error: ") + reason);
  });
}

tuff_compiler_error *guard(function_ref<void()> work) noexcept {
  try {
    try {
      static std::once_flag once;
      std::call_once(once, throwOnFatalErrors);
      work();
      return nullptr;
    } catch (const std::bad_alloc &) {
      throw;
    } catch (const std::exception &error) {
      StringRef text = error.what();
      return new tuff_compiler_error{json::isUTF8(text) ? text.str()
                                                        : json::fixUTF8(text)};
    }
  } catch (const std::bad_alloc &) {
    return &outOfMemory;
  }
}

const char *exportString(StringRef text, BumpPtrAllocator &storage) {
  // The saver ends its copy with a zero.
  return StringSaver(storage).save(text).begin();
}

tuff_program_type exportType(mlir::Type type, BumpPtrAllocator &storage) {
  auto tensor = cast<mlir::RankedTensorType>(type);
  std::string element;
  raw_string_ostream(element) << tensor.getElementType();
  MutableArrayRef<int64_t> extents = tensor.getShape().copy(storage);
  llvm::replace(extents, mlir::ShapedType::kDynamic, int64_t{-1});
  return {exportString(element, storage), extents.size(), extents.data()};
}

tuff_program_function exportFunction(mlir::FunctionOpInterface function,
                                     BumpPtrAllocator &storage) {
  auto exportTypes = [&](ArrayRef<mlir::Type> types) {
    auto *exported = storage.Allocate<tuff_program_type>(types.size());
    for (auto [i, type] : enumerate(types))
      exported[i] = exportType(type, storage);
    return exported;
  };
  return {exportString(function.getName(), storage), function.getNumArguments(),
          exportTypes(function.getArgumentTypes()), function.getNumResults(),
          exportTypes(function.getResultTypes())};
}

ArrayRef<int64_t> getExtents(const tuff_program_type &type) {
  return {type.extents, type.rank};
}

std::string spell(const tuff_program_type &type) {
  std::string text = "tensor<";
  for (int64_t extent : getExtents(type))
    text += extent == -1 ? "?x" : std::to_string(extent) + "x";
  return text + type.element + ">";
}

/// Returns the bytes of `tensor`, having checked that it is an `expected`.
ArrayRef<uint8_t> importTensor(const tuff_host_tensor &tensor,
                               const tuff_program_type &expected,
                               const std::string &name) {
  require(tensor.type.element, "the element type of " + name);
  if (tensor.type.rank > 0)
    require(tensor.type.extents, "the shape of " + name);
  if (tensor.size > 0)
    require(tensor.data, "the data of " + name);
  auto fits = [](int64_t extent, int64_t wanted) {
    return extent >= 0 && (wanted == -1 || extent == wanted);
  };
  if (StringRef(tensor.type.element) != expected.element ||
      !equal(getExtents(tensor.type), getExtents(expected), fits))
    fail(formatv("expected a {0} for {1}, but got a {2}", spell(expected), name,
                 spell(tensor.type)));
  return {static_cast<const uint8_t *>(tensor.data), tensor.size};
}

size_t findFunction(const tuff_program *program, const char *name) {
  require(program, "program");
  require(name, "the function's name");
  SmallVector<std::string> others;
  for (auto [i, function] : enumerate(program->functions)) {
    if (StringRef(function.name) == name)
      return i;
    others.push_back(std::string("@") + function.name);
  }
  fail(formatv("'{0}' has no public function @{1}; it has {2}",
               program->program->getFileName(), name,
               others.empty() ? "none" : join(others, ", ")));
}

tuff_program *exportProgram(std::unique_ptr<tuff::Program> program) {
  auto handle = std::make_unique<tuff_program>();
  handle->program = std::move(program);
  for (mlir::FunctionOpInterface function : handle->program->getFunctions())
    handle->functions.push_back(exportFunction(function, handle->storage));
  return handle.release();
}

tuff_compiler_error *derive(const tuff_program *program,
                            tuff::Derivative::Kind kind, const char *function,
                            const int64_t *wrt, size_t count, bool withResults,
                            tuff_program **out) {
  return guard([&] {
    clearOutput(out, "out_program");
    require(program, "program");
    require(function, "function");
    if (count > 0)
      require(wrt, "wrt");
    *out = exportProgram(unwrap(program->program->withDerivative(
        {kind, function, to_vector(ArrayRef(wrt, count)), withResults})));
  });
}

tuff_compiler_error *parse(const char *source, size_t size,
                           const char *fileName, tuff::Program::Results results,
                           tuff_program **out) {
  return guard([&] {
    clearOutput(out, "out_program");
    require(fileName, "file_name");
    if (size > 0)
      require(source, "source");
    *out = exportProgram(unwrap(
        tuff::Program::parse({StringRef(source, size), fileName}, results)));
  });
}

} // namespace

const char *tuff_compiler_error_message(const tuff_compiler_error *error) {
  return error ? error->message.c_str() : "";
}

void tuff_compiler_error_release(tuff_compiler_error *error) {
  if (error != &outOfMemory)
    delete error;
}

const char *tuff_bytes_data(const tuff_bytes *bytes) {
  return bytes ? bytes->data.c_str() : "";
}

size_t tuff_bytes_size(const tuff_bytes *bytes) {
  return bytes ? bytes->data.size() : 0;
}

void tuff_bytes_release(tuff_bytes *bytes) { delete bytes; }

tuff_compiler_error *tuff_program_parse(const char *source, size_t size,
                                        const char *file_name,
                                        tuff_program **out_program) {
  return parse(source, size, file_name, tuff::Program::Results::Exact,
               out_program);
}

tuff_compiler_error *tuff_program_infer(const char *source, size_t size,
                                        const char *file_name,
                                        tuff_program **out_program) {
  return parse(source, size, file_name, tuff::Program::Results::Hints,
               out_program);
}

tuff_compiler_error *tuff_program_add_grad(const tuff_program *program,
                                           const char *function,
                                           const int64_t *wrt, size_t wrt_count,
                                           bool with_results,
                                           tuff_program **out_program) {
  return derive(program, tuff::Derivative::Kind::Grad, function, wrt, wrt_count,
                with_results, out_program);
}

tuff_compiler_error *tuff_program_add_vjp(const tuff_program *program,
                                          const char *function,
                                          const int64_t *wrt, size_t wrt_count,
                                          bool with_results,
                                          tuff_program **out_program) {
  return derive(program, tuff::Derivative::Kind::Vjp, function, wrt, wrt_count,
                with_results, out_program);
}

uint64_t tuff_program_largest_tensor(const tuff_program *program) {
  return program ? program->program->getLargestTensor() : 0;
}

bool tuff_program_is_portable(const tuff_program *program) {
  return program && program->program->isPortable();
}

void tuff_program_release(tuff_program *program) { delete program; }

size_t tuff_program_function_count(const tuff_program *program) {
  return program ? program->functions.size() : 0;
}

const tuff_program_function *
tuff_program_function_at(const tuff_program *program, size_t index) {
  return index < tuff_program_function_count(program)
             ? &program->functions[index]
             : nullptr;
}

tuff_compiler_error *
tuff_program_find_function(const tuff_program *program, const char *name,
                           const tuff_program_function **out_function) {
  return guard([&] {
    clearOutput(out_function, "out_function");
    *out_function =
        tuff_program_function_at(program, findFunction(program, name));
  });
}

tuff_compiler_error *
tuff_compile_options_create(tuff_compile_options **out_options) {
  return guard([&] {
    clearOutput(out_options, "out_options");
    *out_options = new tuff_compile_options();
  });
}

void tuff_compile_options_release(tuff_compile_options *options) {
  delete options;
}

tuff_compiler_error *
tuff_compile_options_add_target(tuff_compile_options *options,
                                const char *target) {
  return guard([&] {
    require(options, "options");
    require(target, "target");
    options->options.targets.push_back(
        {unwrap(tuff::TargetInfo::fromOption(target)).name, target});
  });
}

tuff_compiler_error *
tuff_compile_options_set_dump_dir(tuff_compile_options *options,
                                  const char *path) {
  return guard([&] {
    require(options, "options");
    require(path, "path");
    options->options.dumpDir = path;
  });
}

tuff_compiler_error *
tuff_compile_options_set_fuse(tuff_compile_options *options, bool fuse) {
  return guard([&] {
    require(options, "options");
    options->options.fuse = fuse;
  });
}

tuff_compiler_error *
tuff_compile_options_set_remark_handler(tuff_compile_options *options,
                                        tuff_remark_handler handler,
                                        void *user_data) {
  return guard([&] {
    require(options, "options");
    options->options.takeRemark = nullptr;
    if (handler)
      options->options.takeRemark = [=](const std::string &text) {
        handler(text.c_str(), user_data);
      };
  });
}

tuff_compiler_error *
tuff_compile_options_set_matmul_precision(tuff_compile_options *options,
                                          const char *precision) {
  return guard([&] {
    require(options, "options");
    require(precision, "precision");
    unwrap(tuff::parsePrecision(precision));
    options->options.precision = precision;
  });
}

tuff_compiler_error *
tuff_compile_options_set_tuning(tuff_compile_options *options,
                                const char *path) {
  return guard([&] {
    require(options, "options");
    require(path, "path");
    unwrap(tuff::TuningFile::read(path));
    options->options.tuning = path;
  });
}

tuff_compiler_error *tuff_program_tune(const tuff_program *program,
                                       const tuff_compile_options *options,
                                       tuff_device *device, const char *path,
                                       double budget,
                                       tuff_progress_handler handler,
                                       void *user_data, bool *out_done) {
  return guard([&] {
    require(program, "program");
    require(device, "device");
    require(path, "path");
    if (!(budget >= 0))
      fail(formatv("expected a budget of 0 seconds or more, but got {0}",
                   budget));
    bool isDone = unwrap(program->program->tune(
        options ? options->options : tuff::CompileOptions(),
        {device, path, budget, [&](const std::string &text) {
           return !handler || handler(text.c_str(), user_data);
         }}));
    if (out_done)
      *out_done = isDone;
  });
}

tuff_compiler_error *tuff_tuning_merge(const char *path, const char *source) {
  return guard([&] {
    require(path, "path");
    require(source, "source");
    std::string warning;
    if (Error error =
            unwrap(tuff::TuningFile::read(source)).exchangeWith(path, warning))
      fail(toString(std::move(error)));
  });
}

tuff_compiler_error *tuff_ceiling_measure(tuff_device *device, const char *kind,
                                          double *out_rate) {
  return guard([&] {
    require(device, "device");
    require(kind, "kind");
    require(out_rate, "out_rate");
    *out_rate = unwrap(tuff::measureCeiling(device, kind));
  });
}

tuff_compiler_error *tuff_program_compile(const tuff_program *program,
                                          const tuff_compile_options *options,
                                          tuff_bytes **out_module) {
  return guard([&] {
    clearOutput(out_module, "out_module");
    require(program, "program");
    std::vector<uint8_t> bytes = unwrap(program->program->compile(
        options ? options->options : tuff::CompileOptions()));
    *out_module = new tuff_bytes{toStringRef(bytes).str()};
  });
}

tuff_compiler_error *tuff_program_interpret(const tuff_program *program,
                                            const char *function,
                                            const tuff_host_tensor *arguments,
                                            size_t argument_count,
                                            tuff_reference **out_reference) {
  return guard([&] {
    clearOutput(out_reference, "out_reference");
    size_t index = findFunction(program, function);
    const tuff_program_function &signature = program->functions[index];
    if (argument_count != signature.argument_count)
      fail(formatv("expected {0} arguments for @{1}, but got {2}",
                   signature.argument_count, function, argument_count));
    if (argument_count > 0)
      require(arguments, "arguments");
    SmallVector<tuff::ArgumentView> views;
    for (auto [i, argument] : enumerate(ArrayRef(arguments, argument_count)))
      views.push_back({getExtents(argument.type),
                       importTensor(argument, signature.arguments[i],
                                    "argument " + std::to_string(i))});

    auto handle = std::make_unique<tuff_reference>();
    handle->program = program->program;
    handle->results = unwrap(handle->program->interpret(
        handle->program->getFunctions()[index], views));
    for (auto [i, result] : enumerate(handle->results)) {
      ArrayRef<int64_t> shape = result.getShape();
      tuff_program_type type = {
          exportString(signature.results[i].element, handle->storage),
          shape.size(), shape.data()};
      handle->views.push_back(
          {type, result.getBytes().data(), result.getBytes().size()});
    }
    *out_reference = handle.release();
  });
}

void tuff_reference_release(tuff_reference *reference) { delete reference; }

const tuff_host_tensor *tuff_reference_result(const tuff_reference *reference,
                                              size_t index) {
  return reference && index < reference->views.size() ? &reference->views[index]
                                                      : nullptr;
}

tuff_compiler_error *tuff_reference_compare(const tuff_reference *reference,
                                            size_t index,
                                            const tuff_host_tensor *actual,
                                            bool *out_matches,
                                            tuff_bytes **out_report) {
  return guard([&] {
    if (out_report)
      *out_report = nullptr;
    require(out_matches, "out_matches");
    *out_matches = false;
    require(reference, "reference");
    require(actual, "actual");
    std::string name = "result " + std::to_string(index);
    const tuff_host_tensor *view = tuff_reference_result(reference, index);
    if (!view)
      fail("the function has no " + name);
    ArrayRef<uint8_t> bytes = importTensor(*actual, view->type, name);
    if (bytes.size() != view->size)
      fail(formatv("expected {0} bytes for {1}, but got {2}", view->size, name,
                   bytes.size()));

    const tuff::HostTensor &expected = reference->results[index];
    tuff::Comparison comparison =
        tuff::compare({expected.getType(), bytes}, expected);
    std::string report = comparison.describeWorst();
    if (!comparison.passed())
      report =
          formatv("{0} of {1} elements are out of tolerance; {2}",
                  comparison.mismatches, expected.getNumElements(), report);
    if (out_report)
      *out_report = new tuff_bytes{report};
    *out_matches = comparison.passed();
  });
}

tuff_compiler_error *tuff_inference_create(tuff_inference **out_inference) {
  return guard([&] {
    clearOutput(out_inference, "out_inference");
    *out_inference = new tuff_inference();
  });
}

void tuff_inference_release(tuff_inference *inference) { delete inference; }

tuff_compiler_error *tuff_inference_result_types(tuff_inference *inference,
                                                 const char *source,
                                                 size_t size,
                                                 tuff_bytes **out_types) {
  return guard([&] {
    clearOutput(out_types, "out_types");
    require(inference, "inference");
    require(source, "source");
    *out_types = new tuff_bytes{
        unwrap(inference->inference.getResultTypes({source, size}))};
  });
}

tuff_compiler_error *tuff_inference_simplify_extent(tuff_inference *inference,
                                                    const char *extent,
                                                    tuff_bytes **out_extent) {
  return guard([&] {
    clearOutput(out_extent, "out_extent");
    require(inference, "inference");
    require(extent, "extent");
    *out_extent =
        new tuff_bytes{unwrap(inference->inference.simplifyExtent(extent))};
  });
}
