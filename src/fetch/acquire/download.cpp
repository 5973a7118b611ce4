#include "fetch/acquire/download.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/text/text.hpp"
#include "base/workers.hpp"
#include "fetch/acquire/partial.hpp"
#include "model/formats/pack_index.hpp"

namespace minictk::acquire {
namespace {

using Result = net::Reply::Result;

class Download {
public:
    Download(Fetcher& fetcher, const RemoteFile& file, const sys::Path& path, bool in_parallel)
        : fetcher_(fetcher),
          file_(file),
          partial_(path, file.checksum.sha256, file.checksum.size),
          in_parallel_(in_parallel),
          furthest_(partial_.received()) {}

    archive::VerifiedArchive run() {
        const auto failure = fetcher_.fetch(file_.product, file_.path, file_.what,
                                            [this](const net::Url& url) { return attempt(url); });
        if (failure) throw Error(*failure);
        return std::move(archive_.value());
    }

private:
    Attempt attempt(const net::Url& url) {
        const auto started = std::chrono::steady_clock::now();
        const auto before = partial_.received();
        auto ranges = partial_.missing();
        if (ranges.size() > 1 && (!in_parallel_ || url.is_local()))
            ranges = {{.begin = ranges.front().begin, .end = file_.checksum.size}};
        auto reply = get_all(url, ranges);
        const bool asked_for_part = !ranges.empty() && !is_whole(ranges.front());
        if (reply.result == Result::range_refused || (reply.result == Result::forbidden && asked_for_part)) {
            fetcher_.reporter().detail(fmt::format("{}: {}; starting again", file_.what, reply.problem));
            in_parallel_ = false;
            reply = get(url, {.begin = 0, .end = file_.checksum.size});
        }
        // An attempt counts as progress only if it gets further than every earlier attempt, and at no less
        // than the minimum rate. Otherwise a server that always fails halfway, or only trickles, would be
        // retried for ever.
        const auto after = partial_.received();
        const auto seconds = (std::chrono::steady_clock::now() - started) / std::chrono::seconds(1);
        const bool made_progress =
            after > furthest_ + static_cast<std::uint64_t>(seconds) * limits::slowest_bytes_per_second;
        furthest_ = std::max(furthest_, after);

        if (reply.result == Result::wrong_size && after != before) partial_.clear();
        if (reply.result == Result::complete) {
            Digest actual;
            archive_ = partial_.finish(fetcher_.reporter(), actual);
            if (!archive_) {
                reply.result = Result::wrong_hash;
                reply.problem = fmt::format("SHA-256 mismatch: expected {}, got {}",
                                            file_.checksum.sha256.hex(), actual.hex());
                if (!std::exchange(has_failed_hash_, true)) furthest_ = 0;
            }
        }
        if (reply.result == Result::wrong_hash || reply.result == Result::wrong_size)
            reply.hint = file_.if_it_differs;
        return {.reply = reply, .made_progress = made_progress};
    }

    [[nodiscard]] bool is_whole(net::Range range) const {
        return range.end - range.begin == file_.checksum.size;
    }

    /// Requests the ranges at the same time, and returns the worst reply.
    net::Reply get_all(const net::Url& url, const std::vector<net::Range>& ranges) {
        std::vector<net::Reply> replies(ranges.size());
        run_numbered(ranges.size(), static_cast<unsigned>(ranges.size()),
                     [&](std::size_t i) { replies[i] = get(url, ranges[i]); });

        // A server that limits connections refuses some ranges and serves others. So if any range has
        // completed, a refusal counts as a dropped transfer and is retried.
        const bool some_completed =
            std::ranges::any_of(replies, [](const auto& reply) { return reply.result == Result::complete; });
        net::Reply worst;
        for (auto& reply : replies) {
            if (some_completed && (reply.result == Result::refused || reply.result == Result::forbidden))
                reply.result = Result::dropped;
            if (reply.result > worst.result || (worst.result == Result::complete && worst.final_url.empty()))
                worst = reply;
        }
        return worst;
    }

    net::Reply get(const net::Url& url, net::Range range) {
        const auto& reporter = fetcher_.reporter();
        const auto report = [&] {
            auto event = file_.progress;
            event.done += partial_.received();
            reporter.emit(event);
        };
        net::Transfer transfer{.url = url, .size = file_.checksum.size, .is_exact = true};
        if (!is_whole(range)) transfer.range = range;
        transfer.take = [&, offset = range.begin](std::string_view bytes) mutable {
            reporter.check();
            // The bytes from earlier attempts are discarded only when a server really starts to send
            // the whole file.
            if (offset == 0 && is_whole(range)) partial_.clear();
            partial_.write(offset, bytes);
            offset += bytes.size();
            report();
        };
        report();
        return fetcher_.client().get(transfer);
    }

    Fetcher& fetcher_;
    const RemoteFile& file_;
    PartialFile partial_;
    bool in_parallel_;
    std::uint64_t furthest_;
    bool has_failed_hash_ = false;
    std::optional<archive::VerifiedArchive> archive_;
};

}  // namespace

RemoteFile archive_of(const Artifact& artifact) {
    const bool shares_path = artifact.release.version.label().find("-cuda") != std::string::npos;
    return {
        .product = artifact.release.product,
        .path = artifact.path,
        .checksum = {.sha256 = artifact.sha256, .size = artifact.size},
        .what = artifact.name,
        .progress = {.kind = Event::Kind::downloading, .component = artifact.label(), .total = artifact.size},
        .if_it_differs = !shares_path
                             ? Hint()
                             : hint::because("this release's builds for two major versions of CUDA have the "
                                             "same file name, so the source may have the other build",
                                             hint::run("choose another of the releases that {} lists",
                                                       "versions --product " + artifact.release.product))};
}

RelativePath pack_folder(const Artifact& artifact) {
    return RelativePath(formats::packs_folder_name) / artifact.sha256.hex();
}

archive::VerifiedArchive download(Fetcher& fetcher, const RemoteFile& file, const sys::Path& path,
                                  bool in_parallel) {
    return Download(fetcher, file, path, in_parallel).run();
}

}  // namespace minictk::acquire
