#include "ops/manage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/catalog.hpp"
#include "model/text.hpp"
#include "model/workers.hpp"
#include "ops/change.hpp"
#include "resolve/names.hpp"

namespace minictk::ops {
namespace {

std::vector<Problem> find_problems(Session& session, prefix::Disk& disk) {
    auto& reporter = session.reporter();
    std::vector<Problem> problems;
    std::vector<const Entry*> to_hash;
    for (const auto& [path, entry] : disk.listed()) {
        const auto found = disk.status(path);
        if (entry.is_file() && found.is_file() && found.size == entry.size &&
            (found.executable || !entry.executable)) {
            to_hash.push_back(&entry);
        } else if (entry.is_file() || !disk.has_content(entry, reporter)) {
            problems.push_back({path, !found.exists()});
        }
    }
    std::sort(to_hash.begin(), to_hash.end(), [](auto* a, auto* b) { return a->size > b->size; });
    std::mutex mutex;
    const auto check = [&](std::size_t i) {
        if (prefix::hash_file(sys::below(disk.root(), to_hash[i]->path), reporter) == to_hash[i]->sha256)
            return;
        const std::lock_guard guard(mutex);
        problems.push_back({to_hash[i]->path});
    };
    run_numbered(to_hash.size(), session.budget().jobs, check, [&] { reporter.abort(); });
    std::sort(problems.begin(), problems.end(),
              [](const Problem& a, const Problem& b) { return a.path < b.path; });
    return problems;
}

/// A toolkit that is locked. A killed first install may have left a journal and no receipt yet.
class Toolkit {
public:
    Toolkit(Session& session, const sys::Path& root, const sys::Path& home)
        : session_(session),
          prefix_(with_state(root), session.reporter()),
          change_{require_receipt(root)},
          disk_(root, change_.next.tree()) {
        change_.is_protected = prefix::why_protected(root, home).has_value();
    }

    /// At first, the change that changes nothing.
    Change& change() { return change_; }
    prefix::Disk& disk() { return disk_; }
    void commit() { apply(session_, change_, prefix_, disk_); }

private:
    static const sys::Path& with_state(const sys::Path& root) {
        if (!sys::status(root / state_folder).exists()) require_receipt(root);
        return root;
    }

    Session& session_;
    prefix::Prefix prefix_;
    Change change_;
    prefix::Disk disk_;
};

}  // namespace

Receipt require_receipt(const sys::Path& root) {
    if (auto receipt = prefix::read_receipt(root)) return std::move(*receipt);
    throw Error(ErrorKind::failure,
                fmt::format("{} {}", sys::text(root),
                            sys::status(root).exists() ? "has no minictk receipt" : "does not exist"),
                "name a toolkit with --prefix, or make one with `minictk install`");
}

Receipt peek_receipt(const sys::Path& root, const Observer& observer) {
    prefix::warn_if_unfinished(root, Reporter(observer));
    return require_receipt(root);
}

Verification verify(Session& session, const sys::Path& root, const sys::Path& home, bool repair) {
    Toolkit toolkit(session, root, home);
    Verification result{toolkit.disk().listed().size(), find_problems(session, toolkit.disk())};
    if (!repair || result.problems.empty()) return result;

    auto& change = toolkit.change();
    for (const auto& problem : result.problems) change.damaged.insert(problem.path);
    for (const auto& component : change.next.components) {
        const auto is_lost = [&](const PlacedEntry& file) {
            return file.entry.is_file() && change.damaged.contains(file.entry.path);
        };
        if (std::any_of(component.files.begin(), component.files.end(), is_lost))
            change.to_fetch.insert(component.artifact.name);
    }
    result.fetched.assign(change.to_fetch.begin(), change.to_fetch.end());
    toolkit.commit();
    return result;
}

std::vector<std::string> remove(Session& session, const sys::Path& root, const sys::Path& home,
                                const std::vector<std::string>& names, bool force) {
    Toolkit toolkit(session, root, home);
    auto& next = toolkit.change().next;
    std::vector<std::string> installed;
    for (const auto& component : next.components) installed.push_back(component.artifact.name);

    std::map<std::string, std::string> removed;  // by identity
    for (const auto& name : resolve::split_lists(names)) {
        const auto identity = resolve::component_identity(name, installed);
        const auto key = std::find_if(installed.begin(), installed.end(), [&](const auto& k) {
            return formats::catalog().identity(k) == identity;
        });
        if (key == installed.end()) {
            throw Error(ErrorKind::usage, fmt::format("{} is not installed in {}", identity, sys::text(root)),
                        "`minictk list` shows what is");
        }
        removed[identity] = *key;
        std::erase_if(next.components,
                      [&](const InstalledComponent& component) { return component.artifact.name == *key; });
    }
    std::vector<std::string> result;
    for (const auto& [identity, key] : removed) {
        if (const auto needing = dependents(next, identity); !needing.empty() && !force) {
            throw Error(ErrorKind::failure, fmt::format("{} is needed by {}", key, join(needing, ", ")),
                        "remove those too, or pass --force");
        }
        result.push_back(key);
    }
    toolkit.commit();
    return result;
}

std::vector<std::string> dependents(const Receipt& receipt, const std::string& identity) {
    std::vector<std::string> names;
    for (const auto& component : receipt.components) {
        const auto& needs = component.artifact.needs;
        if (std::count(needs.begin(), needs.end(), identity) != 0) names.push_back(component.artifact.name);
    }
    return names;
}

}  // namespace minictk::ops
