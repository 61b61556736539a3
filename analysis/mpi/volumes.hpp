// How much data moved, and between whom.
#pragma once

#include "analysis/model/selection.hpp"
#include "trace/matching/call_form.hpp"
#include "trace/matching/operation.hpp"

namespace hpctrace::analysis {

struct Volumes {
  struct Amount {
    std::uint64_t count = 0;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
  };
  struct Collective : Amount {
    std::uint64_t matched = 0;  // Those in which every member's part was found.
  };
  using RankPair = std::pair<int, int>;

  std::map<RankPair, Amount> messages;
  std::map<RankPair, Amount> unreceived;  // Sends without a known receive.
  // Entry n counts the messages whose size needs n bits.
  std::array<std::uint64_t, 65> sizes{};
  std::uint64_t clock_violations = 0;
  std::map<std::pair<std::uint32_t, std::string>, Collective> collectives;  // By communicator and operation.
  std::map<std::uint32_t, Amount> messages_by_communicator;
  std::map<RankPair, Amount> one_sided;  // By origin and target.
  std::map<std::string, Amount> files;

  static auto members(auto& self) {
    return std::tie(self.messages, self.sizes, self.clock_violations, self.collectives, self.messages_by_communicator,
                    self.one_sided, self.files, self.unreceived);
  }
  // Adds another worker's. `ids` gives our number for each of its communicators.
  void include(const Volumes& part, std::span<const std::uint32_t> ids);
};

// Messages and collectives.
class MatchedVolumes final : public TrafficListener {
 public:
  explicit MatchedVolumes(Volumes& volumes, Selection selection = {})
      : volumes_(volumes), selection_(std::move(selection)) {}

  void on_message(const Operation& send, const Operation& receive, bool is_ordered) override;
  void on_unreceived(const Operation& send) override;
  void on_collective(std::span<const OperationPtr> parts) override;
  void on_operation(const Operation& operation) override;

 private:
  [[nodiscard]] bool is_selected(const Operation& operation) const {
    return selection_.has_rank(operation.rank) && selection_.has_time(operation.posted.enter);
  }

  Volumes& volumes_;
  Selection selection_;
};

// One-sided calls and file accesses, which have no other end.
class AccessVolumes final : public trace::EventSink {
 public:
  AccessVolumes(Volumes& volumes, const Communicators& communicators, Selection selection = {})
      : volumes_(volumes), communicators_(communicators), selection_(std::move(selection)) {}

  static bool takes(const trace::Type& type) { return Form(type).matters; }
  void add(const Event& event) override {
    if (const Form& form = forms_[*event.type]; form.matters) [[unlikely]]
      add(event, form);
  }

 private:
  struct Form : CallForm {
    explicit Form(const trace::Type& type);
    bool matters;
  };

  void add(const Event& event, const CallForm& form);

  Volumes& volumes_;
  const Communicators& communicators_;
  Selection selection_;
  trace::PerType<Form> forms_;
  std::map<std::pair<int, std::uint64_t>, std::string> file_names_;
  // What each thread's open call adds to: a target rank, or a file.
  ByThread<std::pair<int, std::uint64_t>> subjects_;
};

}  // namespace hpctrace::analysis
