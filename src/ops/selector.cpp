#include "ops/selector.hpp"

#include <map>

#include "acquire/manifests.hpp"
#include "choose/cache_key.hpp"
#include "choose/components.hpp"
#include "choose/names.hpp"
#include "formats/catalog.hpp"
#include "formats/lock.hpp"
#include "model/limits.hpp"
#include "sys/machine.hpp"
#include "text/text.hpp"

namespace minictk::ops {

namespace {

/// CUDA's release, then the other products' by name.
std::vector<choose::WantedRelease> wanted_releases(Session& session, const Request& request) {
    if (request.version.empty())
        throw Error(ErrorKind::usage, "no CUDA version was given",
                    "name one, such as 13.0.2, or a lock file with --lock");
    std::vector releases{choose_release(session, std::string(cuda_product), request.version)};

    std::map<std::string, Version> others;
    for (const auto& item : choose::split_lists(request.with)) {
        const auto sides = split(item, "=");
        if (sides.size() != 2 || lowercase(sides[0]) == cuda_product) {
            throw Error(ErrorKind::usage,
                        fmt::format("--with '{}' does not name another product and its version", item),
                        "write it as PRODUCT=VERSION, such as cudnn=9.14.0");
        }
        const auto product = choose::product_name(sides[0]);
        const auto version = choose_release(session, product, sides[1]).version;
        if (others.try_emplace(product, version).first->second != version) {
            throw Error(ErrorKind::usage, fmt::format("--with names two versions of {}", product),
                        "a prefix holds one");
        }
    }
    for (const auto& [product, version] : others)
        releases.push_back({.product = product, .version = version});
    return releases;
}

std::vector<formats::Manifest> obtain(Session& session, const std::vector<choose::WantedRelease>& releases,
                                      const formats::Pins& own_pins, bool may_store) {
    auto& fetcher = session.fetcher();

    std::vector<formats::Manifest> manifests;
    std::vector<std::string> not_cached;
    for (const auto& release : releases) {
        const acquire::Trust trust(release, own_pins, session.settings(),
                                   fetcher.sources().serve_nvidias_releases());
        auto result = acquire::obtain_manifest(fetcher, release, trust, session.cache(), may_store);
        const auto* failure = std::get_if<Error>(&result);
        if (failure == nullptr) {
            manifests.push_back(std::get<formats::Manifest>(std::move(result)));
        } else if (failure->cause() == ErrorCause::not_at_source) {
            throw Error(ErrorKind::fetch, failure->what(),
                        "the source has no such release; " +
                            choose::nearby_releases(release.product, release.version, session.all_pins()),
                        ErrorCause::not_at_source);
        } else if (fetcher.can_fetch(release.product)) {
            throw Error(*failure);
        } else {
            not_cached.emplace_back(failure->what());
        }
    }
    if (!not_cached.empty())
        throw Error(ErrorKind::fetch, join(not_cached, "; "), "run once without --offline");
    return manifests;
}

Selections load_lock(const Request& request) {
    if (!request.components.empty() || !request.with.empty() || request.no_deps) {
        throw Error(ErrorKind::usage, "--lock cannot be combined with --components, --with or --no-deps",
                    "the lock file says what to install; change it with `minictk lock`");
    }
    const auto origin = sys::text(request.lock);
    auto lock = formats::read_lock(sys::read_file(request.lock, limits::manifest_bytes), origin);
    const auto& cuda = lock.front().releases.front();
    if (request.version.empty()) return lock;
    try {
        if (choose::release_version(cuda_product, request.version, {{.release = cuda}}) == cuda.version)
            return lock;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is not the locked version either way
    }
    throw Error(ErrorKind::usage,
                fmt::format("{} locks CUDA {}, not '{}'", origin, cuda.version.label(), request.version),
                "leave the version out, or write the lock file again with `minictk lock`");
}

}  // namespace

Platform platform_of(const std::string& name) {
    return Platform::named(name.empty() ? sys::host_platform() : name);
}

choose::WantedRelease choose_release(Session& session, const std::string& product, const std::string& text) {
    const auto version = choose::release_version(product, text, session.all_pins());
    if (!choose::is_spelt_out(text, version)) {
        session.reporter().note(
            fmt::format("using {}, the newest pinned match for '{}'", release_title(product, version), text));
    }
    return {.product = product, .version = version};
}

std::vector<formats::Manifest> obtain_manifests(Session& session,
                                                const std::vector<choose::WantedRelease>& releases,
                                                bool may_store) {
    return obtain(session, releases, session.own_pins(), may_store);
}

std::vector<formats::Manifest> Selector::manifests() const {
    if (lock_.empty()) return manifests_;
    std::vector<choose::WantedRelease> releases;
    formats::Pins pins;
    for (const auto& release : lock_.front().releases) {
        releases.push_back({.product = release.product, .version = release.version});
        pins.push_back({.release = release});
    }
    return obtain(session_, releases, pins, true);
}

Selector::Selector(Session& session, Request request, bool may_store)
    : session_(session), request_(std::move(request)) {
    if (request_.lock.empty()) {
        manifests_ = obtain_manifests(session, wanted_releases(session, request_), may_store);
        return;
    }
    lock_ = load_lock(request_);
    // A lock file needs no pin, but if the user gives one too, the two must agree.
    for (const auto& release : lock_.front().releases) {
        const acquire::Trust trust({.product = release.product, .version = release.version},
                                   session.own_pins(), session.settings(), false);
        const auto objection = trust.is_known_by_pin() ? trust.judge(release.manifest) : std::nullopt;
        if (!objection) continue;
        throw Error(
            ErrorKind::check,
            fmt::format("refusing the locked manifest of {}: {}", release.product, objection->problem),
            "write the lock file again, or drop the pin");
    }
}

Selection Selector::select(Platform platform, const Receipt* onto) const {
    if (!lock_.empty()) {
        std::vector<std::string> locked;
        for (const auto& selection : lock_) {
            if (selection.platform == platform) return selection;
            locked.emplace_back(selection.platform.name);
        }
        throw Error(
            ErrorKind::usage,
            fmt::format("{} locks {}, but not {}", sys::text(request_.lock), join(locked, ", "),
                        platform.name),
            fmt::format("write it again with `minictk lock`, adding --host-platform {}", platform.name));
    }
    choose::Query query{.platform = platform, .components = request_.components, .no_deps = request_.no_deps};
    if (onto != nullptr) {
        query.toolkit = onto->cuda;
        query.installed = artifacts_of(onto->components);
    }
    auto choice = choose::components(query, manifests_);
    for (auto& note : choice.notes) session_.reporter().note(std::move(note));
    return std::move(choice.selection);
}

Selections Selector::select_each(const std::vector<std::string>& platforms) const {
    auto names = choose::split_lists(platforms);
    if (names.empty() && !lock_.empty()) return lock_;
    if (names.empty()) names.emplace_back();
    std::map<std::string_view, Platform> sorted;
    for (const auto& name : names) sorted.emplace(platform_of(name).name, platform_of(name));
    Selections selections;
    for (const auto& [name, platform] : sorted) selections.push_back(select(platform));
    return selections;
}

std::string Selector::cache_key(const Selection& selection) const {
    return choose::cache_key(selection, !lock_.empty());
}

}  // namespace minictk::ops
