#include "acquire/download.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "acquire/partial.hpp"
#include "model/workers.hpp"

namespace minictk::acquire {
namespace {

using Result = net::Reply::Result;

class Download {
public:
    Download(Fetcher& fetcher, const Artifact& artifact, const sys::Path& path, bool in_parallel)
        : fetcher_(fetcher),
          artifact_(artifact),
          partial_(path, artifact.sha256, artifact.size),
          in_parallel_(in_parallel),
          furthest_(partial_.received()) {}

    archive::VerifiedArchive run() {
        const auto failure = fetcher_.fetch(artifact_.release.product, artifact_.path, artifact_.name,
                                            [this](const net::Url& url) { return attempt(url); });
        if (failure) throw Error(failure->error);
        return std::move(archive_.value());
    }

private:
    Attempt attempt(const net::Url& url) {
        const auto before = partial_.received();
        auto reply = get_missing(url);
        if (reply.result == Result::range_refused) {
            fetcher_.reporter().detail(fmt::format("{}: {}; starting again", artifact_.name, reply.problem));
            in_parallel_ = false;
            partial_.clear();
            reply = get_missing(url);
        }
        const auto after = partial_.received();
        // Measured against the best so far, so that a server that always fails halfway is given up in the
        // end.
        const bool made_progress = after > furthest_;
        furthest_ = std::max(furthest_, after);

        if (reply.result == Result::wrong_size && after != before) partial_.clear();
        if (reply.result == Result::complete) {
            Digest actual;
            archive_ = partial_.finish(fetcher_.reporter(), actual);
            if (!archive_) {
                reply.result = Result::wrong_hash;
                reply.problem = fmt::format("SHA-256 mismatch: expected {}, got {}", artifact_.sha256.hex(),
                                            actual.hex());
                if (!std::exchange(has_failed_hash_, true)) furthest_ = 0;
            }
        }
        return {reply, made_progress};
    }

    /// One request for each gap. The worst reply stands for all.
    net::Reply get_missing(const net::Url& url) {
        auto ranges = partial_.missing();
        if (ranges.size() > 1 && (!in_parallel_ || url.is_local()))
            ranges = {{ranges.front().begin, artifact_.size}};
        std::vector<net::Reply> replies(ranges.size());
        run_numbered(ranges.size(), static_cast<unsigned>(ranges.size()),
                     [&](std::size_t i) { replies[i] = get(url, ranges[i]); });

        // A server that limits connections may refuse some while it serves others; those are worth asking
        // again.
        const bool some_completed = std::any_of(replies.begin(), replies.end(),
                                                [](const auto& r) { return r.result == Result::complete; });
        net::Reply worst;
        for (auto& reply : replies) {
            if (some_completed && reply.result == Result::refused) reply.result = Result::dropped;
            if (reply.result > worst.result || (worst.result == Result::complete && worst.final_url.empty()))
                worst = reply;
        }
        return worst;
    }

    net::Reply get(const net::Url& url, net::Range range) {
        const auto& reporter = fetcher_.reporter();
        const auto report = [&] {
            reporter.emit(
                {Event::Kind::downloading, {}, artifact_.name, partial_.received(), artifact_.size});
        };
        net::Transfer transfer{url, artifact_.size, true};
        if (range.end - range.begin != artifact_.size) transfer.range = range;
        transfer.take = [&, offset = range.begin](std::string_view bytes) mutable {
            reporter.check();
            partial_.write(offset, bytes);
            offset += bytes.size();
            report();
        };
        report();
        return fetcher_.client().get(transfer);
    }

    Fetcher& fetcher_;
    const Artifact& artifact_;
    PartialFile partial_;
    bool in_parallel_;
    std::uint64_t furthest_;
    bool has_failed_hash_ = false;
    std::optional<archive::VerifiedArchive> archive_;
};

}  // namespace

archive::VerifiedArchive download(Fetcher& fetcher, const Artifact& artifact, const sys::Path& path,
                                  bool in_parallel) {
    return Download(fetcher, artifact, path, in_parallel).run();
}

}  // namespace minictk::acquire
