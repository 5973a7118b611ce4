#include "fetch/unpack/unpack_all.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <numeric>

#include "base/workers.hpp"

namespace minictk::unpack {
namespace {

struct Task {
    std::size_t artifact = 0;
    Search search;
};

/// "cached", "unpacked", or the size of what was downloaded.
std::string origin_of(const ArchiveFiles& files) {
    if (files.status() == Component::Status::cached) return "cached";
    if (files.status() == Component::Status::kept) return "unpacked";
    const auto size =
        human_size(std::accumulate(files.chunks().begin(), files.chunks().end(), std::uint64_t{0}));
    return files.is_pack() ? size + ", packed" : size;
}

/// Fetching threads take tasks from `waiting_` and put their archives' chunks in `ready_`. Decoding threads
/// take the largest chunk from `ready_`. Only fetching threads ever wait for another process, so decoding
/// always goes on, and the cache locks that this process holds are always released in the end.
class Scheduler {
public:
    Scheduler(Session& session, const std::vector<Artifact>& artifacts, sys::Path scratch, Consumer& consumer)
        : session_(session), artifacts_(artifacts), scratch_(std::move(scratch)), consumer_(consumer) {}

    /// Returns the tasks whose pack failed, to be run again from their next provider.
    std::vector<Task> run(const std::vector<Task>& tasks) {
        waiting_.assign(tasks.begin(), tasks.end());
        std::ranges::stable_sort(waiting_,
                                 [&](const Task& a, const Task& b) { return size_of(a) > size_of(b); });
        unfetched_ = tasks.size();

        // The largest archive takes longest to decode, so it must start first. While it downloads, one extra
        // thread keeps the cores busy by fetching archives that are too small to delay it.
        const auto small = size_of(waiting_.front()) / 16;
        std::vector<std::function<void()>> threads(budget_.jobs, [this] { decode(); });
        threads.insert(threads.end(), std::min(budget_.jobs, 4U), [this] { fetch(std::nullopt); });
        if (budget_.jobs > 1) threads.emplace_back([this, small] { fetch(small); });
        run_together(threads, [this] {
            session_.reporter().abort();
            const std::lock_guard guard(mutex_);
            has_failed_ = true;
            changed_.notify_all();
        });
        return std::exchange(retries_, {});
    }

private:
    struct OpenArchive {
        std::size_t artifact = 0;
        std::optional<ArchiveFiles> files;
        std::atomic<std::size_t> chunks_left = 0;
    };
    struct Chunk {
        std::shared_ptr<OpenArchive> archive;
        std::size_t number = 0;
    };

    [[nodiscard]] std::uint64_t size_of(const Task& task) const { return artifacts_[task.artifact].size; }

    /// Takes the largest waiting task. With `at_most`, takes the smallest task instead, and only if its size
    /// is within that limit.
    std::optional<Task> take_waiting(std::optional<std::uint64_t> at_most) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return has_failed_ || waiting_.empty() || open_ < budget_.open_archives; });
        if (has_failed_ || waiting_.empty() || (at_most && size_of(waiting_.back()) > *at_most))
            return std::nullopt;
        const auto taken = at_most ? waiting_.end() - 1 : waiting_.begin();
        auto task = std::move(*taken);
        waiting_.erase(taken);
        ++open_;
        return task;
    }

    void fetch(std::optional<std::uint64_t> at_most) {
        while (const auto task = take_waiting(at_most)) {
            const auto archive = std::make_shared<OpenArchive>();
            archive->artifact = task->artifact;
            const auto& artifact = artifacts_[task->artifact];
            try {
                archive->files.emplace(session_, artifact, consumer_.filter(task->artifact), task->search,
                                       scratch_ / fmt::format("download-{}", task->artifact), budget_);
            } catch (const Error& error) {
                if (!can_do_without(artifact, error, session_.reporter())) throw;
            }
            const bool is_skipped = !archive->files;
            if (!is_skipped) hand_over(archive);
            const std::lock_guard guard(mutex_);
            if (is_skipped) --open_;
            --unfetched_;
            changed_.notify_all();
        }
    }

    /// Prepares the archive's chunks and queues them one by one, so that each chunk can be decoded while the
    /// next is being fetched. Once the last chunk is queued, the archive may be closed at any moment.
    void hand_over(const std::shared_ptr<OpenArchive>& archive) {
        std::multimap<std::uint64_t, std::size_t, std::greater<>> chunks;
        for (const auto size : archive->files->chunks()) chunks.emplace(size, chunks.size());
        archive->chunks_left = chunks.size();
        for (const auto& [size, number] : chunks) {
            archive->files->prepare(number);
            std::unique_lock lock(mutex_);
            // The queue is limited, because each chunk in it holds a descriptor.
            changed_.wait(
                lock, [&] { return has_failed_ || ready_.size() < 2 * std::size_t{budget_.open_archives}; });
            if (has_failed_) return;
            ready_.emplace(size, Chunk{.archive = archive, .number = number});
            changed_.notify_all();
        }
    }

    std::optional<Chunk> take_ready() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return has_failed_ || !ready_.empty() || unfetched_ == 0; });
        if (has_failed_ || ready_.empty()) return std::nullopt;
        changed_.notify_all();
        return std::move(ready_.extract(ready_.begin()).mapped());
    }

    void decode() {
        while (const auto chunk = take_ready()) {
            auto& archive = *chunk->archive;
            archive.files->read(chunk->number, *consumer_.sink(archive.artifact));
            if (--archive.chunks_left == 0) close(archive);
        }
    }

    void close(OpenArchive& archive) {
        const auto search = archive.files->search_again();
        if (search) {
            consumer_.start_over(archive.artifact);
        } else {
            consumer_.finish(archive.artifact, archive.files->finish(), *archive.files);
            report_finished(artifacts_[archive.artifact], origin_of(*archive.files), session_.reporter());
        }
        archive.files.reset();
        const std::lock_guard guard(mutex_);
        if (search) retries_.push_back({.artifact = archive.artifact, .search = *search});
        --open_;
        changed_.notify_all();
    }

    Session& session_;
    const std::vector<Artifact>& artifacts_;
    sys::Path scratch_;
    Consumer& consumer_;
    Session::Budget budget_ = session_.budget(
        std::ranges::any_of(artifacts_, [](const Artifact& a) { return a.pack.has_value(); }));

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Task> waiting_;
    std::multimap<std::uint64_t, Chunk, std::greater<>> ready_;
    std::size_t unfetched_ = 0;
    std::size_t open_ = 0;
    bool has_failed_ = false;
    std::vector<Task> retries_;
};

}  // namespace

bool can_do_without(const Artifact& artifact, const Error& error, const Reporter& reporter) {
    const bool is_offline = error.cause() == ErrorCause::offline;
    const bool is_absent =
        error.cause() == ErrorCause::not_at_source || error.cause() == ErrorCause::forbidden;
    if (artifact.optional_for.empty() || (!is_offline && !is_absent)) return false;
    reporter.warn(fmt::format("skipping {}, an optional dependency of {}: the {} does not have it",
                              artifact.label(), join_some(artifact.optional_for),
                              is_offline ? "cache" : "source"));
    return true;
}

void report_finished(const Artifact& artifact, std::string_view origin, const Reporter& reporter) {
    reporter.emit({.kind = Event::Kind::finished,
                   .text = fmt::format("{} ({})", artifact.version, origin),
                   .component = artifact.label(),
                   .done = artifact.size,
                   .total = artifact.size});
}

void unpack_all(Session& session, const std::vector<Artifact>& artifacts,
                const std::vector<Provider>& providers, const sys::Path& scratch, Consumer& consumer) {
    std::vector<Task> tasks;
    std::vector<std::string> missing;
    for (const auto& artifact : artifacts) {
        tasks.push_back({.artifact = tasks.size(), .search = {.providers = providers}});
        if (artifact.optional_for.empty() && std::ranges::none_of(providers, [&](const Provider& provider) {
                return provider.may_have(artifact);
            }))
            missing.push_back(fmt::format("{} {}", artifact.label(), artifact.version));
    }
    if (!missing.empty()) throw not_cached("not in the cache: " + join(missing, ", "));
    Scheduler scheduler(session, artifacts, scratch, consumer);
    while (!tasks.empty()) tasks = scheduler.run(tasks);
}

}  // namespace minictk::unpack
