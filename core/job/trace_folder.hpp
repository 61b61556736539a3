// The folder of one trace, and how a job makes it its own.
//
//   ctf/            the finished trace; it appears whole, by rename
//   hpctrace.xml    its Trace Compass analysis
//   raw/owner       who claimed the folder: `hpctrace run`, which keeps the file locked, or the job itself
//   raw/job         the one job that may write here
//   raw/finisher    the node on which the trace is to be finished
//   raw/call        changes when someone wants to hear from all nodes
//   raw/relay       a relay is writing here
//   raw/keep        the user wants raw/ kept after finishing
//   raw/untraced    why a process of `hpctrace run` could not be recorded
//   raw/NODE/       what one node's collector stored
#pragma once

#include <string>
#include <vector>

#include "core/job/shm_folder.hpp"
#include "core/support/file.hpp"

namespace hpctrace {

class TraceFolder;

class NodeFolder {
 public:
  explicit NodeFolder(fs::path path) : path_(std::move(path)) {}

  // A job can have several collectors on one host.
  static std::string name_for(const std::string& host, int number) {
    return number == 1 ? host : host + "+" + std::to_string(number);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] TraceFolder trace() const;
  // Holds the path of the node's shm folder.
  [[nodiscard]] fs::path shm_link() const { return path_ / "spool"; }
  // What the collector has to tell about the trace, a line each.
  [[nodiscard]] fs::path notes() const { return path_ / "notes"; }
  // Disk space set aside. It becomes the seal.
  [[nodiscard]] fs::path reserve() const { return path_ / "reserve"; }
  // Exists once the collector has stored all there was.
  [[nodiscard]] fs::path seal() const { return path_ / "sealed"; }
  [[nodiscard]] bool is_sealed() const { return fs::exists(seal()); }
  // The packets that were still in the rings when the collector last looked.
  [[nodiscard]] fs::path checkpoint() const { return path_ / "checkpoint"; }
  // The last call that the collector has answered.
  [[nodiscard]] fs::path checkpoint_reply() const { return path_ / "answer"; }
  // Its connection to the relay ended without a seal, so calls no longer reach it.
  [[nodiscard]] fs::path disconnect_mark() const { return path_ / "parted"; }
  // What MPI told its ranks, where the launcher gave the job no name; see world.hpp.
  [[nodiscard]] fs::path world() const { return path_ / "world"; }
  // Another node has found that this one could belong to either of two jobs.
  [[nodiscard]] fs::path ambiguity_mark() const { return path_ / "ambiguous"; }
  // Its trace is to be finished in that store.
  [[nodiscard]] fs::path packed_mark() const { return path_ / "packed"; }
  [[nodiscard]] fs::path summary_mark() const { return path_ / "summary"; }
  // Makes an empty file whose name stands for the job, so that data copied in from another run is noticed.
  void mark_job(std::string_view job) const;
  static constexpr std::string_view job_prefix = "job-";
  // The shm folder, if this is that node and it is still there.
  [[nodiscard]] std::optional<ShmFolder> shm() const;

  // Prefixes of the places that hold packets.
  static constexpr std::string_view lttng_prefix = "lttng-";
  static constexpr std::string_view fallback_prefix = "packets-";
  static constexpr std::string_view backlog_prefix = "backlog-";

 private:
  fs::path path_;
};

class TraceFolder {
 public:
  explicit TraceFolder(fs::path path) : path_(std::move(path)) {}

  // The folder asked for, then the same with -2, -3 and so on.
  static TraceFolder candidate(const std::optional<fs::path>& wanted, int number);

  // Of the traces that lie directly in `parent`, the one whose job ran last.
  static std::optional<TraceFolder> newest_in(const fs::path& parent);
  // The folders beside this one that have its name but for the numbers at the end, with itself, in their order.
  [[nodiscard]] std::vector<TraceFolder> namesakes() const;
  // The newest trace among those, unless that is this one.
  [[nodiscard]] std::optional<TraceFolder> newer() const;

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] fs::path ctf() const { return path_ / "ctf"; }
  [[nodiscard]] fs::path packed() const { return path_ / "packed"; }
  [[nodiscard]] fs::path summary() const { return path_ / "summary"; }
  // Whether a trace has been finished here, in any store.
  [[nodiscard]] bool has_result() const;
  [[nodiscard]] fs::path raw() const { return path_ / "raw"; }
  [[nodiscard]] fs::path owner() const { return raw() / "owner"; }
  [[nodiscard]] fs::path checkpoint_request() const { return raw() / "call"; }
  [[nodiscard]] fs::path relay_mark() const { return raw() / "relay"; }
  [[nodiscard]] fs::path keep_mark() const { return raw() / "keep"; }
  [[nodiscard]] fs::path untraced_note() const { return raw() / "untraced"; }
  [[nodiscard]] fs::path analysis_xml() const { return path_ / "hpctrace.xml"; }
  [[nodiscard]] NodeFolder node(const std::string& host) const { return NodeFolder(raw() / host); }
  [[nodiscard]] std::vector<NodeFolder> nodes() const;

  // The name of the one job that may write here.
  [[nodiscard]] std::string job() const;

  // These return false if the folder is another's, and throw Error if it cannot be written.
  // The first is for `hpctrace run`, which will also finish the trace.
  [[nodiscard]] bool claim(const std::string& owner_id) const;
  [[nodiscard]] bool claim_job(const std::string& job) const;
  [[nodiscard]] bool claim_node(const std::string& owner_id, const std::string& job, const std::string& host) const;

  // Of all the nodes that ask, one is told yes.
  [[nodiscard]] bool claim_finishing(const std::string& host) const;
  void release_finishing() const;

 private:
  [[nodiscard]] bool claim_for(const std::string& owner_id) const;

  fs::path path_;
};

}  // namespace hpctrace
