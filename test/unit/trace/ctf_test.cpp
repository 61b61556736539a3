// A finished trace gives back what was written to it.
#include "test/support/matchers.hpp"
#include "test/support/sandbox.hpp"
#include "trace/ctf/finished_trace.hpp"
#include "trace/ctf/metadata.hpp"
#include "trace/ctf/stream_writer.hpp"

namespace hpctrace::test {
namespace {

using Texts = std::vector<std::string>;

class Ctf : public testing::Test, public trace::EventSink {
 protected:
  // Each text becomes the key of one event, whose value is empty.
  trace::Integrity write_and_read(const Texts& keys) {
    ctf::StreamWriter writer(sandbox.path() / ctf::stream_file_name(0), contents.widths);
    for (const std::string& key : keys) {
      const std::array<std::string_view, 2> variables{key, ""};
      trace::Event event;
      event.type = &catalog.add_type(user::metadata);
      event.values.variables = variables.data();
      writer.add(event);
    }
    writer.finish();
    writer.describe(0, contents);
    write_file(sandbox.path() / "metadata", ctf::write_metadata(contents, catalog));
    return ctf::FinishedTrace(sandbox.path()).read(*this);
  }
  void add(const trace::Event& event) override { read.emplace_back(event.as<user::metadata>().key); }

  Sandbox sandbox;
  trace::Catalog catalog;
  ctf::Contents contents;
  Texts read;
};

TEST_F(Ctf, TextsKeepTheirBytes) {
  const Texts keys{"plain", "größe", "gr\xf6\xdf", "gr\xe4\xdf", "", "é\n\"*/\\", "long, and only at its end: é",
                   "größe"};
  EXPECT_THAT(write_and_read(keys).flaws(), IsEmpty());
  EXPECT_EQ(read, keys);
  EXPECT_EQ(contents.format(), 3);
}

TEST_F(Ctf, WhatWasRunAndWhatWentUnseenAreKept) {
  trace::Integrity& written = contents.integrity;
  written.origin = 1'700'000'000'000'000'123;
  written.properties["OMP_NUM_THREADS"] = {{"2", 0}, {"4", 1}};
  written.unseen[Runtime::openmp]["it is linked statically"] = {0, 3};
  written.statuses[3] = 11;
  const trace::Integrity found = write_and_read({"plain"});
  EXPECT_EQ(found.origin, written.origin);
  EXPECT_EQ(found.properties, written.properties);
  EXPECT_EQ(found.unseen, written.unseen);
  EXPECT_EQ(found.statuses, written.statuses);
  EXPECT_EQ(contents.format(), 2);
}

}  // namespace
}  // namespace hpctrace::test
