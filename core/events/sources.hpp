// The sources whose events are declared here.
#pragma once

#include "core/events/core.hpp"
#include "core/events/gpu.hpp"
#include "core/events/kokkos.hpp"
#include "core/events/mpi.hpp"
#include "core/events/openmp.hpp"
#include "core/events/sampling.hpp"
#include "core/events/stacks.hpp"
#include "core/events/user.hpp"

namespace hpctrace {

enum class Source : std::uint8_t { core, mpi, openmp, other, sampling };

struct Provider {
  std::string_view name;
  Source source;
  IdRange ids;
  std::span<const Declaration> events;
};

inline constexpr auto providers = std::to_array<Provider>({
    {core::provider, Source::core, core::ids, core::all_events},
    {user::provider, Source::other, user::ids, user::events},
    {omp::provider, Source::openmp, omp::ids, omp::events},
    {pmpi::provider, Source::mpi, pmpi::ids, pmpi::events},
    {sampling::provider, Source::sampling, sampling::ids, sampling::events},
    {stacks::provider, Source::core, stacks::ids, stacks::events},
    {kokkos::provider, Source::other, kokkos::ids, kokkos::events},
    {gpu::provider, Source::other, gpu::ids, gpu::events},
});
using core::fields_of, user::fields_of, omp::fields_of, pmpi::fields_of, sampling::fields_of, stacks::fields_of,
    kokkos::fields_of, gpu::fields_of;

// The struct with an event's fields.
template <const auto& event>
using FieldsOf = decltype(fields_of(std::integral_constant<EventId, event.id>{}));

}  // namespace hpctrace
