#include "trace/symbols/debug_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <cstdlib>
#include <span>
#include <vector>

#include "core/format/record.hpp"

namespace hpctrace {
namespace {

constexpr Elf64_Word zstd_compression = 2;  // ELFCOMPRESS_ZSTD, which older headers lack.

// Empty unless it is a 64-bit ELF file that has them all.
std::vector<Elf64_Shdr> sections_of(std::string_view file) {
  if (file.size() < sizeof(Elf64_Ehdr) || !file.starts_with(ELFMAG) || file[EI_CLASS] != ELFCLASS64) return {};
  const auto header = load<Elf64_Ehdr>(file.data());
  if (header.e_shoff > file.size() || header.e_shnum > (file.size() - header.e_shoff) / sizeof(Elf64_Shdr)) return {};
  std::vector<Elf64_Shdr> sections;
  for (std::size_t i = 0; i < header.e_shnum; ++i)
    sections.push_back(load<Elf64_Shdr>(file.data() + header.e_shoff + i * sizeof(Elf64_Shdr)));
  return sections;
}

// With its compression header. Empty if the section is not compressed in that way.
std::string_view zstd_content(std::string_view file, const Elf64_Shdr& section) {
  if ((section.sh_flags & SHF_COMPRESSED) == 0 || section.sh_offset > file.size()) return {};
  const std::string_view bytes = file.substr(section.sh_offset, section.sh_size);
  return bytes.size() > sizeof(Elf64_Chdr) && load<Elf64_Chdr>(bytes.data()).ch_type == zstd_compression ? bytes : "";
}

// In pieces, so that a damaged size claims no memory.
bool append_expanded(const Descriptor& copy, std::string_view compressed) {
  const std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream(ZSTD_createDStream(), ZSTD_freeDStream);
  std::string piece(ZSTD_DStreamOutSize(), '\0');
  ZSTD_inBuffer input{compressed.data(), compressed.size(), 0};
  for (;;) {
    ZSTD_outBuffer output{piece.data(), piece.size(), 0};
    const std::size_t left = ZSTD_decompressStream(stream.get(), &output, &input);
    if (ZSTD_isError(left) != 0 || !write_all(copy, {piece.data(), output.pos})) return false;
    if (input.pos == input.size && (left == 0 || output.pos < output.size)) return left == 0;
  }
}

// libdw reads sections that zstd has compressed only from version 0.189, and only if it was built to. This gives a copy
// in memory without such sections; none if the file has none.
Descriptor without_zstd(const char* path) {
  const Mapping mapping(try_open(path, O_RDONLY), Mapping::Access::read);
  const std::string_view bytes = mapping.bytes();
  std::vector<Elf64_Shdr> sections = sections_of(bytes);
  if (std::ranges::all_of(sections, [&](const Elf64_Shdr& section) { return zstd_content(bytes, section).empty(); }))
    return {};
  Descriptor copy(memfd_create("debug", MFD_CLOEXEC));
  if (!copy || !write_all(copy, bytes)) return {};
  for (Elf64_Shdr& section : sections) {
    const std::string_view content = zstd_content(bytes, section);
    const std::size_t start = size_of(copy);
    if (content.empty() || !append_expanded(copy, content.substr(sizeof(Elf64_Chdr)))) continue;
    section.sh_flags &= ~Elf64_Xword{SHF_COMPRESSED};
    section.sh_offset = start;
    section.sh_size = size_of(copy) - start;
    section.sh_addralign = 1;
  }
  const auto table = static_cast<off_t>(load<Elf64_Ehdr>(bytes.data()).e_shoff);
  if (pwrite(copy.get(), sections.data(), sections.size() * sizeof(Elf64_Shdr), table) < 0) return {};
  return copy;
}

template <auto find>
constexpr Dwfl_Callbacks callbacks_with{.find_elf = dwfl_build_id_find_elf,
                                        .find_debuginfo = find,
                                        .section_address = dwfl_offline_section_address,
                                        .debuginfo_path = nullptr};

const Dwfl_Callbacks* callbacks_for(DebugSearch search) {
  // A compute node may not reach the server at all, and libdebuginfod would wait 90 s for each file.
  [[maybe_unused]] static const int once = setenv("DEBUGINFOD_TIMEOUT", "5", 0);
  return search == DebugSearch::everywhere ? &callbacks_with<dwfl_standard_find_debuginfo>
                                           : &callbacks_with<dwfl_build_id_find_debuginfo>;
}

std::string build_id_of(Dwfl_Module* module) {
  const unsigned char* bytes = nullptr;
  GElf_Addr address = 0;
  const int size = std::max(0, dwfl_module_build_id(module, &bytes, &address));
  return fmt::format("{:02x}", fmt::join(std::span(bytes, static_cast<std::size_t>(size)), ""));
}

}  // namespace

DebugFiles::DebugFiles(const std::string& path, std::optional<std::string_view> build_id, DebugSearch search)
    : session_(dwfl_begin(callbacks_for(search)), dwfl_end), expanded_dwarf_(nullptr, dwarf_end) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return;
  Dwfl_Module* module = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  GElf_Addr bias = 0;
  elf_ = dwfl_module_getelf(module, &bias);
  if (elf_ != nullptr && (!build_id || build_id_of(module) == *build_id)) module_ = module;
}

Dwarf* DebugFiles::dwarf() {
  if (dwarf_ || module_ == nullptr) return dwarf_.value_or(nullptr);
  const char* binary = nullptr;
  const char* separate = nullptr;
  const auto ask_names = [&] {
    dwfl_module_info(module_, nullptr, nullptr, nullptr, nullptr, nullptr, &binary, &separate);
  };
  ask_names();
  expanded_ = without_zstd(binary);
  if (!expanded_) {
    Dwarf_Addr bias = 0;
    dwarf_ = dwfl_module_getdwarf(module_, &bias);
    ask_names();
    if (separate != nullptr) expanded_ = without_zstd(separate);
  }
  if (expanded_) {
    expanded_dwarf_.reset(dwarf_begin(expanded_.get(), DWARF_C_READ));
    dwarf_ = expanded_dwarf_.get();
  }
  return dwarf_.value_or(nullptr);
}

}  // namespace hpctrace
