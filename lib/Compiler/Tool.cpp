//===- Tool.cpp - What every command does ---------------------------------===//
//
// Turns exceptions, LLVM's fatal errors and the signals of failed writes into
// messages and exit statuses.
//
//===----------------------------------------------------------------------===//

#include "tuff/Compiler/Tool.h"

#include "tuff/Compiler/Source.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <cstdlib>
#include <new>
#include <vector>

using namespace llvm;

namespace tuff {
namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

StringRef toolName;

void printError(const Twine &message) {
  outs().flush();
  errs() << toolName << ": error: " << message << "\n";
}

[[noreturn]] void exitWithError(const char *message) {
  printError(message);
  sys::RunInterruptHandlers();
  std::_Exit(kFailure);
}

void installHandlers(StringRef program) {
  sys::PrintStackTraceOnErrorSignal(program);
  // The validation layer raises this on an error; LLVM's handler would carry
  // on.
  std::signal(SIGTRAP, SIG_DFL);
  // With these ignored, the write that caused them fails and is reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  install_fatal_error_handler(
      [](void *, const char *reason, bool) { exitWithError(reason); });
  // An exception would end a worker thread, and mimalloc throws none.
  std::set_new_handler([] { exitWithError("out of memory"); });
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { exitWithError("out of memory"); });
}

/// llvm::cl replaces a word `@path` with the text of that file. Joining it to
/// its option makes `--input @x.npy` mean `--input=@x.npy`.
std::vector<std::string> joinFileValues(ArrayRef<char *> arguments) {
  std::vector<std::string> words = {arguments.front()};
  for (StringRef word : arguments.drop_front()) {
    StringRef previous = words.back();
    if (!word.starts_with("@"))
      words.push_back(word.str());
    else if (previous.starts_with("-") && !previous.contains('='))
      words.back() += "=" + word.str();
    else
      throw UsageError("'" + word + "' does not follow an option");
  }
  return words;
}

bool parseOptions(ArrayRef<char *> arguments, StringRef overview) {
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << toolName << " " TUFF_VERSION " (MLIR " LLVM_VERSION_STRING ")\n";
  });
  // Options keep references to their words.
  static const std::vector<std::string> words = joinFileValues(arguments);
  std::vector<const char *> pointers;
  pointers.reserve(words.size());
  for (const std::string &word : words)
    pointers.push_back(word.c_str());
  return cl::ParseCommandLineOptions(static_cast<int>(pointers.size()),
                                     pointers.data(), overview, &errs());
}

int runBody(ArrayRef<char *> arguments, StringRef overview,
            function_ref<void()> body) {
  try {
    if (!parseOptions(arguments, overview))
      return kBadUsage;
    body();
    return 0;
  } catch (const UsageError &error) {
    printError(Twine(error.what()) + "; try '" + toolName + " --help'");
    return kBadUsage;
  } catch (const ReportedError &) {
    return kFailure;
  } catch (const std::bad_alloc &) {
    printError("out of memory");
  } catch (const std::exception &error) {
    printError(error.what());
  }
  return kFailure;
}

} // namespace

int runTool(int argc, char **argv, StringRef overview,
            function_ref<void()> body) {
  toolName = sys::path::filename(argv[0]);
  installHandlers(argv[0]);
  int status = runBody({argv, static_cast<size_t>(argc)}, overview, body);

  outs().flush();
  if (std::error_code code = outs().error()) {
    outs().clear_error();
    printError("cannot write to standard output: " + code.message());
    status = std::max(status, kFailure);
  }
  errs().clear_error();
  return status;
}

std::unique_ptr<MemoryBuffer> readInputFile(StringRef path, SizeLimits limits) {
  Expected<std::unique_ptr<MemoryBuffer>> buffer =
      path == "-" ? readStandardInput(limits) : readFile(path, limits);
  if (!buffer)
    throw ToolError("cannot read '" + path +
                    "': " + toString(buffer.takeError()));
  return std::move(*buffer);
}

std::unique_ptr<MemoryBuffer> readProgramFile(StringRef path) {
  return readInputFile(path,
                       path.ends_with(".mlir") ? kSourceLimits : SizeLimits());
}

} // namespace tuff
