#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "fetch/net/client.hpp"
#include "fetch/net/url.hpp"
#include "minictk/options.hpp"

namespace minictk::acquire {

/// The places to fetch a product's files from, and whether they count as NVIDIA's.
class Sources {
public:
    explicit Sources(const Settings& settings);

    /// Returns the product's folder at each source, in the order in which to try them.
    [[nodiscard]] std::vector<net::Url> folders(std::string_view product) const;
    /// Whether the sources serve NVIDIA's own releases, for which the built-in pins are enforced.
    [[nodiscard]] bool serve_nvidias_releases() const { return serve_nvidias_releases_; }
    [[nodiscard]] bool are_nvidias_server() const;

private:
    std::vector<std::string> patterns_;
    bool serve_nvidias_releases_ = true;
};

/// Returns the product's folder, relative to a source whose URL has no `{product}`.
RelativePath product_folder(std::string_view product);

struct Attempt {
    net::Reply reply;
    bool made_progress = false;  ///< got further than any attempt before it
};

/// Decides what to try after a failure: the same source again after a wait, or the next source.
/// Threads can share it.
class Fetcher {
public:
    Fetcher(const Settings& settings, const Reporter& reporter)
        : settings_(settings), reporter_(reporter), sources_(settings), client_(settings, reporter) {}

    [[nodiscard]] const Sources& sources() const { return sources_; }
    [[nodiscard]] const Reporter& reporter() const { return reporter_; }
    net::Client& client() { return client_; }
    /// Returns true if any source may be used. When offline, only local folders may be.
    [[nodiscard]] bool can_fetch(std::string_view product) const { return !usable_folders(product).empty(); }
    /// Returns true if the first source to be tried is a local folder. Call it only if `can_fetch` is true.
    [[nodiscard]] bool is_local(std::string_view product) const {
        return usable_folders(product).at(0).is_local();
    }

    /// Calls `attempt` with the file's URL at each source, with retries, until an attempt completes. If no
    /// attempt does, returns a single error that describes every source's failure.
    std::optional<Error> fetch(std::string_view product, const RelativePath& path, std::string_view what,
                               const std::function<Attempt(const net::Url&)>& attempt);

private:
    [[nodiscard]] std::vector<net::Url> usable_folders(std::string_view product) const;
    net::Reply persist(const net::Url& url, std::string_view what,
                       const std::function<Attempt(const net::Url&)>& attempt);

    const Settings& settings_;
    const Reporter& reporter_;
    Sources sources_;
    net::Client client_;
    mutable std::mutex mutex_;
    std::set<std::string> failing_;  ///< sources that used up their retries, and are now tried last
};

/// Returns the wait before retry number `retry`, counted from 1. `jitter` is between 0 and 1.
std::chrono::milliseconds backoff(unsigned retry, double jitter, std::chrono::seconds retry_after);

}  // namespace minictk::acquire
