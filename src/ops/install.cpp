#include <fmt/core.h>

#include <algorithm>

#include "formats/catalog.hpp"
#include "model/text.hpp"
#include "ops/change.hpp"
#include "ops/resolution.hpp"

namespace minictk {
namespace {

std::string identity(const Artifact& artifact) {
    return formats::catalog().identity(artifact.name);
}

/// One run of `install`, from the point where the prefix is locked.
class Installation {
public:
    Installation(ops::Session& session, const Target& target, const sys::Path& root, Platform platform)
        : session_(session),
          target_(target),
          old_(read_old(root, platform)),
          disk_(root, old_ ? old_->tree() : Tree()) {
        const std::set<std::string> patterns(target.exclude.begin(), target.exclude.end());
        exclude_.assign(patterns.begin(), patterns.end());
    }

    /// The prefix that is being added to, if it has a receipt.
    [[nodiscard]] const Receipt* base() const { return is_add() && old_ ? &*old_ : nullptr; }

    /// With no `prefix`, only works out what would happen.
    Outcome run(const Selection& selection, prefix::Prefix* prefix) {
        auto change = plan(selection);
        const auto strangers = disk_.strangers();
        const auto protection = prefix::why_protected(disk_.root(), target_.home);
        // Half-moved files of minictk's own would pass for strangers.
        const bool is_unfinished =
            prefix == nullptr && prefix::warn_if_unfinished(disk_.root(), session_.reporter());
        if (!is_add() && !is_unfinished) refuse_strangers(strangers, protection);
        change.is_protected = protection.has_value();

        Outcome outcome{selection.releases.front().version.label(), std::string(selection.platform.name),
                        disk_.root()};
        outcome.removed = removed_by(change.next);
        outcome.changed = ops::is_needed(change, old_, strangers);
        std::map<std::string, Component::Status> statuses;
        for (const auto& name : change.to_fetch) statuses[name] = Component::Status::planned;
        if (outcome.changed && prefix != nullptr)
            statuses = ops::apply(session_, std::move(change), *prefix, disk_);

        for (const auto& artifact : selection.artifacts) {
            const auto status = statuses.try_emplace(artifact.name, Component::Status::kept).first->second;
            outcome.components.push_back({artifact.release.product, artifact.name, artifact.version,
                                          artifact.sha256.hex(), artifact.size, status});
        }
        return outcome;
    }

private:
    [[nodiscard]] bool is_add() const { return target_.mode == Mode::add; }

    [[nodiscard]] std::optional<Receipt> read_old(const sys::Path& root, Platform platform) const {
        std::optional<Receipt> old;
        try {
            old = prefix::read_receipt(root);
        } catch (const Error&) {
            if (is_add() || !target_.force) throw;
        }
        if (is_add() && old && old->platform != platform) {
            throw Error(ErrorKind::usage,
                        fmt::format("cannot add {} components to {}, which is a {} toolkit", platform.name,
                                    sys::text(root), old->platform.name),
                        fmt::format("pass --host-platform {}, or choose another prefix", old->platform.name));
        }
        return old;
    }

    ops::Change plan(const Selection& selection) {
        ops::Change change{
            {selection.platform, base() != nullptr ? base()->cuda : selection.releases.front().version}};
        change.evicts_strangers = !is_add();
        change.may_overwrite = target_.force;

        std::map<std::string, const InstalledComponent*> present;
        if (old_) {
            for (const auto& component : old_->components) present[identity(component.artifact)] = &component;
            for (const auto& entry : old_->generated) {
                if (!is_add()) note_damage(entry, change);
            }
        }
        auto& components = change.next.components;
        for (const auto& artifact : selection.artifacts) {
            const auto node = present.extract(identity(artifact));
            components.push_back(want(artifact, node ? node.mapped() : nullptr, change));
        }
        for (const auto& [name, component] : present) {
            if (is_add()) components.push_back(*component);
        }
        std::sort(components.begin(), components.end(),
                  [](const auto& a, const auto& b) { return a.artifact.precedes(b.artifact); });
        return change;
    }

    /// The component as the receipt will have it: with its files, if those on disk will do.
    InstalledComponent want(const Artifact& artifact, const InstalledComponent* present,
                            ops::Change& change) {
        InstalledComponent wanted{artifact, exclude_};
        bool will_do =
            present != nullptr && old_->platform == change.next.platform && present->exclude == exclude_;
        if (present != nullptr) {
            const auto& had = present->artifact;
            will_do = will_do && had.name == artifact.name && had.sha256 == artifact.sha256 &&
                      had.cuda_major == artifact.cuda_major &&
                      (!artifact.contents || artifact.contents == had.contents);
            // Even where the archive differs: a file that is the same in both is kept only if it is sound.
            for (const auto& file : present->files) {
                if (note_damage(file.entry, change) && file.entry.is_file()) will_do = false;
            }
        }
        if (will_do) {
            wanted.artifact.contents = present->artifact.contents;
            wanted.files = present->files;
        } else {
            change.to_fetch.insert(artifact.name);
        }
        return wanted;
    }

    bool note_damage(const Entry& entry, ops::Change& change) {
        const auto listed = disk_.listed().find(entry.path);
        if (listed == disk_.listed().end() || disk_.seems_intact(listed->second, session_.reporter()))
            return false;
        change.damaged.insert(entry.path);
        return true;
    }

    [[nodiscard]] std::vector<std::string> removed_by(const Receipt& next) const {
        std::vector<std::string> names;
        if (!old_) return names;
        for (const auto& component : old_->components) {
            const auto stays = [&](const InstalledComponent& other) {
                return identity(other.artifact) == identity(component.artifact);
            };
            if (std::none_of(next.components.begin(), next.components.end(), stays))
                names.push_back(component.artifact.name);
        }
        return names;
    }

    void refuse_strangers(const std::vector<prefix::Stranger>& strangers,
                          const std::optional<std::string>& protection) const {
        std::vector<std::string> names;
        for (const auto& stranger : strangers) {
            if (stranger.holds_files) names.push_back(stranger.name);
        }
        if (names.empty() || (target_.force && !protection)) return;
        throw Error(
            ErrorKind::failure,
            fmt::format("{} holds files that minictk did not install: {}", sys::text(disk_.root()),
                        join_some(names)),
            protection ? fmt::format("it is {}, which even --force never empties; choose a folder of its own "
                                     "with --prefix, or use --mode add",
                                     *protection)
                       : "choose another --prefix, keep them with --mode add, or delete them with --force");
    }

    ops::Session& session_;
    const Target& target_;
    std::optional<Receipt> old_;
    prefix::Disk disk_;
    std::vector<std::string> exclude_;
};

void check_target(const Target& target, const sys::Path& root, const Settings& settings) {
    if (target.mode == Mode::add && !sys::status(root).exists()) {
        throw Error(ErrorKind::failure, fmt::format("cannot add to {}: it does not exist", sys::text(root)),
                    "install a toolkit there first, with --mode replace");
    }
    if (target.mode == Mode::add || settings.cache_dir.empty()) return;
    const auto cache = sys::text((std::filesystem::absolute(settings.cache_dir) / "").lexically_normal());
    if (cache.starts_with(sys::text(root / "")) && !prefix::why_protected(root, target.home)) {
        throw Error(
            ErrorKind::usage,
            fmt::format("the cache lies inside the prefix {}, which is to be replaced", sys::text(root)),
            "choose another --cache-dir, or pass --no-cache");
    }
}

}  // namespace

Outcome install(const Request& request, const Target& target, const Settings& settings,
                const Observer& observer) {
    const auto platform = ops::platform_of(request.host_platform);
    if (target.prefix.empty())
        throw Error(ErrorKind::usage, "the prefix is empty", "name a folder with --prefix");
    try {
        const auto root = sys::resolve(target.prefix);
        check_target(target, root, settings);
        ops::Session session(settings, observer);
        const ops::Resolver resolver(session, request, !target.dry_run);

        std::optional<prefix::Prefix> locked;
        if (!target.dry_run) locked.emplace(root, session.reporter());
        Installation installation(session, target, root, platform);
        const auto selection = resolver.select(platform, installation.base());
        auto outcome = installation.run(selection, locked ? &*locked : nullptr);
        outcome.cache_key = resolver.cache_key(selection);
        return outcome;
    } catch (const std::system_error& error) {
        throw Error(ErrorKind::failure, error.what());
    }
}

}  // namespace minictk
