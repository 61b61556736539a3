// Offloading, as the host sees it.
#include "ompt/callbacks.hpp"

namespace hpctrace::omp {
namespace {

void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device, ompt_data_t* /*task*/,
               ompt_data_t* /*target_task*/, ompt_data_t* /*target*/, const void* call_site) noexcept {
  record_end(endpoint, target_enter, target_exit, static_cast<TargetKind>(kind), device, site_at(call_site));
}

void on_data(ompt_scope_endpoint_t endpoint, ompt_data_t* /*target_task*/, ompt_data_t* /*target*/,
             ompt_id_t* /*operation_id*/, ompt_target_data_op_t operation, void* from, int from_device, void* to,
             int to_device, std::size_t bytes, const void* call_site) noexcept {
  record_end(endpoint, target_data_enter, target_data_exit, static_cast<DataOperation>(operation), from_device,
             to_device, address(from), address(to), bytes, site_at(call_site));
}

void on_submit(ompt_scope_endpoint_t endpoint, ompt_data_t* /*target*/, ompt_id_t* /*operation_id*/,
               unsigned teams) noexcept {
  record_end(endpoint, kernel_enter, kernel_exit, teams);
}

void on_initialize(int device, const char* type, ompt_device_t* /*handle*/, ompt_function_lookup_t /*lookup*/,
                   const char* /*documentation*/) noexcept {
  record(device_initialize, device, type != nullptr ? type : "");
}

void on_finalize(int device) noexcept { record(device_finalize, device); }

void on_load(int device, const char* /*file*/, std::int64_t /*offset*/, void* /*file_address*/, std::size_t bytes,
             void* /*host_address*/, void* /*device_address*/, std::uint64_t /*module*/) noexcept {
  record(device_load, device, bytes);
}

}  // namespace

void register_target(Registry& registry) {
  registry.add<ompt_callback_target_emi_t>(ompt_callback_target_emi, "target", on_target);
  registry.add<ompt_callback_target_data_op_emi_t>(ompt_callback_target_data_op_emi, "target_data_op", on_data);
  registry.add<ompt_callback_target_submit_emi_t>(ompt_callback_target_submit_emi, "target_submit", on_submit);
  registry.add<ompt_callback_device_initialize_t>(ompt_callback_device_initialize, "device_initialize", on_initialize);
  registry.add<ompt_callback_device_finalize_t>(ompt_callback_device_finalize, "device_finalize", on_finalize);
  registry.add<ompt_callback_device_load_t>(ompt_callback_device_load, "device_load", on_load);
}

}  // namespace hpctrace::omp
