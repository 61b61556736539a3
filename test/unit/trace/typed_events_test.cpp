#include <gmock/gmock.h>

#include "core/format/record_decoder.hpp"
#include "trace/matching/call_form.hpp"
#include "trace/model/catalog.hpp"

namespace hpctrace::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(TypedEvents, AreReadAsTheyWereRecorded) {
  const std::array<std::uint64_t, 2> requests{11, UINT64_MAX};
  std::array<char, max_record_size> bytes{};
  History history;
  const char* end = encode_record<Layout::compact>(bytes.data(), history, pmpi::failed_polls.id, 0, U64{5}, Duration{7},
                                                   Duration{UINT64_MAX}, Flag{1}, Hex64{3}, I32{-2}, I32{9}, Site{},
                                                   Text("MPI_Test"), List(requests));
  trace::Catalog catalog;
  trace::Event event;
  event.type = &catalog.add_type(pmpi::failed_polls);
  RecordDecoder decoder;
  decoder.start_packet({bytes.data(), end}, {});
  ASSERT_TRUE(decoder.next([&](EventId) { return event.type; }));
  event.values = decoder.values();

  const auto polls = event.as<pmpi::failed_polls>();
  EXPECT_EQ(polls.count, 5);
  EXPECT_EQ(polls.busy, trace::Time(7));
  EXPECT_GT(polls.span, std::chrono::hours(24)) << "a damaged duration must not turn negative";
  EXPECT_EQ(polls.source, -2);
  EXPECT_EQ(polls.tag, 9);
  EXPECT_EQ(polls.function, "MPI_Test");
  ASSERT_EQ(polls.requests.size(), 2);
  EXPECT_EQ(polls.requests[1], UINT64_MAX);
  EXPECT_FALSE(event.get_if<core::world>());
  EXPECT_THROW(std::ignore = event.as<core::world>(), std::logic_error);
}

TEST(TypedEvents, GoByNameWhateverTheirIdAndWhateverFollows) {
  trace::Catalog catalog;
  EXPECT_TRUE(catalog.add_type("900 hpctrace_core:world - world_rank:s32 world_size:s32 more:text").is(core::world));
  EXPECT_FALSE(catalog.add_type("4 hpctrace_blas:world - n:s32").is(core::world));
}

TEST(TypedEvents, AMissingFieldIsRefusedByName) {
  trace::Catalog catalog;
  for (const char* fields : {"world_rank:s32", "world_rank:s32 size:s32", "world_rank:s32 world_size:text"}) {
    EXPECT_THAT([&] { catalog.add_type(std::string("4 hpctrace_core:world - ") + fields); },
                ThrowsMessage<Error>(HasSubstr("hpctrace_core:world lacks the field 'world_size'")));
  }
  const trace::Type& send = catalog.add_type("1 hpctrace_mpi:MPI_Isend_enter - comm:x32 tag:s32");
  EXPECT_THAT([&] { trace::CallForm{send}; }, ThrowsMessage<Error>(HasSubstr("lacks the field 'dest'")));
}

TEST(TypedEvents, LabelsAreStoredAsReleased) {
  EXPECT_STREQ(field_code<pmpi::Outcome>, "e8:done=0,cancelled=1,failed=2");
  EXPECT_THAT(field_code<omp::DataOperation>, HasSubstr(",delete=4,"));
}

TEST(TypedEvents, EveryExitFollowsItsEnter) {
  for (const Provider& provider : providers) {
    for (const Declaration& event : provider.events) {
      const EventType enter = parse_event_type(schema_line(event));
      if (enter.shape != Shape::enter) continue;
      const EventType exit = parse_event_type("0 " + enter.provider + ":" + enter.stem + "_exit -");
      EXPECT_TRUE(exit.is_slice(event)) << event.name;
    }
  }
}

TEST(Meanings, EveryFormOfAFunctionHasThatOfItsBlockingOne) {
  for (const char* name : {"MPI_Scatterv", "MPI_Iscatterv_c", "MPI_Scatterv_init"}) {
    const mpi::Meaning& meaning = mpi::meaning_of(name);
    EXPECT_EQ(meaning.operation, "Scatterv");
    EXPECT_EQ(meaning.pattern, mpi::Pattern::from_root);
    EXPECT_TRUE(meaning.has_counts);
  }
  EXPECT_EQ(mpi::meaning_of("MPI_File_iwrite_at_all").sync, mpi::Sync::file);
  EXPECT_EQ(mpi::meaning_of("MPI_File_write_at").sync, mpi::Sync::none);
  EXPECT_FALSE(mpi::meaning_of("MPI_Ibarrier").only_waits);
}

TEST(Locations, AThreadsNumberIsItsId) {
  EXPECT_TRUE(Location::of(5).is_thread());
  const Location stream = Location::of(Location{Location::Kind::device_stream, 5}.number());
  EXPECT_FALSE(stream.is_thread());
  EXPECT_EQ(stream.id, 5);
}

}  // namespace
}  // namespace hpctrace::test
