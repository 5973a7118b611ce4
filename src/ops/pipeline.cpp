#include "ops/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <numeric>

#include "model/text.hpp"
#include "model/workers.hpp"

namespace minictk::ops {
namespace {

/// Fetchers take artifacts from `waiting_` and put their parts in `ready_`, where decoders take the heaviest.
/// Only fetchers ever wait for another process, so the cache locks that this one holds are always let go.
class Pipeline {
public:
    Pipeline(Session& session, const std::vector<Artifact>& artifacts, sys::Path scratch, Consumer& consumer)
        : session_(session), artifacts_(artifacts), scratch_(std::move(scratch)), consumer_(consumer) {}

    /// Returns those whose `packed` entry proved damaged.
    std::vector<std::size_t> run(const std::vector<std::size_t>& wanted, bool may_use_packed) {
        may_use_packed_ = may_use_packed;
        require_available(wanted);
        waiting_.assign(wanted.begin(), wanted.end());
        std::stable_sort(waiting_.begin(), waiting_.end(),
                         [&](auto a, auto b) { return artifacts_[a].size > artifacts_[b].size; });
        unfetched_ = wanted.size();

        // The largest archive takes longest to decode, so it must start first. Until it has arrived, one more
        // fetcher keeps the cores busy with archives too small to hold it up.
        const auto small = artifacts_[waiting_.front()].size / 16;
        std::vector<std::function<void()>> tasks(budget_.jobs, [this] { decode(); });
        tasks.insert(tasks.end(), std::min(budget_.jobs, 4U), [this] { fetch(std::nullopt); });
        if (budget_.jobs > 1) tasks.emplace_back([this, small] { fetch(small); });
        run_together(tasks, [this] {
            session_.reporter().abort();
            const std::lock_guard guard(mutex_);
            has_failed_ = true;
            changed_.notify_all();
        });
        return std::exchange(damaged_, {});
    }

private:
    struct Job {
        std::size_t artifact = 0;
        std::unique_ptr<Supply> supply;
        std::atomic<std::size_t> parts_left = 0;
        std::atomic<bool> is_damaged = false;
    };
    struct Part {
        std::shared_ptr<Job> job;
        std::size_t number = 0;
    };

    void require_available(const std::vector<std::size_t>& wanted) {
        const auto* cache = session_.cache();
        const bool takes_packed = may_use_packed_ && session_.settings().cache_form == CacheForm::packed;
        std::vector<std::string> missing;
        for (const auto position : wanted) {
            const auto& artifact = artifacts_[position];
            if (session_.fetcher().can_fetch(artifact.release.product)) continue;
            if (cache != nullptr && (cache->has_original(artifact.sha256) ||
                                     (takes_packed && cache->has_packed(artifact.sha256))))
                continue;
            missing.push_back(fmt::format("{} {}", artifact.name, artifact.version));
        }
        if (!missing.empty())
            throw Error(ErrorKind::fetch, "not in the cache: " + join(missing, ", "),
                        "run once without --offline");
    }

    /// The largest that waits or, with `at_most`, the smallest if it is no larger.
    std::optional<std::size_t> take_waiting(std::optional<std::uint64_t> at_most) {
        const std::lock_guard guard(mutex_);
        if (has_failed_ || waiting_.empty() || (at_most && artifacts_[waiting_.back()].size > *at_most))
            return std::nullopt;
        const auto taken = at_most ? waiting_.end() - 1 : waiting_.begin();
        const auto position = *taken;
        waiting_.erase(taken);
        return position;
    }

    void fetch(std::optional<std::uint64_t> at_most) {
        while (const auto position = take_waiting(at_most)) {
            const auto& artifact = artifacts_[*position];
            const auto job = std::make_shared<Job>();
            job->artifact = *position;
            job->supply = std::make_unique<Supply>(
                session_, artifact,
                Supply::Options{scratch_ / fmt::format("download-{}", *position), budget_, may_use_packed_});
            const auto parts = job->parts_left = job->supply->parts();

            const std::lock_guard guard(mutex_);
            for (std::size_t number = 0; number < parts; ++number)
                ready_.emplace(artifact.size / parts, Part{job, number});
            --unfetched_;
            changed_.notify_all();
        }
    }

    std::optional<Part> take_ready() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return has_failed_ || !ready_.empty() || unfetched_ == 0; });
        if (has_failed_ || ready_.empty()) return std::nullopt;
        return std::move(ready_.extract(ready_.begin()).mapped());
    }

    void decode() {
        while (const auto part = take_ready()) {
            auto& job = *part->job;
            const auto& artifact = artifacts_[job.artifact];
            try {
                job.supply->read(part->number, *consumer_.sink(job.artifact));
            } catch (const Error& error) {
                if (!job.supply->is_packed() || error.kind() != ErrorKind::check) throw;
                if (!job.is_damaged.exchange(true))
                    session_.cache()->drop_packed(artifact.sha256, error.what());
            }
            if (--job.parts_left == 0) finish(job);
        }
    }

    void finish(Job& job) {
        if (job.is_damaged) {
            const std::lock_guard guard(mutex_);
            damaged_.push_back(job.artifact);
            return;
        }
        const auto& artifact = artifacts_[job.artifact];
        consumer_.finish(job.artifact, job.supply->finish(), *job.supply);
        const bool is_cached = job.supply->status() == Component::Status::cached;
        job.supply.reset();
        session_.reporter().emit(
            {Event::Kind::finished,
             fmt::format("{} ({})", artifact.version, is_cached ? "cached" : human_size(artifact.size)),
             artifact.name, artifact.size, artifact.size});
    }

    Session& session_;
    const std::vector<Artifact>& artifacts_;
    sys::Path scratch_;
    Consumer& consumer_;
    Session::Budget budget_ = session_.budget();
    bool may_use_packed_ = true;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::size_t> waiting_;
    std::multimap<std::uint64_t, Part, std::greater<>> ready_;
    std::size_t unfetched_ = 0;
    bool has_failed_ = false;
    std::vector<std::size_t> damaged_;
};

}  // namespace

void unpack_all(Session& session, const std::vector<Artifact>& artifacts, const sys::Path& scratch,
                Consumer& consumer, bool may_use_packed) {
    if (artifacts.empty()) return;
    std::vector<std::size_t> all(artifacts.size());
    std::iota(all.begin(), all.end(), std::size_t{0});
    Pipeline pipeline(session, artifacts, scratch, consumer);
    if (const auto damaged = pipeline.run(all, may_use_packed); !damaged.empty())
        pipeline.run(damaged, false);
}

}  // namespace minictk::ops
