#include "base/text/text.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/places.hpp"

// What can be checked of the manual without running it. tests/system/manual.sh runs its examples.
namespace minictk::test {
namespace {

/// Each piece of `text` that lies between `open` and the next `close`.
Strings between(const std::string& text, const std::string& open, char close) {
    Strings found;
    for (auto at = text.find(open); at != std::string::npos; at = text.find(open, at)) {
        at += open.size();
        found.push_back(text.substr(at, text.find(close, at) - at));
    }
    return found;
}

std::string all_source() {
    std::string text;
    for (const auto& file : snapshot(source_folder() / "src").files())
        text += file_text(source_folder() / "src" / file);
    return text;
}

}  // namespace

TEST_CASE("the reference names every variable of minictk's") {
    const auto page = file_text(source_folder() / "docs/reference/settings.md");
    for (const auto& name : between(all_source(), "\"MINICTK_", '"')) {
        const bool is_a_name = name.find_first_of(" *$") == std::string::npos && !name.starts_with("TEST_");
        if (is_a_name) CHECK_THAT(page, contains("`MINICTK_" + name + '`'));
    }
}

TEST_CASE("every link in the manual leads to a file and a heading") {
    Strings pages{"README.md", "CHANGELOG.md", "pins/README.md"};
    for (const auto& page : snapshot(source_folder() / "docs").files()) pages.push_back("docs/" + page);
    for (const auto& page : pages) {
        for (const auto& link : between(file_text(source_folder() / page), "](", ')')) {
            CAPTURE(page, link);
            const auto hash = link.find('#');
            const auto file = hash == 0 ? source_folder() / page
                                        : (source_folder() / page).parent_path() / link.substr(0, hash);
            REQUIRE(present(file.lexically_normal()));
            if (hash == std::string::npos) continue;
            Strings anchors;
            for (const auto& heading : between(file_text(file.lexically_normal()), "# ", '\n')) {
                // GitHub leaves punctuation out of a heading's anchor.
                auto anchor = replace_all(lowercase(heading), " ", "-");
                for (const auto* mark : {".", ",", "`", "?", "'"}) anchor = replace_all(anchor, mark, "");
                anchors.push_back(anchor);
            }
            CHECK(is_among(link.substr(hash + 1), anchors));
        }
    }
}

TEST_CASE("the messages in the troubleshooting guide are the program's") {
    const auto source = all_source();
    const auto messages = between(file_text(source_folder() / "docs/guide/troubleshooting.md"), "\n| `", '`');
    REQUIRE_FALSE(messages.empty());
    for (const auto& message : messages) {
        CAPTURE(message);
        CHECK(source.find(message) != std::string::npos);
    }
}

}  // namespace minictk::test
