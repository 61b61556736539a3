// A stretch of the timeline of another worker's thread.
#pragma once

#include "analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

struct Excerpt {
  struct Request {
    ThreadId thread;
    Time latest = Time::min();
    Time earliest = trace::never;
    std::size_t reach = 0;  // How many more pieces, before the earliest time.
  };

  static Excerpt of(const Run& run, const Request& request) {
    Excerpt excerpt;
    const Timeline* timeline = run.find(request.thread);
    if (timeline == nullptr) return excerpt;
    std::size_t left = request.reach;
    for (Rewind piece(run, *timeline, request.latest, Rewind::with_origin); piece->end > run.begin; piece.step()) {
      if (piece->end < request.earliest && left-- == 0) {
        excerpt.reaches_start = false;
        break;
      }
      excerpt.pieces.push_back(*piece);
    }
    return excerpt;
  }

  static auto members(auto& self) { return std::tie(self.pieces, self.reaches_start); }

  std::vector<Piece> pieces;  // The latest first.
  bool reaches_start = true;
};

// Gives the pieces that a Rewind of the timeline itself would, as far as the excerpt has them.
class ExcerptRewind {
 public:
  ExcerptRewind(const Excerpt& excerpt, Time from)
      : excerpt_(excerpt),
        next_(
            std::ranges::partition_point(excerpt.pieces, [from](const Piece& piece) { return piece.begin >= from; })) {
    step();
    piece_.goes_on = piece_.goes_on || piece_.end > from;
    piece_.end = std::min(piece_.end, from);
  }

  [[nodiscard]] const Piece* operator->() const { return &piece_; }
  [[nodiscard]] const Piece& operator*() const { return piece_; }
  [[nodiscard]] bool has_run_out() const { return piece_.end == Time::min() && !excerpt_.reaches_start; }

  void step() { piece_ = next_ != excerpt_.pieces.end() ? *next_++ : Piece{Time::min(), Time::min(), no_thread, {}}; }

 private:
  const Excerpt& excerpt_;
  std::vector<Piece>::const_iterator next_;
  Piece piece_;
};

}  // namespace hpctrace::analysis::waits
