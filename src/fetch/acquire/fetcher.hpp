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

/// Where a product's files are to be had, and how far those places are trusted.
class Sources {
public:
    explicit Sources(const Settings& settings);

    /// The product's folder at each source, in the order to try them.
    [[nodiscard]] std::vector<net::Url> folders(std::string_view product) const;
    /// Whether they serve NVIDIA's releases, for which the built-in pins are enforced.
    [[nodiscard]] bool serve_nvidias_releases() const { return serve_nvidias_releases_; }
    [[nodiscard]] bool are_nvidias_server() const;

private:
    std::vector<std::string> patterns_;
    bool serve_nvidias_releases_ = true;
};

/// Where a product lies below a source that has no `{product}`.
RelativePath product_folder(std::string_view product);

struct Attempt {
    net::Reply reply;
    bool made_progress = false;  ///< got further than any attempt before it
};

/// Decides what to try next: the same source again, after a wait, or the next one. Threads can share it.
class Fetcher {
public:
    Fetcher(const Settings& settings, const Reporter& reporter)
        : settings_(settings), reporter_(reporter), sources_(settings), client_(settings, reporter) {}

    [[nodiscard]] const Sources& sources() const { return sources_; }
    [[nodiscard]] const Reporter& reporter() const { return reporter_; }
    net::Client& client() { return client_; }
    /// False when offline, unless a source is a folder.
    [[nodiscard]] bool can_fetch(std::string_view product) const { return !usable_folders(product).empty(); }
    /// Whether the first source to be asked is a folder. There must be one that `can_fetch`.
    [[nodiscard]] bool is_local(std::string_view product) const {
        return usable_folders(product).at(0).is_local();
    }

    /// Calls `attempt` with the file's URL until one completes. If none does, returns one error for all.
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
    std::set<std::string> failing_;  ///< sources that used up their retries, and now go last
};

/// The wait before retry number `retry`, from 1. `jitter` lies between 0 and 1.
std::chrono::milliseconds backoff(unsigned retry, double jitter, std::chrono::seconds retry_after);

}  // namespace minictk::acquire
