#include <fmt/format.h>

#include <random>
#include <regex>

#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

/// For each path below `pool/`, its content and then its time.
using Files = std::map<std::string, std::string>;
/// For each installed component, its release.
using ModelledPrefix = std::map<std::string, std::string>;

constexpr std::int64_t time_of_change = archive_time + 1000;

std::string describe(const std::string& content, std::int64_t mtime) {
    return fmt::format("{} at {}", content, mtime);
}

/// Releases whose components draw their files from a few paths, and a model of what a prefix then holds.
class World : public Served {
public:
    explicit World(unsigned seed) : random_(seed) {
        for (const auto& version : versions_) {
            MockRelease release(version);
            for (const auto& name : components_) fill(release.add(name));
            box.publish(release);
        }
    }

    /// A random command, which the model takes as done. `to_fetch` is what it should download.
    Strings next_command(Strings& to_fetch) {
        const auto kind = installed_.empty() ? 0 : random_() % 4;
        if (kind == 1) {
            const auto gone = std::next(installed_.begin(), static_cast<int>(random_() % installed_.size()));
            return {"remove", installed_.extract(gone).key()};
        }
        const auto& version = versions_[random_() % versions_.size()];
        const auto subset = 1 + random_() % ((1U << components_.size()) - 1);
        auto next = kind == 0 ? ModelledPrefix() : installed_;
        Strings names;
        for (std::size_t i = 0; i < components_.size(); ++i) {
            if ((subset >> i & 1U) == 0) continue;
            const auto& name = names.emplace_back(components_[i]);
            if (!installed_.contains(name) || installed_.at(name) != version) to_fetch.push_back(name);
            next[name] = version;
        }
        installed_ = next;
        return served({"install", version, "--no-cache", "-c", join(names, ","), "--mode",
                       kind == 0 ? "replace" : "add"});
    }

    /// A folder wins its path, and otherwise the first component by name does. A file that was there `before`
    /// keeps its time if its content stays, and otherwise gets the time of the change.
    [[nodiscard]] Files expected(const Files& before) const {
        Files files;
        for (const auto& [name, version] : installed_) {
            for (const auto& [path, description] : builds_.at(name + version)) {
                files.emplace(path, description);
                for (auto at = path.find('/'); at != std::string::npos; at = path.find('/', at + 1))
                    files[path.substr(0, at)] = "folder";
            }
        }
        for (auto& [path, description] : files) {
            if (description == "folder" || !before.contains(path)) continue;
            const auto content = split(description, " ").front();
            description =
                before.at(path).starts_with(content) ? before.at(path) : describe(content, time_of_change);
        }
        return files;
    }

    [[nodiscard]] Files found() const {
        Files files;
        const auto pool = snapshot(box.prefix() / "pool").without(".");
        for (const auto& [path, kind] : pool.entries) {
            const auto file = box.prefix() / "pool" / path;
            files[path] =
                kind.starts_with("folder") ? "folder" : describe(file_text(file), sys::status(file).mtime);
        }
        return files;
    }

    [[nodiscard]] Strings names() const {
        Strings result;
        for (const auto& [name, version] : installed_) result.push_back(name);
        return result;
    }

private:
    void fill(Build& build) {
        auto& files = builds_[build.component + build.version];
        // One path of each row at most, since no archive has both a file and a folder of one name.
        for (const auto& row : std::vector<Strings>{{"a"}, {"b"}, {"c", "c/d", "c/d/e"}, {"f/g", "f/h"}}) {
            if (random_() % 3 == 0) continue;
            const auto& path = row[random_() % row.size()];
            const auto content = std::to_string(random_() % 3);
            const auto mtime = archive_time + 2 * static_cast<std::int64_t>(random_() % 2);
            build.files.file("pool/" + path, content, 0644, mtime);
            files[path] = describe(content, mtime);
        }
    }

    const Strings versions_{"13.0.2", "13.1.0", "13.2.0"};
    const Strings components_{"cuda_cupti", "cuda_nvrtc", "libcufile", "libcurand"};
    std::mt19937 random_;
    std::map<std::string, Files> builds_;
    ModelledPrefix installed_;
};

Snapshot without_times(const Path& prefix) {
    auto result = snapshot(prefix);
    const std::string receipt = ".minictk/receipt.json";
    result.entries[receipt] = file_text(prefix / receipt);
    for (auto& [path, description] : result.entries)
        description = std::regex_replace(description, std::regex(R"( \d{10}\b)"), "");
    return result;
}

void follow_sequence(unsigned seed, bool in_place) {
    CAPTURE(seed, in_place);
    World world(seed);
    const auto& box = world.box;
    std::filesystem::create_directory(box.prefix());
    const Launch launch{.env = {{"SOURCE_DATE_EPOCH", std::to_string(time_of_change)}},
                        .cwd = in_place ? box.prefix() : box.work()};
    const Strings prefix{"-p", text(box.prefix())};
    Strings history;
    for (int step = 0; step < 15; ++step) {
        Strings to_fetch;
        const auto command = world.next_command(to_fetch);
        history.push_back(join(command, " "));
        INFO(join(history, "\n"));
        const auto before = world.found();
        REQUIRE(box.run(command + prefix, launch) == exits(0));
        REQUIRE(world.found() == world.expected(before));
        REQUIRE(box.installed() == world.names());
        REQUIRE(world.fetched() == to_fetch);
        REQUIRE(box.run({"verify"}) == exits(0));
    }
    // No history leaves a trace but the files' times, in the receipt or anywhere else.
    const auto command = world.served({"install", "13.0.2", "--no-cache", "-c", "all"});
    REQUIRE(box.run(command + prefix, launch) == exits(0));
    REQUIRE(box.run(command + Strings{"-p", text(box / "fresh")}) == exits(0));
    CHECK(without_times(box.prefix()) == without_times(box / "fresh"));
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit"});
}

}  // namespace

TEST_CASE("sequences of replace and add and remove agree with a model", "[prefix]") {
    const auto seed = GENERATE(range(1U, 3U));
    follow_sequence(seed, GENERATE(false, true));
}

TEST_CASE("many more sequences agree with the model", "[prefix][slow]") {
    const auto seed = GENERATE(range(3U, 13U));
    follow_sequence(seed, GENERATE(false, true));
}

}  // namespace minictk::test
