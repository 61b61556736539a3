// Sums the program's samples by function. It needs no pass, so sums that were stored can be given to it too.
#pragma once

#include "analysis/functions/function_profile.hpp"
#include "analysis/functions/origin_sums.hpp"
#include "analysis/functions/samples.hpp"

namespace hpctrace::analysis {

class FunctionTable {
 public:
  explicit FunctionTable(const Catalog& catalog) : catalog_(catalog) {}

  // One of the program's, which may stand for several.
  void add(const Sample& sample, std::uint64_t count = 1);
  void add_counter(int rank, PathId path, std::string_view counter, std::uint64_t increase);

  // With the other workers, for the root.
  FunctionProfile finish(Workers& workers);

 private:
  struct Function {
    FunctionRow row;
    std::map<SiteId, std::pair<Time, Time>> lines;  // Own and total time.
    std::map<SiteId, Time> callers;
    std::uint64_t last_sample = 0;  // So that recursion counts once.
  };

  Function& function(int rank, SiteId site);
  [[nodiscard]] std::vector<FunctionRow> rows() const;

  const Catalog& catalog_;
  std::unordered_map<SiteId, FunctionId> ids_;
  std::map<int, std::unordered_map<FunctionId, Function>> ranks_;
  std::map<PathId, Time> by_path_;
  OriginSums by_origin_;
  std::uint64_t added_ = 0;
};

// A flame graph of these own times. The first node is the root; there is none if `times` is empty.
std::vector<StackNode> stack_tree(const std::map<PathId, Time>& times, const Catalog& catalog);

}  // namespace hpctrace::analysis
