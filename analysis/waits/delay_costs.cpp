#include "analysis/waits/delay_costs.hpp"

namespace hpctrace::analysis::waits {
namespace {

Time part_of(Time whole, double fraction) {
  return fraction >= 1 ? whole
                       : std::min(Time(static_cast<Time::rep>(static_cast<double>(whole.count()) * fraction)), whole);
}

}  // namespace

void DelayCosts::settle() {
  charges.clear();
  open_accounts();
  count_awaited();
  for (std::size_t node = 0; node < accounts_.size(); ++node) {
    if (accounts_[node].awaited == 0) ready_.push_back(node);
  }
  payments_ = trace::PackBuffers(workers_.size());
  do {
    while (!ready_.empty()) {
      const std::size_t node = ready_.back();
      ready_.pop_back();
      share_out(node);
    }
  } while (pay_other_homes() || break_cycle());
}

void DelayCosts::open_accounts() {
  accounts_.assign(graph_.nodes().size(), {});
  for (const DelayGraph::Lane& lane : graph_.lanes()) {
    std::map<Time, Cost>& carried = carried_[lane.number];
    const auto due = carried.upper_bound(graph_.window().begin);
    for (const auto& [end, cost] : std::ranges::subrange(due, carried.end())) accounts_.at(find(lane, end)).cost = cost;
    carried.erase(due, carried.end());
    if (!selection_.has_rank(lane.lifeline.thread.rank) || lane.lifeline.is_helper) continue;
    for (const WaitNode& node : lane.nodes) {
      Cost& cost = accounts_[&node - graph_.nodes().data()].cost;
      (node.kind == until_fork ? cost.idling : cost.waiting) += selection_.overlap(node.begin, node.end);
    }
  }
}

void DelayCosts::count_awaited() {
  trace::PackBuffers notices(workers_.size());
  for (const WaitNode& node : graph_.nodes()) {
    for (const Share& share : graph_.shares_of(node)) {
      if (!share.passes_on || share.end <= graph_.window().begin) continue;
      if (const DelayGraph::Lane* lane = graph_.lane(share.thread)) {
        ++accounts_.at(find(*lane, share.end)).awaited;
      } else {
        notices[homes_.of(share.thread)].put(Moment{share.end, share.thread});
      }
    }
  }
  for (trace::PackBuffer& buffer : workers_.all_to_all(std::move(notices))) {
    while (buffer.has_more()) {
      const auto wait = buffer.take<Moment>();
      ++accounts_.at(find(*graph_.lane(wait.thread), wait.time)).awaited;
    }
  }
}

// False if nobody had anything to pay.
bool DelayCosts::pay_other_homes() {
  if (!workers_.any(std::exchange(has_payments_, false))) return false;
  for (trace::PackBuffer& buffer : workers_.all_to_all(std::exchange(payments_, trace::PackBuffers(workers_.size())))) {
    while (buffer.has_more()) pay(buffer.take<Payment>());
  }
  return true;
}

// Waits that end at one instant may wait for each other in a circle, which only wrong clocks can make. They then
// blame each other. False if no wait is left.
bool DelayCosts::break_cycle() {
  const std::vector<WaitNode>& nodes = graph_.nodes();
  Time latest = Time::min();
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (accounts_[node].awaited > 0) latest = std::max(latest, nodes[node].end);
  }
  latest = Time(workers_.max(latest.count()));
  std::vector<Payment> nothing;
  for (std::size_t node = 0; node < nodes.size() && latest != Time::min(); ++node) {
    if (accounts_[node].awaited == 0 || nodes[node].end != latest) continue;
    for (Share& share : graph_.shares_of(nodes[node])) {
      if (share.end == latest && std::exchange(share.passes_on, false)) nothing.push_back({share.thread, latest, {}});
    }
  }
  for (const Payment& payment : nothing) pay(payment);
  return latest != Time::min();
}

void DelayCosts::share_out(std::size_t node) {
  const WaitNode& wait = graph_.nodes()[node];
  const Cost whole = accounts_[node].cost;
  Cost given;
  for (const Share& share : graph_.shares_of(wait)) {
    const Cost so_far{part_of(whole.waiting, share.fraction_so_far), part_of(whole.idling, share.fraction_so_far)};
    const Cost cost{so_far.waiting - given.waiting, so_far.idling - given.idling};
    given = so_far;
    if (share.passes_on) {
      pay({share.thread, share.end, cost});
    } else if (cost.total() > Time{}) {
      charge(wait, share, cost);
    }
  }
  if (keeps_charges && wait.excess > Time{} && whole.total() > Time{}) {
    charges.push_back(
        {{wait.thread, wait.begin, wait.end}, wait.partner, wait.activity, wait.since, wait.excess, whole});
  }
}

void DelayCosts::pay(const Payment& payment) {
  const bool is_in_window = payment.end > graph_.window().begin;
  if (!is_in_window && payment.cost.total() == Time{}) return;
  const DelayGraph::Lane* lane = graph_.lane(payment.thread);
  if (lane == nullptr) {
    payments_[homes_.of(payment.thread)].put(payment);
    has_payments_ = true;
  } else if (is_in_window) {
    const std::size_t node = find(*lane, payment.end);
    accounts_[node].cost += payment.cost;
    if (--accounts_[node].awaited == 0) ready_.push_back(node);
  } else {
    carried_[lane->number][payment.end] += payment.cost;
  }
}

void DelayCosts::charge(const WaitNode& node, const Share& share, Cost cost) {
  Delay& delay = delays_[share.thread.key()][share.activity];
  delay.activity = share.activity;
  delay.costs.at(static_cast<std::size_t>(node.kind)) += cost;
  delay.worst.keep_worse({cost.total(), {share.thread, share.begin, share.end}});
}

std::size_t DelayCosts::find(const DelayGraph::Lane& lane, Time end) const {
  const auto found = std::ranges::lower_bound(lane.nodes, end, std::greater{}, &WaitNode::end);
  return static_cast<std::size_t>(std::to_address(found) - graph_.nodes().data());
}

bool DelayCosts::carries_any() const {
  return !std::ranges::all_of(carried_, [](const auto& costs) { return costs.empty(); });
}

std::vector<Delay> DelayCosts::delays() const {
  std::vector<Delay> all;
  for (const auto& [thread, of_thread] : delays_) {
    for (const auto& [activity, one] : of_thread) all.push_back(one);
  }
  return all;
}

}  // namespace hpctrace::analysis::waits
