//===- Program.cpp - The compiler, for the commands -----------------------===//
//
// Turns the compiler's flags into calls of its C API.
//
//===----------------------------------------------------------------------===//

#include "Common/Program.h"

#include "tuff/Compiler/Tool.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace tuff::tools {

cl::OptionCategory &getToolCategory() {
  static cl::OptionCategory category("Tuff options");
  return category;
}

static cl::list<std::string>
    targetFlags("target", cl::cat(getToolCategory()),
                cl::value_desc("portable|native|DEVICE.json"),
                cl::desc("What to compile for; repeat it, best first"));
static cl::opt<std::string>
    dumpDir("dump-dir", cl::cat(getToolCategory()), cl::value_desc("DIR"),
            cl::desc("Write the IR after each pass into this folder"));
static cl::opt<bool> noFuse("no-fuse", cl::cat(getToolCategory()),
                            cl::desc("Give each op kernels of its own"));
static cl::opt<bool> remarks("remarks", cl::cat(getToolCategory()),
                             cl::desc("Say why ops do not share a kernel"));
static cl::opt<std::string>
    precision("matmul-precision", cl::cat(getToolCategory()),
              cl::init("highest"), cl::value_desc("highest|high|medium"),
              cl::desc("How exact f32 products are (default: highest)"));
static cl::opt<std::string>
    tuningFlag("tuning", cl::cat(getToolCategory()), cl::value_desc("FILE"),
               cl::desc("Take schedules from this tuning file"));
static cl::list<std::string>
    gradFlags("grad", cl::cat(getToolCategory()),
              cl::value_desc("FUNCTION[:ARG,...]"),
              cl::desc("Add FUNCTION_grad, the gradient of its first result"));
static cl::list<std::string>
    vjpFlags("vjp", cl::cat(getToolCategory()),
             cl::value_desc("FUNCTION[:ARG,...]"),
             cl::desc("Add FUNCTION_vjp, which also takes output gradients"));
static cl::opt<bool> withResults(
    "with-results", cl::cat(getToolCategory()),
    cl::desc("Have --grad and --vjp give the function's results first"));

bool hasDerivativeFlags() {
  return !gradFlags.empty() || !vjpFlags.empty() || withResults;
}

bool hasTargetFlag() { return !targetFlags.empty(); }

bool hasCompilerFlags() {
  return hasTargetFlag() || !dumpDir.empty() || noFuse || remarks ||
         precision.getNumOccurrences() > 0 || !tuningFlag.empty();
}

const std::string &getTuningFlag() { return tuningFlag; }

void check(tuff_compiler_error *error) {
  if (!error)
    return;
  std::string message = tuff_compiler_error_message(error);
  tuff_compiler_error_release(error);
  // Editors look for a diagnostic's location at the start of its line.
  if (!StringRef(message).contains(": error: "))
    throw ToolError(message);
  outs().flush();
  errs() << message << "\n";
  throw ReportedError();
}

Bytes own(tuff_bytes *bytes) { return {bytes, tuff_bytes_release}; }

StringRef getText(const Bytes &bytes) {
  return {tuff_bytes_data(bytes.get()), tuff_bytes_size(bytes.get())};
}

Program::Program(MemoryBufferRef source) {
  tuff_program *program = nullptr;
  check(tuff_program_parse(source.getBufferStart(), source.getBufferSize(),
                           source.getBufferIdentifier().str().c_str(),
                           &program));
  handle.reset(program, tuff_program_release);

  for (const std::string &value : gradFlags)
    addDerivative("grad", value, tuff_program_add_grad);
  for (const std::string &value : vjpFlags)
    addDerivative("vjp", value, tuff_program_add_vjp);
  if (withResults && derivative.empty())
    throw UsageError("--with-results needs --grad or --vjp");
}

void Program::addDerivative(const std::string &flag, const std::string &value,
                            decltype(tuff_program_add_grad) add) {
  auto [function, list] = StringRef(value).split(':');
  SmallVector<int64_t> wrt;
  bool isValid = !function.empty();
  if (function.size() < value.size())
    for (StringRef position : split(list, ','))
      isValid &= to_integer(position, wrt.emplace_back(), 10);
  if (!isValid)
    throw UsageError("expected --" + flag +
                     "=FUNCTION, or FUNCTION:0,2 with the positions of its "
                     "arguments, but got '" +
                     value + "'");
  tuff_program *program = nullptr;
  check(add(get(), function.str().c_str(), wrt.data(), wrt.size(), withResults,
            &program));
  handle.reset(program, tuff_program_release);
  derivative = function.str() + "_" + flag;
}

const tuff_program_function &
Program::getFunction(const std::string &name) const {
  const tuff_program_function *function = nullptr;
  check(tuff_program_find_function(get(), name.c_str(), &function));
  return *function;
}

/// Holds the flags that decide which kernels a program has.
static std::shared_ptr<tuff_compile_options> makeOptions() {
  if (!is_contained({"highest", "high", "medium"}, precision.getValue()))
    throw UsageError(
        "expected --matmul-precision=highest, high or medium, but got '" +
        precision + "'");
  tuff_compile_options *options = nullptr;
  check(tuff_compile_options_create(&options));
  std::shared_ptr<tuff_compile_options> owner(options,
                                              tuff_compile_options_release);
  check(tuff_compile_options_set_fuse(options, !noFuse));
  check(tuff_compile_options_set_matmul_precision(options, precision.c_str()));
  return owner;
}

void Program::tune(tuff_device *device, const std::string &path,
                   double budget) {
  if (!(budget >= 0))
    throw UsageError("expected a budget of 0 seconds or more");
  auto show = [](const char *text, void *) {
    errs() << text << "\n";
    return true;
  };
  bool isDone = false;
  check(tuff_program_tune(get(), makeOptions().get(), device, path.c_str(),
                          budget, show, nullptr, &isDone));
  if (!isDone)
    errs() << "The time is up. The same command will go on from here.\n";
  tuning = path;
}

Bytes Program::compile(ArrayRef<std::string> defaultTargets,
                       function_ref<std::string()> describeDevice) const {
  std::shared_ptr<tuff_compile_options> owner = makeOptions();
  tuff_compile_options *options = owner.get();
  for (const std::string &target :
       hasTargetFlag() ? ArrayRef<std::string>(targetFlags) : defaultTargets) {
    std::string resolved = target == "native" ? describeDevice() : target;
    check(tuff_compile_options_add_target(options, resolved.c_str()));
  }
  if (!dumpDir.empty())
    check(tuff_compile_options_set_dump_dir(options, dumpDir.c_str()));
  if (!tuning.empty())
    check(tuff_compile_options_set_tuning(options, tuning.c_str()));
  if (remarks)
    check(tuff_compile_options_set_remark_handler(
        options, [](const char *text, void *) { errs() << text << "\n"; },
        nullptr));

  tuff_bytes *module = nullptr;
  check(tuff_program_compile(get(), options, &module));
  return own(module);
}

} // namespace tuff::tools
