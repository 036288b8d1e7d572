//===- BuildId.cpp - Tells one build of the compiler from another ---------===//
//
// The linker hashes the library into an ELF note, which is read from memory.
//
//===----------------------------------------------------------------------===//

#include "tuff-c/compiler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <dlfcn.h>
#include <link.h>

using namespace llvm;

static std::string readBuildId() {
  static const char kAnchor = 0;
  Dl_info library;
  if (!dladdr(&kAnchor, &library))
    return "";
  const auto *base = static_cast<const uint8_t *>(library.dli_fbase);
  const auto *header = reinterpret_cast<const ElfW(Ehdr) *>(base);
  ArrayRef segments(
      reinterpret_cast<const ElfW(Phdr) *>(base + header->e_phoff),
      header->e_phnum);
  for (const auto &segment : segments) {
    if (segment.p_type != PT_NOTE)
      continue;
    const uint8_t *next = base + segment.p_vaddr;
    const uint8_t *end = next + segment.p_memsz;
    while (next < end) {
      const auto *note = reinterpret_cast<const ElfW(Nhdr) *>(next);
      next += alignTo(sizeof(*note) + note->n_namesz, segment.p_align);
      if (note->n_type == NT_GNU_BUILD_ID)
        return toHex(ArrayRef(next, note->n_descsz), /*LowerCase=*/true);
      next += alignTo(note->n_descsz, segment.p_align);
    }
  }
  return "";
}

const char *tuff_compiler_build_id(void) {
  static const std::string id = readBuildId();
  return id.c_str();
}
