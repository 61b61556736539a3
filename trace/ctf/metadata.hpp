// The metadata file of a finished trace: TSDL for every CTF reader, after one comment line of JSON for ours.
// So ctf/ describes itself, and we need no TSDL parser.
#pragma once

#include "core/support/file.hpp"
#include "trace/ctf/layout.hpp"

namespace hpctrace::ctf {

std::string write_metadata(const Contents& contents, const trace::Catalog& catalog);

// Whether the file was written by `write_metadata`, of whichever version.
bool is_our_metadata(const fs::path& path);

// Adds the types, sites and paths to `catalog`. Throws Error if the file is damaged or too new.
Contents read_metadata(const fs::path& path, trace::Catalog& catalog);

}  // namespace hpctrace::ctf
