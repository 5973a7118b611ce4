#include "install/change/change.hpp"
#include "base/sha256.hpp"
#include "minictk/toolkit.hpp"
#include "model/formats/documents.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "toolkit/toolkit.hpp"

using namespace minictk;
using namespace minictk::test;

namespace {

using Action = change::ForeignPolicy::Action;
using Contents = std::map<std::string, std::string>;

/// Assembles and commits components that are made by hand, with no archive, source or cache.
struct Bench {
    static constexpr std::int64_t old_time = 1000;
    static constexpr std::int64_t now = 2000;

    InstalledComponent component(const std::string& name, const Contents& contents,
                                 std::optional<Platform> target = {}) {
        InstalledComponent result{.artifact = {.release = {.product = "cuda", .version = version},
                                               .name = name,
                                               .path = RelativePath(name),
                                               .target = target}};
        for (const auto& [path, text] : contents) {
            const Entry entry{.path = RelativePath(path),
                              .size = text.size(),
                              .mtime = old_time,
                              .sha256 = hash::sha256(text)};
            result.files.push_back({.entry = entry, .layout_path = entry.path});
            unstaged.emplace_back(entry, text);
        }
        return result;
    }

    [[nodiscard]] prefix::Disk disk() const { return {root, prefix::read_receipt(root), reporter}; }

    [[nodiscard]] change::Assembly assemble(const InstalledComponents& components,
                                            bool from_scratch = true) const {
        auto seen = disk();
        return change::assemble({.goal = {.cuda = version}}, components, seen, from_scratch,
                                std::chrono::seconds(now));
    }

    void commit(const InstalledComponents& components, Action action = Action::refuse) {
        const change::ForeignPolicy policy{.action = action};
        prefix::Prefix locked(root, reporter);
        auto seen = disk();
        change::refuse_foreign_files(seen, policy);
        auto& stage = locked.open_stage(change::may_swap(seen, policy, false));
        for (const auto& [entry, text] : unstaged) stage.add(text, entry);
        change::commit(assemble(components, policy.replaces()), locked, seen, policy, reporter);
    }

    TempDir folder;
    Path root = folder / "prefix";
    Version version = Version::parse("13.0.2").value();
    Reporter reporter;
    std::vector<std::pair<Entry, std::string>> unstaged;
};

}  // namespace

TEST_CASE_METHOD(
    Bench, "assembling gives a whole receipt and the content of minictk's own files, and writes nothing") {
    const auto assembly = assemble({component("b", {{"x", "b's"}}), component("a", {{"x", "a's"}})});
    const auto tree = assembly.receipt.tree();
    CHECK(tree.at(RelativePath("x")).sha256 == hash::sha256("a's"));
    CHECK(tree.contains(RelativePath(".minictk/shadowed/" + sha256_hex("b's"))));
    CHECK_THAT(assembly.texts.at(tree.at(RelativePath("version.json")).sha256), contains("13.0.2"));
    CHECK_THAT(assembly.warnings.at(0).text, contains("a and b have different versions of x"));
    CHECK(names_in(folder.path()).empty());
}

TEST_CASE_METHOD(Bench, "an assembly differs from a prefix until it has been committed") {
    const auto differs = [&](const InstalledComponents& components) {
        auto seen = disk();
        return change::differs(assemble(components), seen, {});
    };
    const auto first = component("a", {{"same", "1"}, {"changes", "1"}, {"goes", "1"}});
    const auto second = component("a", {{"same", "1"}, {"changes", "2"}});
    commit({first});
    CHECK_FALSE(differs({first}));
    CHECK(differs({second}));
    commit({second});
    CHECK_FALSE(differs({second}));
    CHECK(names_in(root) == Strings{".minictk", "changes", "same", "version.json"});
    CHECK(file_text(root / "changes") == "2");
    CHECK(sys::status(root / "changes").mtime == now);
    CHECK(sys::status(root / "same").mtime == old_time);
}

TEST_CASE_METHOD(Bench, "a commit treats other people's files as its policy says") {
    put_file(root / "beside", "theirs");
    put_file(root / "equal", "ours");
    put_file(root / "in the way", "theirs");
    const auto ours = component("a", {{"equal", "ours"}, {"in the way", "ours"}});
    const auto before = snapshot(root);
    CHECK_THROWS_WITH(commit({ours}, Action::refuse), contains("beside"));
    CHECK_THROWS_WITH(commit({ours}, Action::keep), contains("would overwrite"));
    CHECK(snapshot(root) == before);

    const bool removes = GENERATE(false, true);
    commit({ours}, removes ? Action::remove : Action::overwrite);
    CHECK(file_text(root / "in the way") == "ours");
    CHECK(present(root / "beside") == !removes);
    CHECK(disk().is_listed("equal") == removes);
}

TEST_CASE_METHOD(
    Bench, "one prefix holds two platforms' builds of a component, in a receipt that older releases refuse") {
    const auto own = component("a", {{"own", "1"}});
    commit({component("a", {{"other", "2"}}, Platform::named("linux-aarch64")), own});
    CHECK_THAT(file_text(root / ".minictk/receipt.json"), contains("\"format\": 3"));
    const toolkit::OpenToolkit opened{root, prefix::require_receipt(root)};
    CHECK(toolkit::owner(opened, "own").owners == Strings{"a"});
    CHECK(toolkit::owner(opened, "other").owners == Strings{"a for linux-aarch64"});
    CHECK(Toolkit({.prefix = root}).verify().problems.empty());
}
