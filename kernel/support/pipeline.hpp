// Runs panels on several threads. A row of a panel needs only the same and later rows of the
// panels before it, so each thread follows the one on the previous panel down the rows.
#pragma once

#include <atomic>
#include <chrono>
#include <climits>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "support/assert.hpp"

namespace rm {

// Tells the caller now and then how far the work is. The caller stops it by throwing.
class Monitor {
 public:
  explicit Monitor(std::function<void(double)> report) : report_(std::move(report)) {}
  // Fractions from here on are of the stage that spans from..to of the whole.
  void stage(double from, double to) { from_ = from, to_ = to; }
  void update(double fraction) {
    const auto now = std::chrono::steady_clock::now();
    if (now - reported_ < std::chrono::milliseconds(50)) return;
    reported_ = now;
    report_(from_ + fraction * (to_ - from_));
  }

 private:
  std::function<void(double)> report_;
  std::chrono::steady_clock::time_point reported_ = std::chrono::steady_clock::now();
  double from_ = 0, to_ = 1;
};

// Denormal numbers are slow on some processors, and too small to matter here.
class FlushDenormals {
#ifdef __SSE__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | 0x8040); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

class Pipeline {
 public:
  // One thread's place in the pipeline. Steps are numbered downwards, alike in every panel.
  class Turn {
   public:
    Turn(Pipeline& pipeline, int panel, Monitor* monitor)
        : panel(panel), pipeline_(pipeline), monitor_(monitor) {}
    const int panel;

    void wait_for(int64_t step) const {
      for (int tries = 0;; ++tries) {
        if (pipeline_.stopped_.load(std::memory_order_relaxed)) throw Stopped();
        if (panel == 0 ||
            pipeline_.reached_[panel - 1].step.load(std::memory_order_acquire) <= step)
          break;
        if (tries < 2000)
          std::this_thread::yield();
        else
          std::this_thread::sleep_for(std::chrono::microseconds(100));
      }
      if (monitor_) monitor_->update(pipeline_.work_before_[panel] / pipeline_.work_before_.back());
    }
    void reach(int64_t step) const {
      RM_ASSERT(step < pipeline_.reached_[panel].step);
      pipeline_.reached_[panel].step.store(step, std::memory_order_release);
    }

   private:
    Pipeline& pipeline_;
    Monitor* monitor_;
  };

  template <class Cost>
  Pipeline(int panels, Cost cost) : reached_(panels), work_before_(panels + 1) {
    for (int panel = 0; panel < panels; ++panel)
      work_before_[panel + 1] = work_before_[panel] + cost(panel);
  }

  // Each thread calls make_worker() once, and then worker.fill(turn) for its panels.
  template <class MakeWorker>
  void run(int threads, Monitor& monitor, MakeWorker make_worker) {
    const auto work = [&](Monitor* own_monitor) {
      [[maybe_unused]] const FlushDenormals flush;
      try {
        auto worker = make_worker();
        for (int panel; (panel = next_++) < static_cast<int>(reached_.size());) {
          const Turn turn(*this, panel, own_monitor);
          worker.fill(turn);
          turn.reach(INT64_MIN);
        }
      } catch (const Stopped&) {
      } catch (...) {
        if (!stopped_.exchange(true)) failure_ = std::current_exception();
      }
    };
    std::vector<std::thread> helpers;
    helpers.reserve(threads);
    try {
      while (static_cast<int>(helpers.size()) + 1 < threads) helpers.emplace_back(work, nullptr);
    } catch (const std::system_error&) {
      // Under a limit on threads, the ones that did start do all the work.
    }
    work(&monitor);
    for (std::thread& helper : helpers) helper.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Stopped {};
  struct alignas(64) Progress {
    std::atomic<int64_t> step{INT64_MAX};
  };

  std::vector<Progress> reached_;
  std::vector<double> work_before_;
  std::atomic<int> next_{0};
  std::atomic<bool> stopped_{false};
  std::exception_ptr failure_;
};

}  // namespace rm
