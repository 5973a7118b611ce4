#include <algorithm>
#include <set>

#include "api/locking.hpp"
#include "api/select.hpp"
#include "choose/names.hpp"
#include "formats/lock_file.hpp"
#include "model/limits.hpp"
#include "text/text.hpp"

namespace minictk::ops {
namespace {

using KeyedLists = decltype(Selection::project);

/// What in a project's file decides its lock file, spelt so that case, order and grouping make no difference.
KeyedLists lock_inputs(const Project& project) {
    const auto& request = project.request;
    KeyedLists lists{{"cuda", {request.version}},
                     {"components", request.components},
                     {"with", request.with},
                     {"platforms", project.platforms},
                     {"target-platforms", request.target_platforms},
                     {"files", {request.files == "all" ? "" : request.files}},
                     {"exclude", project.exclude}};
    for (auto& [key, list] : lists) {
        if (key != "exclude") list = choose::split_lists({lowercase(join(list, ","))});
        const std::set<std::string> sorted(list.begin(), list.end());
        list.assign(sorted.begin(), sorted.end());
    }
    std::erase_if(lists, [](const auto& item) { return item.second.empty(); });
    return lists;
}

class ProjectLocker {
public:
    ProjectLocker(Session& session, const Request& request, const ProjectLockOptions& options)
        : session_(session),
          relock_(request.relock),
          options_(options),
          project_(load_project(request.project)),
          lists_(lock_inputs(project_)) {
        std::set<std::string> asked;
        for (const auto& name : choose::split_lists(options.platforms)) asked.emplace(platform_of(name).name);
        for (const auto& name : choose::split_lists(project_.platforms))
            platforms_.emplace(platform_of(name).name);
        if (platforms_.empty())
            platforms_ = asked.empty() ? std::set{std::string(platform_of("").name)} : asked;
        for (const auto& name : asked) {
            if (platforms_.contains(name)) continue;
            throw Error(ErrorKind::usage, fmt::format("{} is not for {}", sys::text(project_.file), name),
                        fmt::format("add \"{}\" to its platforms", name));
        }
    }

    Selections run() {
        auto old = read();
        if (is_current(old)) return old;
        if (relock_ == Relock::never) {
            throw Error(ErrorKind::check,
                        fmt::format("{} does not match {}: {}", sys::text(project_.lock_file()),
                                    sys::text(project_.file.filename()), join(mismatches(old), "; ")),
                        "run `minictk lock`, and commit the result");
        }
        if (!options_.may_write) return resolve(old, nullptr);
        const prefix::OutputFile file(project_.lock_file(), session_.reporter());
        old = read();  // another run may have written it while this one waited
        if (is_current(old)) return old;
        auto lock = resolve(old, &file);
        write_lock_file(file, lock, session_.reporter());
        return lock;
    }

private:
    /// Empty if there is none.
    [[nodiscard]] Selections read() const {
        const auto path = project_.lock_file();
        if (!sys::status(path).exists()) return {};
        const auto bytes = sys::read_file(path, limits::manifest_bytes);
        try {
            return formats::read_lock(bytes, sys::text(path));
        } catch (const Error& error) {
            if (!options_.replaces_unreadable || relock_ == Relock::never ||
                error.cause() == ErrorCause::newer_format)
                throw;
            return {};
        }
    }

    [[nodiscard]] bool is_current(const Selections& lock) const {
        return relock_ != Relock::update && mismatches(lock).empty();
    }

    [[nodiscard]] std::vector<std::string> mismatches(const Selections& lock) const {
        if (lock.empty()) return {"it does not exist"};
        auto locked = lock.front().project;
        if (locked.empty()) return {"it was not written from that file"};
        auto wanted = lists_;
        for (const auto& [key, list] : locked) wanted[key];
        std::vector<std::string> found;
        const auto shown = [](const auto& list) { return list.empty() ? "not set" : join(list, ", "); };
        for (const auto& [key, list] : wanted) {
            if (list != locked[key])
                found.push_back(fmt::format("{} is {}, but was {}", key, shown(list), shown(locked[key])));
        }
        auto lacking = platforms_;
        for (const auto& selection : lock) {
            lacking.erase(std::string(selection.platform.name));
            if (options_.contents && !selection.artifacts.front().contents)
                found.emplace_back("it lacks content hashes");
        }
        for (const auto& name : lacking) found.push_back("it lacks " + name);
        return found;
    }

    Selections resolve(const Selections& old, const prefix::OutputFile* file) {
        auto platforms = platforms_;
        std::map<Digest, Digest> contents;
        for (const auto& selection : old) {
            // With no list in the file, the platforms of everyone who has used the project stay.
            if (project_.platforms.empty()) platforms.emplace(selection.platform.name);
            for (const auto& artifact : selection.artifacts) {
                if (artifact.contents) contents.emplace(artifact.sha256, *artifact.contents);
            }
        }
        const bool keeps_versions = relock_ != Relock::update && !old.empty();
        auto lock = select(session_, project_.request,
                           {.platforms = {platforms.begin(), platforms.end()},
                            .may_store = options_.may_write,
                            .preferred = keeps_versions ? old.front().releases : std::vector<Release>()})
                        .selections;
        for (auto& selection : lock) {
            selection.project = lists_;
            if (lists_.contains("exclude")) selection.exclude = lists_.at("exclude");
            for (auto& artifact : selection.artifacts) {
                if (contents.contains(artifact.sha256)) artifact.contents = contents.at(artifact.sha256);
            }
        }
        keep_packs(lock, old);
        if (options_.contents || (!contents.empty() && file != nullptr)) add_contents(session_, lock, file);
        return lock;
    }

    Session& session_;
    Relock relock_;
    const ProjectLockOptions& options_;
    Project project_;
    KeyedLists lists_;
    std::set<std::string> platforms_;  ///< that the lock file must have
};

}  // namespace

Selections project_lock(Session& session, const Request& request, const ProjectLockOptions& options) {
    return ProjectLocker(session, request, options).run();
}

}  // namespace minictk::ops
