#include "install/change/plan.hpp"

#include "support/catch.hpp"
#include "support/files.hpp"

using namespace minictk;
using namespace minictk::test;

TEST_CASE("the planner keeps, fetches and removes by the goal, the receipt and the damage") {
    using enum change::Goal::Scope;
    const auto installed = [](const std::string& name, Entry::Type type, bool is_foreign) {
        const RelativePath path(name);
        return InstalledComponent{{.name = name}, {}, {{{.path = path, .type = type}, path, is_foreign}}};
    };
    const Receipt receipt{.components = {installed("file", Entry::Type::file, false),
                                         installed("link", Entry::Type::link, false),
                                         installed("theirs", Entry::Type::file, true)}};
    struct Row {
        change::Goal::Scope scope;
        std::string asked, damaged, kept, fetched, removed;
    };
    for (const auto& row : std::vector<Row>{{replace, "file link", "", "file link", "", "theirs"},
                                            {replace, "file new", "", "file", "new", "link theirs"},
                                            {replace, "file link", "file link", "link", "file", "theirs"},
                                            {replace, "theirs", "", "", "theirs", "file link"},
                                            {amend, "theirs", "", "theirs", "", "file link"},
                                            {amend, "file theirs", "theirs", "file", "theirs", "link"},
                                            {add, "new", "", "file link theirs", "new", ""}}) {
        CAPTURE(row.asked, row.damaged);
        change::Goal goal{.scope = row.scope};
        for (const auto& name : split(row.asked, " ")) goal.components.push_back({{.name = name}});
        std::set<RelativePath> damaged;
        for (const auto& name : split(row.damaged, " ")) damaged.emplace(name);
        const auto plan = change::make_plan(goal, receipt, damaged);
        const auto names = [](const auto& components) {
            Strings all;
            for (const auto& component : components) all.push_back(component.artifact.name);
            return join(all, " ");
        };
        CHECK(names(plan.kept) == row.kept);
        CHECK(names(plan.to_fetch) == row.fetched);
        CHECK(join(plan.removed, " ") == row.removed);
    }
}
