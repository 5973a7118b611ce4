#include "fetch/acquire/fetcher.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/sys/machine.hpp"

namespace minictk::acquire {
namespace {

using Result = net::Reply::Result;

bool is_mismatch(const net::Reply& reply) {
    return reply.result == Result::wrong_hash || reply.result == Result::wrong_size;
}

bool is_transient(const net::Reply& reply) {
    return reply.result == Result::dropped || reply.result == Result::unreachable;
}

/// Ranks a failure. When several sources fail, the highest rank decides the exit code and the hint.
int gravity(const net::Reply& reply) {
    return reply.result == Result::not_found   ? 0
           : reply.result == Result::forbidden ? 1
           : is_mismatch(reply)                ? 3
                                               : 2;
}

/// Returns true if a local source does not exist. The folder of a product other than CUDA is inside the
/// source, and may be absent although the source exists, so its parent is tested.
bool is_missing_folder(const net::Url& folder, std::string_view product) {
    if (!folder.is_local()) return false;
    std::error_code unreadable;
    const auto path = std::filesystem::absolute(folder.local_path(), unreadable);
    return !std::filesystem::exists(product == cuda_product ? path : path.parent_path(), unreadable) &&
           !unreadable;
}

std::string describe(const net::Url& url, const net::Reply& reply) {
    return fmt::format("{}{}: {}", url.display(),
                       reply.final_url.empty() ? "" : " (redirected to " + reply.final_url + ")",
                       reply.problem);
}

Hint hint_for(const net::Reply& reply) {
    if (!reply.hint.remedies.empty()) return reply.hint;
    const auto mirror = hint::set("name another source with {}", "--mirror");
    if (is_mismatch(reply)) return hint::because("the source's copy is damaged or has been replaced", mirror);
    if (reply.result == Result::not_found) return "check that the source holds this release" | mirror;
    return "try again later" | hint::set("raise {}", "--retries") | mirror;
}

double random_share() {
    return static_cast<double>(sys::random_bits() % 1000) / 1000;
}

}  // namespace

std::chrono::milliseconds backoff(unsigned retry, double jitter, std::chrono::seconds retry_after) {
    using std::chrono::seconds;
    const double full = std::min(250.0 * (1U << std::min(retry - 1, 16U)), 30'000.0);
    const std::chrono::milliseconds own(static_cast<std::int64_t>(full * (1 + jitter) / 2));
    return std::max<std::chrono::milliseconds>(own, std::clamp(retry_after, seconds(0), seconds(30)));
}

std::vector<net::Url> Fetcher::usable_folders(std::string_view product) const {
    auto folders = sources_.folders(product);
    if (settings_.offline) std::erase_if(folders, [](const net::Url& url) { return !url.is_local(); });
    const std::lock_guard guard(mutex_);
    std::stable_partition(folders.begin(), folders.end(),
                          [&](const net::Url& url) { return !failing_.contains(url.identity()); });
    return folders;
}

std::optional<Error> Fetcher::fetch(std::string_view product, const RelativePath& path, std::string_view what,
                                    const std::function<Attempt(const net::Url&)>& attempt) {
    std::vector<std::string> problems;
    net::Reply gravest{.result = Result::not_found};
    const auto folders = usable_folders(product);
    const auto is_missing = [&](const net::Url& folder) { return is_missing_folder(folder, product); };
    if (!folders.empty() && std::ranges::all_of(folders, is_missing)) {
        return Error(ErrorKind::fetch,
                     fmt::format("cannot fetch {}: the source folder {} does not exist", what,
                                 folders.front().display()),
                     "check the path of the mirror or base URL; a server's address starts with https://");
    }
    for (const auto& folder : folders) {
        const auto reply = is_missing(folder) ? net::Reply{.result = Result::not_found,
                                                           .problem = "the source folder does not exist"}
                                              : persist(folder / path, what, attempt);
        if (reply.result == Result::complete) {
            for (const auto& problem : problems)
                reporter_.warn(fmt::format(
                    "{} came from a fallback mirror, because an earlier mirror failed: {}", what, problem));
            return std::nullopt;
        }
        problems.push_back(describe(folder / path, reply));
        if (gravity(reply) >= gravity(gravest)) gravest = reply;
        if (is_transient(reply)) {
            const std::lock_guard guard(mutex_);
            failing_.insert(folder.identity());
        }
    }
    if (problems.empty()) return not_cached(fmt::format("{} is not in the cache", what));
    const bool is_check = is_mismatch(gravest);
    const auto message = fmt::format("{} {} from {}", is_check ? "refusing" : "cannot fetch", what,
                                     join(problems, "; and from "));
    const auto cause = gravest.result == Result::not_found   ? ErrorCause::not_at_source
                       : gravest.result == Result::forbidden ? ErrorCause::forbidden
                                                             : ErrorCause::other;
    return Error(is_check ? ErrorKind::check : ErrorKind::fetch, message, hint_for(gravest), cause);
}

net::Reply Fetcher::persist(const net::Url& url, std::string_view what,
                            const std::function<Attempt(const net::Url&)>& attempt) {
    bool has_started_again = false;
    for (unsigned retries = 0;;) {
        reporter_.check();
        const auto [reply, made_progress] = attempt(url);
        if (is_mismatch(reply) && !std::exchange(has_started_again, true)) {
            reporter_.detail(fmt::format("{}: {}; starting again", what, reply.problem));
            continue;
        }
        retries = made_progress ? 0 : retries + 1;
        if (!is_transient(reply) || retries > settings_.retries) return reply;
        const auto wait = backoff(std::max(retries, 1U), random_share(), reply.retry_after);
        reporter_.note(fmt::format("{}: {}; {} in {:.1f} s", what, reply.problem,
                                   made_progress ? "resuming" : "retrying",
                                   static_cast<double>(wait.count()) / 1000));
        reporter_.sleep(wait);
    }
}

}  // namespace minictk::acquire
