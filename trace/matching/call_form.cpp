#include "trace/matching/call_form.hpp"

namespace hpctrace::trace {
namespace {

const Field* first_of(const Type& type, std::string_view name, std::string_view other) {
  const Field* field = type.find(name);
  return field != nullptr ? field : type.find(other);
}

CallForm::Kind kind_of(const Type& type) {
  using Kind = CallForm::Kind;
  if (type.is_core()) return Kind::core;
  if (!type.is_mpi()) return Kind::other;
  if (type.stem == "polling") return type.shape == Shape::enter ? Kind::polling : Kind::other;
  if (type.shape != Shape::instant) return type.shape == Shape::enter ? Kind::enter : Kind::exit;
  if (type.name == "request_started") return Kind::started;
  if (type.name == "request_completed") return Kind::completed;
  if (type.name == "failed_polls") return Kind::failed_polls;
  return type.name == "unrecorded" ? Kind::unrecorded : Kind::definition;
}

}  // namespace

CallForm::CallForm(const Type& type)
    : kind(kind_of(type)),
      meaning(kind == Kind::enter || kind == Kind::exit ? mpi::meaning_of(type.stem) : mpi::Meaning{}),
      comm(first_of(type, "comm", "comm_old")),
      window(type.find("win")),
      dest(type.find("dest")),
      source(type.find("source")),
      send_tag(first_of(type, "sendtag", "tag")),
      receive_tag(first_of(type, "recvtag", "tag")),
      root(type.find("root")),
      request(type.find("request")),
      requests(type.find("requests")),
      return_value(type.find("return_value")),
      outcome(type.find("outcome")),
      status_source(type.find("status_source")),
      status_tag(type.find("status_tag")),
      sent_bytes(type.find("sent_bytes")),
      received_bytes(type.find("received_bytes")) {}

}  // namespace hpctrace::trace
