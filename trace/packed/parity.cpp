#include "trace/packed/parity.hpp"

#include <vector>

#include "core/format/packet.hpp"
#include "core/format/record.hpp"
#include "trace/packed/bytes.hpp"

namespace hpctrace::packed {
namespace {

constexpr std::size_t data_stripes = 32;
constexpr std::size_t parity_stripes = 2;
constexpr std::size_t all_stripes = data_stripes + parity_stripes;

// Makes one stripe the XOR of the others in its group.
void derive_stripe(std::string& stripes, std::size_t wanted) {
  const std::size_t size = stripes.size() / all_stripes;
  stripes.replace(wanted * size, size, size, '\0');
  for (std::size_t other = wanted % parity_stripes; other < all_stripes; other += parity_stripes) {
    for (std::size_t at = 0; other != wanted && at < size; ++at)
      stripes[wanted * size + at] = static_cast<char>(stripes[wanted * size + at] ^ stripes[other * size + at]);
  }
}

}  // namespace

std::string with_parity(std::string_view bytes) {
  std::string stripes;
  put_text(stripes, bytes);
  const std::size_t size = (stripes.size() + data_stripes - 1) / data_stripes;
  stripes.resize(size * all_stripes);
  for (std::size_t stripe = data_stripes; stripe < all_stripes; ++stripe) derive_stripe(stripes, stripe);
  std::string stored;
  for (std::size_t stripe = 0; stripe < all_stripes; ++stripe) {
    const std::string_view own = std::string_view(stripes).substr(stripe * size, size);
    const std::uint32_t sum = checksum(own);
    stored.append(reinterpret_cast<const char*>(&sum), sizeof sum).append(own);
  }
  return stored;
}

std::optional<std::string> without_parity(std::string_view stored) {
  const std::size_t step = stored.size() / all_stripes;
  if (step <= sizeof(std::uint32_t)) return std::nullopt;
  std::string stripes;
  std::array<std::vector<std::size_t>, parity_stripes> broken;
  for (std::size_t stripe = 0; stripe < all_stripes; ++stripe) {
    const std::string_view own = stored.substr(stripe * step, step).substr(sizeof(std::uint32_t));
    if (checksum(own) != load<std::uint32_t>(&stored[stripe * step]))
      broken.at(stripe % parity_stripes).push_back(stripe);
    stripes += own;
  }
  for (const std::vector<std::size_t>& group : broken) {
    if (group.size() > 1) return std::nullopt;
    if (!group.empty()) derive_stripe(stripes, group.front());
  }
  return std::string(Cursor(stripes).text());
}

}  // namespace hpctrace::packed
