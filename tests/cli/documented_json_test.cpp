#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

/// The keys of a document at every depth, leaving out those of `components`, which the lock file's page has.
void collect_keys(const JsonView& value, Strings& keys) {
    if (value.is_object()) {
        for (const auto& [key, member] : value.members()) {
            keys.push_back(key);
            if (key != "components") collect_keys(member, keys);
        }
        return;
    }
    try {
        for (const auto& item : value.items()) collect_keys(item, keys);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a number or a text has no keys
    }
}

}  // namespace

TEST_CASE_METHOD(Served, "the manual has every key of each command's JSON") {
    box.publish(small_release());
    const auto page = file_text(source_folder() / "docs/reference/rules.md");
    const std::vector<std::pair<std::string, std::string>> commands{{"install", "13.0.2 -c cupti"},
                                                                    {"add", "nvrtc"},
                                                                    {"versions", "--gpu v100"},
                                                                    {"components", "13.0.2"},
                                                                    {"list", ""},
                                                                    {"verify", ""},
                                                                    {"owner", "version.json"},
                                                                    {"doctor", ""},
                                                                    {"remove", "nvrtc"},
                                                                    {"pins add", "13.0.2"},
                                                                    {"pins check", "13.0.2"},
                                                                    {"init", "13.0.2 -c cupti"},
                                                                    {"mirror", "-o copy"},
                                                                    {"add", "nvrtc"},
                                                                    {"cache-key", ""},
                                                                    {"cache dir", ""},
                                                                    {"cache info", ""},
                                                                    {"cache prune", ""},
                                                                    {"cache clean", ""}};
    for (const auto& [name, words] : commands) {
        const auto result = box.run(split(name + ' ' + words + " --json", " "),
                                    {.env = {{"MINICTK_BASE_URL", server.url()}}});
        CAPTURE(result);
        Strings keys;
        collect_keys(JsonView::parse(result.out, name, ""), keys);
        REQUIRE_FALSE(keys.empty());
        const auto start = std::min(page.find("\n- `" + name + '`'), page.find(", `" + name + "`:"));
        REQUIRE(start != std::string::npos);
        const auto entry = page.substr(start, page.find("\n- ", start + 1) - start);
        for (const auto& key : keys) CHECK_THAT(entry, contains('`' + key + '`'));
    }
}

}  // namespace minictk::test
