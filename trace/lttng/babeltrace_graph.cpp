#include "trace/lttng/babeltrace_graph.hpp"

#include <memory>
#include <span>

namespace hpctrace::direct {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(const T*)>;

void check(int status) {
  if (status == 0) return;
  const Owned<const bt_error> error(bt_current_thread_take_error(), bt_error_release);
  const bool has_cause = error && bt_error_get_cause_count(error.get()) > 0;
  throw Error(
      std::string("libbabeltrace2 cannot read the LTTng trace: ") +
      (has_cause ? bt_error_cause_get_message(bt_error_borrow_cause_by_index(error.get(), 0)) : "no reason given") +
      ". If the session still runs, 'lttng stop' it first.");
}

Owned<const bt_plugin> find_plugin(const char* name) {
  const bt_plugin* plugin = nullptr;
  if (bt_plugin_find(name, BT_FALSE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin) != BT_PLUGIN_FIND_STATUS_OK) {
    throw Error(std::string("libbabeltrace2 lacks its plug-in '") + name + "'. Install babeltrace2.");
  }
  return {plugin, bt_plugin_put_ref};
}

struct Visitor {
  const std::function<void(const bt_message*)>& visit;
  std::exception_ptr failure;
};

bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator* iterator, void* state) {
  bt_message_array_const messages = nullptr;
  std::uint64_t count = 0;
  const auto status = bt_message_iterator_next(iterator, &messages, &count);
  if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END) return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
  if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK) return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_ERROR;
  Visitor& visitor = *static_cast<Visitor*>(state);
  for (const bt_message* message : std::span(messages, count)) {
    try {
      if (!visitor.failure) visitor.visit(message);
    } catch (...) {
      visitor.failure = std::current_exception();  // It must not pass through C.
    }
    bt_message_put_ref(message);
  }
  return visitor.failure ? BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END
                         : BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK;
}

}  // namespace

void read_messages(const std::vector<fs::path>& folders, const std::function<void(const bt_message*)>& visit) {
  const auto ctf = find_plugin("ctf");
  const auto utilities = find_plugin("utils");
  // CTF 2, which LTTng writes from 2.15, needs version 1 of the message protocol, and so babeltrace2 2.1.
  const Owned<bt_graph> graph(bt_graph_create(bt_get_maximal_mip_version()), bt_graph_put_ref);

  const bt_component_filter* muxer = nullptr;
  check(bt_graph_add_filter_component(graph.get(),
                                      bt_plugin_borrow_filter_component_class_by_name_const(utilities.get(), "muxer"),
                                      "muxer", nullptr, BT_LOGGING_LEVEL_NONE, &muxer));
  std::uint64_t connected = 0;
  for (const fs::path& folder : folders) {
    const Owned<bt_value> parameters(bt_value_map_create(), bt_value_put_ref);
    bt_value* inputs = nullptr;
    check(bt_value_map_insert_empty_array_entry(parameters.get(), "inputs", &inputs));
    check(bt_value_array_append_string_element(inputs, folder.c_str()));
    const bt_component_source* source = nullptr;
    check(bt_graph_add_source_component(graph.get(),
                                        bt_plugin_borrow_source_component_class_by_name_const(ctf.get(), "fs"),
                                        folder.c_str(), parameters.get(), BT_LOGGING_LEVEL_NONE, &source));
    for (std::uint64_t port = 0; port < bt_component_source_get_output_port_count(source); ++port) {
      check(bt_graph_connect_ports(graph.get(), bt_component_source_borrow_output_port_by_index_const(source, port),
                                   bt_component_filter_borrow_input_port_by_index_const(muxer, connected++), nullptr));
    }
  }

  Visitor visitor{visit, nullptr};
  const bt_component_sink* sink = nullptr;
  check(bt_graph_add_simple_sink_component(graph.get(), "sink", nullptr, consume, nullptr, &visitor, &sink));
  check(bt_graph_connect_ports(graph.get(), bt_component_filter_borrow_output_port_by_index_const(muxer, 0),
                               bt_component_sink_borrow_input_port_by_index_const(sink, 0), nullptr));
  check(bt_graph_run(graph.get()));
  if (visitor.failure) std::rethrow_exception(visitor.failure);
}

}  // namespace hpctrace::direct
