#include "collector/summary/definition_log.hpp"

#include "collector/summary/archive.hpp"

namespace hpctrace::summary {

void DefinitionLog::add(const Form& form, Ticks time, Values values) {
  constexpr std::size_t block = std::size_t{16} << 10;
  if (is_full() && !form.is(core::schema, core::process_end, core::finalized)) return;
  const std::string record = archived(form.id, time, std::span(values.scalars, form.scalar_count),
                                      std::span(values.variables, form.variable_count));
  size_ += record.size();
  latest_ += record;
  if (latest_.size() < block) return;
  compressed_.push_back(compress(latest_, 1));
  latest_.clear();
}

void DefinitionLog::for_each(const Visit& visit) const {
  const auto read = [&](std::string_view records) {
    std::vector<std::uint64_t> scalars;
    std::vector<std::string_view> variables;
    for (ArchiveReader reader(records); !reader.at_end(); scalars.clear(), variables.clear()) {
      EventId id = 0;
      Ticks time{};
      reader.get(id, time, scalars, variables);
      scalars.resize(max_scalar_fields);
      variables.resize(max_variable_fields);
      visit(id, time, {scalars.data(), variables.data()});
    }
  };
  for (const std::string& block : compressed_) read(decompress(block));
  read(latest_);
}

}  // namespace hpctrace::summary
