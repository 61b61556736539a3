#include "analysis/functions/stacks.hpp"

#include <algorithm>
#include <set>

#include "core/support/text.hpp"

namespace hpctrace::analysis {
namespace {

// Writing to the page cache, and the formatting before it, take CPU time and never block.
bool is_io_function(std::string_view name) {
  static const std::set<std::string_view> calls{
      "read",   "write",  "pread",  "pwrite", "readv", "writev",   "open",      "openat",   "close",
      "fsync",  "msync",  "fopen",  "fclose", "fread", "fwrite",   "fdatasync", "fflush",   "fputs",
      "fputc",  "putc",   "puts",   "fgets",  "fgetc", "getc",     "getline",   "getdelim", "fprintf",
      "printf", "fscanf", "unlink", "rename", "fseek", "vfprintf", "ftruncate"};
  for (const std::string_view prefix : {"__", "_", "GI_", "__", "_", "libc_", "IO_", "new_", "isoc99_", "isoc23_"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  for (const std::string_view suffix : {"_chk", "_unlocked", "64"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  const auto starts = {"gfortran_st_", "gfortran_transfer_", "std::basic_filebuf", "std::ostream::", "std::istream::"};
  return calls.contains(name) || std::ranges::any_of(starts, [&](const char* one) { return name.starts_with(one); });
}

bool is_clock(std::string_view name) {
  const auto parts = {"vdso", "gettimeofday", "clock_gettime"};
  return std::ranges::any_of(parts, [&](const char* part) { return name.find(part) != std::string_view::npos; });
}

}  // namespace

FunctionId function_of(const SourceLine& site) {
  const std::hash<std::string> hash;
  return 31 * hash(site.function) + hash(site.file);
}

const Stack& Stacks::operator[](PathId path) {
  const auto [entry, is_new] = known_.try_emplace(path);
  if (is_new) entry->second = make(path);
  return entry->second;
}

Stack Stacks::make(PathId path) const {
  const Paths& paths = catalog.paths();
  Stack stack;
  Origin& origin = stack.origin;
  bool is_in_clock = false;
  for (; path != no_path; path = paths[path].caller) {
    const SourceLine& site = catalog.site(paths[path].site);
    if (site.function.ends_with("@plt")) continue;
    if (stack.owner == Owner::system || site.owner == Owner::mpi) stack.owner = site.owner;
    if (site.owner == Owner::program) break;
    if (!site.is_unnamed && site.owner != Owner::tracer) origin.callee = paths[path].site;
    if (is_io_function(site.function)) origin.is_io = 1;
    if (lower_case(site.function).find("_wtime") != std::string::npos) stack.reads_clock = true;
    is_in_clock = is_in_clock || is_clock(site.function);
  }
  // Of the OpenMP runtime's frames, a sample keeps only the innermost.
  if (stack.owner == Owner::openmp && is_in_clock) stack.reads_clock = true;
  stack.in_program = path;
  origin.line = paths[path].site;
  origin.named_caller = named_caller(catalog, path);

  FunctionId last = function_of(catalog.site(origin.line));
  for (std::size_t found = 0; path != no_path && found < origin.callers.size(); path = paths[path].caller) {
    const SourceLine& site = catalog.site(paths[path].site);
    if (site.owner == Owner::program && std::exchange(last, function_of(site)) != function_of(site))
      origin.callers.at(found++) = paths[path].site;
  }
  return stack;
}

SiteId named_caller(const Catalog& catalog, PathId path) {
  const Paths& paths = catalog.paths();
  if (!catalog.site(paths[path].site).is_unnamed) return unknown_site;
  for (; path != no_path; path = paths[path].caller) {
    const SourceLine& site = catalog.site(paths[path].site);
    if (!site.is_unnamed) return site.owner == Owner::program ? paths[path].site : unknown_site;
  }
  return unknown_site;
}

}  // namespace hpctrace::analysis
